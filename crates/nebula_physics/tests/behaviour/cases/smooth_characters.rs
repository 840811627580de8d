//! Both character controllers on smooth ground.

use super::characters::{Walk, rapier_move};
use super::prelude::*;
use crate::smooth_ground::rolling;

#[test]
fn a_character_is_grounded_all_over_smooth_hills() {
    let mut rng = Rng::with_seed(12);
    for site in [1.0, 0.25].into_iter().flat_map(|size| Site::some(Site::all(size))) {
        let terrain = site.smooth_hills(|point| rolling(point, 1.0) - 1.0);
        let mut walk = Walk::new(&site, &terrain, [0.0; 2]);
        walk.go(DVec3::ZERO, 90);
        let (start, speed) = (walk.position(), [0.5, 4.0, 12.0][rng.usize(..3)]);
        let heading =
            site.frame([0.0; 2]) * DQuat::from_rotation_y(rng.between(0.0, 6.3)) * DVec3::X;
        assert_eq!(walk.go(heading * speed, 180), 0, "{site:?} at {speed}");
        let share = (walk.position() - start).dot(heading) / (3.0 * speed);
        assert!((0.93..1.01).contains(&share), "{site:?} at {speed}: {share}");
        let end = walk.position();
        let above = site.grid.height(end) - terrain.surface_height(end).unwrap();
        assert!((0.9..0.93).contains(&above), "{site:?}: {above}");
        assert_eq!(walk.hero.ground().unwrap().material, ROCK);
        walk.go(DVec3::ZERO, 60);
        assert!((walk.position() - end).length() < 0.003, "{site:?}");
    }
}

#[test]
fn a_character_steps_onto_cubes_stops_at_a_smooth_cliff_and_gets_out_of_a_mound() {
    for site in Site::some(Site::inland(1.0, 30)) {
        let terrain = site.smooth_hills(|_| 0.0);
        site.fill(&terrain, [3, 0, -5], [6, 1, 5], MaterialId(2));
        site.fill(&terrain, [10, 0, -9], [16, 6, 9], ROCK);
        let mut walk = Walk::new(&site, &terrain, [0.0; 2]);
        assert_eq!(walk.go(site.frame([0.0; 2]) * DVec3::X * 4.0, 240), 0, "{site:?}");
        let (short_by, height) = (
            site.wall([10, 0, 0], Face::NegX).distance(walk.position().0),
            site.height(walk.position()),
        );
        assert!((0.35..0.7).contains(&short_by) && height < 1.3, "{site:?}: {short_by}, {height}");

        let (start, outward) = (walk.position(), site.wall([10, 0, 0], Face::NegX).normal);
        let along = site.grid.up(start).cross(outward);
        assert_eq!(walk.go((along - outward) * 4.0, 60), 0, "{site:?}");
        assert!((walk.position() - start).length() > 3.0, "{site:?}: it is stuck at the cliff");

        let mut walk = Walk::new(&site, &terrain, [-9.0, 0.0]);
        terrain.apply(&Edit::sphere(site.over([-9.0, 0.0], -2.0), 5.0, ROCK)).unwrap();
        walk.go(DVec3::ZERO, 120);
        assert!(
            (site.height(walk.position()) - 3.9).abs() < 0.1 && walk.hero.is_grounded(),
            "{site:?}"
        );
    }
}

#[test]
fn rapiers_own_controller_is_grounded_on_smooth_ground() {
    let mut rng = Rng::with_seed(13);
    for (site, kind) in Site::some(Site::all(1.0)).zip(0..) {
        let size = [0.0, 1.0][kind % 2];
        let terrain = site.smooth_hills(move |point| size * rolling(point, 1.0));
        let mut rig = Rig::new(&site, &terrain);
        let ground = terrain.spawn_point(site.point([0.0; 3]), 0.0).unwrap();
        let start = ground + site.grid.up(ground) * 0.93;
        let body = rig.add(
            RigidBodyBuilder::kinematic_position_based(),
            ColliderBuilder::capsule_y(0.5, 0.4),
            (start, site.frame([0.0; 2])),
        );
        let collider = rig.world.bodies[body].colliders()[0];
        let velocity =
            site.frame([0.0; 2]) * DQuat::from_rotation_y(rng.between(0.0, 6.3)) * DVec3::X * 4.0;
        for step in 0..180 {
            rig.step(1);
            let (next, is_grounded) = rapier_move(&rig, collider, velocity);
            assert!(is_grounded, "{site:?}, hills of {size} m, step {step}");
            rig.world.bodies[body].set_position(next, true);
        }
        let share = (rig.position(body) - start).length() / 12.0;
        assert!(share > 0.9, "{site:?}, hills of {size} m: {share}");
    }
}
