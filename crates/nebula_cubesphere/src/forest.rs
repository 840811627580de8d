//! The six trees of a sphere, and neighbours between leaves of any levels.

use crate::{ChunkAddress, Corner, CubeFace, FaceQuadtree, QuadNode, Side};

/// One quadtree for each face.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forest {
    /// In the order of [`CubeFace::ALL`].
    pub trees: [FaceQuadtree; 6],
}

impl Default for Forest {
    fn default() -> Self {
        Self { trees: CubeFace::ALL.map(FaceQuadtree::new) }
    }
}

impl Forest {
    /// The node with this address, or else the leaf that holds it.
    pub fn nearest(&self, address: ChunkAddress) -> &QuadNode {
        self.trees[address.face as usize].root.nearest(address)
    }

    /// The node with exactly this address.
    pub fn get_mut(&mut self, address: ChunkAddress) -> Option<&mut QuadNode> {
        self.trees[address.face as usize].root.get_mut(address)
    }

    /// Every leaf, face by face.
    pub fn leaves(&self) -> impl Iterator<Item = ChunkAddress> {
        self.trees.iter().flat_map(|tree| tree.root.leaves())
    }

    /// The leaves beyond a side of a chunk: one that is as large or larger, or several smaller.
    pub fn neighbors(
        &self,
        address: ChunkAddress,
        side: Side,
    ) -> impl Iterator<Item = ChunkAddress> {
        let (beyond, back) = address.cross(side);
        self.nearest(beyond).leaves_along(back)
    }

    /// The leaf diagonally beyond a corner of a chunk, which may also lie along one of its sides.
    /// There is none at a corner of the cube.
    pub fn corner_neighbor(&self, address: ChunkAddress, corner: Corner) -> Option<ChunkAddress> {
        Some(self.nearest(address.finest_at(corner).diagonal(corner)?).address())
    }
}
