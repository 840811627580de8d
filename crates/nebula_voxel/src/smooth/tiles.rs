//! Takes a shape of any size to the smooth ground near it, one patch at a time.

use super::{FieldPatch, FieldTouch};
use crate::convex::{Convex, Intruder, Outline, Solid};
use crate::ranked::Ranked;
use crate::{Density, RegionBounds, Snapshot, WorldBox};
use glam::DVec3;
use std::collections::BinaryHeap;

/// A patch is loaded with this many voxels to spare, for the next query and for descents that stray.
const MARGIN: f64 = 1.0;

/// The most cells along a side of a tile in which touches are looked for.
const TILE: i32 = 16;

/// A shape as a query sees it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Adjustment {
    /// It has been moved by this.
    pub push: DVec3,
    /// It is this many metres thicker all round.
    pub skin: f64,
}

struct Adjusted<'a>(&'a dyn Solid, Adjustment);

impl Convex for Adjusted<'_> {
    fn bounds(&self) -> WorldBox {
        self.0.bounds().translated(self.1.push).grown(self.1.skin)
    }

    fn lowest(&self, direction: DVec3) -> f64 {
        self.0.lowest(direction) + self.1.push.dot(direction) - self.1.skin
    }
}

impl Solid for Adjusted<'_> {
    fn radius(&self) -> f64 {
        self.0.radius() + self.1.skin
    }

    fn reach(&self) -> f64 {
        self.0.reach() + self.1.skin
    }

    fn has_faces(&self) -> bool {
        self.0.has_faces()
    }

    fn closest_core_point(&self, point: DVec3) -> DVec3 {
        self.0.closest_core_point(point - self.1.push) + self.1.push
    }

    fn lowest_side(&self, direction: DVec3, side: &mut Outline) {
        self.0.lowest_side(direction, side);
        side.iter_mut().for_each(|corner| *corner += self.1.push);
    }
}

/// Gives the points of a shape that are within `reach` of smooth ground, each with the id of its part.
///
/// `patch` is loaded as needed. One that is left from an earlier query on this snapshot may save that.
pub fn visit_touches(
    terrain: &Snapshot,
    patch: &mut FieldPatch,
    shape: &impl Intruder,
    adjustment: Adjustment,
    reach: f64,
    mut emit: impl FnMut(u32, FieldTouch),
) {
    visit_touches_until(terrain, patch, shape, adjustment, reach, &mut emit, || false);
}

/// A part of a shape that touches smooth ground.
pub fn touching_part(terrain: &Snapshot, shape: &impl Intruder) -> Option<u32> {
    let (found, patch) = (std::cell::Cell::new(None), &mut FieldPatch::default());
    let emit = |id, _| found.set(found.get().or(Some(id)));
    visit_touches_until(terrain, patch, shape, Adjustment::default(), 0.0, emit, || {
        found.get().is_some()
    });
    found.get()
}

fn visit_touches_until(
    terrain: &Snapshot,
    patch: &mut FieldPatch,
    shape: &impl Intruder,
    adjustment: Adjustment,
    reach: f64,
    mut emit: impl FnMut(u32, FieldTouch),
    is_done: impl Fn() -> bool,
) {
    let (grid, Adjustment { push, skin }) = (terrain.grid(), adjustment);
    let bounds = shape.bounds().translated(push).grown(skin + reach);
    let mut touch_in = |within: &WorldBox, emit: &mut dyn FnMut(u32, FieldTouch)| {
        if !patch.covers(within) {
            patch.load(terrain, &within.grown(MARGIN * grid.voxel_size()));
        }
        if patch.has_ground() {
            shape.visit_solids(&within.translated(-push).grown(skin), &mut |id, solid| {
                patch.touches(&Adjusted(solid, adjustment), within, reach, 0.0, |touch| {
                    emit(id, touch)
                });
            });
        }
    };
    if bounds.size().max_element() <= FieldPatch::MAX_WIDTH * grid.voxel_size() {
        return touch_in(&bounds, &mut emit);
    }
    let mut pending = vec![bounds];
    while let Some(part) = pending.pop().filter(|_| !is_done()) {
        if shape.gap_to(&part.translated(-push), skin) > skin {
            continue;
        }
        let content = field_in(terrain, &part.grown(reach));
        if content == Some(false)
            || content == Some(true) && emit_buried(terrain, shape, push, &part, &mut emit)
        {
            continue;
        }
        if part.size().max_element() <= f64::from(TILE) * grid.voxel_size() {
            touch_in(&part, &mut emit);
        } else {
            pending.extend(halves(&part));
        }
    }
}

/// The deepest of [`visit_touches`].
pub fn deepest_touch(
    terrain: &Snapshot,
    patch: &mut FieldPatch,
    shape: &impl Intruder,
    push: DVec3,
    reach: f64,
) -> Option<(u32, FieldTouch)> {
    let mut deepest: Option<(u32, FieldTouch)> = None;
    visit_touches(terrain, patch, shape, Adjustment { push, skin: 0.0 }, reach, |id, touch| {
        if deepest.is_none_or(|(_, known)| touch.gap < known.gap) {
            deepest = Some((id, touch));
        }
    });
    deepest
}

/// Whether all of a box is in smooth ground, or none is, if that can be told without generating it.
pub(super) fn field_in(terrain: &Snapshot, bounds: &WorldBox) -> Option<bool> {
    let parts = terrain
        .grid()
        .regions_around(bounds)
        .into_iter()
        .map(|cells| terrain.is_field_inside(&cells));
    parts.reduce(|a, b| a.filter(|_| a == b)).unwrap_or(Some(false))
}

fn halves(bounds: &WorldBox) -> [WorldBox; 2] {
    let axis = bounds.size().max_position();
    let [mut low, mut high] = [*bounds; 2];
    low.max[axis] = bounds.center()[axis];
    high.min[axis] = bounds.center()[axis];
    [low, high]
}

/// For a box that is all ground: gives one touch, if it finds a point of the shape in it.
fn emit_buried(
    terrain: &Snapshot,
    shape: &impl Intruder,
    push: DVec3,
    bounds: &WorldBox,
    emit: &mut impl FnMut(u32, FieldTouch),
) -> bool {
    let mut found = None;
    shape.visit_solids(&bounds.translated(-push), &mut |id, solid| {
        let point = solid.closest_point(bounds.center() - push) + push;
        found = found.or(bounds.contains(&WorldBox::new(point, point)).then_some((id, point)));
    });
    let Some((id, point)) = found else { return false };
    let gap = -f64::from(Density::RANGE) * terrain.grid().voxel_size();
    emit(id, FieldTouch { point, normal: terrain.grid().up(point), gap });
    true
}

/// Gives the boxes of cells, of up to `side` on a side, that touch `within` and may hold some of the surface.
///
/// They come in order of `cost`, which is a lower bound for all within a box. `visit` returns the cost above
/// which they no longer matter, and `limit` is that cost at first.
pub(super) fn visit_surface_tiles(
    terrain: &Snapshot,
    within: &WorldBox,
    side: i32,
    mut limit: f64,
    cost: impl Fn(&WorldBox) -> f64,
    mut visit: impl FnMut(&RegionBounds) -> f64,
) {
    let grid = terrain.grid();
    let mut serials = 0..;
    let mut rank = |item: RegionBounds| Ranked {
        cost: cost(&grid.bounding_box(&item)),
        serial: serials.next().unwrap_or_default(),
        item,
    };
    let mut queue = BinaryHeap::from_iter(grid.regions_around(within).into_iter().map(&mut rank));
    while let Some(Ranked { item: cells, .. }) = queue.pop().filter(|next| next.cost <= limit) {
        if cells.size().max_element() <= side {
            limit = visit(&cells);
        } else if terrain.is_field_inside(&cells).is_none() {
            queue.extend(cells.split().map(&mut rank));
        }
    }
}
