//! What can be wrong with the values that a terrain is given.

use glam::DVec3;

/// A refused value, or damage in a saved world. Nothing has changed when one of these is returned.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is NaN, infinite or outside its range.
    #[error("{name} must be {expected}, not {value}")]
    Value {
        /// What the number stands for.
        name: &'static str,
        /// The values that are accepted.
        expected: &'static str,
        /// The value that was given.
        value: String,
    },
    /// A planet would have too few or too many cells.
    #[error(
        "a planet of radius {radius} m in {voxel_size} m voxels needs faces 2^{level} cells across; they must be from 2^5 to 2^25"
    )]
    PlanetSize {
        /// In metres.
        radius: f64,
        /// In metres.
        voxel_size: f64,
        /// A face would be 2^`level` cells across.
        level: i32,
    },
    /// A height map's samples do not match its size.
    #[error("a height map of {width} × {height} cannot hold {samples} samples")]
    HeightMapSize {
        /// Samples in a row.
        width: usize,
        /// Rows.
        height: usize,
        /// Samples given.
        samples: usize,
    },
    /// Every sample of a height map is a void.
    #[error("the height map has no valid sample")]
    HeightMapVoid,
    /// An edit would have to store too much.
    #[error("the edit's surface spans {cells:.0} cell faces; the limit is {limit:.0}")]
    EditTooLarge {
        /// The area of its surface, in cell faces.
        cells: f64,
        /// The largest area accepted.
        limit: f64,
    },
    /// An edit is too large for what it removed to be counted.
    #[error(
        "the edit reaches into more than {limit} bricks of 16³ cells, which is too many to count"
    )]
    TooManyToCount {
        /// The most bricks that are counted.
        limit: usize,
    },
    /// A patch or a cube is not as it was sent.
    #[error("the {what} is damaged: {cause}")]
    Damaged {
        /// What it was to be.
        what: &'static str,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// Part of a saved world could not be read. It counts as solid.
    #[error("{cause}; that part of the world counts as solid")]
    Unreadable {
        /// The file, and what is wrong with it.
        cause: String,
    },
}

impl Error {
    /// An [`Error::Value`], unless the check `holds`.
    ///
    /// # Errors
    /// If it does not.
    #[doc(hidden)]
    pub fn unless(
        holds: bool,
        name: &'static str,
        expected: &'static str,
        value: impl ToString,
    ) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Value { name, expected, value: value.to_string() }) }
    }
}

pub(crate) fn require_positive(name: &'static str, value: f64) -> Result<(), Error> {
    Error::unless(value > 0.0 && value.is_finite(), name, "positive and finite", value)
}

pub(crate) fn require_finite(name: &'static str, value: DVec3) -> Result<(), Error> {
    Error::unless(value.is_finite(), name, "finite", value)
}
