//! A terrain at one moment: the source's cells seen through the edits.
//!
//! Other modules read cells through two primitives: [`Snapshot::classify`] for a region, and
//! [`Snapshot::resolve`] for a brick. [`Snapshot::get`] and the [occupancy cursor](occupancy) give one cell,
//! or only the solid mask, of the same brick without building it.

mod base;
mod coarse;
mod cursor;
mod edges;
mod field;
mod field_brick;
mod field_occupancy;
mod occupancy;
mod shaped;
mod shell;
mod solid_brick;

pub(crate) use base::{Backing, Base, BaseSettings};
pub use coarse::surface_region;
pub(crate) use cursor::OccupancyCursor;
pub(crate) use field::FIELD_REACH;
pub(crate) use field_brick::FieldBrick;
pub(crate) use field_occupancy::FieldCursor;
pub(crate) use occupancy::Occupancy;
pub(crate) use solid_brick::SolidBrick;

use crate::content::Content;
use crate::octree::{Node, Octree};
use crate::{BrickCells, Cell, Density, Grid, MaterialId, Materials, RegionBounds, Source};
use std::sync::Arc;

/// Counts the changes to a terrain.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
)]
pub struct Revision(pub(crate) u64);

/// Which of a terrain's cells to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// The terrain as it is.
    All,
    /// Only what edits have put there.
    Built,
}

/// A terrain at one moment. Later edits leave it alone, and cloning it is free.
#[derive(Clone)]
pub struct Snapshot(Arc<State>);

struct State {
    /// Dropped before `base`, which may close their file and would first read them back.
    edits: Octree,
    base: Arc<Base>,
    revision: Revision,
}

impl Snapshot {
    pub(crate) fn new(base: Arc<Base>, edits: Octree, revision: Revision) -> Self {
        Self(Arc::new(State { edits, base, revision }))
    }

    #[inline]
    pub(crate) fn base(&self) -> &Arc<Base> {
        &self.0.base
    }

    #[inline]
    pub(crate) fn edits(&self) -> &Octree {
        &self.0.edits
    }

    /// What the cells hold before any edit.
    pub fn source(&self) -> &Arc<dyn Source> {
        &self.base().source
    }

    /// Where the cells are.
    #[inline]
    pub fn grid(&self) -> &Grid {
        &self.base().grid
    }

    /// What the material ids stand for.
    #[inline]
    pub fn materials(&self) -> &Materials {
        &self.base().materials
    }

    /// Whether all its solids are boxes along the world's axes.
    #[inline]
    #[doc(hidden)]
    pub fn has_only_boxes(&self) -> bool {
        self.base().has_only_boxes()
    }

    /// The revision of the terrain that this shows.
    pub fn revision(&self) -> Revision {
        self.0.revision
    }

    /// What can be told of some cells of the grid without generating them.
    #[inline]
    pub(crate) fn classify(&self, region: &RegionBounds, layer: Layer) -> Content {
        self.edits().coverage(region).over(self.materials(), || match layer {
            Layer::All => self.base().content(region),
            Layer::Built => Content::AIR,
        })
    }

    /// The brick around a cell of the grid's columns, in which each cell stands for 2^`level` on a side.
    pub(crate) fn resolve(&self, cell: Cell, level: u8, layer: Layer) -> Node {
        let edits = self.edits().downsampled(cell, level);
        match layer {
            Layer::All => self.base().coarse_brick(cell, level).overlaid(&edits),
            Layer::Built => edits,
        }
    }

    /// The brick around a cell of the grid, with none of the edits.
    pub(crate) fn source_brick(&self, cell: Cell) -> Node {
        self.base().brick(cell).cells
    }

    /// One channel of a cell of the grid.
    #[inline]
    fn resolve_cell<T>(&self, cell: Cell, channel: impl Fn(&Node, Cell) -> T) -> T {
        let source = || channel(&self.base().brick(cell).cells, cell);
        self.edits().with_leaf(cell, |leaf| leaf.cell_over(cell, &channel, source))
    }

    /// What a cell holds. Outside the grid there is air, or the core of a planet.
    pub fn get(&self, cell: Cell) -> MaterialId {
        if self.grid().contains(cell) {
            return self.resolve_cell(cell, Node::get);
        }
        let is_core = self.grid().is_planet() && cell.0.y < self.grid().layers().start;
        if is_core { MaterialId::ROCK } else { MaterialId::AIR }
    }

    /// A cell's density. In a terrain with no smooth material it is [the one that the cell's material
    /// implies](Density::implied_by), unless a [patch](crate::Patch::from_cells) has set another.
    pub fn density(&self, cell: Cell) -> Density {
        if self.grid().contains(cell) && self.materials().has_smooth() {
            self.field_brick(cell, 0).get(cell)
        } else if self.grid().contains(cell) {
            self.resolve_cell(cell, Node::density)
        } else {
            Density::implied_by(self.get(cell))
        }
    }

    /// Whether things collide with a cell.
    pub fn is_solid(&self, cell: Cell) -> bool {
        self.materials().get(self.get(cell)).solid
    }

    /// The brick around a cell of the grid.
    pub fn brick(&self, cell: Cell) -> BrickCells {
        self.sample(cell, 0)
    }

    /// The brick around `cell` at a coarser resolution, in which each cell stands for 2^`level`
    /// on a side. Level 0 gives the true cells.
    ///
    /// # Panics
    /// If `level` is over 24.
    pub fn sample(&self, cell: Cell, level: u8) -> BrickCells {
        assert!(level <= 24, "the coarsest level is 24");
        self.resolve(cell, level, Layer::All).unpack()
    }
}
