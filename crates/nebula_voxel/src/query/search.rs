//! Finds cells as boxes, nearest first.

use crate::content::Content;
use crate::convex::{Block, Convex};
use crate::window::{self, Voxels, Window};
use crate::{RegionBounds, Snapshot, WorldBox};
use glam::{DVec3, IVec3};
use smallvec::SmallVec;
use std::cmp::Ordering;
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
}

/// An entry of a queue that gives the cheapest first and, of equals, the newest.
pub(super) struct Ranked<T> {
    pub cost: f64,
    pub serial: usize,
    pub item: T,
}

impl<T> Ord for Ranked<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.cost.total_cmp(&self.cost).then(self.serial.cmp(&other.serial))
    }
}

impl<T> PartialOrd for Ranked<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Ranked<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T> Eq for Ranked<T> {}

/// Gives `visit` overlapping boxes that between them hold the cells of `phase` that touch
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
    mut visit: impl FnMut(&RegionBounds) -> f64,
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
            Content::Mixed => cover(terrain, &region, phase, &mut limit, &mut visit),
            _ => limit = visit(&region),
        }
    }
}

/// Gives `visit` the boxes of [`search`] for all the solid cells that touch `within`.
pub fn visit_solid_boxes(
    terrain: &Snapshot,
    within: &WorldBox,
    mut visit: impl FnMut(&RegionBounds),
) {
    search(
        terrain,
        within,
        Phase::Solid,
        0.0,
        |_| 0.0,
        |cells| {
            visit(cells);
            0.0
        },
    );
}

pub(super) fn blocks<B: Block>(terrain: &Snapshot, within: &WorldBox, focus: DVec3) -> SmallVec<[B; 8]> {
    let mut blocks = SmallVec::new();
    visit_solid_boxes(terrain, within, |cells| blocks.push(B::new(terrain.grid(), cells, focus)));
    blocks
}

fn cover(
    terrain: &Snapshot,
    region: &RegionBounds,
    phase: Phase,
    limit: &mut f64,
    visit: &mut impl FnMut(&RegionBounds) -> f64,
) {
    let mut window = Window::default();
    window.load(terrain, region);
    if phase == Phase::Open {
        window.invert();
    }
    window.cover(|cells| {
        if *limit > f64::NEG_INFINITY {
            *limit = visit(&cells);
        }
    });
}
