//! A brick as it is kept in memory.

use super::{BrickCells, BrickDensities, Mask, SIDE, VOLUME, slot};
use crate::{Cell, MaterialId};
use std::borrow::Cow;
use std::sync::OnceLock;

/// A packed brick. Air is left out of the palette, so one material over air needs only the mask.
#[derive(Debug)]
pub(crate) struct Brick {
    /// The cells that are not air.
    pub filled: Mask,
    /// How many they are.
    pub count: u32,
    /// Sorted.
    pub palette: Box<[MaterialId]>,
    /// A palette index for each cell, `bits` wide.
    indices: Box<[u64]>,
    /// 0 or a power of two, so that no index straddles two words.
    bits: usize,
    /// The cells that hide what lies under the brick, unless those are just the filled ones.
    written: Option<Box<Mask>>,
    pub written_count: u32,
    /// Absent if every cell has the density that its material implies.
    densities: Option<Box<BrickDensities>>,
    /// Of its record, once that is asked for.
    pub hash: OnceLock<u64>,
}

impl Brick {
    pub fn pack(cells: &BrickCells) -> Self {
        let palette = palette_of(cells);
        let bits = match palette.len() {
            0 | 1 => 0,
            len => ((len - 1).ilog2() as usize + 1).next_power_of_two(),
        };
        let mut indices = vec![0; VOLUME * bits / 64].into_boxed_slice();
        if bits > 0 {
            let (mut last, mut index) = (MaterialId::AIR, 0);
            for (slot, &material) in cells.0.iter().enumerate() {
                if material != last {
                    last = material;
                    index = palette.binary_search(&material).unwrap_or(0);
                }
                indices[slot * bits / 64] |= (index as u64) << (slot * bits % 64);
            }
        }
        let filled = Mask::of(cells, |material| material != MaterialId::AIR);
        let count = filled.count();
        Self {
            count,
            written_count: count,
            filled,
            palette: palette.into(),
            indices,
            bits,
            written: None,
            densities: None,
            hash: OnceLock::new(),
        }
    }

    /// One material in the `filled` cells, and air in the rest. With air, no cell may be filled.
    #[inline]
    pub fn of_mask(filled: Mask, material: MaterialId) -> Self {
        let count = if material == MaterialId::AIR { 0 } else { filled.count() };
        Self {
            filled,
            count,
            written_count: count,
            palette: (count > 0).then_some(material).into_iter().collect(),
            indices: Box::default(),
            bits: 0,
            written: None,
            densities: None,
            hash: OnceLock::new(),
        }
    }

    /// Marks cells as written. They must include the filled ones.
    #[inline]
    pub fn with_written(mut self, written: Mask) -> Self {
        self.written_count = written.count();
        self.written = (self.written_count != self.count).then(|| Box::new(written));
        self
    }

    /// Gives each written cell a density.
    pub fn with_densities(mut self, given: &BrickDensities) -> Self {
        let implied = BrickDensities::implied_by(&self.filled);
        let mut densities = implied.clone();
        densities.copy_from(given, self.written());
        self.densities = (densities != implied).then(|| Box::new(densities));
        self
    }

    #[inline]
    pub fn written(&self) -> &Mask {
        self.written.as_deref().unwrap_or(&self.filled)
    }

    pub fn densities(&self) -> Option<&BrickDensities> {
        self.densities.as_deref()
    }

    pub fn unpack(&self) -> BrickCells {
        let mut cells = BrickCells::filled(self.palette.first().copied().unwrap_or_default());
        if self.bits > 0 {
            let index_mask = (1 << self.bits) - 1;
            for (group, &word) in cells
                .0
                .chunks_exact_mut(64 / self.bits)
                .zip(&self.indices)
                .filter(|(_, word)| **word != 0)
            {
                for (place, cell) in group.iter_mut().enumerate() {
                    *cell = self.palette[(word >> (place * self.bits)) as usize & index_mask];
                }
            }
        }
        for (row, bits) in cells.0.as_chunks_mut::<SIDE>().0.iter_mut().zip(self.filled.0) {
            *row = std::array::from_fn(
                |x| if bits & (1 << x) != 0 { row[x] } else { MaterialId::AIR },
            );
        }
        cells
    }

    #[inline]
    pub fn get(&self, cell: Cell) -> MaterialId {
        self.at_slot(slot(cell.0))
    }

    #[inline]
    fn at_slot(&self, slot: usize) -> MaterialId {
        if self.filled.0[slot / SIDE] >> (slot % SIDE) & 1 == 0 {
            return MaterialId::AIR;
        }
        let bit = slot * self.bits;
        let word = self.indices.get(bit / 64).unwrap_or(&0);
        self.palette[(word >> (bit % 64)) as usize & ((1 << self.bits) - 1)]
    }

    /// The one material that every cell is written with, if that says all there is to the brick.
    pub fn uniform(&self) -> Option<MaterialId> {
        match *self.palette {
            _ if self.densities.is_some() => None,
            [] if self.written() == Mask::FULL => Some(MaterialId::AIR),
            [only] if self.filled == *Mask::FULL => Some(only),
            _ => None,
        }
    }

    /// The material of a highest filled cell: what the brick looks like from afar.
    pub fn topmost(&self) -> MaterialId {
        let row = self.filled.0.iter().rposition(|&bits| bits != 0);
        row.map_or(MaterialId::AIR, |row| {
            self.at_slot(row * SIDE + self.filled.0[row].trailing_zeros() as usize)
        })
    }

    /// The cells whose material passes a test, which air does not.
    #[inline]
    pub fn mask_where(&self, test: impl Fn(MaterialId) -> bool) -> Cow<'_, Mask> {
        match self.palette.iter().filter(|&&id| test(id)).count() {
            count if count == self.palette.len() => Cow::Borrowed(&self.filled),
            0 => Cow::Borrowed(Mask::EMPTY),
            _ => Cow::Owned(Mask::of(&self.unpack(), test)),
        }
    }

    pub fn memory_bytes(&self) -> usize {
        let materials = size_of_val(&*self.palette) + size_of_val(&*self.indices);
        let written = self.written.as_deref().map_or(0, size_of_val);
        let densities = self.densities().map_or(0, size_of_val);
        size_of::<Self>() + materials + written + densities
    }
}

fn palette_of(cells: &BrickCells) -> Vec<MaterialId> {
    // Taking 1 off turns air into the highest id. Unlike the search below, this scan vectorises.
    let (least, most) = cells
        .0
        .iter()
        .fold((u16::MAX, 0), |(least, most), id| (least.min(id.0.wrapping_sub(1)), most.max(id.0)));
    let mut palette = Vec::from_iter((most > 0).then_some(MaterialId(most)));
    if least.wrapping_add(1) != most {
        for run in cells.0.chunk_by(|a, b| a == b).filter(|run| run[0] != MaterialId::AIR) {
            if let Err(place) = palette.binary_search(&run[0]) {
                palette.insert(place, run[0]);
            }
        }
    }
    palette
}
