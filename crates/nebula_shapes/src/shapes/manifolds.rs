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
        Self { manifolds, frames, travel, by_part: false, used: 0, old }
    }

    #[inline(always)]
    pub fn finish(self) {
        self.manifolds.truncate(self.used.max(1));
        if let Some(first) = self.manifolds.first_mut() {
            first.points.truncate(if self.used == 0 { 0 } else { first.points.len() - self.old });
        }
        for manifold in
            self.manifolds.iter_mut().filter(|manifold| manifold.points.len() > 4 && !self.by_part)
        {
            keep_four(manifold, manifold.points.len());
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
        let Frames { origin, body, body_first } = self.frames;
        let on_terrain = point - normal * gap - origin;
        let place = |contact: &TrackedContact<C>| {
            wide(if body_first { contact.local_p2 } else { contact.local_p1 })
        };
        let points = &mut self.manifolds[index].points;
        let new = points.len() - if index == 0 { self.old } else { 0 };
        if points[..new]
            .iter()
            .any(|other| place(other).distance_squared(on_terrain) < FLUSH * FLUSH)
        {
            return;
        }
        let unknown = PackedFeatureId::UNKNOWN;
        let (first, second) = (narrow(on_terrain), narrow(body.local_point(point)));
        let contact =
            TrackedContact::flipped(first, second, unknown, unknown, narrow_real(gap), body_first);
        // Seen from the body's middle, a point holds still whether the body slides or rolls.
        let (before, leeway) =
            (on_terrain - self.travel, point.distance_squared(body.translation) / 25.0);
        let slot =
            match points[new..].iter().position(|old| place(old).distance_squared(before) < leeway)
            {
                Some(offset) => {
                    points[new + offset].copy_geometry_from(contact);
                    self.old -= 1;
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
            keep_four(&mut self.manifolds[index], MAX_POINTS + 1);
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
fn keep_four<M, C>(manifold: &mut ContactManifold<M, C>, count: usize) {
    let (points, flush) = (&mut manifold.points[..count], narrow_real(FLUSH));
    let deepest = points.iter().map(|point| point.dist).fold(Real::MAX, Real::min);
    let middle = points.iter().map(|point| point.local_p1).sum::<Vector>() / count as Real;
    let mut pick = |slot: usize, spread: &dyn Fn(&TrackedContact<C>) -> Real| {
        let scores = (slot..count)
            .map(|index| (index, spread(&points[index]) / (flush + points[index].dist - deepest)));
        let best =
            scores.fold((slot, Real::MIN), |best, next| if next.1 > best.1 { next } else { best });
        points.swap(slot, best.0);
        points[slot].local_p1
    };
    let first = pick(0, &|point| {
        if point.dist <= deepest + flush { point.local_p1.distance(middle) } else { -1.0 }
    });
    let across =
        (pick(1, &|point| point.local_p1.distance(first)) - first).cross(manifold.local_n1);
    pick(2, &|point| (point.local_p1 - first).dot(across));
    pick(3, &|point| (first - point.local_p1).dot(across));
    manifold.points.drain(4..count);
}
