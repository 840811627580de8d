//! The `[physics]` table of a scene, which games can embed in their own settings.

use nebula_shapes::regions::ActiveRegionTracker;
use nebula_voxel::{Error, Grid, Terrain};
use serde::{Deserialize, Serialize};

/// The widest chunk or region is 2^this cells.
const MAX_LEVEL: u32 = 10;

/// How a world is simulated. The library reads the strategy and its settings; the first three fields are for
/// whoever makes and steps the Rapier world.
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
    /// For the `chunked` and `composite` strategies.
    pub chunked: ChunkedConfig,
    /// For the `composite` strategy alone.
    pub composite: CompositeConfig,
}

impl Default for PhysicsConfig {
    fn default() -> Self {
        Self {
            gravity: -9.81,
            timestep: 1.0 / 60.0,
            precision: Precision::F64,
            world_collision_strategy: Strategy::Hybrid,
            chunked: ChunkedConfig::default(),
            composite: CompositeConfig::default(),
        }
    }
}

impl PhysicsConfig {
    /// Checks every value, for a world on this terrain.
    ///
    /// # Errors
    /// For the first that is out of range.
    pub fn check(&self, terrain: &Terrain) -> Result<(), Error> {
        Error::unless(self.gravity.abs() <= 1e6, "gravity", "from -1e6 to 1e6 m/s²", self.gravity)?;
        Error::unless(
            (1e-6..=1.0).contains(&self.timestep),
            "timestep",
            "from 1e-6 to 1 second",
            self.timestep,
        )?;
        self.chunked.loading(terrain.grid(), self.composite.side(terrain)?).map(drop)
    }
}

/// How ground is loaded around bodies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ChunkedConfig {
    /// In metres, rounded to whole voxels. 16 voxels if it is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chunk_size: Option<f64>,
    /// In metres past a body's bounds and motion. 4 voxels if it is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub load_radius: Option<f64>,
    /// Steps that a chunk stays after the last body has left.
    pub unload_delay: u32,
    /// The memory for the faces of chunks, loaded or not. No result depends on it.
    pub cache_bytes: usize,
}

impl Default for ChunkedConfig {
    fn default() -> Self {
        Self { chunk_size: None, load_radius: None, unload_delay: 60, cache_bytes: 16 << 20 }
    }
}

/// A [`ChunkedConfig`] that suits a grid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Loading {
    /// In cells.
    pub side: i32,
    pub radius: f64,
    pub unload_delay: u32,
    pub cache_bytes: usize,
}

impl ChunkedConfig {
    /// The default chunk size, in voxels.
    pub const CHUNK_VOXELS: i32 = 16;

    /// The default load radius, in voxels.
    pub const RADIUS_VOXELS: f64 = 4.0;

    /// Workers make the chunks that a body will need within this many seconds.
    pub const LOOK_AHEAD: f64 = 0.5;

    /// `side`, in cells, replaces the chunk size.
    pub(crate) fn loading(&self, grid: &Grid, side: Option<i32>) -> Result<Loading, Error> {
        let cell = grid.voxel_size();
        let (size, radius) = (
            self.chunk_size.unwrap_or(f64::from(Self::CHUNK_VOXELS) * cell),
            self.load_radius.unwrap_or(Self::RADIUS_VOXELS * cell),
        );
        let fits = size > 0.0 && (size / cell).round() <= f64::from(1 << MAX_LEVEL);
        Error::unless(fits, "chunk_size", "positive and at most 1,024 voxels", size)?;
        let side = side.unwrap_or((size / cell).round().max(1.0) as i32);
        let across = 2.0 * radius / cell / f64::from(side) + 2.0;
        let fits = radius >= 0.0 && across.powi(3) <= ActiveRegionTracker::MAX_REGIONS as f64 / 8.0;
        Error::unless(fits, "load_radius", "from 0 to 24 times the chunk size", radius)?;
        Ok(Loading { side, radius, unload_delay: self.unload_delay, cache_bytes: self.cache_bytes })
    }
}

/// How the `composite` strategy cuts the world into regions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CompositeConfig {
    /// How many times the smallest octree cell that is as wide as the terrain is halved to give a
    /// region. If it is left out, regions have the [chunk size](ChunkedConfig::chunk_size).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region_depth: Option<u8>,
}

impl CompositeConfig {
    /// The width of a region in cells, if a depth is set.
    pub(crate) fn side(&self, terrain: &Terrain) -> Result<Option<i32>, Error> {
        let Some(depth) = self.region_depth.map(u32::from) else { return Ok(None) };
        let widest = terrain.snapshot().extent().map(|cells| cells.size().max_element()).max();
        let root = (widest.unwrap_or(1 << 25) as u32).next_power_of_two().ilog2();
        let least = root.saturating_sub(MAX_LEVEL);
        let value = format_args!("{depth}: from {least} to {root} in a world 2^{root} voxels wide");
        Error::unless(
            (least..=root).contains(&depth),
            "region_depth",
            "one that gives regions of 1 to 1,024 voxels",
            value,
        )?;
        Ok(Some(1 << (root - depth)))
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
pub enum Strategy {
    /// Contacts straight from the cells.
    Hybrid,
    /// Composite shapes around the bodies, which need no custom dispatcher.
    Composite,
    /// A stock mesh for each chunk around the bodies.
    Chunked,
    /// One stock mesh for the whole world.
    Monolithic,
}

impl Strategy {
    /// All four, the default first.
    pub const ALL: [Self; 4] = [Self::Hybrid, Self::Composite, Self::Chunked, Self::Monolithic];

    /// What scene files call it.
    pub fn name(self) -> &'static str {
        ["hybrid", "composite", "chunked", "monolithic"][self as usize]
    }
}

impl std::str::FromStr for Strategy {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(name))
    }
}
