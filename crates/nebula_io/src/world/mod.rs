//! Saved worlds.

mod disk;
mod guarded_file;
mod header;
mod heights;
mod last_saves;
mod naming;
mod pages;
mod records;
mod store;

use crate::{Error, Fault};
use header::Header;
use heights::StoredHeights;
use nebula_voxel::archive::{Archive, Record};
use nebula_voxel::{Materials, Recipe, Snapshot, Source, Terrain};
use parking_lot::Mutex;
use records::{FIRST_ID, HEADER_ID};
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use store::{Access, Store};

/// Records that nothing uses are dropped once as many have been added as were in use, or this many.
const MIN_SWEEP_INTERVAL: u64 = 4096;

/// A `.nebula` file: a terrain's grid, materials, source and edits.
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
    archive: Arc<Archive>,
    /// Held for the whole of a save.
    session: Arc<Mutex<Session>>,
    /// Whether the user asked for the world in the file, to save over it.
    may_replace: bool,
}

#[derive(Default)]
struct Session {
    /// The height map that the file holds, once it is in memory.
    heights: Option<StoredHeights>,
    /// Whether the file's world was opened or saved through this handle.
    is_own: bool,
}

impl WorldFile {
    /// What the names of saved worlds end in.
    pub const EXTENSION: &str = "nebula";

    /// The format that is written. Earlier ones are read too.
    pub const VERSION: u32 = 1;

    /// Whether a path has the [extension](Self::EXTENSION), in either case.
    pub fn is_named(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(Self::EXTENSION))
    }

    /// Opens a saved world, to read it and to save over it. The file does not change until a save.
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

    /// The file for a world that may not be saved yet. If it is missing, it appears with the first save.
    ///
    /// A world that is there already is kept safe: a save fails unless that world was read with
    /// [`Self::terrain`], or is an earlier save of the same terrain.
    ///
    /// # Errors
    /// As [`Self::open`], or if no file can be made in that folder.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self { may_replace: false, ..Self::replace(path)? })
    }

    /// As [`Self::create`], but a save replaces whatever world the file holds.
    ///
    /// # Errors
    /// As [`Self::create`]. A file that is not a saved world is never replaced.
    pub fn replace(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::with_access(path, if path.exists() { Access::Write } else { Access::New })
    }

    fn with_access(path: &Path, access: Access) -> Result<Self, Error> {
        let open = || {
            let store = Arc::new(Store::open(path, access)?);
            Header::read(&store)?;
            Ok(Self {
                archive: Archive::new(records::Nodes(store.clone())),
                store,
                session: Arc::default(),
                may_replace: true,
            })
        };
        open().map_err(|fault| Error { path: path.to_owned(), fault })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.store.path()
    }

    /// The terrain as it was last saved. Its bricks are read when they are first needed.
    ///
    /// # Errors
    /// If nothing is saved yet, the file is damaged, or its source is [your own](Self::terrain_with).
    pub fn terrain(&self) -> Result<Terrain, Error> {
        self.named(self.load(None))
    }

    /// As [`Self::terrain`], for a world on a source of your own. Pass the one that it was made with.
    ///
    /// # Errors
    /// As [`Self::terrain`], or if the name or version in the source's [`Recipe`] is not the saved one.
    pub fn terrain_with(&self, source: impl Source) -> Result<Terrain, Error> {
        self.named(self.load(Some(Arc::new(source))))
    }

    fn read_header(&self, session: &mut Session) -> Result<(Header, Materials, Recipe), Fault> {
        let header = Header::read(&self.store)?.ok_or(Fault::NothingSaved)?;
        let materials = header.materials()?;
        let solid = header::solid_material(&materials);
        let recipe =
            header.source.recipe(&self.store, &self.archive, solid, &mut session.heights)?;
        Ok((header, materials, recipe))
    }

    fn load(&self, own: Option<Arc<dyn Source>>) -> Result<Terrain, Fault> {
        let session = &mut *self.session.lock();
        let (header, materials, recipe) = self.read_header(session)?;
        let solid = header::solid_material(&materials);
        let builder =
            Terrain::builder(header.grid.grid()?, source_of(recipe, own)?).materials(materials);
        let terrain = self.archive.restore_edits(builder, &header.edits, solid)?.build();
        session.is_own = true;
        Ok(terrain)
    }

    /// Reads every record of the saved world, and describes it.
    ///
    /// # Errors
    /// At the first that is damaged.
    pub fn verify(&self) -> Result<Contents, Error> {
        let verify = || {
            let session = &mut *self.session.lock();
            let (header, _, source) = self.read_header(session)?;
            let bricks = |roots: &[nebula_voxel::archive::Root]| {
                let (mut seen, mut bricks) = (HashSet::new(), 0);
                let mut pending =
                    Vec::from_iter(roots.iter().filter_map(|root| root.link.record()));
                while let Some((id, is_branch)) = pending.pop() {
                    if !seen.insert(id) {
                    } else if is_branch {
                        pending.extend(
                            records::read_branch(&self.store, id)?
                                .iter()
                                .filter_map(|link| link.record()),
                        );
                    } else {
                        bricks += records::read_brick(&self.store, id).map(|_| 1)?;
                    }
                }
                Ok::<u64, Fault>(bricks)
            };
            bricks(header.source.root().as_slice())?;
            Ok(Contents {
                grid: header.grid.grid()?,
                source,
                edited_bricks: bricks(&header.edits)?,
                records: self.store.count()?,
            })
        };
        self.named(verify())
    }

    /// Saves a terrain, all at once or not at all. It writes only what the file does not hold yet, and
    /// the game may go on editing meanwhile.
    ///
    /// # Errors
    /// If writing fails, the file was opened read-only, it holds [another world](Self::create), it was deleted
    /// or replaced meanwhile, the source has no [`Recipe`], or the terrain is from another file that is
    /// damaged. The file then holds the world that it held before.
    pub fn save(&self, terrain: &Snapshot) -> Result<(), Error> {
        self.save_with_progress(terrain, |_| {})
    }

    /// As [`Self::save`], telling `progress` what share is done, from 0 to 1.
    ///
    /// # Errors
    /// As [`Self::save`].
    pub fn save_with_progress(
        &self,
        terrain: &Snapshot,
        mut progress: impl FnMut(f64),
    ) -> Result<(), Error> {
        self.named(self.write(terrain, &mut progress))
    }

    fn write(&self, terrain: &Snapshot, progress: &mut dyn FnMut(f64)) -> Result<(), Fault> {
        let session = &mut *self.session.lock();
        let recipe = terrain.source().recipe().ok_or(Fault::UnnamedSource)?;
        self.store.check_in_place()?;
        let old = Header::read(&self.store)?;
        if let Some(old) = &old {
            let may_save = self.may_replace
                || session.is_own
                || last_saves::is_last(terrain, &self.store, old);
            if !may_save {
                return Err(Fault::OtherWorld);
            }
        }
        let first_id = old.as_ref().map_or(FIRST_ID, |old| old.next_id);
        let heights = StoredHeights::for_recipe(&recipe, session.heights.as_ref(), first_id);
        let new_heights = heights.as_ref().filter(|heights| heights.ids().start == first_id);
        let mut plan = self.archive.plan(new_heights.map_or(first_id, |heights| heights.ids().end));
        let mut header = Header::of(terrain, &recipe, heights.as_ref(), &mut plan)?;

        // If some branch cannot be read, nobody can tell what is in use.
        let sweep_at = old.filter(|_| session.is_own).map_or(0, |old| old.sweep_at);
        let mut kept =
            (header.next_id >= sweep_at).then(|| self.archive.ids_in_use().ok()).flatten();
        kept.iter_mut().for_each(|kept| kept.extend(heights.iter().flat_map(StoredHeights::ids)));
        let added = header.next_id - first_id;
        header.sweep_at = kept.as_ref().map_or(sweep_at, |kept| {
            header.next_id + (kept.len() as u64 + added).max(MIN_SWEEP_INTERVAL)
        });

        let mut write = |kept| {
            let nodes = plan.records().map(|(id, record)| match record {
                Record::Brick(mut cells) => (id, records::of_brick(&mut cells)),
                Record::Branch(links) => (id, records::of_value(&*links)),
            });
            let body = new_heights.into_iter().flat_map(StoredHeights::records).chain(nodes);
            let body = body.inspect(|(id, _)| progress((id - first_id) as f64 / added as f64));
            self.store
                .write(kept, [(HEADER_ID, records::of_value(&header))].into_iter().chain(body))
        };
        match write(kept.as_ref()) {
            // A sweep reads every page, and damage to one must not cost the player's new edits.
            Err(Fault::Damaged { .. }) if session.is_own => write(None),
            other => other,
        }?;
        plan.commit();
        *session = Session { heights, is_own: true };
        self.store.check_in_place()?;
        last_saves::note(terrain, &self.store, &header);
        progress(1.0);
        Ok(())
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

/// What a saved world holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Contents {
    /// Where its cells are.
    pub grid: nebula_voxel::Grid,
    /// What they held before any edit.
    pub source: Recipe,
    /// How many bricks of 16³ cells its edits take.
    pub edited_bricks: u64,
    /// How many records the file has. Some may be left over from earlier saves.
    pub records: u64,
}

/// The user may pass their own source with its sea or without.
fn source_of(saved: Recipe, own: Option<Arc<dyn Source>>) -> Result<Arc<dyn Source>, Fault> {
    let given = own.as_ref().map(|own| own.recipe().ok_or(Fault::UnnamedSource)).transpose()?;
    let wrong = Fault::WrongSource {
        saved: saved.to_string(),
        given: given.as_ref().map(Recipe::to_string),
    };
    let is_same = |a: &Recipe, b: &Recipe| {
        matches!(a.land(), Recipe::Own { .. }) && a.to_string() == b.to_string()
    };
    match &given {
        Some(given) if is_same(&saved, given) => own,
        Some(given) if !is_same(saved.land(), given) => None,
        _ => saved.into_source(own),
    }
    .ok_or(wrong)
}
