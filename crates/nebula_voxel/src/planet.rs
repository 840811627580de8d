//! Real planets to copy.

use crate::{Error, Grid};

/// The size and the pull of a planet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Planet {
    /// The mean radius in metres.
    pub radius: f64,
    /// In m/s² along up, at the radius.
    pub gravity: f64,
}

impl Planet {
    /// Earth.
    pub const EARTH: Self = Self { radius: 6_371_000.0, gravity: -9.81 };
    /// Mars.
    pub const MARS: Self = Self { radius: 3_389_500.0, gravity: -3.72 };
    /// The Moon.
    pub const MOON: Self = Self { radius: 1_737_400.0, gravity: -1.62 };

    /// The one of these three that has this radius.
    pub fn with_radius(radius: f64) -> Option<Self> {
        [Self::EARTH, Self::MARS, Self::MOON].into_iter().find(|planet| planet.radius == radius)
    }

    /// A grid of its size.
    ///
    /// # Errors
    /// As [`Grid::planet`].
    pub fn grid(&self, voxel_size: f64) -> Result<Grid, Error> {
        Grid::planet(self.radius, voxel_size)
    }
}
