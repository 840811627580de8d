//! Level of detail: which chunks of a terrain to draw, and how finely.
//!
//! ```
//! use nebula_mesh::{Selection, Viewer};
//! use nebula_voxel::{LatLon, Planet, Seeded, Terrain};
//!
//! let terrain = Terrain::new(Planet::EARTH.grid(1.0)?, Seeded::new(7));
//! let eye = terrain.grid().at(LatLon::new(45.0, 10.0), 400e3).unwrap();
//! let viewers = [Viewer::new(eye, 60f64.to_radians(), 1080.0)];
//!
//! let mut selection = Selection::new(&terrain);
//! assert!(selection.update(&viewers).loads.len() > 100);
//! assert!(selection.update(&viewers).loads.is_empty());
//! # Ok::<(), nebula_voxel::Error>(())
//! ```

mod agenda;
mod chunk;
mod selection;
mod viewer;

pub use chunk::Chunk;
pub use selection::{Changes, Selection};
pub use viewer::{Frustum, Viewer};
