//! Moves the origin of a running world, so that nothing else changes.
//!
//! Moving a collider wakes all that touches it, and Rapier keeps some contacts in world coordinates. So
//! the move is put through a step of no length, after which the sleepers can go back to sleep. The
//! user's own step call does that, so that their hooks apply.

mod places;
mod soft_targets;

use super::rapier::prelude::*;
use super::refresh::mark_changed;
use super::{RapierSets, RapierWorld, WorldCollider, rapier, shapes};
use nebula_voxel::{OriginMove, WorldPoint};
use places::Places;

#[derive(Debug, Default)]
pub(super) struct Shifter {
    places: Places,
    /// How long each awake body had been at rest when the origin last moved.
    rest_times: Vec<(RigidBodyHandle, Real)>,
}

impl Shifter {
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
        mut step: impl FnMut(&mut W),
    ) -> OriginMove {
        let moved = OriginMove { from: ground.origin(), to };
        let parameters = *world.sets().integration_parameters;
        world.sets().integration_parameters.dt = 0.0;
        let skins = keep_speculative_contacts(&mut world.sets());

        // The first step takes in what has happened since the last real one. It sends those events, and
        // wakes whom it should.
        step(world);
        let sleepers = self.note_rest(world.sets().bodies);

        // Hooks are about to be asked about sleepers again. If they have changed their minds, that has events.
        if renew_hooked_contacts(world.sets().colliders) {
            step(world);
        }

        // The last has no events but those of rounding, as where a far sleeper loses its contacts.
        let events = silence(world.sets().colliders);
        self.places.shift(&mut world.sets(), ground.colliders(), moved, &parameters);
        ground.set_origin(world, to);
        renew_world_contacts(&mut world.sets());
        step(world);

        let sets = world.sets();
        sets.integration_parameters.dt = parameters.dt;
        for (handle, events) in events {
            sets.colliders[handle].set_active_events(events);
        }
        for (handle, skin) in skins {
            sets.colliders[handle].set_contact_skin(skin);
            mark_changed(&mut sets.colliders[handle]);
        }
        for handle in sleepers {
            sets.bodies[handle].sleep();
        }
        moved
    }

    /// Call it after each real step. Rapier takes the origin's move for motion of the bodies, and starts their
    /// wait for sleep anew. Bodies near one that travels fast would never sleep.
    pub fn end_step(&mut self, sets: &mut RapierSets) {
        for (handle, time) in self.rest_times.drain(..) {
            if let Some(body) = sets.bodies.get_mut(handle) {
                body.activation_mut().time_since_can_sleep = time + sets.integration_parameters.dt;
            }
        }
    }

    /// Returns the sleepers.
    fn note_rest(&mut self, bodies: &RigidBodySet) -> Vec<RigidBodyHandle> {
        let mut sleepers = Vec::new();
        for (handle, body) in bodies.iter() {
            let time = body.activation().time_since_can_sleep;
            if body.is_sleeping() {
                sleepers.push(handle);
            } else if time > 0.0 {
                self.rest_times.push((handle, time));
            }
        }
        sleepers
    }
}

/// Switches off every collider's events, and returns what they were.
fn silence(colliders: &mut ColliderSet) -> Vec<(ColliderHandle, ActiveEvents)> {
    let all = colliders.iter().map(|(handle, collider)| (handle, collider.active_events()));
    let loud = Vec::from_iter(all.filter(|(_, events)| !events.is_empty()));
    for &(handle, _) in &loud {
        colliders[handle].set_active_events(ActiveEvents::empty());
    }
    loud
}

/// Soft CCD looks ahead by one step's travel, which in a step of no length is none. So a skin stands in for
/// that, and keeps the contacts that a moving body has. Returns the colliders with soft CCD, and their own skins.
fn keep_speculative_contacts(sets: &mut RapierSets) -> Vec<(ColliderHandle, Real)> {
    let looks_ahead =
        |body: &RigidBody| body.soft_ccd_prediction() > 0.0 && body.linvel() != Vector::ZERO;
    let bodies = sets.bodies.iter().filter(|(_, body)| looks_ahead(body));
    let colliders = bodies.flat_map(|(_, body)| body.colliders());
    let skins =
        Vec::from_iter(colliders.map(|&handle| (handle, sets.colliders[handle].contact_skin())));
    for &(handle, skin) in &skins {
        let pairs = sets.narrow_phase.contact_pairs_with(handle);
        let touching = pairs.filter(|pair| pair.has_any_active_contact());
        let gaps =
            touching.filter_map(|pair| pair.find_deepest_contact().map(|(_, point)| point.dist));
        let widest = gaps.fold(skin, Real::max);
        sets.colliders[handle].set_contact_skin(widest);
    }
    skins
}

/// Returns whether any collider has hooks.
fn renew_hooked_contacts(colliders: &mut ColliderSet) -> bool {
    let hooked = colliders.iter().filter(|(_, collider)| !collider.active_hooks().is_empty());
    let hooked = Vec::from_iter(hooked.map(|(handle, _)| handle));
    for &handle in &hooked {
        mark_changed(&mut colliders[handle]);
    }
    !hooked.is_empty()
}

/// Rapier would reuse the contacts with a fixed or dominant body, which it keeps in the old coordinates.
fn renew_world_contacts(sets: &mut RapierSets) {
    for (_, collider) in sets.colliders.iter_mut() {
        let dominance = collider.parent().map(|body| sets.bodies[body].effective_dominance_group());
        if dominance != Some(0) {
            mark_changed(collider);
        }
    }
}
