//! Steps of no length, which let everything in a world move with nothing woken.
//!
//! Moving a collider wakes all that touches it, and Rapier keeps some contacts in world coordinates. So
//! the move is put through a step of no length, after which the sleepers can go back to sleep. The
//! user's own step call does that, so that their hooks apply.

use super::rapier::prelude::*;
use super::{RapierSets, RapierWorld, mark_changed};

/// Calls `move_all`, which moves everything by one vector and is given the parameters of a real step.
/// `step` is called two to four times.
pub(in super::super) fn move_all_unnoticed<W: RapierWorld>(
    world: &mut W,
    rest_times: &mut RestTimes,
    mut step: impl FnMut(&mut W),
    move_all: impl FnOnce(&mut W, &IntegrationParameters),
) {
    let parameters = *world.sets().integration_parameters;
    world.sets().integration_parameters.dt = 0.0;
    let skins = keep_speculative_contacts(&mut world.sets());

    // The first step takes in what has happened since the last real one. It sends those events, and
    // wakes whom it should.
    step(world);
    let sleepers = rest_times.note(world.sets().bodies);

    // Hooks are about to be asked about sleepers again. If they have changed their minds, that has events.
    if renew_hooked_contacts(world.sets().colliders) {
        step(world);
    }

    // The last has no events but those of rounding, as where a far sleeper loses its contacts.
    let events = disable_events(world.sets().colliders);
    move_all(world, &parameters);
    renew_world_contacts(&mut world.sets());
    step(world);
    if has_lent_tree(&world.sets()) {
        step(world);
    }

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
}

/// How long each awake body had been at rest before a move.
///
/// Rapier takes the move for motion of the bodies, and starts their wait for sleep anew. Bodies near one that
/// travels fast would never sleep.
#[derive(Debug, Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(in super::super) struct RestTimes(Vec<(RigidBodyHandle, Real)>);

impl RestTimes {
    /// Call it after each real step.
    pub fn put_back(&mut self, sets: &mut RapierSets) {
        for (handle, time) in self.0.drain(..) {
            if let Some(body) = sets.bodies.get_mut(handle) {
                body.activation_mut().time_since_can_sleep = time + sets.integration_parameters.dt;
            }
        }
    }

    /// Returns the sleepers.
    fn note(&mut self, bodies: &RigidBodySet) -> Vec<RigidBodyHandle> {
        let mut sleepers = Vec::new();
        for (handle, body) in bodies.iter() {
            let time = body.activation().time_since_can_sleep;
            if body.is_sleeping() {
                sleepers.push(handle);
            } else if time > 0.0 {
                self.0.push((handle, time));
            }
        }
        sleepers
    }
}

/// After many moves the pipeline takes the broad phase's tree away to optimise it, and a step of no length ends
/// before it gives that back. Queries and checkpoints would find no tree until the next step.
fn has_lent_tree(sets: &RapierSets) -> bool {
    sets.queries().bvh.is_empty()
}

/// Switches off every collider's events, and returns what they were.
fn disable_events(colliders: &mut ColliderSet) -> Vec<(ColliderHandle, ActiveEvents)> {
    let all = colliders.iter().map(|(handle, collider)| (handle, collider.active_events()));
    let with_events = Vec::from_iter(all.filter(|(_, events)| !events.is_empty()));
    for &(handle, _) in &with_events {
        colliders[handle].set_active_events(ActiveEvents::empty());
    }
    with_events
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

#[cfg(test)]
mod tests {
    use super::super::sleeper_on_a_slab;
    use super::*;

    fn move_by(world: &mut PhysicsWorld, shift: Vector) {
        for (_, body) in world.bodies.iter_mut() {
            body.set_translation(body.translation() + shift, false);
        }
        for (_, collider) in world.colliders.iter_mut().filter(|(_, own)| own.parent().is_none()) {
            collider.set_translation(collider.translation() + shift);
        }
    }

    #[test]
    fn a_plain_move_wakes_a_sleeper() {
        let (mut world, body, _) = sleeper_on_a_slab();
        move_by(&mut world, Vector::X * 64.0);
        world.step();
        assert!(!world.bodies[body].is_sleeping());
    }

    #[test]
    fn a_step_of_no_length_keeps_the_tree_and_a_move_gives_it_back() {
        let [mut plain, mut world] = [(); 2].map(|()| sleeper_on_a_slab().0);
        plain.integration_parameters.dt = 0.0;
        move_by(&mut plain, Vector::X * 64.0);
        plain.step();
        assert!(has_lent_tree(&plain.sets()));

        let shift = |world: &mut _, _: &_| move_by(world, Vector::X * 64.0);
        move_all_unnoticed(&mut world, &mut RestTimes::default(), PhysicsWorld::step, shift);
        assert_eq!(world.intersect_point(Vector::X * 64.0, QueryFilter::new()).count(), 1);
    }

    #[test]
    fn steps_of_no_length_wake_no_sleeper_and_advance_no_body() {
        let (mut world, sleeper, _) = sleeper_on_a_slab();
        let flier = RigidBodyBuilder::dynamic().translation(Vector::Y * 8.0).linvel(Vector::Z);
        let (flier, _) = world.insert(flier, ColliderBuilder::ball(0.5));
        let shift = |world: &mut _, _: &_| move_by(world, Vector::X * 64.0);
        move_all_unnoticed(&mut world, &mut RestTimes::default(), PhysicsWorld::step, shift);
        assert_eq!(world.bodies[flier].translation(), Vector::new(64.0, 8.0, 0.0));
        assert_eq!(world.bodies[flier].linvel(), Vector::Z);
        world.step();
        assert!(world.bodies[sleeper].is_sleeping());
    }
}
