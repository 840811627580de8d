//! The solid cells of a brick, with summaries that let a ray cross its open parts in few steps.

use super::shell::Shell;
use crate::brick::Mask;
use crate::grid::Opening;
use crate::{BrickCells, Cell};
use glam::IVec3;

/// Squares of columns come in this many widths: 2, 4, 8 and 16.
const WIDTHS: usize = 4;

/// A brick has this many squares of 2 × 2 columns along X, and along Z.
const PAIRS: usize = BrickCells::SIDE as usize / 2;

/// For each 2 × 2 columns, by x + 8z, and for the square of each width around them: the layer from which
/// that square is open up to the top of the brick.
type Floors = [[u8; WIDTHS]; PAIRS * PAIRS];

pub(crate) struct SolidBrick {
    /// A bit for each block of 4³ cells that has a solid one.
    blocks: u64,
    floors: Floors,
    pub cells: Mask,
    /// Empty but in the tree for smooth ground.
    pub shell: Shell,
}

/// Of a place among 4 × 4 × 4, by the two lowest bits of each coordinate: x + 4z + 16y.
#[inline]
pub(super) fn index_among_64(place: IVec3) -> usize {
    (place.x & 3 | (place.z & 3) << 2 | (place.y & 3) << 4) as usize
}

impl SolidBrick {
    /// With no floors, which are not worth finding for one ray.
    pub fn new(cells: Mask) -> Self {
        let floors = [[BrickCells::SIDE as u8; WIDTHS]; PAIRS * PAIRS];
        Self { blocks: cells.blocks(), floors, cells, shell: Shell::default() }
    }

    pub(super) fn with_floors(cells: Mask) -> Self {
        let mut floors = narrowest_floors(&cells);
        for width in 1..WIDTHS {
            // Flipping these bits of an index leads to the other three squares that make up the wider one.
            let along_x = 1 << (width - 1);
            let along_z = PAIRS << (width - 1);
            for index in 0..floors.len() {
                let quarters = [0, along_x, along_z, along_x | along_z];
                let quarters = quarters.map(|flipped| floors[index ^ flipped][width - 1]);
                floors[index][width] = quarters.into_iter().fold(0, u8::max);
            }
        }
        Self { floors, ..Self::new(cells) }
    }

    /// An open box around `cell`, or `None` if it is solid.
    #[inline]
    pub fn opening(&self, cell: Cell) -> Option<Opening> {
        let IVec3 { x, y, z } = cell.0 & (BrickCells::SIDE - 1);
        let floors = self.floors[(x / 2 + z / 2 * PAIRS as i32) as usize];
        // A wider square has a floor no lower, so this count is the level of the widest that is open.
        let level: u8 = floors.iter().map(|&floor| u8::from(y as u8 >= floor)).sum();
        let Some(width) = level.checked_sub(1) else {
            return self.open_level(cell).map(Opening::whole);
        };
        let brick_bottom = cell.0.y - y;
        Some(Opening {
            level,
            floor: brick_bottom + i32::from(floors[usize::from(width) % WIDTHS]),
        })
    }

    /// The level of an octant around `cell` that is all open, or `None` if it is solid.
    #[inline]
    fn open_level(&self, cell: Cell) -> Option<u8> {
        /// The blocks of the eighth of a brick that starts at block 0.
        const EIGHTH: u64 = 0x0033_0033;
        /// The bits of a block's index that say which eighth it is in.
        const WHICH_EIGHTH: usize = 0b10_1010;
        let block = index_among_64(cell.0 >> 2);
        if self.blocks >> block & 1 == 1 {
            return (!self.cells.get(cell)).then_some(0);
        }
        let is_eighth_open = self.blocks >> (block & WHICH_EIGHTH) & EIGHTH == 0;
        Some(2 + u8::from(is_eighth_open))
    }
}

/// Goes down each two rows of columns, and notes where each pair along X first has a solid cell.
fn narrowest_floors(cells: &Mask) -> Floors {
    /// One bit for each pair of columns.
    const EVEN_BITS: u16 = 0x5555;
    let mut floors = [[0; WIDTHS]; PAIRS * PAIRS];
    for (z, row) in floors.chunks_exact_mut(PAIRS).enumerate() {
        let mut found = 0;
        for y in (0..BrickCells::SIDE).rev() {
            let solid = cells.layer(y)[2 * z] | cells.layer(y)[2 * z + 1];
            let mut new = (solid | solid >> 1) & EVEN_BITS & !found;
            found |= new;
            while new != 0 {
                row[new.trailing_zeros() as usize / 2][0] = y as u8 + 1;
                new &= new - 1;
            }
        }
    }
    floors
}
