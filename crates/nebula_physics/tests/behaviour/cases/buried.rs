use super::prelude::*;

/// Within 2 s the body must be clear of the rock and over `surface`, without being thrown.
fn check_rises(rig: &mut Rig, site: &Site, body: RigidBodyHandle, surface: f64) {
    for step in 0..120 {
        rig.step(1);
        let is_out = rig.push(body).is_some_and(|push| push.length() < 0.01);
        if is_out {
            assert!(site.height(rig.position(body)) > surface, "{site:?}: it left the wrong way");
            assert!(
                rig.velocity(body).length() <= 1.0,
                "{site:?}: {} on step {step}",
                rig.velocity(body)
            );
            return;
        }
    }
    panic!(
        "{site:?}: it is still at {}, and needs {:?}",
        site.height(rig.position(body)),
        rig.push(body)
    );
}

#[test]
fn a_body_spawned_in_rock_rises_to_the_air() {
    let mut rng = Rng::with_seed(6);
    for site in [1.0, 0.25].into_iter().flat_map(Site::all) {
        for (kind, depth) in (0..12).zip([0.0, 0.4, 1.5, 3.0].into_iter().cycle()) {
            // The air under the floor is nearer than the air above.
            let mut rig = Rig::new(&site, &site.floor((4.0 / site.grid.voxel_size()) as i32));
            let rotation = if kind < 4 { site.frame([0.0; 2]) } else { rng.rotation() };
            let pose = (site.over([rng.f64(), 0.0], -depth), rotation);
            let body = rig.add(
                RigidBodyBuilder::dynamic(),
                usual_shape(kind, rng.between(0.1, 0.6)),
                pose,
            );
            check_rises(&mut rig, &site, body, 0.0);
        }
    }
}

#[test]
fn a_sleeping_body_that_is_built_over_rises_to_the_air() {
    for site in Site::all(1.0) {
        for (kind, (reach, top)) in
            [(20, 3), (2, 3), (20, 1), (1, 1), (3, 2), (20, 4)].into_iter().enumerate()
        {
            let terrain = site.floor(1);
            let mut rig = Rig::new(&site, &terrain);
            let body = rig.place(&site, usual_shape(kind, 0.5), [0.0, 0.0], 0.5);
            rig.step(60);
            assert!(rig.sleeps(body));
            site.fill(&terrain, [-reach, 0, -reach], [reach, top, reach], ROCK);
            check_rises(&mut rig, &site, body, f64::from(top));
        }
    }
}

#[test]
fn a_body_cut_by_a_thin_ceiling_comes_out_on_top() {
    for site in Site::all(0.1) {
        let terrain = site.floor(10);
        site.fill(&terrain, [-90, 6, -90], [90, 7, 90], ROCK);
        let mut rig = Rig::new(&site, &terrain);
        let body = rig.place(&site, cuboid([0.5; 3]), [0.0, 0.0], 0.5);
        check_rises(&mut rig, &site, body, 0.7);
    }
}

#[test]
fn a_body_half_in_a_cliff_comes_out_of_its_side() {
    for site in Site::flat(1.0) {
        let terrain = site.floor(1);
        site.fill(&terrain, [0, 0, -50], [50, 30, 50], ROCK);
        let mut rig = Rig::new(&site, &terrain);
        let bodies =
            [(0.1, 0.0), (2.0, 9.0)].map(|(x, z)| rig.place(&site, cuboid([0.5; 3]), [x, z], 0.5));
        rig.step(120);
        for body in bodies {
            let offset = rig.position(body) - site.point([0.0; 3]);
            assert!(offset.x < -0.49 && (offset.y - 0.5).abs() < 0.01, "{site:?}: {offset}");
        }
    }
}

#[test]
fn a_body_buried_too_deep_stays_put_until_it_is_dug_out() {
    for (kind, site) in Site::all(1.0).into_iter().enumerate() {
        let terrain = site.floor(52);
        let mut rig = Rig::new(&site, &terrain);
        let start = site.over([0.3, 0.0], -50.0);
        let body = rig.add(moving(DVec3::ZERO), usual_shape(kind, 0.5), (start, DQuat::IDENTITY));
        rig.step(600);
        assert!((rig.position(body) - start).length() < 0.002, "{site:?}");
        assert_eq!(rig.push(body), None);
        site.fill(&terrain, [-9, -50, -9], [9, 0, 9], AIR);
        check_rises(&mut rig, &site, body, -50.0);
    }
}

#[test]
fn resolve_collision_gives_the_push_and_moves_nothing() {
    for site in Site::flat(1.0) {
        let terrain = site.floor(4);
        site.fill(&terrain, [20, 0, -5], [25, 5, 5], ROCK);
        let mut rig = Rig::new(&site, &terrain);
        for (at, height, expected) in [
            ([0.0, 0.0], 0.6, DVec3::ZERO),
            ([4.0, 0.0], 0.4, DVec3::Y * 0.1),
            ([19.6, 0.0], 0.45, DVec3::new(-0.1, 0.05, 0.0)),
            ([8.0, 0.0], -3.0, DVec3::Y * 3.5),
        ] {
            let body = rig.place(&site, cuboid([0.5; 3]), at, height);
            assert!(
                rig.push(body).unwrap().abs_diff_eq(expected, 1e-4),
                "{:?} at {at:?}",
                rig.push(body)
            );
            assert!((rig.position(body) - site.over(at, height)).length() < 1e-5);
        }
    }
}

fn rig_on_level_ground(site: &Site) -> Rig {
    Rig::new(site, &site.floor(30))
}

#[test]
fn a_thin_rod_comes_out_and_lies_on_the_rock() {
    let site = &Site::flat(1.0)[0];
    let mut rig = rig_on_level_ground(site);
    let pose = (WorldPoint::new(0.3, -0.46, 0.4), DQuat::from_scaled_axis([0.0, 1.2, 1.7].into()));
    let body = rig.add(RigidBodyBuilder::dynamic(), ColliderBuilder::capsule_y(2.0, 0.006), pose);
    rig.step(600);
    assert!((rig.position(body).0.y - 0.006).abs() < 0.001, "{:?}", rig.position(body));
}

#[test]
fn freed_plates_planks_and_rods_topple_and_move_when_pushed() {
    let mut rng = Rng::with_seed(21);
    let shapes = [[2.0, 0.05, 2.0], [1.0, 0.005, 1.0], [2.0, 0.005, 0.1], [2.0, 0.005, 0.005]];
    for site in Site::some(Site::all(1.0)) {
        for (case, half) in shapes.into_iter().cycle().take(12).enumerate() {
            let mut rig = rig_on_level_ground(&site);
            let (depth, rotation) = match case {
                0 => (1.0, site.frame([0.0; 2]) * DQuat::from_scaled_axis([0.2, 0.3, 0.1].into())),
                _ => (rng.between(0.0, 3.0), rng.rotation()),
            };
            let start = site.over([0.3, 0.4], -depth);
            let body = rig.add(
                RigidBodyBuilder::dynamic().angular_damping(0.5),
                cuboid(half),
                (start, rotation),
            );
            let label = format!("{half:?} from {depth} m under {site:?}");
            assert!(rig.settle(body, 900), "{label}");
            // A few come to stand on an edge, as they would if they were put there.
            let height = site.height(rig.position(body));
            assert!(half.iter().any(|half| (height - half).abs() < 0.003), "{label}: {height}");

            let rest = rig.position(body);
            rig.world.bodies[body].set_linvel(narrow(site.frame([0.0; 2]) * DVec3::X * 3.0), true);
            rig.step(60);
            assert!((rig.position(body) - rest).length() > 0.5, "{label}");
        }
    }
}

#[test]
fn a_ball_that_a_placed_block_wedges_comes_out() {
    let sites = Site::flat(1.0).into_iter();
    for site in sites.flat_map(|site| Strategy::ALL.map(|strategy| site.clone().on(strategy))) {
        for radius in [0.52, 0.6, 0.7, 0.9] {
            let terrain = site.floor(9);
            site.fill(&terrain, [-9, 0, -9], [0, 2, 9], ROCK);
            let mut rig = Rig::new(&site, &terrain);
            let body = rig.place(&site, ball(radius), [radius, 0.5], radius);
            rig.step(60);
            site.fill(&terrain, [1, 0, 0], [2, 1, 1], ROCK);
            rig.step(180);
            assert_eq!(rig.point_in_rock(body, 0.005), None, "{radius} m on {site:?}");
            assert!(site.height(rig.position(body)) > radius - 0.005, "{radius} m on {site:?}");
        }
    }
}

#[test]
fn a_body_in_both_a_cliff_and_its_floor_comes_out_of_the_corner() {
    for site in Site::flat(1.0) {
        let terrain = site.floor(30);
        site.fill(&terrain, [0, 0, -50], [50, 30, 50], ROCK);
        let mut rig = Rig::new(&site, &terrain);
        let body = rig.place(&site, cuboid([0.5; 3]), [0.1, 0.0], -0.4);
        rig.step(120);
        assert_eq!(rig.point_in_rock(body, 0.005), None, "{site:?}");
    }
}

#[test]
fn a_buried_body_comes_up_under_a_load_and_with_what_is_jointed_to_it() {
    for is_multibody in [false, true] {
        let site = &Site::flat(1.0)[1];
        let mut rig = rig_on_level_ground(site);
        let stack = [(0.5, 0.5), (0.4, 1.51)]
            .map(|(half, height)| rig.place(site, cuboid([half, 0.5, half]), [0.0; 2], height));
        let links =
            [6.0, 5.0, 4.0].map(|x| rig.place(site, cuboid([0.4, 0.2, 0.2]), [x, 0.0], 0.2));
        for pair in links.windows(2) {
            let joint = SphericalJointBuilder::new()
                .local_anchor1(Vector::X * -0.5)
                .local_anchor2(Vector::X * 0.5);
            if is_multibody {
                rig.world.insert_multibody_joint(pair[0], pair[1], joint);
            } else {
                rig.world.insert_impulse_joint(pair[0], pair[1], joint);
            }
        }
        rig.step(60);
        // The chain's first link stays in the open.
        site.fill(&rig.terrain, [-9, 0, -9], [5, 1, 9], ROCK);
        rig.step(240);
        for (body, height) in stack.into_iter().zip([1.5, 2.5]) {
            let error = rig.position(body) - site.over([0.0; 2], height);
            assert!(error.y.abs() < 0.01 && error.length() < 0.05, "{error}");
        }
        for link in links {
            assert_eq!(rig.point_in_rock(link, 0.005), None, "multibody: {is_multibody}");
        }
    }
}

#[test]
fn a_soft_body_that_is_built_over_comes_out() {
    let site = &Site::flat(1.0)[0];
    let mut rig = rig_on_level_ground(site);
    let jelly = SoftBodyBuilder::cuboid(Vector::Y * 0.6, Vector::splat(0.5), 3, 3, 3);
    let jelly = rig.world.insert_soft_body(jelly);
    rig.step(60);
    site.fill(&rig.terrain, [-9, 0, -9], [9, 3, 9], ROCK);
    rig.step(120);
    let lowest =
        rig.world.soft_bodies[jelly].particle_positions().map(|place| place.y).fold(9.0, Real::min);
    assert!((2.98..3.3).contains(&lowest), "{lowest}");
}

#[test]
fn a_free_body_beside_a_buried_one_of_the_same_shape_is_not_held() {
    let site = &Site::flat(1.0)[0];
    let mut rig = rig_on_level_ground(site);
    let shape = cuboid([0.02; 3]);
    let bodies =
        [(0.5, 0.02), (0.55, -0.05)].map(|(x, y)| rig.place(site, shape.clone(), [x, 0.5], y));
    rig.step(300);
    for body in bodies {
        let height = site.height(rig.position(body));
        assert!(rig.sleeps(body) && (0.018..0.03).contains(&height), "{height}");
    }
}

#[test]
fn a_lift_carries_what_is_stacked_on_the_buried_body() {
    for site in Site::some(Site::all(1.0)) {
        for (half, density, depth) in [(0.4, 1.0, 1), (0.1, 1.0, 1), (0.4, 10.0, 1), (0.3, 1.0, 3)]
        {
            let mut rig = rig_on_level_ground(&site);
            let top = f64::from(depth);
            rig.place(&site, cuboid([0.5, top / 2.0, 0.5]), [0.0; 2], top / 2.0);
            let load =
                rig.place(&site, cuboid([half; 3]).density(density), [0.05, 0.0], top + half);
            rig.step(60);
            site.fill(&rig.terrain, [-9, 0, -9], [9, depth, 9], ROCK);
            rig.step(180);
            // It may have slid a little, but it is on top.
            let error = site.height(rig.position(load)) - (2.0 * top + half);
            assert!(error.abs() < 0.01, "{half} m at {density} kg/m³ on {site:?}: {error}");
        }
    }
}

#[test]
fn a_stack_that_is_built_over_comes_up_standing() {
    for site in Site::some(Site::all(1.0)) {
        for (boxes, depth) in [(2, 2), (2, 3), (3, 2), (3, 3)] {
            let mut rig = rig_on_level_ground(&site);
            let stack = Vec::from_iter((0..boxes).map(f64::from).map(|level| {
                let half = 0.5 - 0.002 * level;
                rig.place(&site, cuboid([half, 0.5, half]), [0.0; 2], level + 0.5)
            }));
            rig.step(90);
            site.fill(&rig.terrain, [-9, 0, -9], [9, depth, 9], ROCK);
            let label = format!("{boxes} under {depth} m on {site:?}");
            for _ in 0..240 {
                rig.step(1);
                for pair in stack.windows(2) {
                    let apart = (rig.position(pair[1]) - rig.position(pair[0])).length();
                    assert!(apart > 0.93, "{label}: {apart}");
                }
            }
            for (&body, level) in stack.iter().zip(depth..) {
                let error = site.height(rig.position(body)) - (f64::from(level) + 0.5);
                assert!(error.abs() < 0.01, "{label}: {error}");
            }
        }
    }
}
