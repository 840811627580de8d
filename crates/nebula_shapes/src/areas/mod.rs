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

use nebula_voxel::{Grid, Materials, WorldBox};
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

/// How far, in metres, the ground that belongs to a cell can lie outside it.
pub(crate) fn reach_of_cells(grid: &Grid, materials: &Materials) -> f64 {
    // Smooth ground goes on into the next cell, which on a planet may be 1.4 voxels wide.
    if materials.has_smooth() { 1.5 * grid.voxel_size() } else { 0.0 }
}
