//! The figures that the manual gives for the strategies that store triangles.

use super::every_shape::shapes;
use super::level_slide::{ghostly, striped_floor};
use super::prelude::*;
use super::rest::{SEAMS, pillar};

/// Checks the figures of each site against the worst that are allowed on flat and on round ground.
fn check<const N: usize>(pinned: [[f64; N]; 2], measure: impl Fn(&Site) -> [f64; N]) {
    let misses = Site::meshed(1.0).into_iter().filter_map(|site| {
        let (found, allowed) = (measure(&site), pinned[usize::from(site.grid.is_planet())]);
        let holds = found.iter().zip(allowed).all(|(&found, allowed)| found <= allowed);
        (!holds).then(|| format!("{site:?}: {found:.4?}\n"))
    });
    let misses = String::from_iter(misses);
    assert!(misses.is_empty(), "{misses}");
}

/// The fastest that a body leaves the floor or `wall`, and the greatest share of its distance that it loses.
fn slide(rig: &mut Rig, bodies: &[RigidBodyHandle], wall: DVec3) -> [f64; 2] {
    let mut ways = Vec::from_iter(
        bodies.iter().map(|&body| (rig.position(body), rig.velocity(body).length() * 10.0, 0.0)),
    );
    let mut kick = 0.0;
    for _ in 0..600 {
        rig.step(1);
        for (&body, (last, _, covered)) in bodies.iter().zip(&mut ways) {
            kick = rig.climb(body).max(rig.velocity(body).dot(wall)).max(kick);
            *covered += (rig.position(body) - std::mem::replace(last, rig.position(body))).length();
        }
    }
    [kick, ways.iter().map(|(_, full, covered)| 1.0 - covered / full).fold(0.0, f64::max)]
}

fn launch(rig: &mut Rig, index: usize, start: WorldPoint, frame: DQuat) -> RigidBodyHandle {
    let (speed, up) = ([2.0, 10.0, 30.0][index / 3 % 3], frame * DVec3::Y);
    let spin = rig
        .terrain
        .grid()
        .radius()
        .map_or(DVec3::ZERO, |radius| up.cross(frame * DVec3::X) * speed / radius);
    let body = moving(frame * DVec3::X * speed).angvel(narrow(spin));
    // A capsule lies along its way, since an upright one would fall over.
    let shape =
        if index % 3 == 2 { ColliderBuilder::capsule_x(0.3, 0.5) } else { usual_shape(index, 0.5) };
    rig.add(body, ghostly(shape), (start, frame))
}

#[test]
fn a_slide_across_the_seams_of_a_floor() {
    check([[0.01, 0.001], [0.7, 0.07]], |site| {
        let (mut rig, mut rng) = (Rig::new(site, &striped_floor(site)), Rng::with_seed(2));
        let bodies = Vec::from_iter((0..27).map(|index| {
            let (at, heading) = if index < 9 {
                ([0.0; 2], 0.0)
            } else {
                ([rng.f64(), rng.f64()], rng.between(0.0, 6.3))
            };
            launch(
                &mut rig,
                index,
                site.over(at, 0.5),
                site.frame(at) * DQuat::from_rotation_y(heading),
            )
        }));
        slide(&mut rig, &bodies, DVec3::ZERO)
    });
}

#[test]
fn a_slide_pressed_along_a_wall() {
    check([[0.01, 0.001], [0.11, 0.06]], |site| {
        let site = &site.clone().inward(if site.grid.radius() == Some(256.0) { 200 } else { 500 });
        let (terrain, mut rng) = (site.floor(2), Rng::with_seed(3));
        for x in -10..600 {
            site.fill(&terrain, [x, 0, -rng.i32(1..4)], [x + 1, rng.i32(2..4), 0], ROCK);
        }
        let (mut rig, frame) = (Rig::new(site, &terrain), site.frame([0.0; 2]));
        let away = frame * DVec3::Z;
        let speeds = if site.grid.radius() == Some(256.0) { 6 } else { 9 };
        let bodies =
            Vec::from_iter((0..speeds).map(|index| {
                launch(&mut rig, index, site.over([0.0; 2], 0.5) + away * 0.5, frame)
            }));
        for &body in &bodies {
            let body = &mut rig.world.bodies[body];
            body.add_force(narrow(away * -5.0) * body.mass(), true);
        }
        slide(&mut rig, &bodies, away)
    });
}

/// Steps until all sleep on flat ground, how far the lowest box is off its height, and how far the top one drifts.
#[test]
fn stacks_across_seams() {
    // On a planet's facets they may never sleep, and the manual says so.
    check([[60.0, 0.002, 0.015], [f64::INFINITY, 0.006, 0.08]], |site| {
        let mut rig = Rig::new(site, &site.floor(2));
        let places = [SEAMS[0], [5.0, 0.3], SEAMS[2]];
        let stacks = places.map(|at| {
            [0, 1, 2, 3, 4, 5, 6, 7, 8, 9].map(|level: u8| {
                let half = 0.5 - site.grid.radius().map_or(0.0, |_| 0.001 * f64::from(level));
                rig.place(site, cuboid([half, 0.5, half]), at, 0.51 + 1.01 * f64::from(level))
            })
        });
        let asleep = (1..600).find(|_| {
            rig.step(1);
            stacks.as_flattened().iter().all(|&body| rig.sleeps(body))
        });
        let sunk = stacks.map(|stack| (site.height(rig.position(stack[0])) - 0.5).abs());
        let drift = [0, 1, 2].map(|i| {
            (rig.position(stacks[i][9]) - site.over(places[i], 0.0))
                .reject_from(site.frame(places[i]) * DVec3::Y)
                .length()
        });
        [
            f64::from(asleep.unwrap_or(600)),
            sunk.into_iter().fold(0.0, f64::max),
            drift.into_iter().fold(0.0, f64::max),
        ]
    });
}

/// How far each ends from where it should: a box down a shaft, a plank on two pillars, a box on a
/// spike, and a ball on the edges of a hole that is too small for it.
#[test]
fn shafts_and_perches() {
    check([[0.002; 4], [0.002, 0.004, 0.002, 0.002]], |site| {
        let site = &site.clone().inward(30);
        let terrain = site.floor(12);
        [8, 12].into_iter().for_each(|x| site.fill(&terrain, [x, -10, 0], [x + 1, 0, 1], AIR));
        // Cuts the faces around the hole, so that their ends do not match.
        site.fill(&terrain, [13, -2, -3], [15, 0, 0], AIR);
        let [a, b, spike] = [-9.5, -4.5, 1.5].map(|offset| pillar(site, &terrain, offset));
        let mut rig = Rig::new(site, &terrain);
        let corner = |x: f64, y: f64, z: f64| site.point([x, y, z]);
        let rest = corner(8.5, -9.52, 0.5);
        let corners =
            (0..8).map(|i| [i & 1, i >> 1 & 1, i >> 2].map(|side| 0.96 * f64::from(side)));
        let corners = Vec::from_iter(
            corners.map(|[x, y, z]| narrow(corner(8.02 + x, y - 10.0, 0.02 + z) - rest)),
        );
        let block = if site.grid.is_aligned() {
            cuboid([0.48; 3])
        } else {
            ColliderBuilder::convex_hull(&corners).unwrap()
        };
        let width = [site.wall([12, 0, 0], Face::NegX), site.wall([12, 0, 0], Face::NegZ)]
            .map(|wall| -wall.distance(corner(12.5, 0.0, 0.5).0));
        let seat = (1.0 - width[0].min(width[1]).powi(2)).sqrt();
        let up = |point| site.grid.up(point);
        let along =
            DQuat::from_rotation_arc(site.frame([-7.0, 0.0]) * DVec3::X, (b - a).normalize())
                * site.frame([-7.0, 0.0]);
        [
            (block, rest, DQuat::IDENTITY, 11.0),
            (cuboid([4.0, 0.05, 0.3]), a + (b - a) / 2.0 + up(a) * 0.05, along, 0.05),
            (cuboid([3.0, 0.5, 3.0]), spike + up(spike) * 0.5, site.frame([1.5, 0.0]), 0.05),
            (ball(1.0), site.over([12.5, 0.5], seat), DQuat::IDENTITY, 0.05),
        ]
        .map(|(shape, rest, rotation, drop)| {
            let body =
                rig.add(RigidBodyBuilder::dynamic(), shape, (rest + up(rest) * drop, rotation));
            rig.step(180);
            (site.height(rig.position(body)) - site.height(rest)).abs()
        })
    });
}

/// Parry takes at most four corners of a hull's face, so this one has no more.
fn frustum() -> ColliderBuilder {
    let corner = |i: u8| {
        let [x, y, z] = [1, 2, 4].map(|bit| if i & bit == 0 { -0.4 } else { 0.4 });
        Vector::new(x * (1.0 - y), y, z * (1.0 - y))
    };
    ColliderBuilder::convex_hull(&Vec::from_iter((0..8).map(corner))).unwrap()
}

/// Both come from Parry: it has no contacts between `Voxels` and a `TriMesh`, and outlines a hull's face
/// by four of its corners.
#[test]
fn voxels_bodies_need_composite_and_a_hull_with_wide_faces_may_topple() {
    let mut greatest_tilt = 0.0;
    for site in Site::meshed(1.0).into_iter().filter(|site| site.grid.is_aligned()).step_by(3) {
        let mut rig = Rig::new(&site, &site.floor(2));
        let [voxels, hull] = [("voxels", 0.0), ("hull", 5.0)].map(|(wanted, x)| {
            let (_, shape, height) =
                shapes().into_iter().find(|(name, ..)| *name == wanted).unwrap();
            (rig.place(&site, shape, [x, 0.1], height + 0.3), height)
        });
        rig.step(300);
        let error = |(body, height): (_, f64)| (site.height(rig.position(body)) - height).abs();
        assert_eq!(
            rig.sleeps(voxels.0) && error(voxels) < 0.002,
            site.strategy == Strategy::Composite,
            "{site:?}"
        );
        let tilt = (rig.world.bodies[hull.0].rotation() * Vector::Y).angle_between(Vector::Y);
        assert!(error(hull) < 0.08, "{site:?}");
        greatest_tilt = tilt.max(greatest_tilt);
    }
    assert!(greatest_tilt > 0.5, "{greatest_tilt}");
}

/// How many shapes are not asleep, and how far one is off its height or in the ground: on a floor, and
/// on rough ground.
#[test]
fn every_shape_on_a_floor_and_on_rough_ground() {
    check([[0.0, 0.002, 2.0, 0.002], [2.0, 0.007, 2.0, 0.012]], |site| {
        let site = &site.clone().inward(30);
        let (terrain, mut rng) = (site.floor(3), Rng::with_seed(7));
        for _ in 0..150 {
            let (x, z) = (rng.i32(-25..25), rng.i32(8..20));
            site.fill(
                &terrain,
                [x, 0, z],
                [x + rng.i32(1..3), rng.i32(1..3), z + rng.i32(1..3)],
                ROCK,
            );
        }
        let (mut rig, mut figures) = (Rig::new(site, &terrain), [0.0; 4]);
        let drop = |((_, shape, height), x): ((&'static str, ColliderBuilder, f64), i32)| {
            let (x, tumbling) = (f64::from(x), RigidBodyBuilder::dynamic().angular_damping(2.0));
            let rough = rig.add(
                tumbling,
                shape.clone(),
                (site.over([x + rng.f64(), 14.0], 3.5), rng.rotation()),
            );
            (rig.place(site, shape, [x, 0.1], height + 0.3), rough, height)
        };
        let bodies = Vec::from_iter(
            shapes()
                .into_iter()
                .filter(|(name, ..)| !name.contains("hull") && *name != "voxels")
                .chain([("frustum", frustum(), 0.4)])
                .zip((-20..).step_by(3))
                .map(drop),
        );
        rig.step(600);
        for (level, rough, height) in bodies {
            let errors = [
                (site.height(rig.position(level)) - height).abs(),
                rig.push(rough).map_or(9.0, DVec3::length),
            ];
            for (index, body) in [level, rough].into_iter().enumerate() {
                figures[2 * index] += f64::from(!rig.sleeps(body));
                figures[2 * index + 1] = errors[index].max(figures[2 * index + 1]);
            }
        }
        figures
    });
}
