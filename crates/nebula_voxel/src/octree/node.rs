//! Octree nodes. A node knows neither its place nor its size: callers pass its `span`.

use super::branch::{Branch, Children, Summary};
use crate::brick::{self, Brick};
use crate::space::corner_offset;
use crate::{MaterialId, RegionBounds};
use std::collections::HashSet;
use std::sync::Arc;

/// Always in its simplest form: no brick or branch could be a uniform node, or one that inherits.
#[derive(Clone, Debug)]
pub(crate) enum Node {
    /// No cell is written. Whatever lies under the tree shows: the source, or else air.
    Inherit,
    /// Every cell is written with one material, which may be air.
    Uniform(MaterialId),
    Brick(Arc<Brick>),
    Branch(Arc<Branch>),
}

/// Equal for two nodes only if they hold the same cells. Valid while the node lives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Inherit,
    Uniform(MaterialId),
    Address(usize),
}

/// The indices of a branch's children, with the upper four first.
const UPPER_FIRST: [usize; 8] = [2, 3, 6, 7, 0, 1, 4, 5];

#[inline]
pub(super) fn child_span(span: &RegionBounds, index: usize) -> RegionBounds {
    let half = span.size() / 2;
    let min = span.min.0 + half * corner_offset(index);
    RegionBounds::new(min, min + half)
}

pub(super) fn is_brick(span: &RegionBounds) -> bool {
    span.size().x == 1 << brick::LEVEL
}

pub(super) fn level_of(span: &RegionBounds) -> u8 {
    span.size().x.ilog2() as u8
}

impl Node {
    pub(super) fn branch(span: &RegionBounds, children: [Self; 8]) -> Self {
        Self::branch_at(level_of(span), children)
    }

    /// A node that is 2^`level` cells wide.
    pub fn branch_at(level: u8, children: [Self; 8]) -> Self {
        let first = &children[0];
        if first.is_plain() && children.iter().all(|child| child.is_same(first)) {
            return first.clone();
        }
        let mut summary = Summary::default();
        for index in UPPER_FIRST {
            let child = &children[index];
            if matches!(child, Self::Inherit) {
                continue;
            }
            summary.filled += child.filled_count(level - 1);
            summary.written += child.written_count(level - 1);
            if summary.topmost == MaterialId::AIR {
                summary.topmost = child.topmost();
            }
        }
        Self::Branch(Arc::new(Branch::new(level, summary, children)))
    }

    /// Whether all its cells are alike.
    #[inline]
    pub fn is_plain(&self) -> bool {
        matches!(self, Self::Inherit | Self::Uniform(_))
    }

    /// For a node above brick level. A plain node is its own child.
    #[inline]
    pub fn children(&self) -> Children<'_> {
        match self {
            Self::Branch(branch) => branch.children(),
            plain => Children::Alike(plain),
        }
    }

    #[inline]
    pub fn identity(&self) -> Identity {
        match self {
            Self::Inherit => Identity::Inherit,
            Self::Uniform(material) => Identity::Uniform(*material),
            Self::Brick(brick) => Identity::Address(Arc::as_ptr(brick).addr()),
            Self::Branch(branch) => Identity::Address(Arc::as_ptr(branch).addr()),
        }
    }

    /// Whether they are one node. Two that are not may still hold the same cells.
    #[inline]
    pub fn is_same(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }

    /// The number of cells that are not air, if it is 2^`level` wide.
    #[inline]
    pub fn filled_count(&self, level: u8) -> u128 {
        match self {
            Self::Inherit | Self::Uniform(MaterialId::AIR) => 0,
            Self::Uniform(_) => 1 << (3 * level),
            Self::Brick(brick) => brick.count.into(),
            Self::Branch(branch) => branch.summary.filled,
        }
    }

    /// The number of cells that are written, if it is 2^`level` wide.
    #[inline]
    pub fn written_count(&self, level: u8) -> u128 {
        match self {
            Self::Inherit => 0,
            Self::Uniform(_) => 1 << (3 * level),
            Self::Brick(brick) => brick.written_count.into(),
            Self::Branch(branch) => branch.summary.written,
        }
    }

    /// The material of a highest filled cell: what it looks like from afar.
    #[inline]
    pub fn topmost(&self) -> MaterialId {
        match self {
            Self::Inherit => MaterialId::AIR,
            Self::Uniform(material) => *material,
            Self::Brick(brick) if brick.count == 0 => MaterialId::AIR,
            Self::Brick(brick) => brick.topmost(),
            Self::Branch(branch) => branch.summary.topmost,
        }
    }

    /// The box around the filled cells, from the low corner, if the node is `side` cells wide.
    pub fn extent(&self, side: i32) -> RegionBounds {
        match self {
            Self::Inherit | Self::Uniform(MaterialId::AIR) => RegionBounds::EMPTY,
            Self::Uniform(_) => RegionBounds::new([0; 3], [side; 3]),
            Self::Brick(brick) if brick.count == 0 => RegionBounds::EMPTY,
            Self::Brick(brick) => brick.filled.bounds(),
            Self::Branch(branch) => branch.extent(side),
        }
    }

    /// Bytes held, without those of its children.
    pub fn own_bytes(&self) -> usize {
        match self {
            Self::Brick(brick) => brick.memory_bytes(),
            Self::Branch(branch) => branch.own_bytes(),
            _ => 0,
        }
    }

    /// Bytes held by it and by those of its descendants that are in memory and not yet `seen`.
    pub(super) fn memory_bytes(&self, seen: &mut HashSet<Identity>) -> usize {
        if !seen.insert(self.identity()) {
            return 0;
        }
        let mut bytes = self.own_bytes();
        if let Self::Branch(branch) = self
            && branch.is_loaded()
        {
            let children = branch.children();
            bytes += children.iter().map(|child| child.memory_bytes(seen)).sum::<usize>();
        }
        bytes
    }
}
