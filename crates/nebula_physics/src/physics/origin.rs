//! Moves everything in a world so that its origin stands somewhere else.

use super::RapierSets;
use super::rapier::prelude::*;
use super::shapes::convert::{narrow, wide};
use nebula_voxel::{ExactPlaces, OriginMove, WorldPoint};

#[derive(Debug)]
pub(super) struct Shifter {
    bodies: ExactPlaces<RigidBodyHandle>,
    colliders: ExactPlaces<ColliderHandle>,
}

impl Shifter {
    pub fn new() -> Self {
        Self { bodies: ExactPlaces::default(), colliders: ExactPlaces::default() }
    }

    pub fn position(
        &self,
        handle: RigidBodyHandle,
        body: &RigidBody,
        origin: WorldPoint,
    ) -> WorldPoint {
        self.bodies.get(handle, wide(body.translation()), origin)
    }

    /// Moves bodies, soft bodies, and all colliders without a parent but those of `ground`.
    pub fn shift(
        &mut self,
        sets: &mut RapierSets,
        ground: &[ColliderHandle],
        from: WorldPoint,
        to: WorldPoint,
    ) {
        let (moved, round) = (OriginMove { from, to }, |place| wide(narrow(place)));
        let bodies = sets.bodies.iter().map(|(handle, body)| (handle, wide(body.translation())));
        for (handle, place) in self.bodies.shift(bodies, moved, round) {
            let (body, place) = (&mut sets.bodies[handle], narrow(place));
            let next = body.next_position().translation - body.translation();
            body.set_translation(place, false);
            body.set_next_kinematic_translation(place + next);
        }

        let ground = foldhash::HashSet::from_iter(ground);
        let loose = sets
            .colliders
            .iter()
            .filter(|(handle, collider)| collider.parent().is_none() && !ground.contains(handle));
        let loose = loose.map(|(handle, collider)| (handle, wide(collider.translation())));
        for (handle, place) in self.colliders.shift(loose, moved, round) {
            sets.colliders[handle].set_translation(narrow(place));
        }
        // Rapier would reuse contacts with fixed things, which it anchors in the old coordinates.
        for (_, collider) in sets.colliders.iter_mut() {
            if collider.parent().is_none_or(|body| sets.bodies[body].is_fixed()) {
                collider.set_shape(collider.shared_shape().clone());
            }
        }

        let shifted = |place| narrow(wide(place) - moved.shift());
        for handle in Vec::from_iter(sets.soft_bodies.iter().map(|(handle, _)| handle)) {
            let body = &mut sets.soft_bodies[handle];
            for index in 0..body.particles().len() {
                let target = body.particles()[index].kinematic_target();
                body.set_particle_position(index, shifted(body.particle_position(index)));
                target
                    .inspect(|&target| body.set_particle_kinematic_target(index, shifted(target)));
            }
        }
    }
}
