//! A [`Cube`] as a source, with its border materials all around it.

use crate::{BrickCells, Cell, Cube, Grid, MaterialId, Recipe, RegionBounds, Source, Survey};

impl Source for Cube {
    fn recipe(&self) -> Option<Recipe> {
        Some(Recipe::Cube(self.clone()))
    }

    fn region(&self, _: &Grid) -> RegionBounds {
        let in_air = self.border_materials == [MaterialId::AIR; 4];
        if in_air { self.extent() } else { RegionBounds::EVERYWHERE }
    }

    fn fill_brick(&self, _: &Grid, min: Cell, cells: &mut BrickCells) {
        *cells = self.downsampled(min, 0);
    }

    fn survey(&self, _: &Grid, region: &RegionBounds) -> Survey<'_> {
        self.uniform_in(region).map_or(Survey::Unknown, Survey::Uniform)
    }

    fn sample(&self, _: &Grid, min: Cell, level: u8, cells: &mut BrickCells) {
        *cells = self.downsampled(min, level);
    }
}
