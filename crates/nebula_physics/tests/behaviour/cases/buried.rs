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
