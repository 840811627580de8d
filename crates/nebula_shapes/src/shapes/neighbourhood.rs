//! The blocks around one body, kept from step to step.

use super::contacts::Encounter;
use super::placement::Placement;
use crate::ledger::Account;
use nebula_voxel::convex::{Block, Convex, Plane};
use nebula_voxel::{Change, DVec3, Phase, RegionBounds, Revision, Terrain, WorldBox};
use smallvec::SmallVec;

/// How far a body may stray before its blocks are read again, as a share of its width. More means
/// fewer readings but more blocks to test on each step.
const MARGIN: f64 = 0.15;

#[derive(Clone, Copy)]
pub(super) struct Neighbour<B> {
    pub block: B,
    /// A plane with the block behind it, which last parted it from the body. While the body stays
    /// clear of it, the block needs no other test.
    pub fence: Plane,
    pub cells: RegionBounds,
}

#[derive(Clone)]
pub(super) struct Neighbourhood<B> {
    /// The solid in here is all known, unless there is a `tether`.
    zone: Zone,
    revision: Revision,
    /// For a body so large that only the blocks near its surface were read.
    tether: Option<Box<Tether>>,
    pub neighbours: SmallVec<[Neighbour<B>; 3]>,
    /// Whether the body is deep in a planet's core, where there are no blocks.
    pub is_below_cells: bool,
    account: Account,
}

/// What lies in both a box and a ball. A box alone would take in several times the cells where the
/// grid is askew to the axes.
#[derive(Clone, Copy)]
struct Zone {
    bounds: WorldBox,
    /// Of the ball, which shares the box's middle. `None` on an aligned grid.
    radius: Option<f64>,
}

impl Zone {
    /// `radius` gives that of a ball around the body, from the middle of its bounds.
    #[inline(always)]
    fn holds(&self, bounds: &WorldBox, radius: impl Fn() -> f64, prediction: f64) -> bool {
        let reach = || self.bounds.center().distance(bounds.center()) + radius() + prediction;
        self.bounds.contains(&bounds.grown(prediction))
            && self.radius.is_none_or(|own| reach() <= own)
    }
}

impl Convex for Zone {
    #[inline]
    fn bounds(&self) -> WorldBox {
        self.bounds
    }

    #[inline]
    fn lowest(&self, direction: DVec3) -> f64 {
        let of_ball = self.bounds.center().dot(direction) - self.radius.unwrap_or(f64::INFINITY);
        self.bounds.lowest(direction).max(of_ball)
    }
}

#[derive(Clone)]
struct Tether {
    placement: Placement,
    /// The farthest that the body reaches from its own origin.
    radius: f64,
    /// Blocks farther than this from the body were left out.
    reach: f64,
}

impl Tether {
    fn holds(&self, now: &Placement, prediction: f64) -> bool {
        let turn = (now.rotation - self.placement.rotation).to_cols_array();
        // The Frobenius norm of that difference is √2 times the longest chord on a unit sphere.
        let chord = (turn.iter().map(|value| value * value).sum::<f64>() / 2.0).sqrt();
        now.translation.distance(self.placement.translation) + chord * self.radius + prediction
            <= self.reach
    }
}

impl<B: Block> Neighbourhood<B> {
    pub fn new(account: Account) -> Self {
        let zone = Zone { bounds: WorldBox::EMPTY, radius: None };
        Self {
            zone,
            revision: Revision::default(),
            tether: None,
            neighbours: SmallVec::new(),
            is_below_cells: false,
            account,
        }
    }

    /// Makes sure that every block within `prediction` of the body is known, and returns whether
    /// they had to be read again. `radius` is as for [`Zone::holds`].
    #[inline(always)]
    pub fn follow(
        &mut self,
        encounter: &Encounter,
        bounds: &WorldBox,
        radius: impl Fn() -> f64,
    ) -> bool {
        let Encounter { terrain, placement, prediction, .. } = *encounter;
        let terrain = terrain.terrain();
        let is_current = self.zone.holds(bounds, &radius, prediction)
            && self.tether.as_ref().is_none_or(|tether| tether.holds(placement, prediction))
            && (self.revision == terrain.revision() || self.catch_up(terrain));
        if !is_current {
            self.read(encounter, radius());
        }
        !is_current
    }

    /// Returns whether the edits since the last reading all missed the zone.
    fn catch_up(&mut self, terrain: &Terrain) -> bool {
        let mut missed = true;
        let check =
            |change: &Change| missed &= change.bounds.intersection(&self.zone.bounds).is_none();
        self.revision = terrain.changes_since(self.revision, check);
        missed
    }

    #[inline(never)]
    fn read(&mut self, encounter: &Encounter, radius: f64) {
        let (terrain, body, prediction) =
            (encounter.terrain.terrain(), encounter.body(), encounter.prediction);
        let (snapshot, grid) = (terrain.view(), terrain.grid());
        let margin = (MARGIN * body.bounds.size().max_element()).min(4.0 * grid.voxel_size());
        let reach = prediction + margin;
        let (within, focus) = (body.bounds.grown(reach), body.bounds.center());
        self.zone = Zone { bounds: within, radius: (!grid.is_aligned()).then_some(radius + reach) };
        let (up, mut is_partial) = (grid.up(focus), false);
        let cost = |part: &WorldBox| {
            is_partial = true;
            body.gap_to(part, reach)
        };
        self.neighbours.clear();
        if !grid.can_test(&body.bounds) {
            self.zone.bounds = WorldBox::EMPTY;
            return encounter.terrain.note_untestable();
        }
        snapshot.search(&self.zone, Phase::Solid, reach, cost, |cells| {
            let block = B::new(grid, cells, focus);
            let fence = Plane { normal: up, offset: block.span(up).1 };
            self.neighbours.push(Neighbour { block, fence, cells: *cells });
            reach
        });
        self.revision = snapshot.revision();
        self.is_below_cells = grid.is_below_cells(focus);
        let spilled = if self.neighbours.spilled() { self.neighbours.capacity() } else { 0 };
        self.account.set(size_of::<Self>() + spilled * size_of::<Neighbour<B>>());
        if let Some([cells]) = grid.is_aligned().then(|| grid.regions_around(&within)).as_deref() {
            // Whole cells were read, so the body has that much more room.
            self.zone.bounds = grid.bounding_box(cells).union(&within);
        }
        self.tether = is_partial.then(|| {
            let radius = body.bounds.reach_from(body.placement.translation);
            Box::new(Tether { placement: body.placement, radius, reach })
        });
    }
}
