#![doc = include_str!("../README.md")]

pub use nebula_cubesphere as cubesphere;
pub use nebula_mesh as mesh;
pub use nebula_voxel::{
    BoxSweep, BrickCells, BrickDensities, Brush, BrushTool, Cell, Column, Cube, CubeBuilder, DVec3,
    Density, Edit, EditReport, EditShape, Error, Face, FaceInfo, Flooded, Georeference, Grid,
    GridPoint, HeightMap, IVec3, LatLon, Level, Material, MaterialId, MaterialShape, Materials,
    OriginMove, Patch, Planet, RayHit, Recipe, RegionBounds, Relief, Seeded, ShapePart, Smoothed,
    Snapshot, Source, Stamp, Survey, Terrain, TerrainBuilder, WorldBox, WorldPoint, glam,
};

#[cfg(feature = "io")]
pub use nebula_io as io;
#[cfg(feature = "f32")]
pub use nebula_physics::f32::{
    Character, ChunkedCollider, ColliderSettings, CompositeCollider, GroundCell,
    HybridOctreeCollider, MonolithicCollider, PhysicsError, RapierSets, RapierWorld, Stepper,
    TerrainContact, VoxelColliderBuilder, VoxelTerrainCollider, WorldCollider, collider_for,
    rapier, upright,
};
#[cfg(all(feature = "f32", feature = "rollback"))]
pub use nebula_physics::f32::{Checkpoint, RollbackError};
#[cfg(feature = "f64")]
pub use nebula_physics::f64;
#[cfg(any(feature = "f32", feature = "f64"))]
pub use nebula_physics::{
    CharacterSettings, ChunkedConfig, ColliderMetrics, CompositeConfig, PhysicsConfig, Precision,
    Strategy,
};

/// The names that most games use. None clashes with those of `rapier::prelude`.
pub mod prelude {
    pub use crate::{
        Brush, BrushTool, Cell, DVec3, Edit, Grid, LatLon, Level, Material, MaterialId, Materials,
        Patch, Planet, RegionBounds, Seeded, Snapshot, Source, Terrain, WorldPoint,
    };
    #[cfg(feature = "f32")]
    pub use crate::{Character, CharacterSettings, Stepper, WorldCollider};
}

/// The parts that glue for another engine is made of. A game needs none of them.
pub mod low_level {
    #[cfg(feature = "f32")]
    pub use nebula_physics::f32::{Burial, StrategyCollider, TerrainPartId, TerrainShape, shapes};
    #[cfg(any(feature = "f32", feature = "f64"))]
    pub use nebula_physics::regions;
    pub use nebula_voxel::{
        Change, ExactPlaces, F32_REACH, LocalPoint, MergedFace, Revision, Surface, Vertical, convex,
    };
}

/// Compiles and runs the examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/terrain.md")]
#[doc = include_str!("../../../docs/physics.md")]
#[doc = include_str!("../../../docs/planets.md")]
#[doc = include_str!("../../../docs/editing.md")]
#[doc = include_str!("../../../docs/smooth.md")]
#[doc = include_str!("../../../docs/multiplayer.md")]
#[doc = include_str!("../../../docs/strategies.md")]
#[doc = include_str!("../../../docs/characters.md")]
#[doc = include_str!("../../../docs/meshes.md")]
#[cfg_attr(feature = "io", doc = include_str!("../../../docs/saves.md"))]
#[doc = include_str!("../../../docs/getting-started.md")]
struct Manual;
