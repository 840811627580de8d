//! How far each cell lies inside the ground.

use super::{Mask, VOLUME, slot};
use crate::{Cell, MaterialId};
use serde::{Deserialize, Serialize};
use std::ops::{Index, IndexMut};

/// How far a cell's centre lies inside the ground. It is negative in the air.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Density(pub i8);

impl Density {
    /// Far outside.
    pub const EMPTY: Self = Self(-i8::MAX);
    /// Deep inside.
    pub const FULL: Self = Self(i8::MAX);

    /// The density of a cell that was given only a material.
    pub fn implied_by(material: MaterialId) -> Self {
        if material == MaterialId::AIR { Self::EMPTY } else { Self::FULL }
    }
}

/// The density channel of a brick.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Densities(pub(super) [Density; VOLUME]);

impl Densities {
    pub fn implied_by(filled: &Mask) -> Self {
        let mut densities = Self([Density::EMPTY; VOLUME]);
        filled.for_each(|cell| densities[cell] = Density::FULL);
        densities
    }
}

impl Index<Cell> for Densities {
    type Output = Density;
    fn index(&self, cell: Cell) -> &Density {
        &self.0[slot(cell.0)]
    }
}

impl IndexMut<Cell> for Densities {
    fn index_mut(&mut self, cell: Cell) -> &mut Density {
        &mut self.0[slot(cell.0)]
    }
}
