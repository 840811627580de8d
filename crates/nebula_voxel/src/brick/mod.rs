//! The leaves of the octree: 16³ cells as bit masks beside palette-packed materials.

mod cells;
mod density;
mod mask;
mod packed;
mod record;

pub use cells::BrickCells;
pub use density::{BrickDensities, Density};
pub(crate) use mask::Mask;
pub(crate) use packed::Brick;
pub use record::BrickRecord;

use glam::IVec3;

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
