//! Frees bodies that are inside the ground.

use super::ColliderSettings;
use super::frame::Frame;
use super::meshes::Stage;
use super::rapier::prelude::*;
use super::shapes::TerrainShape;

/// The push that would free a body's solid colliders from the ground.
pub(super) fn push_out(
    terrain: &TerrainShape,
    frame: &Frame,
    settings: &ColliderSettings,
    body: &RigidBody,
    colliders: &ColliderSet,
) -> Option<Vector> {
    let solids =
        body.colliders().iter().filter_map(|&handle| colliders.get(handle)).filter(|collider| {
            collider.is_enabled()
                && !collider.is_sensor()
                && collider.collision_groups().test(settings.collision_groups)
        });
    let place = frame.pose.inv_mul(body.position());
    let shapes = solids.map(|collider| {
        (place * collider.position_wrt_parent().copied().unwrap_or_default(), collider.shape())
    });
    terrain.push_out(shapes).map(|push| frame.pose.rotation * push)
}

/// Triangles have no inside, so a body whose middle is in rock would fall through it. This lifts it
/// out, or else stops it. Returns whether it was moved.
pub(super) fn unbury(
    Stage { sets, shape, frame, settings, .. }: &mut Stage,
    handle: ColliderHandle,
) -> bool {
    let collider = &sets.colliders[handle];
    let Some((parent, offset)) = collider.parent().zip(collider.position_wrt_parent()) else {
        return false;
    };
    let (body, terrain) = (&sets.bodies[parent], shape.terrain());
    let middle = frame.world_box(collider.shape(), &(body.position() * offset)).center();
    let is_rigid = body.is_dynamic() && body.soft_body().is_none();
    if !is_rigid || !terrain.materials().get(terrain.material_at(middle)).solid {
        return false;
    }
    let push = push_out(shape, frame, settings, body, sets.colliders);
    match push {
        Some(push) if push.length() < sets.integration_parameters.prediction_distance() => {
            return false;
        }
        Some(push) => {
            let body = &mut sets.bodies[parent];
            body.set_translation(body.translation() + push, true);
            body.set_linvel(Vector::ZERO, true);
        }
        None => sets.bodies[parent].sleep(),
    }
    push.is_some()
}
