use super::prelude::*;

#[test]
fn a_dig_wakes_the_sleeper_over_it_and_no_other() {
    let meshed = Site::meshed(1.0).into_iter().step_by(2).map(|site| site.inward(100));
    for site in Site::some(Site::inland(1.0, 100)).chain(meshed) {
        let terrain = site.floor(8);
        let mut rig = Rig::new(&site, &terrain);
        let place = |i: i32| {
            rig.place(
                &site,
                cuboid([0.3; 3]),
                [f64::from(i % 32 * 3) + 0.5, f64::from(i / 32 * 3) + 0.5],
                0.3,
            )
        };
        let bodies = Vec::from_iter((0..1001).map(place));
        rig.step(60);
        assert!(bodies.iter().all(|&body| rig.sleeps(body)));
        site.fill(&terrain, [-1, -3, -1], [2, 0, 2], AIR);
        rig.step(1);
        assert!(rig.climb(bodies[0]) < -0.15, "{site:?}: it falls from the very next step");
        for _ in 0..120 {
            assert!(bodies[1..].iter().all(|&body| rig.sleeps(body)), "{site:?}");
            rig.step(1);
        }
        assert!(
            (site.height(rig.position(bodies[0])) + 2.7).abs() < 0.002 + site.sag(),
            "{site:?}"
        );
    }
}

#[test]
fn one_edit_reaches_every_world_on_the_terrain() {
    let site = &Site::flat(1.0)[1];
    let terrain = site.floor(8);
    let mut rigs = [Rig::new(site, &terrain), Rig::new(site, &terrain)];
    let bodies = rigs.each_mut().map(|rig| rig.place(site, ball(0.3), [0.5, 0.5], 0.3));
    rigs.iter_mut().for_each(|rig| rig.step(60));
    terrain.apply(&Edit::sphere(site.point([0.5, 0.0, 0.5]), 2.0, AIR)).unwrap();
    for (rig, body) in rigs.iter_mut().zip(bodies) {
        rig.step(120);
        assert!((site.height(rig.position(body)) + 1.7).abs() < 0.002);
    }
}

#[test]
fn a_sleeper_beside_a_dig_still_has_ground_when_it_wakes() {
    for site in Site::meshed(1.0).into_iter().step_by(2) {
        let terrain = site.floor(8);
        let mut rig = Rig::new(&site, &terrain);
        let bodies = [0, 1].map(|kind| {
            rig.place(&site, usual_shape(kind, 0.4), [9.5, 5.5 + 3.0 * kind as f64], 0.4)
        });
        bodies.iter().for_each(|&body| rig.world.bodies[body].lock_rotations(true, true));
        rig.step(90);
        for x in [1, 4] {
            site.fill(&terrain, [x, -3, 1], [x + 2, 0, x + 2], AIR);
            rig.step(2);
            assert!(bodies.iter().all(|&body| rig.sleeps(body)), "{site:?}");
        }
        rig.world.wake_up_all(true);
        for _ in 0..30 {
            rig.step(1);
            assert!(bodies.iter().all(|&body| rig.climb(body).abs() < 0.02), "{site:?}");
        }
    }
}

#[test]
fn a_fill_holds_for_the_next_step_and_the_next_ray() {
    for site in Site::some(Site::all(1.0)).chain(Site::meshed(1.0).into_iter().step_by(2)) {
        let site = site.inward(12);
        let terrain = site.floor(2);
        let mut rig = Rig::new(&site, &terrain);
        let buried = rig.place(&site, cuboid([0.4; 3]), [3.5, 0.5], 0.4);
        rig.step(60);
        let falling = rig.place(&site, ball(0.4), [0.5, 0.5], 2.4 - site.sag());
        site.fill(&terrain, [-9, 0, -9], [9, 2, 9], MaterialId(7));
        rig.step(1);
        assert!(rig.climb(falling) > -0.1, "{site:?}: {}", rig.climb(falling));

        let from = site.over([-1.5, 1.5], 5.0);
        let ray = Ray::new(rig.local(from), narrow(-site.grid.up(from)));
        let (_, hit) =
            rig.world.cast_ray_and_get_normal(&ray, 9.0, true, QueryFilter::only_fixed()).unwrap();
        let ground = rig
            .stepper
            .ground()
            .ground_at(&rig.world.colliders, ray.point_at(hit.time_of_impact), hit.normal)
            .unwrap();
        assert!((hit.time_of_impact - 3.0).abs() < 0.011, "{site:?}");
        assert_eq!(
            (ground.cell, ground.material),
            (site.grid.to_grid(site.point([-1.5, 1.5, 1.5])).cell(), MaterialId(7))
        );
        rig.step(150);
        assert!((site.height(rig.position(buried)) - 2.4).abs() < 0.011, "{site:?}");
    }
}

#[test]
fn a_hole_across_an_edge_or_a_corner_of_the_cube_is_one_hole() {
    for site in Site::planets(1.0).into_iter().chain(Site::meshed(1.0)) {
        let (terrain, middle) = (site.floor(9), site.point([0.0; 3]));
        let mut rig = Rig::new(&site, &terrain);
        let body = rig.place(&site, ball(1.5), [0.0; 2], 1.5);
        rig.step(30);
        terrain
            .apply(&Edit::capsule(middle, middle - site.grid.up(middle) * 3.0, 3.0, AIR))
            .unwrap();
        rig.step(120);
        assert!(
            (-4.6..-3.4).contains(&site.height(rig.position(body))),
            "{site:?}: {}",
            site.height(rig.position(body))
        );
    }
}

#[test]
fn a_dig_wakes_a_sleeper_that_rests_on_its_contact_skin() {
    let site = &Site::flat(1.0)[0];
    let terrain = site.floor(8);
    let mut rig = Rig::new(site, &terrain);
    let body = rig.place(site, ball(0.2).contact_skin(0.2), [0.5, 0.5], 0.4);
    rig.step(90);
    assert!(rig.sleeps(body));
    site.fill(&terrain, [-1, -3, -1], [2, 0, 2], AIR);
    rig.step(120);
    assert!((site.height(rig.position(body)) + 2.6).abs() < 0.01);
}

#[test]
fn any_number_of_edits_in_one_step_wake_only_what_they_touch() {
    for (strategy, count) in
        [(Strategy::Hybrid, 17_000), (Strategy::Hybrid, 60_000), (Strategy::Chunked, 17_000)]
    {
        let site = &Site::flat(1.0)[0].clone().on(strategy);
        let terrain = site.floor(8);
        let mut rig = Rig::new(site, &terrain);
        let bodies =
            [0.5, 4.5, 8.5, 404.5].map(|x| rig.place(site, cuboid([0.3; 3]), [x, 4.5], 0.3));
        rig.step(60);
        site.fill(&terrain, [0, -1, 4], [1, 0, 5], AIR);
        // Holes lie all around the other sleepers, two cells apart.
        for index in 0..count {
            let (x, z) = (index % 250 * 4 + 2, index / 250 * 4 + 2);
            site.fill(&terrain, [x, -1, z], [x + 1, 0, z + 1], AIR);
        }
        rig.step(2);
        assert_eq!(
            bodies.map(|body| rig.sleeps(body)),
            [false, true, true, true],
            "{count} on {site:?}"
        );
    }
}
