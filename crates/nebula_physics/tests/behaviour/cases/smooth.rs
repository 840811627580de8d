//! Bodies on smooth ground.

use super::level_slide::{check_slides, ghostly};
use super::prelude::*;
use crate::smooth_ground::rolling;
use nebula_voxel::{Brush, BrushTool, Level, MaterialShape, Source};

const DT: f64 = 1.0 / 60.0;

/// A plane through a site, and the rotation that takes Y to its normal and X to the way down it.
fn slope(site: &Site, rng: &mut Rng, degrees: f64) -> (Terrain, DQuat) {
    let tilt = DQuat::from_rotation_y(rng.between(0.0, 6.3))
        * DQuat::from_rotation_z(-degrees.to_radians());
    (site.smooth(move |point| -point.dot(tilt * DVec3::Y)), site.frame([0.0; 2]) * tilt)
}

/// Lets a body go 6 m above the site. Returns its speed after 20 m, over what gravity alone would give, and its drift.
fn run_down(
    site: &Site,
    (terrain, frame): &(Terrain, DQuat),
    collider: ColliderBuilder,
) -> (f64, f64) {
    let mut rig = Rig::new(site, terrain);
    let start = site.point([0.0; 3]) + *frame * DVec3::new(-6.0, 0.5, 0.0);
    let body = rig.add(moving(DVec3::ZERO), collider, (start, *frame));
    let (mut free_speed, mut travel) = (0.0, DVec3::ZERO);
    for _ in 0..900 {
        free_speed += site.grid.gravity(rig.position(body), -9.81).dot(*frame * DVec3::X) * DT;
        rig.step(1);
        travel = frame.inverse() * (rig.position(body) - start);
        if travel.x >= 20.0 {
            break;
        }
    }
    assert!(travel.x >= 20.0, "{site:?}: {travel}");
    (rig.velocity(body).length() / free_speed, travel.z)
}

#[test]
fn a_slope_is_a_plane_that_boxes_slide_down_and_balls_roll_down() {
    let mut rng = Rng::with_seed(23);
    for (index, site) in Site::all(1.0).into_iter().enumerate() {
        let degrees = [40.0, 10.0, 25.0][index % 3];
        let ground = slope(&site, &mut rng, degrees);
        for _ in 0..200 {
            let on_plane = site.point([0.0; 3]) + ground.1 * (rng.vector().with_y(0.0) * 3.0);
            let normal = ground.1 * DVec3::Y;
            let hit = ground.0.cast_ray(on_plane + normal, -normal, 2.0).unwrap();
            assert!((hit.distance - 1.0).abs() < 0.002, "{site:?}, {degrees}°: {hit:?}");
        }
        let (share, _) = run_down(&site, &ground, frictionless(cuboid([0.5; 3])));
        assert!((share - 1.0).abs() < 0.01, "{site:?}, {degrees}°: a box gets {share}");
        let (share, drift) = run_down(&site, &ground, ball(0.5));
        assert!(
            (share * 7.0 / 5.0 - 1.0).abs() < 0.02,
            "{site:?}, {degrees}°: a ball gets {share}"
        );
        assert!(drift.abs() < 0.01, "{site:?}, {degrees}°: a ball drifts {drift}");
    }
}

#[test]
fn bodies_swing_in_a_bowl_with_no_jolt() {
    const RADIUS: f64 = 20.0;
    for site in Site::some(Site::all(1.0)) {
        let terrain = site.smooth(|point| {
            RADIUS
                - (RADIUS * RADIUS - point.with_y(0.0).length_squared()).max(40.0).sqrt()
                - point.y
        });
        for (collider, energy_limit, jolt_limit) in
            [(ball(0.5), 0.03, 6.0), (cuboid([0.5; 3]), 0.05, 16.0)]
        {
            let (tilt, frame) =
                (DQuat::from_rotation_z((8.0 / RADIUS).asin()), site.frame([0.0; 2]));
            let start = site.offset(DVec3::Y * RADIUS - tilt * DVec3::Y * (RADIUS - 0.53));
            let mut rig = Rig::new(&site, &terrain);
            let body = rig.add(
                moving(frame * DVec3::Z * 6.0),
                frictionless(collider),
                (start, frame * tilt),
            );
            let energy = |rig: &Rig| {
                rig.velocity(body).length_squared() / 2.0
                    + 9.81 * (site.height(rig.position(body)) - 0.5)
            };
            let (before, mut jolt) = (energy(&rig), 0f64);
            rig.step(30);
            for _ in 30..600 {
                let velocity = rig.velocity(body);
                rig.step(1);
                jolt = jolt.max(rig.velocity(body).distance(velocity) / DT);
            }
            let kept = energy(&rig) / before;
            assert!(
                (kept - 1.0).abs() < energy_limit && jolt < jolt_limit,
                "{site:?}: {kept}, {jolt} of {jolt_limit}"
            );
        }
    }
}

#[test]
fn a_body_rests_on_the_surface_that_rays_meet() {
    let mut rng = Rng::with_seed(25);
    for voxel_size in [1.0, 0.1] {
        for site in Site::some(Site::all(voxel_size)) {
            let terrain = site.smooth_hills(|point| rolling(point, 1.0));
            let mut rig = Rig::new(&site, &terrain);
            let place = site.offset(rng.vector().with_y(0.0) * voxel_size);
            let start = terrain.spawn_point(place, 0.5).unwrap();
            let body = rig.add(
                RigidBodyBuilder::dynamic().lock_rotations(),
                ball(0.5).friction(1.0),
                (start, DQuat::IDENTITY),
            );
            assert!(rig.settle(body, 300), "{site:?}");
            let (center, up) = (rig.position(body), site.grid.up(start));
            let first = terrain.cast_ray(center, -up, 2.0).unwrap();
            let hit =
                (0..4).fold(first, |hit, _| terrain.cast_ray(center, -hit.normal, 2.0).unwrap());
            assert!((hit.distance - 0.5).abs() < 0.002, "{site:?}: {}", hit.distance);
        }
    }
}

/// Level smooth ground at a site, and cubes and top slabs to build with.
fn level(site: &Site) -> Terrain {
    let mut materials = Materials::default().smoothed();
    let slab = Material { shape: MaterialShape::slab(Face::PosY), ..Material::default() };
    materials.set(MaterialId(3), slab).unwrap();
    site.smooth_hills(|_| 0.0).snapshot().to_builder().materials(materials).build()
}

#[test]
fn nothing_trips_between_smooth_ground_and_a_flush_floor() {
    for site in Site::some(Site::off_corners(1.0, 20)) {
        let terrain = level(&site);
        site.fill(&terrain, [5, -1, -4], [9, 0, 4], MaterialId(2));
        site.fill(&terrain, [12, -1, -4], [16, 0, 4], MaterialId(3));
        let mut rig = Rig::new(&site, &terrain);
        let (start, frame) = (site.over([-2.0, 0.3], 0.5), site.frame([-2.0, 0.3]));
        let bodies = Vec::from_iter((0..9).map(|index| {
            let velocity = frame * DVec3::X * [2.0, 10.0, 30.0][index / 3];
            let spin = site
                .grid
                .radius()
                .map_or(DVec3::ZERO, |radius| site.grid.up(start).cross(velocity) / radius);
            let body = moving(velocity).angvel(narrow(spin));
            // A capsule lies across its way, where it cannot topple.
            let lying = if index % 3 == 2 {
                DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2)
            } else {
                DQuat::IDENTITY
            };
            let lower = site.grid.up(start) * if index % 3 == 2 { 0.2 } else { 0.0 };
            rig.add(body, ghostly(usual_shape(index, 0.5)), (start - lower, frame * lying))
        }));
        // On the smallest planet a box first drops 1 mm, onto its corners.
        rig.step(5);
        check_slides(&mut rig, &bodies, None, &format!("{site:?}"));
    }
}

#[test]
fn a_wall_of_cubes_on_smooth_ground_stops_a_box() {
    for site in Site::some(Site::inland(1.0, 12)) {
        let terrain = level(&site);
        site.fill(&terrain, [3, 0, -6], [4, 1, 6], MaterialId(2));
        let mut rig = Rig::new(&site, &terrain);
        let (start, frame) = (site.over([0.0; 2], 0.05), site.frame([0.0; 2]));
        let body = rig.add(
            moving(frame * DVec3::X * 3.0),
            frictionless(cuboid([0.4, 0.05, 0.4])),
            (start, frame),
        );
        rig.step(100);
        let gap = site.wall([3, 0, 0], Face::NegX).distance(rig.position(body).0);
        assert!(
            gap > 0.39 && (site.height(rig.position(body)) - 0.05).abs() < 0.005,
            "{site:?}: {gap}"
        );
    }
}

#[test]
fn a_stack_sleeps_on_smooth_ground() {
    for site in Site::some(Site::all(1.0)) {
        let mut rig = Rig::new(&site, &level(&site));
        // Where equal faces line up askew to the axes, Parry drops a corner.
        let taper = if site.grid.is_planet() { 0.001 } else { 0.0 };
        let boxes = Vec::from_iter((0..10).map(f64::from).map(|level| {
            let half = 0.5 - taper * level;
            rig.place(&site, cuboid([half, 0.5, half]), [0.0; 2], 0.51 + 1.01 * level)
        }));
        rig.step(60);
        assert!(boxes.iter().all(|&body| rig.sleeps(body)), "{site:?}");
        assert!((site.height(rig.position(boxes[0])) - 0.5).abs() < 0.002, "{site:?}");
        assert!(
            (rig.position(boxes[9]) - site.over([0.0; 2], 0.0))
                .reject_from(site.frame([0.0; 2]) * DVec3::Y)
                .length()
                < 0.015,
            "{site:?}"
        );
    }
}

#[test]
fn nothing_tunnels_through_a_smooth_sheet() {
    let mut rng = Rng::with_seed(5);
    for voxel_size in [1.0, 0.1] {
        for site in Site::some(Site::all(voxel_size)) {
            let terrain =
                site.smooth(move |point| voxel_size / 2.0 - (point.y + voxel_size / 2.0).abs());
            for speed in [20.0, 100.0, 390.0] {
                let mut rig = Rig::new(&site, &terrain);
                let start = site.offset(rng.vector() + DVec3::Y * 9.0);
                let body = rig.add(
                    moving(-site.grid.up(start) * speed),
                    ball(0.1),
                    (start, DQuat::IDENTITY),
                );
                rig.step(60);
                assert!(site.height(rig.position(body)) > 0.09, "{site:?} at {speed}");
            }
        }
    }
}

#[test]
fn a_slight_brush_stroke_wakes_what_lies_on_it_and_nothing_else() {
    for site in Site::some([Site::all(1.0), Site::meshed(1.0)].concat())
        .filter(|site| site.strategy != Strategy::Monolithic)
    {
        let mut rig = Rig::new(&site, &level(&site));
        let [near, far] = [0.0, -20.0].map(|x| rig.place(&site, cuboid([0.5; 3]), [x, 0.0], 0.5));
        rig.step(90);
        assert!(rig.sleeps(near) && rig.sleeps(far), "{site:?}");
        let dab = Brush::new(BrushTool::Remove, site.point([0.0; 3]), 5.0).with_strength(0.05);
        rig.terrain.apply(&dab.into()).unwrap();
        rig.step(1);
        assert!(!rig.sleeps(near) && rig.sleeps(far), "{site:?}");
        rig.step(90);
        let sunk = 0.5 - site.height(rig.position(near));
        assert!((0.15..0.25).contains(&sunk), "{site:?}: {sunk}");
    }
}

#[test]
fn smooth_ice_is_slippery() {
    const ICE: MaterialId = MaterialId(2);
    for site in Site::some(Site::all(1.0))
        .filter(|site| site.point([0.0; 3]).0.y == 0.0 || site.grid.is_planet())
    {
        let mut materials = Materials::default();
        materials.set(ICE, Material { friction: 0.05, ..Material::default() }).unwrap();
        let terrain =
            Terrain::builder(site.grid.clone(), Level).materials(materials.smoothed()).build();
        let paint = Brush::new(BrushTool::Paint(ICE), site.point([0.0; 3]), 30.0).with_falloff(0.0);
        terrain.apply(&paint.into()).unwrap();
        for (from, expected) in [(-13.0, 25.5), (-40.0, 2.55)] {
            let mut rig = Rig::new(&site, &terrain);
            let place = site.offset(DVec3::X * from);
            let (start, up) =
                (place + site.grid.up(place) * (0.25 - site.height(place)), site.grid.up(place));
            let frame = DQuat::from_rotation_arc(site.frame([0.0; 2]) * DVec3::Y, up)
                * site.frame([0.0; 2]);
            let sled = cuboid([0.5, 0.25, 0.5])
                .friction(1.0)
                .friction_combine_rule(CoefficientCombineRule::Min);
            let body = rig.add(moving(frame * DVec3::X * 5.0), sled, (start, frame));
            rig.step(700);
            let distance = (rig.position(body) - start).length();
            assert!((distance / expected - 1.0).abs() < 0.05, "{site:?}: {distance}");
        }
    }
}

#[test]
fn bodies_stay_on_smooth_hills_with_every_strategy() {
    let mut rng = Rng::with_seed(7);
    for site in Site::meshed(1.0) {
        let hills = site.smooth_hills(|point| rolling(point, 1.0));
        let terrain = match site.strategy {
            Strategy::Monolithic => {
                let terrain = Terrain::new(site.grid.clone(), ().smooth());
                terrain.apply(&Edit::sphere(site.over([0.0; 2], -16.0), 16.0, ROCK)).unwrap();
                terrain.apply(&Edit::sphere(site.over([0.0; 2], 6.0), 11.0, AIR)).unwrap();
                terrain
            }
            _ => hills,
        };
        let mut rig = Rig::new(&site, &terrain);
        let bodies = Vec::from_iter((0..9).map(|index| {
            let place = site
                .offset(DVec3::new((index % 3) as f64 - 1.0, 0.0, (index / 3) as f64 - 1.0) * 1.5);
            let start = terrain.spawn_point(place, 0.8).unwrap();
            rig.add(
                RigidBodyBuilder::dynamic().angular_damping(1.0),
                usual_shape(index, 0.4),
                (start, rng.rotation()),
            )
        }));
        rig.step(300);
        for body in bodies {
            let position = rig.position(body);
            let above = site.grid.height(position) - terrain.surface_height(position).unwrap();
            assert!(above > 0.19 && rig.point_in_rock(body, 0.05).is_none(), "{site:?}: {above}");
        }
    }
}
