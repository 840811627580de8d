//! The kinds of file that are read.

use std::path::Path;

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
    /// An SRTM tile: a square of big-endian `i16` heights. [`load`](crate::load) takes its place from its name.
    Hgt,
    /// An SRTM tile in a zip archive.
    HgtZip,
    /// An SRTM tile under gzip.
    HgtGz,
    /// Heights in any [`Encoding`](crate::Encoding).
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
}
