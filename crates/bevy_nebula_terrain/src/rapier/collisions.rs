//! Makes one collision with the terrain's entity out of those with its many colliders.
//!
//! bevy_rapier3d sends an event for each pair of colliders, and none for a collider that it did not remove
//! itself. So its events for the terrain are held back, and the narrow phase says what touches the terrain.

use super::Ground;
use super::context::ContextItem;
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use nebula_terrain::rapier::prelude::{self as raw, CollisionEventFlags};
use std::collections::BTreeMap;

/// The app's messages while the step writes to a scratch buffer, and that buffer at all other times.
#[derive(Resource, Default)]
pub(super) struct HeldMessages(Messages<CollisionEvent>);

/// Swaps the scratch buffer in, since a message cannot be taken back once it is written.
pub(super) fn hold(mut messages: ResMut<Messages<CollisionEvent>>, mut held: ResMut<HeldMessages>) {
    std::mem::swap(&mut *messages, &mut held.0);
}

/// Swaps the app's messages back, and passes on the step's events that are not the terrain's.
pub(super) fn release(
    mut messages: ResMut<Messages<CollisionEvent>>,
    mut held: ResMut<HeldMessages>,
    mut ground: ResMut<Ground>,
) {
    std::mem::swap(&mut *messages, &mut held.0);
    match &mut ground.0 {
        Some(attached) => {
            attached.collisions.extend(held.0.drain());
            messages.write_batch(attached.collisions.others.drain(..));
        }
        None => _ = messages.write_batch(held.0.drain()),
    }
}

pub(super) struct Collisions {
    terrain: Entity,
    /// The entities that the app has been told are touching the terrain.
    touching: BTreeMap<Entity, Touch>,
    /// The terrain's colliders, as of `touching`.
    colliders: Vec<raw::ColliderHandle>,
    /// Whether any event has named the terrain since then.
    is_stale: bool,
    /// The entities that have started to touch one of its colliders since then.
    started: BTreeMap<Entity, CollisionEventFlags>,
    /// Events that do not name the terrain, and have yet to be passed on.
    others: Vec<CollisionEvent>,
}

#[derive(Clone, Copy)]
struct Touch {
    collider: raw::ColliderHandle,
    flags: CollisionEventFlags,
}

impl Collisions {
    pub fn new(terrain: Entity) -> Self {
        Self {
            terrain,
            touching: BTreeMap::new(),
            colliders: Vec::new(),
            is_stale: false,
            started: BTreeMap::new(),
            others: Vec::new(),
        }
    }

    /// Takes in events that are for pairs of colliders.
    pub fn extend(&mut self, events: impl IntoIterator<Item = CollisionEvent>) {
        for event in events {
            let (CollisionEvent::Started(a, b, flags) | CollisionEvent::Stopped(a, b, flags)) =
                event;
            if a != self.terrain && b != self.terrain {
                self.others.push(event);
                continue;
            }
            self.is_stale = true;
            if let CollisionEvent::Started(..) = event {
                self.started.insert(if a == self.terrain { b } else { a }, flags);
            }
        }
    }

    /// The events for the terrain as a whole since the last call. `colliders` are those that it has now.
    pub fn merge(
        &mut self,
        context: &ContextItem,
        colliders: &[raw::ColliderHandle],
    ) -> Vec<CollisionEvent> {
        let mut events = Vec::new();
        if !std::mem::take(&mut self.is_stale) && self.colliders == colliders {
            return events;
        }
        colliders.clone_into(&mut self.colliders);
        let before = std::mem::replace(&mut self.touching, touching(context, colliders));
        for (&entity, touch) in &before {
            if !self.touching.contains_key(&entity) {
                let mut flags = touch.flags;
                let is_removed = !context.colliders.colliders.contains(touch.collider);
                flags.set(CollisionEventFlags::REMOVED, is_removed);
                events.push(CollisionEvent::Stopped(self.terrain, entity, flags));
            }
        }
        for (&entity, touch) in &self.touching {
            if !before.contains_key(&entity) {
                events.push(CollisionEvent::Started(self.terrain, entity, touch.flags));
            }
        }
        // A frame of several steps may hold the whole of a bounce.
        for (entity, flags) in std::mem::take(&mut self.started) {
            if !before.contains_key(&entity) && !self.touching.contains_key(&entity) {
                events.push(CollisionEvent::Started(self.terrain, entity, flags));
                events.push(CollisionEvent::Stopped(self.terrain, entity, flags));
            }
        }
        events
    }

    /// The events for a terrain that has left the world.
    pub fn end_all(self) -> impl Iterator<Item = CollisionEvent> {
        self.touching.into_iter().map(move |(entity, touch)| {
            CollisionEvent::Stopped(
                self.terrain,
                entity,
                touch.flags | CollisionEventFlags::REMOVED,
            )
        })
    }
}

/// The entities that touch any of the terrain's colliders, in pairs that have asked for events.
fn touching(context: &ContextItem, terrain: &[raw::ColliderHandle]) -> BTreeMap<Entity, Touch> {
    let narrow_phase = &context.simulation.narrow_phase;
    let colliders = &context.colliders.colliders;
    let wants_events = |handle| {
        let events = colliders.get(handle).map(raw::Collider::active_events);
        events.is_some_and(|events| events.contains(raw::ActiveEvents::COLLISION_EVENTS))
    };
    let mut touching = BTreeMap::new();
    for &own in terrain {
        let mut note = |first, second, flags| {
            let collider = if first == own { second } else { first };
            if (wants_events(own) || wants_events(collider))
                && let Some(entity) = context.colliders.collider_entity(collider)
            {
                touching.insert(entity, Touch { collider, flags });
            }
        };
        for pair in narrow_phase.contact_pairs_with(own) {
            if pair.has_any_active_contact() {
                note(pair.collider1, pair.collider2, CollisionEventFlags::empty());
            }
        }
        for (first, second, is_intersecting) in narrow_phase.intersection_pairs_with(own) {
            if is_intersecting {
                note(first, second, CollisionEventFlags::SENSOR);
            }
        }
    }
    touching
}
