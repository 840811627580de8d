//! Moves everything in a world so that its origin stands somewhere else.

use super::RapierSets;
use super::rapier::prelude::*;
use super::shapes::convert::{narrow, wide};
use nebula_voxel::{DVec3, WorldPoint};
use std::collections::HashMap;
use std::hash::Hash;

/// The exact places of things that have not moved since the origin last did. Far from the origin
/// f32 rounds them, and this is how they come back to where they were.
#[derive(Debug)]
struct Places<H>(HashMap<H, (Vector, WorldPoint)>);

impl<H: Copy + Eq + Hash> Places<H> {
    fn get(&self, handle: H, local: Vector, origin: WorldPoint) -> WorldPoint {
        let kept = self.0.get(&handle).filter(|(written, _)| *written == local);
        kept.map_or(origin + wide(local), |(_, exact)| *exact)
    }

    /// Works out where each of `things` is from a new origin, and forgets all others.
    fn rebase(&mut self, things: &[(H, Vector)], from: WorldPoint, to: WorldPoint) {
        let place = |&(handle, local): &(H, Vector)| {
            let exact = self.get(handle, local, from);
            (handle, (narrow(exact - to), exact))
        };
        self.0 = things.iter().map(place).collect();
    }
}

#[derive(Debug)]
pub(super) struct Shifter {
    bodies: Places<RigidBodyHandle>,
    colliders: Places<ColliderHandle>,
}

impl Shifter {
    pub fn new() -> Self {
        Self { bodies: Places(HashMap::new()), colliders: Places(HashMap::new()) }
    }

    pub fn position(
        &self,
        handle: RigidBodyHandle,
        body: &RigidBody,
        origin: WorldPoint,
    ) -> WorldPoint {
        self.bodies.get(handle, body.translation(), origin)
    }

    /// Moves bodies, soft bodies, and all colliders without a parent but those of `ground`.
    pub fn shift(
        &mut self,
        sets: &mut RapierSets,
        ground: &[ColliderHandle],
        from: WorldPoint,
        to: WorldPoint,
    ) {
        let bodies =
            Vec::from_iter(sets.bodies.iter().map(|(handle, body)| (handle, body.translation())));
        self.bodies.rebase(&bodies, from, to);
        for (handle, _) in bodies {
            let (body, place) = (&mut sets.bodies[handle], self.bodies.0[&handle].0);
            let next = body.next_position().translation - body.translation();
            body.set_translation(place, false);
            body.set_next_kinematic_translation(place + next);
        }

        let ground = foldhash::HashSet::from_iter(ground);
        let loose = sets
            .colliders
            .iter()
            .filter(|(handle, collider)| collider.parent().is_none() && !ground.contains(handle));
        let loose =
            Vec::from_iter(loose.map(|(handle, collider)| (handle, collider.translation())));
        self.colliders.rebase(&loose, from, to);
        for (handle, _) in loose {
            sets.colliders[handle].set_translation(self.colliders.0[&handle].0);
        }
        // Rapier would reuse contacts with fixed things, which it anchors in the old coordinates.
        for (_, collider) in sets.colliders.iter_mut() {
            if collider.parent().is_none_or(|body| sets.bodies[body].is_fixed()) {
                collider.set_shape(collider.shared_shape().clone());
            }
        }

        let shift: DVec3 = from - to;
        for handle in Vec::from_iter(sets.soft_bodies.iter().map(|(handle, _)| handle)) {
            let body = &mut sets.soft_bodies[handle];
            for index in 0..body.particles().len() {
                body.set_particle_position(
                    index,
                    narrow(wide(body.particle_position(index)) + shift),
                );
            }
        }
    }
}
