//! Saves worlds, reads voxel models, Minecraft worlds and height maps, and writes glTF.
//!
//! ```no_run
//! use nebula_voxel::{Grid, Terrain};
//!
//! let town = nebula_io::load("town.vox")?;
//! let terrain = Terrain::new(Grid::flat(0.25)?, town.into_source());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod gltf;
mod heights;
mod import;
mod minecraft;
mod model;
mod vox;
mod watched;
mod world;

pub use error::{Error, Fault};
pub use gltf::write_glb;
pub use heights::Encoding;
pub use import::{Format, Import, LoadOptions, Loaded, load, load_with, load_with_progress};
pub use model::Model;
pub use world::{Contents, WorldFile};
