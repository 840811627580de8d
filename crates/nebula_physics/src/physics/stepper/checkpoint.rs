//! Checkpoints of a world that a [`Stepper`] steps.

use super::super::rapier::prelude::PhysicsWorld;
use super::super::rollback::{decode, encode};
use super::super::{Checkpoint, ColliderSettings, RollbackError, collider_for};
use super::Stepper;
use crate::PhysicsConfig;

impl Stepper {
    /// Saves the world, the terrain and this stepper as they are now. It changes nothing in how they go on.
    ///
    /// A [`Character`](super::super::Character) is a plain value, so keep a clone of each beside it.
    ///
    /// # Errors
    /// If the terrain is not in this world, the world has a second terrain, or the ground is a
    /// [`WorldCollider`](super::WorldCollider) of your own.
    pub fn checkpoint(&self, world: &PhysicsWorld) -> Result<Checkpoint, RollbackError> {
        let mut checkpoint = self.ground.checkpoint(world)?;
        checkpoint.stepper = Some(encode(&self.state)?);
        Ok(checkpoint)
    }

    /// Sets the world, the terrain and this stepper back, or forward, to a checkpoint. That includes the strategy
    /// and its settings. Given the same inputs, they then go on bit for bit as they did from there.
    ///
    /// All of `world` is replaced, and its pipelines start anew. To meshes and other worlds, the change of the
    /// terrain is an edit of the cells that differ.
    ///
    /// # Errors
    /// If the checkpoint is of another terrain, or was taken with no `Stepper`. Nothing is changed then.
    pub fn restore(
        &mut self,
        world: &mut PhysicsWorld,
        checkpoint: &Checkpoint,
    ) -> Result<(), RollbackError> {
        let state = decode(checkpoint.stepper.as_ref().ok_or(RollbackError::NoStepper)?)?;
        match self.ground.restore(world, checkpoint) {
            Err(RollbackError::WrongStrategy { saved }) => {
                let config =
                    PhysicsConfig { world_collision_strategy: saved, ..Default::default() };
                let ground =
                    collider_for(self.ground.terrain(), &config, ColliderSettings::default());
                let mut ground = ground.expect("the default settings suit every terrain");
                ground.restore(world, checkpoint)?;
                self.ground = ground;
            }
            outcome => outcome?,
        }
        self.state = state;
        Ok(())
    }
}
