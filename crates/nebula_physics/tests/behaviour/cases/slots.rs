use super::prelude::*;

/// A 0.8 m box with locked rotation, sliding at 9 m/s.
fn launch(rig: &mut Rig, site: &Site, rng: &mut Rng, heading: f64) -> RigidBodyHandle {
    let at = [rng.between(-5.0, -4.0), rng.f64()];
    let body =
        moving(site.frame(at) * DQuat::from_rotation_y(heading) * DVec3::X * 9.0).lock_rotations();
    let rotation = site.frame(at) * DQuat::from_rotation_y(if rng.bool() { heading } else { 0.0 });
    rig.add(body, frictionless(cuboid([0.4; 3])), (site.over(at, 0.4), rotation))
}

#[test]
fn a_box_is_not_launched_or_stopped_by_trenches() {
    let mut rng = Rng::with_seed(3);
    for site in Site::off_corners(0.25, 8) {
        for (spacing, heading) in [(2, 0.0), (3, 0.0), (5, 0.4), (4, -0.7), (7, 0.1)] {
            let terrain = site.floor(4);
            for x in (0..100).step_by(spacing) {
                site.fill(&terrain, [x, -2, -200], [x + 1, 0, 200], AIR);
            }
            let mut rig = Rig::new(&site, &terrain);
            let body = launch(&mut rig, &site, &mut rng, heading);
            let start = rig.position(body);
            for step in 0..120 {
                rig.step_upright(body);
                let allowed = 0.01 + site.grid.radius().map_or(0.0, |radius| 81.0 / 60.0 / radius);
                assert!(
                    rig.climb(body).abs() < allowed,
                    "{site:?}, spacing {spacing}, step {step}: {}",
                    rig.climb(body)
                );
            }
            assert!(
                (rig.position(body) - start).length() > 18.0 * 0.999,
                "{site:?}, spacing {spacing}"
            );
        }
    }
}

#[test]
fn a_step_of_one_voxel_stops_a_box() {
    let mut rng = Rng::with_seed(4);
    for site in Site::inland(0.25, 200) {
        for _ in 0..4 {
            let terrain = site.floor(4);
            site.fill(&terrain, [12, 0, -200], [200, 1, 200], ROCK);
            let mut rig = Rig::new(&site, &terrain);
            let body = launch(&mut rig, &site, &mut rng, 0.0);
            (0..90).for_each(|_| rig.step_upright(body));
            let wall = site.wall([12, 0, 0], Face::NegX);
            let (short_by, approach) =
                (wall.distance(rig.position(body).0), -rig.velocity(body).dot(wall.normal));
            assert!(short_by > 0.39 && approach < 0.05, "{site:?}: {short_by}");
            assert!((site.height(rig.position(body)) - 0.4).abs() < 0.002, "{site:?}");
        }
    }
}
