//! What can go wrong in a running world.

use super::rapier::prelude::{ColliderHandle, Real, RigidBodyHandle};
use crate::regions::ActiveRegionTracker;
use nebula_voxel::F32_REACH;

/// The world can still be stepped after any of these, but would not be right.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PhysicsError {
    /// f32 has no digits left for these bodies.
    #[error(
        "bodies {:?} are awake more than {F32_REACH} m from the origin, where f32 cannot simulate them \
        truly; keep awake bodies within {} m of each other and step with a `Stepper`, whose origin \
        follows them, or use f64",
        Vec::from_iter(bodies.iter().map(|body| body.into_raw_parts().0)),
        2.0 * F32_REACH,
    )]
    OutOfReach {
        /// Which.
        bodies: Vec<RigidBodyHandle>,
    },
    /// The terrain does not fit in one mesh.
    #[error(
        "the terrain has over {limit} {unit}, which is too much for one mesh; use a strategy other than monolithic"
    )]
    TooLargeForOneMesh {
        /// The most that are accepted.
        limit: usize,
        /// Of what.
        unit: &'static str,
    },
    /// A collider is so large or so fast that the ground around it cannot be loaded.
    #[error("collider {} would need over {} chunks around it; use a larger chunk_size, or the hybrid strategy", collider.into_raw_parts().0, ActiveRegionTracker::MAX_REGIONS)]
    TooManyChunks {
        /// Which.
        collider: ColliderHandle,
    },
    /// A collider has had no contacts with the ground.
    #[error(
        "a collider is over 4,096 voxels across, or is not finite, so it does not meet the ground"
    )]
    TooLargeToTest,
    /// The world's `length_unit` is not 1.
    #[error(
        "the world's length_unit is {0}, but a terrain is in metres; set it to 1, and scale your drawing instead"
    )]
    LengthUnit(Real),
    /// A value is out of range, or part of a saved world could not be read.
    #[error(transparent)]
    Terrain(#[from] nebula_voxel::Error),
}
