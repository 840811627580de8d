//! The steps of no length that an origin move needs, and that bevy_rapier3d would skip.

use super::context::ContextItem;
use super::hooks::LastDecisions;
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use nebula_terrain::rapier::data::Coarena;
use nebula_terrain::rapier::prelude as raw;
use std::sync::mpsc::{Sender, channel};

/// The entity of each collider in the last step. The next step's events may name one that has been
/// removed since, and bevy_rapier3d's own record of those is private.
#[derive(Default)]
pub(super) struct KnownColliders(Coarena<Option<Entity>>);

impl KnownColliders {
    /// The terrain's are left out, since its collisions do not end with any one of them.
    pub fn update(&mut self, context: &RapierContextColliders, terrain: Entity) {
        for (handle, collider) in context.colliders.iter() {
            self.0.insert(handle.0, entity_of(collider).filter(|&entity| entity != terrain));
        }
    }

    fn entity(&self, colliders: &raw::ColliderSet, handle: raw::ColliderHandle) -> Option<Entity> {
        match colliders.get(handle) {
            Some(collider) => entity_of(collider),
            None => *self.0.get(handle.0)?,
        }
    }
}

fn entity_of(collider: &raw::Collider) -> Option<Entity> {
    Entity::try_from_bits(collider.user_data as u64)
}

/// Takes a step through `hooks` and the context's event handler, and returns its events.
pub(super) fn step(
    context: &mut ContextItem,
    hooks: Option<&dyn raw::PhysicsHooks>,
    known: &KnownColliders,
) -> Vec<CollisionEvent> {
    let simulation = &mut *context.simulation;
    let bodies = &mut *context.bodies;
    let joints = &mut *context.joints;
    let hooks = match hooks {
        Some(hooks) => hooks,
        None => &LastDecisions::of(&simulation.narrow_phase),
    };
    // The app's handler can only be borrowed along with the whole simulation, so the parts that a step
    // changes are taken out of it.
    let mut pipeline = std::mem::take(&mut simulation.pipeline);
    let mut islands = std::mem::take(&mut simulation.islands);
    let mut broad_phase = std::mem::take(&mut simulation.broad_phase);
    let mut narrow_phase = std::mem::take(&mut simulation.narrow_phase);
    let mut ccd_solver = std::mem::take(&mut simulation.ccd_solver);
    let (sender, receiver) = channel();
    pipeline.step(
        context.settings.gravity,
        &simulation.integration_parameters,
        &mut islands,
        &mut broad_phase,
        &mut narrow_phase,
        &mut bodies.bodies,
        &mut context.colliders.colliders,
        &mut joints.impulse_joints,
        &mut joints.multibody_joints,
        &mut bodies.soft_bodies,
        &mut ccd_solver,
        hooks,
        &Events { user: simulation.event_handler(), known, sender },
    );
    simulation.pipeline = pipeline;
    simulation.islands = islands;
    simulation.broad_phase = broad_phase;
    simulation.narrow_phase = narrow_phase;
    simulation.ccd_solver = ccd_solver;
    receiver.try_iter().collect()
}

/// A step of no length has no forces and tears nothing, so it has only collision events.
struct Events<'a> {
    user: Option<&'a (dyn raw::EventHandler + Send + Sync)>,
    known: &'a KnownColliders,
    sender: Sender<CollisionEvent>,
}

impl raw::EventHandler for Events<'_> {
    fn handle_collision_event(
        &self,
        bodies: &raw::RigidBodySet,
        colliders: &raw::ColliderSet,
        event: raw::CollisionEvent,
        pair: Option<&raw::ContactPair>,
    ) {
        if let Some(user) = self.user {
            user.handle_collision_event(bodies, colliders, event, pair);
        }
        let Some(first) = self.known.entity(colliders, event.collider1()) else { return };
        let Some(second) = self.known.entity(colliders, event.collider2()) else { return };
        let event = match event {
            raw::CollisionEvent::Started(.., flags) => {
                CollisionEvent::Started(first, second, flags)
            }
            raw::CollisionEvent::Stopped(.., flags) => {
                CollisionEvent::Stopped(first, second, flags)
            }
        };
        self.sender.send(event).expect("the receiver outlives the step");
    }

    fn handle_contact_force_event(
        &self,
        _: f32,
        _: &raw::RigidBodySet,
        _: &raw::ColliderSet,
        _: &raw::ContactPair,
        _: f32,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &raw::SoftBodySet, _: &raw::SoftBodyTearEvent) {}
}
