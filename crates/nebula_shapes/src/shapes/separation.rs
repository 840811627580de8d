//! The gap between a convex part and a block.

use super::part::{Core, Form, Part};
use super::tolerance::{COINCIDENT, FLUSH, SLOP};
use crate::gjk::{self, Vertex};
use nebula_voxel::convex::{Block, Convex, Separation};
use nebula_voxel::{DVec3, Face};

/// A shallow overlap settles in two or three.
const MAX_LIFTS: usize = 12;

/// What a caller needs of a separation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    /// A normal that stays the same while the part rests: faces win near-ties.
    Contact,
    /// The same, but faces win only ties. The cube under a ramp has an edge in the slope, and its top must not
    /// catch a body that slides over that.
    ContactOnSlopes,
    /// The true depth of an overlap, but only a lower bound on a distance.
    Bound,
    /// The true distance, and always a witness.
    Distance,
}

impl Need {
    /// By how much another direction must beat a face.
    #[inline(always)]
    fn bias(self) -> f64 {
        match self {
            Self::Contact => FLUSH,
            Self::ContactOnSlopes => COINCIDENT,
            Self::Bound | Self::Distance => 0.0,
        }
    }
}

impl<C: Core> Part<C> {
    /// The direction of the widest gap to `block`, or any whose gap is over `limit`.
    #[inline(always)]
    pub fn separation(&self, block: &impl Block, limit: f64, need: Need) -> Separation {
        let fitted = self.fit(block);
        let block = &*fitted;
        let bias = need.bias();
        if let Form::Box(core) = self.core.form()
            && need != Need::Distance
        {
            return core.separation(block, limit, bias);
        }
        let mut face = block.face_separation(&block.face_gaps(self));
        if face.gap > limit {
            return face;
        }
        let lowest = self.lowest_point(face.normal);
        face.witness = Some(lowest);
        if face.face.is_some_and(|side| block.is_nearest(side, lowest, face.gap)) {
            return face;
        }
        let (found, bias) = match self.core.form() {
            Form::Point(center) => (self.rounded_separation(block, center), 0.0),
            Form::Segment(&[a, b]) => {
                let nearest = nearest_on_segment(block, a, b);
                let found = self.rounded_separation(block, nearest);
                // An end is a ball, which must roll over an edge smoothly.
                let bias = if nearest == a || nearest == b { 0.0 } else { bias };
                (found.or_else(|| self.general_separation(block, &face, need)), bias)
            }
            _ => (self.general_separation(block, &face, need), bias),
        };
        match found {
            Some(found) if found.gap > face.gap + bias => found,
            // A rounded part is pushed through its core, or the push would roll it.
            Some(found) => Separation {
                witness: found
                    .witness
                    .map(|point| point + (found.normal - face.normal) * self.radius),
                ..face
            },
            None => face,
        }
    }

    /// The witness of a separation that has none.
    #[cold]
    pub fn find_witness(&self, block: &impl Block, separation: &Separation) -> Option<DVec3> {
        let lift = separation.normal * (FLUSH - separation.gap).max(0.0);
        self.separation_after(block, lift, separation.normal)?.witness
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

    /// For any core. `face` is the widest gap along a face of the block.
    #[inline(never)]
    fn general_separation(
        &self,
        block: &impl Block,
        face: &Separation,
        need: Need,
    ) -> Option<Separation> {
        if let Some(apart) = self.separation_after(block, DVec3::ZERO, face.normal) {
            return Some(apart);
        }
        // The cores overlap. Each start leads to a local best, and the first is mostly the true one.
        let (gaps, center) = (block.face_gaps(self), self.bounds().center());
        let sides = [0, 1, 2].map(|axis| Face::new(axis, gaps[2 * axis + 1] > gaps[2 * axis]));
        let others = sides
            .into_iter()
            .filter(|&side| Some(side) != face.face)
            .map(|side| block.plane(side).normal);
        let starts = [face.normal]
            .into_iter()
            .chain((center - block.closest_point(center)).try_normalize())
            .chain(others);
        let mut best: Option<Separation> = None;
        for found in starts.filter_map(|start| self.least_overlap(block, start)) {
            best = best.filter(|best| best.gap >= found.gap).or(Some(found));
            if matches!(need, Need::Contact | Need::ContactOnSlopes) && found.gap > -SLOP {
                break;
            }
        }
        best
    }

    /// Lifts the core just clear of the block along `normal`, takes the direction between the
    /// nearest points there as a better normal, and repeats.
    fn least_overlap(&self, block: &impl Block, normal: DVec3) -> Option<Separation> {
        let gap_along = |normal| self.lowest(normal) - block.span(normal).1;
        let mut best = Separation { normal, gap: gap_along(normal), face: None, witness: None };
        for _ in 0..MAX_LIFTS {
            let lift = best.normal * (FLUSH - best.gap - self.radius);
            let found = self.separation_after(block, lift, best.normal)?;
            let gain = gap_along(found.normal) - best.gap;
            best = if gain > 0.0 {
                Separation { gap: best.gap + gain, ..found }
            } else {
                Separation { witness: found.witness, ..best }
            };
            if gain < COINCIDENT {
                break;
            }
        }
        Some(best)
    }

    /// The separation that there would be after a move, if the core is then clear of the block.
    /// The witness is where it is before the move.
    fn separation_after(
        &self,
        block: &impl Block,
        lift: DVec3,
        guess: DVec3,
    ) -> Option<Separation> {
        let lowest = |direction| {
            let point = self.lowest_core_point(direction);
            Vertex { point, offset: point - block.farthest_corner(direction) + lift }
        };
        let Vertex { point, offset } = gjk::closest(lowest, guess, COINCIDENT)?;
        let (normal, distance) = offset.normalize_and_length();
        Some(Separation {
            normal,
            gap: distance - self.radius,
            face: None,
            witness: Some(point - normal * self.radius),
        })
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
