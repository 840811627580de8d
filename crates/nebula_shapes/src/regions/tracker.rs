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
pub struct ActiveRegionTracker {
    grid: Grid,
    side: i32,
    radius: f64,
    /// By body.
    leases: Vec<Lease>,
    /// How many bodies are near each active region.
    active: HashMap<RegionId, u32>,
}

#[derive(Clone, Debug, Default)]
struct Lease {
    /// Where the body may be without a new look.
    room: Option<WorldBox>,
    spans: Spans,
}

impl ActiveRegionTracker {
    /// The most regions that are kept active around one body.
    pub const MAX_REGIONS: usize = 1 << 20;

    /// Keeps the regions, `side` cells wide, within `radius` metres of each body active.
    pub fn new(grid: &Grid, side: i32, radius: f64) -> Self {
        Self { grid: grid.clone(), side, radius, leases: Vec::new(), active: HashMap::default() }
    }

    /// Whether a body with these bounds has left its margin, or is new. Bodies are numbered from 0.
    #[inline]
    pub fn needs_rebuild(&self, body: usize, bounds: &WorldBox) -> bool {
        !self
            .leases
            .get(body)
            .and_then(|lease| lease.room)
            .is_some_and(|room| room.contains(bounds))
    }

    /// Puts a body's margin around `bounds`, and tells of each region that this changes.
    ///
    /// # Errors
    /// If the body is too large for regions of this size. It keeps those that it had.
    pub fn follow(
        &mut self,
        body: usize,
        bounds: &WorldBox,
        tell: impl FnMut(Interest),
    ) -> Result<(), TooManyRegions> {
        let room = bounds.grown(
            self.radius.clamp(self.grid.voxel_size(), self.width().max(self.grid.voxel_size()))
                / 4.0,
        );
        let spans = self.spans_around(&room)?;
        self.replace(body, Lease { room: Some(room), spans }, tell);
        Ok(())
    }

    /// Lets go of a body's regions.
    pub fn forget(&mut self, body: usize, tell: impl FnMut(Interest)) {
        self.replace(body, Lease::default(), tell);
    }

    /// Takes away a body's margin, so that it [needs a rebuild](Self::needs_rebuild).
    pub fn expire(&mut self, body: usize) {
        self.leases.get_mut(body).into_iter().for_each(|lease| lease.room = None);
    }

    /// Whether a body is near a region.
    pub fn is_active(&self, id: RegionId) -> bool {
        self.active.contains_key(&id)
    }

    /// The regions that a body would add after a move, of which no more than two regions' width counts.
    pub fn ahead(&self, body: usize, motion: DVec3) -> impl Iterator<Item = RegionId> {
        let lease = self.leases.get(body);
        let then = lease
            .and_then(|lease| lease.room)
            .map(|room| room.swept(motion.clamp_length_max(2.0 * self.width())));
        let spans = then.and_then(|room| self.spans_around(&room).ok()).unwrap_or_default();
        let is_own = move |id| lease.is_some_and(|lease| holds(&lease.spans, id));
        spans
            .into_iter()
            .flat_map(RegionSpan::ids)
            .filter(move |&id| !is_own(id) && !self.is_active(id))
    }

    fn width(&self) -> f64 {
        f64::from(self.side) * self.grid.voxel_size()
    }

    fn spans_around(&self, room: &WorldBox) -> Result<Spans, TooManyRegions> {
        let cells = self.grid.regions_around(&room.grown(self.radius));
        let spans =
            Spans::from_iter(cells.iter().map(|cells| RegionSpan::around(cells, self.side)));
        let count: f64 = spans.iter().map(RegionSpan::count).sum();
        if count <= Self::MAX_REGIONS as f64 { Ok(spans) } else { Err(TooManyRegions) }
    }

    fn replace(&mut self, body: usize, new: Lease, mut tell: impl FnMut(Interest)) {
        if self.leases.len() <= body {
            self.leases.resize(body + 1, Lease::default());
        }
        let old = std::mem::replace(&mut self.leases[body], new);
        let (old, new) = (&old.spans, &self.leases[body].spans);
        if old == new {
            return;
        }
        for id in new.iter().flat_map(|span| span.ids()).filter(|&id| !holds(old, id)) {
            let count = self.active.entry(id).or_default();
            *count += 1;
            if *count == 1 {
                tell(Interest::Gained(id));
            }
        }
        for id in old.iter().flat_map(|span| span.ids()).filter(|&id| !holds(new, id)) {
            if *self.active.entry(id).and_modify(|count| *count -= 1).or_default() == 0 {
                self.active.remove(&id);
                tell(Interest::Lost(id));
            }
        }
    }
}

fn holds(spans: &[RegionSpan], id: RegionId) -> bool {
    spans.iter().any(|span| span.contains(id))
}
