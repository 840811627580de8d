//! The occupancy tree: where the source is solid, read with no lock and no hash.
//!
//! Each node has 4 × 4 × 4 children, so a step down takes two off the level. A child is filled in when a query
//! first reaches it: as uniform if the source can tell that, or else as a branch, or as a brick's solid cells.
//!
//! The tree only grows, so a reference into it holds for as long as it lives. When it is full it is replaced by
//! an empty one, which fills again from the cache of bricks.

use super::SolidBrick;
use super::base::{Base, Octant};
use super::solid_brick::index_among_64;
use crate::brick::{self, Mask};
use crate::octree::distance_level;
use crate::{Cell, RegionBounds};
use arc_swap::ArcSwap;
use glam::IVec3;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

/// Between a node and its children.
const LEVELS_PER_STEP: u8 = 2;

/// Wider octants may span several faces of a planet, so nothing is asked of them.
const TOP_LEVEL: u8 = 24;

/// A cursor starts from the last node of this level that it passed, if the cell is in that.
const CACHED_LEVEL: u8 = 8;

type Children = [OnceLock<Entry>; 64];

enum Entry {
    /// As [`Occupancy::Uniform`].
    Uniform {
        is_solid: bool,
        level: u8,
    },
    Brick(Box<SolidBrick>),
    Branch(Box<Children>),
}

/// What is around a cell.
#[derive(Clone, Copy)]
pub(crate) enum Occupancy<'a> {
    /// All of the octant of this level around it is solid, or all is open.
    Uniform {
        is_solid: bool,
        level: u8,
    },
    Brick(&'a SolidBrick),
    /// The brick has to be read the slow way.
    Unknown,
}

impl Occupancy<'_> {
    #[inline]
    pub(super) fn no_wider_than(self, widest: u8) -> Self {
        match self {
            Self::Uniform { is_solid, level } => {
                Self::Uniform { is_solid, level: level.min(widest) }
            }
            other => other,
        }
    }
}

pub(super) struct OccupancyTree {
    /// Its children are of `level`, and lie around the origin.
    root: Children,
    level: u8,
    budget: usize,
    bytes: AtomicUsize,
}

fn unfilled() -> Children {
    [const { OnceLock::new() }; 64]
}

impl OccupancyTree {
    /// For a source that is open outside `cells`.
    pub fn new(cells: &RegionBounds, budget: usize) -> Self {
        let reach = cells.min.0.abs().max(cells.max.0.abs()).max_element().cast_unsigned();
        let mut level = brick::LEVEL;
        while reach > 2 << level {
            level += LEVELS_PER_STEP;
        }
        Self { root: unfilled(), level, budget, bytes: AtomicUsize::new(0) }
    }

    /// Lends the tree for one query, and then replaces it with an empty one if it is full.
    #[inline]
    pub fn lend<T>(holder: &ArcSwap<Self>, query: impl FnOnce(&Self) -> T) -> T {
        let tree = holder.load();
        let answer = query(&tree);
        if tree.is_full() {
            let empty = Self { root: unfilled(), bytes: AtomicUsize::new(0), ..**tree };
            holder.compare_and_swap(&tree, Arc::new(empty));
        }
        answer
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.bytes() > self.budget
    }

    /// Threads that miss at once each do the work, so that a source that panics or is slow holds nobody up.
    #[cold]
    fn fill<'a>(
        &self,
        solids: &impl Solids,
        slot: &'a OnceLock<Entry>,
        cell: Cell,
        level: u8,
    ) -> Option<&'a Entry> {
        if self.is_full() {
            return None;
        }
        let (entry, bytes) = match uniform_around(solids, cell, level) {
            Some((is_solid, level)) => (Entry::Uniform { is_solid, level }, 0),
            None if level == brick::LEVEL => {
                let brick = solids.solid_brick(cell);
                let bytes = size_of::<SolidBrick>() + brick.shell.memory_bytes();
                (Entry::Brick(Box::new(brick)), bytes)
            }
            None => (Entry::Branch(Box::new(unfilled())), size_of::<Children>()),
        };
        if slot.set(entry).is_ok() {
            self.bytes.fetch_add(bytes, Ordering::Relaxed);
        }
        slot.get()
    }
}

/// Reads one cell of the source after another, each near the last.
pub(super) struct SourceCursor<'a, S = Base> {
    solids: &'a S,
    tree: &'a OccupancyTree,
    /// The place and children of a node of [`CACHED_LEVEL`].
    cached: Option<(IVec3, &'a Children)>,
}

impl<'a, S: Solids> SourceCursor<'a, S> {
    #[inline]
    pub fn new(solids: &'a S, tree: &'a OccupancyTree) -> Self {
        Self { solids, tree, cached: None }
    }

    /// For a cell of the grid.
    #[inline(always)]
    pub fn at(&mut self, cell: Cell) -> Occupancy<'a> {
        let (mut children, mut level) = match self.cached {
            Some((place, children)) if place == cell.0 >> CACHED_LEVEL => {
                (children, CACHED_LEVEL - LEVELS_PER_STEP)
            }
            _ if distance_level(cell) > self.tree.level => {
                return Occupancy::Uniform { is_solid: false, level: distance_level(cell) };
            }
            _ => (&self.tree.root, self.tree.level),
        };
        loop {
            let slot = &children[index_among_64(cell.0 >> level)];
            match slot.get().or_else(|| self.tree.fill(self.solids, slot, cell, level)) {
                Some(Entry::Branch(inner)) => {
                    if level == CACHED_LEVEL {
                        self.cached = Some((cell.0 >> level, inner));
                    }
                    children = inner;
                    level -= LEVELS_PER_STEP;
                }
                Some(Entry::Brick(brick)) => return Occupancy::Brick(brick),
                Some(&Entry::Uniform { is_solid, level }) => {
                    return Occupancy::Uniform { is_solid, level };
                }
                None => return self.without_tree(cell, level),
            }
        }
    }

    /// Goes on down where the tree has no room to. It finds the same, so no ray depends on what is kept.
    #[cold]
    fn without_tree(&self, cell: Cell, level: u8) -> Occupancy<'a> {
        for level in (brick::LEVEL..=level).rev().step_by(LEVELS_PER_STEP.into()) {
            if let Some((is_solid, level)) = uniform_around(self.solids, cell, level) {
                return Occupancy::Uniform { is_solid, level };
            }
        }
        Occupancy::Unknown
    }
}

/// If the octant of `level` around `cell` is all solid or all open: which, and that level, or the next if the
/// same holds there.
fn uniform_around(solids: &impl Solids, cell: Cell, level: u8) -> Option<(bool, u8)> {
    let is_octant_solid =
        |level| (level <= TOP_LEVEL).then(|| solids.is_octant_solid(cell, level))?;
    let is_solid = is_octant_solid(level)?;
    let is_parent_alike = is_octant_solid(level + 1) == Some(is_solid);
    Some((is_solid, level + u8::from(is_parent_alike)))
}

/// The cells that a tree records.
pub(super) trait Solids {
    /// For the octant of `level` around `cell`. `None` if it may be some of each.
    fn is_octant_solid(&self, cell: Cell, level: u8) -> Option<bool>;

    /// Those of the brick around `cell`.
    fn solid_brick(&self, cell: Cell) -> SolidBrick;
}

/// The source's blocks.
impl Solids for Base {
    fn is_octant_solid(&self, cell: Cell, level: u8) -> Option<bool> {
        if level == brick::LEVEL {
            let brick = self.brick(cell);
            let is_solid = brick.solid() == Mask::FULL;
            return (is_solid || brick.solid() == Mask::EMPTY).then_some(is_solid);
        }
        let octant = Octant::around(cell, level);
        let is_solid = self.octant_content(octant).is_solid()?;
        // That content is of the grid's cells, and there is air over them.
        let has_sky = octant.cells().max.0.y > self.grid.layers().end;
        (!(is_solid && has_sky)).then_some(is_solid)
    }

    fn solid_brick(&self, cell: Cell) -> SolidBrick {
        SolidBrick::with_floors(self.brick(cell).solid().clone())
    }
}
