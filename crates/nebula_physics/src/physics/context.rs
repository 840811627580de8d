//! What a strategy works on during an update.

use super::frame::Frame;
use super::rapier::prelude::{ColliderHandle, SharedShape};
use super::refresh::update_broad_phase;
use super::shapes::TerrainShape;
use super::{ColliderSettings, RapierSets};
use nebula_shapes::regions::{RegionCache, RegionSpan};
use nebula_voxel::{Surface, WorldPoint};

/// A terrain in a world, for the length of one call.
pub(super) struct UpdateContext<'a, 'b> {
    pub sets: &'a mut RapierSets<'b>,
    pub shape: &'a TerrainShape,
    pub settings: &'a ColliderSettings,
    pub frame: Frame,
    /// All of the terrain's colliders. The first is its root.
    pub handles: &'a mut Vec<ColliderHandle>,
    /// The faces of regions, as of the latest edit.
    pub cache: &'a mut RegionCache,
    /// The regions that edits since the last update were in or beside.
    pub edited: &'a [RegionSpan],
}

impl UpdateContext<'_, '_> {
    /// Adds a collider to the terrain's, with its shape's own origin at `anchor`.
    pub fn insert(
        &mut self,
        shape: SharedShape,
        surface: Surface,
        anchor: WorldPoint,
    ) -> ColliderHandle {
        let collider = self.settings.collider(shape, surface).position(self.frame.pose_at(anchor));
        let handle = self.sets.colliders.insert(collider);
        update_broad_phase(self.sets, handle);
        self.handles.push(handle);
        handle
    }

    /// Takes one of them out again.
    pub fn remove(&mut self, handle: ColliderHandle) {
        self.sets.remove_collider(handle);
        if let Some(index) = self.handles.iter().rposition(|&other| other == handle) {
            self.handles.swap_remove(index);
        }
    }
}
