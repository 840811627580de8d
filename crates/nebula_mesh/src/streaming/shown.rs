//! What the caller has been told to draw.

use crate::{ChunkMesh, MeshKey};
use foldhash::HashMap;
use nebula_cubesphere::{ChunkAddress, Forest, QuadNode, Side};
use nebula_voxel::Grid;

/// What one update changed. Carry out all of it before the next frame: the removals, and then the
/// additions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshChanges {
    /// Meshes to draw no more.
    pub remove: Vec<MeshKey>,
    /// Meshes to draw from now on.
    pub add: Vec<ChunkMesh>,
}

impl MeshChanges {
    /// Whether nothing changed.
    pub fn is_empty(&self) -> bool {
        self.remove.is_empty() && self.add.is_empty()
    }
}

/// Chunks that cover the world exactly once, with neighbours within one level.
#[derive(Default)]
pub(super) struct Shown {
    pub forest: Forest,
    /// For each leaf, the slab and size of each of its meshes. Empty until the roots are in.
    meshes: HashMap<ChunkAddress, Vec<(Option<i32>, usize)>>,
    pub bytes: usize,
    pub changes: MeshChanges,
}

impl Shown {
    pub fn is_empty(&self) -> bool {
        self.meshes.is_empty()
    }

    pub fn bytes_of(&self, address: ChunkAddress) -> usize {
        self.meshes.get(&address).into_iter().flatten().map(|(_, bytes)| bytes).sum()
    }

    pub fn add(&mut self, address: ChunkAddress, meshes: Vec<ChunkMesh>) {
        self.bytes += super::requests::bytes_of(&meshes);
        self.meshes
            .entry(address)
            .or_default()
            .extend(meshes.iter().map(|mesh| (mesh.key.slab, mesh.memory_bytes())));
        self.changes.add.extend(meshes);
    }

    /// Replaces some slabs of a chunk, and its relief.
    pub fn replace(
        &mut self,
        address: ChunkAddress,
        slabs: &std::ops::Range<i32>,
        meshes: Vec<ChunkMesh>,
    ) {
        self.remove(address, |slab| slab.is_none_or(|slab| slabs.contains(&slab)));
        self.add(address, meshes);
    }

    /// Takes away those meshes of a chunk whose slabs are `chosen`.
    fn remove(&mut self, address: ChunkAddress, chosen: impl Fn(Option<i32>) -> bool) {
        for (slab, bytes) in self
            .meshes
            .get_mut(&address)
            .into_iter()
            .flat_map(|meshes| meshes.extract_if(.., |(slab, _)| chosen(*slab)))
        {
            self.bytes -= bytes;
            let key = MeshKey { address, slab };
            // The caller has not heard of one that was added in this same update.
            match self.changes.add.iter().position(|mesh| mesh.key == key) {
                Some(index) => _ = self.changes.add.swap_remove(index),
                None => self.changes.remove.push(key),
            }
        }
    }

    fn drop_chunk(&mut self, address: ChunkAddress) {
        self.remove(address, |_| true);
        self.meshes.remove(&address);
    }

    fn beside(grid: &Grid, address: ChunkAddress) -> impl Iterator<Item = ChunkAddress> {
        let next = Side::ALL.into_iter().map(move |side| address.neighbor(side));
        next.filter(move |next| grid.is_planet() || next.face == address.face)
    }

    /// Whether no neighbour of a leaf is coarser than it.
    pub fn may_split(&self, grid: &Grid, address: ChunkAddress) -> bool {
        Self::beside(grid, address).all(|next| self.forest.nearest(next).address() == next)
    }

    /// Whether no neighbour of a node's children is finer than they are.
    pub fn may_merge(&self, grid: &Grid, address: ChunkAddress) -> bool {
        let mut around =
            address.children().into_iter().flatten().flat_map(|child| Self::beside(grid, child));
        around.all(|next| self.forest.nearest(next).is_leaf())
    }

    /// The caller adds the meshes of the children.
    pub fn split(&mut self, address: ChunkAddress) {
        self.drop_chunk(address);
        self.forest.get_mut(address).into_iter().for_each(QuadNode::subdivide);
    }

    /// The caller adds the meshes of the node.
    pub fn merge(&mut self, address: ChunkAddress) {
        address.children().into_iter().flatten().for_each(|child| self.drop_chunk(child));
        self.forest.get_mut(address).into_iter().for_each(QuadNode::merge);
    }

    /// The leaves that are split in `wanted`, and the parents of four leaves that are not. Nothing of
    /// level `finest` counts as split.
    pub fn next_steps(&self, grid: &Grid, wanted: &Forest, finest: u8) -> [Vec<ChunkAddress>; 2] {
        fn compare(
            own: &QuadNode,
            wanted: Option<&QuadNode>,
            finest: u8,
            steps: &mut [Vec<ChunkAddress>; 2],
        ) {
            let wanted = wanted.filter(|node| node.address().lod > finest).and_then(|node| {
                if let QuadNode::Branch { children, .. } = node { Some(children) } else { None }
            });
            match (own, wanted) {
                (QuadNode::Leaf { address }, _) => steps[0].extend(wanted.map(|_| address)),
                (QuadNode::Branch { address, children }, None)
                    if children.iter().all(QuadNode::is_leaf) =>
                {
                    steps[1].push(*address)
                }
                (QuadNode::Branch { children, .. }, _) => (0..4).for_each(|index| {
                    compare(&children[index], wanted.map(|all| &all[index]), finest, steps)
                }),
            }
        }
        let mut steps = Default::default();
        for root in grid.faces().iter().map(|&face| ChunkAddress::root(face)) {
            compare(self.forest.nearest(root), Some(wanted.nearest(root)), finest, &mut steps);
        }
        steps
    }
}
