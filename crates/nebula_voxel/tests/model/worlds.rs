//! Random worlds with caves, on grids of every kind.

pub use fastrand::Rng;
pub use nebula_voxel::glam::DMat3;
pub use nebula_voxel::*;

pub const AIR: MaterialId = MaterialId::AIR;
pub const ROCK: MaterialId = MaterialId::ROCK;
pub const WATER: MaterialId = MaterialId(9);

pub fn flat_grids() -> Vec<Grid> {
    let sheared = DMat3::from_cols(DVec3::X, DVec3::new(0.2, 0.9, -0.1), DVec3::new(0.5, 0.1, 0.9));
    let moved = Grid::flat(0.3).and_then(|grid| grid.with_origin([-7.7, 100.1, 3.0]));
    [Grid::flat(1.0), moved, Grid::sheared(sheared)].map(Result::unwrap).into()
}

pub fn materials() -> Materials {
    let mut materials = Materials::default();
    materials.set(WATER, Material { solid: false, ..Material::default() }).unwrap();
    materials
}

pub fn vector(rng: &mut Rng) -> DVec3 {
    [(); 3].map(|()| rng.f64() * 2.0 - 1.0).into()
}

pub fn cell_in(rng: &mut Rng, region: &RegionBounds) -> Cell {
    Cell([0, 1, 2].map(|axis| rng.i32(region.min.0[axis]..region.max.0[axis])).into())
}

pub fn region_in(rng: &mut Rng, region: &RegionBounds) -> RegionBounds {
    let (a, b) = (cell_in(rng, region).0, cell_in(rng, region).0);
    RegionBounds::new(a.min(b), a.max(b) + 1)
}

pub fn point_in(rng: &mut Rng, grid: &Grid, region: &RegionBounds) -> WorldPoint {
    grid.to_world(GridPoint(cell_in(rng, region).center().0 + vector(rng) / 2.0))
}

/// Seeded ground with holes, lumps and ponds added, and the cells around them.
pub fn caves(grid: &Grid, seed: u64) -> (Snapshot, RegionBounds) {
    let terrain = Terrain::builder(grid.clone(), Seeded::new(seed)).materials(materials()).build();
    let mut rng = Rng::with_seed(seed);
    let ground = terrain.snapshot().surface(grid.to_world(GridPoint::default())).unwrap().cell;
    let region = RegionBounds::from_cell(ground).grown(28);
    for round in 0..90 {
        let (center, radius) =
            (point_in(&mut rng, grid, &region), (0.5 + 6.0 * rng.f64()) * grid.voxel_size());
        terrain
            .apply(&Edit::sphere(center, radius, [AIR, AIR, MaterialId(7), WATER][round % 4]))
            .unwrap();
    }
    (terrain.snapshot(), region)
}
