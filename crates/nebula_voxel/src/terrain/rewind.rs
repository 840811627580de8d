//! The terrain's half of a checkpoint. The other half is in `nebula_physics`, and games use that.

use super::timeline::MAX_SEARCHED;
use super::{Terrain, Timeline};
use crate::edit::Outcome;
use crate::octree::Octree;
use crate::{Error, Patch, RegionBounds, Revision, Snapshot, WorldBox};
use serde::{Deserialize, Serialize};

/// A [`Timeline`] at one moment. Its cells are snapshots in memory, and patches when it is sent.
#[derive(Clone, Serialize, Deserialize)]
pub struct SavedTimeline<Cells = Snapshot> {
    /// The terrain as the simulation last saw it.
    seen: Cells,
    /// Of `seen`, in the timeline's numbers.
    revision: Revision,
    /// The last changes up to `seen`, oldest first.
    earlier: Vec<WorldBox>,
    /// The changes since then. These boxes decide what is woken and rebuilt, so a rollback repeats them.
    pending: Vec<RegionBounds>,
    /// The terrain after those.
    latest: Cells,
}

impl Timeline {
    /// Its state, for a simulation that has taken in the edits up to `seen`.
    pub fn save(&self, seen: &Snapshot) -> SavedTimeline {
        let history = self.terrain.0.history.read();
        let latest = self.terrain.snapshot();
        let pending = history.between(seen.revision(), latest.revision());
        let pending = Vec::from_iter(pending.map(|change| change.cells));

        let count = (seen.revision().0 - self.resumed_at.0).min(MAX_SEARCHED as u64);
        let recent = history.between(Revision(seen.revision().0 - count), latest.revision());
        let mut earlier = self.earlier.to_vec();
        earlier.extend(recent.take(count as usize).map(|change| change.bounds));
        earlier.drain(..earlier.len().saturating_sub(MAX_SEARCHED));

        let revision = self.renumbered(seen.revision());
        SavedTimeline { seen: seen.clone(), revision, earlier, pending, latest }
    }
}

impl SavedTimeline {
    /// The terrain when it was saved.
    pub fn latest(&self) -> &Snapshot {
        &self.latest
    }

    /// Sets a terrain back to what the simulation had seen. Follow it with [`Self::redo_pending`].
    ///
    /// # Errors
    /// If it is another terrain, which is then left as it was.
    pub fn rewind(&self, terrain: &Terrain) -> Result<Timeline, Error> {
        let resumed_at = terrain.restore(&self.seen)?.after.revision();
        Ok(Timeline {
            terrain: terrain.clone(),
            offset: self.revision.0.wrapping_sub(resumed_at.0),
            resumed_at,
            earlier: self.earlier[..].into(),
        })
    }

    /// Makes the edits again that the simulation had not seen yet.
    pub fn redo_pending(&self, Timeline { terrain, .. }: &Timeline) {
        let edits = self.latest.edits().clone();
        terrain.change(|_| Outcome { edits, regions: self.pending[..].into() });
    }

    /// The form that can be serialised.
    pub fn to_patches(&self) -> SavedTimeline<Patch> {
        self.with_cells(self.seen.patch(), self.latest.patch_since(&self.seen))
    }
}

impl SavedTimeline<Patch> {
    /// The form that can rewind `terrain`, which this leaves alone.
    ///
    /// # Errors
    /// If it has cells outside that terrain's grid.
    pub fn to_snapshots(&self, terrain: &Terrain) -> Result<SavedTimeline, Error> {
        let unedited = Snapshot::new(terrain.0.base.clone(), Octree::centered(), self.revision);
        let seen = patched(&unedited, &self.seen)?;
        let latest = patched(&seen, &self.latest)?;
        Ok(self.with_cells(seen, latest))
    }
}

impl<Cells> SavedTimeline<Cells> {
    fn with_cells<Other>(&self, seen: Other, latest: Other) -> SavedTimeline<Other> {
        let (earlier, pending) = (self.earlier.clone(), self.pending.clone());
        SavedTimeline { seen, revision: self.revision, earlier, pending, latest }
    }
}

fn patched(before: &Snapshot, patch: &Patch) -> Result<Snapshot, Error> {
    patch.check(before.grid())?;
    Ok(Snapshot::new(before.base().clone(), patch.applied_to(before.edits()), before.revision()))
}
