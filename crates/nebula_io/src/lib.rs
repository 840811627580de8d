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
mod format;
mod gltf;
mod heights;
mod import;
mod loaded;
mod minecraft;
mod model;
mod read_file;
mod vox;
mod watched;
mod world;

pub use error::{Error, Fault};
pub use format::Format;
pub use gltf::write_glb;
pub use heights::Encoding;
pub use import::{LoadOptions, load, load_with, load_with_progress};
pub use loaded::{Import, Loaded};
pub use model::Model;
pub use world::{Contents, Save, TerrainOptions, WorldFile};
