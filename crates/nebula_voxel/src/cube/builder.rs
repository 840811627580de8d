//! Makes a cube of cells that come in any order.

use super::Cube;
use crate::octree::{Node, Octree};
use crate::{BrickCells, Cell, MaterialId, RegionBounds, brick};

/// Cells are sorted into bricks this many at a time.
const BATCH: usize = 1 << 20;

/// Makes a [`Cube`] around the origin, a brick at a time.
#[derive(Clone, Debug)]
pub struct CubeBuilder(Octree);

impl Default for CubeBuilder {
    fn default() -> Self {
        Self(Octree::centered())
    }
}

impl CubeBuilder {
    /// Replaces the brick that holds `cell`, unless that is more than 2²⁸ from the origin.
    pub fn set_brick(&mut self, cell: Cell, cells: &BrickCells) {
        if RegionBounds::centered(1 << (Cube::MAX_DEPTH - 1)).contains(cell) {
            self.0.set_brick(&RegionBounds::octant(cell, brick::LEVEL), Node::leaf(cells));
        }
    }

    /// The cube, with air wherever no brick was set.
    pub fn build(self) -> Cube {
        Cube::of_tree(self.0.span(), self.0)
    }
}

impl Cube {
    /// A cube around the origin that holds these cells. Of two that coincide, the later wins.
    /// Cells more than 2²⁸ from the origin are left out.
    pub fn from_cells(cells: impl IntoIterator<Item = (Cell, MaterialId)>) -> Self {
        let brick_of = |(cell, _): &(Cell, MaterialId)| (cell.0 >> brick::LEVEL).to_array();
        let mut builder = CubeBuilder::default();
        let mut cells = cells.into_iter().peekable();
        while cells.peek().is_some() {
            let mut batch = Vec::from_iter(cells.by_ref().take(BATCH));
            batch.sort_by_key(brick_of);
            for group in batch.chunk_by(|a, b| brick_of(a) == brick_of(b)) {
                let mut brick = builder.0.leaf(group[0].0).unpack();
                group.iter().for_each(|&(cell, material)| brick[cell] = material);
                builder.set_brick(group[0].0, &brick);
            }
        }
        builder.build()
    }
}
