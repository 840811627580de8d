//! Everything that depends on Rapier's precision.

mod areas;
mod builder;
mod buried;
mod character;
mod contacts;
mod context;
mod dispatch;
mod error;
mod followed;
mod frame;
mod gravity;
mod ground;
mod meshes;
mod origin;
mod range;
mod refresh;
mod rescuer;
#[cfg(feature = "rollback")]
mod rollback;
mod settling;
mod stepper;
mod strategies;
mod workarounds;
mod world;
mod world_collider;

use super::{rapier, shapes};

pub use builder::VoxelColliderBuilder;
pub use character::{Character, upright};
pub use contacts::{GroundCell, TerrainContact};
pub use error::PhysicsError;
pub use ground::StrategyCollider;
#[cfg(feature = "rollback")]
pub use rollback::{Checkpoint, RollbackError};
pub use shapes::{Burial, TerrainPartId, TerrainShape, VoxelTerrainCollider};
pub use stepper::Stepper;
pub use strategies::{
    ChunkedCollider, CompositeCollider, HybridOctreeCollider, MonolithicCollider, collider_for,
};
pub use world::{RapierSets, RapierWorld};
pub use world_collider::{ColliderSettings, WorldCollider};
