//! How contacts and a world's `update` talk about buried bodies.
//!
//! Contacts find that a shape is buried, but do not know its body, which may have other shapes. So they
//! report it. `update` plans one way out for the whole body, and the next contacts push along that.

use nebula_voxel::{DVec3, WorldBox};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, RwLock};

/// The farthest that a buried shape moves in a step, in metres. A way out is followed by up to 5 cm.
pub(crate) const MAX_STEP: f64 = 0.1;

/// Nothing moves between a plan and its contacts, but f32 rounds a far position by up to this, in metres.
const ROUNDING: f64 = 1.5e-3;

/// Tells a collider from others, by all that a dispatcher is given of it.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct ShapeKey {
    /// Its shape's type and, unless that deforms, size. Others may have the same.
    pub(crate) kind: (u8, Option<DVec3>),
    /// Of its origin, in the terrain's world.
    pub position: DVec3,
}

impl ShapeKey {
    /// Whether this may have been the key of a collider a step ago.
    pub fn matches(&self, now: &Self) -> bool {
        self.kind == now.kind && self.position.distance(now.position) < MAX_STEP
    }
}

/// The buried shapes of one terrain in one world.
#[derive(Debug, Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct Rescues {
    reported: Mutex<Vec<(ShapeKey, WorldBox)>>,
    /// In order of X.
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
    pub fn set_plans(&self, mut plans: Vec<(ShapeKey, DVec3)>) {
        plans.sort_by(|a, b| a.0.position.x.total_cmp(&b.0.position.x));
        self.has_plans.store(!plans.is_empty(), Ordering::Relaxed);
        *self.planned.write().unwrap_or_else(PoisonError::into_inner) = plans;
    }

    pub(crate) fn report(&self, key: ShapeKey, bounds: WorldBox) {
        self.reported.lock().unwrap_or_else(PoisonError::into_inner).push((key, bounds));
    }

    /// The push that is planned for a shape.
    #[inline]
    pub(crate) fn plan_for(&self, key: impl FnOnce() -> ShapeKey) -> Option<DVec3> {
        if !self.has_plans.load(Ordering::Relaxed) {
            return None;
        }
        let planned = self.planned.read().unwrap_or_else(PoisonError::into_inner);
        let ShapeKey { kind, position } = key();
        let [start, end] = [position.x - ROUNDING, position.x + ROUNDING]
            .map(|x| planned.partition_point(|(key, _)| key.position.x < x));
        let alike = planned[start..end].iter().filter(|(key, _)| key.kind == kind);
        let distances = alike.map(|&(key, push)| (key.position.distance(position), push));
        let near = distances.filter(|&(distance, _)| distance < ROUNDING);
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, push)| push)
    }
}
