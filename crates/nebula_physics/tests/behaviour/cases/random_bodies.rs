//! Bodies of every shape and proportion, dropped and buried on every kind of world.

use super::block_shapes::{SLAB, add_shapes};
use super::prelude::*;
use nebula_voxel::{Grid, Level};

/// From this seed on, worlds have block shapes.
const FIRST_SHAPED: u64 = 1_000_000;

/// From this seed on they have smooth ground instead, with some cubes.
const FIRST_SMOOTH: u64 = 2_000_000;

const SMALLEST: f64 = 0.01;
const LARGEST: f64 = 40.0;
const MAX_RATIO: f64 = 400.0;

/// Three sides, spread evenly in their logarithms.
fn sides(rng: &mut Rng) -> DVec3 {
    let mut draw = |low: f64, high: f64| rng.between(low.ln(), high.ln()).exp();
    let longest = draw(SMALLEST, LARGEST);
    let shortest = SMALLEST.max(longest / MAX_RATIO);
    let mut sides = [longest, draw(shortest, longest), draw(shortest, longest)];
    // Half are rods, or plates.
    match rng.u8(..4) {
        0 => sides[2] = sides[1],
        1 => sides[2] = sides[0],
        _ => {}
    }
    rng.shuffle(&mut sides);
    sides.into()
}

/// A shape of about these sides, as one collider or two.
fn shape(rng: &mut Rng, sides: DVec3) -> (&'static str, Vec<ColliderBuilder>) {
    let half = narrow(sides / 2.0);
    let (border, radius) = (half.min_element() / 4.0, half.x.min(half.z));
    let inner = half - border;
    let cloud = Vec::from_iter((0..24).map(|_| narrow(rng.vector().normalize()) * half));
    let halves = [-1.0, 1.0].map(|side| {
        let part = SharedShape::cuboid(half.x / 2.0, half.y * (0.75 + 0.25 * side), half.z);
        (Pose::from_translation(Vector::X * side * half.x / 2.0), part)
    });
    let (name, shape) = match rng.u8(..14) {
        0 => ("ball", ColliderBuilder::ball(half.x)),
        1 => ("cuboid", ColliderBuilder::cuboid(half.x, half.y, half.z)),
        2 => ("capsule", ColliderBuilder::capsule_y((half.y - radius).max(border), radius)),
        3 => ("cylinder", ColliderBuilder::cylinder(half.y, radius)),
        4 => ("cone", ColliderBuilder::cone(half.y, radius)),
        5 => ("hull", ColliderBuilder::convex_hull(&cloud).unwrap()),
        6 => ("round cuboid", ColliderBuilder::round_cuboid(inner.x, inner.y, inner.z, border)),
        7 => ("round cylinder", ColliderBuilder::round_cylinder(inner.y, radius - border, border)),
        8 => ("round cone", ColliderBuilder::round_cone(inner.y, radius - border, border)),
        9 => ("round hull", ColliderBuilder::round_convex_hull(&cloud, border).unwrap()),
        10 => ("compound", ColliderBuilder::compound(halves.into())),
        11 => {
            let (vertices, triangles) = Cuboid::new(half).to_trimesh();
            ("mesh", ColliderBuilder::trimesh(vertices, triangles).unwrap())
        }
        12 => {
            let cells = Vec::from_iter((0..7).map(|i| IVector::new(i % 2, i / 2 % 2, i / 4) - 1));
            ("voxels", ColliderBuilder::voxels(half, &cells))
        }
        _ => {
            let colliders = halves.map(|(pose, part)| ColliderBuilder::new(part).position(pose));
            return ("two colliders", colliders.into());
        }
    };
    (name, vec![shape])
}

/// Rock below height 0. Half are rough, with steps and pits of several frictions.
fn world(rng: &mut Rng, seed: u64) -> (Site, Terrain) {
    let has_shapes = (FIRST_SHAPED..FIRST_SMOOTH).contains(&seed);
    let voxel_size = [1.0, 1.0, 0.5][rng.usize(..3)];
    let site = match [0.0, 0.0, 100.0, 256.0, 5e3, 6371e3][rng.usize(..6)] {
        0.0 => Site::flat(voxel_size).swap_remove(0),
        radius => {
            // A third of these coordinates are on an edge of the cube.
            let direction = [(); 3].map(|()| (1.5 * rng.between(-1.0, 1.0)).clamp(-1.0, 1.0));
            Site::toward(&Grid::planet(radius, voxel_size).unwrap(), direction.into())
        }
    };
    let mut materials = Materials::default();
    for (id, friction) in [(2, 0.3), (3, 0.9)] {
        materials.set(MaterialId(id), Material { friction, ..Material::default() }).unwrap();
    }
    if has_shapes {
        add_shapes(&mut materials);
    }
    if seed >= FIRST_SMOOTH {
        return (site.clone(), smooth_world(rng, &site, materials.smoothed()));
    }
    let terrain = Terrain::builder(site.grid.clone(), Level).materials(materials).build();
    for _ in 0..[0, 60][rng.usize(..2)] {
        let (x, z, material) = (rng.i32(-16..16), rng.i32(-16..16), MaterialId(rng.u16(..4)));
        let top = if material == AIR { 9 } else { rng.i32(0..3) };
        site.fill(&terrain, [x, -2, z], [x + rng.i32(1..6), top, z + rng.i32(1..6)], material);
    }
    for _ in 0..if has_shapes { 150 } else { 0 } {
        let (x, z, material) = (rng.i32(-8..8), rng.i32(-8..8), MaterialId(SLAB.0 + rng.u16(..5)));
        let y = rng.i32(-1..2);
        site.fill(&terrain, [x, y, z], [x + rng.i32(1..3), y + 1, z + rng.i32(1..3)], material);
    }
    (site, terrain)
}

/// Level, or else with mounds, hollows no deeper than 2 m, and a few cubes.
fn smooth_world(rng: &mut Rng, site: &Site, materials: Materials) -> Terrain {
    let terrain = Terrain::builder(site.grid.clone(), Level).materials(materials).build();
    for _ in 0..[0, 40][rng.usize(..2)] {
        let (at, radius) = ([(); 2].map(|()| rng.between(-14.0, 14.0)), rng.between(0.8, 5.0));
        let material = MaterialId(rng.u16(..5));
        let reach = rng.between(0.2, 1.8);
        let height = if material == AIR { radius - reach } else { reach - radius };
        if material == MaterialId(4) {
            let [x, z] = at.map(|cells| cells as i32);
            site.fill(
                &terrain,
                [x, -1, z],
                [x + rng.i32(1..4), rng.i32(0..2), z + rng.i32(1..4)],
                material,
            );
        } else {
            terrain.apply(&Edit::sphere(site.over(at, height), radius, material)).unwrap();
        }
    }
    terrain
}

/// A world with one body in it.
struct Case {
    rig: Rig,
    site: Site,
    body: RigidBodyHandle,
    label: String,
    /// Where the body starts.
    height: f64,
    least_side: f64,
}

impl Case {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (site, terrain) = world(&mut rng, seed);
        let sides = sides(&mut rng);
        let (name, colliders) = shape(&mut rng, sides);
        let at = [(); 2].map(|()| if rng.bool() { 0.0 } else { rng.between(-6.0, 6.0) });
        let ground = terrain.surface_height(site.over(at, 0.0)).unwrap();
        let is_buried = rng.bool();
        let height = if is_buried {
            ground - rng.between(0.0, 3.0)
        } else {
            2.0 + sides.length() / 2.0 + rng.between(0.0, 3.0)
        };

        let mut rig = Rig::new(&site, &terrain);
        let pose =
            Pose::from_parts(rig.local(site.over(at, height)), narrow_rotation(rng.rotation()));
        let body =
            rig.world.insert_body(RigidBodyBuilder::dynamic().pose(pose).angular_damping(1.0));
        // Mass changes nothing for a lone body, but Parry gives a very light one the wrong axes of inertia.
        let density = (sides.element_product() * sides.length_squared()).recip().max(1.0);
        for collider in colliders {
            rig.world.insert_collider(collider.density(narrow_real(density)), Some(body));
        }
        let label = format!("seed {seed}: a {name} of {sides:.3}, from {height:.2} m on {site:?}");
        Self { rig, site, body, label, height, least_side: sides.min_element() }
    }
}

/// What went wrong in one case, if anything did.
fn fault(seed: u64) -> Option<String> {
    let Case { mut rig, site, body, label, height, least_side } = Case::new(seed);
    let tolerance = (least_side / 4.0).min(0.01);
    let mut is_asleep = false;
    for second in 1..=20 {
        is_asleep = rig.settle(body, 60);
        let now = site.height(rig.position(body));
        // Rapier has no CCD for meshes and voxels, so they may land a step deep before they are lifted.
        if now < height.min(-2.0) - 0.5 {
            return Some(format!("{label}, has fallen to {now:.2} m"));
        }
        // One that is still moving may be in the middle of a landing.
        if (is_asleep || second >= 12) && rig.point_in_rock(body, tolerance).is_none() {
            return None;
        }
        if is_asleep {
            break;
        }
    }
    let point = rig.point_in_rock(body, tolerance)?;
    Some(format!("{label}, is in rock at {:.3} m; asleep: {is_asleep}", site.height(point)))
}

/// `NEBULA_BODIES=0..100000` runs those seeds.
#[test]
fn no_body_ends_in_or_under_the_ground() {
    let seeds = std::env::var("NEBULA_BODIES").unwrap_or("0..400".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let faults = (first.parse().unwrap()..end.parse().unwrap()).filter_map(fault);
    assert_eq!(faults.inspect(|fault| println!("{fault}")).count(), 0);
}

#[test]
fn awkward_bodies_end_on_the_ground() {
    let thin_discs_and_a_rod = [1243, 2792, 2893];
    let upright_edges = [1673, 3136];
    let at_a_pit = [2473, 24162, 32262];
    let wide_on_a_small_planet = [1060, 6377, 20594, 38560, 49413, 50789];
    let with_many_low_corners = [63628, 64223, 94855];
    let seeds = [
        &thin_discs_and_a_rod[..],
        &upright_edges,
        &at_a_pit,
        &wide_on_a_small_planet,
        &with_many_low_corners,
    ];
    let faults = seeds.concat().into_iter().filter_map(fault);
    assert_eq!(Vec::from_iter(faults), [""; 0]);
}

#[test]
fn no_body_ends_in_a_block_shape() {
    assert_eq!(Vec::from_iter((FIRST_SHAPED..FIRST_SHAPED + 80).filter_map(fault)), [""; 0]);
}

#[test]
fn no_body_ends_in_smooth_ground() {
    assert_eq!(Vec::from_iter((FIRST_SMOOTH + 2..FIRST_SMOOTH + 60).filter_map(fault)), [""; 0]);
}
