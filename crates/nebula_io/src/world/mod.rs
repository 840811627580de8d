//! Saved worlds.

mod disk;
mod format1;
mod guarded_file;
mod header;
mod heights;
mod last_saves;
mod naming;
mod open;
mod pages;
mod records;
mod save;
mod source;
mod store;

pub use open::{Contents, TerrainOptions};
pub use save::Save;

use crate::{Error, Fault};
use header::Header;
use heights::StoredHeights;
use nebula_voxel::saving::Lease;
use nebula_voxel::{Snapshot, Source};
use parking_lot::Mutex;
use std::path::Path;
use std::sync::{Arc, Weak};
use store::{Access, Store};

/// A `.nebula` file: a terrain's grid, materials, source and edits, with gravity and the game's own records.
///
/// This is a handle, whose clones can go to other threads. The file stays locked until they are all
/// dropped, and every terrain that was opened from it too.
///
/// ```
/// use nebula_io::WorldFile;
/// use nebula_voxel::*;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("home.nebula");
///
/// let terrain = Terrain::new(Grid::flat(1.0)?, Level);
/// terrain.apply(&Edit::sphere([0.0, 0.0, 0.0], 4.0, MaterialId::AIR))?;
/// WorldFile::create(&path)?.save(&terrain.snapshot())?;
///
/// let terrain = WorldFile::open(&path)?.terrain()?;
/// assert_eq!(terrain.surface_height([0.5, 0.0, 0.5]), Some(-4.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct WorldFile {
    store: Arc<Store>,
    lease: Arc<Lease>,
    /// Held for the whole of a save.
    session: Arc<Mutex<Session>>,
    /// Whether a save may replace another world.
    replaces: bool,
}

#[derive(Default)]
struct Session {
    /// The height map that the file holds, once it is in memory.
    heights: Option<StoredHeights>,
    /// Of the terrain that was last saved through this handle, which holds it in an allocation of its own.
    saved_source: Option<Weak<dyn Source>>,
    /// Why parts of that world could not be read.
    losses: Vec<String>,
}

impl Session {
    fn has_saved(&self, terrain: &Snapshot) -> bool {
        let source = Arc::downgrade(terrain.source());
        self.saved_source.as_ref().is_some_and(|own| own.ptr_eq(&source))
    }
}

impl WorldFile {
    /// What the names of saved worlds end in.
    pub const EXTENSION: &str = "nebula";

    /// The format that is written. Earlier ones are read too.
    pub const VERSION: u32 = 2;

    /// Whether a path has the [extension](Self::EXTENSION), in either case.
    pub fn is_named(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(Self::EXTENSION))
    }

    /// Opens a saved world, to read it and to save it again. The file does not change until a save.
    ///
    /// A save fails unless its terrain was read with [`Self::terrain`], or is the one that was last saved here.
    ///
    /// # Errors
    /// If it is missing, read-only, in use, damaged, of a newer format, or not a saved world.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::with_access(path.as_ref(), Access::Write)
    }

    /// As [`Self::open`], but it cannot be saved over, and others may read it meanwhile.
    ///
    /// # Errors
    /// If it is missing, open for saving elsewhere, damaged, of a newer format, or not a saved world.
    pub fn open_read_only(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::with_access(path.as_ref(), Access::Read)
    }

    /// As [`Self::open`], for a world that may not be saved yet. If the file is missing, it appears with the
    /// first save.
    ///
    /// # Errors
    /// As [`Self::open`], or if no file can be made in that folder.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self { replaces: false, ..Self::replace(path)? })
    }

    /// As [`Self::create`], but a save replaces whatever world the file holds.
    ///
    /// # Errors
    /// As [`Self::create`]. A file that is not a saved world is never replaced.
    pub fn replace(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let access = if path.exists() { Access::Write } else { Access::New };
        Ok(Self { replaces: true, ..Self::with_access(path, access)? })
    }

    fn with_access(path: &Path, access: Access) -> Result<Self, Error> {
        let open = || {
            let store = Arc::new(Store::open(path, access)?);
            Header::read(&store)?;
            Ok(Self {
                lease: Lease::new(records::Nodes(store.clone())),
                store,
                session: Arc::default(),
                replaces: false,
            })
        };
        open().map_err(|fault| Error { path: path.to_owned(), fault })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.store.path()
    }

    fn named<T>(&self, result: Result<T, Fault>) -> Result<T, Error> {
        result.map_err(|fault| Error { path: self.path().to_owned(), fault })
    }
}

impl std::fmt::Debug for WorldFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("WorldFile").field(&self.path()).finish()
    }
}
