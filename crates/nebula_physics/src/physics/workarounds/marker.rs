//! A disabled ball as the identity of a terrain that may use only stock shapes.
//!
//! Such a terrain needs one collider that stays while its chunks come and go, and has to notice when the world
//! has been replaced and the handle is another's. `user_data` is the game's, and a shape's address does not
//! outlast Rapier's serde. So the ball's radius is a serial number.

use super::rapier::prelude::*;
use std::sync::atomic::{AtomicU16, Ordering};

#[derive(Clone, Copy)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(in super::super) struct Marker {
    radius: Real,
}

impl Marker {
    pub fn new() -> Self {
        static NEXT: AtomicU16 = AtomicU16::new(0);
        Self { radius: 1.0 + Real::from(NEXT.fetch_add(1, Ordering::Relaxed)) }
    }

    /// For a collider that is disabled.
    pub fn shape(self) -> SharedShape {
        SharedShape::ball(self.radius)
    }

    pub fn is(self, collider: &Collider) -> bool {
        let radius = collider.shape().as_ball().map(|ball| ball.radius);
        !collider.is_enabled() && radius == Some(self.radius)
    }
}

#[cfg(test)]
mod tests {
    use super::super::sleeper_on_a_slab;
    use super::*;

    #[test]
    fn a_disabled_ball_meets_nothing_and_keeps_its_identity() {
        let (mut world, body, _) = sleeper_on_a_slab();
        let marker = Marker::new();
        let handle = world.colliders.insert(ColliderBuilder::new(marker.shape()).enabled(false));
        world.step();
        world.colliders[handle].set_translation(Vector::Y);
        world.step();

        assert!(world.bodies[body].is_sleeping());
        assert_eq!(world.narrow_phase.contact_pairs_with(handle).count(), 0);
        assert!(world.intersect_point(Vector::Y, QueryFilter::new()).all(|(hit, _)| hit != handle));
        assert!(marker.is(&world.colliders[handle]));
        assert!(!Marker::new().is(&world.colliders[handle]));
    }
}
