#![doc = include_str!("../README.md")]

pub use nebula_cubesphere as cubesphere;
pub use nebula_mesh as mesh;
pub use nebula_voxel::{
    BoxSweep, BrickCells, Cell, Change, Column, Cube, CubeBuilder, DVec3, Density, Edit,
    EditReport, EditShape, Error, ExactPlaces, F32_REACH, Face, FaceInfo, Flooded, Georeference,
    Grid, GridPoint, HeightMap, IVec3, LatLon, Level, LocalPoint, Material, MaterialId, Materials,
    MergedFace, OriginMove, Patch, Planet, RayHit, Recipe, RegionBounds, Relief, Revision, Seeded,
    Snapshot, Source, Stamp, Surface, Survey, Terrain, TerrainBuilder, Vertical, WorldBox,
    WorldPoint, convex, glam,
};

#[cfg(feature = "io")]
pub use nebula_io as io;
#[cfg(feature = "f32")]
pub use nebula_physics::f32::*;
#[cfg(feature = "f64")]
pub use nebula_physics::f64;
#[cfg(any(feature = "f32", feature = "f64"))]
pub use nebula_physics::{
    CharacterSettings, ChunkedConfig, ColliderMetrics, CompositeConfig, PhysicsConfig, Precision,
    Strategy, regions,
};

/// Compiles and runs the examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/terrain.md")]
#[doc = include_str!("../../../docs/physics.md")]
#[doc = include_str!("../../../docs/planets.md")]
#[doc = include_str!("../../../docs/editing.md")]
#[doc = include_str!("../../../docs/multiplayer.md")]
#[doc = include_str!("../../../docs/strategies.md")]
#[doc = include_str!("../../../docs/characters.md")]
#[doc = include_str!("../../../docs/meshes.md")]
#[cfg_attr(feature = "io", doc = include_str!("../../../docs/saves.md"))]
#[doc = include_str!("../../../docs/getting-started.md")]
struct Manual;
