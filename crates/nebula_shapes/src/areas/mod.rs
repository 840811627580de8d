//! Friction and restitution by material.
//!
//! Rapier sets both for a whole collider, and every collider costs each body in its bounds a pair. So
//! the terrain's own collider has the first surface, and each other surface gets small colliders,
//! called areas, just where it lies near a body.
//!
//! An [`AreaMap`] says whose each exposed cell is. What it does not know is the terrain's own, so
//! there is ground everywhere, whatever has been loaded.

mod loader;
mod map;

pub use loader::{AreaChange, AreaLoader};
pub use map::AreaMap;
pub(crate) use map::{OwnCells, Share};

use nebula_voxel::WorldBox;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

/// Names an area. No number is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct AreaId(u64);

impl AreaId {
    /// The terrain's own collider.
    pub(crate) const ROOT: Self = Self(0);
}

/// What an area's shape knows of it. It changes in place, because a new shape would wake the bodies on it.
#[derive(Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct Area {
    id: AreaId,
    bounds: Mutex<WorldBox>,
    /// Counts the times that it has gained cells.
    version: AtomicU32,
}

impl Area {
    fn new(id: AreaId) -> Self {
        Self { id, bounds: Mutex::new(WorldBox::EMPTY), version: AtomicU32::new(0) }
    }

    /// Its name.
    pub fn id(&self) -> AreaId {
        self.id
    }

    /// Whether it is the terrain's own collider's.
    #[inline]
    pub(crate) fn is_root(&self) -> bool {
        self.id == AreaId::ROOT
    }

    /// A box around its cells.
    pub fn bounds(&self) -> WorldBox {
        *self.bounds.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(crate) fn version(&self) -> u32 {
        self.version.load(Ordering::Relaxed)
    }

    fn grow_to(&self, bounds: WorldBox) {
        *self.bounds.lock().unwrap_or_else(PoisonError::into_inner) = bounds;
        self.version.fetch_add(1, Ordering::Relaxed);
    }
}
