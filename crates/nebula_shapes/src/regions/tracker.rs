//! Which regions have a body near them.

use super::{RegionId, RegionSpan};
use foldhash::HashMap;
use nebula_voxel::{DVec3, Grid, WorldBox};
use smallvec::SmallVec;

type Spans = SmallVec<[RegionSpan; 1]>;

/// A change in whether any body is near a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interest {
    /// The first has come.
    Gained(RegionId),
    /// The last has left.
    Lost(RegionId),
}

/// One body would need more than [`ActiveRegionTracker::MAX_REGIONS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooManyRegions;

/// Follows each body on its own, so that nothing between two distant ones becomes active. A body has
/// a margin to move in, and costs one comparison until it leaves it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct ActiveRegionTracker {
    pub(super) grid: Grid,
    side: i32,
    radius: f64,
    /// By body.
    bodies: Vec<TrackedBody>,
    /// How many bodies are near each active region.
    active: HashMap<RegionId, u32>,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
struct TrackedBody {
    /// Where the body may be before its regions are found again.
    fat_bounds: Option<WorldBox>,
    spans: Spans,
}

impl ActiveRegionTracker {
    /// The most regions that are kept active around one body.
    pub const MAX_REGIONS: usize = 1 << 20;

    /// Keeps the regions, `side` cells wide, within `radius` metres of each body active.
    pub fn new(grid: &Grid, side: i32, radius: f64) -> Self {
        Self { grid: grid.clone(), side, radius, bodies: Vec::new(), active: HashMap::default() }
    }

    /// Whether a body with these bounds has left its margin, or is new. Bodies are numbered from 0.
    #[inline]
    pub fn needs_rebuild(&self, body: usize, bounds: &WorldBox) -> bool {
        let fat_bounds = self.bodies.get(body).and_then(|tracked| tracked.fat_bounds);
        fat_bounds.is_none_or(|fat_bounds| !fat_bounds.contains(bounds))
    }

    /// Puts a body's margin around `bounds`, and tells of each region that this changes.
    ///
    /// # Errors
    /// If the body is too large for regions of this size. It keeps those that it had.
    pub fn follow(
        &mut self,
        body: usize,
        bounds: &WorldBox,
        notify: impl FnMut(Interest),
    ) -> Result<(), TooManyRegions> {
        let cell = self.grid.voxel_size();
        let margin = self.radius.clamp(cell, self.width().max(cell)) / 4.0;
        let fat_bounds = bounds.grown(margin);
        let spans = self.spans_around(&fat_bounds)?;
        self.replace(body, TrackedBody { fat_bounds: Some(fat_bounds), spans }, notify);
        Ok(())
    }

    /// Lets go of a body's regions.
    pub fn forget(&mut self, body: usize, notify: impl FnMut(Interest)) {
        self.replace(body, TrackedBody::default(), notify);
    }

    /// Takes away a body's margin, so that it [needs a rebuild](Self::needs_rebuild).
    pub fn expire(&mut self, body: usize) {
        if let Some(tracked) = self.bodies.get_mut(body) {
            tracked.fat_bounds = None;
        }
    }

    /// Whether a body is near a region.
    pub fn is_active(&self, id: RegionId) -> bool {
        self.active.contains_key(&id)
    }

    /// The regions that a body would add after a move, of which no more than two regions' width counts.
    pub fn ahead(&self, body: usize, motion: DVec3) -> impl Iterator<Item = RegionId> {
        let tracked = self.bodies.get(body);
        let then = tracked
            .and_then(|tracked| tracked.fat_bounds)
            .map(|fat_bounds| fat_bounds.swept(motion.clamp_length_max(2.0 * self.width())));
        let spans =
            then.and_then(|fat_bounds| self.spans_around(&fat_bounds).ok()).unwrap_or_default();
        let is_own = move |id| tracked.is_some_and(|tracked| holds(&tracked.spans, id));
        spans
            .into_iter()
            .flat_map(RegionSpan::ids)
            .filter(move |&id| !is_own(id) && !self.is_active(id))
    }

    fn width(&self) -> f64 {
        f64::from(self.side) * self.grid.voxel_size()
    }

    fn spans_around(&self, fat_bounds: &WorldBox) -> Result<Spans, TooManyRegions> {
        let cells = self.grid.regions_around(&fat_bounds.grown(self.radius));
        let spans =
            Spans::from_iter(cells.iter().map(|cells| RegionSpan::around(cells, self.side)));
        let count: f64 = spans.iter().map(RegionSpan::count).sum();
        if count <= Self::MAX_REGIONS as f64 { Ok(spans) } else { Err(TooManyRegions) }
    }

    fn replace(&mut self, body: usize, new: TrackedBody, mut notify: impl FnMut(Interest)) {
        if self.bodies.len() <= body {
            self.bodies.resize(body + 1, TrackedBody::default());
        }
        let old = std::mem::replace(&mut self.bodies[body], new);
        let (old, new) = (&old.spans, &self.bodies[body].spans);
        if old == new {
            return;
        }
        for id in new.iter().flat_map(|span| span.ids()).filter(|&id| !holds(old, id)) {
            let count = self.active.entry(id).or_default();
            *count += 1;
            if *count == 1 {
                notify(Interest::Gained(id));
            }
        }
        for id in old.iter().flat_map(|span| span.ids()).filter(|&id| !holds(new, id)) {
            if *self.active.entry(id).and_modify(|count| *count -= 1).or_default() == 0 {
                self.active.remove(&id);
                notify(Interest::Lost(id));
            }
        }
    }
}

fn holds(spans: &[RegionSpan], id: RegionId) -> bool {
    spans.iter().any(|span| span.contains(id))
}
