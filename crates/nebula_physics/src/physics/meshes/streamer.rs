//! Loads the ground around bodies, and drops it when they have left.

use super::super::PhysicsError;
use super::super::buried::unbury;
use super::super::refresh::{partners, sleeps};
use super::clusters::Clusters;
use super::followed::{Followed, index_of, whereabouts};
use super::rapier::prelude::*;
use super::shapes::convert::wide_real;
use super::{Form, Stage};
use crate::config::{ChunkedConfig, Loading};
use foldhash::HashMap;
use nebula_shapes::regions::{ActiveRegionTracker, Interest, RegionCache, RegionId};
use nebula_voxel::Terrain;
use std::collections::{BTreeSet, VecDeque};

/// The most regions in a cluster, which an edit rebuilds whole.
const MAX_CLUSTER: usize = 27;

/// The regions that one body brings in at one time are a cluster. It gains no others, so a passing
/// body never changes the ground under a resting one.
#[derive(Debug)]
pub(in super::super) struct Streamer {
    pub(super) clusters: Clusters,
    loading: Loading,
    terrain: Terrain,
    tracker: ActiveRegionTracker,
    followed: Followed,
    /// The cluster of each loaded region.
    owners: HashMap<RegionId, u64>,
    /// For each cluster: the step at which it may go, unless a body has come back.
    deadlines: HashMap<u64, u64>,
    /// The same, soonest first, with entries that have been superseded.
    queue: VecDeque<(u64, u64)>,
    steps: u64,
    next_key: u64,
}

impl Streamer {
    pub fn new(terrain: &Terrain, loading: Loading, form: Form) -> Self {
        Self {
            clusters: Clusters::new(
                RegionCache::new(terrain, loading.side, loading.cache_bytes),
                form,
            ),
            loading,
            terrain: terrain.clone(),
            tracker: ActiveRegionTracker::new(terrain.grid(), loading.side, loading.radius),
            followed: Followed::default(),
            owners: HashMap::default(),
            deadlines: HashMap::default(),
            queue: VecDeque::new(),
            steps: 0,
            next_key: 0,
        }
    }

    pub(super) fn clear(&mut self) {
        self.clusters.clear();
        self.tracker =
            ActiveRegionTracker::new(self.terrain.grid(), self.loading.side, self.loading.radius);
        (self.followed, self.owners, self.deadlines, self.queue) = Default::default();
    }

    pub(super) fn update(
        &mut self,
        stage: &mut Stage,
        touched: &[ColliderHandle],
    ) -> Result<(), PhysicsError> {
        let stale = self
            .clusters
            .cache
            .catch_up()
            .into_iter()
            .flat_map(|span| span.among(self.owners.keys()));
        for key in BTreeSet::from_iter(stale.filter_map(|id| self.owners.get(&id).copied())) {
            self.clusters.build(stage, key);
        }
        self.clusters.swaps.refresh_woken(stage.sets);
        touched.iter().for_each(|&handle| self.tracker.expire(index_of(handle)));
        let outcome = self.follow_all(stage);
        self.unload_idle(stage);
        self.steps += 1;
        outcome
    }

    fn follow_all(&mut self, stage: &mut Stage) -> Result<(), PhysicsError> {
        let is_footing = self.clusters.form == Form::Footing;
        self.followed.survey(stage, is_footing);
        let (mut outcome, mut changes, mut ahead) = (Ok(()), Vec::new(), Vec::new());
        for &body in &self.followed.gone {
            self.tracker.forget(body, |change| changes.push(change));
        }
        self.take_in(stage, &mut changes);
        let parameters = *stage.sets.integration_parameters;
        let reach = |stage: &Stage, handle| {
            let (bounds, velocity) = whereabouts(stage, handle);
            // Rapier's controller looks for ground where its character will be after the next step.
            let margin = if is_footing {
                bounds.size().max_element() / 2.0
            } else {
                wide_real(parameters.prediction_distance())
            };
            (bounds.swept(velocity * 2.0 * wide_real(parameters.dt)).grown(margin), velocity)
        };
        for index in 0..self.followed.awake.len() {
            let handle = self.followed.awake[index];
            let (mut bounds, mut velocity) = reach(stage, handle);
            if !self.tracker.needs_rebuild(index_of(handle), &bounds) || !bounds.size().is_finite()
            {
                continue;
            }
            if !is_footing && unbury(stage, handle) {
                (bounds, velocity) = reach(stage, handle);
            }
            if self
                .tracker
                .follow(index_of(handle), &bounds, |change| changes.push(change))
                .is_err()
                && !is_footing
            {
                outcome = Err(PhysicsError::TooManyChunks { collider: handle });
            }
            self.take_in(stage, &mut changes);
            ahead.extend(
                self.tracker
                    .ahead(index_of(handle), velocity * ChunkedConfig::LOOK_AHEAD)
                    .take(4 * MAX_CLUSTER),
            );
        }
        self.clusters.cache.prefetch(ahead.into_iter().filter(|id| !self.owners.contains_key(id)));
        outcome
    }

    /// Loads the regions that have gained a body, and starts the clock on those that have lost theirs.
    fn take_in(&mut self, stage: &mut Stage, changes: &mut Vec<Interest>) {
        let mut new = Vec::new();
        for change in changes.drain(..) {
            match change {
                Interest::Gained(id) => new.extend((!self.owners.contains_key(&id)).then_some(id)),
                Interest::Lost(id) => {
                    self.owners.get(&id).copied().into_iter().for_each(|key| self.put_off(key, 0))
                }
            }
        }
        for regions in new.chunks(if self.clusters.form == Form::Stock { 1 } else { MAX_CLUSTER }) {
            let key = self.next_key;
            self.next_key += 1;
            self.owners.extend(regions.iter().map(|&id| (id, key)));
            self.clusters.all.entry(key).or_default().regions = regions.to_vec();
            self.clusters.build(stage, key);
        }
    }

    /// Looks at a cluster again after the delay, or `least` steps if that is longer.
    fn put_off(&mut self, key: u64, least: u32) {
        let deadline = self.steps + u64::from(self.loading.unload_delay.max(least));
        if self.deadlines.insert(key, deadline) != Some(deadline) {
            self.queue.push_back((deadline, key));
        }
    }

    fn unload_idle(&mut self, stage: &mut Stage) {
        while let Some((deadline, key)) =
            self.queue.pop_front_if(|(deadline, _)| *deadline <= self.steps)
        {
            if self.deadlines.get(&key) != Some(&deadline) {
                continue;
            }
            self.deadlines.remove(&key);
            let cluster = &self.clusters.all[&key];
            if cluster.regions.iter().any(|&id| self.tracker.is_active(id)) {
                continue;
            }
            // Removing a collider wakes every body within its bounds, touching or not.
            let sets = &*stage.sets;
            if cluster
                .colliders
                .values()
                .any(|&own| partners(sets.narrow_phase, own).any(|other| sleeps(sets, other)))
            {
                self.put_off(key, 1);
            } else {
                self.clusters.unload(stage, key).iter().for_each(|id| _ = self.owners.remove(id));
            }
        }
    }
}
