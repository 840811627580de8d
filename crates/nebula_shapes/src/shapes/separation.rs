//! The gap between a convex part and a block.

use super::convert::{narrow, wide};
use super::parry::math::{Pose, Real, Vector};
use super::parry::query::details::contact_support_map_support_map_with_params as gjk_and_epa;
use super::parry::query::gjk::{GJKResult, VoronoiSimplex};
use super::parry::shape::SupportMap;
use super::part::{Core, Part};
use super::tolerance::{COINCIDENT, FLUSH};
use nebula_voxel::DVec3;
use nebula_voxel::convex::{Block, Separation};

/// What a caller needs of a separation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    /// A normal that stays the same while the part rests: faces win near-ties.
    Contact,
    /// The true depth of an overlap, but only a lower bound on a distance.
    Bound,
    /// The true distance, and always a witness.
    Distance,
}

impl Part<'_> {
    /// The direction of the widest gap to `block`, or any whose gap is over `limit`.
    #[inline]
    pub fn separation(&self, block: &impl Block, limit: f64, need: Need) -> Separation {
        let bias = if need == Need::Contact { FLUSH } else { 0.0 };
        if let (Core::Box(core), Need::Contact | Need::Bound) = (&self.core, need) {
            return core.separation(block, limit, bias);
        }
        let mut face = block.face_separation(&block.face_gaps(self));
        if face.gap > limit {
            return face;
        }
        let lowest = self.lowest_point(face.normal);
        face.witness = Some(lowest);
        if face.face.is_some_and(|side| block.is_within(side, lowest, (-face.gap).max(0.0))) {
            return face;
        }
        let (found, bias) = match self.core {
            Core::Point(center) => (self.rounded_separation(block, center), 0.0),
            Core::Segment(a, b) => {
                let nearest = nearest_on_segment(block, a, b);
                let found = self.rounded_separation(block, nearest);
                // An end is a ball, which must roll over an edge smoothly.
                let bias = if nearest == a || nearest == b { 0.0 } else { bias };
                (found.or_else(|| self.general_separation(block, face.normal)), bias)
            }
            _ => (self.general_separation(block, face.normal), bias),
        };
        match found {
            Some(found) if found.gap > face.gap + bias => found,
            Some(found) => Separation { witness: found.witness, ..face },
            None => face,
        }
    }

    /// From the core's point that is nearest to the block; `None` if that is in the block.
    #[inline]
    fn rounded_separation(&self, block: &impl Block, nearest: DVec3) -> Option<Separation> {
        let (normal, distance) = (nearest - block.closest_point(nearest)).normalize_and_length();
        let witness = Some(nearest - normal * self.radius);
        (distance > COINCIDENT).then_some(Separation {
            normal,
            gap: distance - self.radius,
            face: None,
            witness,
        })
    }

    /// Works in the part's own space, where f32 is precise enough.
    #[inline(never)]
    fn general_separation(&self, block: &impl Block, guess: DVec3) -> Option<Separation> {
        let place = &self.placement;
        let corners = Corners(std::array::from_fn(|i| narrow(place.local_point(block.corner(i)))));
        let (guess, simplex) =
            (Some(narrow(place.local_vector(guess))), &mut VoronoiSimplex::new());
        let GJKResult::ClosestPoints(on_block, on_core, normal) =
            gjk_and_epa(&Pose::IDENTITY, &corners, self.support_map(), Real::MAX, simplex, guess)
        else {
            return None;
        };
        let gap = (wide(on_core) - wide(on_block)).dot(wide(normal)) - self.radius;
        let normal = (place.rotation * wide(normal)).try_normalize()?;
        let witness = Some(place.point(wide(on_core)) - normal * self.radius);
        Some(Separation { normal, gap, face: None, witness })
    }
}

/// The point from `a` to `b` that is nearest to the block.
///
/// The slope of the squared distance along the segment rises in straight pieces, so secants land
/// on its zero once two of them fall in the same piece.
#[inline]
fn nearest_on_segment(block: &impl Block, a: DVec3, b: DVec3) -> DVec3 {
    let along = b - a;
    let slope_at = |share: f64| {
        let point = a + along * share;
        (share, (point - block.closest_point(point)).dot(along))
    };
    let (mut low, mut high) = (slope_at(0.0), slope_at(1.0));
    if low.1 >= 0.0 || high.1 <= 0.0 {
        return if low.1 >= 0.0 { a } else { b };
    }
    let (mut older, mut newer) = (low, high);
    let level = along.length_squared() * 1e-8;
    for _ in 0..40 {
        let secant = newer.0 - newer.1 * (newer.0 - older.0) / (newer.1 - older.1);
        let share = if low.0 < secant && secant < high.0 { secant } else { low.0.midpoint(high.0) };
        (older, newer) = (newer, slope_at(share));
        if newer.1.abs() <= level {
            break;
        }
        *(if newer.1 < 0.0 { &mut low } else { &mut high }) = newer;
    }
    a + along * newer.0
}

struct Corners([Vector; 8]);

impl SupportMap for Corners {
    fn local_support_point(&self, direction: Vector) -> Vector {
        let farther = |a: Vector, b: Vector| if (b - a).dot(direction) > 0.0 { b } else { a };
        self.0.into_iter().reduce(farther).unwrap_or_default()
    }
}
