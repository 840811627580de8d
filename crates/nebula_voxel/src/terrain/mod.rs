//! A source and its edits, shared between threads and physics worlds.

mod builder;
mod history;
mod prefetch;
mod rewind;
mod timeline;

pub use builder::TerrainBuilder;
pub use history::Change;
pub use rewind::SavedTimeline;
pub use timeline::Timeline;

use crate::edit::Outcome;
use crate::snapshot::Base;
use crate::{
    BoxSweep, Edit, EditReport, Error, Grid, MaterialId, Materials, Patch, RayHit, RegionBounds,
    Revision, Snapshot, Source, WorldBox, WorldPoint,
};
use arc_swap::{ArcSwap, Guard};
use glam::DVec3;
use history::History;
use parking_lot::RwLock;
use prefetch::Prefetcher;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// A diggable world.
///
/// This is a handle: clones share one world, and an edit through any of them holds for all. For a
/// view that later edits leave alone, take a [`Snapshot`].
#[derive(Clone)]
pub struct Terrain(Arc<Shared>);

struct Shared {
    prefetcher: Prefetcher,
    /// Dropped before `base`, as a snapshot's edits are.
    latest: ArcSwap<Snapshot>,
    base: Arc<Base>,
    /// Its lock is held while `latest` changes.
    history: RwLock<History>,
    /// The revision of `latest`, which is quicker to read.
    revision: AtomicU64,
    /// The revision that it began with. Edits that it came with, from a save, have no history.
    first: Revision,
}

struct View(Guard<Arc<Snapshot>>);

impl Deref for View {
    type Target = Snapshot;

    #[inline]
    fn deref(&self) -> &Snapshot {
        &self.0
    }
}

impl Terrain {
    /// The terrain that `source` makes on `grid`.
    pub fn new(grid: Grid, source: impl Source) -> Self {
        Self::builder(grid, source).build()
    }

    /// As [`Self::new`], with settings to change first.
    pub fn builder(grid: Grid, source: impl Source) -> TerrainBuilder {
        TerrainBuilder::new(grid, source)
    }

    fn starting_at(snapshot: Snapshot) -> Self {
        let first = snapshot.revision();
        Self(Arc::new(Shared {
            prefetcher: Prefetcher::default(),
            base: snapshot.base().clone(),
            latest: ArcSwap::from_pointee(snapshot),
            history: RwLock::default(),
            revision: AtomicU64::new(first.0),
            first,
        }))
    }

    /// Where the cells are.
    #[inline]
    pub fn grid(&self) -> &Grid {
        &self.0.base.grid
    }

    /// What the material ids stand for.
    #[inline]
    pub fn materials(&self) -> &Materials {
        &self.0.base.materials
    }

    /// Whether all its solids are boxes along the world's axes.
    #[inline]
    #[doc(hidden)]
    pub fn has_only_boxes(&self) -> bool {
        self.0.base.has_only_boxes()
    }

    /// The terrain as it is now. This copies nothing.
    pub fn snapshot(&self) -> Snapshot {
        self.view().clone()
    }

    /// As [`Self::snapshot`], for the length of one query. Threads that take it do not slow each other.
    #[inline]
    pub fn view(&self) -> impl Deref<Target = Snapshot> + use<> {
        View(self.0.latest.load())
    }

    /// Changes the terrain, for the next query and the next step of every physics world on it.
    ///
    /// # Errors
    /// As [`Edit::check`], or if a brush has no smooth material to work with. Smooth ground has a lower limit on size.
    pub fn apply(&self, edit: &Edit) -> Result<EditReport, Error> {
        edit.check_for(&self.view())?;
        Ok(self.change(|before| edit.applied_to(before)))
    }

    /// Applies a patch, as an [`Edit::Patch`]. Only the cells that it changes wake bodies and are remeshed.
    ///
    /// # Errors
    /// If it has cells outside this terrain's grid.
    pub fn apply_patch(&self, patch: &Patch) -> Result<EditReport, Error> {
        self.apply(&Edit::Patch(patch.clone()))
    }

    /// Sets the terrain back, or forward, to one of its snapshots. That counts as an edit of the cells
    /// that differ, so the revision goes on rising.
    ///
    /// # Errors
    /// If the snapshot is of another terrain. Apply its [patch](Snapshot::patch) instead.
    pub fn restore(&self, snapshot: &Snapshot) -> Result<EditReport, Error> {
        let is_own = Arc::ptr_eq(snapshot.base(), &self.0.base);
        Error::unless(is_own, "a snapshot to restore", "of this terrain", "of another")?;
        let edits = snapshot.edits().clone();
        Ok(self.change(|before| Outcome::of_replacing(before, edits)))
    }

    fn change(&self, make: impl FnOnce(&Snapshot) -> Outcome) -> EditReport {
        let mut history = self.0.history.write();
        let before = self.snapshot();
        let Outcome { edits, regions } = make(&before);
        if regions.is_empty() {
            return EditReport { after: before.clone(), before, regions };
        }
        for &cells in &regions {
            history.push(self.grid(), cells);
        }
        let revision = Revision(before.revision().0 + regions.len() as u64);
        let after = Snapshot::new(self.0.base.clone(), edits, revision);
        self.0.latest.store(Arc::new(after.clone()));
        self.0.revision.store(revision.0, Ordering::Release);
        EditReport { before, after, regions }
    }

    /// The revision now. This takes no lock.
    #[inline]
    pub fn revision(&self) -> Revision {
        Revision(self.0.revision.load(Ordering::Acquire))
    }

    /// Whether `other` is this terrain or a clone of it, and not just a like one.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Replaces a snapshot of this terrain with a new one, and returns boxes around at least all the cells in
    /// which the two differ.
    pub fn catch_up(&self, snapshot: &mut Snapshot) -> Vec<RegionBounds> {
        // The snapshot is taken first, or an edit could fall between the two.
        let before = std::mem::replace(snapshot, self.snapshot());
        let mut changes = Vec::new();
        self.changes_since(before.revision(), |change| changes.push(change.cells));
        changes
    }

    /// Gives `changed` boxes around every cell that was edited after `since`, and returns the
    /// revision that they lead up to. `changed` must not use the terrain.
    ///
    /// Each of the last 16,384 edits has its own box. Earlier ones may share a box with those near them.
    pub fn changes_since(&self, since: Revision, mut changed: impl FnMut(&Change)) -> Revision {
        let history = self.0.history.read();
        let now = self.revision();
        if since < self.0.first {
            for cells in self.grid().regions() {
                changed(&Change { cells, bounds: self.grid().bounding_box(&cells) });
            }
        } else {
            history.between(since, now).for_each(changed);
        }
        now
    }

    /// Tells of a part of its saved world that could not be read, past the `seen` that you know of, and
    /// brings that count up to date. A `WorldCollider`'s `update` asks for you.
    ///
    /// # Errors
    /// [`Error::Unreadable`], for the first such part.
    #[inline]
    pub fn check_reads(&self, seen: &mut usize) -> Result<(), Error> {
        let failure = self.0.base.archive().and_then(|archive| archive.failure_since(seen));
        failure.map_or(Ok(()), Err)
    }

    /// Starts to read the saved edits in `bounds` on another thread, and returns at once. It changes no
    /// result, and does nothing for a terrain with no saved world or on a platform with no threads.
    pub fn prefetch(&self, bounds: &WorldBox) {
        if self.0.base.archive().is_some_and(|archive| !archive.is_closing()) {
            let terrain = self.view();
            for cells in self.grid().regions_around(bounds) {
                self.0.prefetcher.request(&terrain, &cells);
            }
        }
    }

    /// Bytes held by the cache: generated bricks, and those of its saved world that are in memory.
    pub fn cache_bytes(&self) -> usize {
        self.0.base.cache_bytes()
    }

    /// See [`Snapshot::material_at`].
    pub fn material_at(&self, point: impl Into<WorldPoint>) -> MaterialId {
        self.view().material_at(point)
    }

    /// See [`Snapshot::cast_ray`].
    pub fn cast_ray(
        &self,
        origin: impl Into<WorldPoint>,
        direction: DVec3,
        max_distance: f64,
    ) -> Option<RayHit> {
        self.view().cast_ray(origin, direction, max_distance)
    }

    /// See [`Snapshot::surface_height`].
    pub fn surface_height(&self, place: impl Into<WorldPoint>) -> Option<f64> {
        self.view().surface_height(place)
    }

    /// See [`Snapshot::spawn_point`].
    pub fn spawn_point(&self, place: impl Into<WorldPoint>, radius: f64) -> Option<WorldPoint> {
        self.view().spawn_point(place, radius)
    }

    /// See [`Snapshot::sweep_box`].
    pub fn sweep_box(&self, bounds: &WorldBox, motion: DVec3) -> BoxSweep {
        self.view().sweep_box(bounds, motion)
    }

    /// See [`Snapshot::push_out_box`].
    pub fn push_out_box(&self, bounds: &WorldBox) -> Option<DVec3> {
        self.view().push_out_box(bounds)
    }
}

impl std::fmt::Debug for Terrain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Terrain");
        fields.field("grid", self.grid()).field("revision", &self.revision());
        fields.finish_non_exhaustive()
    }
}
