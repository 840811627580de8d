//! Picks the reader for a file.

use crate::heights::{self, geotiff, png, raw, srtm};
use crate::read_file::read_file;
use crate::{Encoding, Error, Fault, Format, Import, Loaded, WorldFile, minecraft, vox};
use std::path::Path;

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

impl Format {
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
