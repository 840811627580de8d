//! Frees bodies that are inside the ground.

use super::colliders::Store;
use super::streaming::{Bodies, PartItem};
use avian3d::prelude::*;
use bevy::prelude::*;
use nebula_terrain::low_level::{Burial, TerrainShape};

/// Lifts a collider's body out of the ground at once if it is buried, or else stops it. Returns whether it
/// was moved.
pub(super) fn free(
    bodies: &mut Bodies,
    collider: Entity,
    is_edited: bool,
    store: &mut Store,
) -> bool {
    let terrain = store.terrain;
    let is_solid = |part: &PartItem| !part.is_sensor && part.layers.interacts_with(store.layers);
    let Some(part) = bodies.parts.get(collider).ok().filter(is_solid) else { return false };
    let owner = part.owner.body;
    let Ok(body) = bodies.bodies.get(owner) else { return false };
    if !body.kind.is_dynamic() {
        return false;
    }
    let solids = bodies.parts.iter_many(body.colliders).flatten().filter(is_solid);
    let shapes = solids.map(|part| (part.pose(&body), &*part.collider.shape_scaled().0));
    let ground = TerrainShape::new(terrain.terrain().clone(), terrain.origin);
    let push = match ground.burial(Vec::from_iter(shapes), is_edited) {
        Burial::Free => return false,
        Burial::Escape(push) => push,
        Burial::Trapped => {
            store.commands.queue_silenced(SleepBody(owner));
            return false;
        }
    };
    let Ok(mut body) = bodies.bodies.get_mut(owner) else { return false };
    body.position.0 += push;
    body.velocity.0 = Vec3::ZERO;
    true
}
