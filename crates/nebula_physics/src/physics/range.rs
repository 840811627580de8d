//! How far from the origin bodies can be simulated.

use super::rapier::prelude::*;
use super::shapes::convert::wide;
use super::{PhysicsError, RapierSets, WorldCollider};
use nebula_voxel::{DVec3, F32_REACH};

pub(super) const IS_F32: bool = size_of::<Real>() == 4;

/// Steps between checks. At Rapier's usual top speed a body goes about 100 m in that time.
const PERIOD: u64 = 16;

/// A body that drops faster than this, in m/s, with no ground under it has left the world.
const FREE_FALL: f64 = 100.0;

/// The bodies whose precision matters, and where they are from the origin.
pub(super) fn awake<'a>(
    bodies: &'a RigidBodySet,
    ground: &'a dyn WorldCollider,
) -> impl Iterator<Item = (RigidBodyHandle, DVec3)> {
    let has_left = move |body: &RigidBody| {
        let terrain = ground.terrain();
        let place = ground.origin() + wide(body.translation());
        let is_dropping = wide(body.linvel()).y < -FREE_FALL && !terrain.grid().is_planet();
        is_dropping && terrain.cast_ray(place, DVec3::NEG_Y, f64::INFINITY).is_none()
    };
    let matters = move |body: &RigidBody| {
        !body.is_sleeping() && !body.is_fixed() && body.is_enabled() && !has_left(body)
    };
    bodies
        .iter()
        .filter(move |(_, body)| matters(body))
        .map(|(handle, body)| (handle, wide(body.translation())))
}

/// Whether an awake body is out of reach. A teleport or a wake-up must not wait for the next check.
pub(super) fn any_jumped(sets: &RapierSets) -> bool {
    let mut awake = sets.islands.active_bodies().filter_map(|handle| sets.bodies.get(handle));
    IS_F32 && awake.any(|body| wide(body.translation()).abs().max_element() > F32_REACH)
}

/// Says when to check that bodies are in range: now and then, and whenever there are new or newly woken ones.
#[derive(Debug, Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct RangeCheckTimer {
    steps: u64,
    bodies: usize,
    /// A fault is reported on every step for as long as it lasts.
    has_failed: bool,
}

impl RangeCheckTimer {
    pub fn is_due(&mut self, bodies: &RigidBodySet, some_woke: bool) -> bool {
        let is_due = self.steps.is_multiple_of(PERIOD)
            || some_woke
            || bodies.len() > self.bodies
            || self.has_failed;
        self.steps += 1;
        self.bodies = bodies.len();
        IS_F32 && is_due
    }

    pub fn note(&mut self, outcome: Result<(), PhysicsError>) -> Result<(), PhysicsError> {
        self.has_failed = outcome.is_err();
        outcome
    }
}

pub(super) fn check(bodies: &RigidBodySet, ground: &dyn WorldCollider) -> Result<(), PhysicsError> {
    let lost = awake(bodies, ground).filter(|(_, place)| place.abs().max_element() > F32_REACH);
    let bodies = Vec::from_iter(lost.map(|(handle, _)| handle));
    if bodies.is_empty() { Ok(()) } else { Err(PhysicsError::OutOfReach { bodies }) }
}
