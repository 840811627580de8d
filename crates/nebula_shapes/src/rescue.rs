//! How contacts and a world's `update` talk about buried bodies.
//!
//! Contacts find that a shape is buried, but do not know its body, which may have other shapes. So they
//! report it. `update` plans one way out for the whole body, and the next contacts push along that.

use nebula_voxel::{DVec3, WorldBox};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, RwLock};

/// A shape that has moved less than this between two steps, in metres, is the same one. A way out is
/// followed by up to 5 cm a step.
pub(crate) const SAME_PLACE: f64 = 0.1;

/// Tells a collider from others, by all that a dispatcher is given of it.
#[derive(Clone, Copy, Debug)]
pub struct ShapeKey {
    /// Of its shape, which others may share.
    pub(crate) address: usize,
    /// Of its origin, in the terrain's world.
    pub position: DVec3,
}

impl ShapeKey {
    /// Whether the two are of one collider.
    pub fn matches(&self, other: &Self) -> bool {
        self.address == other.address && self.position.distance(other.position) < SAME_PLACE
    }
}

/// The buried shapes of one terrain in one world.
#[derive(Debug, Default)]
pub struct Rescues {
    reported: Mutex<Vec<(ShapeKey, WorldBox)>>,
    planned: RwLock<Vec<(ShapeKey, DVec3)>>,
    /// Spares every fast body the lock.
    has_plans: AtomicBool,
}

impl Rescues {
    /// The shapes that have been found buried since the last call, in no order, each with its bounds.
    pub fn take_reports(&self) -> Vec<(ShapeKey, WorldBox)> {
        std::mem::take(&mut self.reported.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Replaces the pushes that contacts are to give.
    pub fn set_plans(&self, plans: Vec<(ShapeKey, DVec3)>) {
        self.has_plans.store(!plans.is_empty(), Ordering::Relaxed);
        *self.planned.write().unwrap_or_else(PoisonError::into_inner) = plans;
    }

    pub(crate) fn report(&self, key: ShapeKey, bounds: WorldBox) {
        self.reported.lock().unwrap_or_else(PoisonError::into_inner).push((key, bounds));
    }

    /// The push that is planned for a shape.
    #[inline]
    pub(crate) fn plan_for(&self, key: ShapeKey) -> Option<DVec3> {
        if !self.has_plans.load(Ordering::Relaxed) {
            return None;
        }
        let planned = self.planned.read().unwrap_or_else(PoisonError::into_inner);
        planned.iter().find(|(other, _)| other.matches(&key)).map(|&(_, push)| push)
    }
}
