//! How far each cell lies inside the ground.

use super::{Mask, SIDE, VOLUME, slot};
use crate::{Cell, Error, MaterialId};
use glam::IVec3;
use serde::{Deserialize, Serialize};
use std::ops::{Index, IndexMut, Neg};

/// How far a cell's centre lies inside smooth ground, in cells. It is negative in the air.
///
/// It runs from −4 to 4, in steps of 1/2,000. It need not be a true distance: the height of the ground over the
/// centre will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "i16", into = "i16")]
pub struct Density(pub(crate) i16);

impl Density {
    /// Far outside.
    pub const EMPTY: Self = Self(-Self::FULL.0);
    /// Deep inside. The second difference of any three densities then fits 16 bits.
    pub const FULL: Self = Self(Self::RANGE as i16 * Self::PER_CELL as i16);

    /// The greatest density, in cells.
    pub(crate) const RANGE: i32 = 4;
    pub(crate) const PER_CELL: f64 = 2000.0;
    pub(crate) const ZERO: Self = Self(0);
    pub(crate) const NEARLY_FULL: Self = Self(Self::FULL.0 - 1);
    /// The least that is inside.
    pub(crate) const LEAST_INSIDE: Self = Self(1);

    /// The density `cells` inside the ground, or the nearest that there is.
    ///
    /// # Errors
    /// If it is NaN.
    pub fn new(cells: f64) -> Result<Self, Error> {
        Error::unless(!cells.is_nan(), "a density", "a number", cells)?;
        Ok(Self::of(cells))
    }

    #[inline]
    pub(crate) fn of(cells: f64) -> Self {
        let steps = cells.clamp(-f64::from(Self::RANGE), f64::from(Self::RANGE)) * Self::PER_CELL;
        Self((steps + 0.5f64.copysign(steps)) as i16)
    }

    /// Its value in cells.
    #[inline]
    pub fn cells(self) -> f64 {
        f64::from(self.0) / Self::PER_CELL
    }

    /// The density of a cell that was given only a material.
    pub fn implied_by(material: MaterialId) -> Self {
        if material == MaterialId::AIR { Self::EMPTY } else { Self::FULL }
    }

    /// How many signs are taken at once.
    pub(crate) const RUN: usize = 16;

    /// A bit for each that is inside.
    #[inline]
    pub(crate) fn signs_of(run: &[Self; Self::RUN]) -> u16 {
        (0..Self::RUN).fold(0, |bits, x| bits | u16::from(run[x].is_inside()) << x)
    }

    #[inline]
    pub(crate) fn is_inside(self) -> bool {
        self.0 > 0
    }
}

impl Neg for Density {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

/// For serde. A number out of range gives the nearest density.
#[doc(hidden)]
impl From<i16> for Density {
    fn from(steps: i16) -> Self {
        Self(steps).clamp(Self::EMPTY, Self::FULL)
    }
}

#[doc(hidden)]
impl From<Density> for i16 {
    fn from(density: Density) -> Self {
        density.0
    }
}

/// The densities of a brick of 16³ cells. Index it as [`BrickCells`](crate::BrickCells).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BrickDensities(pub(crate) [Density; VOLUME]);

impl BrickDensities {
    /// A brick of one density.
    pub fn filled(density: Density) -> Self {
        Self([density; VOLUME])
    }

    pub(crate) fn implied_by(filled: &Mask) -> Self {
        let mut densities = Self::filled(Density::EMPTY);
        for (row, bits) in densities.0.as_chunks_mut::<SIDE>().0.iter_mut().zip(filled.0) {
            *row = std::array::from_fn(|x| {
                if bits & (1 << x) != 0 { Density::FULL } else { Density::EMPTY }
            });
        }
        densities
    }

    pub(crate) fn inside(&self) -> Mask {
        let (rows, _) = self.0.as_chunks();
        Mask(std::array::from_fn(|row| Density::signs_of(&rows[row])))
    }

    /// Takes the `chosen` cells from another brick.
    pub(crate) fn copy_from(&mut self, other: &Self, chosen: &Mask) {
        let rows = self.0.as_chunks_mut::<SIDE>().0.iter_mut().zip(other.0.as_chunks::<SIDE>().0);
        for ((row, other), bits) in rows.zip(chosen.0).filter(|(_, bits)| *bits != 0) {
            *row = std::array::from_fn(|x| if bits & (1 << x) != 0 { other[x] } else { row[x] });
        }
    }

    /// From a cell to the end of its row along X.
    #[inline]
    pub(crate) fn row_from(&self, cell: IVec3) -> &[Density] {
        let start = slot(cell);
        &self.0[start..=start | (SIDE - 1)]
    }
}

impl Index<Cell> for BrickDensities {
    type Output = Density;
    #[inline]
    fn index(&self, cell: Cell) -> &Density {
        &self.0[slot(cell.0)]
    }
}

impl IndexMut<Cell> for BrickDensities {
    #[inline]
    fn index_mut(&mut self, cell: Cell) -> &mut Density {
        &mut self.0[slot(cell.0)]
    }
}
