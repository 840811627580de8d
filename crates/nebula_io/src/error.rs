//! Why a file was not read.

use std::path::PathBuf;

/// A file that was not read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub fault: Fault,
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The system would not hand it over.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// Its extension is not one that is read.
    #[error("unknown kind of file; the known extensions are .vox, .r16, .hgt, .png and .tif")]
    UnknownFormat,
    /// It breaks the rules of its format.
    #[error("not a valid {format} file: {cause}")]
    Damaged {
        /// The format.
        format: &'static str,
        /// The rule that it breaks.
        cause: String,
    },
    /// It is past a limit.
    #[error("it has more than the limit of {limit} {what}")]
    TooLarge {
        /// What is counted.
        what: &'static str,
        /// The most that is accepted.
        limit: u64,
    },
    /// It holds values that no terrain can have.
    #[error(transparent)]
    Values(#[from] nebula_voxel::Error),
}

impl Fault {
    pub(crate) fn damaged(format: &'static str, cause: impl ToString) -> Self {
        Self::Damaged { format, cause: cause.to_string() }
    }

    pub(crate) fn check_limit(count: u64, limit: u64, what: &'static str) -> Result<(), Self> {
        if count <= limit { Ok(()) } else { Err(Self::TooLarge { what, limit }) }
    }
}
