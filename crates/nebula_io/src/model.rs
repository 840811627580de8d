//! Cells together with their materials.

use nebula_voxel::{BrickCells, Cell, Cube, Grid, Materials, Recipe, RegionBounds, Source, Survey};

/// A voxel model, which is also a [`Source`].
#[derive(Clone, Debug)]
pub struct Model {
    /// The cells, in the file's own coordinates turned so that Y is up.
    pub cube: Cube,
    /// What their ids stand for.
    pub materials: Materials,
}

impl Source for Model {
    fn recipe(&self) -> Option<Recipe> {
        self.cube.recipe()
    }

    fn region(&self, grid: &Grid) -> RegionBounds {
        self.cube.region(grid)
    }

    fn fill_brick(&self, grid: &Grid, min: Cell, cells: &mut BrickCells) {
        self.cube.fill_brick(grid, min, cells);
    }

    fn survey(&self, grid: &Grid, region: &RegionBounds) -> Survey<'_> {
        self.cube.survey(grid, region)
    }

    fn sample(&self, grid: &Grid, min: Cell, level: u8, cells: &mut BrickCells) {
        self.cube.sample(grid, min, level, cells);
    }

    fn materials(&self) -> Materials {
        self.materials.clone()
    }
}
