//! Diggable voxel terrain, with no physics engine and no files.
//!
//! A [`Terrain`] is a [`Grid`], which places cells in space, a [`Source`], which says what they
//! hold, and the [`Edit`]s made since.
//!
//! ```
//! use nebula_voxel::{DVec3, Edit, Grid, MaterialId, Seeded, Terrain};
//!
//! let terrain = Terrain::new(Grid::flat(1.0)?, Seeded::new(7));
//! let hit = terrain.cast_ray([0.5, 500.0, 0.5], DVec3::NEG_Y, 1000.0).unwrap();
//! terrain.apply(&Edit::sphere(hit.point, 4.0, MaterialId::AIR))?;
//! assert_eq!(terrain.material_at(hit.point), MaterialId::AIR);
//! # Ok::<(), nebula_voxel::Error>(())
//! ```

mod archive;
mod boxes;
mod brick;
mod content;
pub mod convex;
mod cube;
mod edit;
mod error;
mod face;
mod faces;
mod grid;
mod material;
mod octree;
mod origin;
mod planet;
#[doc(hidden)]
pub mod query;
mod ranked;
mod region;
#[doc(hidden)]
pub mod saving;
mod shape;
#[doc(hidden)]
pub mod smooth;
mod snapshot;
mod source;
mod space;
mod spline;
mod terrain;
mod window;
mod world_box;

pub use brick::{BrickCells, BrickDensities, Density};
pub use cube::{Cube, CubeBuilder};
pub use edit::{Brush, BrushTool, Edit, EditReport, EditShape, Patch, Stamp};
pub use error::Error;
pub use face::Face;
pub use faces::FaceInfo;
pub use glam::{self, DVec3, IVec3};
pub use grid::{Grid, Vertical};
pub use material::{Material, MaterialId, Materials, Surface};
pub use origin::{ExactPlaces, F32_REACH, OriginMove};
pub use planet::Planet;
pub use query::{BoxSweep, MergedFace, RayHit};
pub use region::RegionBounds;
pub use shape::{MaterialShape, ShapePart};
pub use snapshot::{Revision, Snapshot};
pub use source::{
    Column, Flooded, Georeference, HeightMap, Level, Recipe, Relief, Seeded, Smoothed, Source,
    Survey,
};
pub use space::{Cell, GridPoint, LatLon, LocalPoint, WorldPoint};
pub use terrain::{Change, Terrain, TerrainBuilder};
pub use world_box::WorldBox;

// For the other crates of this library.
#[doc(hidden)]
pub use {
    octree::{seal, unseal},
    query::{CellBlock, Phase, RayStop, take_rectangles},
    snapshot::Layer,
    terrain::{SavedTimeline, Timeline},
};
