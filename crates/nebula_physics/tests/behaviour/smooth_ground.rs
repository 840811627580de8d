//! Smooth ground of any shape, as a game's own source would give it.

use crate::site::*;
use nebula_voxel::*;

/// Gives the metres that a point of the world lies inside the ground. That changes by under 2 in a metre.
struct Depths<F>(F);

impl<F: Fn(DVec3) -> f64 + Send + Sync + 'static> Source for Depths<F> {
    fn region(&self, _: &Grid) -> RegionBounds {
        RegionBounds::EVERYWHERE
    }

    fn fill_brick(&self, grid: &Grid, min: Cell, cells: &mut BrickCells) {
        self.sample_smooth(grid, min, 0, cells, &mut BrickDensities::filled(Density::EMPTY));
    }

    fn sample_smooth(
        &self,
        grid: &Grid,
        min: Cell,
        level: u8,
        cells: &mut BrickCells,
        densities: &mut BrickDensities,
    ) {
        for (offset, middle) in BrickCells::samples(min, level) {
            let depth = self.0(grid.to_world(middle.center()).0) / grid.voxel_size();
            cells[offset] = if depth > 0.0 { ROCK } else { AIR };
            densities[offset] = Density::new(depth).unwrap();
        }
    }

    fn survey(&self, grid: &Grid, region: &RegionBounds) -> Survey<'_> {
        let bounds = grid.bounding_box(region);
        match self.0(bounds.center()) {
            depth if depth.abs() < bounds.size().length() => Survey::Unknown,
            depth => Survey::Uniform(if depth > 0.0 { ROCK } else { AIR }),
        }
    }
}

impl Site {
    /// `depth` is given metres from the site, with Y up there.
    pub fn smooth(&self, depth: impl Fn(DVec3) -> f64 + Send + Sync + 'static) -> Terrain {
        let (origin, to_local) = (self.point([0.0; 3]).0, self.frame([0.0; 2]).inverse());
        Terrain::new(
            self.grid.clone(),
            Depths(move |point| depth(to_local * (point - origin))).smooth(),
        )
    }

    /// Hills that follow a planet's curve. `height` is given a point of the world.
    pub fn smooth_hills(&self, height: impl Fn(DVec3) -> f64 + Send + Sync + 'static) -> Terrain {
        let (grid, floor) = (self.grid.clone(), self.grid.height(self.point([0.0; 3])));
        let depth = move |point: DVec3| {
            let above = grid.height(point) - floor;
            height(point - grid.up(point) * above) - above
        };
        Terrain::new(self.grid.clone(), Depths(depth).smooth())
    }

    /// The point at some metres from the site, as [`Self::smooth`] counts them.
    pub fn offset(&self, metres: DVec3) -> WorldPoint {
        self.point([0.0; 3]) + self.frame([0.0; 2]) * metres
    }
}

/// Heights of up to `2 * size` metres, whose slopes are under 19°.
pub fn rolling(point: DVec3, size: f64) -> f64 {
    let wave =
        |direction: DVec3, length: f64| (point.dot(direction.normalize()) / (length * size)).sin();
    size * (1.2 * wave(DVec3::new(1.0, 0.4, 0.3), 6.0)
        + 0.4 * wave(DVec3::new(-0.4, 0.6, 1.0), 2.9))
}
