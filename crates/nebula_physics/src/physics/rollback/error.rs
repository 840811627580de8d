//! Why a checkpoint cannot be taken, sent or restored.

use super::rapier::prelude::ColliderHandle;
use crate::Strategy;

/// Nothing has been changed after any of these.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RollbackError {
    /// The bytes are not as they were sent.
    #[error("the checkpoint is damaged: {cause}")]
    Damaged {
        /// What is wrong with them.
        cause: &'static str,
    },
    /// The bytes are from another release of this library, or another precision.
    #[error("the checkpoint is from {saved}, and this is {own}; all peers must run the same")]
    WrongBuild {
        /// The release and precision that made them.
        saved: String,
        /// Those of this program.
        own: String,
    },
    /// The checkpoint is of another terrain.
    #[error(
        "the checkpoint is of another terrain; use the same grid, source and materials, and move a \
        checkpoint between two terrains with `to_bytes` and `from_bytes`"
    )]
    WrongTerrain,
    /// The ground is on another strategy than the checkpoint.
    #[error("the checkpoint is on the {} strategy; restore it into a ground on that", saved.name())]
    WrongStrategy {
        /// The checkpoint's.
        saved: Strategy,
    },
    /// The ground's colliders are not in the world.
    #[error("the terrain is not in this world; pass the world that it was last updated in")]
    WrongWorld,
    /// A `Stepper` was given a checkpoint of a ground alone.
    #[error("the checkpoint was taken with no Stepper; restore it with `WorldCollider::restore`")]
    NoStepper,
    /// The world has the shape of another terrain in it.
    #[error("collider {} is of a second terrain, and a checkpoint holds one", collider.into_raw_parts().0)]
    SecondTerrain {
        /// Which.
        collider: ColliderHandle,
    },
    /// The ground is not one of the four strategies.
    #[error("this WorldCollider has no checkpoints; use one of the four strategies")]
    CustomGround,
    /// Rapier cannot serialise something in the world.
    #[error(
        "the world has a custom shape, which Rapier cannot serialise; keep this checkpoint in memory"
    )]
    CustomShape,
    /// Rapier cannot serialise a joint that was added or removed since the last step.
    #[error(
        "joints have changed since the last step, which Rapier cannot serialise; \
        take the checkpoint just after a step"
    )]
    UnsteppedJoints,
}
