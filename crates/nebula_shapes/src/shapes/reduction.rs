//! Cuts a manifold down to the four points that the solver takes.

use super::convert::narrow_real;
use super::parry::math::{Real, Vector};
use super::parry::query::{ContactManifold, TrackedContact};
use super::tolerance::FLUSH;

/// Some of a manifold's first 32 points, by index.
#[derive(Clone, Copy)]
pub(super) struct PointSet(u32);

impl PointSet {
    pub const NONE: Self = Self(0);
    pub const FIRST_FOUR: Self = Self(0b1111);

    #[inline(always)]
    pub fn insert(&mut self, index: usize) {
        self.0 |= 1 << index;
    }

    fn remove(&mut self, index: usize) {
        self.0 &= !(1 << index);
    }

    fn contains(self, index: usize) -> bool {
        self.0 >> index & 1 == 1
    }
}

/// Cuts the first `count` points down to the four that hold the body up over the widest area.
///
/// Rapier would start from the very deepest, which on level ground is as often on a seam as at a
/// corner, and go on to the farthest, even if they do not touch yet.
pub(super) fn keep_four<M, C: Copy>(
    manifold: &mut ContactManifold<M, C>,
    count: usize,
    warm_started: PointSet,
) {
    let points = &mut manifold.points[..count];
    let mut kept = widest_four(points, manifold.local_n1);
    // The solver takes points in turn, and a tall stack sways if their order keeps changing.
    kept.sort_unstable();
    pass_on_impulses(points, kept, warm_started);
    for (slot, index) in kept.into_iter().enumerate() {
        points[slot] = points[index];
    }
    manifold.points.drain(4..count);
}

/// Gives each kept point that has no impulses those of the nearest dropped point that has.
fn pass_on_impulses<C: Copy>(
    points: &mut [TrackedContact<C>],
    kept: [usize; 4],
    warm_started: PointSet,
) {
    let mut dropped = warm_started;
    for index in kept {
        dropped.remove(index);
    }
    for cold in kept.into_iter().filter(|&index| !warm_started.contains(index)) {
        let distance =
            |index: usize| points[index].local_p1.distance_squared(points[cold].local_p1);
        let candidates = (0..points.len()).filter(|&index| dropped.contains(index));
        let nearest = candidates.min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        let Some(nearest) = nearest else { break };
        points[cold].data = points[nearest].data;
        dropped.remove(nearest);
    }
}

/// Picks a far point of the deepest, the farthest from that, and the two that add most area. A point counts
/// for less the more it is clear of the deepest.
///
/// If the body has sunk far, the first two must still be deep, or it would rock from one deep point to another.
/// The last two go for width, or a thin plate would tip over the points of its lower side.
fn widest_four<C>(points: &[TrackedContact<C>], normal: Vector) -> [usize; 4] {
    let flush = narrow_real(FLUSH);
    let deepest = points.iter().map(|point| point.dist).fold(Real::MAX, Real::min);
    let sunk = (-deepest - 3.0 * flush).max(0.0);
    let middle = points.iter().map(|point| point.local_p1).sum::<Vector>() / points.len() as Real;
    let mut taken = PointSet::NONE;
    let mut pick = |tolerance: Real, spread: &dyn Fn(&TrackedContact<C>) -> Real| {
        let leeway = flush / 10.0 + tolerance * sunk;
        let free = points.iter().enumerate().filter(|&(index, _)| !taken.contains(index));
        let scores =
            free.map(|(index, point)| (index, spread(point) / (leeway + point.dist - deepest)));
        let (best, _) = scores
            .reduce(|best, next| if next.1 > best.1 { next } else { best })
            .unwrap_or_default();
        taken.insert(best);
        (best, points[best].local_p1)
    };
    let area =
        |from: Vector, to: Vector, point: Vector| (point - from).dot((to - from).cross(normal));
    let (first, a) = pick(0.0, &|point| {
        if point.dist <= deepest + flush { point.local_p1.distance(middle) } else { -1.0 }
    });
    let (second, b) = pick(0.25, &|point| point.local_p1.distance(a));
    let (third, c) = pick(2.0, &|point| area(a, b, point.local_p1).abs());
    let outward = -area(a, b, c).signum();
    let (fourth, _) = pick(4.0, &|point| {
        let [ab, bc, ca] =
            [(a, b), (b, c), (c, a)].map(|(from, to)| outward * area(from, to, point.local_p1));
        ab.max(bc).max(ca)
    });
    [first, second, third, fourth]
}
