//! What can go wrong in a running world.

use super::range::F32_REACH;
use super::rapier::prelude::RigidBodyHandle;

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
}
