//! Writes contact points into Parry's manifolds, one manifold for each normal.

use super::convert::{narrow, narrow_real, wide};
use super::parry::math::Real;
use super::parry::query::{ContactManifold, TrackedContact};
use super::parry::shape::PackedFeatureId;
use super::placement::Placement;
use super::tolerance::FLUSH;
use arrayvec::ArrayVec;
use nebula_voxel::DVec3;

/// Rapier merges manifolds whose normals have at least this cosine.
const SAME_NORMAL: Real = 0.996;

/// A manifold with more points is cut to its outline. Rapier picks four of them for its solver.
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
            thin(points, normal, place);
        }
    }

    fn keep_parts_apart(&mut self) {
        self.by_part = true;
    }
}

/// Of the new points, keeps the deepest and the outermost in eight directions.
#[cold]
fn thin<C>(
    points: &mut Vec<TrackedContact<C>>,
    normal: DVec3,
    place: impl Fn(&TrackedContact<C>) -> DVec3,
) {
    let (u, v) = normal.any_orthonormal_pair();
    let best = |score: &dyn Fn(&TrackedContact<C>) -> f64| {
        (0..=MAX_POINTS).max_by(|&a, &b| score(&points[a]).total_cmp(&score(&points[b])))
    };
    let outward = [u, v, u + v, u - v].into_iter().flat_map(|side| [side, -side]);
    let outermost = outward.map(|side| best(&|point| place(point).dot(side)));
    let deepest = best(&|point| -super::convert::wide_real(point.dist));
    let keep: ArrayVec<_, 9> = outermost.chain([deepest]).flatten().collect();
    let mut indices = 0..;
    points.retain(|_| {
        indices.next().is_some_and(|index| index > MAX_POINTS || keep.contains(&index))
    });
}
