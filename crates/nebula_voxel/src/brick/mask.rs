//! One bit for each cell of a brick.

use super::{BrickCells, ROWS, SIDE, slot};
use crate::{Cell, MaterialId, RegionBounds};
use glam::IVec3;

/// One bit for each cell of a brick, in rows along X.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mask(pub(super) [u16; ROWS]);

/// Has one address, by which open bricks are told apart without reading them.
static EMPTY: Mask = Mask([0; ROWS]);

impl Mask {
    pub const EMPTY: &Self = &EMPTY;
    pub const FULL: &Self = &Self([u16::MAX; ROWS]);

    pub fn of(cells: &BrickCells, test: impl Fn(MaterialId) -> bool) -> Self {
        let (rows, _) = cells.0.as_chunks::<SIDE>();
        Self(std::array::from_fn(|row| {
            (0..SIDE).fold(0, |bits, x| bits | u16::from(test(rows[row][x])) << x)
        }))
    }

    /// The rows of one layer, by Z.
    #[inline]
    pub fn layer(&self, y: i32) -> &[u16] {
        &self.0[slot(IVec3::new(0, y, 0)) / SIDE..][..SIDE]
    }

    #[inline]
    pub fn get(&self, cell: Cell) -> bool {
        let slot = slot(cell.0);
        self.0[slot / SIDE] >> (slot % SIDE) & 1 == 1
    }

    /// Sets those cells of `part`, which lies in one brick, that pass a test.
    #[inline]
    pub fn add(&mut self, part: &RegionBounds, test: impl Fn(Cell) -> bool) {
        for Cell(row) in part.side(crate::Face::NegX).cells() {
            let bit = |x: i32| u16::from(test(Cell(row.with_x(x)))) << (x & (BrickCells::SIDE - 1));
            self.0[slot(row) / SIDE] |= (row.x..part.max.0.x).fold(0, |bits, x| bits | bit(x));
        }
    }

    /// Gives each set cell, as an offset in the brick.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(Cell)) {
        for (mut bits, row) in self.0.into_iter().zip(0..) {
            while bits != 0 {
                visit(Cell::new(
                    bits.trailing_zeros() as i32,
                    row / BrickCells::SIDE,
                    row % BrickCells::SIDE,
                ));
                bits &= bits - 1;
            }
        }
    }

    /// A bit for each block of 4³ cells in which any is set, in the order x + 4z + 16y.
    pub fn blocks(&self) -> u64 {
        let mut rows = [0; 16];
        for (index, four) in self.0.as_chunks::<4>().0.iter().enumerate() {
            rows[index % 4 + index / 16 * 4] |= four.iter().fold(0, |all, bits| all | bits);
        }
        (0..64).fold(0, |blocks, block| {
            blocks | u64::from(rows[block / 4] >> (block % 4 * 4) & 15 != 0) << block
        })
    }

    pub fn count(&self) -> u32 {
        // Counting four rows as one word takes a fraction of the time.
        let word =
            |rows: &[u16; 4]| rows.iter().rev().fold(0, |word, &row| word << SIDE | u64::from(row));
        self.0.as_chunks().0.iter().map(|rows| word(rows).count_ones()).sum()
    }

    /// These cells without `removed`, and then with `added`.
    #[inline]
    pub fn edited(&self, removed: &Self, added: &Self) -> Self {
        Self(std::array::from_fn(|row| self.0[row] & !removed.0[row] | added.0[row]))
    }

    /// The cells that are set in either.
    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        self.edited(Self::EMPTY, other)
    }

    /// The cells that are set in both.
    pub fn intersection(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|row| self.0[row] & other.0[row]))
    }

    /// The cells that are set in one and not in the other.
    pub fn symmetric_difference(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|row| self.0[row] ^ other.0[row]))
    }

    /// The cells that are not set.
    pub fn inverted(&self) -> Self {
        Self(self.0.map(|row| !row))
    }

    /// The cells in which two bricks hold different materials.
    pub fn where_unequal(a: &BrickCells, b: &BrickCells) -> Self {
        let (a, _) = a.0.as_chunks::<SIDE>();
        let (b, _) = b.0.as_chunks::<SIDE>();
        Self(std::array::from_fn(|row| {
            (0..SIDE).fold(0, |bits, x| bits | u16::from(a[row][x] != b[row][x]) << x)
        }))
    }

    /// With every cell that touches one of its own, even at a corner.
    pub fn grown(&self) -> Self {
        const SIDE: usize = BrickCells::SIDE as usize;
        let spread = |rows: [u16; ROWS], step: usize| {
            std::array::from_fn(|row| {
                let place = row / step % SIDE;
                let before = if place > 0 { rows[row - step] } else { 0 };
                let after = if place < SIDE - 1 { rows[row + step] } else { 0 };
                before | rows[row] | after
            })
        };
        Self(spread(spread(self.0.map(|row| row << 1 | row | row >> 1), 1), SIDE))
    }

    #[inline]
    pub fn set(&mut self, cell: Cell) {
        let slot = slot(cell.0);
        self.0[slot / SIDE] |= 1 << (slot % SIDE);
    }

    /// How many cells of `part`, which lies in one brick, are set.
    pub fn count_in(&self, part: &RegionBounds) -> u32 {
        let first = part.min.0.x & (BrickCells::SIDE - 1);
        let along = u16::MAX >> (BrickCells::SIDE - part.size().x) << first;
        let rows = part.side(crate::Face::NegX).cells();
        rows.map(|row| (self.0[slot(row.0) / SIDE] & along).count_ones()).sum()
    }

    /// The box around the set cells, as offsets in the brick.
    pub fn bounds(&self) -> RegionBounds {
        let rows = self.0.iter().zip(0..).filter(|(bits, _)| **bits != 0);
        rows.fold(RegionBounds::EMPTY, |all, (bits, row)| {
            let (y, z) = (row / BrickCells::SIDE, row % BrickCells::SIDE);
            let (first, end) = (bits.trailing_zeros() as i32, bits.ilog2() as i32 + 1);
            all.union(&RegionBounds::new([first, y, z], [end, y + 1, z + 1]))
        })
    }
}
