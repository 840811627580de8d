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

/// The offset, 0 or 1 on each axis, of the corner or child numbered x + 2y + 4z.
#[inline]
pub(crate) const fn corner_offset(index: usize) -> IVec3 {
    IVec3::new(index as i32 & 1, index as i32 >> 1 & 1, index as i32 >> 2 & 1)
}
