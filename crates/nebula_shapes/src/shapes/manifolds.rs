//! Writes contact points into Parry's manifolds, one manifold for each normal.

use super::convert::{narrow, narrow_real, wide};
use super::parry::math::Real;
use super::parry::query::{ContactManifold, TrackedContact};
use super::parry::shape::PackedFeatureId;
use super::placement::Placement;
use super::reduction::{PointSet, keep_four};
use super::tolerance::FLUSH;
use nebula_voxel::DVec3;

/// Rapier merges manifolds whose normals have at least this cosine.
const SAME_NORMAL: Real = 0.996;

/// A manifold keeps its impulses while its normal turns by less than this cosine in a step.
const STEADY_NORMAL: Real = 0.9;

/// An old point is the same as a new one within this share of its distance from the body's origin.
const MATCH_DISTANCE: f64 = 0.2;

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

impl Frames<'_> {
    /// A point of the body and its gap, taken back from the forecast to where the body is.
    #[inline(always)]
    fn present(&self, normal: DVec3, point: DVec3, gap: f64) -> (DVec3, f64) {
        let Some(forecast) = self.forecast else { return (point, gap) };
        let now = self.body.point(forecast.local_point(point));
        (now, gap + (now - point).dot(normal))
    }

    /// `on_terrain` is in the terrain shape's space, and `on_body` in the world.
    #[inline(always)]
    fn contact<C: Default + Copy>(
        &self,
        on_terrain: DVec3,
        on_body: DVec3,
        gap: f64,
    ) -> TrackedContact<C> {
        let unknown = PackedFeatureId::UNKNOWN;
        let on_body = narrow(self.body.local_point(on_body));
        let gap = narrow_real(gap);
        TrackedContact::flipped(narrow(on_terrain), on_body, unknown, unknown, gap, self.body_first)
    }

    /// Whether a contact is within `distance_squared` of a point in the terrain shape's space.
    #[inline(always)]
    fn is_near<C>(&self, contact: &TrackedContact<C>, point: DVec3, distance_squared: f64) -> bool {
        let on_terrain = if self.body_first { contact.local_p2 } else { contact.local_p1 };
        wide(on_terrain).distance_squared(point) < distance_squared
    }

    /// The cosine between a manifold's normal and another that points out of the terrain.
    #[inline(always)]
    fn cosine<M, C>(&self, manifold: &ContactManifold<M, C>, normal: DVec3) -> Real {
        narrow(normal).dot(if self.body_first { manifold.local_n2 } else { manifold.local_n1 })
    }

    #[inline(always)]
    fn orient<M, C>(&self, manifold: &mut ContactManifold<M, C>, part: u32, normal: DVec3) {
        let of_terrain = (narrow(normal), 0);
        let of_body = (narrow(self.body.local_vector(-normal)), part);
        let [first, second] =
            if self.body_first { [of_body, of_terrain] } else { [of_terrain, of_body] };
        (manifold.local_n1, manifold.subshape1) = first;
        (manifold.local_n2, manifold.subshape2) = second;
    }
}

/// Replaces a pair's manifolds. A point that is still there keeps its impulses, for the solver's warm start.
///
/// Only a lone manifold is warm-started here. With several, Rapier solves clusters of its own and keeps
/// their impulses itself.
pub(super) struct ManifoldWriter<'a, M, C> {
    manifolds: &'a mut Vec<ContactManifold<M, C>>,
    frames: Frames<'a>,
    /// How far the body has moved since the manifolds were last written.
    travel: DVec3,
    by_part: bool,
    /// How many manifolds are new. The rest are spare.
    used: usize,
    /// How many points of the first manifold are old and not yet matched. They come after its new ones.
    unmatched: usize,
    /// The new points of the first manifold that have an old one's impulses.
    warm_started: PointSet,
}

impl<'a, M: Default, C: Default + Copy> ManifoldWriter<'a, M, C> {
    #[inline(always)]
    pub fn new(
        manifolds: &'a mut Vec<ContactManifold<M, C>>,
        frames: Frames<'a>,
        travel: DVec3,
    ) -> Self {
        let unmatched = if let [only] = &manifolds[..] { only.points.len() } else { 0 };
        let warm_started = PointSet::NONE;
        Self { manifolds, frames, travel, by_part: false, used: 0, unmatched, warm_started }
    }

    /// Drops what is left of the old points, and cuts each manifold down to four.
    #[inline(always)]
    pub fn finish(mut self) {
        self.manifolds.truncate(self.used.max(1));
        if let Some(first) = self.manifolds.first_mut() {
            let new_points = if self.used == 0 { 0 } else { first.points.len() - self.unmatched };
            first.points.truncate(new_points);
        }
        for manifold in self.manifolds.iter_mut() {
            let warm_started = std::mem::replace(&mut self.warm_started, PointSet::NONE);
            if manifold.points.len() > 4 && !self.by_part {
                keep_four(manifold, manifold.points.len(), warm_started);
            }
        }
    }

    /// The index of the manifold for a normal.
    #[inline(always)]
    fn manifold_for(&mut self, part: u32, normal: DVec3) -> usize {
        let fits = |manifold: &ContactManifold<M, C>| {
            self.frames.cosine(manifold, normal) >= SAME_NORMAL
                && (!self.by_part || manifold.subshape1 | manifold.subshape2 == part)
        };
        match self.manifolds[..self.used].iter().position(fits) {
            Some(index) => index,
            None => self.start_manifold(part, normal),
        }
    }

    #[inline(always)]
    fn start_manifold(&mut self, part: u32, normal: DVec3) -> usize {
        let index = self.used;
        self.used += 1;
        if index == self.manifolds.len() {
            self.manifolds.push(ContactManifold::new());
        }
        let manifold = &mut self.manifolds[index];
        if index == 0 && self.frames.cosine(manifold, normal) <= STEADY_NORMAL {
            self.unmatched = 0;
        }
        manifold.points.truncate(if index == 0 { self.unmatched } else { 0 });
        self.frames.orient(manifold, part, normal);
        index
    }

    /// Cuts down a manifold that has just passed [`MAX_POINTS`].
    #[cold]
    fn make_room(&mut self, index: usize) {
        let warm_started = match index {
            0 => std::mem::replace(&mut self.warm_started, PointSet::FIRST_FOUR),
            _ => PointSet::NONE,
        };
        keep_four(&mut self.manifolds[index], MAX_POINTS + 1, warm_started);
    }
}

impl<M: Default, C: Default + Copy> Contacts for ManifoldWriter<'_, M, C> {
    #[inline(always)]
    fn add(&mut self, part: u32, normal: DVec3, point: DVec3, gap: f64) {
        let index = self.manifold_for(part, normal);
        let frames = &self.frames;
        let (point, gap) = frames.present(normal, point, gap);
        let on_terrain = point - normal * gap - frames.origin;
        let contact = frames.contact(on_terrain, point, gap);

        let points = &mut self.manifolds[index].points;
        let count = points.len() - if index == 0 { self.unmatched } else { 0 };
        let (new, old) = points.split_at_mut(count);

        let duplicate =
            new.iter_mut().find(|other| frames.is_near(other, on_terrain, FLUSH * FLUSH));
        if let Some(duplicate) = duplicate {
            // An upright edge has both its ends over one point, and only the lower one counts.
            if contact.dist < duplicate.dist - narrow_real(2.0 * FLUSH) {
                duplicate.copy_geometry_from(contact);
            }
            return;
        }

        // Seen from the body's middle, a point holds still whether the body slides or rolls.
        let before = on_terrain - self.travel;
        let leeway = point.distance_squared(frames.body.translation) * MATCH_DISTANCE.powi(2);
        let slot = match old.iter().position(|other| frames.is_near(other, before, leeway)) {
            Some(offset) => {
                old[offset].copy_geometry_from(contact);
                self.unmatched -= 1;
                self.warm_started.insert(count);
                count + offset
            }
            None => {
                points.push(contact);
                points.len() - 1
            }
        };
        if slot != count {
            points.swap(slot, count);
        }
        if count == MAX_POINTS {
            self.make_room(index);
        }
    }

    fn keep_parts_apart(&mut self) {
        self.by_part = true;
    }
}
