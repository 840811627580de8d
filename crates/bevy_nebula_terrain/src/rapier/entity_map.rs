//! bevy_rapier3d's map from each entity to one collider, where the terrain has many.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use nebula_terrain::rapier::prelude as raw;

/// As the `user_data` of a collider, it names no entity.
const NO_ENTITY: u128 = 0;

/// The contact pairs between a collider and the terrain, of which there is one for each of the terrain's
/// colliders near it. bevy_rapier3d's own `contact_pair` looks at only one of those.
pub fn contact_pairs_between<'a>(
    context: &'a RapierContext,
    collider: Entity,
    terrain: Entity,
) -> impl Iterator<Item = ContactPairView<'a>> {
    let pairs =
        context.simulation.contact_pairs_with(context.colliders, context.rigidbody_set, collider);
    pairs.filter(move |pair| [pair.collider1(), pair.collider2()].contains(&Some(terrain)))
}

/// Puts `handle` on record as the collider of `entity`, and changes no other entry.
///
/// The map can only be rebuilt whole, from `user_data`. So it is rebuilt from a copy of the colliders
/// in which only the wanted ones name their entity.
pub(super) fn set(
    context: &mut RapierContextColliders,
    entity: Entity,
    handle: Option<raw::ColliderHandle>,
) {
    let mut wanted = context.entity2collider().clone();
    wanted.remove(&entity);
    wanted.extend(handle.map(|handle| (entity, handle)));
    let mut copy = context.colliders.clone();
    for (_, collider) in copy.iter_mut() {
        collider.user_data = NO_ENTITY;
    }
    for (entity, handle) in wanted {
        if let Some(collider) = copy.get_mut(handle) {
            collider.user_data = entity.to_bits().into();
        }
    }
    let colliders = std::mem::replace(&mut context.colliders, copy);
    context.rebuild_entity_maps();
    context.colliders = colliders;
}
