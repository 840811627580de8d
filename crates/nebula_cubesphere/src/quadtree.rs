//! The quadtree of one face. It is an index only, and owns no voxels or meshes.

use crate::{ChunkAddress, CubeFace, Side};

/// A chunk, whole or cut in four.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum QuadNode {
    /// A whole chunk.
    Leaf {
        /// Which.
        address: ChunkAddress,
    },
    /// A chunk cut in four.
    Branch {
        /// Which.
        address: ChunkAddress,
        /// In the order of [`ChunkAddress::children`].
        children: Box<[QuadNode; 4]>,
    },
}

impl QuadNode {
    /// The chunk that it stands for.
    pub fn address(&self) -> ChunkAddress {
        match self {
            Self::Leaf { address } | Self::Branch { address, .. } => *address,
        }
    }

    /// Whether it is whole.
    pub fn is_leaf(&self) -> bool {
        matches!(self, Self::Leaf { .. })
    }

    /// Turns a leaf into a branch of four leaves.
    ///
    /// # Panics
    /// On a branch, or at level 0; see [`Self::try_subdivide`].
    pub fn subdivide(&mut self) {
        assert!(self.try_subdivide(), "{:?} is a branch already, or at level 0", self.address());
    }

    /// As [`Self::subdivide`], but returns whether it could.
    #[must_use]
    pub fn try_subdivide(&mut self) -> bool {
        let address = self.address();
        let Some(quarters) = address.children().filter(|_| self.is_leaf()) else { return false };
        *self = Self::Branch {
            address,
            children: Box::new(quarters.map(|address| Self::Leaf { address })),
        };
        true
    }

    /// Turns a branch into a leaf, however deep it is. It does nothing to a leaf.
    pub fn merge(&mut self) {
        *self = Self::Leaf { address: self.address() };
    }

    /// The leaf that holds a place. One on a split line belongs to the higher side, and one
    /// outside this node to the nearest leaf.
    pub fn find_leaf(&self, u: f64, v: f64) -> ChunkAddress {
        let Self::Branch { address, children } = self else { return self.address() };
        let (u_min, v_min, u_max, v_max) = address.uv_bounds();
        children
            [usize::from(u >= u_min.midpoint(u_max)) + 2 * usize::from(v >= v_min.midpoint(v_max))]
        .find_leaf(u, v)
    }

    /// The node with an address that lies in this node, or else the leaf that holds it.
    pub fn nearest(&self, target: ChunkAddress) -> &Self {
        match self {
            Self::Branch { address, children } if address.lod > target.lod => {
                children[child_toward(address, target)].nearest(target)
            }
            _ => self,
        }
    }

    /// The node with exactly this address.
    pub fn get_mut(&mut self, target: ChunkAddress) -> Option<&mut Self> {
        match self {
            _ if self.address() == target => Some(self),
            Self::Branch { address, children } if address.lod > target.lod => {
                children[child_toward(address, target)].get_mut(target)
            }
            _ => None,
        }
    }

    /// Every leaf, depth first.
    pub fn all_leaves(&self) -> Vec<ChunkAddress> {
        self.leaves().collect()
    }

    /// The leaves of one level.
    pub fn leaves_at_lod(&self, lod: u8) -> Vec<ChunkAddress> {
        self.iter_leaves_at_lod(lod).collect()
    }

    /// As [`Self::all_leaves`], without allocating.
    pub fn leaves(&self) -> Leaves<'_> {
        self.leaves_where(|_| true)
    }

    /// As [`Self::leaves_at_lod`], without allocating.
    pub fn iter_leaves_at_lod(&self, lod: u8) -> impl Iterator<Item = ChunkAddress> {
        self.leaves_where(move |address| address.lod >= lod).filter(move |leaf| leaf.lod == lod)
    }

    /// The leaves that touch one of its sides.
    pub(crate) fn leaves_along(&self, side: Side) -> impl Iterator<Item = ChunkAddress> {
        let edge = move |address: ChunkAddress| {
            ([address.x, address.y][side.axis()] + u32::from(side.is_max())) << address.lod
        };
        let own = edge(self.address());
        self.leaves_where(move |address| edge(address) == own)
    }

    /// The leaves that are reached through nodes that `enter` accepts, and are accepted too.
    pub fn leaves_where<F: FnMut(ChunkAddress) -> bool>(&self, enter: F) -> Leaves<'_, F> {
        let mut pending = [&[][..]; ChunkAddress::MAX_LOD as usize + 1];
        pending[0] = std::slice::from_ref(self);
        Leaves { pending, depth: 0, enter }
    }
}

fn child_toward(branch: &ChunkAddress, target: ChunkAddress) -> usize {
    let bit = |index: u32| (index >> (branch.lod - 1 - target.lod) & 1) as usize;
    bit(target.x) + 2 * bit(target.y)
}

/// The addresses of leaves, depth first.
#[derive(Clone, Debug)]
pub struct Leaves<'a, F = fn(ChunkAddress) -> bool> {
    /// At each depth, the siblings that are still to come.
    pending: [&'a [QuadNode]; ChunkAddress::MAX_LOD as usize + 1],
    depth: usize,
    enter: F,
}

impl<F: FnMut(ChunkAddress) -> bool> Iterator for Leaves<'_, F> {
    type Item = ChunkAddress;

    fn next(&mut self) -> Option<ChunkAddress> {
        loop {
            match self.pending[self.depth].split_off_first() {
                None => self.depth = self.depth.checked_sub(1)?,
                Some(node) if !(self.enter)(node.address()) => {}
                Some(QuadNode::Leaf { address }) => return Some(*address),
                Some(QuadNode::Branch { children, .. }) => {
                    self.depth += 1;
                    self.pending[self.depth] = &children[..];
                }
            }
        }
    }
}

/// The quadtree of one face.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FaceQuadtree {
    /// The face.
    pub face: CubeFace,
    /// The whole face.
    pub root: QuadNode,
}

impl FaceQuadtree {
    /// A tree of one leaf.
    pub fn new(face: CubeFace) -> Self {
        Self { face, root: QuadNode::Leaf { address: ChunkAddress::root(face) } }
    }

    /// See [`QuadNode::find_leaf`].
    pub fn find_leaf(&self, u: f64, v: f64) -> ChunkAddress {
        self.root.find_leaf(u, v)
    }

    /// See [`QuadNode::all_leaves`].
    pub fn all_leaves(&self) -> Vec<ChunkAddress> {
        self.root.all_leaves()
    }

    /// See [`QuadNode::leaves_at_lod`].
    pub fn leaves_at_lod(&self, lod: u8) -> Vec<ChunkAddress> {
        self.root.leaves_at_lod(lod)
    }
}
