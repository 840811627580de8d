//! The leaves of the octree: 16³ cells as a bit mask beside palette-packed materials.

use crate::{Cell, MaterialId, Materials, RegionBounds};
use glam::IVec3;
use std::borrow::Cow;
use std::ops::{Index, IndexMut};

/// A brick is 2^`LEVEL` cells on a side.
pub(crate) const LEVEL: u8 = 4;
const SIDE: usize = 1 << LEVEL;
const ROWS: usize = SIDE * SIDE;
const VOLUME: usize = ROWS * SIDE;

/// Where a cell lies in its brick: x + 16z + 256y. Whole bricks of offset are ignored.
#[inline]
fn slot(cell: IVec3) -> usize {
    let local = cell & (SIDE as i32 - 1);
    local.x as usize + SIDE * local.z as usize + ROWS * local.y as usize
}

/// The materials of a brick of 16³ cells, unpacked for a [`Source`](crate::Source) to fill.
///
/// Index it with a cell of the world, or with an offset in the brick: only the remainder by 16
/// counts.
#[derive(Clone)]
pub struct BrickCells([MaterialId; VOLUME]);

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

/// One bit for each cell of a brick, in rows along X.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mask([u16; ROWS]);

/// Has one address, by which open bricks are told apart without reading them.
static EMPTY: Mask = Mask([0; ROWS]);

impl Mask {
    pub const EMPTY: &Self = &EMPTY;
    pub const FULL: &Self = &Self([u16::MAX; ROWS]);

    fn of(cells: &BrickCells, test: impl Fn(MaterialId) -> bool) -> Self {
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

    fn count(&self) -> u32 {
        self.0.iter().map(|row| row.count_ones()).sum()
    }

    /// These cells without `removed`, and then with `added`.
    pub fn edited(&self, removed: &Self, added: &Self) -> Self {
        Self(std::array::from_fn(|row| self.0[row] & !removed.0[row] | added.0[row]))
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
                    (last, index) = (material, palette.binary_search(&material).unwrap_or(0));
                }
                indices[slot * bits / 64] |= (index as u64) << (slot * bits % 64);
            }
        }
        let filled = Mask::of(cells, |material| material != MaterialId::AIR);
        Self { count: filled.count(), filled, palette: palette.into(), indices, bits }
    }

    /// One material in the `filled` cells, and air in the rest.
    pub fn of_mask(filled: Mask, material: MaterialId) -> Self {
        let count = filled.count();
        Self {
            filled,
            count,
            palette: (count > 0).then_some(material).into_iter().collect(),
            indices: Box::default(),
            bits: 0,
        }
    }

    /// Its material, if it has just one besides air.
    pub fn only_material(&self) -> Option<MaterialId> {
        if let [only] = *self.palette { Some(only) } else { None }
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

    /// The one material that every cell holds, if there is one.
    pub fn uniform(&self) -> Option<MaterialId> {
        match *self.palette {
            [] => Some(MaterialId::AIR),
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

    /// The cells that things collide with.
    pub fn solid(&self, materials: &Materials) -> Cow<'_, Mask> {
        let is_solid = |id: MaterialId| materials.get(id).solid;
        match self.palette.iter().filter(|&&id| is_solid(id)).count() {
            count if count == self.palette.len() => Cow::Borrowed(&self.filled),
            0 => Cow::Borrowed(Mask::EMPTY),
            _ => Cow::Owned(Mask::of(&self.unpack(), is_solid)),
        }
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.palette) + size_of_val(&*self.indices)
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
