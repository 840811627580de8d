use super::physics::rapier::control::{DynamicRayCastVehicleController, WheelTuning};
use super::prelude::*;
use std::sync::mpsc::channel;

/// Each shape, and the height of its origin when it stands upright.
pub fn shapes() -> Vec<(&'static str, ColliderBuilder, f64)> {
    let prism = Vec::from_iter((0..18).map(|i: u8| {
        let angle = Real::from(i / 2) * 0.698;
        Vector::new(0.5 * angle.cos(), Real::from(i % 2) * 0.8 - 0.4, 0.5 * angle.sin())
    }));
    let (vertices, triangles) = Cuboid::new(Vector::splat(0.4)).to_trimesh();
    let part =
        |x: Real, shape: ColliderBuilder| (Pose::from_translation(Vector::X * x), shape.shape);
    let cells = Vec::from_iter((0..27).map(|i| IVector::new(i % 3 - 1, i / 3 % 3, i / 9 - 1)));
    vec![
        ("ball", ball(0.4), 0.4),
        ("cuboid", cuboid([0.5, 0.4, 0.3]), 0.4),
        ("capsule", ColliderBuilder::capsule_x(0.4, 0.3), 0.3),
        ("cylinder", ColliderBuilder::cylinder(0.4, 0.5), 0.4),
        ("cone", ColliderBuilder::cone(0.4, 0.5), 0.4),
        ("hull", ColliderBuilder::convex_hull(&prism).unwrap(), 0.4),
        ("round cuboid", ColliderBuilder::round_cuboid(0.4, 0.3, 0.3, 0.1), 0.4),
        ("round cylinder", ColliderBuilder::round_cylinder(0.3, 0.4, 0.1), 0.4),
        ("round cone", ColliderBuilder::round_cone(0.3, 0.4, 0.1), 0.4),
        ("round hull", ColliderBuilder::round_convex_hull(&prism, 0.1).unwrap(), 0.5),
        (
            "compound",
            ColliderBuilder::compound(vec![part(-0.4, cuboid([0.3; 3])), part(0.4, ball(0.3))]),
            0.3,
        ),
        ("mesh", ColliderBuilder::trimesh(vertices, triangles).unwrap(), 0.4),
        ("voxels", ColliderBuilder::voxels(Vector::splat(0.3), &cells), 0.0),
    ]
}

#[test]
fn every_shape_rests_at_its_true_height() {
    for site in [1.0, 0.25].into_iter().flat_map(Site::all) {
        for (name, shape, height) in shapes() {
            let mut rig = Rig::new(&site, &site.floor(2));
            let body = rig.place(&site, shape, [0.0, 0.1], height + 0.3);
            rig.step(150);
            let error = site.height(rig.position(body)) - height;
            assert!(rig.sleeps(body) && error.abs() < 0.002, "{name} on {site:?}: {error}");
        }
    }
}

#[test]
fn every_shape_comes_to_rest_on_rough_ground() {
    let mut rng = Rng::with_seed(7);
    for site in [1.0, 0.25].into_iter().flat_map(|size| Site::some(Site::all(size))) {
        let terrain = site.floor(3);
        for _ in 0..500 {
            let (x, z) = (rng.i32(-20..20), rng.i32(-20..20));
            site.fill(
                &terrain,
                [x, 0, z],
                [x + rng.i32(1..3), rng.i32(1..3), z + rng.i32(1..3)],
                ROCK,
            );
        }
        for (name, shape, _) in shapes() {
            let mut rig = Rig::new(&site, &terrain);
            let pose =
                (site.over([rng.between(-5.0, 5.0), rng.between(-5.0, 5.0)], 3.5), rng.rotation());
            let body = rig.add(RigidBodyBuilder::dynamic().angular_damping(2.0), shape, pose);
            rig.step(900);
            let (push, depth) = (rig.push(body).unwrap().length(), rig.depth(body));
            // The way out of a wedge is longer than any one overlap is deep.
            assert!(
                rig.sleeps(body) && depth < 0.005 && push < 0.015,
                "{name} on {site:?}: {push} deep at {}",
                rig.velocity(body)
            );
            assert!(site.height(rig.position(body)) > -0.005, "{name} on {site:?}");
        }
    }
}

#[test]
fn collision_events_and_sensors_fire() {
    for site in Site::all(1.0) {
        let mut rig = Rig::new(&site, &site.floor(2));
        let ((collisions, events), (forces, _), (tears, _)) = (channel(), channel(), channel());
        let collector = ChannelEventCollector::new(collisions, forces, tears);
        let loud = || ball(0.5).active_events(ActiveEvents::COLLISION_EVENTS);
        let solid = rig.place(&site, loud(), [0.0, 0.0], 1.0);
        rig.place(&site, loud().sensor(true), [5.0, 0.0], 1.0);
        for step in 0..120 {
            if step == 100 {
                let velocity = narrow(site.frame([0.0; 2]) * DVec3::Y * 9.0);
                rig.world.bodies[solid].set_linvel(velocity, true);
            }
            rig.stepper
                .step_with(&mut rig.world, |world| world.step_with_events(&(), &collector))
                .unwrap();
        }
        let (events, ground) =
            (Vec::from_iter(events.try_iter()), rig.stepper.ground().colliders()[0]);
        assert!(
            events.iter().all(|event| event.collider1() == ground || event.collider2() == ground)
        );
        for is_sensor in [false, true] {
            let starts = events
                .iter()
                .filter(|event| event.sensor() == is_sensor)
                .map(|event| event.started());
            assert_eq!(Vec::from_iter(starts), [true, false], "{site:?}, sensor: {is_sensor}");
        }
    }
}

#[test]
fn jointed_bodies_rest_on_the_ground() {
    for (is_multibody, site) in [false, true].into_iter().cycle().zip(Site::all(1.0)) {
        let mut rig = Rig::new(&site, &site.floor(2));
        let (start, frame) = (site.over([0.0; 2], 1.0), site.frame([0.0; 2]));
        let link = |i: u8| {
            let pose = (start + frame * DVec3::X * f64::from(i), frame);
            rig.add(RigidBodyBuilder::dynamic(), cuboid([0.4, 0.2, 0.2]), pose)
        };
        let links = Vec::from_iter((0..5).map(link));
        for pair in links.windows(2) {
            let joint = SphericalJointBuilder::new()
                .local_anchor1(Vector::X * 0.5)
                .local_anchor2(Vector::X * -0.5);
            if is_multibody {
                rig.world.insert_multibody_joint(pair[0], pair[1], joint);
            } else {
                rig.world.insert_impulse_joint(pair[0], pair[1], joint);
            }
        }
        rig.step(240);
        for &link in &links {
            assert!((site.height(rig.position(link)) - 0.2).abs() < 0.005, "{site:?}");
        }
    }
}

#[test]
fn a_ray_cast_vehicle_drives() {
    for site in Site::all(1.0) {
        let mut rig = Rig::new(&site, &site.floor(2));
        let chassis = rig.place(&site, cuboid([1.0, 0.2, 0.6]).density(100.0), [0.0, 0.0], 0.8);
        let mut vehicle = DynamicRayCastVehicleController::new(chassis);
        let tuning = WheelTuning {
            suspension_stiffness: 100.0,
            suspension_damping: 10.0,
            ..Default::default()
        };
        for [x, z] in [[0.9, 0.6], [0.9, -0.6], [-0.9, 0.6], [-0.9, -0.6]] {
            vehicle
                .add_wheel(Vector::new(x, -0.2, z), Vector::NEG_Y, Vector::Z, 0.3, 0.25, &tuning)
                .engine_force = 60.0;
        }
        for _ in 0..240 {
            let PhysicsWorld { broad_phase, narrow_phase, bodies, colliders, .. } = &mut rig.world;
            let filter = QueryFilter::exclude_dynamic();
            let queries = broad_phase.as_query_pipeline_mut(
                narrow_phase.query_dispatcher(),
                bodies,
                colliders,
                filter,
            );
            vehicle.update_vehicle(1.0 / 60.0, queries);
            rig.step(1);
        }
        assert!(
            vehicle.wheels().iter().all(|wheel| wheel.raycast_info().is_in_contact),
            "{site:?}"
        );
        assert!((0.6..0.76).contains(&site.height(rig.position(chassis))), "{site:?}");
        assert!((rig.position(chassis) - site.over([0.0; 2], 0.7)).length() > 15.0, "{site:?}");
    }
}

#[test]
fn soft_bodies_lie_on_the_ground() {
    for site in Site::flat(1.0) {
        let terrain = site.floor(2);
        site.fill(&terrain, [0, 0, 0], [1, 1, 1], ROCK);
        let mut rig = Rig::new(&site, &terrain);
        let corner = rig.local(site.over([-1.0, -1.0], 1.5));
        let cloth = SoftBodyBuilder::cloth(corner, Vector::X * 0.2, Vector::Z * 0.2, 16, 16);
        let jelly = SoftBodyBuilder::cuboid(
            rig.local(site.over([6.0, 0.0], 1.5)),
            Vector::splat(0.5),
            3,
            3,
            3,
        );
        let handles = [cloth, jelly].map(|body| rig.world.insert_soft_body(body));
        rig.step(180);
        // The cloth hangs from the pillar.
        for (handle, top) in handles.into_iter().zip([1.0, 0.8]) {
            let particles = rig.world.soft_bodies[handle].particles().iter();
            let heights = Vec::from_iter(
                particles.map(|particle| site.height(wide(particle.position()).into())),
            );
            let (low, high) =
                heights.iter().fold((9.0, 0.0), |(low, high), h| (h.min(low), h.max(high)));
            assert!(
                low > -0.02 && low < 0.3 && high > top - 0.02 && high < 1.3,
                "{site:?}: from {low} to {high}"
            );
        }
    }
}

/// Small steps, as boxes of cells.
fn rubble(rng: &mut Rng) -> Vec<[[i32; 3]; 2]> {
    let step = |_| {
        let (x, z) = (rng.i32(-20..20), rng.i32(-20..20));
        [[x, 0, z], [x + rng.i32(1..3), rng.i32(1..3), z + rng.i32(1..3)]]
    };
    (0..500).map(step).collect()
}

/// Drops a tumbling body, and returns whether it is asleep within 25 s.
fn falls_asleep(mut rig: Rig, site: &Site, shape: ColliderBuilder, rng: &mut Rng) -> bool {
    let place = site.over([(); 2].map(|()| rng.between(-5.0, 5.0)), 3.5);
    let tumbling = RigidBodyBuilder::dynamic().angular_damping(2.0);
    let body = rig.add(tumbling, shape, (place, rng.rotation()));
    rig.settle(body, 1500)
}

#[test]
fn every_tumbling_body_falls_asleep_on_rough_ground() {
    let mut rng = Rng::with_seed(7);
    for site in [1.0, 0.25].into_iter().flat_map(|size| Site::some(Site::all(size))) {
        let terrain = site.floor(3);
        for [near, far] in rubble(&mut rng) {
            site.fill(&terrain, near, far, ROCK);
        }
        for (name, shape, _) in std::iter::repeat_with(shapes).take(4).flatten() {
            let rig = Rig::new(&site, &terrain);
            assert!(falls_asleep(rig, &site, shape, &mut rng), "a {name} on {site:?}");
        }
    }
}

/// Such a body is jammed in a gap, or balanced on the very edge of its support.
#[test]
fn a_rare_body_stays_awake_among_stock_cuboids() {
    let mut rng = Rng::with_seed(7);
    let site = &Site::flat(1.0)[0];
    let empty = Terrain::new(site.grid.clone(), ());
    let mut boxes = rubble(&mut rng);
    boxes.push([[-40, -3, -40], [40, 0, 40]]);
    let mut bodies = std::iter::repeat_with(shapes).flatten().take(3000);
    assert!(bodies.any(|(_, shape, _)| {
        let mut rig = Rig::new(site, &empty);
        for corners in &boxes {
            let [near, far] = corners.map(|corner| site.point(corner.map(f64::from)));
            let half = (far - near) / 2.0;
            rig.world
                .insert_collider(cuboid(half.into()).translation(rig.local(near + half)), None);
        }
        !falls_asleep(rig, site, shape, &mut rng)
    }));
}
