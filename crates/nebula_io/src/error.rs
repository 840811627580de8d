//! Why a file was not read or saved.

use std::path::PathBuf;

/// A file that was not read or saved.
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
    #[error(
        "unknown kind of file; the known extensions are .vox, .mca, .r16, .raw, .hgt, .hgt.zip, .hgt.gz, .png, .tif and .nebula"
    )]
    UnknownFormat,
    /// A saved world has edits and a grid, so it is more than [`load`](crate::load) can give.
    #[error("it is a saved world; open it with `WorldFile::open`")]
    SavedWorld,
    /// A folder is read as a Minecraft world.
    #[error("it is a folder, and has no Minecraft regions such as region/r.0.0.mca")]
    NoRegions,
    /// It may be a part of the world, or an old copy of one.
    #[error("{} is not named like r.0.0.mca; rename it, or move it out of the world", .0.display())]
    StrayRegion(PathBuf),
    /// It has no header, and nothing says how long its rows are.
    #[error("its {bytes} bytes are not a square of 16-bit samples; give its `width`")]
    UnknownWidth {
        /// Its length.
        bytes: usize,
    },
    /// Its colours could stand for heights in more than one way.
    #[error("{0}, so its encoding is ambiguous; set `encoding` to grey, terrain-rgb or terrarium")]
    UnknownEncoding(&'static str),
    /// One of the [`LoadOptions`](crate::LoadOptions) does not suit it.
    #[error("`{option}` {cause}")]
    WrongOption {
        /// Which.
        option: &'static str,
        /// Why not.
        cause: String,
    },
    /// It is valid, but uses a part of its format that is not read.
    #[error("{0}")]
    Unsupported(String),
    /// Some of its blocks are left out.
    #[error("it is a sparse TIFF; write it out in full, as `gdal_translate` does by default")]
    SparseTiff,
    /// Blocks had no names then.
    #[error(
        "it was saved before Minecraft 1.13; open the world in a later version and choose Optimize World"
    )]
    OldMinecraft,
    /// It is some other file, and is left alone.
    #[error("it is not a saved world")]
    NotAWorld,
    /// The file appears with its first save.
    #[error("no world has been saved to it yet")]
    NothingSaved,
    /// Another process, or another handle in this one, has it open.
    #[error("it is in use by another program, or is open twice in this one")]
    InUse,
    /// A save would lose the world that it holds.
    #[error("it holds another world; open that one, or replace it with `WorldFile::replace`")]
    OtherWorld,
    /// The path no longer leads to the world that was opened.
    #[error("it was deleted, moved or replaced while it was open; save to a new file")]
    Displaced,
    /// It cannot be saved over.
    #[error("it is read-only")]
    ReadOnly,
    /// A later release wrote it.
    #[error(
        "its {what} is version {found}, which is newer than {known}; open it with a later release of Nebula Terrain"
    )]
    Newer {
        /// What has the version.
        what: &'static str,
        /// The file's.
        found: u32,
        /// The latest that this release reads.
        known: u32,
    },
    /// A source of your own needs a name to be saved by.
    #[error("the terrain's source has no name; return a `Recipe::Own` from its `Source::recipe`")]
    UnnamedSource,
    /// Its edits would lie on other ground than they were made on.
    #[error("it was saved on {saved}, {}", given.as_ref().map_or("which a program has to pass to `terrain_with`".into(), |given| format!("not on {given}")))]
    WrongSource {
        /// The source that it needs.
        saved: String,
        /// The one that was passed.
        given: Option<String>,
    },
    /// The fault lies in one part of it.
    #[error("in {part}: {fault}")]
    Within {
        /// Which.
        part: String,
        /// What is wrong there.
        fault: Box<Fault>,
    },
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

    pub(crate) fn within(self, part: impl ToString) -> Self {
        Self::Within { part: part.to_string(), fault: Box::new(self) }
    }

    pub(crate) fn check_limit(count: u64, limit: u64, what: &'static str) -> Result<(), Self> {
        if count <= limit { Ok(()) } else { Err(Self::TooLarge { what, limit }) }
    }
}
