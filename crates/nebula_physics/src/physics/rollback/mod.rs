//! Checkpoints of a running world.
//!
//! Rapier's sets are cloned, which keeps even what its serde leaves out, and the terrain is a snapshot. The
//! state of the ground and the stepper is always serialised, which is also how it is copied.

mod bytes;
mod error;
mod fingerprint;

pub use error::RollbackError;

use super::rapier::prelude::*;
use super::{rapier, shapes};
use crate::Strategy;
use nebula_voxel::{SavedTimeline, WorldPoint};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A Rapier world and its terrain at one moment, to restore any number of times.
///
/// It shares shapes and cells with the running world, so its cost follows the number of bodies and contacts.
pub struct Checkpoint {
    pub(super) world: PhysicsWorld,
    /// Whether the ground's triangles are in `world`. Bytes leave them out, as the terrain gives them again.
    pub(super) has_meshes: bool,
    pub(super) terrain: SavedTimeline,
    pub(super) ground: SavedGround,
    pub(super) stepper: Option<Vec<u8>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SavedGround {
    pub strategy: Strategy,
    pub colliders: Vec<ColliderHandle>,
    pub origin: WorldPoint,
    pub state: Vec<u8>,
}

impl Checkpoint {
    pub(super) fn new(world: &PhysicsWorld, terrain: SavedTimeline, ground: SavedGround) -> Self {
        Self { world: copy_of(world), has_meshes: true, terrain, ground, stepper: None }
    }
}

impl Clone for Checkpoint {
    fn clone(&self) -> Self {
        let copy = Self::new(&self.world, self.terrain.clone(), self.ground.clone());
        Self { has_meshes: self.has_meshes, stepper: self.stepper.clone(), ..copy }
    }
}

impl std::fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Checkpoint");
        fields.field("strategy", &self.ground.strategy).field("bodies", &self.world.bodies.len());
        fields.finish_non_exhaustive()
    }
}

/// With new pipelines, since they cache what they have seen of a world.
pub(super) fn copy_of(world: &PhysicsWorld) -> PhysicsWorld {
    PhysicsWorld {
        gravity: world.gravity,
        integration_parameters: world.integration_parameters,
        islands: world.islands.clone(),
        broad_phase: world.broad_phase.clone(),
        narrow_phase: world.narrow_phase.clone(),
        bodies: world.bodies.clone(),
        colliders: world.colliders.clone(),
        impulse_joints: world.impulse_joints.clone(),
        multibody_joints: world.multibody_joints.clone(),
        soft_bodies: world.soft_bodies.clone(),
        ccd_solver: world.ccd_solver.clone(),
        physics_pipeline: PhysicsPipeline::new(),
        collision_pipeline: CollisionPipeline::new(),
    }
}

/// Of all that is saved, only a custom shape can fail.
pub(super) fn encode(value: &impl Serialize) -> Result<Vec<u8>, RollbackError> {
    postcard::to_stdvec(value).or(Err(RollbackError::CustomShape))
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, RollbackError> {
    postcard::from_bytes(bytes).or(Err(RollbackError::Damaged { cause: "its fields are garbled" }))
}
