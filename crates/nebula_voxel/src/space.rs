//! Every coordinate space. Directions and displacements are plain vectors in world metres.

use crate::Error;
use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};
use std::ops::{Add, Sub};

/// A position in the world, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WorldPoint(pub DVec3);

/// A position in a grid, in cells: cell (0, 0, 0) spans 0 to 1 on each axis. Y is up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GridPoint(pub DVec3);

/// A position in a [`Cube`](crate::Cube), which spans 0 to 1 on each axis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LocalPoint(pub DVec3);

/// One cell of a grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cell(pub IVec3);

/// A place on a planet, in degrees. +Y is north, longitude 0 is +X, and 90° east is −Z.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LatLon {
    /// North of the equator.
    pub latitude: f64,
    /// East of longitude 0.
    pub longitude: f64,
}

/// A box along the world's axes, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WorldBox {
    /// The low corner.
    pub min: DVec3,
    /// The high corner.
    pub max: DVec3,
}

/// A side of a cell, named by the grid direction that it faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Face {
    NegX,
    PosX,
    NegY,
    PosY,
    NegZ,
    PosZ,
}

impl WorldPoint {
    /// The point at these coordinates.
    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self(DVec3::new(x, y, z))
    }
}

impl From<DVec3> for WorldPoint {
    fn from(metres: DVec3) -> Self {
        Self(metres)
    }
}

impl From<[f64; 3]> for WorldPoint {
    fn from(metres: [f64; 3]) -> Self {
        Self(metres.into())
    }
}

impl Add<DVec3> for WorldPoint {
    type Output = Self;
    fn add(self, displacement: DVec3) -> Self {
        Self(self.0 + displacement)
    }
}

impl Sub<DVec3> for WorldPoint {
    type Output = Self;
    fn sub(self, displacement: DVec3) -> Self {
        Self(self.0 - displacement)
    }
}

impl Sub for WorldPoint {
    type Output = DVec3;
    fn sub(self, other: Self) -> DVec3 {
        self.0 - other.0
    }
}

impl LatLon {
    /// The place at these degrees north and east.
    pub const fn new(latitude: f64, longitude: f64) -> Self {
        Self { latitude, longitude }
    }

    /// The place that a point is above or below.
    pub fn of(point: impl Into<WorldPoint>) -> Self {
        let DVec3 { x, y, z } = point.into().0;
        Self::new(
            libm::atan2(y, (x * x + z * z).sqrt()).to_degrees(),
            libm::atan2(-z, x).to_degrees(),
        )
    }

    /// The unit vector from the planet's centre through this place.
    pub fn to_direction(self) -> DVec3 {
        let [(up, out), (east, ahead)] =
            [self.latitude, self.longitude].map(|angle| libm::sincos(angle.to_radians()));
        DVec3::new(out * ahead, up, -out * east)
    }

    /// Checks that it is a place.
    ///
    /// # Errors
    /// If the latitude is beyond a pole, or the longitude is over a whole turn.
    pub fn check(self) -> Result<(), Error> {
        Error::unless(self.latitude.abs() <= 90.0, "latitude", "from -90 to 90", self.latitude)?;
        Error::unless(
            self.longitude.abs() <= 360.0,
            "longitude",
            "from -360 to 360",
            self.longitude,
        )
    }
}

impl GridPoint {
    /// The cell that holds this point. Far-off points give a cell outside every grid, with room
    /// left for arithmetic.
    #[inline]
    pub fn cell(self) -> Cell {
        const FAR: DVec3 = DVec3::splat((1 << 29) as f64);
        // `floor` is a library call on baseline x86-64.
        let point = self.0.max(-FAR).min(FAR);
        let whole = point.as_ivec3();
        Cell(whole - IVec3::from(whole.as_dvec3().cmpgt(point)))
    }
}

impl Cell {
    /// The cell at these coordinates.
    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self(IVec3::new(x, y, z))
    }

    /// The middle of the cell.
    pub fn center(self) -> GridPoint {
        GridPoint(self.0.as_dvec3() + 0.5)
    }
}

impl Add<IVec3> for Cell {
    type Output = Self;
    #[inline]
    fn add(self, steps: IVec3) -> Self {
        Self(self.0 + steps)
    }
}

impl WorldBox {
    /// The box between two corners.
    pub fn new(min: impl Into<WorldPoint>, max: impl Into<WorldPoint>) -> Self {
        Self { min: min.into().0, max: max.into().0 }
    }

    /// The box that reaches `half_extents` to each side of `center`.
    #[inline]
    pub fn around(center: impl Into<WorldPoint>, half_extents: DVec3) -> Self {
        let center = center.into().0;
        Self { min: center - half_extents, max: center + half_extents }
    }

    /// The smallest box that holds all the points.
    pub fn enclosing(points: impl IntoIterator<Item = DVec3>) -> Self {
        let nothing = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };
        points.into_iter().fold(nothing, |all, point| all.union(&Self { min: point, max: point }))
    }

    /// The middle of the box.
    #[inline]
    pub fn center(&self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    /// The length of each side.
    #[inline]
    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }

    /// The box with every side moved out by `margin`.
    #[inline]
    pub fn grown(&self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The box moved by `displacement`.
    #[inline]
    pub fn translated(&self, displacement: DVec3) -> Self {
        Self { min: self.min + displacement, max: self.max + displacement }
    }

    /// The smallest box that holds this one all along a move.
    #[inline]
    pub fn swept(&self, displacement: DVec3) -> Self {
        self.union(&self.translated(displacement))
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The part that lies in both, if they overlap or touch.
    #[inline]
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        min.cmple(max).all().then_some(Self { min, max })
    }

    /// Whether `other` lies wholly inside.
    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    /// The distance from `point` to the farthest corner.
    #[inline]
    pub fn reach_from(&self, point: DVec3) -> f64 {
        (self.max - point).max(point - self.min).length()
    }

    /// When a box that moves at `velocity` first touches this one; infinite if it never does.
    pub fn time_of_entry(&self, mover: &Self, velocity: DVec3) -> f64 {
        let (low, high) = (self.min - mover.max, self.max - mover.min);
        let (mut entry, mut exit) = (0.0, f64::INFINITY);
        for axis in 0..3 {
            if velocity[axis] != 0.0 {
                let (a, b) = (low[axis] / velocity[axis], high[axis] / velocity[axis]);
                (entry, exit) = (a.min(b).max(entry), a.max(b).min(exit));
            } else if low[axis] > 0.0 || high[axis] < 0.0 {
                return f64::INFINITY;
            }
        }
        if entry <= exit { entry } else { f64::INFINITY }
    }

    /// The shortest distance between the two boxes; 0 if they overlap.
    #[inline]
    pub fn distance(&self, other: &Self) -> f64 {
        (self.min - other.max).max(other.min - self.max).max(DVec3::ZERO).length()
    }
}

impl Face {
    /// All six, in the order of their discriminants.
    pub const ALL: [Self; 6] =
        [Self::NegX, Self::PosX, Self::NegY, Self::PosY, Self::NegZ, Self::PosZ];

    /// The face on one side of an axis.
    ///
    /// # Panics
    /// If `axis` is over 2.
    #[inline]
    pub const fn new(axis: usize, positive: bool) -> Self {
        Self::ALL[axis * 2 + positive as usize]
    }

    /// 0, 1 or 2 for X, Y or Z.
    #[inline]
    pub const fn axis(self) -> usize {
        self as usize / 2
    }

    /// Whether it faces toward higher coordinates.
    #[inline]
    pub const fn is_positive(self) -> bool {
        self as usize % 2 == 1
    }

    /// The face on the other side of the cell.
    #[inline]
    pub const fn opposite(self) -> Self {
        Self::new(self.axis(), !self.is_positive())
    }

    /// The step to the cell beyond this face.
    #[inline]
    pub const fn step(self) -> IVec3 {
        [IVec3::NEG_X, IVec3::X, IVec3::NEG_Y, IVec3::Y, IVec3::NEG_Z, IVec3::Z][self as usize]
    }

    /// The four corners of this face, counter-clockwise seen from outside. Corners of a box are
    /// numbered x + 2y + 4z.
    #[inline]
    pub const fn corners(self) -> [usize; 4] {
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]]
            [self as usize]
    }
}

/// The offset, 0 or 1 on each axis, of the corner or child numbered x + 2y + 4z.
#[inline]
pub(crate) const fn corner_offset(index: usize) -> IVec3 {
    IVec3::new(index as i32 & 1, index as i32 >> 1 & 1, index as i32 >> 2 & 1)
}
