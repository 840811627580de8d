//! The materials of a brick, unpacked.

use super::{LEVEL, SIDE, VOLUME, slot};
use crate::{Cell, MaterialId, RegionBounds};
use glam::IVec3;
use std::ops::{Index, IndexMut};

/// The materials of a brick of 16³ cells, unpacked for a [`Source`](crate::Source) to fill.
///
/// Index it with a cell of the world, or with an offset in the brick: only the remainder by 16
/// counts.
#[derive(Clone)]
pub struct BrickCells(pub(super) [MaterialId; VOLUME]);

impl BrickCells {
    /// Cells along each side.
    pub const SIDE: i32 = SIDE as i32;

    /// A brick of one material.
    pub fn filled(material: MaterialId) -> Self {
        Self([material; VOLUME])
    }

    /// For a brick from `min` on whose cells are 2^`level` wide: the offset of each of its cells,
    /// and the true cell in the middle of it.
    pub fn samples(min: Cell, level: u8) -> impl Iterator<Item = (Cell, Cell)> {
        let offsets = RegionBounds::octant(Cell::default(), LEVEL).cells();
        offsets
            .map(move |offset| (offset, min + offset.0.map(|offset| Self::middle(offset, level))))
    }

    /// How many true cells lie before the middle of the cell at `offset`, if each is 2^`level` wide.
    #[inline]
    pub(crate) fn middle(offset: i32, level: u8) -> i32 {
        (offset << level) + (1 << level >> 1)
    }

    /// All cells, in the order x + 16z + 256y.
    pub fn as_mut_slice(&mut self) -> &mut [MaterialId] {
        &mut self.0
    }

    /// The 16 cells along X at an offset in Y and Z.
    #[inline]
    pub fn row_mut(&mut self, y: i32, z: i32) -> &mut [MaterialId] {
        &mut self.0[slot(IVec3::new(0, y, z))..][..SIDE]
    }
}

impl Index<Cell> for BrickCells {
    type Output = MaterialId;
    #[inline]
    fn index(&self, cell: Cell) -> &MaterialId {
        &self.0[slot(cell.0)]
    }
}

impl IndexMut<Cell> for BrickCells {
    #[inline]
    fn index_mut(&mut self, cell: Cell) -> &mut MaterialId {
        &mut self.0[slot(cell.0)]
    }
}
