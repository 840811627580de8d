//! One stock mesh for the whole world.

use super::rapier::prelude::*;
use super::shapes::TerrainShape;
use super::{
    CacheSettings, Clusters, ColliderSettings, GroundStrategy, PhysicsError, StrategyCollider,
    UpdateContext, Whole, unbury_edited,
};
use crate::Strategy;
use nebula_voxel::{MergedFace, Terrain};

/// Keeps the whole world as one stock mesh for each surface, which every edit rebuilds. A world that
/// is [too large](PhysicsError::TooLargeForOneMesh) is refused.
pub type MonolithicCollider = StrategyCollider<Monolithic>;

/// The state of a [`MonolithicCollider`].
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct Monolithic(Whole);

impl MonolithicCollider {
    /// The strategy for `terrain`, not yet in any world.
    pub fn new(terrain: &Terrain, settings: ColliderSettings) -> Self {
        let cache = CacheSettings { side: MergedFace::TILE, bytes: usize::MAX };
        Self::with_strategy(terrain, settings, cache, Monolithic(Whole::new()))
    }
}

impl GroundStrategy for Monolithic {
    const STRATEGY: Strategy = Strategy::Monolithic;

    fn update(
        &mut self,
        context: &mut UpdateContext,
        touched: &[ColliderHandle],
    ) -> Result<(), PhysicsError> {
        unbury_edited(context, touched);
        self.0.update(context)
    }

    fn clear(&mut self, _: &TerrainShape) {
        self.0.clear();
    }

    fn clusters(&self) -> &Clusters {
        &self.0.clusters
    }
}
