//! Pushes that take a shape out of the ground.

use super::TOUCH;
use super::search::{Ranked, blocks};
use crate::convex::{Block, Intruder, SlantedBlock};
use crate::{Face, Snapshot, WorldBox};
use foldhash::HashSet;
use glam::DVec3;
use std::collections::BinaryHeap;

/// How many pushes are tried within one reach. It bounds the cost in intricate ground.
const MAX_TRIES: usize = 4096;

/// The same where a rough answer will do. Between walls that are not parallel there is no end of pushes to try.
const ROUGH_TRIES: usize = 48;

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
    loop {
        let (within, focus) = (bounds.grown(near), bounds.center());
        let push = if terrain.has_only_boxes() {
            shortest(shape, &blocks::<WorldBox>(terrain, &within, focus), near, slop, tries)
        } else {
            shortest(shape, &blocks::<SlantedBlock>(terrain, &within, focus), near, slop, tries)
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
    while let Some(overlap) = shape.overlap(direction * distance, &blocks, slop) {
        let exits = overlap.ways_out().map(|(normal, depth)| depth / normal.dot(direction));
        distance += exits.filter(|&exit| exit > 0.0).fold(f64::INFINITY, f64::min);
        if distance > reach {
            return None;
        }
    }
    Some(distance)
}

/// A free place is clear of each block by one of its ways out. So this tries each way out of a
/// block that is still overlapped, shortest total first.
fn shortest(
    shape: &impl Intruder,
    blocks: &[impl Block],
    reach: f64,
    slop: f64,
    tries: usize,
) -> Option<DVec3> {
    let mut queue = BinaryHeap::new();
    let mut seen = HashSet::default();
    let mut push = DVec3::ZERO;
    for _ in 0..tries {
        let Some(overlap) = shape.overlap(push, blocks, slop) else { return Some(push) };
        for (normal, depth) in overlap.ways_out() {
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
