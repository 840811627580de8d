//! Bodies on slabs, stairs and ramps, and where those meet cubes.

use super::level_slide::{check_slides, ghostly};
use super::prelude::*;
use nebula_voxel::MaterialShape;

pub const SLAB: MaterialId = MaterialId(4);
const TOP_SLAB: MaterialId = MaterialId(5);
/// These two rise toward +X.
pub const STAIRS: MaterialId = MaterialId(6);
const RAMP: MaterialId = MaterialId(7);
const ICE_SLAB: MaterialId = MaterialId(8);

pub fn add_shapes(materials: &mut Materials) {
    for (id, shape, friction) in [
        (SLAB, MaterialShape::slab(Face::NegY), 0.5),
        (TOP_SLAB, MaterialShape::slab(Face::PosY), 0.5),
        (STAIRS, MaterialShape::stairs(Face::NegY, Face::PosX).unwrap(), 0.5),
        (RAMP, MaterialShape::ramp(Face::NegY, Face::PosX).unwrap(), 0.5),
        (ICE_SLAB, MaterialShape::slab(Face::NegY), 0.1),
    ] {
        materials.set(id, Material { shape, friction, ..Material::default() }).unwrap();
    }
}

pub fn floor(site: &Site) -> Terrain {
    let mut materials = Materials::default();
    add_shapes(&mut materials);
    site.floor_of(2, materials)
}

/// Some sites on the default strategy, and a flat one on each of the others.
fn sites(reach: i32) -> impl Iterator<Item = Site> {
    let meshed = Strategy::ALL[1..].iter().map(|&strategy| Site::flat(1.0).remove(2).on(strategy));
    Site::some(Site::inland(1.0, reach)).chain(meshed)
}

/// A flight of `material` from x = 0 to `steps`, on cubes, with a landing after it.
pub fn flight(site: &Site, terrain: &Terrain, material: MaterialId, steps: i32) {
    for step in 0..steps {
        site.fill(terrain, [step, step, -6], [step + 1, step + 1, 6], material);
        site.fill(terrain, [step + 1, step, -6], [steps + 30, step + 1, 6], ROCK);
    }
}

#[test]
fn bodies_rest_on_slabs_and_fall_when_those_are_dug() {
    for site in sites(12) {
        let terrain = floor(&site);
        site.fill(&terrain, [-8, 0, -4], [8, 1, 4], SLAB);
        let mut rig = Rig::new(&site, &terrain);
        let bodies = [0, 1, 2].map(|kind| {
            let body = RigidBodyBuilder::dynamic().lock_rotations();
            let at = [3.0 * kind as f64 - 3.0, 0.0];
            rig.add(body, usual_shape(kind, 0.4), (site.over(at, 1.5), site.frame(at)))
        });
        for ground in [0.5, 0.0] {
            rig.step(150);
            for body in bodies {
                let error = site.height(rig.position(body)) - (ground + 0.4);
                assert!(rig.sleeps(body) && error.abs() < 0.002, "{site:?}: {error}");
            }
            site.fill(&terrain, [-8, 0, -4], [8, 1, 4], AIR);
        }
    }
}

#[test]
fn bodies_do_not_trip_between_cubes_and_flush_slabs() {
    let mut rng = Rng::with_seed(27);
    for site in sites(320).filter(|site| site.grid.radius().is_none_or(|radius| radius > 1000.0)) {
        let terrain = floor(&site);
        for start in (-300..300).step_by(7) {
            site.fill(&terrain, [start, -1, -12], [start + 3, 0, 12], TOP_SLAB);
        }
        let mut rig = Rig::new(&site, &terrain);
        let bodies = Vec::from_iter((0..9).map(|index| {
            let at = [rng.f64(), if index % 2 == 0 { 0.0 } else { rng.f64() }];
            let (start, frame) = (site.over(at, 0.5), site.frame(at));
            let velocity = frame * DVec3::X * [2.0, 10.0, 30.0][index / 3];
            // On a planet it turns with the ground.
            let up = site.grid.up(start);
            let spin = site.grid.radius().map_or(DVec3::ZERO, |radius| up.cross(velocity) / radius);
            let shape = [cuboid([0.5; 3]), ball(0.5), ColliderBuilder::capsule_z(0.3, 0.5)];
            rig.add(
                moving(velocity).angvel(narrow(spin)),
                ghostly(shape[index % 3].clone()),
                (start, frame),
            )
        }));
        check_slides(&mut rig, &bodies, None, &format!("{site:?}"));
    }
}

#[test]
fn bodies_slide_up_and_down_a_run_of_ramps_as_on_a_plane() {
    let slope = DQuat::from_rotation_z(std::f64::consts::FRAC_PI_4);
    let mut rng = Rng::with_seed(27);
    for site in sites(80).filter(|site| site.grid.is_aligned()) {
        let terrain = floor(&site);
        flight(&site, &terrain, RAMP, 60);
        let mut rig = Rig::new(&site, &terrain);
        let (uphill, normal) = (slope * DVec3::X, slope * DVec3::Y);
        let speeds = [-10.0, -2.0, 2.0, 10.0, 25.0];
        let bodies = Vec::from_iter((0..15).map(|index| {
            let across = if index % 2 == 0 { 0.0 } else { rng.f64() };
            let start = site.point([30.0, 30.0, across]) + uphill * rng.f64() + normal * 0.4;
            let shape = [cuboid([0.4; 3]), ball(0.4), ColliderBuilder::capsule_x(0.3, 0.4)];
            let body = moving(uphill * speeds[index / 3]);
            rig.add(body, ghostly(shape[index % 3].clone()), (start, slope))
        }));
        for step in 1..=110 {
            rig.step(1);
            for (index, &body) in bodies.iter().enumerate() {
                let expected = speeds[index / 3] - 9.81 * uphill.y * f64::from(step) / 60.0;
                let error = rig.velocity(body) - uphill * expected;
                assert!(error.length() < 0.01, "body {index} on step {step} on {site:?}: {error}");
            }
        }
    }
}

#[test]
fn a_ball_rolls_down_ramps_on_every_grid() {
    for site in sites(40) {
        let terrain = floor(&site);
        flight(&site, &terrain, RAMP, 8);
        let mut rig = Rig::new(&site, &terrain);
        let body = rig.place(&site, ball(0.3), [7.5, 0.5], 8.0);
        rig.step(20);
        while site.height(rig.position(body)) > 1.0 {
            let (before, climb) = (rig.velocity(body).length(), rig.climb(body));
            rig.step(1);
            assert!(climb < 0.0 && rig.velocity(body).length() > before, "{site:?}: {climb}");
        }
    }
}

#[test]
fn a_slab_has_the_friction_of_its_material() {
    for site in sites(30) {
        let terrain = floor(&site);
        site.fill(&terrain, [-2, 0, -3], [20, 1, 3], ICE_SLAB);
        let mut rig = Rig::new(&site, &terrain);
        let (start, frame) = (site.over([0.0; 2], 0.6), site.frame([0.0; 2]));
        let sliding = RigidBodyBuilder::dynamic().linvel(narrow(frame * DVec3::X * 4.0));
        let body = rig.add(sliding, cuboid([0.4, 0.1, 0.4]).friction(0.1), (start, frame));
        rig.step(300);
        let share = (rig.position(body) - start).length() / (4.0 * 4.0 / (2.0 * 0.1 * 9.81));
        assert!((share - 1.0).abs() < 0.02, "{site:?}: {share}");
    }
}

#[test]
fn small_fast_balls_never_pass_a_floor_of_one_shape() {
    for site in Site::some(Site::inland(1.0, 50)) {
        for material in [SLAB, STAIRS, RAMP] {
            let terrain = floor(&site);
            site.fill(&terrain, [-40, 4, -40], [40, 5, 40], material);
            let mut rig = Rig::new(&site, &terrain);
            let mut rng = Rng::with_seed(5);
            let bodies = [20.0, 100.0, 390.0].repeat(10).into_iter().map(|speed| {
                let at = [rng.between(-5.0, 5.0), rng.between(-5.0, 5.0)];
                let body = moving(site.frame(at) * DVec3::NEG_Y * speed);
                rig.add(
                    body,
                    ghostly(ball(0.1)),
                    (site.over(at, rng.between(6.0, 9.0)), DQuat::IDENTITY),
                )
            });
            let bodies = Vec::from_iter(bodies);
            rig.step(15);
            for body in bodies {
                assert!(site.height(rig.position(body)) > 4.0, "{material:?} on {site:?}");
            }
        }
    }
}

#[test]
fn a_body_that_slabs_are_laid_over_comes_out_on_top() {
    for site in sites(12) {
        let terrain = floor(&site);
        let mut rig = Rig::new(&site, &terrain);
        let body = rig.place(&site, cuboid([0.2; 3]), [0.5, 0.5], 0.2);
        rig.step(60);
        site.fill(&terrain, [-8, 0, -8], [8, 1, 8], SLAB);
        rig.step(90);
        let error = site.height(rig.position(body)) - 0.7;
        assert!(error.abs() < 0.003, "{site:?}: {error}");
    }
}

#[test]
fn a_ball_rolls_down_a_long_ramp_without_a_hitch() {
    let site = &Site::flat(1.0)[0];
    let terrain = floor(site);
    flight(site, &terrain, RAMP, 22);
    let mut rig = Rig::new(site, &terrain);
    let body = rig.place(site, ball(0.3), [20.0, 0.5], 20.43);
    for step in 0..160 {
        let (before, speed) = (rig.position(body), rig.velocity(body).length());
        rig.step(1);
        let travel = (rig.position(body) - before).length();
        assert!(step < 10 || travel > 0.98 * speed / 60.0, "{travel} m at {speed} m/s");
    }
}

#[test]
fn a_box_whose_edge_lies_exactly_on_a_seam_of_ramps_slides() {
    let site = &Site::flat(1.0)[0];
    let terrain = floor(site);
    flight(site, &terrain, RAMP, 9);
    for seam in (1..8).map(f64::from) {
        let mut rig = Rig::new(site, &terrain);
        let start = site.point([seam, seam + 0.3 * std::f64::consts::SQRT_2, 0.5]);
        let pose = (start, DQuat::from_rotation_z(std::f64::consts::FRAC_PI_4));
        let body = rig.add(RigidBodyBuilder::dynamic(), cuboid([0.3; 3]).friction(0.0), pose);
        rig.step(20);
        assert!((rig.position(body) - start).length() > 0.25, "at {seam}");
    }
}

#[test]
fn no_ball_sinks_through_an_edge_of_a_shape() {
    let mut rng = Rng::with_seed(1);
    for strategy in Strategy::ALL {
        let site = Site::flat(1.0).remove(0).on(strategy);
        let terrain = floor(&site);
        for _ in 0..150 {
            let (x, z, material) =
                (rng.i32(-8..8), rng.i32(-8..8), MaterialId(SLAB.0 + rng.u16(..4)));
            site.fill(&terrain, [x, 0, z], [x + 1, 1, z + 1], material);
        }
        let mut rig = Rig::new(&site, &terrain);
        let balls = Vec::from_iter((0..150).map(|_| {
            let at = [rng.between(-8.0, 8.0), rng.between(-8.0, 8.0)];
            rig.place(&site, ghostly(ball(0.3)), at, 1.4)
        }));
        for _ in 0..12 {
            rig.step(10);
            for &body in &balls {
                let push = rig.push(body).unwrap().length();
                assert!(push < 0.1, "{push} m at {:?} on {site:?}", rig.position(body));
            }
        }
    }
}
