//! The cells of one mesh, at any level, with what lies just around them.

use super::Snapshot;
use crate::brick::{self, Mask};
use crate::cube::Node;
use crate::{BrickCells, Cell, MaterialId, RegionBounds};
use glam::IVec3;

const SIDE: usize = CellBlock::SIDE as usize;
const PADDED: usize = SIDE + 2;

/// Which of a terrain's cells to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// The terrain as it is.
    All,
    /// Only what edits have put there.
    Built,
}

/// A cube of 32³ cells, and masks that reach one cell past it. Keep one and read into it again.
#[derive(Clone)]
pub struct CellBlock {
    /// By Y, then Z, then X. A cell that is not in [`Self::filled`] may hold anything.
    pub cells: Box<[[[MaterialId; SIDE]; SIDE]; SIDE]>,
    /// The cells that things collide with: by Y, then Z, with a bit for each X. All three count from
    /// −1.
    pub solid: Box<[[u64; PADDED]; PADDED]>,
    /// The same for the cells that are not air.
    pub filled: Box<[[u64; PADDED]; PADDED]>,
}

impl Default for CellBlock {
    fn default() -> Self {
        let mask = Box::new([[0; PADDED]; PADDED]);
        Self {
            cells: Box::new([[[MaterialId::AIR; SIDE]; SIDE]; SIDE]),
            solid: mask.clone(),
            filled: mask,
        }
    }
}

impl CellBlock {
    /// Cells along each side.
    pub const SIDE: i32 = 32;

    /// Takes in a brick that starts at an offset from its own low corner.
    fn copy(&mut self, start: IVec3, brick: &Node, solid: &Mask) {
        let padded = RegionBounds::new([-1; 3], [Self::SIDE + 1; 3]);
        let Some(part) = RegionBounds::new(start, start + BrickCells::SIDE).intersection(&padded)
        else {
            return;
        };
        let place = |bits: u16| (u64::from(bits) << (start.x + 17) >> 16) & ((1 << PADDED) - 1);
        for (own, mask) in [(&mut self.solid, solid), (&mut self.filled, brick.filled())] {
            for y in part.min.0.y..part.max.0.y {
                let rows = &mut own[(y + 1) as usize]
                    [(part.min.0.z + 1) as usize..(part.max.0.z + 1) as usize];
                rows.iter_mut()
                    .zip(&mask.layer(y)[(part.min.0.z - start.z) as usize..])
                    .for_each(|(row, &bits)| *row |= place(bits));
            }
        }
        if part.size() == IVec3::splat(BrickCells::SIDE) {
            let mut cells = brick.unpack();
            for Cell(row) in part.side(crate::Face::NegX).cells() {
                self.cells[row.y as usize][row.z as usize][row.x as usize..][..16]
                    .copy_from_slice(cells.row_mut(row.y, row.z));
            }
        }
    }
}

impl Snapshot {
    /// Reads the block that starts at `min`, in which each cell stands for 2^`level` on a side. `min` is
    /// a multiple of 16 such cells. On a planet the masks go on over the edges of the cube.
    #[doc(hidden)]
    pub fn read_block(&self, min: Cell, level: u8, layer: Layer, block: &mut CellBlock) {
        [&mut block.solid, &mut block.filled]
            .into_iter()
            .for_each(|mask| mask.as_flattened_mut().fill(0));
        let padded = RegionBounds::new(min.0, min.0 + (CellBlock::SIDE << level)).grown(1 << level);
        let face = self.grid().region_of(min);
        for fold in self.grid().unfold(min, &padded.with_layers(0..1)) {
            let cells = fold.cells.with_layers(padded.min.0.y..padded.max.0.y);
            for place in cells.octants(level + brick::LEVEL) {
                let brick = self.brick_at(place.min, level, layer);
                let Some(part) = place
                    .intersection(&cells)
                    .filter(|_| !matches!(brick, Node::Uniform(MaterialId::AIR)))
                else {
                    continue;
                };
                let solid = brick.solid(self.materials());
                if face.encloses(&fold.cells) {
                    block.copy((place.min.0 - min.0) >> level, &brick, &solid);
                    continue;
                }
                let offsets = RegionBounds::new(
                    (part.min.0 - place.min.0) >> level,
                    (part.max.0 - place.min.0) >> level,
                );
                for offset in offsets.cells() {
                    let own = ((fold.turn.inverse().cell(place.min + (offset.0 << level)).0
                        - min.0)
                        >> level)
                        + 1;
                    block.solid[own.y as usize][own.z as usize] |=
                        u64::from(solid.get(offset)) << own.x;
                    block.filled[own.y as usize][own.z as usize] |=
                        u64::from(brick.filled().get(offset)) << own.x;
                }
            }
        }
    }
}
