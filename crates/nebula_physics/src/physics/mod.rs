//! Everything that depends on Rapier's precision.

mod dispatch;
mod hybrid;
mod refresh;
mod world;
mod world_collider;

use super::{rapier, shapes};

pub use hybrid::HybridOctreeCollider;
pub use world::{RapierSets, RapierWorld};
pub use world_collider::{ColliderSettings, WorldCollider, collider_for};
