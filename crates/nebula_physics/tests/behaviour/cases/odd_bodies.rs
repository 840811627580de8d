//! Long, thin and tiny bodies.

use super::prelude::*;
use nebula_voxel::{Grid, LatLon, Level};

fn planet(radius: f64, direction: DVec3) -> (Site, Rig) {
    let site = Site::toward(&Grid::planet(radius, 1.0).unwrap(), direction);
    let rig = Rig::new(&site, &Terrain::new(site.grid.clone(), Level));
    (site, rig)
}

fn pole(length: f64, width: f64) -> ColliderBuilder {
    ColliderBuilder::capsule_y(narrow_real(length / 2.0), narrow_real(width / 2.0))
}

#[test]
fn a_long_pole_lies_on_a_small_planet() {
    let place = LatLon::new(-15.0, -116.0);
    let (site, mut rig) = planet(256.0, place.to_direction());
    let start = site.grid.at(place, 11.1).unwrap();
    let rotation = site.grid.up_frame(start) * DQuat::from_scaled_axis([1.8, 0.6, -0.1].into());
    let body = rig.add(RigidBodyBuilder::dynamic(), pole(20.0, 0.2), (start, rotation));
    rig.step(600);
    // It rocks on the curve, where nothing damps it.
    let height = site.height(rig.position(body));
    assert!((0.098..0.15).contains(&height), "{height}");
    assert_eq!(rig.point_in_rock(body, 0.005), None);
}

#[test]
fn poles_dropped_at_any_angle_end_on_the_ground() {
    let mut rng = Rng::with_seed(20);
    for case in 0..120 {
        let (site, mut rig) = planet([100.0, 256.0, 400.0, 5e3][case % 4], rng.vector());
        let (length, width) = (rng.between(2.0, 40.0), 0.01 * 40f64.powf(rng.f64()));
        let shape = if case % 3 == 0 {
            cuboid([width / 2.0, length / 2.0, width / 2.0])
        } else {
            pole(length, width)
        };
        let pose = (site.over([0.0; 2], length / 2.0 + 1.0), rng.rotation());
        let body = rig.add(RigidBodyBuilder::dynamic().angular_damping(1.0), shape, pose);
        rig.settle(body, 1200);
        let label = format!("{length:.1} by {width:.3} m on {site:?}");
        assert_eq!(rig.point_in_rock(body, 0.005), None, "{label}");
        let height = site.height(rig.position(body)) - width / 2.0;
        assert!(height.abs() < 0.02, "{label}: {height}");
    }
}

#[test]
fn tiny_balls_rest_on_the_edges_and_corners_of_the_cube() {
    for site in Site::planets(1.0) {
        for (radius, drop) in [(0.001, 0.0), (0.001, 2.0), (0.004, 2.04), (0.002, 0.3)] {
            let mut rig = Rig::new(&site, &Terrain::new(site.grid.clone(), Level));
            let body = rig.place(&site, ball(radius), [0.0; 2], drop + radius);
            rig.step(180);
            let error = site.height(rig.position(body)) - radius;
            assert!(rig.sleeps(body) && error.abs() < 0.0005, "{radius} m on {site:?}: {error}");
        }
    }
}

/// A ceiling on a planet curves down, and meets a level plate's corners first.
#[test]
fn a_wide_plate_stays_out_of_a_curved_ceiling() {
    for (radius, reach) in [(100.0, 1.0), (100.0, 8.0), (256.0, 15.0)] {
        let (site, mut rig) = planet(radius, DVec3::new(1.0, 0.2, 0.3));
        site.fill(&rig.terrain, [-30, 6, -30], [30, 8, 30], ROCK);
        let body = rig.place(&site, cuboid([reach, 0.1, reach]), [0.3, 0.4], 3.0);
        rig.world.bodies[body].set_gravity_scale(-1.0, true);
        assert!(rig.settle(body, 600), "{reach} m on {site:?}");
        let corner = DVec3::new(reach, rig.position(body).0.length() + 0.1, reach);
        let gap = radius + 6.0 - corner.length();
        assert!(gap.abs() < 0.001, "{reach} m on {site:?}: {gap}");
    }
}

#[test]
fn a_needle_that_lands_point_first_on_a_seam_stays_out_of_it() {
    let mut rng = Rng::with_seed(5);
    for site in Site::some(Site::all(1.0)) {
        let terrain = site.floor(3);
        // A pit beside it cuts the floor into blocks.
        site.fill(&terrain, [0, -3, 1], [1, 0, 2], AIR);
        for _ in 0..12 {
            let mut rig = Rig::new(&site, &terrain);
            let at = [rng.between(-0.002, 0.002), rng.between(0.0, 0.9)];
            let point_down = site.frame(at) * DQuat::from_rotation_x(std::f64::consts::PI);
            let pose = (site.over(at, rng.between(1.1, 4.0)), point_down);
            let upright = RigidBodyBuilder::dynamic().lock_rotations();
            let body = rig.add(upright, ColliderBuilder::cone(1.0, 0.02), pose);
            rig.step(180);
            let height = site.height(rig.position(body));
            assert!((height - 1.0).abs() < 0.005, "at {at:?} on {site:?}: {height}");
        }
    }
}

#[test]
fn a_box_that_stops_just_as_it_meets_a_wall_does_not_sleep_in_it() {
    let site = &Site::flat(1.0)[0];
    let terrain = site.floor(2);
    site.fill(&terrain, [1, 0, -5], [2, 1, 5], ROCK);
    for speed in (0..200).map(|step| 2.0 + 0.005 * f64::from(step)) {
        let mut rig = Rig::new(site, &terrain);
        let sliding = RigidBodyBuilder::dynamic().linvel(narrow(DVec3::X * speed));
        let pose = (site.over([0.0, 0.5], 0.05), DQuat::IDENTITY);
        let body = rig.add(sliding, cuboid([0.4, 0.05, 0.4]), pose);
        assert!(rig.settle(body, 200));
        assert!(rig.depth(body) < 0.002, "at {speed} m/s: {}", rig.depth(body));
    }
}

/// How deep a rod of two colliders ends in level ground, at the worst of some drops.
fn deepest_rod(density: Real, is_stock: bool) -> f64 {
    let site = &Site::flat(1.0)[0];
    let mut rng = Rng::with_seed(1);
    let depths = (0..30).map(|_| {
        let terrain = if is_stock { Terrain::new(site.grid.clone(), ()) } else { site.floor(2) };
        let mut rig = Rig::new(site, &terrain);
        if is_stock {
            let pose = (site.over([0.0; 2], -1.0), DQuat::IDENTITY);
            rig.add(RigidBodyBuilder::fixed(), cuboid([20.0, 1.0, 20.0]), pose);
        }
        let half = |x| cuboid([0.005, 0.3, 0.007]).translation(Vector::X * x).density(density);
        let pose = (site.over([0.0; 2], 1.0), rng.rotation());
        let body = rig.add(RigidBodyBuilder::dynamic().angular_damping(1.0), half(-0.005), pose);
        rig.world.insert_collider(half(0.005), Some(body));
        rig.settle(body, 600);
        let colliders = rig.world.bodies[body].colliders().iter();
        let lows = colliders.map(|&handle| rig.world.colliders[handle].compute_aabb().mins.y);
        -wide_real(lows.fold(0.0, Real::min))
    });
    depths.fold(0.0, f64::max)
}

/// Under about 10⁻⁵ kg·m², Parry takes X for the axis of least inertia, whatever the shape.
#[test]
fn a_very_light_rod_of_several_parts_sinks_as_it_does_into_a_stock_cuboid() {
    assert!(deepest_rod(1.0, true) > 0.003, "Parry has mended its axes of inertia");
    assert!(deepest_rod(1000.0, true) < 0.001);
    assert!(deepest_rod(1000.0, false) < 0.001);
}
