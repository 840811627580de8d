//! The meshes of a terrain, from orbit down to single blocks, as plain buffers for any renderer.
//!
//! ```
//! use nebula_mesh::{Streamer, Viewer};
//! use nebula_voxel::{LatLon, Planet, Seeded, Terrain};
//! use std::collections::HashMap;
//!
//! let terrain = Terrain::new(Planet::EARTH.grid(1.0)?, Seeded::new(7));
//! let eye = terrain.grid().at(LatLon::new(45.0, 10.0), 4000e3).unwrap();
//! let (mut streamer, mut shown) = (Streamer::new(&terrain), HashMap::new());
//! while !streamer.is_settled() {
//!     let changes = streamer.update(&[Viewer::new(eye, 60f64.to_radians(), 1080.0)]);
//!     changes.remove.iter().for_each(|key| _ = shown.remove(key));
//!     shown.extend(changes.add.into_iter().map(|mesh| (mesh.key, mesh)));
//! }
//! assert!(shown.len() > 50);
//! # Ok::<(), nebula_voxel::Error>(())
//! ```

mod blend;
mod chunk;
mod mesh;
mod meshing;
mod review_queue;
mod selection;
mod streaming;
mod viewer;

pub use blend::Blend;
pub use chunk::Chunk;
pub use mesh::{ChunkMesh, Indices, Mesh, MeshKey, Vertex};
pub use meshing::Mesher;
#[doc(hidden)]
pub use meshing::{Quad, QuadMerger};
pub use selection::{Changes, Selection};
pub use streaming::{Job, MeshChanges, Streamer, StreamerSettings, Workers};
pub use viewer::{Frustum, Viewer};
