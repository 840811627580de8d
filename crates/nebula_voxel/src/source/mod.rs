//! What a terrain holds before any edit.

mod cube;
mod flooded;
mod height_map;
mod noise;
mod recipe;
mod seeded;
mod simple;
mod smoothed;

pub use flooded::Flooded;
pub use height_map::{Georeference, HeightMap};
pub use recipe::Recipe;
pub use seeded::Seeded;
pub use simple::Level;
pub use smoothed::Smoothed;

use crate::{
    BrickCells, BrickDensities, Cell, Density, Grid, GridPoint, MaterialId, Materials,
    RegionBounds, brick,
};
use std::ops::Range;

/// Says what each cell holds. It must be a pure function: the terrain forgets bricks and asks
/// again, from any thread.
///
/// ```
/// use nebula_voxel::*;
///
/// /// A floor of 100 × 100 cells.
/// struct Floor;
///
/// impl Source for Floor {
///     fn region(&self, _: &Grid) -> RegionBounds {
///         RegionBounds::new([0, -1, 0], [100, 0, 100])
///     }
///
///     fn fill_brick(&self, _: &Grid, _min: Cell, cells: &mut BrickCells) {
///         *cells = BrickCells::filled(MaterialId::ROCK);
///     }
/// }
///
/// let terrain = Terrain::new(Grid::flat(1.0)?, Floor);
/// assert_eq!(terrain.surface_height([50.0, 0.0, 50.0]), Some(0.0));
/// assert_eq!(terrain.surface_height([150.0, 0.0, 50.0]), None);
/// # Ok::<(), Error>(())
/// ```
pub trait Source: Send + Sync + 'static {
    /// The cells that it fills. All others are air, whatever [`Self::fill_brick`] writes.
    fn region(&self, grid: &Grid) -> RegionBounds;

    /// Fills the brick whose lowest cell is `min`. It starts as air.
    fn fill_brick(&self, grid: &Grid, min: Cell, cells: &mut BrickCells);

    /// Says what can be known of `region` at little cost. Rays and far queries skip the regions
    /// that hold no surface, so a source of great extent needs this.
    fn survey(&self, _grid: &Grid, _region: &RegionBounds) -> Survey<'_> {
        Survey::Unknown
    }

    /// Bounds on the layers that hold the surface, in `columns` of its [region](Self::region). Level
    /// of detail goes by them. Unless replaced, it narrows them down by [surveys](Self::survey).
    fn surface_layers(&self, grid: &Grid, columns: &RegionBounds) -> Range<i32> {
        let (bottom, top) = (columns.min.0.y, columns.max.0.y);
        let survey = |layers| self.survey(grid, &columns.with_layers(layers));
        let end = bisect(bottom..top, |y| survey(y..top) == Survey::Uniform(MaterialId::AIR));
        let start = bisect(bottom..end, |y| !matches!(survey(bottom..y + 1), Survey::Uniform(_)));
        if end == bottom { 0..0 } else { (start - 1).max(bottom)..end }
    }

    /// As [`Self::fill_brick`], with each cell standing for 2^`level` on a side. Unless replaced, it
    /// fills the true bricks and picks from them.
    fn sample(&self, grid: &Grid, min: Cell, level: u8, cells: &mut BrickCells) {
        let (bounds, place) = (self.region(grid), |cell| RegionBounds::octant(cell, brick::LEVEL));
        let mut samples = Vec::from_iter(BrickCells::samples(min, level));
        samples.retain(|&(_, middle)| {
            bounds.intersection(&RegionBounds::octant(middle, level)).is_some()
        });
        samples.iter_mut().for_each(|(_, middle)| *middle = bounds.clamp(*middle));
        samples.sort_by_key(|(_, middle)| place(*middle).min.0.to_array());
        for group in samples.chunk_by(|a, b| place(a.1) == place(b.1)) {
            let mut fine = BrickCells::filled(MaterialId::AIR);
            self.fill_brick(grid, place(group[0].1).min, &mut fine);
            group.iter().for_each(|&(offset, middle)| cells[offset] = fine[middle]);
        }
    }

    /// As [`Self::sample`], with a density for each cell, in widths of that cell. A terrain that has a smooth material
    /// calls this in place of both that and [`Self::fill_brick`]. Densities start as [`Density::EMPTY`].
    ///
    /// The air needs its densities too, so it is also called for bricks just outside the [region](Self::region).
    /// Unless replaced, it gives the shape of the cubes, with their corners rounded off.
    fn sample_smooth(
        &self,
        grid: &Grid,
        min: Cell,
        level: u8,
        cells: &mut BrickCells,
        densities: &mut BrickDensities,
    ) {
        if self
            .region(grid)
            .intersection(&RegionBounds::octant(min, level + brick::LEVEL))
            .is_some()
        {
            read(self, grid, min, level, cells);
            for (offset, _) in BrickCells::samples(min, level) {
                densities[offset] = Density::implied_by(cells[offset]);
            }
        }
    }

    /// Its ground as heights, with no detail much under 2^`level` cells. Far meshes go through them, and so
    /// keep relief that is much lower than their cells are wide. Unless replaced, they are made of
    /// [sampled](Self::sample) blocks, which suits a source that is not all ground.
    fn relief<'a>(&'a self, _grid: &'a Grid, _level: u8) -> Option<Relief<'a>> {
        None
    }

    /// What its material ids stand for.
    fn materials(&self) -> Materials {
        Materials::default()
    }

    /// How a saved world can make it again. To save a terrain on a source of your own, return a
    /// [`Recipe::Own`].
    fn recipe(&self) -> Option<Recipe> {
        None
    }

    /// This source with smooth ground in place of cubes. That goes for rock and for the [materials](Self::materials)
    /// that it lists. Any others stay cubes, to build with.
    fn smooth(self) -> Smoothed<Self>
    where
        Self: Sized,
    {
        Smoothed(self)
    }

    /// This source under a sea, whose surface is `level` metres above the bottom of layer 0.
    fn with_sea(self, level: f64) -> Flooded<Self>
    where
        Self: Sized,
    {
        Flooded { land: self, level }
    }
}

/// The first of `range` at which `holds` turns true for good, or else its end.
fn bisect(mut range: Range<i32>, holds: impl Fn(i32) -> bool) -> i32 {
    while !range.is_empty() {
        let middle = range.start + (range.end - range.start) / 2;
        range = if holds(middle) { range.start..middle } else { middle + 1..range.end };
    }
    range.start
}

/// Fills a brick of any level.
pub(crate) fn read(
    source: &(impl Source + ?Sized),
    grid: &Grid,
    min: Cell,
    level: u8,
    cells: &mut BrickCells,
) {
    if level == 0 {
        source.fill_brick(grid, min, cells)
    } else {
        source.sample(grid, min, level, cells)
    }
}

/// A ball around some columns, at the bottom of layer 0, where noise is read.
fn ball_around(grid: &Grid, columns: &RegionBounds) -> noise::Ball {
    let on_ground = |point: GridPoint| grid.source_point(GridPoint(point.0.with_y(0.0)));
    let center = on_ground(GridPoint(columns.corner(0).0.midpoint(columns.corner(7).0)));
    let reaches = [0, 1, 4, 5].map(|corner| on_ground(columns.corner(corner)).distance(center));
    noise::Ball { center, radius: reaches.into_iter().fold(0.0, f64::max) }
}

/// The ground at one place, seen from afar. Heights are in cells above the bottom of layer 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Column {
    /// The height of the ground.
    pub ground: f64,
    /// What lies on top.
    pub cover: MaterialId,
    /// The height of the sea, if there is one. It may be under the ground.
    pub sea: Option<f64>,
}

/// Gives the [`Column`] at one place after another. A place may lie a little past a planet's face.
pub type Relief<'a> = Box<dyn FnMut(&crate::Vertical) -> Column + 'a>;

/// What a [`Source`] knows of a region without filling it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Survey<'a> {
    /// Every cell holds this material.
    Uniform(MaterialId),
    /// Every cell holds one of these.
    Among(&'a [MaterialId]),
    /// It may hold anything. This is never wrong.
    Unknown,
}

impl<S: Source + ?Sized> Source for std::sync::Arc<S> {
    fn recipe(&self) -> Option<Recipe> {
        S::recipe(self)
    }

    fn region(&self, grid: &Grid) -> RegionBounds {
        S::region(self, grid)
    }

    fn fill_brick(&self, grid: &Grid, min: Cell, cells: &mut BrickCells) {
        S::fill_brick(self, grid, min, cells);
    }

    fn survey(&self, grid: &Grid, region: &RegionBounds) -> Survey<'_> {
        S::survey(self, grid, region)
    }

    fn surface_layers(&self, grid: &Grid, columns: &RegionBounds) -> Range<i32> {
        S::surface_layers(self, grid, columns)
    }

    fn sample(&self, grid: &Grid, min: Cell, level: u8, cells: &mut BrickCells) {
        S::sample(self, grid, min, level, cells);
    }

    fn sample_smooth(
        &self,
        grid: &Grid,
        min: Cell,
        level: u8,
        cells: &mut BrickCells,
        densities: &mut BrickDensities,
    ) {
        S::sample_smooth(self, grid, min, level, cells, densities);
    }

    fn relief<'a>(&'a self, grid: &'a Grid, level: u8) -> Option<Relief<'a>> {
        S::relief(self, grid, level)
    }

    fn materials(&self) -> Materials {
        S::materials(self)
    }
}
