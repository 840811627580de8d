//! The `[physics]` table of a scene, which games can embed in their own settings.

use nebula_voxel::Error;
use serde::{Deserialize, Serialize};

/// How a world is simulated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PhysicsConfig {
    /// In m/s² along up.
    pub gravity: f64,
    /// In seconds.
    pub timestep: f64,
    /// Which build of Rapier runs it.
    pub precision: Precision,
    /// How bodies meet the terrain.
    pub world_collision_strategy: Strategy,
}

impl Default for PhysicsConfig {
    fn default() -> Self {
        Self {
            gravity: -9.81,
            timestep: 1.0 / 60.0,
            precision: Precision::F64,
            world_collision_strategy: Strategy::Hybrid,
        }
    }
}

impl PhysicsConfig {
    /// Checks every value.
    ///
    /// # Errors
    /// For the first that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        Error::unless(self.gravity.abs() <= 1e6, "gravity", "from -1e6 to 1e6 m/s²", self.gravity)?;
        Error::unless(
            (1e-6..=1.0).contains(&self.timestep),
            "timestep",
            "from 1e-6 to 1 second",
            self.timestep,
        )
    }
}

/// A build of Rapier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// `rapier3d`.
    F32,
    /// `rapier3d-f64`.
    F64,
}

/// A way for bodies to meet the terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Strategy {
    /// Contacts straight from the cells.
    Hybrid,
}

impl std::str::FromStr for Strategy {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(name))
    }
}
