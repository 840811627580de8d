//! Octree nodes. A node knows neither its place nor its size: callers pass its `span`.

use super::Branch;
use crate::brick::{self, Brick, Mask};
use crate::space::corner_offset;
use crate::{BrickCells, Cell, MaterialId, Materials, RegionBounds};
use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

/// Always in its simplest form: a brick or branch never holds one material alone.
#[derive(Clone, Debug)]
pub(crate) enum Node {
    Uniform(MaterialId),
    Brick(Arc<Brick>),
    Branch(Arc<Branch>),
}

/// Equal for two nodes only if they hold the same cells. Valid while the node lives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Uniform(MaterialId),
    Address(usize),
}

pub(super) fn child_span(span: &RegionBounds, index: usize) -> RegionBounds {
    let half = span.size() / 2;
    let min = span.min.0 + half * corner_offset(index);
    RegionBounds::new(min, min + half)
}

pub(super) fn is_brick(span: &RegionBounds) -> bool {
    span.size().x == 1 << brick::LEVEL
}

impl Node {
    pub const AIR: Self = Self::Uniform(MaterialId::AIR);

    pub fn leaf(cells: &BrickCells) -> Self {
        Self::of_brick(Brick::pack(cells))
    }

    /// A leaf with the `chosen` cells set.
    pub(super) fn painted(&self, chosen: &Mask, material: MaterialId) -> Self {
        let only = match self {
            _ if chosen == Mask::EMPTY => return self.clone(),
            Self::Brick(brick) => brick.only_material(),
            Self::Uniform(MaterialId::AIR) => Some(material),
            uniform => Some(uniform.topmost()),
        };
        // One material over air is only a mask, and digs in untouched ground are all like that.
        match only {
            Some(only) if material == MaterialId::AIR => {
                Self::of_brick(Brick::of_mask(self.filled().edited(chosen, Mask::EMPTY), only))
            }
            Some(only) if material == only => {
                Self::of_brick(Brick::of_mask(self.filled().edited(Mask::EMPTY, chosen), only))
            }
            _ => {
                let mut cells = self.unpack();
                chosen.for_each(|cell| cells[cell] = material);
                Self::leaf(&cells)
            }
        }
    }

    fn of_brick(brick: Brick) -> Self {
        brick.uniform().map_or_else(|| Self::Brick(Arc::new(brick)), Self::Uniform)
    }

    pub(super) fn branch(span: &RegionBounds, children: [Self; 8]) -> Self {
        if let Self::Uniform(material) = children[0]
            && children.iter().all(|child| child.identity() == Identity::Uniform(material))
        {
            return Self::Uniform(material);
        }
        let count = children.iter().map(|child| child.count(&child_span(span, 0))).sum();
        let mut upper_first = [2, 3, 6, 7, 0, 1, 4, 5].into_iter().map(|i| children[i].topmost());
        let topmost = upper_first.find(|&id| id != MaterialId::AIR).unwrap_or_default();
        Branch::node(children, count, topmost)
    }

    /// A child of a node above brick level. A uniform node is its own child.
    pub fn child(&self, index: usize) -> &Self {
        match self {
            Self::Branch(branch) => &branch.children()[index],
            leaf => leaf,
        }
    }

    pub fn identity(&self) -> Identity {
        match self {
            Self::Uniform(material) => Identity::Uniform(*material),
            Self::Brick(brick) => Identity::Address(Arc::as_ptr(brick).addr()),
            Self::Branch(branch) => Identity::Address(Arc::as_ptr(branch).addr()),
        }
    }

    pub(super) fn count(&self, span: &RegionBounds) -> u128 {
        match self {
            Self::Uniform(MaterialId::AIR) => 0,
            Self::Uniform(_) => (span.size().x as u128).pow(3),
            Self::Brick(brick) => brick.count.into(),
            Self::Branch(branch) => branch.count,
        }
    }

    pub(super) fn topmost(&self) -> MaterialId {
        match self {
            Self::Uniform(material) => *material,
            Self::Brick(brick) => brick.topmost(),
            Self::Branch(branch) => branch.topmost,
        }
    }

    /// A cell of a leaf.
    #[inline]
    pub fn get(&self, cell: Cell) -> MaterialId {
        match self {
            Self::Brick(brick) => brick.get(cell),
            uniform => uniform.topmost(),
        }
    }

    /// The materials of a leaf. Air may be left out.
    pub fn palette(&self) -> &[MaterialId] {
        match self {
            Self::Uniform(material) => std::slice::from_ref(material),
            Self::Brick(brick) => &brick.palette,
            Self::Branch(_) => &[],
        }
    }

    /// The cells of a leaf.
    pub fn unpack(&self) -> BrickCells {
        match self {
            Self::Brick(brick) => brick.unpack(),
            uniform => BrickCells::filled(uniform.topmost()),
        }
    }

    /// The cells of a leaf that are not air.
    pub fn filled(&self) -> &Mask {
        match self {
            Self::Brick(brick) => &brick.filled,
            Self::Uniform(MaterialId::AIR) => Mask::EMPTY,
            _ => Mask::FULL,
        }
    }

    /// The cells of a leaf that things collide with.
    pub fn solid(&self, materials: &Materials) -> Cow<'_, Mask> {
        match self {
            Self::Brick(brick) => brick.solid(materials),
            uniform if materials.get(uniform.topmost()).solid => Cow::Borrowed(Mask::FULL),
            _ => Cow::Borrowed(Mask::EMPTY),
        }
    }

    pub(super) fn with_brick(&self, span: &RegionBounds, place: &RegionBounds, new: Self) -> Self {
        if is_brick(span) {
            return new;
        }
        let children = std::array::from_fn(|index| {
            let (child, span) = (self.child(index), child_span(span, index));
            if span.encloses(place) {
                child.with_brick(&span, place, new.clone())
            } else {
                child.clone()
            }
        });
        Self::branch(span, children)
    }

    /// This node in the middle of one twice as wide, with air around it.
    pub(super) fn doubled(&self, span: &RegionBounds) -> Self {
        let children = std::array::from_fn(|index| {
            let mut inner = [Self::AIR; 8];
            inner[7 - index] = self.child(index).clone();
            Self::branch(span, inner)
        });
        Self::branch(&span.grown(span.size().x / 2), children)
    }

    /// The one material in `region`. Branches narrower than `finest` are not opened, which keeps
    /// the cost level however much of the tree the region skirts.
    pub(super) fn uniform_in(
        &self,
        span: &RegionBounds,
        region: &RegionBounds,
        finest: i32,
    ) -> Option<MaterialId> {
        match self {
            Self::Uniform(material) => Some(*material),
            Self::Branch(branch) if span.size().x >= finest && !region.encloses(span) => {
                let mut parts = (0..8).filter_map(|index| {
                    let span = child_span(span, index);
                    span.intersection(region)?;
                    Some(branch.children()[index].uniform_in(&span, region, finest))
                });
                let first = parts.next()??;
                parts.all(|part| part == Some(first)).then_some(first)
            }
            _ => None,
        }
    }

    /// The box around the filled cells, from the low corner, if the node is `side` cells wide.
    pub fn extent(&self, side: i32) -> RegionBounds {
        match self {
            Self::Uniform(MaterialId::AIR) => RegionBounds::EMPTY,
            Self::Uniform(_) => RegionBounds::new([0; 3], [side; 3]),
            Self::Brick(brick) => brick.filled.bounds(),
            Self::Branch(branch) => branch.extent(side),
        }
    }

    /// A box around the filled cells of `region`. Nodes within it of `finest` cells or fewer count as full.
    pub(super) fn rough_extent_in(
        &self,
        span: &RegionBounds,
        region: &RegionBounds,
        finest: i32,
    ) -> RegionBounds {
        match (self, span.intersection(region)) {
            (Self::Uniform(MaterialId::AIR), _) | (_, None) => RegionBounds::EMPTY,
            (Self::Branch(branch), Some(part)) if span.size().x > finest || part != *span => (0..8)
                .fold(RegionBounds::EMPTY, |all, index| {
                    all.union(&branch.children()[index].rough_extent_in(
                        &child_span(span, index),
                        region,
                        finest,
                    ))
                }),
            (_, Some(part)) => part,
        }
    }

    pub(super) fn memory_bytes(&self, seen: &mut HashSet<Identity>) -> usize {
        match self {
            Self::Brick(brick) if seen.insert(self.identity()) => brick.memory_bytes(),
            Self::Branch(branch) if seen.insert(self.identity()) => {
                let children =
                    branch.children_in_memory().iter().map(|child| child.memory_bytes(seen));
                size_of::<Branch>() + children.sum::<usize>()
            }
            _ => 0,
        }
    }
}
