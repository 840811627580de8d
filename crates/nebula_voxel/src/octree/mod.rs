//! The sparse octree that holds a terrain's edits, a patch, or the cells of a cube.
//!
//! A leaf inherits from what lies under the tree, is uniform, or is a brick with a mask of the cells
//! that it writes. Nodes are shared and copied on write.

mod branch;
mod combine;
mod downsample;
mod encoding;
mod leaf;
mod node;
mod overlay;
mod paint;
mod regions;

pub(crate) use branch::{Branch, ChildLoader, Location, Summary};
pub(crate) use encoding::{TreeRecord, from_checked_bytes, to_checked_bytes};
pub use encoding::{seal, unseal};
pub(crate) use node::{Identity, Node};
pub(crate) use paint::Stencil;
pub(crate) use regions::Coverage;

use crate::region::MAX_DEPTH;
use crate::{BrickCells, Cell, RegionBounds, brick};
use branch::Storage;
use glam::IVec3;
use node::{child_span, is_brick, level_of};

#[derive(Clone, Debug)]
pub(crate) struct Octree {
    root: Node,
    /// A power of two on a side. Its low corner or its middle is at the origin.
    span: RegionBounds,
}

impl Octree {
    /// The levels that the root of a centred tree can have.
    pub const CENTERED_LEVELS: std::ops::RangeInclusive<u8> = brick::LEVEL + 1..=MAX_DEPTH + 1;

    pub fn new(root: Node, span: RegionBounds) -> Self {
        Self { root, span }
    }

    /// An empty tree with its middle at the origin. It grows to hold what is written.
    pub fn centered() -> Self {
        Self::new(Node::Inherit, RegionBounds::centered(BrickCells::SIDE))
    }

    pub fn root(&self) -> &Node {
        &self.root
    }

    pub fn span(&self) -> RegionBounds {
        self.span
    }

    /// The root is 2^this cells wide.
    #[inline]
    pub fn level(&self) -> u8 {
        level_of(&self.span)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        matches!(self.root, Node::Inherit)
    }

    /// The box around the cells that are not air.
    pub fn extent(&self) -> RegionBounds {
        self.root.extent(self.span.size().x).translated(self.span.min.0)
    }

    /// Bytes held, with shared nodes counted once.
    pub fn memory_bytes(&self) -> usize {
        self.root.memory_bytes(&mut Default::default())
    }

    /// Doubles a centred tree until it encloses `region`.
    pub fn grow_around(&mut self, region: &RegionBounds) {
        while !self.span.encloses(region) {
            let children = std::array::from_fn(|index| {
                // Each old child becomes the innermost child of a new one.
                let mut inner = [const { Node::Inherit }; 8];
                inner[7 - index] = self.root.children().get(index).clone();
                Node::branch(&self.span, inner)
            });
            self.span = RegionBounds::centered(self.span.max.0.x * 2);
            self.root = Node::branch(&self.span, children);
        }
    }

    /// Makes the cells of `stencil` like those of `fill`, which is plain.
    pub fn paint(&mut self, stencil: &impl Stencil, fill: &Node) {
        self.root = paint::paint(&self.root, &self.span, stencil, fill);
    }

    /// Replaces a brick of a centred tree, which grows to hold it.
    pub fn set_brick(&mut self, place: &RegionBounds, leaf: Node) {
        self.grow_around(place);
        self.root = with_brick(&self.root, &self.span, place, &leaf);
    }

    /// Lends the node of `level` that holds `cell`, or a leaf above it, with that node's level.
    #[inline]
    pub fn with_node<T>(&self, cell: Cell, level: u8, read: impl FnOnce(&Node, u8) -> T) -> T {
        let mut pinned;
        let (mut node, mut node_level) = if self.is_empty() {
            (&Node::Inherit, MAX_DEPTH)
        } else if self.span.contains(cell) {
            (&self.root, self.level())
        } else {
            (&Node::Inherit, distance_level(cell))
        };
        let offset = cell.0.wrapping_sub(self.span.min.0);
        while let Node::Branch(branch) = node
            && node_level > level
        {
            node_level -= 1;
            let index = ((offset >> node_level) & 1).dot(IVec3::new(1, 2, 4)) as usize;
            node = match &branch.storage {
                Storage::Resident(children) => &children[index],
                Storage::Lazy(lazy) => &lazy.get()[index],
                Storage::Page(page) => {
                    let next = page.pin();
                    pinned = next;
                    pinned.get(index)
                }
            };
        }
        read(node, node_level)
    }

    /// Lends the leaf that holds `cell`.
    #[inline]
    pub fn with_leaf<T>(&self, cell: Cell, read: impl FnOnce(&Node) -> T) -> T {
        self.with_node(cell, brick::LEVEL, |leaf, _| read(leaf))
    }

    /// The leaf that holds `cell`, to keep.
    pub fn leaf(&self, cell: Cell) -> Node {
        self.with_leaf(cell, Node::clone)
    }
}

fn with_brick(node: &Node, span: &RegionBounds, place: &RegionBounds, leaf: &Node) -> Node {
    if is_brick(span) {
        return leaf.clone();
    }
    let old = node.children();
    let children = std::array::from_fn(|index| {
        let span = child_span(span, index);
        if span.encloses(place) {
            with_brick(old.get(index), &span, place, leaf)
        } else {
            old.get(index).clone()
        }
    });
    Node::branch(span, children)
}

/// The level of the widest octant that holds a cell and does not touch the origin.
#[inline]
pub(crate) fn distance_level(cell: Cell) -> u8 {
    (cell.0.max(!cell.0).max_element() | 1).ilog2() as u8
}
