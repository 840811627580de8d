//! What a terrain holds before any edit.

mod cube;
mod height_map;
mod noise;
mod seeded;

pub use height_map::HeightMap;
pub use seeded::Seeded;

use crate::{BrickCells, Cell, Grid, MaterialId, Materials, RegionBounds, brick};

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

    /// As [`Self::fill_brick`], with each cell standing for 2^`level` on a side. Unless replaced, it
    /// fills the true bricks and picks from them.
    fn sample(&self, grid: &Grid, min: Cell, level: u8, cells: &mut BrickCells) {
        let (bounds, place) = (self.region(grid), |cell| RegionBounds::octant(cell, brick::LEVEL));
        let mut samples = Vec::from_iter(BrickCells::samples(min, level));
        samples.retain(|(_, middle)| bounds.contains(*middle));
        samples.sort_by_key(|(_, middle)| place(*middle).min.0.to_array());
        for group in samples.chunk_by(|a, b| place(a.1) == place(b.1)) {
            let mut fine = BrickCells::filled(MaterialId::AIR);
            self.fill_brick(grid, place(group[0].1).min, &mut fine);
            group.iter().for_each(|&(offset, middle)| cells[offset] = fine[middle]);
        }
    }

    /// What its material ids stand for.
    fn materials(&self) -> Materials {
        Materials::default()
    }
}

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
    fn region(&self, grid: &Grid) -> RegionBounds {
        S::region(self, grid)
    }

    fn fill_brick(&self, grid: &Grid, min: Cell, cells: &mut BrickCells) {
        S::fill_brick(self, grid, min, cells);
    }

    fn survey(&self, grid: &Grid, region: &RegionBounds) -> Survey<'_> {
        S::survey(self, grid, region)
    }

    fn sample(&self, grid: &Grid, min: Cell, level: u8, cells: &mut BrickCells) {
        S::sample(self, grid, min, level, cells);
    }

    fn materials(&self) -> Materials {
        S::materials(self)
    }
}

/// No cells at all: a world to build with edits.
impl Source for () {
    fn region(&self, _: &Grid) -> RegionBounds {
        RegionBounds::EMPTY
    }

    fn fill_brick(&self, _: &Grid, _: Cell, _: &mut BrickCells) {}
}
