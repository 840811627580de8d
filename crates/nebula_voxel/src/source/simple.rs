//! The sources that have no shape of their own.

use super::{Column, Recipe, Relief, Source, Survey};
use crate::{BrickCells, BrickDensities, Cell, Density, Grid, MaterialId, RegionBounds};

/// No cells at all: a world to build with edits.
impl Source for () {
    fn recipe(&self) -> Option<Recipe> {
        Some(Recipe::Empty)
    }

    fn region(&self, _: &Grid) -> RegionBounds {
        RegionBounds::EMPTY
    }

    fn fill_brick(&self, _: &Grid, _: Cell, _: &mut BrickCells) {}
}

/// Rock in every layer below 0: an endless floor, or a planet that is a perfect ball.
#[derive(Clone, Copy, Debug, Default)]
pub struct Level;

impl Source for Level {
    fn recipe(&self) -> Option<Recipe> {
        Some(Recipe::Level)
    }

    fn region(&self, _: &Grid) -> RegionBounds {
        let all = RegionBounds::EVERYWHERE;
        RegionBounds::new(all.min.0, all.max.0.with_y(0))
    }

    fn fill_brick(&self, grid: &Grid, min: Cell, cells: &mut BrickCells) {
        self.sample(grid, min, 0, cells);
    }

    fn survey(&self, _: &Grid, _: &RegionBounds) -> Survey<'_> {
        Survey::Uniform(MaterialId::ROCK)
    }

    fn relief(&self, _: &Grid, _: u8) -> Option<Relief<'_>> {
        Some(Box::new(|_| Column { ground: 0.0, cover: MaterialId::ROCK, sea: None }))
    }

    fn sample(&self, _: &Grid, _: Cell, _: u8, cells: &mut BrickCells) {
        *cells = BrickCells::filled(MaterialId::ROCK);
    }

    fn sample_smooth(
        &self,
        grid: &Grid,
        min: Cell,
        level: u8,
        cells: &mut BrickCells,
        densities: &mut BrickDensities,
    ) {
        self.sample(grid, min, level, cells);
        for (offset, _) in BrickCells::samples(min, level) {
            densities[offset] = Density::of(-f64::from((min.0.y >> level) + offset.0.y) - 0.5);
        }
    }
}
