//! Picks the reader for a file.

use crate::{Error, Fault, Model, WorldFile, geotiff, heights, minecraft, vox};
use nebula_voxel::{HeightMap, Source};
use std::io::Read;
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
    /// A region of Minecraft Java, 1.13 or later.
    Mca,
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
            "mca" => Some(Self::Mca),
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
        self.read_from(bytes, None, &mut |_| {})
    }

    fn read_from(
        self,
        bytes: &[u8],
        path: Option<&Path>,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Import, Fault> {
        match self {
            Self::Vox => vox::read(bytes, progress).map(Import::Model),
            Self::Mca => minecraft::read_region(bytes, path, progress).map(Import::Model),
            Self::R16 => heights::read_r16(bytes).map(Import::Heights),
            Self::Hgt => heights::read_hgt(bytes, path).map(Import::Heights),
            Self::Tiff => geotiff::read(bytes, progress).map(Import::Heights),
            Self::Png => heights::read_png(bytes, progress).map(Import::Heights),
        }
    }

    /// The longest file that can be within the format's other limits.
    fn max_bytes(self) -> u64 {
        match self {
            Self::Vox => 8 * vox::MAX_VOXELS,
            Self::Mca => minecraft::MAX_REGION_BYTES,
            Self::R16 | Self::Hgt => 2 * heights::MAX_SAMPLES,
            Self::Png | Self::Tiff => 8 * heights::MAX_SAMPLES,
        }
    }
}

/// Reads a file in the [`Format`] that its extension names, or the folder of a Minecraft world.
///
/// # Errors
/// If it cannot be read, has an unknown extension, is damaged, or is past a limit.
pub fn load(path: impl AsRef<Path>) -> Result<Import, Error> {
    load_with_progress(path, |_| {})
}

/// As [`load`], telling `progress` what share is done, from 0 to 1.
///
/// # Errors
/// As [`load`].
pub fn load_with_progress(
    path: impl AsRef<Path>,
    mut progress: impl FnMut(f64),
) -> Result<Import, Error> {
    let path = path.as_ref();
    let mut read = || match Format::of(path) {
        _ if path.metadata()?.is_dir() => {
            minecraft::read_world(path, &mut progress).map(Import::Model)
        }
        Some(format) => {
            format.read_from(&read_file(path, format.max_bytes())?, Some(path), &mut progress)
        }
        None if WorldFile::is_named(path) => Err(Fault::SavedWorld),
        None => Err(Fault::UnknownFormat),
    };
    read().inspect(|_| progress(1.0)).map_err(|fault| Error { path: path.to_owned(), fault })
}

/// Refuses a file of over `limit` bytes before it reads any.
pub(crate) fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>, Fault> {
    let length = path.metadata()?.len();
    Fault::check_limit(length, limit, "bytes")?;
    let mut bytes = Vec::with_capacity(length as usize);
    std::fs::File::open(path)?.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}
