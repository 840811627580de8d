//! Scenes with a forced move of the origin every 50 steps, against the same scenes with none.

use super::physics::ColliderSettings;
use super::prelude::*;
use nebula_voxel::{Grid, Level};
use std::sync::mpsc::channel;

const STEPS: usize = 300;

/// What a scene may add besides bodies, and do before each step.
type Script = Box<dyn FnMut(&mut Rig, usize)>;

struct Outcome {
    /// Who started or stopped touching whom, by user data.
    events: Vec<(bool, u128, u128)>,
    /// After each step, of every body.
    places: Vec<Vec<WorldPoint>>,
    asleep: Vec<bool>,
}

fn level_rig() -> Rig {
    Rig::new(&Site::flat(1.0)[0], &Terrain::new(Grid::flat(1.0).unwrap(), Level))
}

fn run(scene: &dyn Fn(&mut Rig) -> Script, has_moves: bool) -> Outcome {
    let mut rig = level_rig();
    let mut script = scene(&mut rig);
    for (number, (_, collider)) in (1..).zip(rig.world.colliders.iter_mut()) {
        collider.set_active_events(ActiveEvents::COLLISION_EVENTS);
        collider.user_data = number;
    }
    let ((collisions, events), (forces, _), (tears, _)) = (channel(), channel(), channel());
    let collector = ChannelEventCollector::new(collisions, forces, tears);
    let step = |world: &mut PhysicsWorld| world.step_with_events(&(), &collector);
    let mut places = Vec::new();
    for index in 0..STEPS {
        script(&mut rig, index);
        if has_moves && index % 50 == 49 {
            let to = WorldPoint::new(if index % 100 == 49 { 100.0 } else { -30.0 }, 20.0, 60.0);
            rig.stepper.move_origin(&mut rig.world, to, step);
        }
        rig.stepper.step_with(&mut rig.world, step).unwrap();
        places.push(rig.world.bodies.iter().map(|(body, _)| rig.position(body)).collect());
    }
    let number = |handle: ColliderHandle| rig.world.colliders[handle].user_data;
    let events = events
        .try_iter()
        .map(|event| (event.started(), number(event.collider1()), number(event.collider2())));
    let mut events = Vec::from_iter(events);
    // Each pair's events stay in order.
    events.sort_by_key(|&(_, a, b)| (a, b));
    let asleep = rig.world.bodies.iter().map(|(_, body)| body.is_sleeping()).collect();
    Outcome { events, places, asleep }
}

fn check(tolerance: f64, scene: impl Fn(&mut Rig) -> Script) {
    let [still, moved] = [false, true].map(|has_moves| run(&scene, has_moves));
    assert!(!still.events.is_empty());
    assert_eq!(moved.events, still.events);
    assert_eq!(moved.asleep, still.asleep);
    for (step, (still, moved)) in still.places.iter().zip(&moved.places).enumerate() {
        for (body, (&still, &moved)) in still.iter().zip(moved).enumerate() {
            assert!(
                (moved - still).length() < tolerance,
                "body {body} on step {step}: {moved:?} for {still:?}"
            );
        }
    }
}

fn add(
    rig: &mut Rig,
    body: RigidBodyBuilder,
    collider: ColliderBuilder,
    at: [f64; 3],
) -> RigidBodyHandle {
    rig.add(body, collider, (at.into(), DQuat::IDENTITY))
}

fn no_script() -> Script {
    Box::new(|_, _| {})
}

#[test]
fn a_soft_body_and_what_is_jointed_to_it() {
    check(0.005, |rig| {
        let jelly = SoftBodyBuilder::cuboid(Vector::Y * 0.55, Vector::splat(0.5), 3, 3, 3);
        let jelly = rig.world.insert_soft_body(jelly);
        let proxy = rig.world.soft_bodies[jelly].root_body();
        let weight = add(rig, RigidBodyBuilder::dynamic(), cuboid([0.2; 3]), [1.5, 0.55, 0.0]);
        let joint =
            SphericalJointBuilder::new().local_anchor1(Vector::X).local_anchor2(Vector::X * -0.5);
        rig.world.insert_impulse_joint(proxy, weight, joint);
        no_script()
    });
}

#[test]
fn a_soft_body_that_is_matched_to_a_target() {
    for speed in [0.0, 0.01] {
        check(0.005, |rig| {
            add(rig, RigidBodyBuilder::dynamic(), ball(0.2), [9.0, 1.0, 0.0]);
            let jelly = SoftBodyBuilder::cuboid(Vector::Y * 3.0, Vector::splat(0.5), 3, 3, 3);
            let jelly = rig.world.insert_soft_body(jelly.can_sleep(false));
            rig.world.soft_bodies[jelly].enable_cluster_shape_matching(0, true);
            Box::new(move |rig, step| {
                if step == 0 || speed > 0.0 {
                    let place = rig.local(WorldPoint::new(speed * step as f64, 3.0, 0.0));
                    let target = Pose::from_parts(place, Rotation::from_rotation_y(0.3));
                    rig.world.soft_bodies[jelly]
                        .cluster_mut(0)
                        .unwrap()
                        .set_shape_matching_target(Some(target));
                }
            })
        });
    }
}

/// The bullets reach the plate on each of the steps around a move.
#[test]
fn soft_ccd() {
    check(0.005, |rig| {
        rig.world.integration_parameters.max_ccd_substeps = 0;
        add(rig, RigidBodyBuilder::fixed(), cuboid([0.02, 2.0, 20.0]), [0.0, 5.0, 0.0]);
        for (lane, steps) in [47.5, 48.5, 49.5, 50.5].into_iter().enumerate() {
            let body = RigidBodyBuilder::dynamic()
                .linvel(Vector::X * 60.0)
                .gravity_scale(0.0)
                .soft_ccd_prediction(2.0);
            add(rig, body, ball(0.1), [-steps, 5.0, 3.0 * lane as f64]);
        }
        no_script()
    });
}

#[test]
fn a_body_on_a_deck_of_higher_dominance() {
    check(0.002, |rig| {
        add(
            rig,
            RigidBodyBuilder::dynamic().dominance_group(5).can_sleep(false),
            cuboid([2.0, 0.2, 2.0]),
            [0.0, 0.2, 0.0],
        );
        add(rig, RigidBodyBuilder::dynamic(), cuboid([0.3; 3]), [0.5, 0.7, 0.0]);
        no_script()
    });
}

#[test]
fn sleepers_thousands_of_kilometres_away() {
    check(0.002, |rig| {
        let far = WorldPoint::new(5e6 + 0.3, 0.0, -3e6);
        rig.stepper.move_origin(&mut rig.world, far + DVec3::Y * 4e-3, PhysicsWorld::step);
        for (x, y) in [(0.0, 0.1), (0.03, 0.31), (0.0, 0.52), (0.4, 0.1)] {
            add(rig, RigidBodyBuilder::dynamic(), cuboid([0.1; 3]), [far.0.x + x, y, far.0.z]);
        }
        Box::new(move |rig, step| {
            if step == 295 {
                rig.world.wake_up_all(true);
            }
        })
    });
}

#[test]
fn a_second_terrain() {
    check(0.002, |rig| {
        let terrain = Terrain::new(Grid::flat(1.0).unwrap(), ());
        terrain.apply(&Edit::cuboid([-9.0, 2.0, -9.0], [90.0, 3.0, 9.0], ROCK)).unwrap();
        let mut upper = HybridOctreeCollider::with_settings(&terrain, ColliderSettings::default());
        upper.init(&mut rig.world).unwrap();
        add(rig, RigidBodyBuilder::dynamic(), cuboid([0.3; 3]), [0.5, 3.3, 4.5]);
        add(rig, moving(DVec3::X * 3.0), frictionless(cuboid([0.3; 3])), [0.0, 3.3, 0.0]);
        Box::new(move |rig, step| {
            if step == 170 {
                terrain.apply(&Edit::cuboid([0.0, 2.0, 4.0], [1.0, 3.0, 5.0], AIR)).unwrap();
            }
            upper.update(&mut rig.world).unwrap();
        })
    });
}

#[test]
fn a_second_terrain_is_exact_however_far_the_origin_goes() {
    let mut rig = level_rig();
    let terrain =
        Terrain::new(Grid::flat(1.0).unwrap().with_origin([0.0, 2.013, 0.0]).unwrap(), Level);
    let mut upper = HybridOctreeCollider::new(&terrain);
    upper.init(&mut rig.world).unwrap();
    let far = WorldPoint::new(3e6 + 0.4, 0.0, 0.0);
    terrain.apply(&Edit::cuboid([3e6 + 1.0, 2.0, -9.0], [3e6 + 9.0, 9.0, 9.0], ROCK)).unwrap();
    rig.stepper.move_origin(&mut rig.world, far, PhysicsWorld::step);
    let body = add(&mut rig, moving(DVec3::X), frictionless(cuboid([0.1; 3])), [far.0.x, 2.2, 0.0]);
    rig.world.bodies[body].add_force(Vector::X * 0.008, true);
    for _ in 0..120 {
        upper.update(&mut rig.world).unwrap();
        rig.step(1);
    }
    assert!(
        rig.position(body).0.abs_diff_eq([3e6 + 0.9, 2.113, 0.0].into(), 0.002),
        "{:?}",
        rig.position(body)
    );
}

#[test]
fn bodies_fall_asleep_however_often_the_origin_moves() {
    let mut rig = level_rig();
    let body = add(&mut rig, RigidBodyBuilder::dynamic(), cuboid([0.3; 3]), [0.0, 0.3, 0.0]);
    for round in 0..6 {
        rig.stepper.move_origin(
            &mut rig.world,
            [f64::from(round % 2) * 50.0, 0.0, 0.0],
            PhysicsWorld::step,
        );
        rig.step(10);
    }
    assert!(rig.sleeps(body));
}

#[test]
fn a_length_unit_other_than_a_metre_is_refused() {
    let mut rig = level_rig();
    rig.world.integration_parameters.length_unit = 100.0;
    let error = rig.stepper.step(&mut rig.world).unwrap_err();
    assert_eq!(error, PhysicsError::LengthUnit(100.0));
    assert!(error.to_string().contains("length_unit is 100"));
}
