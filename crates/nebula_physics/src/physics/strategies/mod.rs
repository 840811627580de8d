//! The four ways for bodies to meet the terrain.

mod chunked;
mod composite;
mod hybrid;
mod monolithic;

pub use chunked::ChunkedCollider;
pub use composite::CompositeCollider;
pub use hybrid::HybridOctreeCollider;
pub use monolithic::MonolithicCollider;

use super::buried::unbury_edited;
use super::context::UpdateContext;
use super::ground::{CacheSettings, GroundStrategy, StrategyCollider};
use super::meshes::{Clusters, Form, Streamer, Whole};
use super::{ColliderSettings, PhysicsError, WorldCollider, rapier, shapes};
use crate::config::Loading;
use crate::{PhysicsConfig, Strategy};
use nebula_voxel::{Error, Terrain};

impl From<Loading> for CacheSettings {
    fn from(loading: Loading) -> Self {
        Self { side: loading.side, bytes: loading.cache_bytes }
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
