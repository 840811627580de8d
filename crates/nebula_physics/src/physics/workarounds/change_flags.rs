//! Sets and clears a collider's change flags, which Rapier keeps private.
//!
//! A flagged shape makes Rapier drop the contacts of all its pairs and wake their bodies. Every setter flags,
//! and only a step clears. So a collider that is to change unnoticed takes a step alone in a scratch world.

use super::rapier::prelude::*;

/// Makes Rapier work out a collider's contacts afresh, in place of reusing them.
pub(in super::super) fn mark_changed(collider: &mut Collider) {
    collider.set_shape(collider.shared_shape().clone());
}

/// A copy of a collider that has no parent, with another shape and no flags.
pub(in super::super) fn with_shape_unflagged(collider: &Collider, shape: SharedShape) -> Collider {
    let mut scratch = PhysicsWorld::new();
    let handle = scratch.colliders.insert(collider.clone());
    scratch.colliders[handle].set_shape(shape);
    scratch.detect_collisions(&(), &());
    scratch.colliders[handle].clone()
}

/// Gives colliders that have no parent other shapes. Their flags, and the set's list of modified colliders, stay
/// as they were.
#[cfg(feature = "rollback")]
pub(in super::super) fn replace_shapes_unnoticed(
    colliders: &mut ColliderSet,
    shapes: impl IntoIterator<Item = (ColliderHandle, SharedShape)>,
) {
    let modified = colliders.take_modified();
    for (handle, shape) in shapes {
        if let Some(old) = colliders.get(handle) {
            colliders[handle] = with_shape_and_same_flags(old, shape);
        }
    }

    // The set lists a collider when it lends one that has no flags. So a blank stands in for each at first.
    let still_there =
        modified.iter().filter_map(|&handle| Some((handle, colliders.get(handle)?.clone())));
    let modified = Vec::from_iter(still_there);
    let blank = with_shape_unflagged(&ColliderBuilder::default().build(), SharedShape::ball(1.0));
    for (handle, _) in &modified {
        colliders[*handle] = blank.clone();
    }
    colliders.take_modified();
    for (handle, collider) in modified {
        colliders[handle] = collider;
    }
}

/// The flags are read from the collider's `Debug` text, and set again by the setters. Any but those of a move
/// and of groups gain that of a new shape.
#[cfg(feature = "rollback")]
fn with_shape_and_same_flags(old: &Collider, shape: SharedShape) -> Collider {
    use super::rapier::data::HasModifiedFlag;

    let mut new = with_shape_unflagged(old, shape.clone());
    if !old.has_modified_flag() {
        return new;
    }
    let text = format!("{old:?}");
    let after_name = text.split("changes: ColliderChanges(").nth(1).unwrap_or_default();
    for flag in after_name.split(')').next().unwrap_or_default().split(" | ") {
        match flag {
            "IN_MODIFIED_SET" => new.set_modified_flag(),
            "POSITION" => new.set_position(*old.position()),
            "GROUPS" => {
                let detour =
                    [InteractionGroups::none(), InteractionGroups::all(), old.collision_groups()];
                detour.into_iter().for_each(|groups| new.set_collision_groups(groups));
            }
            _ => {
                new = old.clone();
                new.set_shape(shape);
                break;
            }
        }
    }
    new
}

#[cfg(test)]
mod tests {
    use super::super::sleeper_on_a_slab;
    use super::*;

    #[test]
    fn a_new_shape_wakes_a_sleeper_unless_it_is_unflagged() {
        let (mut world, body, slab) = sleeper_on_a_slab();
        let wider = SharedShape::cuboid(10.0, 0.5, 10.0);
        world.colliders[slab] = with_shape_unflagged(&world.colliders[slab], wider);
        world.step();
        assert!(world.bodies[body].is_sleeping());
        assert_eq!(world.colliders[slab].compute_aabb().maxs.x, 10.0);

        mark_changed(&mut world.colliders[slab]);
        world.step();
        assert!(!world.bodies[body].is_sleeping());
    }

    #[cfg(feature = "rollback")]
    #[test]
    fn replacing_a_shape_and_back_leaves_the_set_as_it_was() {
        let changes: [fn(&mut Collider); 4] = [
            |_| (),
            |collider| collider.set_translation(Vector::X),
            |collider| collider.set_collision_groups(InteractionGroups::none()),
            mark_changed,
        ];
        let bytes = |colliders: &ColliderSet| postcard::to_stdvec(colliders).unwrap();
        for change in changes.into_iter().map(Some).chain([None]) {
            let (mut world, body, slab) = sleeper_on_a_slab();
            mark_changed(&mut world.colliders[world.bodies[body].colliders()[0]]);
            if let Some(change) = change {
                change(&mut world.colliders[slab]);
            }
            let before = bytes(&world.colliders);
            let own = world.colliders[slab].shared_shape().clone();
            replace_shapes_unnoticed(&mut world.colliders, [(slab, SharedShape::ball(1.0))]);
            assert_ne!(bytes(&world.colliders), before);
            replace_shapes_unnoticed(&mut world.colliders, [(slab, own)]);
            assert_eq!(bytes(&world.colliders), before);
        }
    }
}
