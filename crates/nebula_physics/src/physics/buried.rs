//! Frees bodies that are inside the ground.

use super::context::UpdateContext;
use super::frame::Frame;
use super::rapier::prelude::*;
use super::shapes::{Burial, TerrainShape};
use super::{ColliderSettings, RapierSets};

/// The poses, in the terrain's space, and the shapes of a body's colliders that the ground stops.
pub(super) fn solid_parts<'a>(
    frame: &Frame,
    settings: &ColliderSettings,
    body: &'a RigidBody,
    colliders: &'a ColliderSet,
) -> impl Iterator<Item = (Pose, &'a dyn Shape)> {
    let is_solid = |collider: &&Collider| {
        collider.is_enabled()
            && !collider.is_sensor()
            && collider.collision_groups().test(settings.collision_groups)
            && collider.solver_groups().test(settings.solver_groups)
    };
    let place = frame.pose.inv_mul(body.position());
    let solids =
        body.colliders().iter().filter_map(|&handle| colliders.get(handle)).filter(is_solid);
    solids.map(move |collider| {
        (place * collider.position_wrt_parent().copied().unwrap_or_default(), collider.shape())
    })
}

/// The push that would free a body's solid colliders from the ground.
pub(super) fn push_out(
    terrain: &TerrainShape,
    frame: &Frame,
    settings: &ColliderSettings,
    body: &RigidBody,
    colliders: &ColliderSet,
) -> Option<Vector> {
    let push = terrain.push_out(solid_parts(frame, settings, body, colliders))?;
    Some(frame.pose.rotation * push)
}

/// For strategies with triangles: frees a collider's body at once if it is buried. Returns whether it was
/// moved.
pub(super) fn unbury(context: &mut UpdateContext, collider: ColliderHandle) -> bool {
    free_at_once(context, collider, false)
}

/// As [`unbury`], for the colliders that edits have come near.
pub(super) fn unbury_edited(context: &mut UpdateContext, touched: &[ColliderHandle]) {
    for &collider in touched {
        free_at_once(context, collider, true);
    }
}

fn free_at_once(context: &mut UpdateContext, collider: ColliderHandle, is_edited: bool) -> bool {
    let UpdateContext { sets, shape, frame, settings, .. } = context;
    let parent = sets.colliders[collider].parent();
    let Some(handle) = parent.filter(|&body| sets.bodies[body].is_dynamic()) else { return false };
    let parts = solid_parts(frame, settings, &sets.bodies[handle], sets.colliders);
    let push = match shape.burial(parts, is_edited) {
        Burial::Free => return false,
        Burial::Escape(push) => Some(frame.pose.rotation * push),
        Burial::Trapped => None,
    };
    displace(sets, handle, push);
    push.is_some()
}

/// Stops a body and moves it by `push`. With none it goes to sleep where it is.
pub(super) fn displace(sets: &mut RapierSets, handle: RigidBodyHandle, push: Option<Vector>) {
    let body = &mut sets.bodies[handle];
    let Some(push) = push else { return body.sleep() };
    if let Some(soft) = body.soft_body() {
        let soft = &mut sets.soft_bodies[soft];
        for index in 0..soft.num_particles() {
            soft.set_particle_position(index, soft.particle_position(index) + push);
            soft.set_particle_velocity(index, Vector::ZERO);
        }
    } else {
        body.set_translation(body.translation() + push, true);
        body.set_linvel(Vector::ZERO, true);
    }
}
