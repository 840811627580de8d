//! Contacts straight from the cells.

use super::super::areas::Areas;
use super::super::dispatch;
use super::super::frame::Frame;
use super::super::rescuer::Rescuer;
use super::super::workarounds::with_lever_arm;
use super::rapier::prelude::*;
use super::shapes::TerrainShape;
use super::{
    Clusters, ColliderSettings, Form, GroundStrategy, PhysicsError, StrategyCollider, Streamer,
    UpdateContext,
};
use crate::config::Loading;
use crate::{ColliderMetrics, Strategy};
use nebula_voxel::{BrickCells, Terrain};

/// The default strategy. It reads the cells around each body and hands contacts to Rapier's solver,
/// so ground exists wherever a body is.
///
/// It puts its own query dispatcher in front of the world's, which goes on handling every other
/// pair. Resting bodies cost less if it goes into the world before any other collider. The only
/// geometry that it stores is a few triangles under each character.
pub type HybridOctreeCollider = StrategyCollider<Hybrid>;

/// How the triangles under characters are loaded. Their regions are bricks, as those of areas are.
const FOOTINGS: Loading =
    Loading { side: BrickCells::SIDE, radius: 0.0, unload_delay: 10, cache_bytes: 1 << 20 };

/// The state of a [`HybridOctreeCollider`].
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct Hybrid {
    rescuer: Rescuer,
    /// If the materials have several surfaces.
    areas: Option<Areas>,
    footings: Streamer,
}

impl HybridOctreeCollider {
    /// The strategy for `terrain`, not yet in any world.
    pub fn new(terrain: &Terrain) -> Self {
        Self::with_settings(terrain, ColliderSettings::default())
    }

    /// As [`Self::new`], with an origin, collision groups or user data.
    pub fn with_settings(terrain: &Terrain, settings: ColliderSettings) -> Self {
        let hybrid = Hybrid {
            rescuer: Rescuer::default(),
            areas: Areas::new(terrain),
            footings: Streamer::new(terrain.grid(), FOOTINGS, Form::Footing),
        };
        Self::with_strategy(terrain, settings, FOOTINGS.into(), hybrid)
    }
}

impl GroundStrategy for Hybrid {
    const STRATEGY: Strategy = Strategy::Hybrid;

    fn root_shape(terrain: &TerrainShape, root: ColliderHandle) -> Option<SharedShape> {
        Some(SharedShape::new(with_lever_arm(terrain, root)))
    }

    fn install(narrow_phase: &mut NarrowPhase, terrain: &TerrainShape) {
        dispatch::install(narrow_phase, terrain);
    }

    fn update(
        &mut self,
        context: &mut UpdateContext,
        touched: &[ColliderHandle],
    ) -> Result<(), PhysicsError> {
        self.rescuer.update(context, touched);
        if let Some(areas) = &mut self.areas {
            areas.update(context);
        }
        self.footings.update(context, touched)
    }

    fn clear(&mut self, terrain: &TerrainShape) {
        self.footings.clear();
        if let Some(areas) = &mut self.areas {
            areas.clear(terrain.areas());
        }
    }

    fn clusters(&self) -> &Clusters {
        &self.footings.clusters
    }

    fn place(&self, colliders: &mut ColliderSet, frame: &Frame) {
        self.clusters().place(colliders, frame);
        if let Some(areas) = &self.areas {
            areas.place(colliders, frame);
        }
    }

    fn add_to(&self, metrics: &mut ColliderMetrics) {
        self.clusters().add_to(metrics);
        metrics.active_colliders += self.areas.as_ref().map_or(0, Areas::len);
    }

    #[cfg(feature = "rollback")]
    fn restored_shapes(&mut self, terrain: &TerrainShape) -> Vec<(ColliderHandle, SharedShape)> {
        self.areas.as_mut().map(|areas| areas.restored_shapes(terrain)).unwrap_or_default()
    }
}
