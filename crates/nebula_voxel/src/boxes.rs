//! Cuts a set of cells into few boxes that do not overlap.

use crate::{Cell, Face, RegionBounds};
use glam::IVec3;
use std::ops::Range;

/// A bit for each cell of a box at the origin, with X changing fastest, then Z, then Y.
pub(crate) struct Bits {
    all: RegionBounds,
    words: Vec<u64>,
}

impl Bits {
    pub fn new(size: IVec3) -> Self {
        let words = vec![0; (size.element_product() as usize).div_ceil(64)];
        Self { all: RegionBounds::new(IVec3::ZERO, size), words }
    }

    /// The words that hold a stretch of a row, and its bits in each.
    fn stretch(&self, row: Cell, along: Range<i32>) -> impl Iterator<Item = (usize, u64)> + use<> {
        let start = ((row.0.y * self.all.size().z + row.0.z) * self.all.size().x) as usize;
        let (first, end) = (start + along.start as usize, start + along.end as usize);
        (first / 64..end.div_ceil(64)).map(move |word| {
            let below = |bit: usize| {
                u64::MAX.unbounded_shr(64 - bit.saturating_sub(word * 64).min(64) as u32)
            };
            (word, below(end) & !below(first))
        })
    }

    fn rows(&self, cells: &RegionBounds) -> impl Iterator<Item = (usize, u64)> {
        let along = cells.min.0.x..cells.max.0.x;
        cells.side(Face::NegX).cells().flat_map(move |row| self.stretch(row, along.clone()))
    }

    pub fn set(&mut self, row: Cell, along: Range<i32>) {
        self.stretch(row, along).for_each(|(word, bits)| self.words[word] |= bits);
    }

    fn holds(&self, cells: &RegionBounds) -> bool {
        self.all.encloses(cells)
            && self.rows(cells).all(|(word, bits)| self.words[word] & bits == bits)
    }

    /// The box that grows from `seed` as far as it goes along each of `axes` in turn.
    fn grow(&self, seed: Cell, axes: [usize; 3]) -> RegionBounds {
        let mut cells = RegionBounds::from_cell(seed);
        for face in axes.map(|axis| Face::new(axis, true)) {
            while self.holds(&cells.side(face).translated(face.step())) {
                cells.max = cells.max + face.step();
            }
        }
        cells
    }

    /// Takes the largest box that it finds at the first cell that is left, again and again.
    pub fn into_boxes(mut self) -> Vec<RegionBounds> {
        const ORDERS: [[usize; 3]; 6] =
            [[0, 2, 1], [0, 1, 2], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
        let (mut boxes, size) = (Vec::new(), self.all.size());
        for word in 0..self.words.len() {
            while self.words[word] != 0 {
                let index = (word * 64) as i32 + self.words[word].trailing_zeros() as i32;
                let seed =
                    Cell::new(index % size.x, index / size.x / size.z, index / size.x % size.z);
                let grown = ORDERS.map(|axes| self.grow(seed, axes));
                let best = grown
                    .into_iter()
                    .max_by_key(|cells| cells.size().element_product())
                    .unwrap_or_default();
                for (word, bits) in Vec::from_iter(self.rows(&best)) {
                    self.words[word] &= !bits;
                }
                boxes.push(best);
            }
        }
        boxes
    }
}
