//! Which terrain this process last saved to each file.
//!
//! A game may make a new handle for every autosave. Two worlds can have the same grid and seed, so
//! nothing in the file tells whether such a save carries on its world or would destroy it.

use super::records::HEADER_ID;
use super::store::Store;
use crate::Fault;
use nebula_voxel::{Snapshot, Source};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

struct Save {
    /// Each terrain holds its source in an allocation of its own, which thus identifies it.
    source: Weak<dyn Source>,
    /// Tells whether the file has had another save since.
    header: Vec<u8>,
}

static SAVES: Mutex<BTreeMap<PathBuf, Save>> = Mutex::new(BTreeMap::new());

pub(super) fn note(terrain: &Snapshot, store: &Store, header: Vec<u8>) {
    let save = Save { source: Arc::downgrade(terrain.source()), header };
    let mut saves = SAVES.lock();
    saves.retain(|_, save| save.source.strong_count() > 0);
    saves.insert(store.absolute_path().to_owned(), save);
}

/// Whether the world in the file is the last save of this terrain.
pub(super) fn is_last(terrain: &Snapshot, store: &Store) -> Result<bool, Fault> {
    let header = store.read(HEADER_ID)?;
    let source = Arc::downgrade(terrain.source());
    let saves = SAVES.lock();
    let last = saves.get(store.absolute_path());
    Ok(last.is_some_and(|save| save.source.ptr_eq(&source) && save.header == header))
}
