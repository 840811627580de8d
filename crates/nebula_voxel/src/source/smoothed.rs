//! Any source, with smooth ground.

use super::{Recipe, Relief, Source, Survey};
use crate::{BrickCells, BrickDensities, Cell, Grid, Materials, RegionBounds};
use std::ops::Range;

/// A source whose cubes are [smooth](crate::MaterialShape::SMOOTH). Made by [`Source::smooth`].
#[derive(Clone, Debug)]
pub struct Smoothed<S>(pub(super) S);

impl<S: Source> Source for Smoothed<S> {
    fn materials(&self) -> Materials {
        self.0.materials().smoothed()
    }

    /// A saved world keeps its table of materials, and so their shapes.
    fn recipe(&self) -> Option<Recipe> {
        self.0.recipe()
    }

    fn region(&self, grid: &Grid) -> RegionBounds {
        self.0.region(grid)
    }

    fn fill_brick(&self, grid: &Grid, min: Cell, cells: &mut BrickCells) {
        self.0.fill_brick(grid, min, cells);
    }

    fn survey(&self, grid: &Grid, region: &RegionBounds) -> Survey<'_> {
        self.0.survey(grid, region)
    }

    fn surface_layers(&self, grid: &Grid, columns: &RegionBounds) -> Range<i32> {
        self.0.surface_layers(grid, columns)
    }

    fn sample(&self, grid: &Grid, min: Cell, level: u8, cells: &mut BrickCells) {
        self.0.sample(grid, min, level, cells);
    }

    fn sample_smooth(
        &self,
        grid: &Grid,
        min: Cell,
        level: u8,
        cells: &mut BrickCells,
        densities: &mut BrickDensities,
    ) {
        self.0.sample_smooth(grid, min, level, cells, densities);
    }

    fn relief<'a>(&'a self, grid: &'a Grid, level: u8) -> Option<Relief<'a>> {
        self.0.relief(grid, level)
    }
}
