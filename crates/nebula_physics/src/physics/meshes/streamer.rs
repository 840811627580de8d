//! Keeps the ground around Rapier's bodies loaded, as a [`RegionStreamer`] decides.

use super::super::PhysicsError;
use super::super::buried::unbury;
use super::super::followed::{Followed, bounds_and_velocity, index_of};
use super::super::refresh::is_near_sleeper;
use super::clusters::Clusters;
use super::rapier::prelude::*;
use super::shapes::convert::wide_real;
use super::{Form, UpdateContext};
use crate::config::{ChunkedConfig, Loading};
use nebula_shapes::regions::{
    RegionCache, RegionId, RegionSettings, RegionStore, RegionStreamer, SweptBounds,
};
use nebula_voxel::Grid;

/// The most regions in a composite collider: as many as lie around one small body.
const MAX_CLUSTER: usize = 27;

#[derive(Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(in super::super) struct Streamer {
    pub clusters: Clusters,
    regions: RegionStreamer,
    followed: Followed,
}

impl Streamer {
    pub fn new(grid: &Grid, loading: Loading, form: Form) -> Self {
        let settings = RegionSettings {
            side: loading.side,
            radius: loading.radius,
            unload_delay: loading.unload_delay,
            look_ahead: ChunkedConfig::LOOK_AHEAD,
            max_cluster: if form == Form::Stock { 1 } else { MAX_CLUSTER },
        };
        Self {
            clusters: Clusters::new(form),
            regions: RegionStreamer::new(grid, settings),
            followed: Followed::default(),
        }
    }

    pub fn clear(&mut self) {
        self.clusters.clear();
        self.regions.clear();
        self.followed = Followed::default();
    }

    /// `touched` are the colliders that edits have come near.
    pub fn update(
        &mut self,
        context: &mut UpdateContext,
        touched: &[ColliderHandle],
    ) -> Result<(), PhysicsError> {
        let edited = context.edited;
        self.regions.rebuild(&mut Store { clusters: &mut self.clusters, context }, edited);
        self.clusters.swaps.refresh_woken(context.sets);
        for &handle in touched {
            self.regions.expire(index_of(handle));
        }
        let outcome = self.follow_all(context);
        self.regions.finish_step(&mut Store { clusters: &mut self.clusters, context });
        outcome
    }

    fn follow_all(&mut self, context: &mut UpdateContext) -> Result<(), PhysicsError> {
        let is_footing = self.clusters.form == Form::Footing;
        self.followed.scan(context, is_footing);
        for &body in &self.followed.gone {
            self.regions.forget(body);
        }
        let mut outcome = Ok(());
        for &handle in &self.followed.awake {
            let mut swept = swept_bounds(context, handle, is_footing);
            if !self.regions.needs_follow(index_of(handle), &swept) {
                continue;
            }
            if !is_footing && unbury(context, handle) {
                swept = swept_bounds(context, handle, is_footing);
            }
            let mut store = Store { clusters: &mut self.clusters, context };
            if self.regions.follow(&mut store, index_of(handle), &swept).is_err() && !is_footing {
                outcome = Err(PhysicsError::TooManyChunks { collider: handle });
            }
        }
        outcome
    }
}

#[inline]
fn swept_bounds(context: &UpdateContext, handle: ColliderHandle, is_footing: bool) -> SweptBounds {
    let parameters = &*context.sets.integration_parameters;
    let (bounds, velocity) = bounds_and_velocity(context, handle);
    // Rapier's controller looks for ground where its character will be after the next step.
    let margin = if is_footing {
        bounds.size().max_element() / 2.0
    } else {
        wide_real(parameters.prediction_distance())
    };
    SweptBounds::new(&bounds, velocity, wide_real(parameters.dt), margin)
}

/// The clusters, in a world.
struct Store<'a, 'b, 'c> {
    clusters: &'a mut Clusters,
    context: &'a mut UpdateContext<'b, 'c>,
}

impl RegionStore for Store<'_, '_, '_> {
    fn cache(&mut self) -> &mut RegionCache {
        self.context.cache
    }

    fn build(&mut self, cluster: u64, regions: &[RegionId]) {
        regions.clone_into(&mut self.clusters.all.entry(cluster).or_default().regions);
        self.clusters.build(self.context, cluster);
    }

    fn try_unload(&mut self, cluster: u64) -> bool {
        let mut colliders = self.clusters.all[&cluster].colliders.values();
        if colliders.any(|&own| is_near_sleeper(self.context.sets, own)) {
            return false;
        }
        self.clusters.unload(self.context, cluster);
        true
    }
}
