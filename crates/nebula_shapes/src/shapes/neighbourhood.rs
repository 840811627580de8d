//! The blocks around one body, kept from step to step.

use super::contact_input::ContactInput;
use super::placement::Placement;
use super::smooth_contacts::SmoothGround;
use super::tolerance::{FLUSH, SURFACE_OVERLAP};
use crate::areas::{OwnCells, Share};
use crate::ledger::CountedBytes;
use nebula_voxel::convex::{Block, Convex, Intruder, Plane};
use nebula_voxel::{DVec3, Phase, RegionBounds, Revision, Timeline, WorldBox};
use smallvec::SmallVec;

/// How far a body may stray before its blocks are read again, as a share of its width. More means
/// fewer readings but more blocks to test on each step.
const MARGIN: f64 = 0.15;

/// A body this many voxels wide reads, for each area that it meets, only the ground around that area.
const WIDE_BODY: f64 = 16.0;

#[derive(Clone, Copy)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Neighbour<B> {
    pub block: B,
    /// A plane with the block behind it, which last parted it from the body. While the body stays
    /// clear of it, the block needs no other test.
    pub separating_plane: Plane,
    pub cells: RegionBounds,
}

#[derive(Clone)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Neighbourhood<B> {
    /// The solid in here is all known, unless there is a `pose_bound`.
    fat: FatBounds,
    revision: Revision,
    /// For a body so large that only the blocks near its surface were read.
    pose_bound: Option<Box<PoseBound>>,
    pub neighbours: SmallVec<[Neighbour<B>; 3]>,
    /// In a terrain that has a smooth material.
    pub smooth: Option<Box<SmoothGround>>,
    /// Whether the body is deep in a planet's core, where there are no blocks.
    pub is_below_cells: bool,
    /// How much of the ground in the fat bounds this pair makes the contacts for.
    pub share: Share,
    /// Which cells those are, if it is a part and they are few.
    pub own_cells: Option<OwnCells>,
    /// Of the pair's area, when the share was found. `None` if it holds for one step only.
    area_version: Option<u32>,
    #[cfg_attr(feature = "rollback", serde(skip))]
    memory: CountedBytes,
}

/// What became of the blocks as a body was followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Kept,
    Renewed,
    /// The body is new here: it has been added or teleported, or the ground around it has been edited.
    Arrived,
}

/// The room that a body has before its blocks are read again: what lies in both a box and a ball. A box alone would take in several times the cells where the
/// grid is askew to the axes.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
struct FatBounds {
    bounds: WorldBox,
    /// Of the ball, which shares the box's middle. `None` on an aligned grid.
    radius: Option<f64>,
}

impl FatBounds {
    /// The part in which the pair may have contacts.
    fn near_area(self, ContactInput { terrain: shape, area, .. }: &ContactInput) -> Self {
        let voxel_size = shape.terrain().grid().voxel_size();
        if area.is_root() || self.bounds.size().max_element() < WIDE_BODY * voxel_size {
            return self;
        }
        let near = self.bounds.intersection(&area.bounds().grown(2.0 * voxel_size));
        near.map_or(self, |bounds| Self { bounds, radius: None })
    }

    /// `radius` gives that of a ball around the body, from the middle of its bounds.
    #[inline(always)]
    fn holds(&self, bounds: &WorldBox, radius: impl Fn() -> f64, prediction: f64) -> bool {
        let reach = || self.bounds.center().distance(bounds.center()) + radius() + prediction;
        self.bounds.contains(&bounds.grown(prediction))
            && self.radius.is_none_or(|own| reach() <= own)
    }
}

impl Convex for FatBounds {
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

/// How far a body may move and turn before a block that was left out could touch it.
#[derive(Clone)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
struct PoseBound {
    placement: Placement,
    /// The farthest that the body reaches from its own origin.
    radius: f64,
    /// Blocks farther than this from the body were left out.
    reach: f64,
}

impl PoseBound {
    fn holds(&self, now: &Placement, prediction: f64) -> bool {
        let turn = (now.rotation - self.placement.rotation).to_cols_array();
        // The Frobenius norm of that difference is √2 times the longest chord on a unit sphere.
        let chord = (turn.iter().map(|value| value * value).sum::<f64>() / 2.0).sqrt();
        now.translation.distance(self.placement.translation) + chord * self.radius + prediction
            <= self.reach
    }
}

impl<B: Block> Neighbourhood<B> {
    pub fn new() -> Self {
        let fat = FatBounds { bounds: WorldBox::EMPTY, radius: None };
        Self {
            fat,
            revision: Revision::default(),
            pose_bound: None,
            neighbours: SmallVec::new(),
            smooth: None,
            is_below_cells: false,
            share: Share::All,
            own_cells: None,
            area_version: None,
            memory: CountedBytes::default(),
        }
    }

    /// Makes sure that every block within `prediction` of the body is known, if any may be this pair's or
    /// the body may be buried. `radius` is as for [`FatBounds::holds`].
    #[inline(always)]
    pub fn follow(
        &mut self,
        input: &ContactInput,
        bounds: &WorldBox,
        radius: impl Fn() -> f64,
        is_buried: bool,
    ) -> Reading {
        let ContactInput { terrain, area, placement, prediction, .. } = *input;
        let terrain = terrain.timeline();
        let is_current = self.fat.holds(bounds, &radius, prediction)
            && self.area_version == Some(area.version())
            && self
                .pose_bound
                .as_ref()
                .is_none_or(|pose_bound| pose_bound.holds(placement, prediction))
            && (self.revision == terrain.revision() || self.catch_up(terrain));
        if is_current {
            return Reading::Kept;
        }
        let has_arrived = self.fat.bounds.intersection(bounds).is_none();
        self.read(input, bounds, radius(), is_buried || has_arrived);
        if has_arrived { Reading::Arrived } else { Reading::Renewed }
    }

    /// Returns whether the edits since the last reading all missed the fat bounds.
    fn catch_up(&mut self, terrain: &Timeline) -> bool {
        let since = std::mem::replace(&mut self.revision, terrain.revision());
        !terrain.may_have_changed(since, &self.fat.bounds)
    }

    #[inline(never)]
    fn read(&mut self, input: &ContactInput, bounds: &WorldBox, radius: f64, may_be_buried: bool) {
        let terrain = input.terrain.terrain();
        let grid = terrain.grid();
        self.neighbours.clear();
        self.pose_bound = None;
        if !grid.can_test(bounds) {
            self.fat.bounds = WorldBox::EMPTY;
            self.smooth = None;
            return input.terrain.note_untestable();
        }
        let margin = (MARGIN * bounds.size().max_element()).min(4.0 * grid.voxel_size());
        let reach = input.prediction + margin;
        let within = bounds.grown(reach);
        self.fat =
            FatBounds { bounds: within, radius: (!grid.is_aligned()).then_some(radius + reach) };
        self.revision = input.terrain.timeline().revision();
        self.is_below_cells = grid.is_below_cells(bounds.center());
        let fat = self.fat.near_area(input);
        self.find_share(input, &fat);
        if self.share == Share::Nothing && !(may_be_buried && input.area.is_root()) {
            self.smooth = None;
        } else if !terrain.materials().has_smooth()
            || self.smooth.get_or_insert_default().read(&terrain.view(), &self.fat)
        {
            self.read_blocks(input, &fat, reach);
        }
        let spilled = if self.neighbours.spilled() { self.neighbours.capacity() } else { 0 };
        let field = self.smooth.as_ref().map_or(0, |smooth| smooth.memory_bytes());
        self.memory.set(
            input.terrain.pair_byte_counter(),
            size_of::<Self>() + spilled * size_of::<Neighbour<B>>() + field,
        );
        if let Some([cells]) = grid.is_aligned().then(|| grid.regions_around(&within)).as_deref() {
            // Whole cells were read, so the body has that much more room.
            self.fat.bounds = grid.bounding_box(cells).union(&within);
        }
    }

    fn find_share(
        &mut self,
        ContactInput { terrain: shape, area, .. }: &ContactInput,
        fat: &FatBounds,
    ) {
        self.area_version = Some(area.version());
        self.share = Share::All;
        if shape.areas().is_unused() {
            return;
        }
        let terrain = shape.terrain();
        let ownership = shape.areas().read();
        let is_outdated = ownership.revision != self.revision
            && shape.timeline().may_have_changed(ownership.revision, &self.fat.bounds);
        // Smooth ground may belong to the cell beside the one that it is in.
        let reach = crate::areas::reach_of_cells(terrain.grid(), terrain.materials());
        let boxes = terrain.grid().regions_around(&FatBounds {
            bounds: fat.bounds.grown(reach),
            radius: fat.radius.map(|radius| radius + reach),
        });
        let (share, is_known) = ownership.share(area.id(), &boxes);
        self.own_cells = match (share, &boxes[..]) {
            (Share::Part, [cells]) => ownership.own_cells(area.id(), cells),
            _ => None,
        };
        // Until `update` has seen an edit, the terrain's own collider stands in for every area there.
        if !(is_outdated && area.is_root()) {
            self.share = share;
        }
        if is_outdated || !is_known {
            self.area_version = None;
        }
    }

    fn read_blocks(&mut self, input: &ContactInput, fat: &FatBounds, reach: f64) {
        let terrain = input.terrain.terrain();
        let (grid, body) = (terrain.grid(), input.body());
        let focus = body.bounds.center();
        let up = grid.up(focus);
        let mut is_partial = false;
        let cost = |part: &WorldBox| {
            is_partial = true;
            body.gap_to(part, reach)
        };
        nebula_voxel::query::search(&terrain.view(), fat, Phase::Solid, reach, cost, |piece| {
            let block: B = piece.block(grid, focus);
            let separating_plane = Plane { normal: up, offset: block.span(up).1 };
            self.neighbours.push(Neighbour { block, separating_plane, cells: piece.cells });
            reach
        });

        self.pose_bound = is_partial.then(|| {
            let radius = body.bounds.reach_from(body.placement.translation);
            Box::new(PoseBound { placement: body.placement, radius, reach })
        });
    }
}

/// Whether a contact at a point is this pair's to make, where it shares the ground. The point is on a block's `cells`,
/// or else on smooth ground.
#[inline(never)]
pub(super) fn owns_contact(
    ContactInput { terrain: shape, area, .. }: &ContactInput,
    own_cells: Option<&OwnCells>,
    cells: Option<&RegionBounds>,
    point: DVec3,
    normal: DVec3,
) -> bool {
    let terrain = shape.terrain();
    let look_up = |cell| shape.areas().read().owns(area.id(), cell, || terrain.view());
    let owns = |cell| own_cells.and_then(|own| own.has(cell)).unwrap_or_else(|| look_up(cell));
    let cell_at = |point: DVec3| {
        let place = terrain.grid().to_grid(point);
        cells
            .is_none()
            .then(|| terrain.view().smooth_cell_near(place))
            .flatten()
            .unwrap_or(place.cell())
    };
    let under = point - normal * FLUSH;
    let nearest = cells.map_or_else(|| cell_at(under), |cells| cells.clamp(cell_at(under)));
    if owns(nearest) {
        return true;
    }
    let (u, v) = normal.any_orthonormal_pair();
    let around = [u + v, u - v, v - u, -u - v].map(|side| cell_at(under + side * SURFACE_OVERLAP));
    around.into_iter().any(|cell| cell != nearest && owns(cell))
}
