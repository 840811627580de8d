//! Decides which regions load, rebuild and unload, and when, for any physics engine.

use super::{ActiveRegionTracker, Interest, RegionCache, RegionId, RegionSpan, TooManyRegions};
use foldhash::HashMap;
use nebula_voxel::{DVec3, Grid, WorldBox};
use std::collections::{BTreeSet, VecDeque};

/// A body's ground covers this many steps of its motion, since it may speed up within the next one.
const STEPS_AHEAD: f64 = 2.0;

/// The most regions that are prefetched for one body in a step, so that a large one leaves room for others.
const MAX_PREFETCH: usize = 108;

/// How a [`RegionStreamer`] loads ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct RegionSettings {
    /// The width of a region, in cells. It must be that of the store's cache.
    pub side: i32,
    /// In metres past a body's bounds and motion.
    pub radius: f64,
    /// Steps that a cluster stays after the last body has left.
    pub unload_delay: u32,
    /// Workers make the regions that a body will need within this many seconds.
    pub look_ahead: f64,
    /// The most regions in a cluster, which an edit rebuilds whole. It must be at least 1.
    pub max_cluster: usize,
}

/// Where an engine keeps the colliders of loaded regions. They come and go in clusters, each named by a
/// number that is never used twice.
pub trait RegionStore {
    /// The faces that it makes colliders from.
    fn cache(&mut self) -> &mut RegionCache;

    /// Gives a cluster the colliders that its regions call for now, in place of any that it had.
    fn build(&mut self, cluster: u64, regions: &[RegionId]);

    /// Removes a cluster's colliders. If it returns `false` instead, it is asked again later.
    fn try_unload(&mut self, cluster: u64) -> bool;
}

/// Where a body may be by the end of the next step.
#[derive(Clone, Copy, Debug)]
pub struct SweptBounds {
    bounds: WorldBox,
    velocity: DVec3,
}

impl SweptBounds {
    /// For a body within `bounds` now, steps of `timestep` seconds, and contacts that start `margin` metres away.
    #[inline]
    pub fn new(bounds: &WorldBox, velocity: DVec3, timestep: f64, margin: f64) -> Self {
        let bounds = bounds.swept(velocity * STEPS_AHEAD * timestep).grown(margin);
        Self { bounds, velocity }
    }

    /// Whether it overlaps any region of `spans`.
    pub fn overlaps(&self, grid: &Grid, spans: &[RegionSpan]) -> bool {
        if spans.is_empty() || !self.bounds.size().is_finite() {
            return false;
        }
        let parts = grid.regions_around(&self.bounds);
        parts.iter().any(|cells| spans.iter().any(|span| span.overlaps(cells)))
    }
}

/// Keeps the ground around bodies loaded in a [`RegionStore`].
///
/// Before each step, call [`Self::rebuild_edited`], then [`Self::follow`] for each body that
/// [needs it](Self::needs_follow), then [`Self::finish_step`]. Bodies are numbered from 0.
///
/// The regions that one body brings in at one time are a cluster. It gains no others, so a passing
/// body never changes the ground under a resting one.
#[derive(Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct RegionStreamer {
    settings: RegionSettings,
    tracker: ActiveRegionTracker,
    clusters: HashMap<u64, Cluster>,
    /// The cluster of each loaded region.
    owners: HashMap<RegionId, u64>,
    /// Deadlines and their clusters, soonest first, with entries that have been superseded.
    deadlines: VecDeque<(u64, u64)>,
    /// The regions that bodies are heading for, this step.
    ahead: Vec<RegionId>,
    steps: u64,
    next_cluster: u64,
}

#[derive(Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
struct Cluster {
    regions: Vec<RegionId>,
    /// The step at which it may go, unless a body has come back.
    deadline: Option<u64>,
}

impl RegionStreamer {
    /// A streamer with nothing loaded.
    pub fn new(grid: &Grid, settings: RegionSettings) -> Self {
        Self {
            settings,
            tracker: ActiveRegionTracker::new(grid, settings.side, settings.radius),
            clusters: HashMap::default(),
            owners: HashMap::default(),
            deadlines: VecDeque::new(),
            ahead: Vec::new(),
            steps: 0,
            next_cluster: 0,
        }
    }

    /// Starts afresh. The host removes all the colliders.
    pub fn clear(&mut self) {
        *self = Self::new(&self.tracker.grid, self.settings);
    }

    /// Rebuilds the clusters that edits since the last call were in or beside, and returns where those edits were.
    pub fn rebuild_edited(&mut self, store: &mut impl RegionStore) -> Vec<RegionSpan> {
        let edited = store.cache().catch_up();
        self.rebuild(store, &edited);
        edited
    }

    /// The same, for a host that has already [caught its cache up](RegionCache::catch_up).
    pub fn rebuild(&mut self, store: &mut impl RegionStore, edited: &[RegionSpan]) {
        let stale = edited.iter().flat_map(|span| span.among(self.owners.keys()));
        for cluster in BTreeSet::from_iter(stale.filter_map(|id| self.owners.get(&id))) {
            store.build(*cluster, &self.clusters[cluster].regions);
        }
    }

    /// Whether a body is new, has left its margin, or has been [expired](Self::expire).
    #[inline]
    pub fn needs_follow(&self, body: usize, swept: &SweptBounds) -> bool {
        self.tracker.needs_rebuild(body, &swept.bounds) && swept.bounds.size().is_finite()
    }

    /// Takes away a body's margin, so that it [needs following](Self::needs_follow).
    pub fn expire(&mut self, body: usize) {
        self.tracker.expire(body);
    }

    /// Loads the ground around a body, and lets go of what it has left.
    ///
    /// # Errors
    /// If the body is too large or too fast for regions of this size. It keeps those that it had.
    pub fn follow(
        &mut self,
        store: &mut impl RegionStore,
        body: usize,
        swept: &SweptBounds,
    ) -> Result<(), TooManyRegions> {
        let mut gained = Vec::new();
        let mut lost = Vec::new();
        self.tracker.follow(body, &swept.bounds, |change| match change {
            Interest::Gained(id) => gained.push(id),
            Interest::Lost(id) => lost.push(id),
        })?;
        self.release(&lost);
        gained.retain(|id| !self.owners.contains_key(id));
        for regions in gained.chunks(self.settings.max_cluster) {
            self.load(store, regions);
        }
        let motion = swept.velocity * self.settings.look_ahead;
        self.ahead.extend(self.tracker.ahead(body, motion).take(MAX_PREFETCH));
        Ok(())
    }

    /// Lets go of the ground around a body that is gone, or that needs none any more.
    pub fn forget(&mut self, body: usize) {
        let mut lost = Vec::new();
        self.tracker.forget(body, |(Interest::Lost(id) | Interest::Gained(id))| lost.push(id));
        self.release(&lost);
    }

    /// Sets workers to the ground ahead of the bodies, and unloads the clusters whose delay is over.
    pub fn finish_step(&mut self, store: &mut impl RegionStore) {
        store.cache().prefetch(self.ahead.drain(..).filter(|id| !self.owners.contains_key(id)));
        while let Some((deadline, cluster)) =
            self.deadlines.pop_front_if(|(deadline, _)| *deadline <= self.steps)
        {
            if self.clusters.get(&cluster).is_some_and(|own| own.deadline == Some(deadline)) {
                self.unload_if_idle(store, cluster);
            }
        }
        self.steps += 1;
    }

    fn load(&mut self, store: &mut impl RegionStore, regions: &[RegionId]) {
        let cluster = self.next_cluster;
        self.next_cluster += 1;
        self.owners.extend(regions.iter().map(|&id| (id, cluster)));
        self.clusters.insert(cluster, Cluster { regions: regions.to_vec(), deadline: None });
        store.build(cluster, regions);
    }

    /// Starts the delay for the clusters of regions that have lost their last body.
    fn release(&mut self, regions: &[RegionId]) {
        for id in regions {
            if let Some(&cluster) = self.owners.get(id) {
                self.check_after(cluster, self.settings.unload_delay);
            }
        }
    }

    fn check_after(&mut self, cluster: u64, delay: u32) {
        let deadline = self.steps + u64::from(delay);
        let Some(own) = self.clusters.get_mut(&cluster) else { return };
        if own.deadline.replace(deadline) != Some(deadline) {
            self.deadlines.push_back((deadline, cluster));
        }
    }

    fn unload_if_idle(&mut self, store: &mut impl RegionStore, cluster: u64) {
        let regions = &self.clusters[&cluster].regions;
        if regions.iter().any(|&id| self.tracker.is_active(id)) {
            return;
        }
        if !store.try_unload(cluster) {
            return self.check_after(cluster, self.settings.unload_delay.max(1));
        }
        for id in regions {
            self.owners.remove(id);
        }
        self.clusters.remove(&cluster);
    }
}
