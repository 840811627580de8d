//! Moves the origin of a running world, so that nothing else changes.

mod places;

use super::rapier::prelude::*;
use super::workarounds::{RestTimes, move_all_unnoticed, shape_matching_targets};
use super::{RapierSets, RapierWorld, WorldCollider, rapier, shapes};
use nebula_voxel::{OriginMove, WorldPoint};
use places::Places;

#[derive(Debug, Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct OriginShifter {
    places: Places,
    rest_times: RestTimes,
}

impl OriginShifter {
    /// Where a body is in the terrain's world.
    pub fn position(
        &self,
        handle: RigidBodyHandle,
        body: &RigidBody,
        origin: WorldPoint,
    ) -> WorldPoint {
        self.places.position(handle, body, origin)
    }

    pub fn move_origin<W: RapierWorld>(
        &mut self,
        world: &mut W,
        ground: &mut dyn WorldCollider,
        to: WorldPoint,
        step: impl FnMut(&mut W),
    ) -> OriginMove {
        let moved = OriginMove { from: ground.origin(), to };
        move_all_unnoticed(world, &mut self.rest_times, step, |world, parameters| {
            self.places.shift(&mut world.sets(), ground.colliders(), moved, parameters);
            ground.set_origin(world, to);
        });
        moved
    }

    /// Call it after each real step.
    pub fn end_step(&mut self, sets: &mut RapierSets) {
        self.rest_times.put_back(sets);
    }
}
