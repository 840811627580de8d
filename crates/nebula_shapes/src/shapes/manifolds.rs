//! Writes contact points into Parry's manifolds, one manifold for each normal.

use super::convert::{narrow, narrow_real, wide};
use super::parry::math::{Real, Vector};
use super::parry::query::{ContactManifold, TrackedContact};
use super::parry::shape::PackedFeatureId;
use super::placement::Placement;
use super::tolerance::FLUSH;

use nebula_voxel::DVec3;

/// Rapier merges manifolds whose normals have at least this cosine.
const SAME_NORMAL: Real = 0.996;

/// A manifold with more points is cut down before it gets any more.
const MAX_POINTS: usize = 24;

/// Takes contact points.
pub(super) trait Contacts {
    /// `normal` points out of the terrain, and `point` is on the surface of the body's `part`.
    fn add(&mut self, part: u32, normal: DVec3, point: DVec3, gap: f64);

    /// From now on each part gets manifolds of its own, as the triangles of a soft body must.
    fn keep_parts_apart(&mut self);
}

/// How world coordinates map to the two shapes of a pair.
pub(super) struct Frames<'a> {
    /// The world position of the terrain shape's origin.
    pub origin: DVec3,
    pub body: &'a Placement,
    /// Where the body was taken to be when the points were found, if somewhere else.
    pub forecast: Option<&'a Placement>,
    /// Whether the body is the pair's first shape.
    pub body_first: bool,
}

/// Replaces a pair's manifolds. A point that is still there keeps what the solver learnt of it.
pub(super) struct ManifoldWriter<'a, M, C> {
    manifolds: &'a mut Vec<ContactManifold<M, C>>,
    frames: Frames<'a>,
    /// How far the body has moved since the manifolds were last written.
    travel: DVec3,
    by_part: bool,
    /// How many manifolds are new. The rest are spare.
    used: usize,
    /// How many points of the first manifold are old. They come after its new ones.
    old: usize,
    /// A bit for each new point of the first manifold that took over from an old one.
    seasoned: u32,
}

impl<'a, M: Default, C: Default + Copy> ManifoldWriter<'a, M, C> {
    #[inline(always)]
    pub fn new(
        manifolds: &'a mut Vec<ContactManifold<M, C>>,
        frames: Frames<'a>,
        travel: DVec3,
    ) -> Self {
        // With several manifolds Rapier solves clusters of its own, and keeps their impulses itself.
        let old = if let [only] = &manifolds[..] { only.points.len() } else { 0 };
        Self { manifolds, frames, travel, by_part: false, used: 0, old, seasoned: 0 }
    }

    #[inline(always)]
    pub fn finish(mut self) {
        self.manifolds.truncate(self.used.max(1));
        if let Some(first) = self.manifolds.first_mut() {
            first.points.truncate(if self.used == 0 { 0 } else { first.points.len() - self.old });
        }
        for manifold in self.manifolds.iter_mut() {
            let seasoned = std::mem::take(&mut self.seasoned);
            if manifold.points.len() > 4 && !self.by_part {
                keep_four(manifold, manifold.points.len(), seasoned);
            }
        }
    }

    /// The index of the manifold for a normal.
    #[inline(always)]
    fn manifold_for(&mut self, part: u32, normal: DVec3) -> usize {
        let (flip, outward) = (self.frames.body_first, narrow(normal));
        let agreement = |old: &ContactManifold<M, C>| {
            outward.dot(if flip { old.local_n2 } else { old.local_n1 })
        };
        let fits = |old: &ContactManifold<M, C>| {
            agreement(old) >= SAME_NORMAL
                && (!self.by_part || old.subshape1 | old.subshape2 == part)
        };
        if let Some(index) = self.manifolds[..self.used].iter().position(fits) {
            return index;
        }
        if self.used == self.manifolds.len() {
            self.manifolds.push(ContactManifold::new());
        }
        let manifold = &mut self.manifolds[self.used];
        if self.used == 0 {
            self.old = if agreement(manifold) > 0.9 { self.old } else { 0 };
        }
        manifold.points.truncate(if self.used == 0 { self.old } else { 0 });
        let inward = narrow(self.frames.body.local_vector(-normal));
        (manifold.local_n1, manifold.local_n2) =
            if flip { (inward, outward) } else { (outward, inward) };
        (manifold.subshape1, manifold.subshape2) = if flip { (part, 0) } else { (0, part) };
        self.used += 1;
        self.used - 1
    }
}

impl<M: Default, C: Default + Copy> Contacts for ManifoldWriter<'_, M, C> {
    #[inline(always)]
    fn add(&mut self, part: u32, normal: DVec3, point: DVec3, gap: f64) {
        let index = self.manifold_for(part, normal);
        let Frames { origin, body, forecast, body_first } = self.frames;
        let (point, gap) = forecast.map_or((point, gap), |forecast| {
            let now = body.point(forecast.local_point(point));
            (now, gap + (now - point).dot(normal))
        });
        let on_terrain = point - normal * gap - origin;
        let place = |contact: &TrackedContact<C>| {
            wide(if body_first { contact.local_p2 } else { contact.local_p1 })
        };
        let points = &mut self.manifolds[index].points;
        let new = points.len() - if index == 0 { self.old } else { 0 };
        let unknown = PackedFeatureId::UNKNOWN;
        let (first, second) = (narrow(on_terrain), narrow(body.local_point(point)));
        let contact =
            TrackedContact::flipped(first, second, unknown, unknown, narrow_real(gap), body_first);
        let is_twin = |other: &&mut TrackedContact<C>| {
            place(other).distance_squared(on_terrain) < FLUSH * FLUSH
        };
        if let Some(twin) = points[..new].iter_mut().find(is_twin) {
            // An upright edge has both its ends over one point, and only the lower one counts.
            if contact.dist < twin.dist - narrow_real(2.0 * FLUSH) {
                twin.copy_geometry_from(contact);
            }
            return;
        }
        // Seen from the body's middle, a point holds still whether the body slides or rolls.
        let (before, leeway) =
            (on_terrain - self.travel, point.distance_squared(body.translation) / 25.0);
        let slot =
            match points[new..].iter().position(|old| place(old).distance_squared(before) < leeway)
            {
                Some(offset) => {
                    points[new + offset].copy_geometry_from(contact);
                    (self.old, self.seasoned) = (self.old - 1, self.seasoned | 1 << new);
                    new + offset
                }
                None => {
                    points.push(contact);
                    points.len() - 1
                }
            };
        if slot != new {
            points.swap(slot, new);
        }
        if new == MAX_POINTS {
            let seasoned =
                if index == 0 { std::mem::replace(&mut self.seasoned, 0b1111) } else { 0 };
            keep_four(&mut self.manifolds[index], MAX_POINTS + 1, seasoned);
        }
    }

    fn keep_parts_apart(&mut self) {
        self.by_part = true;
    }
}

/// Cuts the first `count` points down to the four that hold the body up over the widest area.
///
/// Rapier would start from the very deepest, which on level ground is as often on a seam as at a
/// corner, and go on to the farthest, even if they do not touch yet.
///
/// `seasoned` has a bit for each point that carries what the solver learnt. If such a point goes,
/// that passes to the nearest one that stays and has none.
fn keep_four<M, C: Copy>(manifold: &mut ContactManifold<M, C>, count: usize, seasoned: u32) {
    let points = &mut manifold.points[..count];
    let mut kept = widest_four(points, manifold.local_n1);
    // The solver takes points in turn, and a tall stack sways if their order keeps changing.
    kept.sort_unstable();
    let mut spare = kept.iter().fold(seasoned, |bits, index| bits & !(1 << index));
    for heir in kept.into_iter().filter(|index| seasoned >> index & 1 == 0) {
        let distance = |&index: &usize| {
            points[index].local_p1.distance_squared(points[heir].local_p1).to_bits()
        };
        let donors = (0..count).filter(|index| spare >> index & 1 == 1);
        let Some(donor) = donors.min_by_key(distance) else { break };
        (points[heir].data, spare) = (points[donor].data, spare & !(1 << donor));
    }
    (0..4).for_each(|slot| points[slot] = points[kept[slot]]);
    manifold.points.drain(4..count);
}

fn widest_four<C>(points: &[TrackedContact<C>], normal: Vector) -> [usize; 4] {
    let (flush, mut taken) = (narrow_real(FLUSH), 0u32);
    let deepest = points.iter().map(|point| point.dist).fold(Real::MAX, Real::min);
    // Points that have sunk far all carry weight, however unevenly. A thin plate would tip over those of one side.
    let leeway = flush / 10.0 + 4.0 * (-deepest - 3.0 * flush).max(0.0);
    let middle = points.iter().map(|point| point.local_p1).sum::<Vector>() / points.len() as Real;
    let mut pick = |spread: &dyn Fn(&TrackedContact<C>) -> Real| {
        let free = points.iter().enumerate().filter(|(index, _)| taken >> index & 1 == 0);
        let scores =
            free.map(|(index, point)| (index, spread(point) / (leeway + point.dist - deepest)));
        let (best, _) = scores
            .reduce(|best, next| if next.1 > best.1 { next } else { best })
            .unwrap_or_default();
        taken |= 1 << best;
        (best, points[best].local_p1)
    };
    let area =
        |from: Vector, to: Vector, point: Vector| (point - from).dot((to - from).cross(normal));
    let (first, a) = pick(&|point| {
        if point.dist <= deepest + flush { point.local_p1.distance(middle) } else { -1.0 }
    });
    let (second, b) = pick(&|point| point.local_p1.distance(a));
    let (third, c) = pick(&|point| area(a, b, point.local_p1).abs());
    let outward = -area(a, b, c).signum();
    let (fourth, _) = pick(&|point| {
        let [ab, bc, ca] =
            [(a, b), (b, c), (c, a)].map(|(from, to)| outward * area(from, to, point.local_p1));
        ab.max(bc).max(ca)
    });
    [first, second, third, fourth]
}
