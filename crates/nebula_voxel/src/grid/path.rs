//! The way that a ray takes through a grid.

use super::ON_PLANE;
use crate::{Cell, Face, GridPoint, RegionBounds};
use arrayvec::ArrayVec;
use glam::{DVec3, IVec3};

/// Work on a ray that is compiled for each kind of grid.
pub(crate) trait Tracer {
    type Output;
    fn follow(self, path: &impl RayPath) -> Self::Output;
}

/// Where a ray is in a cell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    /// In metres.
    pub distance: f64,
    pub cell: Cell,
    /// The face that it came in by, or `None` if it starts inside.
    pub face: Option<Face>,
}

/// The cells of the octant of `level` around some cell, from the layer `floor` up.
#[derive(Clone, Copy)]
pub(crate) struct Opening {
    pub level: u8,
    pub floor: i32,
}

impl Opening {
    #[inline(always)]
    pub fn whole(level: u8) -> Self {
        Self { level, floor: i32::MIN }
    }
}

pub(crate) trait RayPath {
    /// A [`Crossing`], in the form that is quickest to move on from.
    type Cursor: Copy;

    /// The first cell. A ray that runs in the plane between two cells has one for each side.
    fn starts(&self) -> ArrayVec<Crossing, 4>;

    fn cursor(&self, at: Crossing) -> Self::Cursor;

    fn crossing(&self, at: &Self::Cursor) -> Crossing;

    /// The first cell after an opening around that of `from`; `None` past the grid's end.
    fn leave(&self, opening: Opening, from: &Self::Cursor) -> Option<Self::Cursor>;
}

/// The cells that a ray is in at `point`, where it goes the way of `heading`, which is zero along
/// the axes that it keeps to. They may lie outside the grid.
pub(super) fn lanes(point: DVec3, heading: DVec3, distance: f64) -> impl Iterator<Item = Crossing> {
    let (low, high) = (GridPoint(point - ON_PLANE).cell().0, GridPoint(point + ON_PLANE).cell().0);
    let (on_plane, moves) = (low.cmpne(high), heading.cmpne(DVec3::ZERO));
    let cell = IVec3::select(heading.cmpge(DVec3::ZERO), high, low);
    let entry = [1, 0, 2].into_iter().find(|&axis| (on_plane & moves).test(axis));
    let face = entry.map(|axis| Face::new(axis, heading[axis] < 0.0));
    let cells = RegionBounds::new(IVec3::select(moves, cell, low), cell + 1).cells();
    cells.map(move |cell| Crossing { distance, cell, face }).take(4)
}
