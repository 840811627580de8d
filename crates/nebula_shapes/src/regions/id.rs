//! Names for regions, and for boxes of them.

use nebula_voxel::{Cell, Grid, IVec3, RegionBounds, WorldBox};

/// A cube of cells that starts at a multiple of its side. If that is a power of two, it is a cell of
/// the octree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct RegionId {
    index: [i32; 3],
    side: i32,
}

impl RegionId {
    /// The region, `side` cells wide, that holds `cell`.
    ///
    /// # Panics
    /// If `side` is not positive.
    pub fn around(cell: Cell, side: i32) -> Self {
        assert!(side > 0, "a region is at least one cell wide");
        Self { index: cell.0.div_euclid(IVec3::splat(side)).into(), side }
    }

    /// The octree cell that holds `cell`, `depth` levels under a root 2^`root_depth` cells wide, if
    /// the tree is so deep.
    pub fn at_depth(cell: Cell, root_depth: u8, depth: u8) -> Option<Self> {
        let level = root_depth.checked_sub(depth).filter(|&level| level < 30)?;
        Some(Self::around(cell, 1 << level))
    }

    /// Its cells.
    pub fn to_region_bounds(self) -> RegionBounds {
        let min = IVec3::from(self.index) * self.side;
        RegionBounds::new(min, min + self.side)
    }

    /// A box around those of its cells that the grid has.
    pub fn to_world_box(self, grid: &Grid) -> WorldBox {
        let parts = grid.regions().filter_map(|face| face.intersection(&self.to_region_bounds()));
        parts.map(|part| grid.bounding_box(&part)).collect()
    }
}

/// A box of regions of one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct RegionSpan {
    indices: RegionBounds,
    side: i32,
}

impl RegionSpan {
    /// The regions, `side` cells wide, that hold `cells`.
    pub fn around(cells: &RegionBounds, side: i32) -> Self {
        let [first, last] = [cells.min, cells.clamp(cells.max)]
            .map(|cell| IVec3::from(RegionId::around(cell, side).index));
        Self { indices: RegionBounds::new(first, last + 1), side }
    }

    /// How many there are, roughly if they are very many.
    pub fn count(&self) -> f64 {
        self.indices.size().as_dvec3().element_product()
    }

    /// Whether `id` is one of them.
    pub fn contains(&self, id: RegionId) -> bool {
        self.indices.contains(Cell(id.index.into()))
    }

    /// Whether any of them holds one of `cells`.
    pub(super) fn overlaps(&self, cells: &RegionBounds) -> bool {
        self.indices.intersection(&Self::around(cells, self.side).indices).is_some()
    }

    /// Each of them.
    pub fn ids(self) -> impl Iterator<Item = RegionId> {
        self.indices.cells().map(move |index| RegionId { index: index.0.into(), side: self.side })
    }

    /// Those of them that may be among `known`, at the cost of the shorter list.
    pub fn among<'a>(self, known: impl ExactSizeIterator<Item = &'a RegionId>) -> Vec<RegionId> {
        if self.count() <= known.len() as f64 {
            self.ids().collect()
        } else {
            known.copied().filter(|&id| self.contains(id)).collect()
        }
    }
}
