//! Brings what is shown toward what the viewers need, one whole step at a time.
//!
//! A step splits a chunk, merges four, or replaces all that an edit has outdated. It is taken only
//! when all its meshes are ready, so the order in which jobs finish never shows.

mod budget;
mod jobs;
mod repair;
mod requests;
mod shown;

pub use jobs::Job;
pub use shown::MeshChanges;

use crate::{Mesher, Selection, Viewer};
use nebula_cubesphere::ChunkAddress;
use nebula_voxel::{DVec3, Snapshot, Terrain, WorldBox};
use requests::{MeshRequests, Urgency};
use shown::Shown;
use std::ops::Range;
use web_time::{Duration, Instant};

/// An edit that outdates no more slabs than this is meshed within the update that sees it.
const MAX_PROMPT_SLABS: usize = 27;

/// Saved edits are read ahead this far around each viewer. That covers the chunks that a dig remeshes within
/// an update, on the caller's thread.
const PREFETCH_VOXELS: f64 = 128.0;

const ALL_SLABS: Range<i32> = i32::MIN..i32::MAX;

/// Who runs a streamer's jobs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workers {
    /// Up to this many threads of its own, and at least one. They end when there is nothing to do.
    Threads(usize),
    /// Each update does, until this time has passed. It runs at least one, and finishes the last.
    Inline(Duration),
    /// The caller does, from [`Streamer::next_job`].
    Caller,
}

/// How a [`Streamer`] works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamerSettings {
    /// By default, a thread for all cores but one, and at least two; or 4 ms of each update where there
    /// are no threads.
    pub workers: Workers,
    /// For the meshes that are shown: 384 MiB by default. Detail is lowered to keep within it.
    pub memory_bytes: usize,
}

impl Default for StreamerSettings {
    fn default() -> Self {
        let inline = Workers::Inline(Duration::from_millis(4));
        let workers = std::thread::available_parallelism()
            .map_or(inline, |cores| Workers::Threads((cores.get() - 1).max(2)));
        Self { workers, memory_bytes: 384 << 20 }
    }
}

/// Viewers go in, and meshes to add and remove come out.
///
/// From its first meshes on, what is shown covers the world exactly once, with no crack. It only reads
/// the terrain, and never changes physics.
pub struct Streamer {
    terrain: Terrain,
    settings: StreamerSettings,
    selection: Selection,
    /// What all meshes show, once `repairs` are done.
    snapshot: Snapshot,
    /// Shown chunks that wait to be replaced together, and which slabs of each.
    repairs: Vec<(ChunkAddress, Range<i32>)>,
    shown: Shown,
    requests: MeshRequests,
    detail_limit: budget::DetailLimit,
    viewers: Vec<Viewer>,
    is_settled: bool,
    mesher: Mesher,
}

impl Streamer {
    /// A streamer with the default settings, which shows nothing yet.
    pub fn new(terrain: &Terrain) -> Self {
        Self::with_settings(terrain, StreamerSettings::default())
    }

    /// The same with other settings.
    pub fn with_settings(terrain: &Terrain, settings: StreamerSettings) -> Self {
        Self {
            terrain: terrain.clone(),
            settings,
            selection: Selection::new(terrain),
            snapshot: terrain.snapshot(),
            repairs: Vec::new(),
            shown: Shown::default(),
            requests: MeshRequests::default(),
            detail_limit: Default::default(),
            viewers: Vec::new(),
            is_settled: false,
            mesher: Mesher::default(),
        }
    }

    /// Follows the viewers and the terrain's edits. Call it once a frame. While it is settled and both
    /// are still, it does no work.
    ///
    /// # Panics
    /// If the terrain's source has panicked in a job.
    pub fn update(&mut self, viewers: &[Viewer]) -> MeshChanges {
        let start = Instant::now();
        self.viewers.clear();
        self.viewers.extend(viewers.iter().map(|viewer| Viewer {
            detail: viewer.detail * self.detail_limit.detail(),
            ..*viewer
        }));
        let has_moved = self.selection.refine(&self.viewers);
        self.requests.collect();
        self.follow_edits();
        if has_moved {
            self.prefetch();
        }
        if has_moved || !self.is_settled {
            self.advance();
            match self.settings.workers {
                Workers::Threads(count) => self.requests.queue.spawn_workers(count.max(1)),
                Workers::Inline(budget) => self.work_inline(start + budget),
                Workers::Caller => {}
            }
        }
        std::mem::take(&mut self.shown.changes)
    }

    /// Whether the last update left nothing to do.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// How many chunks are waiting to be meshed or shown.
    pub fn pending(&self) -> usize {
        self.requests.len()
    }

    /// Bytes in the meshes that are shown, and in those that wait to be.
    pub fn memory_bytes(&self) -> usize {
        self.shown.bytes + self.requests.bytes
    }

    /// The most needed job that nobody has taken.
    pub fn next_job(&self) -> Option<Job> {
        let request = self.requests.queue.lock().waiting.pop();
        request.map(|request| self.requests.queue.job(request))
    }

    /// The chunks that the viewers want. It also says which of them may be in sight.
    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    fn prefetch(&self) {
        let reach = DVec3::splat(PREFETCH_VOXELS * self.terrain.grid().voxel_size());
        for viewer in &self.viewers {
            self.terrain.prefetch(&WorldBox::around(viewer.eye, reach));
        }
    }

    fn work_inline(&mut self, deadline: Instant) {
        while let Some(job) = self.next_job() {
            job.run(&mut self.mesher);
            if Instant::now() >= deadline {
                break;
            }
        }
    }

    /// Edits that come while others are being repaired wait their turn, so none is ever half shown.
    fn follow_edits(&mut self) {
        self.finish_repairs();
        if !self.repairs.is_empty() || self.terrain.revision() == self.snapshot.revision() {
            return;
        }
        let changes = self.terrain.catch_up(&mut self.snapshot);
        self.requests
            .cancel(|address| repair::stale_slabs(&self.terrain, address, &changes).is_some());
        self.is_settled = false;
        if self.shown.is_empty() {
            return;
        }
        self.repairs = repair::stale_leaves(&self.terrain, &self.shown.forest, &changes);
        if self.repairs.iter().map(|(_, slabs)| slabs.len()).sum::<usize>() <= MAX_PROMPT_SLABS {
            for (address, slabs) in std::mem::take(&mut self.repairs) {
                let meshes = self.mesher.mesh_slabs(&self.snapshot, address, slabs.clone());
                self.shown.replace(address, &slabs, meshes);
            }
        }
    }

    fn finish_repairs(&mut self) {
        if self.repairs.iter().all(|(address, _)| self.requests.ready(*address).is_some()) {
            for (address, slabs) in self.repairs.drain(..) {
                self.shown.replace(address, &slabs, self.requests.take(address));
            }
        }
    }

    /// Takes the steps that are ready, and requests the meshes for the next.
    fn advance(&mut self) {
        let grid = self.terrain.grid().clone();
        let roots = || grid.faces().iter().map(|&face| ChunkAddress::root(face));
        if self.shown.is_empty() && roots().all(|root| self.requests.ready(root).is_some()) {
            roots().for_each(|root| self.shown.add(root, self.requests.take(root)));
        }
        if self.shown.is_empty() {
            roots().for_each(|root| {
                self.requests.ask(&self.snapshot, root, ALL_SLABS, (Urgency::Edit, 0))
            });
        }
        for (address, slabs) in &self.repairs {
            self.requests.ask(&self.snapshot, *address, slabs.clone(), (Urgency::Edit, 0));
        }
        let is_starved = self.repairs.is_empty() && !self.shown.is_empty() && self.take_steps();
        let [splits, merges] = self.next_steps();
        for &address in &merges {
            self.requests.ask(
                &self.snapshot,
                address,
                ALL_SLABS,
                (Urgency::Merge, address.lod.into()),
            );
        }
        let is_full = is_starved || self.memory_bytes() > self.settings.memory_bytes;
        for &address in splits.iter().filter(|_| !is_full) {
            let (is_hidden, need) = self.selection.need(address);
            let rank = (if is_hidden { Urgency::OutOfView } else { Urgency::InView }, need);
            address
                .children()
                .into_iter()
                .flatten()
                .for_each(|child| self.requests.ask(&self.snapshot, child, ALL_SLABS, rank));
        }
        self.requests.end_round();
        let is_cut =
            is_full && merges.is_empty() && self.repairs.is_empty() && self.detail_limit.cut();
        self.is_settled = !is_cut
            && self.requests.len() == 0
            && splits.is_empty()
            && !self.detail_limit.relax(self.shown.bytes, self.settings.memory_bytes);
    }

    fn next_steps(&self) -> [Vec<ChunkAddress>; 2] {
        let grid = self.terrain.grid();
        self.shown.next_steps(
            grid,
            self.selection.forest(),
            grid.finest_lod() + self.detail_limit.levels(),
        )
    }

    /// Returns whether the budget held one back.
    fn take_steps(&mut self) -> bool {
        let (grid, mut is_starved) = (self.terrain.grid(), false);
        let [mut splits, merges] = self.next_steps();
        for address in merges {
            if self.requests.ready(address).is_some() && self.shown.may_merge(grid, address) {
                self.shown.merge(address);
                self.shown.add(address, self.requests.take(address));
            }
        }
        splits.sort_by_key(|address| std::cmp::Reverse(address.lod));
        for address in splits {
            let children = address.children().into_iter().flatten();
            let bytes: Option<usize> =
                children.clone().map(|child| self.requests.ready(child)).sum();
            match bytes.filter(|_| self.shown.may_split(grid, address)) {
                Some(bytes)
                    if self.shown.bytes - self.shown.bytes_of(address) + bytes
                        > self.settings.memory_bytes =>
                {
                    is_starved = true
                }
                Some(_) => {
                    self.shown.split(address);
                    children.for_each(|child| self.shown.add(child, self.requests.take(child)));
                }
                None => {}
            }
        }
        is_starved
    }
}

impl Drop for Streamer {
    fn drop(&mut self) {
        self.requests.queue.lock().waiting.clear();
    }
}
