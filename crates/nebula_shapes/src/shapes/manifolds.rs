//! Contact points, grouped by normal and written as Parry's manifolds.

use super::convert::{narrow, narrow_real, wide};
use super::parry::query::{ContactManifold, TrackedContact};
use super::parry::shape::PackedFeatureId;
use super::placement::Placement;
use super::tolerance::FLUSH;
use arrayvec::ArrayVec;
use nebula_voxel::DVec3;
use smallvec::SmallVec;

/// Rapier merges manifolds whose normals have at least this cosine.
const SAME_NORMAL: f64 = 0.996;

/// A manifold with more points is cut to its outline. Rapier picks four of them for its solver.
const MAX_POINTS: usize = 9;

#[derive(Clone, Copy)]
struct Point {
    /// On the body's surface.
    position: DVec3,
    gap: f64,
}

struct Patch {
    part: u32,
    /// Out of the terrain.
    normal: DVec3,
    points: ArrayVec<Point, { MAX_POINTS + 1 }>,
}

pub(super) struct ContactSet {
    /// Whether each part gets manifolds of its own, as the triangles of a soft body must.
    by_part: bool,
    patches: SmallVec<[Patch; 4]>,
}

/// How world coordinates map to the two shapes of a pair.
pub(super) struct Frames<'a> {
    /// The world position of the terrain shape's origin.
    pub origin: DVec3,
    pub body: &'a Placement,
    /// Whether the body is the pair's first shape.
    pub body_first: bool,
}

impl ContactSet {
    #[inline]
    pub fn new(by_part: bool) -> Self {
        Self { by_part, patches: SmallVec::new() }
    }

    #[inline]
    pub fn add(&mut self, part: u32, normal: DVec3, position: DVec3, gap: f64) {
        let fits = |patch: &Patch| {
            patch.normal.dot(normal) >= SAME_NORMAL && (!self.by_part || patch.part == part)
        };
        let index = self.patches.iter().position(fits).unwrap_or_else(|| {
            self.patches.push(Patch { part, normal, points: ArrayVec::new() });
            self.patches.len() - 1
        });
        let patch = &mut self.patches[index];
        if patch.points.iter().all(|old| old.position.distance_squared(position) > FLUSH * FLUSH) {
            patch.points.push(Point { position, gap });
            if patch.points.is_full() {
                patch.thin();
            }
        }
    }

    /// Replaces `manifolds`, carrying over what the solver learnt of points that are still there.
    /// The body was at `last_position` when they were written, and is about `size` across.
    #[inline]
    pub fn write<M: Default, C: Default + Copy>(
        &self,
        frames: &Frames,
        (last_position, size): (DVec3, f64),
        manifolds: &mut Vec<ContactManifold<M, C>>,
    ) {
        let flip = frames.body_first;
        // With several manifolds Rapier solves clusters of its own, and keeps their impulses itself.
        let mut old = ArrayVec::<(DVec3, C), MAX_POINTS>::new();
        if let ([manifold], [patch]) = (&manifolds[..], &self.patches[..])
            && wide(if flip { manifold.local_n2 } else { manifold.local_n1 }).dot(patch.normal)
                > 0.9
        {
            // Seen from the body's middle, a point holds still whether the body slides or rolls.
            let shift = frames.origin + frames.body.translation - last_position;
            let points = manifold.points.iter().take(MAX_POINTS);
            old.extend(
                points.map(|p| (wide(if flip { p.local_p2 } else { p.local_p1 }) + shift, p.data)),
            );
        }
        manifolds.resize_with(self.patches.len().max(1), ContactManifold::new);
        manifolds[0].points.clear();
        for (patch, manifold) in self.patches.iter().zip(manifolds) {
            let normals = (narrow(patch.normal), narrow(frames.body.local_vector(-patch.normal)));
            (manifold.local_n1, manifold.local_n2) =
                if flip { (normals.1, normals.0) } else { normals };
            (manifold.subshape1, manifold.subshape2) =
                if flip { (patch.part, 0) } else { (0, patch.part) };
            manifold.points.clear();
            for &Point { position, gap } in &patch.points {
                let on_terrain = position - patch.normal * gap;
                let mut contact = TrackedContact::flipped(
                    narrow(on_terrain - frames.origin),
                    narrow(frames.body.local_point(position)),
                    PackedFeatureId::UNKNOWN,
                    PackedFeatureId::UNKNOWN,
                    narrow_real(gap),
                    flip,
                );
                if let Some(index) = nearest(old.iter().map(|old| old.0), on_terrain, size / 16.0) {
                    contact.data = old.swap_remove(index).1;
                }
                manifold.points.push(contact);
            }
        }
    }
}

/// Which of `points` is nearest to `target`, if any is within `reach`.
#[inline]
fn nearest(points: impl Iterator<Item = DVec3>, target: DVec3, reach: f64) -> Option<usize> {
    let squares = points.map(|point| point.distance_squared(target)).enumerate();
    let closer = |best: (Option<usize>, f64), (index, square)| {
        if square < best.1 { (Some(index), square) } else { best }
    };
    squares.fold((None, reach * reach), closer).0
}

impl Patch {
    /// Keeps the deepest point and the outermost in eight directions.
    #[cold]
    fn thin(&mut self) {
        let (u, v) = self.normal.any_orthonormal_pair();
        let best = |score: &dyn Fn(&Point) -> f64| {
            (0..self.points.len())
                .max_by(|&a, &b| score(&self.points[a]).total_cmp(&score(&self.points[b])))
        };
        let outward = [u, v, u + v, u - v].into_iter().flat_map(|side| [side, -side]);
        let outermost = outward.map(|side| best(&|point| point.position.dot(side)));
        let keep: ArrayVec<_, MAX_POINTS> =
            outermost.chain([best(&|point| -point.gap)]).flatten().collect();
        let mut indices = 0..;
        self.points.retain(|_| indices.next().is_some_and(|index| keep.contains(&index)));
    }
}
