//! The inner nodes of the octree, whose children may still be in a saved world.

use super::Node;
use crate::archive::Shelved;
use crate::space::corner_offset;
use crate::{MaterialId, RegionBounds};
use std::sync::{Arc, OnceLock};

pub(crate) struct Branch {
    children: Children,
    /// Cells that are not air.
    pub count: u128,
    pub topmost: MaterialId,
    extent: OnceLock<RegionBounds>,
}

enum Children {
    Here([Node; 8]),
    Shelved(Box<Shelved>),
}

impl Branch {
    pub(super) fn node(children: [Node; 8], count: u128, topmost: MaterialId) -> Node {
        Node::Branch(Arc::new(Self {
            children: Children::Here(children),
            count,
            topmost,
            extent: OnceLock::new(),
        }))
    }

    pub fn shelved(
        children: Shelved,
        count: u128,
        topmost: MaterialId,
        extent: RegionBounds,
    ) -> Node {
        let children = Children::Shelved(Box::new(children));
        Node::Branch(Arc::new(Self { children, count, topmost, extent: extent.into() }))
    }

    /// In the order x + 2y + 4z.
    #[inline]
    pub fn children(&self) -> &[Node; 8] {
        match &self.children {
            Children::Here(children) => children,
            Children::Shelved(shelved) => shelved.children(),
        }
    }

    pub(super) fn children_in_memory(&self) -> &[Node] {
        match &self.children {
            Children::Shelved(shelved) if shelved.loaded.get().is_none() => &[],
            _ => self.children(),
        }
    }

    /// As [`Node::extent`], measured once.
    pub(super) fn extent(&self, side: i32) -> RegionBounds {
        *self.extent.get_or_init(|| {
            let parts = self.children().iter().enumerate();
            parts.fold(RegionBounds::EMPTY, |all, (index, child)| {
                all.union(&child.extent(side / 2).translated(corner_offset(index) * (side / 2)))
            })
        })
    }
}

impl std::fmt::Debug for Branch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Branch").field("count", &self.count).finish_non_exhaustive()
    }
}
