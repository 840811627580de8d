use crate::rig::*;
use avian3d::prelude::*;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_nebula_terrain::TerrainCollider;
use bevy_nebula_terrain::nebula_terrain::{ChunkedConfig, Grid};
use bevy_nebula_terrain::prelude::*;

pub fn rig(grid: Grid) -> Rig {
    Rig::new(grid, PhysicsPlugins::default())
}

fn rig_on(terrain: Terrain) -> Rig {
    Rig::with_terrain(terrain, (NebulaTerrainPlugin::new(), PhysicsPlugins::default()))
}

pub fn crate_box() -> impl Bundle {
    (RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0))
}

pub fn sleeps(rig: &Rig, body: Entity) -> bool {
    rig.app.world().get::<Sleeping>(body).is_some()
}

cases!();

#[test]
fn ground_keeps_up_with_a_fast_slide_answers_rays_and_goes_with_the_body() {
    for mut rig in grids().map(rig) {
        let velocity = LinearVelocity(rig.terrain().upright(rig.start).right() * 30.0);
        let body = rig.spawn(
            0.0,
            0.5,
            (crate_box(), velocity, Friction::ZERO.with_combine_rule(CoefficientCombine::Min)),
        );
        for _ in 0..600 {
            rig.run(1);
            rig.assert_height(body, 0.45..0.56);
        }
        assert!(
            (rig.place(body) - rig.start).length() > 290.0,
            "{}",
            (rig.place(body) - rig.start).length()
        );
        let from = rig.terrain().upright(rig.place(body));
        let filter = SpatialQueryFilter::from_excluded_entities([body]);
        let cast = move |query: SpatialQuery| {
            query.cast_ray(from.translation, from.down(), 9.0, true, &filter)
        };
        let hit = rig.app.world_mut().run_system_once(cast).unwrap().unwrap();
        assert!(
            rig.app.world().get::<TerrainCollider>(hit.entity).is_some()
                && (hit.distance - 0.5).abs() < 0.05
        );

        assert!((1..=15).contains(&ground(&mut rig).len()));
        rig.app.world_mut().despawn(body);
        rig.run(unload_delay() + 2);
        assert_eq!(ground(&mut rig), []);
    }
}

fn ground(rig: &mut Rig) -> Vec<Entity> {
    let mut colliders = rig.app.world_mut().query_filtered::<Entity, With<TerrainCollider>>();
    let mut entities = Vec::from_iter(colliders.iter(rig.app.world()));
    entities.sort();
    entities
}

fn unload_delay() -> usize {
    ChunkedConfig::default().unload_delay as usize
}

#[test]
fn ground_is_not_rebuilt_for_a_body_that_comes_back_soon() {
    let mut rig = rig(Grid::flat(1.0).unwrap());
    let body = rig.spawn(0.0, 0.5, crate_box());
    rig.run(5);
    let first = ground(&mut rig);
    rig.teleport(body, 100.0, 0.5);
    rig.run(5);
    rig.teleport(body, 0.0, 0.5);
    rig.run(unload_delay() + 5);
    assert!(!first.is_empty());
    assert_eq!(ground(&mut rig), first);
}

#[test]
fn a_body_that_turns_static_lets_go_of_its_ground() {
    let mut rig = rig(Grid::flat(1.0).unwrap());
    let body = rig.spawn(0.0, 0.5, crate_box());
    rig.run(5);
    assert_ne!(ground(&mut rig), []);
    rig.app.world_mut().entity_mut(body).insert(RigidBody::Static);
    rig.run(unload_delay() + 2);
    assert_eq!(ground(&mut rig), []);
}

#[test]
fn a_body_that_does_not_collide_with_the_terrain_is_not_lifted_out_of_it() {
    let mut rig = rig(Grid::flat(1.0).unwrap());
    let ghost = rig.spawn(0.0, 1.0, (crate_box(), CollisionLayers::NONE));
    rig.run(120);
    rig.assert_height(ghost, -20.0..-17.0);
}

#[test]
fn a_planets_pull_does_not_build_up_while_physics_is_paused() {
    let mut rig = rig(earth());
    let body = rig.spawn(0.0, 50.0, crate_box());
    rig.run(3);
    let speed = |rig: &Rig| rig.app.world().get::<LinearVelocity>(body).unwrap().length();
    rig.app.world_mut().resource_mut::<Time<Physics>>().pause();
    rig.run(100);
    let before = speed(&rig);
    rig.app.world_mut().resource_mut::<Time<Physics>>().unpause();
    rig.run(1);
    assert!((speed(&rig) - before - 9.81 / 60.0).abs() < 1e-3, "{}", speed(&rig) - before);
}

#[test]
fn a_sleeper_on_a_planet_is_pulled_in_the_step_that_a_contact_wakes_it() {
    let mut rig = rig(earth());
    let smooth = Friction::ZERO.with_combine_rule(CoefficientCombine::Min);
    let sleeper = rig.spawn(0.0, 20.0, (crate_box(), smooth, GravityScale(0.0)));
    rig.run(120);
    rig.app.world_mut().get_mut::<GravityScale>(sleeper).unwrap().bypass_change_detection().0 = 1.0;
    let frame = rig.terrain().upright(rig.start);
    let velocity = LinearVelocity(frame.right() * 5.0);
    rig.spawn(-2.0, 20.0, (RigidBody::Dynamic, Collider::sphere(0.3), velocity, GravityScale(0.0)));
    let steps = (0..60).find(|_| {
        rig.run(1);
        !sleeps(&rig, sleeper)
    });
    let fall = rig.app.world().get::<LinearVelocity>(sleeper).unwrap().dot(*frame.down());
    assert!(steps > Some(5) && (fall - 9.81 / 60.0).abs() < 0.01, "{fall} m/s after {steps:?}");
}
