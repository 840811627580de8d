//! Which area each exposed cell belongs to.

use super::{Area, AreaId};
use foldhash::HashMap;
use nebula_voxel::{BrickCells, Cell, IVec3, RegionBounds, Revision, Snapshot, WorldBox};
use smallvec::SmallVec;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

const SIDE: i32 = BrickCells::SIDE;

/// The areas of one terrain in one world. An [`AreaLoader`](super::AreaLoader) writes it between
/// steps, and contacts read it.
#[derive(Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct AreaMap {
    /// The terrain's own collider, whose version is 0 until there has been another area.
    pub(crate) root: Area,
    ownership: RwLock<Ownership>,
}

#[derive(Debug, Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Ownership {
    /// By [`brick_of`] their cells.
    pub(super) bricks: HashMap<IVec3, Brick>,
    /// Of the terrain, when the bricks were last brought up to date.
    pub revision: Revision,
}

#[derive(Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Brick {
    /// All of its solid cells have the first surface.
    Root,
    /// One for each surface among its exposed cells.
    Pieces(Vec<Piece>),
}

/// The exposed cells of one brick that have one surface.
#[derive(Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Piece {
    pub owner: AreaId,
    pub surface: usize,
    pub bounds: RegionBounds,
    /// A bit for each X, by Y and then Z.
    rows: Box<[[u16; SIDE as usize]; SIDE as usize]>,
}

/// How much of the ground in some place is one area's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Share {
    Nothing,
    Part,
    All,
}

/// An area's cells within a small box, copied out so that contacts need no look-up.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct OwnCells {
    within: RegionBounds,
    /// In the order of [`RegionBounds::cells`].
    bits: [u64; 4],
}

impl OwnCells {
    /// `None` for a cell outside its box.
    #[inline]
    pub fn has(&self, cell: Cell) -> Option<bool> {
        let index = self.within.contains(cell).then(|| self.index(cell))?;
        Some(self.bits[index / 64] >> (index % 64) & 1 == 1)
    }

    #[inline]
    fn index(&self, cell: Cell) -> usize {
        let (offset, size) = (cell.0 - self.within.min.0, self.within.size());
        ((offset.y * size.z + offset.z) * size.x + offset.x) as usize
    }
}

pub(super) fn brick_of(cell: Cell) -> IVec3 {
    cell.0 >> SIDE.ilog2()
}

/// The bricks that hold `cells`.
pub(super) fn bricks_of(cells: &RegionBounds) -> impl Iterator<Item = IVec3> + use<> {
    let last = brick_of(cells.clamp(cells.max));
    RegionBounds::new(brick_of(cells.min), last + 1).cells().map(|brick| brick.0)
}

impl Default for AreaMap {
    fn default() -> Self {
        Self { root: Area::new(AreaId::ROOT), ownership: RwLock::default() }
    }
}

impl AreaMap {
    /// Whether all the ground is the terrain's own collider's.
    #[inline]
    pub(crate) fn is_unused(&self) -> bool {
        self.root.version() == 0
    }

    pub(super) fn mark_used(&self) {
        if self.is_unused() {
            self.root.grow_to(WorldBox::EMPTY);
        }
    }

    pub(crate) fn read(&self) -> RwLockReadGuard<'_, Ownership> {
        self.ownership.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn write(&self) -> RwLockWriteGuard<'_, Ownership> {
        self.ownership.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes that every loaded brick is as the terrain has it at this revision of its timeline.
    pub fn set_current(&self, revision: Revision) {
        self.write().revision = revision;
    }

    /// The memory that it holds.
    pub fn memory_bytes(&self) -> usize {
        let ownership = self.read();
        let pieces: usize = ownership.bricks.values().map(|brick| brick.pieces().len()).sum();
        let piece_bytes = size_of::<Piece>() + (SIDE.pow(3) / 8) as usize;
        ownership.bricks.capacity() * size_of::<(IVec3, Brick)>() + pieces * piece_bytes
    }
}

impl Ownership {
    /// How much of the exposed ground in some boxes of cells is an area's, and whether every brick there
    /// is known.
    pub fn share(&self, area: AreaId, boxes: &[RegionBounds]) -> (Share, bool) {
        let mut owners = SmallVec::<[AreaId; 8]>::new();
        let mut is_known = true;
        let mut note = |owner| {
            if !owners.contains(&owner) {
                owners.push(owner);
            }
        };
        for cells in boxes {
            for brick in bricks_of(cells) {
                match self.bricks.get(&brick) {
                    Some(Brick::Pieces(pieces)) => {
                        let near = pieces.iter().filter(|piece| piece.has_any_of(cells));
                        near.for_each(|piece| note(piece.owner));
                    }
                    Some(Brick::Root) => note(AreaId::ROOT),
                    None => {
                        note(AreaId::ROOT);
                        is_known = false;
                    }
                }
            }
        }
        let share = match owners[..] {
            [only] if only == area => Share::All,
            _ if owners.contains(&area) => Share::Part,
            _ => Share::Nothing,
        };
        (share, is_known)
    }

    /// An area's cells in a box. `None` if the box is too large, or the map does not list them.
    pub fn own_cells(&self, area: AreaId, within: &RegionBounds) -> Option<OwnCells> {
        let mut own = OwnCells { within: *within, bits: [0; 4] };
        if within.size().as_dvec3().element_product() > (64 * own.bits.len()) as f64 {
            return None;
        }
        for brick in bricks_of(within) {
            let pieces = match self.bricks.get(&brick) {
                Some(Brick::Pieces(pieces)) => pieces,
                _ if area == AreaId::ROOT => return None,
                _ => continue,
            };
            for piece in pieces.iter().filter(|piece| piece.owner == area) {
                let both = piece.bounds.intersection(within).unwrap_or_default();
                for cell in both.cells().filter(|&cell| piece.has(cell)) {
                    let index = own.index(cell);
                    own.bits[index / 64] |= 1 << (index % 64);
                }
            }
        }
        Some(own)
    }

    /// Whether a cell is solid, and an area's. `terrain` is called only if the map cannot tell.
    #[inline]
    pub fn owns<T: std::ops::Deref<Target = Snapshot>>(
        &self,
        area: AreaId,
        cell: Cell,
        terrain: impl FnOnce() -> T,
    ) -> bool {
        match self.bricks.get(&brick_of(cell)) {
            Some(Brick::Pieces(pieces)) => {
                pieces.iter().any(|piece| piece.owner == area && piece.has(cell))
            }
            _ => area == AreaId::ROOT && terrain().is_solid(cell),
        }
    }
}

impl Brick {
    pub fn pieces(&self) -> &[Piece] {
        match self {
            Self::Root => &[],
            Self::Pieces(pieces) => pieces,
        }
    }
}

impl Piece {
    /// With no cells, and the terrain's own collider for its owner.
    pub fn new(surface: usize) -> Self {
        Self { owner: AreaId::ROOT, surface, bounds: RegionBounds::EMPTY, rows: Box::default() }
    }

    pub fn insert(&mut self, cell: Cell) {
        let offset = cell.0 & (SIDE - 1);
        self.rows[offset.y as usize][offset.z as usize] |= 1 << offset.x;
        self.bounds = self.bounds.union(&RegionBounds::from_cell(cell));
    }

    /// For a cell of its brick.
    #[inline]
    fn has(&self, cell: Cell) -> bool {
        let offset = cell.0 & (SIDE - 1);
        self.rows[offset.y as usize][offset.z as usize] >> offset.x & 1 == 1
    }

    #[inline]
    fn has_any_of(&self, cells: &RegionBounds) -> bool {
        let Some(both) = self.bounds.intersection(cells) else { return false };
        let start = (both.min.0 & (SIDE - 1)).as_uvec3();
        let size = both.size().as_uvec3();
        let along_x = u16::MAX >> (u16::BITS - size.x) << start.x;
        let layers = &self.rows[start.y as usize..][..size.y as usize];
        let mut rows = layers.iter().flat_map(|rows| &rows[start.z as usize..][..size.z as usize]);
        rows.any(|row| row & along_x != 0)
    }
}
