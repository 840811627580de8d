use super::physics::rapier::parry::query::{DefaultQueryDispatcher, QueryDispatcher};
use super::physics::shapes::TerrainDispatcher;
use super::physics::{ColliderSettings, RapierSets};
use super::prelude::*;

fn site() -> Site {
    Site::flat(1.0).remove(0)
}

#[test]
fn a_terrain_joins_a_running_world_and_leaves_it() {
    let site = site();
    let mut rig = Rig::new(&site, &site.floor(2));
    let body = rig.place(&site, ball(0.5), [0.0, 0.0], 5.0);
    rig.stepper.ground_mut().detach(&mut rig.world);
    (0..20).for_each(|_| rig.world.step());
    rig.step(120);
    assert!(rig.sleeps(body) && (rig.position(body).0.y - 0.5).abs() < 0.002);
    rig.stepper.ground_mut().detach(&mut rig.world);
    (0..60).for_each(|_| rig.world.step());
    assert!(rig.position(body).0.y < -4.0);
    assert_eq!(
        (rig.world.colliders.len(), rig.stepper.ground().metrics().active_colliders),
        (1, 0)
    );
}

#[test]
fn two_terrains_share_a_world_with_their_own_origins_groups_and_data() {
    let site = site();
    let terrain = site.floor(1);
    let mut rig = Rig::new(&site, &terrain);
    let in_group = |group| InteractionGroups::all().with_memberships(group).with_filter(group);

    let settings = ColliderSettings {
        origin: WorldPoint::new(0.0, -5.0, 0.0),
        collision_groups: in_group(Group::GROUP_1),
        user_data: 7,
        ..Default::default()
    };
    let mut upper = HybridOctreeCollider::with_settings(&terrain, settings);
    let bodies = [(Group::GROUP_1, 0.0), (Group::GROUP_2, 3.0)].map(|(group, x)| {
        rig.place(&site, cuboid([0.5; 3]).collision_groups(in_group(group)), [x, 0.0], 7.0)
    });
    for _ in 0..180 {
        upper.update(&mut rig.world).unwrap();
        rig.step(1);
    }
    for (body, height) in bodies.into_iter().zip([5.5, 0.5]) {
        assert!((rig.position(body).0.y - height).abs() < 0.002, "{:?}", rig.position(body));
    }
    let ray = Ray::new(Vector::new(20.0, 9.0, 0.0), Vector::NEG_Y);
    let (hit, distance) = rig.world.cast_ray(&ray, 100.0, true, QueryFilter::new()).unwrap();
    assert_eq!((rig.world.colliders[hit].user_data, distance), (7, 4.0));
}

#[test]
fn the_worlds_own_dispatcher_keeps_every_other_pair() {
    // A dispatcher that knows no pair of ordinary shapes lets one ball fall through another.
    let top_after = |is_replaced: bool, replaced_at: usize| {
        let site = site();
        let mut rig = Rig::new(&site, &site.floor(2));
        let top = [0.5, 3.0].map(|height| rig.place(&site, ball(0.5), [0.0, 0.0], height))[1];
        rig.step(replaced_at);
        if is_replaced {
            rig.world.narrow_phase.set_query_dispatcher(TerrainDispatcher);
        } else {
            rig.world
                .narrow_phase
                .set_query_dispatcher(DefaultQueryDispatcher.chain(DefaultQueryDispatcher));
        }
        rig.step(120);
        rig.position(top).0.y
    };
    for replaced_at in [0, 5] {
        assert!((top_after(true, replaced_at) - 0.5).abs() < 0.01);
        assert!((top_after(false, replaced_at) - 1.5).abs() < 0.01);
    }
}

#[test]
fn sets_that_are_held_apart_work_as_a_world_does() {
    let site = site();
    let mut rig = Rig::new(&site, &site.floor(2));
    let body = rig.place(&site, ball(0.5), [0.0, 0.0], 1.0);
    for _ in 0..90 {
        let PhysicsWorld {
            gravity,
            integration_parameters,
            physics_pipeline,
            islands,
            broad_phase,
            narrow_phase,
            bodies,
            colliders,
            impulse_joints,
            multibody_joints,
            soft_bodies,
            ccd_solver,
            ..
        } = &mut rig.world;
        let mut sets = RapierSets {
            gravity,
            integration_parameters,
            bodies,
            colliders,
            soft_bodies,
            islands,
            broad_phase,
            narrow_phase,
        };
        let step = |s: &mut RapierSets| {
            physics_pipeline.step(
                *s.gravity,
                s.integration_parameters,
                s.islands,
                s.broad_phase,
                s.narrow_phase,
                s.bodies,
                s.colliders,
                impulse_joints,
                multibody_joints,
                s.soft_bodies,
                ccd_solver,
                &(),
                &(),
            );
        };
        rig.stepper.step_with(&mut sets, step).unwrap();
    }
    assert!((rig.position(body).0.y - 0.5).abs() < 0.002);
    let metrics = rig.stepper.ground().metrics();
    assert_eq!(
        (metrics.strategy_name, metrics.active_colliders, metrics.total_faces),
        ("hybrid", 1, 0)
    );
    assert!(metrics.init_time_ms > 0.0 && metrics.update_time_us > 0.0 && metrics.memory_bytes > 0);
}
