//! Tells Rapier that the ground has changed under some bodies, and under no others.

use super::RapierSets;
use super::frame::Frame;
use super::rapier::prelude::*;
use super::shapes::convert::wide_real;
use nebula_voxel::{Change, Grid};

/// The colliders that may touch any of `changes`, and that the ground matters to.
pub(super) fn affected_by(
    sets: &RapierSets,
    grid: &Grid,
    frame: &Frame,
    changes: &[Change],
) -> Vec<ColliderHandle> {
    let dispatcher = sets.narrow_phase.query_dispatcher();
    let queries = sets.broad_phase.as_query_pipeline(
        dispatcher,
        sets.bodies,
        sets.colliders,
        QueryFilter::new(),
    );
    // Rapier keeps a pair's contacts while it moves this far.
    let parameters = &sets.integration_parameters;
    let margin =
        wide_real(parameters.prediction_distance() + parameters.contact_recycle_distance());
    let nearby = changes.iter().flat_map(|change| {
        // On a planet the box around the cells holds much more than they do.
        queries.intersect_aabb_conservative(frame.local_box(&change.bounds.grown(margin))).filter(
            move |(_, collider)| {
                let reach = margin + wide_real(collider.contact_skin());
                let bounds = frame.world_box(collider.shape(), collider.position()).grown(reach);
                grid.regions_around(&bounds)
                    .iter()
                    .any(|cells| cells.intersection(&change.cells).is_some())
            },
        )
    });
    let moves =
        |collider: &Collider| collider.parent().is_some_and(|body| !sets.bodies[body].is_fixed());
    nearby
        .filter(|(_, collider)| moves(collider) || collider.is_sensor())
        .map(|(handle, _)| handle)
        .collect()
}

/// Wakes a collider's body, and makes Rapier work out its contacts afresh.
///
/// Changing the terrain's own collider would wake every body on it, and waking alone leaves a body
/// with its old contacts. So the body's collider is marked as changed instead.
pub(super) fn refresh(sets: &mut RapierSets, handle: ColliderHandle) {
    let collider = &mut sets.colliders[handle];
    collider.set_shape(collider.shared_shape().clone());
    if let Some(body) = collider.parent() {
        sets.islands.wake_up(sets.bodies, body, true);
    }
}

/// The colliders that Rapier has paired with `handle`, touching or not.
pub(super) fn partners(
    narrow_phase: &NarrowPhase,
    handle: ColliderHandle,
) -> impl Iterator<Item = ColliderHandle> {
    narrow_phase
        .contact_pairs_with(handle)
        .map(move |pair| if pair.collider1 == handle { pair.collider2 } else { pair.collider1 })
}

/// Whether a collider belongs to a body that is asleep.
pub(super) fn sleeps(sets: &RapierSets, handle: ColliderHandle) -> bool {
    let body = sets.colliders.get(handle).and_then(Collider::parent);
    body.and_then(|body| sets.bodies.get(body)).is_some_and(RigidBody::is_sleeping)
}

/// Lets queries find a collider before the next step.
pub(super) fn announce(sets: &mut RapierSets, handle: ColliderHandle) {
    let bounds =
        sets.colliders[handle].compute_broad_phase_aabb(sets.integration_parameters, sets.bodies);
    sets.broad_phase.set_aabb(sets.integration_parameters, handle, bounds);
}
