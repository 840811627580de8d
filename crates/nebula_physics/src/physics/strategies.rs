//! The four ways for bodies to meet the terrain.

use super::meshes::{Form, Meshes, Streamer, Whole};
use super::{ColliderSettings, StrategyCollider, WorldCollider};
use crate::config::Loading;
use crate::{PhysicsConfig, Strategy};
use nebula_voxel::{Error, Terrain};

/// The default strategy. It reads the cells around each body and hands contacts to Rapier's solver,
/// so ground exists wherever a body is.
///
/// It puts its own query dispatcher in front of the world's, which goes on handling every other
/// pair. Resting bodies cost less if it goes into the world before any other collider. The only
/// geometry that it stores is a few triangles under each character.
pub type HybridOctreeCollider = StrategyCollider<{ Strategy::Hybrid as usize }>;

/// Keeps a [`VoxelTerrainCollider`](super::shapes::VoxelTerrainCollider) for each cluster of regions
/// around the bodies, and needs no custom dispatcher. Rays and point queries see all of the terrain.
pub type CompositeCollider = StrategyCollider<{ Strategy::Composite as usize }>;

/// Keeps a stock mesh for each chunk around the bodies. Rapier's queries see only those chunks.
pub type ChunkedCollider = StrategyCollider<{ Strategy::Chunked as usize }>;

/// Keeps the whole world as one stock mesh for each surface, which every edit rebuilds. A world that
/// is [too large](super::PhysicsError::TooLargeForOneMesh) is refused.
pub type MonolithicCollider = StrategyCollider<{ Strategy::Monolithic as usize }>;

fn around(terrain: &Terrain, loading: Loading, form: Form) -> Meshes {
    Meshes::Around(Box::new(Streamer::new(terrain, loading, form)))
}

impl HybridOctreeCollider {
    /// The strategy for `terrain`, not yet in any world.
    pub fn new(terrain: &Terrain) -> Self {
        Self::with_settings(terrain, ColliderSettings::default())
    }

    /// As [`Self::new`], with an origin, collision groups or user data.
    pub fn with_settings(terrain: &Terrain, settings: ColliderSettings) -> Self {
        let loading = Loading { side: 16, radius: 0.0, unload_delay: 10, cache_bytes: 1 << 20 };
        Self::with_meshes(terrain, settings, around(terrain, loading, Form::Footing))
    }
}

impl CompositeCollider {
    /// The strategy for `terrain`, not yet in any world, with the `chunked` and `composite` parts of
    /// `config`.
    ///
    /// # Errors
    /// If one of those is out of range.
    pub fn new(
        terrain: &Terrain,
        config: &PhysicsConfig,
        settings: ColliderSettings,
    ) -> Result<Self, Error> {
        let loading = config.chunked.loading(terrain.grid(), config.composite.side(terrain)?)?;
        Ok(Self::with_meshes(terrain, settings, around(terrain, loading, Form::Composite)))
    }
}

impl ChunkedCollider {
    /// The strategy for `terrain`, not yet in any world, with the `chunked` part of `config`.
    ///
    /// # Errors
    /// If that is out of range.
    pub fn new(
        terrain: &Terrain,
        config: &PhysicsConfig,
        settings: ColliderSettings,
    ) -> Result<Self, Error> {
        let loading = config.chunked.loading(terrain.grid(), None)?;
        Ok(Self::with_meshes(terrain, settings, around(terrain, loading, Form::Stock)))
    }
}

impl MonolithicCollider {
    /// The strategy for `terrain`, not yet in any world.
    pub fn new(terrain: &Terrain, settings: ColliderSettings) -> Self {
        Self::with_meshes(terrain, settings, Meshes::Whole(Box::new(Whole::new(terrain))))
    }
}

/// The strategy that `config` names, not yet in any world.
///
/// # Errors
/// If a value that it uses is out of range.
pub fn collider_for(
    terrain: &Terrain,
    config: &PhysicsConfig,
    settings: ColliderSettings,
) -> Result<Box<dyn WorldCollider>, Error> {
    Ok(match config.world_collision_strategy {
        Strategy::Hybrid => Box::new(HybridOctreeCollider::with_settings(terrain, settings)),
        Strategy::Composite => Box::new(CompositeCollider::new(terrain, config, settings)?),
        Strategy::Chunked => Box::new(ChunkedCollider::new(terrain, config, settings)?),
        Strategy::Monolithic => Box::new(MonolithicCollider::new(terrain, settings)),
    })
}
