use super::prelude::*;

#[test]
fn a_dig_wakes_the_sleeper_over_it_and_no_other() {
    for site in Site::some(Site::inland(1.0, 100)) {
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
        rig.step(120);
        assert!((site.height(rig.position(bodies[0])) + 2.7).abs() < 0.002, "{site:?}");
        assert!(bodies[1..].iter().all(|&body| rig.sleeps(body)), "{site:?}");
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
