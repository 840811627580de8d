//! Finds cells as boxes, nearest first.

use crate::content::Content;
use crate::convex::{Block, CellShapes, Convex};
use crate::ranked::Ranked;
use crate::window::{self, Voxels, Window};
use crate::{Cell, Grid, GridPoint, MaterialShape, RegionBounds, ShapePart, Snapshot, WorldBox};
use glam::{DVec3, IVec3};
use smallvec::SmallVec;
use std::collections::BinaryHeap;

/// The cells that a query looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Those that things collide with.
    Solid,
    /// All others.
    Open,
}

impl Phase {
    /// Whether a region with this content has none of these cells.
    pub(crate) fn is_absent_from(self, content: Content) -> bool {
        matches!((self, content), (Self::Solid, Content::Open(_)) | (Self::Open, Content::Solid(_)))
    }

    /// The parts of a shaped cell that are of this phase.
    pub(super) fn parts_of(self, shape: &MaterialShape) -> &[ShapePart] {
        match self {
            Self::Solid => shape.parts(),
            Self::Open => shape.open_parts(),
        }
    }
}

/// A convex piece of a terrain: a box of cells, or one part of a shaped cell.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    /// The cells that it lies in.
    pub cells: RegionBounds,
    part: Option<&'a ShapePart>,
}

impl<'a> Piece<'a> {
    #[inline]
    fn whole(cells: RegionBounds) -> Self {
        Self { cells, part: None }
    }

    pub(super) fn part(cell: Cell, part: &'a ShapePart) -> Self {
        Self { cells: RegionBounds::from_cell(cell), part: Some(part) }
    }

    /// Where it is in the world. If the grid is curved, it is truest around `focus`.
    #[inline(always)]
    pub fn block<B: Block>(&self, grid: &Grid, focus: DVec3) -> B {
        match self.part {
            None => B::new(grid, &self.cells, focus),
            Some(part) => self.part_block(part, grid, focus),
        }
    }

    #[inline(never)]
    fn part_block<B: Block>(&self, part: &ShapePart, grid: &Grid, focus: DVec3) -> B {
        let origin = self.cells.corner(0).0;
        let corners = part.corners().map(|corner| GridPoint(origin + corner));
        B::of_part(grid.part(&corners, part.is_box(), focus))
    }
}

/// Gives `visit` overlapping pieces that between them hold the cells of `phase` that touch
/// `within`, and no cell of the other phase.
///
/// A large search is cut into parts, which are taken in order of `cost`: a lower bound, for
/// anything inside a box, on what the caller wants least of. `visit` returns the cost above
/// which parts no longer matter, and `limit` is that cost at first. Returning
/// `f64::NEG_INFINITY` ends the search.
pub fn search(
    terrain: &Snapshot,
    within: &impl Convex,
    phase: Phase,
    mut limit: f64,
    mut cost: impl FnMut(&WorldBox) -> f64,
    mut visit: impl FnMut(&Piece) -> f64,
) {
    let widest = window::MAX_SIDE.min(terrain.grid().widest_block());
    let is_small = |region: &RegionBounds| {
        region.size().cmple(IVec3::new(widest, window::MAX_SIDE, widest)).all()
    };
    let (mut queue, mut serials) = (BinaryHeap::new(), 0..);
    let mut rank = |item: RegionBounds| Ranked {
        cost: cost(&terrain.grid().bounding_box(&item)),
        serial: serials.next().unwrap_or_default(),
        item,
    };
    for region in terrain.grid().regions_around(within) {
        if is_small(&region) {
            cover(terrain, &region, phase, &mut limit, &mut visit);
        } else {
            queue.push(rank(region));
        }
    }
    while let Some(Ranked { item: region, .. }) = queue.pop().filter(|next| next.cost <= limit) {
        match terrain.content(&region) {
            content if phase.is_absent_from(content) => {}
            _ if !is_small(&region) => {
                queue.extend(
                    region.split().map(&mut rank).into_iter().filter(|half| half.cost <= limit),
                );
            }
            Content::Mixed | Content::Shaped => {
                cover(terrain, &region, phase, &mut limit, &mut visit)
            }
            _ => limit = visit(&Piece::whole(region)),
        }
    }
}

/// Gives `visit` the pieces of [`search`] for all the solid cells that touch `within`.
pub fn visit_solid_boxes(terrain: &Snapshot, within: &WorldBox, mut visit: impl FnMut(&Piece)) {
    search(
        terrain,
        within,
        Phase::Solid,
        0.0,
        |_| 0.0,
        |piece| {
            visit(piece);
            0.0
        },
    );
}

pub(super) fn blocks<B: Block>(
    terrain: &Snapshot,
    within: &WorldBox,
    focus: DVec3,
) -> SmallVec<[B; 8]> {
    let mut blocks = SmallVec::new();
    visit_solid_boxes(terrain, within, |piece| blocks.push(piece.block(terrain.grid(), focus)));
    blocks
}

fn cover(
    terrain: &Snapshot,
    region: &RegionBounds,
    phase: Phase,
    limit: &mut f64,
    visit: &mut impl FnMut(&Piece) -> f64,
) {
    let mut window = Window::default();
    window.load(terrain, region);
    if phase == Phase::Open {
        window.invert();
    }
    let mut visit = |piece: Piece| {
        if *limit > f64::NEG_INFINITY {
            *limit = visit(&piece);
        }
    };
    if terrain.materials().has_shapes() {
        take_shaped(terrain, region, phase, &mut window, &mut visit);
    }
    window.cover(|cells| visit(Piece::whole(cells)));
}

/// Gives the parts of the shaped cells in a window, and clears those cells.
#[inline(never)]
fn take_shaped(
    terrain: &Snapshot,
    region: &RegionBounds,
    phase: Phase,
    window: &mut Window,
    visit: &mut impl FnMut(Piece),
) {
    let mut shaped = Window::default();
    terrain.load_shaped(region, &mut shaped);
    window.subtract(&shaped);
    for cell in shaped.cells() {
        for part in phase.parts_of(&terrain.materials().get(terrain.get(cell)).shape) {
            visit(Piece::part(cell, part));
        }
    }
}
