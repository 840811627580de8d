//! Ground that is stored in Rapier as triangles: which, where, and for how long.

mod clusters;
mod followed;
mod form;
mod streamer;
mod swaps;
mod whole;

pub(super) use followed::{Followed, index_of, whereabouts};
pub(super) use form::Form;
pub(super) use streamer::Streamer;
pub(super) use whole::Whole;

use super::frame::Frame;
use super::refresh::announce;
use super::{ColliderSettings, RapierSets, rapier, shapes};
use nebula_voxel::{Surface, WorldPoint};
use rapier::prelude::{ColliderHandle, SharedShape};
use shapes::TerrainShape;

/// A terrain in a world, for the length of one call.
pub(super) struct Stage<'a, 'b> {
    pub sets: &'a mut RapierSets<'b>,
    pub shape: &'a TerrainShape,
    pub settings: &'a ColliderSettings,
    pub frame: Frame,
    /// All of the terrain's colliders. The first is its root.
    pub handles: &'a mut Vec<ColliderHandle>,
}

impl Stage<'_, '_> {
    /// Adds a collider to the terrain's, with its shape's own origin at `anchor`.
    pub fn insert(
        &mut self,
        shape: SharedShape,
        surface: Surface,
        anchor: WorldPoint,
    ) -> ColliderHandle {
        let collider = self.settings.collider(shape, surface).position(self.frame.pose_at(anchor));
        let handle = self.sets.colliders.insert(collider);
        announce(self.sets, handle);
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

/// The triangles of a strategy.
#[derive(Debug)]
pub(super) enum Meshes {
    Around(Box<Streamer>),
    Whole(Box<Whole>),
}

impl Meshes {
    /// `touched` are the colliders that edits have come near.
    pub fn update(
        &mut self,
        stage: &mut Stage,
        touched: &[ColliderHandle],
    ) -> Result<(), super::PhysicsError> {
        match self {
            Self::Around(streamer) => streamer.update(stage, touched),
            Self::Whole(whole) => whole.update(stage),
        }
    }

    /// Starts afresh, after its colliders have been taken out of the world.
    pub fn clear(&mut self) {
        match self {
            Self::Around(streamer) => streamer.clear(),
            Self::Whole(whole) => whole.clear(),
        }
    }

    pub fn clusters(&self) -> &clusters::Clusters {
        match self {
            Self::Around(streamer) => &streamer.clusters,
            Self::Whole(whole) => &whole.clusters,
        }
    }
}
