//! Voxel terrain as a Parry shape.
//!
//! A `TerrainShape` stores no geometry. The `TerrainDispatcher` answers contacts and queries for it
//! by reading the cells around the other shape. A `VoxelTerrainCollider` holds the triangles of some
//! [`regions`], and needs no dispatcher. All three exist once for each precision, in the modules that
//! the `f32` and `f64` features switch on.

// One source serves both precisions.
#![allow(clippy::duplicate_mod)]

#[cfg(any(feature = "f32", feature = "f64"))]
#[doc(hidden)]
pub mod areas;
#[cfg(any(feature = "f32", feature = "f64"))]
mod gjk;
#[cfg(any(feature = "f32", feature = "f64"))]
mod ledger;
pub mod regions;
#[cfg(any(feature = "f32", feature = "f64"))]
#[doc(hidden)]
pub mod rescue;

/// For `parry3d`.
#[cfg(feature = "f32")]
#[path = "shapes"]
pub mod f32 {
    pub use parry3d as parry;
    #[path = "mod.rs"]
    mod shapes;
    pub use shapes::*;
}

/// For `parry3d-f64`.
#[cfg(feature = "f64")]
#[path = "shapes"]
pub mod f64 {
    pub use parry3d_f64 as parry;
    #[path = "mod.rs"]
    mod shapes;
    pub use shapes::*;
}
