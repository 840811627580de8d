//! Ground that is stored in Rapier as triangles: which, where, and for how long.

mod clusters;
mod followed;
mod form;
mod streamer;
mod swaps;
mod whole;

pub(super) use form::Form;
pub(super) use streamer::Streamer;
pub(super) use whole::Whole;

use super::frame::Frame;
use super::{ColliderSettings, RapierSets, rapier, shapes};
use rapier::prelude::ColliderHandle;
use shapes::TerrainShape;

/// A terrain in a world, for the length of one call.
pub(super) struct Stage<'a, 'b> {
    pub sets: &'a mut RapierSets<'b>,
    pub shape: &'a TerrainShape,
    pub settings: &'a ColliderSettings,
    pub frame: Frame,
    /// All of the terrain's colliders. Those of meshes come after the others.
    pub handles: &'a mut Vec<ColliderHandle>,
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
            Self::Whole(whole) => whole.update(stage, touched),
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
