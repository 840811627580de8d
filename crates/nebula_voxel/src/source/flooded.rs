//! A sea over any source.

use super::{Column, Recipe, Relief, Source, Survey};
use crate::{
    BrickCells, BrickDensities, Cell, Grid, GridPoint, Material, MaterialId, Materials,
    RegionBounds,
};
use glam::DVec3;
use std::ops::Range;

/// A source whose air, caves included, is [water](MaterialId::WATER) up to a level. Made by
/// [`Source::with_sea`].
#[derive(Clone, Debug)]
pub struct Flooded<S> {
    pub(super) land: S,
    /// In metres.
    pub(super) level: f64,
}

impl<S: Source> Flooded<S> {
    /// The first layer above the sea.
    fn top(&self, grid: &Grid) -> i32 {
        GridPoint(DVec3::splat(self.level / grid.voxel_size() + 0.5)).cell().0.y
    }

    fn flood(&self, grid: &Grid, min: Cell, level: u8, cells: &mut BrickCells) {
        let (top, land_top) = (self.top(grid), self.land.region(grid).max.0.y);
        for (y, z) in (0..BrickCells::SIDE).flat_map(|y| (0..BrickCells::SIDE).map(move |z| (y, z)))
        {
            let layer = min.0.y + BrickCells::middle(y, level);
            let air = if layer < top { MaterialId::WATER } else { MaterialId::AIR };
            for cell in cells.row_mut(y, z) {
                *cell = if *cell == MaterialId::AIR || layer >= land_top { air } else { *cell };
            }
        }
    }
}

impl<S: Source> Source for Flooded<S> {
    fn recipe(&self) -> Option<Recipe> {
        Some(Recipe::Sea { land: Box::new(self.land.recipe()?), level: self.level })
    }

    /// The sea stands over the land's own columns, from the land's own floor.
    fn region(&self, grid: &Grid) -> RegionBounds {
        let mut region = self.land.region(grid);
        region.max.0.y = region.max.0.y.max(self.top(grid));
        region
    }

    fn fill_brick(&self, grid: &Grid, min: Cell, cells: &mut BrickCells) {
        self.sample(grid, min, 0, cells);
    }

    fn survey(&self, grid: &Grid, region: &RegionBounds) -> Survey<'_> {
        let top = self.top(grid);
        let land = match self.land.region(grid).intersection(region) {
            None => Survey::Uniform(MaterialId::AIR),
            Some(part) => match self.land.survey(grid, &part) {
                survey if part == *region || survey == Survey::Uniform(MaterialId::AIR) => survey,
                _ => Survey::Unknown,
            },
        };
        match land {
            _ if region.min.0.y >= top => land,
            Survey::Uniform(MaterialId::AIR) if region.max.0.y <= top => {
                Survey::Uniform(MaterialId::WATER)
            }
            Survey::Uniform(MaterialId::AIR) => {
                Survey::Among(&[MaterialId::AIR, MaterialId::WATER])
            }
            Survey::Among(materials) if materials.contains(&MaterialId::AIR) => Survey::Unknown,
            _ => land,
        }
    }

    fn surface_layers(&self, grid: &Grid, columns: &RegionBounds) -> Range<i32> {
        let (land, top) = (self.land.surface_layers(grid, columns), self.top(grid));
        if land.is_empty() { top - 1..top } else { land.start..land.end.max(top) }
    }

    fn sample(&self, grid: &Grid, min: Cell, level: u8, cells: &mut BrickCells) {
        if min.0.y < self.land.region(grid).max.0.y {
            super::read(&self.land, grid, min, level, cells);
        }
        self.flood(grid, min, level, cells);
    }

    fn sample_smooth(
        &self,
        grid: &Grid,
        min: Cell,
        level: u8,
        cells: &mut BrickCells,
        densities: &mut BrickDensities,
    ) {
        self.land.sample_smooth(grid, min, level, cells, densities);
        self.flood(grid, min, level, cells);
    }

    fn relief<'a>(&'a self, grid: &'a Grid, level: u8) -> Option<Relief<'a>> {
        let (mut land, sea) = (self.land.relief(grid, level)?, Some(self.top(grid).into()));
        Some(Box::new(move |point| Column { sea, ..land(point) }))
    }

    fn materials(&self) -> Materials {
        let mut materials = self.land.materials();
        materials.set(MaterialId::WATER, Material::water()).expect("the values are valid");
        materials
    }
}
