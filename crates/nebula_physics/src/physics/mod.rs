//! Everything that depends on Rapier's precision.

mod dispatch;
mod error;
mod gravity;
mod hybrid;
mod origin;
mod range;
mod refresh;
mod stepper;
mod world;
mod world_collider;

use super::{rapier, shapes};

pub use error::PhysicsError;
pub use hybrid::HybridOctreeCollider;
pub use stepper::{OriginMove, Stepper};
pub use world::{RapierSets, RapierWorld};
pub use world_collider::{ColliderSettings, WorldCollider, collider_for};
