//! Where a terrain has been edited, by revision.
//!
//! Recent edits are kept one by one. Older ones are merged with their nearest neighbours, more
//! coarsely the older they are, so that memory grows only with the logarithm of their number.

use crate::{Grid, RegionBounds, Revision, WorldBox};
use std::collections::{BTreeMap, VecDeque};

/// How many of the latest changes are kept exactly, at least.
const RECENT: usize = 1 << 14;

/// The most changes in one [`Batch`].
const BATCH: usize = 1 << 10;

/// A part of a terrain that an edit may have changed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change {
    /// Cells of one of the grid's [regions](Grid::regions).
    pub cells: RegionBounds,
    /// A box around them.
    pub bounds: WorldBox,
}

#[derive(Default)]
pub(super) struct History {
    /// One for each revision up to the present one, oldest first.
    recent: VecDeque<Change>,
    /// What came before those, oldest first. No more than two have the same tier.
    batches: Vec<Batch>,
}

/// The changes of `BATCH << tier` revisions in a row.
struct Batch {
    tier: u8,
    changes: Vec<Change>,
}

impl History {
    /// Records the next revision.
    pub fn push(&mut self, grid: &Grid, cells: RegionBounds) {
        if self.recent.len() == RECENT + BATCH {
            let changes = self.recent.drain(..BATCH).collect();
            self.batches.push(Batch { tier: 0, changes });
            self.merge_batches();
        }
        self.recent.push_back(Change { cells, bounds: grid.bounding_box(&cells) });
    }

    /// Boxes around all that the revisions after `since`, up to `now`, have changed.
    pub fn between(&self, since: Revision, now: Revision) -> impl Iterator<Item = &Change> {
        let wanted = now.0.saturating_sub(since.0);
        let mut covered = self.recent.len() as u64;
        let recent = self.recent.range(covered.saturating_sub(wanted) as usize..);
        let mut first = self.batches.len();
        while covered < wanted && first > 0 {
            first -= 1;
            covered += (BATCH as u64) << self.batches[first].tier;
        }
        self.batches[first..].iter().flat_map(|batch| &batch.changes).chain(recent)
    }

    /// Wherever three batches have one tier, makes the older two into one of the next.
    fn merge_batches(&mut self) {
        while let Some(index) = self.batches.windows(3).position(|run| run[0].tier == run[2].tier) {
            let newer = self.batches.remove(index + 1);
            let older = &mut self.batches[index];
            older.tier += 1;
            older.changes.extend(newer.changes);
            older.changes = coarsened(&older.changes);
        }
    }
}

/// At most [`BATCH`] boxes around `changes`. Those that start in one octant merge, on the finest level
/// that leaves few enough. That is never so coarse as to span two faces of a planet.
fn coarsened(changes: &[Change]) -> Vec<Change> {
    let mut merged = changes.to_vec();
    let mut level = 0u8;
    while merged.len() > BATCH {
        let mut octants = BTreeMap::new();
        for change in merged {
            let octant = (change.cells.min.0 >> level).to_array();
            let all: &mut Change = octants.entry(octant).or_insert(change);
            all.cells = all.cells.union(&change.cells);
            all.bounds = all.bounds.union(&change.bounds);
        }
        merged = octants.into_values().collect();
        level += 2;
    }
    merged
}
