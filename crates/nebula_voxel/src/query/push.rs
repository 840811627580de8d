//! Pushes that take a shape out of the ground.

use super::TOUCH;
use super::search::blocks;
use crate::convex::{Block, Intruder, SlantedBlock};
use crate::ranked::Ranked;
use crate::smooth::{FieldPatch, FieldTouch, ON_SURFACE, deepest_touch};
use crate::{Face, Snapshot, WorldBox};
use arrayvec::ArrayVec;
use foldhash::HashSet;
use glam::DVec3;
use std::collections::BinaryHeap;

/// How many pushes are tried within one reach. It bounds the cost in intricate ground.
const MAX_TRIES: usize = 4096;

/// The same where a rough answer will do. Between walls that are not parallel there is no end of pushes to try.
const ROUGH_TRIES: usize = 48;

/// A push out of smooth ground is taken in steps of up to this many voxels, over which its normal holds.
const SMOOTH_STEP: f64 = 0.5;

/// Smooth ground, as one shape is pushed through it.
struct SmoothGround<'a> {
    terrain: &'a Snapshot,
    patch: FieldPatch,
    /// The overlap that may remain, in metres.
    slop: f64,
}

impl<'a> SmoothGround<'a> {
    fn new(terrain: &'a Snapshot, slop: f64) -> Self {
        let slop = slop.max(10.0 * ON_SURFACE * terrain.grid().voxel_size());
        Self { terrain, patch: FieldPatch::default(), slop }
    }

    /// The shape's deepest point after a push, if that is too deep.
    fn overlap(&mut self, shape: &impl Intruder, push: DVec3) -> Option<FieldTouch> {
        let has_smooth = self.terrain.materials().has_smooth();
        let (_, deepest) = has_smooth
            .then(|| deepest_touch(self.terrain, &mut self.patch, shape, push, 0.0))??;
        (deepest.gap < -self.slop).then_some(deepest)
    }

    fn longest_step(&self) -> f64 {
        SMOOTH_STEP * self.terrain.grid().voxel_size()
    }
}

impl Snapshot {
    /// The shortest push that frees a box: zero if it is free, and `None` if it is buried more
    /// than 32 cells deep or is [too large](crate::Grid::can_test).
    pub fn push_out_box(&self, bounds: &WorldBox) -> Option<DVec3> {
        let reach = 32.0 * self.grid().voxel_size();
        // Among slopes the search may give up, and then the shortest straight way has to do.
        let straight = || {
            let frame = self.grid().up_frame(bounds.center());
            let directions = Face::ALL.map(|face| frame * face.step().as_dvec3()).into_iter();
            let pushes = directions
                .filter_map(|way| Some(way * clearance(self, bounds, way, reach, TOUCH)?));
            pushes.min_by(|a, b| a.length().total_cmp(&b.length()))
        };
        shortest_push(self, bounds, reach, TOUCH).or_else(straight)
    }
}

/// The shortest push, of up to `reach` metres, that leaves `shape` no deeper than `slop` in
/// the ground.
pub fn shortest_push(
    terrain: &Snapshot,
    shape: &impl Intruder,
    reach: f64,
    slop: f64,
) -> Option<DVec3> {
    search_pushes(terrain, shape, reach, slop, MAX_TRIES)
}

/// As [`shortest_push`], but it soon gives up.
pub fn simple_push(
    terrain: &Snapshot,
    shape: &impl Intruder,
    reach: f64,
    slop: f64,
) -> Option<DVec3> {
    search_pushes(terrain, shape, reach, slop, ROUGH_TRIES)
}

fn search_pushes(
    terrain: &Snapshot,
    shape: &impl Intruder,
    reach: f64,
    slop: f64,
    tries: usize,
) -> Option<DVec3> {
    let bounds = shape.bounds();
    if !terrain.grid().can_test(&bounds) || terrain.grid().is_below_cells(bounds.center()) {
        return None;
    }
    // Most pushes are short, and need few blocks.
    let mut near = reach.min(terrain.grid().voxel_size() / 4.0);
    let smooth = &mut SmoothGround::new(terrain, slop);
    loop {
        let (within, focus) = (bounds.grown(near), bounds.center());
        let push = if terrain.has_only_boxes() {
            shortest(shape, &blocks::<WorldBox>(terrain, &within, focus), smooth, near, slop, tries)
        } else {
            shortest(
                shape,
                &blocks::<SlantedBlock>(terrain, &within, focus),
                smooth,
                near,
                slop,
                tries,
            )
        };
        if push.is_some() || near >= reach {
            return push;
        }
        near = reach.min(near * 4.0);
    }
}

/// How far `shape` must move along the unit vector `direction`, up to `reach` metres, to be
/// no deeper than `slop` in the ground.
pub fn clearance(
    terrain: &Snapshot,
    shape: &impl Intruder,
    direction: DVec3,
    reach: f64,
    slop: f64,
) -> Option<f64> {
    let bounds = shape.bounds();
    if !terrain.grid().can_test(&bounds) || terrain.grid().is_below_cells(bounds.center()) {
        return None;
    }
    let blocks = blocks::<SlantedBlock>(terrain, &bounds.swept(direction * reach), bounds.center());
    let mut distance = 0.0;
    let mut smooth = SmoothGround::new(terrain, slop);
    while distance <= reach {
        if let Some(overlap) = shape.overlap(direction * distance, &blocks, slop) {
            let exits = overlap.ways_out().map(|(normal, depth)| depth / normal.dot(direction));
            distance += exits.filter(|&exit| exit > 0.0).fold(f64::INFINITY, f64::min);
        } else if let Some(touch) = smooth.overlap(shape, direction * distance) {
            let exit = -touch.gap / touch.normal.dot(direction).max(0.0);
            distance += exit.min(smooth.longest_step());
        } else {
            return Some(distance);
        }
    }
    None
}

/// A free place is clear of each block by one of its ways out. So this tries each way out of a
/// block that is still overlapped, shortest total first.
fn shortest(
    shape: &impl Intruder,
    blocks: &[impl Block],
    smooth: &mut SmoothGround,
    reach: f64,
    slop: f64,
    tries: usize,
) -> Option<DVec3> {
    let mut queue = BinaryHeap::new();
    let mut seen = HashSet::default();
    let mut push = DVec3::ZERO;
    for _ in 0..tries {
        let mut ways_out = ArrayVec::<_, 7>::new();
        if let Some(overlap) = shape.overlap(push, blocks, slop) {
            ways_out.extend(overlap.ways_out());
        } else if let Some(touch) = smooth.overlap(shape, push) {
            ways_out.push((touch.normal, smooth.longest_step().min(-touch.gap)));
        } else {
            return Some(push);
        }
        for (normal, depth) in ways_out {
            let next = push + normal * depth;
            let cost = next.length();
            let key = (next / TOUCH).to_array().map(|steps| steps as i64);
            if cost <= reach && seen.insert(key) {
                queue.push(Ranked { cost, serial: seen.len(), item: next });
            }
        }
        push = queue.pop()?.item;
    }
    None
}
