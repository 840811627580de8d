//! Writes a terrain, and what goes with it, to a saved world.

use super::header::{self, Edits, Header};
use super::heights::StoredHeights;
use super::records::{self, FIRST_ID, HEADER_ID};
use super::source::SourceFields;
use super::store::Transaction;
use super::{WorldFile, last_saves, open};
use crate::{Error, Fault};
use nebula_voxel::Snapshot;
use nebula_voxel::saving::{self, IdSet, Plan, Record};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Records that nothing uses are dropped once as many have been added as were in use, or this many.
const MIN_SWEEP_INTERVAL: u64 = 4096;

/// Keys lie in the index, which every look-up reads.
const MAX_KEY_BYTES: u64 = 1024;

/// A record is held whole in memory, twice, while it is packed.
const MAX_RECORD_BYTES: u64 = 256 << 20;

/// A terrain and what is [saved with](WorldFile::write) it, all at once or not at all.
///
/// Whatever it does not set stays as the world's last save left it.
#[derive(Clone)]
pub struct Save {
    terrain: Snapshot,
    gravity: Option<f64>,
    /// `None` removes one.
    records: BTreeMap<String, Option<Vec<u8>>>,
}

impl Save {
    /// Of a terrain alone.
    pub fn new(terrain: &Snapshot) -> Self {
        Self { terrain: terrain.clone(), gravity: None, records: BTreeMap::new() }
    }

    /// Of a terrain with the gravity and all the records that a file holds, for a copy of its world elsewhere.
    ///
    /// # Errors
    /// If they cannot be read.
    pub fn copy_of(file: &WorldFile, terrain: &Snapshot) -> Result<Self, Error> {
        let mut save = Self::new(terrain).gravity(file.gravity()?);
        for key in file.record_keys()? {
            let record = file.record(&key)?;
            save.records.insert(key, record);
        }
        Ok(save)
    }

    /// Sets the world's gravity, in m/s² along up.
    pub fn gravity(self, gravity: f64) -> Self {
        Self { gravity: Some(gravity), ..self }
    }

    /// Sets one of the game's own records: up to 256 MiB, under a key of up to 1,024 bytes.
    pub fn record(mut self, key: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        self.records.insert(key.into(), Some(bytes.into()));
        self
    }

    /// Removes one of the game's own records, if it is there.
    pub fn remove_record(mut self, key: impl Into<String>) -> Self {
        self.records.insert(key.into(), None);
        self
    }

    fn check(&self) -> Result<(), Fault> {
        for (key, bytes) in &self.records {
            Fault::check_limit(key.len() as u64, MAX_KEY_BYTES, "bytes in a record's key")?;
            let length = bytes.as_ref().map_or(0, Vec::len);
            Fault::check_limit(length as u64, MAX_RECORD_BYTES, "bytes in a record")?;
        }
        header::check_gravity(self.gravity)
    }
}

impl WorldFile {
    /// Saves a terrain, all at once or not at all. It writes only what the file does not hold yet, and
    /// the game may go on editing meanwhile.
    ///
    /// # Errors
    /// If writing fails, the file was opened read-only, it holds [another world](Self::open), it was deleted
    /// or replaced meanwhile, the source has no [`Recipe`](nebula_voxel::Recipe), or the terrain is from another
    /// file that is damaged. The file then holds the world that it held before.
    pub fn save(&self, terrain: &Snapshot) -> Result<(), Error> {
        self.write(&Save::new(terrain))
    }

    /// As [`Self::save`], telling `progress` what share is done, from 0 to 1.
    ///
    /// # Errors
    /// As [`Self::save`].
    pub fn save_with_progress(
        &self,
        terrain: &Snapshot,
        progress: impl FnMut(f64),
    ) -> Result<(), Error> {
        self.write_with_progress(&Save::new(terrain), progress)
    }

    /// As [`Self::save`], with gravity or the game's own records in the same transaction.
    ///
    /// # Errors
    /// As [`Self::save`], or if gravity is not finite or a record is too large.
    pub fn write(&self, save: &Save) -> Result<(), Error> {
        self.write_with_progress(save, |_| {})
    }

    /// As [`Self::write`], telling `progress` what share is done, from 0 to 1.
    ///
    /// # Errors
    /// As [`Self::write`].
    pub fn write_with_progress(
        &self,
        save: &Save,
        mut progress: impl FnMut(f64),
    ) -> Result<(), Error> {
        self.named(self.commit(save, &mut progress))
    }

    fn commit(&self, save: &Save, progress: &mut dyn FnMut(f64)) -> Result<(), Fault> {
        save.check()?;
        let terrain = &save.terrain;
        let session = &mut *self.session.lock();
        let recipe = terrain.source().recipe().ok_or(Fault::UnnamedSource)?;
        self.store.check_in_place()?;
        let is_own =
            session.has_saved(terrain) || saving::is_backed_by(terrain, self.lease.archive());
        let old = Header::read(&self.store)?;
        let first_id = old.as_ref().map_or(FIRST_ID, |old| old.next_id);
        let sweep_at = old.as_ref().filter(|_| is_own).map_or(0, |old| old.sweep_at);
        let continued = match old {
            Some(old) if self.continues(&old, terrain, is_own)? => Some(old.kept),
            _ => None,
        };

        let heights = StoredHeights::for_recipe(&recipe, session.heights.as_ref(), first_id);
        let new_heights = heights.as_ref().filter(|heights| heights.ids().start == first_id);
        let first_node_id = new_heights.map_or(first_id, |heights| heights.ids().end);
        let mut plan = Plan::new(self.lease.archive(), first_node_id);
        let mut header = Header {
            grid: terrain.grid().clone(),
            materials: terrain.materials().clone(),
            source: SourceFields::of(&recipe, heights.as_ref(), &mut plan)?,
            edits: Edits::Tree(saving::add_edits(&mut plan, terrain)?),
            next_id: plan.next_id(),
            sweep_at,
            kept: continued.clone().unwrap_or_default(),
        };
        header.kept.gravity = save.gravity.or(header.kept.gravity);
        if continued.is_none() {
            session.losses.clear();
        }
        // An edit may have copied the ground that stands in for a lost part.
        if continued.is_some() && session.losses.is_empty() && header.next_id > first_id {
            session
                .losses
                .extend(self.lease.archive().first_failure().map(|loss| loss.to_string()));
        }
        header.kept.losses.clone_from(&session.losses);

        let added = header.next_id - first_id;
        let in_use =
            (header.next_id >= sweep_at).then(|| self.ids_in_use(heights.as_ref())).flatten();
        if let Some(in_use) = &in_use {
            header.sweep_at = header.next_id + (in_use.count() + added).max(MIN_SWEEP_INTERVAL);
        }

        let header = header.to_bytes();
        let mut write = |kept_ids| {
            let transaction = Transaction {
                kept_ids,
                clears_game_records: continued.is_none(),
                game_records: Some(&save.records),
            };
            let nodes = plan.records().map(|(id, record)| match record {
                Record::Brick(brick) => (id, records::of_value(&brick)),
                Record::Branch(links) => (id, records::of_value(&*links)),
            });
            let body = new_heights.into_iter().flat_map(StoredHeights::records).chain(nodes);
            let body = body.inspect(|(id, _)| progress((id - first_id) as f64 / added as f64));
            self.store.write(&transaction, [(HEADER_ID, header.clone())].into_iter().chain(body))
        };
        match write(in_use.as_ref()) {
            // A sweep reads every page, and damage to one must not cost the player's new edits.
            Err(Fault::Damaged { .. }) if is_own => write(None),
            other => other,
        }?;

        // Nodes may be evicted only to a file that is still there.
        self.store.check_in_place()?;
        self.lease.archive().set_stand_in(open::solid_material(terrain.materials()));
        saving::commit(plan, terrain, is_own);
        session.heights = heights;
        session.saved_source = Some(Arc::downgrade(terrain.source()));
        last_saves::note(terrain, &self.store, header);
        progress(1.0);
        Ok(())
    }

    /// Whether a save carries on the world in the file, and does not replace it.
    fn continues(&self, old: &Header, terrain: &Snapshot, is_own: bool) -> Result<bool, Fault> {
        let is_own = is_own || last_saves::is_last(terrain, &self.store)?;
        if !is_own && !self.replaces {
            return Err(Fault::OtherWorld);
        }
        Ok(is_own && old.grid == *terrain.grid())
    }

    /// `None` if some branch cannot be read, since nobody can then tell what is in use.
    fn ids_in_use(&self, heights: Option<&StoredHeights>) -> Option<IdSet> {
        let mut ids = self.lease.archive().ids_in_use().ok()?;
        for id in heights.into_iter().flat_map(StoredHeights::ids) {
            ids.insert(id);
        }
        Some(ids)
    }
}
