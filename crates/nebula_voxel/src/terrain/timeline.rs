//! A terrain's revisions as one simulation counts them.

use super::Terrain;
use crate::{Revision, WorldBox};
use std::sync::Arc;

/// The most changes that are searched for one in some bounds.
pub(super) const MAX_SEARCHED: usize = 256;

/// A terrain, with revisions that a rollback takes back too.
///
/// The terrain's own revision only rises, so to it a rollback is one more edit. Contacts that were restored must
/// instead see the history that the original's saw. A timeline that was never rolled back has the terrain's numbers.
#[derive(Clone, Debug)]
pub struct Timeline {
    pub(super) terrain: Terrain,
    /// Added, with wrapping, to the terrain's revisions.
    pub(super) offset: u64,
    /// The terrain's revision at the last rollback.
    pub(super) resumed_at: Revision,
    /// The last changes before the point that it was rolled back to, oldest first.
    pub(super) earlier: Arc<[WorldBox]>,
}

impl Timeline {
    /// One with the terrain's own numbers.
    pub fn new(terrain: Terrain) -> Self {
        Self { resumed_at: terrain.0.first, terrain, offset: 0, earlier: Arc::default() }
    }

    /// The terrain.
    #[inline]
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// The revision now. This takes no lock.
    #[inline]
    pub fn revision(&self) -> Revision {
        self.renumbered(self.terrain.revision())
    }

    /// What it calls one of the terrain's revisions.
    #[inline]
    pub fn renumbered(&self, revision: Revision) -> Revision {
        Revision(revision.0.wrapping_add(self.offset))
    }

    /// Whether an edit after `since` may have changed anything in `bounds`. It is quick, and says yes if
    /// there are many edits to look through.
    pub fn may_have_changed(&self, since: Revision, bounds: &WorldBox) -> bool {
        let history = self.terrain.0.history.read();
        let now = self.terrain.revision();
        let count = self.renumbered(now).0.saturating_sub(since.0);
        let recent_count = count.min(now.0 - self.resumed_at.0);
        let earlier_count = (count - recent_count) as usize;
        if count > MAX_SEARCHED as u64 || earlier_count > self.earlier.len() {
            return true;
        }
        let recent = history.between(Revision(now.0 - recent_count), now);
        let earlier = self.earlier.iter().rev().take(earlier_count);
        let mut changes = recent.map(|change| &change.bounds).chain(earlier);
        changes.any(|changed| changed.intersection(bounds).is_some())
    }
}
