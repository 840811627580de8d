//! Tells Rapier that the ground has changed under some bodies.

use super::RapierSets;
use super::rapier::prelude::*;
use super::shapes::TerrainShape;

/// Wakes whatever touches any of `changes`, and makes Rapier work out its contacts afresh.
///
/// Changing the terrain's own collider would wake every body in the world, and waking alone leaves
/// a body with its old contacts. So the nearby colliders are marked as changed instead.
pub(super) fn refresh(sets: &mut RapierSets, changes: &[Aabb]) {
    let dispatcher = sets.narrow_phase.query_dispatcher();
    let queries = sets.broad_phase.as_query_pipeline(
        dispatcher,
        sets.bodies,
        sets.colliders,
        QueryFilter::new(),
    );
    let nearby = changes.iter().flat_map(|change| queries.intersect_aabb_conservative(*change));
    let moves =
        |collider: &Collider| collider.parent().is_some_and(|body| !sets.bodies[body].is_fixed());
    let affected = nearby.filter(|(_, collider)| {
        (moves(collider) || collider.is_sensor())
            && collider.shape().as_shape::<TerrainShape>().is_none()
    });
    for handle in Vec::from_iter(affected.map(|(handle, _)| handle)) {
        let collider = &mut sets.colliders[handle];
        collider.set_shape(collider.shared_shape().clone());
        if let Some(body) = collider.parent() {
            sets.islands.wake_up(sets.bodies, body, true);
        }
    }
}
