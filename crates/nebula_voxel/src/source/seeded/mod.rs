//! Terrain from a seed.

mod landscape;
mod lattice;

use super::noise::{Ball, Noise};
use crate::{
    BrickCells, Cell, Grid, GridPoint, Material, MaterialId, Materials, RegionBounds, Source,
    Survey,
};
use glam::{DVec3, IVec3};
use landscape::Landscape;
use lattice::Lattice;

/// A flat world gets the landscape of a planet of this radius, so that its hills and ranges are
/// within a walk of each other.
const FLAT_RADIUS: f64 = 2500.0;

/// Endless terrain with continents, ranges, hills, overhangs and caves, in layers of rock, soil,
/// grass, sand and snow.
#[derive(Clone, Debug, PartialEq)]
pub struct Seeded {
    seed: u64,
}

impl Seeded {
    /// Under the grass.
    pub const SOIL: MaterialId = MaterialId(2);
    /// On gentle ground.
    pub const GRASS: MaterialId = MaterialId(3);
    /// On shores and sea beds.
    pub const SAND: MaterialId = MaterialId(4);
    /// On peaks.
    pub const SNOW: MaterialId = MaterialId(5);

    /// The terrain of this seed: the same on every platform.
    pub fn new(seed: u64) -> Self {
        Self { seed }
    }

    fn features(&self, grid: &Grid, level: u8) -> Features {
        let step = grid.voxel_size() * f64::from(lattice::STEP << level);
        let landscape = Landscape::new(self.seed, FLAT_RADIUS, 2.0 * step);
        // Crags and caves are sized for people, and grow only where cells are too large for that.
        let unit = grid.voxel_size().max(1.0);
        let noise = |layer, wavelength: f64| Noise::new(self.seed, layer, wavelength * unit);
        Features {
            crag_height: (16.0 * unit).min(0.3 * landscape.relief),
            cave_depth: 80.0 * unit,
            landscape,
            crags: noise(3, 13.0),
            crag_patches: noise(4, 160.0),
            tunnels: [noise(5, 56.0), noise(6, 56.0)],
            is_fine: step <= 8.0 * unit,
        }
    }
}

/// Everything that shapes the cells at one level of detail. Lengths are in metres.
struct Features {
    landscape: Landscape,
    /// Moves the surface in three dimensions, which makes overhangs.
    crags: Noise,
    crag_patches: Noise,
    crag_height: f64,
    /// Caves run where both are near zero.
    tunnels: [Noise; 2],
    cave_depth: f64,
    /// Whether cells are small enough to show crags and caves.
    is_fine: bool,
}

impl Features {
    /// The material at `depth` cells under a surface `height` metres high and of this `slope`.
    fn layer(&self, depth: f32, height: f64, slope: f32) -> MaterialId {
        let share = height / self.landscape.relief;
        if depth > 4.0 || slope > 1.1 {
            MaterialId::ROCK
        } else if share > 0.62 {
            Seeded::SNOW
        } else if share > 0.48 {
            MaterialId::ROCK
        } else if share < -0.3 {
            Seeded::SAND
        } else if depth > 1.2 {
            Seeded::SOIL
        } else {
            Seeded::GRASS
        }
    }
}

impl Source for Seeded {
    fn region(&self, _: &Grid) -> RegionBounds {
        RegionBounds::EVERYWHERE
    }

    fn fill_brick(&self, grid: &Grid, min: Cell, cells: &mut BrickCells) {
        self.sample(grid, min, 0, cells);
    }

    fn survey(&self, grid: &Grid, region: &RegionBounds) -> Survey<'_> {
        let features = self.features(grid, 0);
        // Cells take their values from the lattice points around them.
        let min = region.min.0 & !(lattice::STEP - 1);
        let max = (region.max.0 + lattice::STEP - 1) & !(lattice::STEP - 1);
        let on_ground = |point: DVec3| grid.source_point(GridPoint(point.with_y(0.0)));
        let center = on_ground((min + max).as_dvec3() / 2.0);
        let corners = [min, max, min.with_x(max.x), max.with_x(min.x)];
        let reaches = corners.map(|corner: IVec3| on_ground(corner.as_dvec3()).distance(center));
        let radius = reaches.into_iter().fold(0.0, f64::max);
        let ground = features.landscape.height(Ball { center, radius });
        let metres = |layer: i32| f64::from(layer) * grid.voxel_size();
        if metres(region.min.0.y) > ground.high + features.crag_height {
            Survey::Uniform(MaterialId::AIR)
        } else if metres(region.max.0.y) < ground.low - features.crag_height - features.cave_depth {
            Survey::Uniform(MaterialId::ROCK)
        } else {
            Survey::Unknown
        }
    }

    fn sample(&self, grid: &Grid, min: Cell, level: u8, cells: &mut BrickCells) {
        Lattice::new(&self.features(grid, level), grid, min, level).fill(cells);
    }

    fn materials(&self) -> Materials {
        let mut materials = Materials::default();
        for (id, name, color) in [
            (MaterialId::ROCK, "rock", [138, 132, 124]),
            (Self::SOIL, "soil", [124, 92, 62]),
            (Self::GRASS, "grass", [92, 142, 62]),
            (Self::SAND, "sand", [208, 190, 138]),
            (Self::SNOW, "snow", [240, 243, 247]),
        ] {
            materials.set(id, Material::new(name, color)).expect("the values are valid");
        }
        materials
    }
}
