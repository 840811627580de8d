//! Reads voxel models and height maps.
//!
//! ```no_run
//! use nebula_voxel::{Grid, Terrain};
//!
//! let town = nebula_io::load("town.vox")?;
//! let terrain = Terrain::new(Grid::flat(0.25)?, town.into_source());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod geotiff;
mod gltf;
mod heights;
mod model;
mod vox;

pub use error::{Error, Fault};
pub use gltf::write_glb;
pub use model::Model;

use nebula_voxel::{HeightMap, Source};
use std::path::Path;
use std::sync::Arc;

/// What a file holds.
#[derive(Clone, Debug)]
pub enum Import {
    /// Cells, with Y up.
    Model(Model),
    /// Heights, in the file's own units.
    Heights(HeightMap),
}

impl Import {
    /// Either kind, as what a terrain is made from.
    pub fn into_source(self) -> Arc<dyn Source> {
        match self {
            Self::Model(model) => Arc::new(model),
            Self::Heights(heights) => Arc::new(heights),
        }
    }
}

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A MagicaVoxel scene.
    Vox,
    /// A square of little-endian `u16` heights.
    R16,
    /// An SRTM tile: a square of big-endian `i16` heights. [`load`] takes its place from its name.
    Hgt,
    /// Grey heights of 8 or 16 bits, or Terrain-RGB.
    Png,
    /// A TIFF of integer or float heights, with or without GeoTIFF's tags.
    Tiff,
}

impl Format {
    /// The format that a file's extension names, in either case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "vox" => Some(Self::Vox),
            "r16" => Some(Self::R16),
            "hgt" => Some(Self::Hgt),
            "png" => Some(Self::Png),
            "tif" | "tiff" => Some(Self::Tiff),
            _ => None,
        }
    }

    /// Reads a file of this format from memory.
    ///
    /// # Errors
    /// If it is damaged or past a limit.
    pub fn read(self, bytes: &[u8]) -> Result<Import, Fault> {
        match self {
            Self::Vox => vox::read(bytes).map(Import::Model),
            Self::R16 => heights::read_r16(bytes).map(Import::Heights),
            Self::Hgt => heights::read_hgt(bytes).map(Import::Heights),
            Self::Tiff => geotiff::read(bytes).map(Import::Heights),
            Self::Png => heights::read_png(bytes).map(Import::Heights),
        }
    }
}

/// Reads a file in the [`Format`] that its extension names.
///
/// # Errors
/// If it cannot be read, has an unknown extension, is damaged, or is past a limit.
pub fn load(path: impl AsRef<Path>) -> Result<Import, Error> {
    let path = path.as_ref();
    let read = || {
        let format = Format::of(path).ok_or(Fault::UnknownFormat)?;
        match format.read(&std::fs::read(path)?)? {
            Import::Heights(tile) if format == Format::Hgt => {
                heights::place_tile(tile, path).map(Import::Heights)
            }
            import => Ok(import),
        }
    };
    read().map_err(|fault| Error { path: path.to_owned(), fault })
}
