//! Renews the contacts of a body that has come to rest in ground that they did not foresee.
//!
//! Rapier reuses a pair's contacts over a longer move than they look ahead, and a floor and its wall are one
//! pair. So a body can slide a few centimetres into a wall unseen, and a wide one can tip onto a corner that has
//! no contact. Either would fall asleep there.

use super::buried::solid_parts;
use super::context::UpdateContext;
use super::rapier::prelude::*;
use super::refresh::refresh;

/// Steps between checks. A body that has stopped stays awake for several times as long.
pub(super) const PERIOD: u8 = 8;

/// An overlap that is not worth waking a body for, in metres.
const NEGLIGIBLE: Real = 0.001;

/// A contact whose gap has changed by more than this, in metres, shows that its body has tipped.
const TIPPED: Real = 0.003;

/// Checks the bodies that have come to rest in the last [`PERIOD`] steps.
pub(super) fn renew_stale_contacts(context: &mut UpdateContext) {
    let UpdateContext { sets, shape, frame, settings, .. } = &*context;
    let window = Real::from(PERIOD) * sets.integration_parameters.dt;
    let has_just_stopped = |body: &&RigidBody| {
        let time_still = body.activation().time_since_can_sleep;
        body.is_dynamic() && time_still > 0.0 && time_still <= window * 1.01
    };
    let is_in_ground = |body: &&RigidBody| {
        let push = shape.push_out(solid_parts(frame, settings, body, sets.colliders));
        push.is_some_and(|push| push.length() > NEGLIGIBLE)
    };
    let awake = sets.islands.active_bodies().filter_map(|handle| sets.bodies.get(handle));
    let stale = awake
        .filter(has_just_stopped)
        .filter(|body| body.colliders().iter().any(|&collider| has_moved_far(context, collider)))
        .filter(is_in_ground);
    for collider in Vec::from_iter(stale.flat_map(|body| body.colliders().iter().copied())) {
        refresh(context.sets, collider);
    }
}

/// Whether a collider has slid past the prediction distance, or tipped, since its contacts with the terrain were made.
fn has_moved_far(UpdateContext { sets, .. }: &UpdateContext, collider: ColliderHandle) -> bool {
    let prediction = sets.integration_parameters.prediction_distance();
    sets.narrow_phase.contact_pairs_with(collider).any(|pair| {
        let colliders = [pair.collider1, pair.collider2].map(|handle| sets.colliders.get(handle));
        let [Some(first), Some(second)] = colliders else { return false };
        let pos12 = first.position().inv_mul(second.position());
        let is_stale = |manifold: &ContactManifold| {
            manifold.points.iter().any(|point| {
                let offset = pos12 * point.local_p2 - point.local_p1;
                let slide = offset.reject_from_normalized(manifold.local_n1).length();
                let rise = offset.dot(manifold.local_n1) - point.dist;
                slide > prediction || rise.abs() > TIPPED
            })
        };
        let is_terrain = |collider: &Collider| collider.shape().shape_type() == ShapeType::Custom;
        (is_terrain(first) || is_terrain(second)) && pair.manifolds().iter().any(is_stale)
    })
}
