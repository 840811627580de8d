//! A checkpoint as bytes, for another process.

use super::super::workarounds::{has_island_events, replace_shapes_unnoticed};
use super::fingerprint::Fingerprint;
use super::rapier::prelude::*;
use super::{Checkpoint, RollbackError, SavedGround, copy_of, decode, encode};
use nebula_voxel::{Patch, SavedTimeline, Terrain, seal, unseal};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Record {
    /// It is first in every release, so that it can be read alone.
    build: String,
    fingerprint: Fingerprint,
    terrain: SavedTimeline<Patch>,
    ground: SavedGround,
    stepper: Option<Vec<u8>>,
    world: PhysicsWorld,
}

fn own_build() -> String {
    format!("nebula_physics {} in f{}", env!("CARGO_PKG_VERSION"), 8 * size_of::<Real>())
}

impl Checkpoint {
    /// The checkpoint compressed, with all the terrain's edits and a checksum. Only the same release at the same
    /// precision reads it, so it is no format for saved games.
    ///
    /// # Errors
    /// If the world has a custom shape of your own, or its joints had changed since its last step.
    pub fn to_bytes(&self) -> Result<Vec<u8>, RollbackError> {
        if has_island_events(&self.world) {
            return Err(RollbackError::UnsteppedJoints);
        }
        let mut world = copy_of(&self.world);
        let placeholder = SharedShape::ball(1.0);
        let placeholders = self.ground.colliders.iter().map(|&own| (own, placeholder.clone()));
        replace_shapes_unnoticed(&mut world.colliders, placeholders);
        let record = Record {
            build: own_build(),
            fingerprint: Fingerprint::new(self.terrain.latest(), &world.bodies, self.ground.origin),
            terrain: self.terrain.to_patches(),
            ground: self.ground.clone(),
            stepper: self.stepper.clone(),
            world,
        };
        Ok(seal(&encode(&record)?))
    }

    /// Reads what [`Self::to_bytes`] gave, as a checkpoint of `terrain`. That must have the grid, source and
    /// materials of the original, and may have any edits. It is not changed until the checkpoint is restored.
    ///
    /// The checksum finds accidents. Bytes that were forged to pass it can make Rapier panic, so accept them only
    /// from a peer that you trust.
    ///
    /// # Errors
    /// If the bytes are damaged, or are from another terrain, release or precision.
    pub fn from_bytes(bytes: &[u8], terrain: &Terrain) -> Result<Self, RollbackError> {
        let plain = unseal(bytes).map_err(|cause| RollbackError::Damaged { cause })?;
        let saved: String = decode(&plain)?;
        if saved != own_build() {
            return Err(RollbackError::WrongBuild { saved, own: own_build() });
        }
        let Record { fingerprint, terrain: patches, ground, stepper, world, .. } = decode(&plain)?;
        let terrain = patches.to_snapshots(terrain).or(Err(RollbackError::WrongTerrain))?;
        if fingerprint != Fingerprint::new(terrain.latest(), &world.bodies, ground.origin) {
            return Err(RollbackError::WrongTerrain);
        }
        Ok(Self { world, has_meshes: false, terrain, ground, stepper })
    }
}
