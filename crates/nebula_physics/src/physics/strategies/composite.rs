//! Composite shapes around the bodies.

use super::rapier::prelude::*;
use super::shapes::{RayShape, TerrainShape};
use super::{
    Clusters, ColliderSettings, Form, GroundStrategy, PhysicsError, StrategyCollider, Streamer,
    UpdateContext, unbury_edited,
};
use crate::{PhysicsConfig, Strategy};
use nebula_voxel::{Error, Terrain};

/// Keeps a [`VoxelTerrainCollider`](super::shapes::VoxelTerrainCollider) for each cluster of regions
/// around the bodies, and needs no custom dispatcher. Rays and point queries see all of the terrain.
pub type CompositeCollider = StrategyCollider<Composite>;

/// The state of a [`CompositeCollider`].
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct Composite(Streamer);

impl CompositeCollider {
    /// The strategy for `terrain`, not yet in any world, with the `chunked` and `composite` parts of
    /// `config`.
    ///
    /// # Errors
    /// If one of those is out of range.
    pub fn new(
        terrain: &Terrain,
        config: &PhysicsConfig,
        settings: ColliderSettings,
    ) -> Result<Self, Error> {
        let loading = config.chunked.loading(terrain.grid(), config.composite.side(terrain)?)?;
        let streamer = Streamer::new(terrain.grid(), loading, Form::Composite);
        Ok(Self::with_strategy(terrain, settings, loading.into(), Composite(streamer)))
    }
}

impl GroundStrategy for Composite {
    const STRATEGY: Strategy = Strategy::Composite;

    fn root_shape(terrain: &TerrainShape, _: ColliderHandle) -> Option<SharedShape> {
        Some(SharedShape::new(RayShape(terrain.clone())))
    }

    fn update(
        &mut self,
        context: &mut UpdateContext,
        touched: &[ColliderHandle],
    ) -> Result<(), PhysicsError> {
        unbury_edited(context, touched);
        self.0.update(context, touched)
    }

    fn clear(&mut self, _: &TerrainShape) {
        self.0.clear();
    }

    fn clusters(&self) -> &Clusters {
        &self.0.clusters
    }
}
