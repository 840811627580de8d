//! The faces of regions, made when they are needed or a little before.

use super::{RegionId, RegionSpan};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use lru::LruCache;
use nebula_voxel::{MergedFace, Revision, Snapshot, Terrain};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};

/// More jobs than this are not queued, so workers that fall behind build up no backlog.
const MAX_JOBS: usize = 4;

/// Regions in one job.
const MAX_BATCH: usize = 256;

/// The faces of one region.
#[derive(Clone, Debug, PartialEq)]
pub struct RegionCollisionData {
    /// Which.
    pub id: RegionId,
    /// In order of [surface](MergedFace::surface).
    pub faces: Box<[MergedFace]>,
}

impl RegionCollisionData {
    /// Finds the faces of a region.
    pub fn new(terrain: &Snapshot, id: RegionId) -> Self {
        let mut faces = terrain.merged_faces(&id.to_region_bounds());
        faces.sort_by_key(|face| face.surface);
        Self { id, faces: faces.into() }
    }

    /// With about as much again as the entry itself for the cache's tables.
    fn memory_bytes(&self) -> usize {
        4 * size_of::<Self>() + size_of_val(&*self.faces)
    }
}

/// Keeps the regions that were used last, within a budget. What it gives never depends on what it
/// has kept, or on how fast its workers are.
#[derive(Debug)]
pub struct RegionCache {
    terrain: Terrain,
    side: i32,
    /// The edits up to here have dropped their regions.
    revision: Revision,
    entries: LruCache<RegionId, Arc<RegionCollisionData>, RandomState>,
    bytes: usize,
    budget: usize,
    /// Regions that workers are on and no edit has touched since, and when they were asked for.
    requested: HashMap<RegionId, Revision>,
    /// Each job holds a clone.
    finished: Arc<Mutex<Vec<(Revision, RegionCollisionData)>>>,
    faces_generated: usize,
}

impl RegionCache {
    /// A cache of up to `budget` bytes, for regions `side` cells wide.
    pub fn new(terrain: &Terrain, side: i32, budget: usize) -> Self {
        Self {
            terrain: terrain.clone(),
            side,
            revision: terrain.revision(),
            entries: LruCache::unbounded_with_hasher(RandomState::default()),
            bytes: 0,
            budget,
            requested: HashMap::default(),
            finished: Arc::default(),
            faces_generated: 0,
        }
    }

    /// Drops the regions that edits since the last call were in or beside, and returns where those
    /// are. It also takes in what the workers have finished.
    pub fn catch_up(&mut self) -> Vec<RegionSpan> {
        let grid = self.terrain.grid();
        let mut stale = Vec::new();
        if self.revision != self.terrain.revision() {
            self.revision = self.terrain.changes_since(self.revision, |change| {
                stale.extend(
                    grid.grown(&change.cells, 1).map(|cells| RegionSpan::around(&cells, self.side)),
                );
            });
        }
        for span in &stale {
            self.requested.retain(|&id, _| !span.contains(id));
            for id in span.among(self.entries.iter().map(|(id, _)| id)) {
                self.bytes -= self.entries.pop(&id).map_or(0, |data| data.memory_bytes());
            }
        }
        let finished =
            std::mem::take(&mut *self.finished.lock().unwrap_or_else(PoisonError::into_inner));
        for (revision, data) in finished {
            if self.requested.get(&data.id) == Some(&revision) {
                self.insert(data);
            }
        }
        stale
    }

    /// The faces of a region, as of [`Self::catch_up`] or later.
    pub fn get(&mut self, id: RegionId) -> Arc<RegionCollisionData> {
        let kept = self.entries.get(&id).cloned();
        kept.unwrap_or_else(|| self.insert(RegionCollisionData::new(&self.terrain.snapshot(), id)))
    }

    /// Asks a worker of the Rayon pool to make these regions, unless the workers are behind.
    pub fn prefetch(&mut self, ids: impl IntoIterator<Item = RegionId>) {
        if Arc::strong_count(&self.finished) > MAX_JOBS {
            return;
        }
        let is_new = |id: &RegionId| !self.entries.contains(id) && !self.requested.contains_key(id);
        let mut batch = Vec::from_iter(ids.into_iter().filter(is_new).take(MAX_BATCH));
        batch.retain(|&id| self.requested.insert(id, self.revision).is_none());
        if batch.is_empty() {
            return;
        }
        let terrain = self.terrain.snapshot();
        let revision = self.revision;
        let finished = self.finished.clone();
        rayon::spawn(move || {
            for id in batch {
                // A source that panics does so again in `get`, on the caller's own thread.
                if let Ok(data) =
                    catch_unwind(AssertUnwindSafe(|| RegionCollisionData::new(&terrain, id)))
                {
                    finished.lock().unwrap_or_else(PoisonError::into_inner).push((revision, data));
                }
            }
        });
    }

    /// Whether it has a region now.
    pub fn contains(&self, id: RegionId) -> bool {
        self.entries.contains(&id)
    }

    /// Bytes that it holds.
    pub fn memory_bytes(&self) -> usize {
        self.bytes
    }

    /// Faces that have gone into it so far.
    pub fn faces_generated(&self) -> usize {
        self.faces_generated
    }

    fn insert(&mut self, data: RegionCollisionData) -> Arc<RegionCollisionData> {
        let data = Arc::new(data);
        self.requested.remove(&data.id);
        self.faces_generated += data.faces.len();
        self.bytes += data.memory_bytes();
        self.entries.put(data.id, data.clone());
        while self.bytes > self.budget
            && let Some((_, oldest)) = self.entries.pop_lru()
        {
            self.bytes -= oldest.memory_bytes();
        }
        data
    }
}
