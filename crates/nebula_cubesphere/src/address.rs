//! The names of chunks.

use crate::{Corner, CubeFace, Side, Square};

/// A square of a face, 32 cells wide at its own level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ChunkAddress {
    /// The face.
    pub face: CubeFace,
    /// The level: 0 is finest, and [`Self::MAX_LOD`] is the whole face.
    pub lod: u8,
    /// Counted along u.
    pub x: u32,
    /// Counted along v.
    pub y: u32,
}

impl ChunkAddress {
    /// The level of a whole face.
    pub const MAX_LOD: u8 = 20;

    /// Cells along a side of a chunk.
    pub const CELLS: u32 = 32;

    /// The chunk at these coordinates.
    ///
    /// # Panics
    /// If there is none; see [`Self::try_new`].
    pub fn new(face: CubeFace, lod: u8, x: u32, y: u32) -> Self {
        Self::try_new(face, lod, x, y)
            .unwrap_or_else(|| panic!("there is no chunk ({x}, {y}) at level {lod}"))
    }

    /// The chunk at these coordinates, if `lod` is at most [`Self::MAX_LOD`] and both coordinates
    /// are below 2^(`MAX_LOD` − `lod`).
    pub fn try_new(face: CubeFace, lod: u8, x: u32, y: u32) -> Option<Self> {
        let address = Self { face, lod, x, y };
        (lod <= Self::MAX_LOD && x.max(y) < address.across()).then_some(address)
    }

    /// A whole face.
    pub const fn root(face: CubeFace) -> Self {
        Self { face, lod: Self::MAX_LOD, x: 0, y: 0 }
    }

    /// How many chunks of this level lie along a side of a face.
    pub const fn across(&self) -> u32 {
        1 << (Self::MAX_LOD - self.lod)
    }

    /// `(u_min, v_min, u_max, v_max)`.
    pub fn uv_bounds(&self) -> (f64, f64, f64, f64) {
        let share = |index: u32| f64::from(index) / f64::from(self.across());
        (share(self.x), share(self.y), share(self.x + 1), share(self.y + 1))
    }

    /// Its quarters, in the order (x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1); `None` at level 0.
    pub fn children(&self) -> Option<[Self; 4]> {
        let lod = self.lod.checked_sub(1)?;
        Some([0, 1, 2, 3].map(|index| Self {
            lod,
            x: 2 * self.x + index % 2,
            y: 2 * self.y + index / 2,
            ..*self
        }))
    }

    /// The chunk that it is a quarter of; `None` for a whole face.
    pub fn parent(&self) -> Option<Self> {
        self.ancestor(self.lod + 1)
    }

    /// The chunk of a level that holds it, which is itself at its own level.
    pub fn ancestor(&self, lod: u8) -> Option<Self> {
        let levels = lod.checked_sub(self.lod).filter(|_| lod <= Self::MAX_LOD)?;
        Some(Self { lod, x: self.x >> levels, y: self.y >> levels, ..*self })
    }

    /// The chunk of the same level beyond a side, which may be on another face.
    pub fn neighbor(&self, side: Side) -> Self {
        self.cross(side).0
    }

    /// [`Self::neighbor`], and its side that faces back.
    pub fn cross(&self, side: Side) -> (Self, Side) {
        let (Square { face, x, y }, back) =
            Square { face: self.face, x: self.x, y: self.y }.step(side, self.across());
        (Self { face, lod: self.lod, x, y }, back)
    }

    /// The chunk of the same level that shares only a corner with it. There is none at a corner of
    /// the cube, where three chunks meet.
    pub fn diagonal(&self, corner: Corner) -> Option<Self> {
        // The step that stays on the face goes first, so that the second needs no turning.
        let [a, b] = corner.sides();
        let mut steps =
            [(a, b), (b, a)].into_iter().map(|(first, second)| (self.neighbor(first), second));
        steps.find(|(next, _)| next.face == self.face).map(|(next, second)| next.neighbor(second))
    }

    /// Its part of level 0 that lies in a corner.
    pub(crate) fn finest_at(&self, corner: Corner) -> Self {
        let [at_u, at_v] = corner.sides().map(|side| u32::from(side.is_max()));
        let finest = |index: u32, at_max: u32| ((index + at_max) << self.lod) - at_max;
        Self { lod: 0, x: finest(self.x, at_u), y: finest(self.y, at_v), ..*self }
    }
}
