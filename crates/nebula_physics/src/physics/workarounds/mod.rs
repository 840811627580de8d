//! All that rests on how Rapier works inside, and not on what it promises.
//!
//! Each file gives its reason, and has a test of the behaviour that it relies on. Run those first after an
//! upgrade: if one fails, its workaround is broken or is no longer needed.
//!
//! One more has to lie beside the contacts: `packed_cache.rs` in `nebula_shapes`.

mod change_flags;
mod empty_steps;
#[cfg(feature = "rollback")]
mod island_events;
mod lever_arm;
mod marker;
mod soft_targets;

#[cfg(feature = "rollback")]
pub(super) use change_flags::replace_shapes_unnoticed;
pub(super) use change_flags::{mark_changed, with_shape_unflagged};
pub(super) use empty_steps::{RestTimes, move_all_unnoticed};
#[cfg(feature = "rollback")]
pub(super) use island_events::has_island_events;
pub(super) use lever_arm::{LEVER_ARM, with_lever_arm};
pub(super) use marker::Marker;
pub(super) use soft_targets::shape_matching_targets;

use super::{RapierSets, RapierWorld, rapier, shapes};

/// A box that has gone to sleep on a fixed slab, and that slab.
#[cfg(test)]
fn sleeper_on_a_slab() -> (
    rapier::prelude::PhysicsWorld,
    rapier::prelude::RigidBodyHandle,
    rapier::prelude::ColliderHandle,
) {
    use rapier::prelude::*;
    let mut world = PhysicsWorld::new();
    let slab = world.colliders.insert(ColliderBuilder::cuboid(9.0, 0.5, 9.0));
    let body = RigidBodyBuilder::dynamic().translation(Vector::Y);
    let (body, _) = world.insert(body, ColliderBuilder::cuboid(0.5, 0.5, 0.5));
    (0..300).for_each(|_| world.step());
    assert!(world.bodies[body].is_sleeping());
    (world, body, slab)
}
