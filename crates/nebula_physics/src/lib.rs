//! Voxel terrain in a Rapier world.
//!
//! The types that touch Rapier exist once for each precision, in the modules that the `f32` and
//! `f64` features switch on.

// One source serves both precisions.
#![allow(clippy::duplicate_mod)]

mod character;
mod config;
mod metrics;

pub use character::CharacterSettings;
pub use config::{ChunkedConfig, CompositeConfig, PhysicsConfig, Precision, Strategy};
pub use metrics::ColliderMetrics;
pub use nebula_shapes::regions;

/// For `rapier3d`.
#[cfg(feature = "f32")]
#[path = "physics"]
pub mod f32 {
    pub use nebula_shapes::f32 as shapes;
    pub use rapier3d as rapier;
    #[path = "mod.rs"]
    mod physics;
    pub use physics::*;
}

/// For `rapier3d-f64`.
#[cfg(feature = "f64")]
#[path = "physics"]
pub mod f64 {
    pub use nebula_shapes::f64 as shapes;
    pub use rapier3d_f64 as rapier;
    #[path = "mod.rs"]
    mod physics;
    pub use physics::*;
}
