//! Picks the reader for a file.

use crate::heights::{self, geotiff, png, raw, srtm};
use crate::{Encoding, Error, Fault, Model, WorldFile, minecraft, vox};
use nebula_voxel::{HeightMap, Source};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// What a file holds.
#[derive(Clone, Debug)]
pub enum Import {
    /// Cells, with Y up.
    Model(Model),
    /// Heights, with their spacing and place. They are in metres if the file says how to get metres.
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

/// What a file does not say about itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LoadOptions {
    /// Samples in a row of a height map that has no header.
    pub width: Option<usize>,
    /// How a PNG's colours stand for heights.
    pub encoding: Option<Encoding>,
}

impl LoadOptions {
    /// `format` is `None` for a folder.
    fn check(&self, format: Option<Format>) -> Result<(), Fault> {
        use Format::{Hgt, HgtGz, HgtZip, Png, R16};
        if self.width.is_some() && !matches!(format, Some(R16 | Hgt | HgtGz | HgtZip)) {
            let cause = "is only for height maps that have no header".into();
            return Err(Fault::WrongOption { option: "width", cause });
        }
        if self.encoding.is_some() && format != Some(Png) {
            let cause = "is only for PNG files".into();
            return Err(Fault::WrongOption { option: "encoding", cause });
        }
        Ok(())
    }
}

/// What was read of a file, and what was not.
#[derive(Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// All that could be read.
    pub import: Import,
    /// The damaged chunks and regions of a Minecraft world, which are left as air.
    pub skipped: Vec<Fault>,
}

impl Loaded {
    /// For callers who have no other way to hear of what was skipped.
    fn log_skipped(self) -> Import {
        for fault in &self.skipped {
            log::warn!("skipped the blocks {fault}");
        }
        self.import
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
    /// Little-endian `u16` heights with no header, as `.r16` or `.raw`.
    R16,
    /// An SRTM tile: a square of big-endian `i16` heights. [`load`] takes its place from its name.
    Hgt,
    /// An SRTM tile in a zip archive.
    HgtZip,
    /// An SRTM tile under gzip.
    HgtGz,
    /// Heights in any [`Encoding`].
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
            "r16" | "raw" => Some(Self::R16),
            "hgt" => Some(Self::Hgt),
            "zip" => Some(Self::HgtZip),
            "gz" if Self::of(&path.with_extension("")) == Some(Self::Hgt) => Some(Self::HgtGz),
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
        self.read_with(bytes, &LoadOptions::default()).map(Loaded::log_skipped)
    }

    /// As [`Self::read`], with options, and returning what was skipped.
    ///
    /// # Errors
    /// As [`Self::read`], or if an option does not suit the file.
    pub fn read_with(self, bytes: &[u8], options: &LoadOptions) -> Result<Loaded, Fault> {
        self.read_from(bytes, None, options, &mut |_| {})
    }

    fn read_from(
        self,
        bytes: &[u8],
        path: Option<&Path>,
        options: &LoadOptions,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Loaded, Fault> {
        options.check(Some(self))?;
        let name = path.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let import = match self {
            Self::Mca => return minecraft::read_region(bytes, path, progress),
            Self::Vox => Import::Model(vox::read(bytes, progress)?),
            Self::R16 => Import::Heights(raw::read(bytes, &name, options.width)?),
            Self::Hgt => Import::Heights(srtm::read(bytes, &[&name], options.width)?),
            Self::HgtZip => Import::Heights(srtm::read_zip(bytes, &name, options.width)?),
            Self::HgtGz => Import::Heights(srtm::read_gzip(bytes, &name, options.width)?),
            Self::Png => Import::Heights(png::read(bytes, options.encoding, progress)?),
            Self::Tiff => Import::Heights(geotiff::read(bytes, path, progress)?),
        };
        Ok(Loaded { import, skipped: Vec::new() })
    }

    /// The longest file that can be within the format's other limits.
    fn max_bytes(self) -> u64 {
        match self {
            Self::Vox => 8 * vox::MAX_VOXELS,
            Self::Mca => minecraft::MAX_REGION_BYTES,
            Self::R16 | Self::Hgt => 2 * heights::MAX_SAMPLES,
            Self::HgtZip | Self::HgtGz => srtm::MAX_UNPACKED_BYTES,
            Self::Png | Self::Tiff => 8 * heights::MAX_SAMPLES,
        }
    }
}

/// Reads a file in the [`Format`] that its extension names, or the folder of a Minecraft world.
///
/// Damaged chunks of a Minecraft world are skipped, each with a warning in the [`log`]. [`load_with`]
/// returns them instead.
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
    progress: impl FnMut(f64),
) -> Result<Import, Error> {
    load_with(path, &LoadOptions::default(), progress).map(Loaded::log_skipped)
}

/// As [`load_with_progress`], with options, and returning what was skipped.
///
/// ```no_run
/// use nebula_io::LoadOptions;
///
/// let options = LoadOptions { width: Some(64), ..Default::default() };
/// let valley = nebula_io::load_with("valley.r16", &options, |_| {})?.import;
/// # Ok::<(), nebula_io::Error>(())
/// ```
///
/// # Errors
/// As [`load`], or if an option does not suit the file.
pub fn load_with(
    path: impl AsRef<Path>,
    options: &LoadOptions,
    mut progress: impl FnMut(f64),
) -> Result<Loaded, Error> {
    let path = path.as_ref();
    let loaded = read_path(path, options, &mut progress);
    let loaded = loaded.map_err(|fault| Error { path: path.to_owned(), fault })?;
    progress(1.0);
    Ok(loaded)
}

fn read_path(
    path: &Path,
    options: &LoadOptions,
    progress: &mut dyn FnMut(f64),
) -> Result<Loaded, Fault> {
    if path.metadata()?.is_dir() {
        options.check(None)?;
        return minecraft::read_world(path, progress);
    }
    match Format::of(path) {
        Some(format) => {
            let bytes = read_file(path, format.max_bytes())?;
            format.read_from(&bytes, Some(path), options, progress)
        }
        None if WorldFile::is_named(path) => Err(Fault::SavedWorld),
        None => Err(Fault::UnknownFormat),
    }
}

/// Refuses a file of over `limit` bytes before it reads any.
pub(crate) fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>, Fault> {
    let length = path.metadata()?.len();
    Fault::check_limit(length, limit, "bytes")?;
    let mut bytes = Vec::with_capacity(length as usize);
    std::fs::File::open(path)?.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}
