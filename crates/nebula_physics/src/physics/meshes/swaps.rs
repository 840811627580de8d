//! Replaces the shapes of fixed colliders without waking what rests on them.

use super::super::RapierSets;
use super::super::refresh::{is_near_sleeper, partners, refresh, sleeps, update_broad_phase};
use super::super::workarounds::with_shape_unflagged;
use super::rapier::data::HasModifiedFlag;
use super::rapier::prelude::*;

#[derive(Debug, Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct QuietSwaps {
    /// Colliders whose pairs still name the triangles of a shape that is gone. Their contacts are
    /// right while they sleep, since the ground under them is the same.
    outdated: Vec<ColliderHandle>,
}

impl QuietSwaps {
    pub fn swap(&mut self, sets: &mut RapierSets, handle: ColliderHandle, shape: SharedShape) {
        let has_sleepers = is_near_sleeper(sets, handle);
        if has_sleepers && !sets.colliders[handle].has_modified_flag() {
            sets.colliders[handle] = with_shape_unflagged(&sets.colliders[handle], shape);
            self.outdated.extend(partners(sets.narrow_phase, handle));
            self.outdated.sort_by_key(|handle| handle.into_raw_parts());
            self.outdated.dedup();
        } else {
            sets.colliders[handle].set_shape(shape);
        }
        update_broad_phase(sets, handle);
    }

    /// Renews the contacts of those that are awake, or that Rapier will look at because they have changed.
    pub fn refresh_woken(&mut self, sets: &mut RapierSets) {
        let is_due = |handle| !sleeps(sets, handle) || sets.colliders[handle].has_modified_flag();
        for handle in Vec::from_iter(self.outdated.extract_if(.., |&mut handle| is_due(handle))) {
            if sets.colliders.contains(handle) {
                refresh(sets, handle);
            }
        }
    }
}
