//! Boxes of cells.

use crate::space::corner_offset;
use crate::{Cell, Face, GridPoint, LocalPoint};
use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};

/// The deepest octree is 2^this cells on a side, which leaves an `i32` room for arithmetic.
pub(crate) const MAX_DEPTH: u8 = 29;

/// A box of cells, from `min` up to but not including `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RegionBounds {
    /// The lowest cell.
    pub min: Cell,
    /// One past the highest cell on each axis.
    pub max: Cell,
}

impl RegionBounds {
    /// No cells.
    pub const EMPTY: Self = Self::centered(0);

    /// Every cell of every grid.
    pub const EVERYWHERE: Self = Self::centered(1 << 29);

    /// The cells from `min` up to but not including `max`.
    #[inline]
    pub fn new(min: impl Into<IVec3>, max: impl Into<IVec3>) -> Self {
        Self { min: Cell(min.into()), max: Cell(max.into()) }
    }

    /// One cell.
    #[inline]
    pub fn from_cell(cell: Cell) -> Self {
        Self::new(cell.0, cell.0 + 1)
    }

    /// The cells of `Cube::new(depth)` that a box in the cube's own space overlaps, or `None` if
    /// there are none.
    pub fn from_local_aabb(min: LocalPoint, max: LocalPoint, depth: u8) -> Option<Self> {
        let side = f64::from(1 << depth.min(MAX_DEPTH));
        let scaled = |point: LocalPoint| point.0.max(DVec3::ZERO).min(DVec3::ONE) * side;
        let region = Self::new(scaled(min).floor().as_ivec3(), scaled(max).ceil().as_ivec3());
        (min.0.cmple(max.0).all() && !region.is_empty()).then_some(region)
    }

    pub(crate) const fn centered(reach: i32) -> Self {
        Self { min: Cell(IVec3::splat(-reach)), max: Cell(IVec3::splat(reach)) }
    }

    /// The octree cell of side 2^`level` that holds `cell`.
    #[inline]
    pub(crate) fn octant(cell: Cell, level: u8) -> Self {
        let min = cell.0 >> level << level;
        Self::new(min, min + (1 << level))
    }

    /// Cells along each axis.
    #[inline]
    pub fn size(&self) -> IVec3 {
        self.max.0 - self.min.0
    }

    /// How many cells it has, if they are few enough to list.
    #[inline]
    pub(crate) fn volume(&self) -> usize {
        self.size().element_product() as usize
    }

    /// The place of one of its cells among [`Self::cells`].
    #[inline]
    pub(crate) fn index_of(&self, cell: Cell) -> usize {
        let (offset, size) = (cell.0 - self.min.0, self.size());
        ((offset.y * size.z + offset.z) * size.x + offset.x) as usize
    }

    /// Whether it holds no cell.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.max.0.cmple(self.min.0).any()
    }

    /// Whether `cell` lies inside.
    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        (self.min.0.cmple(cell.0) & cell.0.cmplt(self.max.0)).all()
    }

    /// Whether `other` lies wholly inside.
    #[inline]
    pub fn encloses(&self, other: &Self) -> bool {
        (self.min.0.cmple(other.min.0) & other.max.0.cmple(self.max.0)).all()
    }

    /// The cells in both, if there are any.
    #[inline]
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let both = Self::new(self.min.0.max(other.min.0), self.max.0.min(other.max.0));
        (!both.is_empty()).then_some(both)
    }

    /// The smallest region that holds the cells of both.
    pub fn union(&self, other: &Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => *other,
            (_, true) => *self,
            _ => Self::new(self.min.0.min(other.min.0), self.max.0.max(other.max.0)),
        }
    }

    /// The region with every side moved out by `cells`.
    #[inline]
    pub fn grown(&self, cells: i32) -> Self {
        Self::new(self.min.0 - cells, self.max.0 + cells)
    }

    /// The region moved by `steps`.
    #[inline]
    pub fn translated(&self, steps: IVec3) -> Self {
        Self { min: self.min + steps, max: self.max + steps }
    }

    /// The same columns, between other layers.
    #[inline]
    pub fn with_layers(&self, layers: std::ops::Range<i32>) -> Self {
        Self::new(self.min.0.with_y(layers.start), self.max.0.with_y(layers.end))
    }

    /// The corner numbered x + 2y + 4z.
    #[inline]
    pub fn corner(&self, index: usize) -> GridPoint {
        GridPoint((self.min.0 + self.size() * corner_offset(index)).as_dvec3())
    }

    /// Every cell, with X changing fastest, then Z, then Y.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let (min, max) = (self.min.0, self.max.0);
        std::iter::successors((!self.is_empty()).then_some(self.min), move |&Cell(cell)| {
            if cell.x + 1 < max.x {
                Some(Cell(cell + IVec3::X))
            } else if cell.z + 1 < max.z {
                Some(Cell::new(min.x, cell.y, cell.z + 1))
            } else {
                (cell.y + 1 < max.y).then(|| Cell(min.with_y(cell.y + 1)))
            }
        })
    }

    /// The cell of the region that is nearest to `cell`.
    #[inline]
    pub fn clamp(&self, cell: Cell) -> Cell {
        Cell(cell.0.max(self.min.0).min(self.max.0 - 1))
    }

    /// The outermost layer of cells on one side.
    pub fn side(&self, face: Face) -> Self {
        let (mut side, axis) = (*self, face.axis());
        if face.is_positive() {
            side.min.0[axis] = self.max.0[axis] - 1;
        } else {
            side.max.0[axis] = self.min.0[axis] + 1;
        }
        side
    }

    /// The octants of side 2^`level` that it overlaps.
    pub(crate) fn octants(&self, level: u8) -> impl Iterator<Item = Self> + use<> {
        Self::new(self.min.0 >> level, ((self.max.0 - 1) >> level) + 1)
            .cells()
            .map(move |index| Self::octant(Cell(index.0 << level), level))
    }

    /// Cuts the longest side, of two cells or more, at its coarsest octree boundary.
    pub(crate) fn split(&self) -> [Self; 2] {
        self.split_along(self.size().max_position())
    }

    /// Cuts it at the coarsest octree boundary that crosses it, unless that is finer than `side`,
    /// which is a power of two.
    pub(crate) fn split_at_multiples(&self, side: i32) -> Option<[Self; 2]> {
        let spread = (self.min.0 ^ (self.max.0 - 1)).as_uvec3();
        (spread.max_element() >= side as u32).then(|| self.split_along(spread.max_position()))
    }

    fn split_along(&self, axis: usize) -> [Self; 2] {
        let (first, last) = (self.min.0[axis], self.max.0[axis] - 1);
        let level = (first ^ last).cast_unsigned().ilog2();
        let cut = if first < 0 && last >= 0 { 0 } else { last >> level << level };
        let (mut low, mut high) = (*self, *self);
        low.max.0[axis] = cut;
        high.min.0[axis] = cut;
        [low, high]
    }
}
