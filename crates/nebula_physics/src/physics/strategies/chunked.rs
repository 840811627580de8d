//! A stock mesh for each chunk around the bodies.

use super::rapier::prelude::*;
use super::shapes::TerrainShape;
use super::{
    Clusters, ColliderSettings, Form, GroundStrategy, PhysicsError, StrategyCollider, Streamer,
    UpdateContext, unbury_edited,
};
use crate::{PhysicsConfig, Strategy};
use nebula_voxel::{Error, Terrain};

/// Keeps a stock mesh for each chunk around the bodies. Rapier's queries see only those chunks.
pub type ChunkedCollider = StrategyCollider<Chunked>;

/// The state of a [`ChunkedCollider`].
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct Chunked(Streamer);

impl ChunkedCollider {
    /// The strategy for `terrain`, not yet in any world, with the `chunked` part of `config`.
    ///
    /// # Errors
    /// If that is out of range.
    pub fn new(
        terrain: &Terrain,
        config: &PhysicsConfig,
        settings: ColliderSettings,
    ) -> Result<Self, Error> {
        let loading = config.chunked.loading(terrain.grid(), None)?;
        let streamer = Streamer::new(terrain.grid(), loading, Form::Stock);
        Ok(Self::with_strategy(terrain, settings, loading.into(), Chunked(streamer)))
    }
}

impl GroundStrategy for Chunked {
    const STRATEGY: Strategy = Strategy::Chunked;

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
