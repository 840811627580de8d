//! Tells Rapier that the ground has changed under some bodies, and under no others.

use super::RapierSets;
use super::frame::Frame;
use super::rapier::prelude::*;
use super::shapes::convert::wide_real;
use super::workarounds::mark_changed;
use nebula_voxel::{Change, RegionBounds, Snapshot};

/// The colliders that the ground matters to, and that may touch a cell which differs between two snapshots.
/// `changes` hold all such cells.
pub(super) fn affected_by(
    sets: &RapierSets,
    frame: &Frame,
    [before, now]: [&Snapshot; 2],
    changes: &[Change],
) -> Vec<ColliderHandle> {
    // Rapier keeps a pair's contacts while it moves this far.
    let parameters = &sets.integration_parameters;
    let margin =
        wide_real(parameters.prediction_distance() + parameters.contact_recycle_distance());
    let moves =
        |collider: &Collider| collider.parent().is_some_and(|body| !sets.bodies[body].is_fixed());
    let queries = sets.queries();
    let mut nearby = Vec::new();
    for change in changes {
        let found =
            queries.intersect_aabb_conservative(frame.local_box(&change.bounds.grown(margin)));
        let found = found.filter(|(_, collider)| moves(collider) || collider.is_sensor());
        nearby.extend(found.map(|(handle, _)| (handle, change.cells)));
    }
    nearby.sort_by_key(|(handle, _)| handle.into_raw_parts());

    let is_affected = |near: &&[(ColliderHandle, RegionBounds)]| {
        let collider = &sets.colliders[near[0].0];
        let reach = margin + wide_real(collider.contact_skin());
        let bounds = frame.world_box(collider.shape(), collider.position()).grown(reach);
        let around = now.grid().regions_around(&bounds);
        let mut shared = near
            .iter()
            .flat_map(|(_, changed)| around.iter().filter_map(|cells| cells.intersection(changed)));
        shared.any(|cells| nebula_voxel::query::differs_in(now, before, &cells))
    };
    nearby.chunk_by(|a, b| a.0 == b.0).filter(is_affected).map(|near| near[0].0).collect()
}

/// Wakes a collider's body, and makes Rapier work out its contacts afresh.
///
/// Changing the terrain's own collider would wake every body on it, and waking alone leaves a body
/// with its old contacts. So the body's collider is marked as changed instead.
pub(super) fn refresh(sets: &mut RapierSets, handle: ColliderHandle) {
    let collider = &mut sets.colliders[handle];
    mark_changed(collider);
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

/// Whether a sleeper lies within a collider's bounds. Changing or removing the collider would wake it.
pub(super) fn is_near_sleeper(sets: &RapierSets, handle: ColliderHandle) -> bool {
    partners(sets.narrow_phase, handle).any(|other| sleeps(sets, other))
}

/// Lets queries find a collider before the next step.
pub(super) fn update_broad_phase(sets: &mut RapierSets, handle: ColliderHandle) {
    let bounds =
        sets.colliders[handle].compute_broad_phase_aabb(sets.integration_parameters, sets.bodies);
    sets.broad_phase.set_aabb(sets.integration_parameters, handle, bounds);
}
