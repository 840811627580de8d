use crate::rig::*;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_nebula_terrain::nebula_terrain::Grid;
use bevy_nebula_terrain::prelude::*;
use bevy_rapier3d::prelude::*;

pub fn rig(grid: Grid) -> Rig {
    Rig::new(grid, RapierPhysicsPlugin::<()>::default())
}

fn rig_on(terrain: Terrain) -> Rig {
    Rig::with_terrain(terrain, (NebulaTerrainPlugin::new(), RapierPhysicsPlugin::<()>::default()))
}

pub fn crate_box() -> impl Bundle {
    (
        RigidBody::Dynamic,
        Collider::cuboid(0.5, 0.5, 0.5),
        Sleeping::default(),
        ActiveEvents::COLLISION_EVENTS,
        CollidingEntities::default(),
    )
}

pub fn sleeps(rig: &Rig, body: Entity) -> bool {
    rig.app.world().get::<Sleeping>(body).unwrap().sleeping
}

cases!();

#[test]
fn rays_and_events_name_the_terrains_entity() {
    for mut rig in grids().map(rig) {
        let body = rig.spawn(0.0, 1.0, crate_box());
        rig.run(60);
        assert_eq!(
            Vec::from_iter(rig.app.world().get::<CollidingEntities>(body).unwrap().iter()),
            [rig.terrain]
        );
        let from = rig.terrain().upright(rig.point(900.0, 50.0));
        let cast = move |context: ReadRapierContext| {
            context.single().unwrap().cast_ray(
                from.translation,
                *from.down(),
                99.0,
                true,
                default(),
            )
        };
        let (entity, distance) = rig.app.world_mut().run_system_once(cast).unwrap().unwrap();
        assert!(entity == rig.terrain && (distance - 50.0).abs() < 1e-2, "{distance}");
    }
}

#[test]
fn the_character_controller_is_grounded_on_every_frame_with_or_without_a_body() {
    for (mut rig, has_body) in
        grids().into_iter().flat_map(|grid| [(rig(grid.clone()), true), (rig(grid), false)])
    {
        let walker = rig.spawn(0.0, 0.95, Collider::capsule_y(0.5, 0.4));
        if has_body {
            rig.app.world_mut().entity_mut(walker).insert(RigidBody::KinematicPositionBased);
        }
        for frame in 0..400 {
            let place = rig.terrain().upright(rig.place(walker));
            let (up, translation) = (*place.up(), Some(place.right() * 0.5 - place.up() * 0.01));
            rig.app.world_mut().entity_mut(walker).insert(KinematicCharacterController {
                up,
                translation,
                min_slope_slide_angle: -1.0,
                ..default()
            });
            rig.run(1);
            assert!(
                frame < 12
                    || rig
                        .app
                        .world()
                        .get::<KinematicCharacterControllerOutput>(walker)
                        .unwrap()
                        .grounded,
                "{frame}"
            );
        }
        rig.assert_height(walker, 0.9..0.95);
        assert!((rig.place(walker) - rig.start).length() > 190.0);
    }
}
