//! f32 worlds whose origin follows the action, against the same worlds in f64.

use nebula_physics::f32::rapier::prelude::*;
use nebula_physics::f32::{HybridOctreeCollider, PhysicsError, Stepper, WorldCollider};
use nebula_voxel::{DVec3, Edit, Grid, LatLon, Level, MaterialId, Planet, Terrain, WorldPoint};

fn earth() -> (Terrain, WorldPoint) {
    let grid = Planet::EARTH.grid(1.0).unwrap();
    (Terrain::new(grid.clone(), Level), grid.at(LatLon::new(35.2, 44.9), 0.0).unwrap())
}

/// Where the top of a stack and two frictionless sliders are after 10 s.
macro_rules! stack_and_slides {
    ($precision:ident) => {{
        use nebula_physics::$precision::{Stepper, rapier::prelude::*};
        let ((terrain, site), mut world) = (earth(), PhysicsWorld::new());
        let mut stepper = Stepper::new(&mut world, &terrain, -9.81, site);
        let mut add = |place: Vector, speed: Real| {
            let pose = stepper.upright(site) * Pose::from_translation(place);
            let body =
                RigidBodyBuilder::dynamic().pose(pose).linvel(pose.rotation * Vector::X * speed);
            let friction = if speed > 0.0 { -0.5 } else { 0.5 };
            world.insert(body, ColliderBuilder::cuboid(0.5, 0.5, 0.5).friction(friction)).0
        };
        let top = (0..10)
            .map(|level| add(Vector::Y * (0.51 + 1.01 * level as Real), 0.0))
            .last()
            .unwrap();
        let bodies =
            [top, add(Vector::new(0.0, 0.5, 5.0), 2.0), add(Vector::new(0.0, 0.5, 9.0), 60.0)];
        let moves = (0..600).filter_map(|_| stepper.step(&mut world).unwrap()).count();
        (bodies.map(|body| stepper.position(&world.bodies, body).unwrap()), moves)
    }};
}

#[test]
fn a_stack_and_a_slide_on_earth_match_f64() {
    let ((narrow, moves), (wide, 0)) = (stack_and_slides!(f32), stack_and_slides!(f64)) else {
        panic!("f64 moved its origin")
    };
    assert!(moves > 0);
    for ((narrow, wide), distance) in narrow.into_iter().zip(wide).zip([15.0, 20.0, 600.0]) {
        assert!((narrow.0.length() - wide.0.length()).abs() < 0.002);
        assert!((narrow - wide).length() < 0.001 * distance, "{}", narrow - wide);
    }
}

#[test]
fn a_body_travels_50_km_and_back_while_sleepers_stay_asleep_and_unmoved() {
    let ((terrain, site), mut world) = (earth(), PhysicsWorld::new());
    let mut stepper = Stepper::new(&mut world, &terrain, -9.81, site);
    let at = |x: f32, y: f32, z: f32| stepper.upright(site) * Pose::translation(x, y, z);
    let unit_box = || ColliderBuilder::cuboid(0.5, 0.5, 0.5);
    // A stack on the ground, and boxes on a collider that has no body and on a fixed body.
    let shelf = world.insert_collider(unit_box().position(at(9.0, 2.0, 0.0)), None);
    world.insert(RigidBodyBuilder::fixed().pose(at(5.0, 2.0, 0.0)), unit_box());
    let sleepers = [(0.0, 0.5), (0.0, 1.5), (0.0, 2.5), (9.0, 3.0), (5.0, 3.0)]
        .map(|(x, y)| at(x, y, 0.0))
        .map(|pose| world.insert(RigidBodyBuilder::dynamic().pose(pose), unit_box()).0);
    let (start, east) = (at(0.0, 0.5, 9.0), at(0.0, 0.0, 0.0).rotation * Vector::X);
    let ball =
        ColliderBuilder::ball(0.5).friction(-0.5).active_events(ActiveEvents::COLLISION_EVENTS);
    let traveller = world.insert(RigidBodyBuilder::dynamic().pose(start).can_sleep(false), ball).0;
    (0..90).for_each(|_| assert_eq!(stepper.step(&mut world), Ok(None)));

    let places = |stepper: &Stepper, world: &PhysicsWorld| {
        sleepers.map(|body| stepper.position(&world.bodies, body))
    };
    let (before, shelf_before) =
        (places(&stepper, &world), stepper.to_world(world.colliders[shelf].translation()));
    let mut camera = stepper.to_local(site).as_dvec3();
    world.bodies[traveller].set_linvel(east * 300.0, true);
    for distance in [50e3, 0.0] {
        for _ in 0..10_000 {
            camera -= stepper.step(&mut world).unwrap().map_or(DVec3::ZERO, |moved| moved.shift());
            assert!(sleepers.iter().all(|&body| world.bodies[body].is_sleeping()));
            assert_eq!(places(&stepper, &world), before);
        }
        let place = stepper.position(&world.bodies, traveller).unwrap();
        assert!(
            ((place - site).length() - distance).abs() < 50.0
                && (terrain.grid().height(place) - 0.5).abs() < 0.002
        );
        let body = &mut world.bodies[traveller];
        body.set_linvel(-body.linvel(), true);
    }
    assert!((stepper.origin() + camera - site).length() < 1e-6);
    assert!(
        (stepper.to_world(world.colliders[shelf].translation()) - shelf_before).length() < 1e-4
    );

    // They are as they were in Rapier too: woken, they stay put.
    world.bodies[traveller].set_linvel(Vector::ZERO, true);
    world.wake_up_all(true);
    (0..60).for_each(|_| _ = stepper.step(&mut world).unwrap());
    for (now, then) in places(&stepper, &world).into_iter().zip(before) {
        let moved = now.unwrap() - then.unwrap();
        assert!(moved.length() < 0.002, "{moved}");
    }
}

#[test]
fn the_origin_goes_back_to_a_far_sleeper_that_an_edit_wakes() {
    let (terrain, mut world) = (Terrain::new(Grid::flat(1.0).unwrap(), Level), PhysicsWorld::new());
    let mut stepper = Stepper::new(&mut world, &terrain, -9.81, [0.0; 3]);
    let settle = |stepper: &mut Stepper, world: &mut PhysicsWorld| {
        (0..120).for_each(|_| _ = stepper.step(world).unwrap())
    };
    let bodies = [0.3, 90_000.0].map(|x| {
        let body = RigidBodyBuilder::dynamic().translation(stepper.to_local([x, 0.5, 0.5]));
        let body = world.insert(body, ColliderBuilder::ball(0.25)).0;
        settle(&mut stepper, &mut world);
        body
    });
    terrain.apply(&Edit::cuboid([-2.0, -3.0, -2.0], [2.0, 0.0, 2.0], MaterialId::AIR)).unwrap();
    settle(&mut stepper, &mut world);
    for (body, expected) in bodies.into_iter().zip([[0.3, -2.75, 0.5], [90_000.0, 0.25, 0.5]]) {
        assert!(
            stepper.position(&world.bodies, body).unwrap().0.abs_diff_eq(expected.into(), 1e-3)
        );
    }
}

#[test]
fn a_teleport_is_followed_at_once_and_is_exact_if_the_origin_goes_first() {
    let ((terrain, site), mut world) = (earth(), PhysicsWorld::new());
    let mut stepper = Stepper::new(&mut world, &terrain, 0.0, site);
    let start = stepper.upright(site + terrain.grid().up(site));
    let body = world.insert(RigidBodyBuilder::dynamic().pose(start), ColliderBuilder::ball(0.5)).0;
    let [far, farther] = [-30.0, -60.0]
        .map(|latitude| terrain.grid().at(LatLon::new(latitude, -100.0), 9.0).unwrap());
    (0..3).for_each(|_| _ = stepper.step(&mut world).unwrap());
    world.bodies[body].set_position(stepper.upright(far), true);
    assert!(stepper.step(&mut world).unwrap().is_some());

    stepper.move_origin(&mut world, farther, PhysicsWorld::step);
    world.bodies[body].set_position(stepper.upright(farther), true);
    assert_eq!(stepper.step(&mut world), Ok(None));
    assert!((stepper.position(&world.bodies, body).unwrap() - farther).length() < 1e-6);
}

#[test]
fn bodies_within_4096_m_always_run_and_those_beyond_are_named() {
    let (terrain, mut world) = (Terrain::new(Grid::flat(1.0).unwrap(), Level), PhysicsWorld::new());
    let mut ground = HybridOctreeCollider::new(&terrain);
    let add = |world: &mut PhysicsWorld, x: f32| {
        world
            .insert(
                RigidBodyBuilder::dynamic().translation(Vector::new(x, 0.5, -x)),
                ColliderBuilder::ball(0.5),
            )
            .0
    };
    for x in [-4096.0, 4096.0] {
        add(&mut world, x);
    }
    assert_eq!(ground.update(&mut world), Ok(()));
    let far = Err(PhysicsError::OutOfReach { bodies: vec![add(&mut world, 5000.0)] });
    assert_eq!([(); 2].map(|()| ground.update(&mut world)), [far.clone(), far.clone()]);
    assert_eq!(
        Stepper::on(&mut world, Box::new(ground), -9.81).unwrap().step(&mut world).map(drop),
        far
    );
}

#[test]
fn a_body_that_falls_off_the_world_is_no_error() {
    let (terrain, mut world) = (Terrain::new(Grid::flat(1.0).unwrap(), ()), PhysicsWorld::new());
    terrain.apply(&Edit::cuboid([-2.0, -1.0, -2.0], [2.0, 0.0, 2.0], MaterialId::ROCK)).unwrap();
    let mut stepper = Stepper::new(&mut world, &terrain, -9.81, [0.0; 3]);
    let [stays, falls] = [0.0, 9.0].map(|x| {
        world
            .insert(
                RigidBodyBuilder::dynamic().translation(Vector::new(x, 0.5, 0.0)).can_sleep(false),
                ColliderBuilder::ball(0.5),
            )
            .0
    });
    (0..3600).for_each(|_| _ = stepper.step(&mut world).unwrap());
    let height = |body| stepper.position(&world.bodies, body).unwrap().0.y;
    assert!((height(stays) - 0.5).abs() < 0.001 && height(falls) < -15_000.0);
}

#[test]
fn a_sleeper_whose_shelf_is_removed_falls_though_the_origin_moves() {
    let ((terrain, site), mut world) = (earth(), PhysicsWorld::new());
    let mut stepper = Stepper::new(&mut world, &terrain, -9.81, site);
    let at = |y: f32| stepper.upright(site) * Pose::translation(0.0, y, 0.0);
    let unit_box = || ColliderBuilder::cuboid(0.5, 0.5, 0.5);
    let shelf = world.insert_collider(unit_box().position(at(4.0)), None);
    let body = world.insert(RigidBodyBuilder::dynamic().pose(at(5.0)), unit_box()).0;
    (0..90).for_each(|_| _ = stepper.step(&mut world).unwrap());
    assert!(world.bodies[body].is_sleeping());
    world.remove_collider(shelf);
    stepper.move_origin(&mut world, site + DVec3::X * 100.0, PhysicsWorld::step);
    (0..120).for_each(|_| _ = stepper.step(&mut world).unwrap());
    assert!((stepper.position(&world.bodies, body).unwrap() - site).length() < 0.6);
}

#[test]
fn a_soft_body_on_a_planet_keeps_its_gravity_scale_and_its_targets() {
    let ((terrain, site), mut world) = (earth(), PhysicsWorld::new());
    let mut stepper = Stepper::new(&mut world, &terrain, -9.81, site);
    let corner = (stepper.upright(site) * Pose::translation(0.0, 9.0, 0.0)).translation;
    let cloth =
        |at| SoftBodyBuilder::cloth(at, Vector::X * 0.2, Vector::Z * 0.2, 4, 4).gravity_scale(0.0);
    let [free, pinned] = [corner, corner + 3.0].map(|at| world.insert_soft_body(cloth(at)));
    let [start, target] = [corner, corner + 3.1].map(|place| stepper.to_world(place));
    world.soft_bodies[pinned].set_particle_pinned(0, true);
    world.soft_bodies[pinned].set_particle_kinematic_target(0, corner + 3.1);
    stepper.move_origin(&mut world, site + DVec3::X * 100.0, PhysicsWorld::step);
    (0..30).for_each(|_| _ = stepper.step(&mut world).unwrap());
    for (body, place) in [(free, start), (pinned, target)] {
        let miss = stepper.to_world(world.soft_bodies[body].particle_position(0)) - place;
        assert!(miss.length() < 0.01, "{miss}");
    }
}
