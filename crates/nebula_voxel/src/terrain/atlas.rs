//! Where the source is solid, as a tree that is read with no lock and no hash.
//!
//! It only grows, so a reference into it holds for as long as it lives. When it is full it is replaced by an
//! empty one, which fills again from the cache of bricks.

use super::base::{Base, Octant};
use crate::brick::{self, Mask};
use crate::grid::Opening;
use crate::{Cell, RegionBounds};
use glam::IVec3;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Wider octants may span several faces of a planet, so nothing is asked of them.
const TOP_LEVEL: u8 = 24;

/// A node of this level is remembered between looks.
const NEAR_LEVEL: u8 = 8;

/// 4 × 4 × 4 children.
type Children = [OnceLock<Entry>; 64];

enum Entry {
    /// All of the octant of this level around it is solid, or all is open.
    Plain {
        is_solid: bool,
        level: u8,
    },
    Brick(Box<Solids>),
    Branch(Box<Children>),
}

/// The solid cells of a brick.
pub(crate) struct Solids {
    /// A bit for each block of 4³ cells that has any.
    blocks: u64,
    /// For each 2 × 2 columns, by x + 8z: the layer above which all is open in the square around them that
    /// is 2, 4, 8 and 16 wide.
    floors: [[u8; 4]; 64],
    pub cells: Mask,
}

impl Solids {
    /// With no floors, which are not worth finding for one ray.
    pub fn new(cells: Mask) -> Self {
        Self { blocks: cells.blocks(), floors: [[16; 4]; 64], cells }
    }

    fn with_floors(cells: Mask) -> Self {
        let mut floors = [[0; 4]; 64];
        for z in 0..8 {
            let (mut seen, row) = (0_u16, &mut floors[8 * z..][..8]);
            for y in (0..16).rev() {
                let bits = cells.layer(y)[2 * z] | cells.layer(y)[2 * z + 1];
                let mut new = (bits | bits >> 1) & 0x5555 & !seen;
                seen |= new;
                while new != 0 {
                    row[new.trailing_zeros() as usize / 2][0] = y as u8 + 1;
                    new &= new - 1;
                }
            }
        }
        for level in 1..4 {
            let [x, z] = [1, 8].map(|stride| stride << (level - 1));
            for index in 0..64 {
                let four = [0, x, z, x | z].map(|other| floors[index ^ other][level - 1]);
                floors[index][level] = four.into_iter().fold(0, u8::max);
            }
        }
        Self { floors, ..Self::new(cells) }
    }

    /// An open box around `cell`, or `None` if it is solid.
    #[inline]
    pub fn opening(&self, cell: Cell) -> Option<Opening> {
        let IVec3 { x, y, z } = cell.0 & 15;
        let floors = self.floors[(x / 2 + z / 2 * 8) as usize];
        let level: u8 = floors.iter().map(|&floor| u8::from(y as u8 >= floor)).sum();
        match level.checked_sub(1) {
            Some(index) => Some(Opening {
                level,
                floor: cell.0.y - y + i32::from(floors[usize::from(index) & 3]),
            }),
            None => self.open_level(cell).map(Opening::whole),
        }
    }

    /// The level of an octant around `cell` that is all open, or `None` if it is solid.
    #[inline]
    fn open_level(&self, cell: Cell) -> Option<u8> {
        /// The blocks of the eighth of a brick that starts at block 0.
        const EIGHTH: u64 = 0x0033_0033;
        let block = index(cell.0 >> 2);
        if self.blocks >> block & 1 == 1 {
            return (!self.cells.get(cell)).then_some(0);
        }
        Some(2 + u8::from(self.blocks >> (block & 0b10_1010) & EIGHTH == 0))
    }
}

/// What is around a cell.
#[derive(Clone, Copy)]
pub(crate) enum Sight<'a> {
    Plain {
        is_solid: bool,
        level: u8,
    },
    Brick(&'a Solids),
    /// The brick has to be read the slow way.
    Unknown,
}

/// x + 4z + 16y, of the two lowest bits of each.
#[inline]
fn index(place: IVec3) -> usize {
    (place.x & 3 | (place.z & 3) << 2 | (place.y & 3) << 4) as usize
}

pub(crate) struct Atlas {
    /// Its children are of `level`, and lie around the origin.
    root: Children,
    level: u8,
    budget: usize,
    bytes: AtomicUsize,
}

fn unknown() -> Children {
    [const { OnceLock::new() }; 64]
}

impl Atlas {
    /// For a source that is open outside `cells`.
    pub fn new(cells: &RegionBounds, budget: usize) -> Self {
        let reach = cells.min.0.abs().max(cells.max.0.abs()).max_element().cast_unsigned();
        let level =
            (brick::LEVEL..).step_by(2).find(|level| reach <= 2 << level).unwrap_or_default();
        Self { root: unknown(), level, budget, bytes: AtomicUsize::new(0) }
    }

    /// An empty one for the same cells and budget.
    pub fn emptied(&self) -> Self {
        Self { root: unknown(), bytes: AtomicUsize::new(0), ..*self }
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.bytes.load(Ordering::Relaxed) > self.budget
    }

    /// Threads that miss at once each do the work, so that a source that panics or is slow holds nobody up.
    #[cold]
    fn fill<'a>(
        &self,
        base: &Base,
        slot: &'a OnceLock<Entry>,
        cell: Cell,
        level: u8,
    ) -> Option<&'a Entry> {
        if self.is_full() {
            return None;
        }
        let (entry, bytes) = match plain(base, cell, level) {
            Some((is_solid, level)) => (Entry::Plain { is_solid, level }, 0),
            None if level == brick::LEVEL => {
                let solids = Solids::with_floors(base.brick(cell).solid().clone());
                (Entry::Brick(Box::new(solids)), size_of::<Solids>())
            }
            None => (Entry::Branch(Box::new(unknown())), size_of::<Children>()),
        };
        if slot.set(entry).is_ok() {
            self.bytes.fetch_add(bytes, Ordering::Relaxed);
        }
        slot.get()
    }
}

/// Looks at one cell after another, each near the last.
pub(crate) struct Scout<'a> {
    base: &'a Base,
    atlas: &'a Atlas,
    /// A node of [`NEAR_LEVEL`], and which.
    near: Option<(IVec3, &'a Children)>,
}

impl<'a> Scout<'a> {
    #[inline]
    pub(super) fn new(base: &'a Base, atlas: &'a Atlas) -> Self {
        Self { base, atlas, near: None }
    }

    /// For a cell of the grid.
    #[inline(always)]
    pub fn look(&mut self, cell: Cell) -> Sight<'a> {
        let (mut children, mut level) = match self.near {
            Some((place, children)) if place == cell.0 >> NEAR_LEVEL => (children, NEAR_LEVEL - 2),
            _ => match distance_level(cell) {
                level if level > self.atlas.level => {
                    return Sight::Plain { is_solid: false, level };
                }
                _ => (&self.atlas.root, self.atlas.level),
            },
        };
        loop {
            let slot = &children[index(cell.0 >> level)];
            match slot.get().or_else(|| self.atlas.fill(self.base, slot, cell, level)) {
                Some(Entry::Branch(inner)) => {
                    self.near = if level == NEAR_LEVEL {
                        Some((cell.0 >> level, inner))
                    } else {
                        self.near
                    };
                    (children, level) = (inner, level - 2);
                }
                Some(Entry::Brick(solids)) => return Sight::Brick(solids),
                Some(&Entry::Plain { is_solid, level }) => return Sight::Plain { is_solid, level },
                None => return self.look_past(cell, level),
            }
        }
    }

    /// Goes on down where the atlas has no room to. It sees the same, so no ray depends on what is kept.
    #[cold]
    fn look_past(&self, cell: Cell, level: u8) -> Sight<'a> {
        let found = (brick::LEVEL..level + 1)
            .rev()
            .step_by(2)
            .find_map(|level| plain(self.base, cell, level));
        found.map_or(Sight::Unknown, |(is_solid, level)| Sight::Plain { is_solid, level })
    }
}

/// If the octant of `level` around `cell` is all solid or all open: which, and that level or the next if the
/// same holds there.
fn plain(base: &Base, cell: Cell, level: u8) -> Option<(bool, u8)> {
    let at = |level| match level {
        brick::LEVEL => {
            let brick = base.brick(cell);
            let is_solid = brick.solid() == Mask::FULL;
            (is_solid || brick.solid() == Mask::EMPTY).then_some(is_solid)
        }
        _ if level > TOP_LEVEL => None,
        // Its content is that of the grid's cells, and there is air over them.
        _ => base.octant_content(Octant::around(cell, level)).is_solid().filter(|&is_solid| {
            !is_solid || RegionBounds::octant(cell, level).max.0.y <= base.grid.layers().end
        }),
    };
    at(level).map(|is_solid| (is_solid, level + u8::from(at(level + 1) == Some(is_solid))))
}

/// The level of the widest octant that holds a cell and does not touch the origin.
#[inline]
pub(crate) fn distance_level(cell: Cell) -> u8 {
    (cell.0.max(!cell.0).max_element() | 1).ilog2() as u8
}
