//! Which terrain this process last saved to each file.
//!
//! A game may make a new handle for every autosave. Two worlds can have the same grid and seed, so
//! nothing in the file tells whether such a save carries on its world or would destroy it.

use super::header::Header;
use super::records;
use super::store::Store;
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

pub(super) fn note(terrain: &Snapshot, store: &Store, header: &Header) {
    let save = Save { source: Arc::downgrade(terrain.source()), header: records::of_value(header) };
    let mut saves = SAVES.lock();
    saves.retain(|_, save| save.source.strong_count() > 0);
    saves.insert(store.absolute_path().to_owned(), save);
}

/// Whether the world in the file, which has `header`, is the last save of this terrain.
pub(super) fn is_last(terrain: &Snapshot, store: &Store, header: &Header) -> bool {
    SAVES.lock().get(store.absolute_path()).is_some_and(|save| {
        save.source.ptr_eq(&Arc::downgrade(terrain.source()))
            && save.header == records::of_value(header)
    })
}
