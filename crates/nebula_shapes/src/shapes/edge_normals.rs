//! The normals that a triangle of the ground may give a contact.

use super::parry::math::{Real, Vector};
use super::parry::query::details::NormalConstraints;
use super::parry::shape::Triangle;

/// Directions that differ by less than this, in radians, are the same. Parry finds a ball's contact
/// again by a ray if its normal is changed at all, and on a seam that ray can miss both triangles.
const SAME: Real = 1e-4;

/// Lets a normal lean only over the sides where the ground really falls away. So the seams between
/// triangles, faces and regions make no ghost contacts.
#[derive(Clone, Copy, Debug)]
pub struct EdgeNormals {
    pub(super) triangle: Triangle,
    /// For the sides of the whole face, from the triangle's first corner on. The first two are its own.
    pub(super) is_edge: [bool; 4],
    /// On smooth ground or the top of a planet, the angle between facets. The ridge between two is an edge too, if a
    /// slight one.
    pub(super) ridge: Real,
}

impl NormalConstraints for EdgeNormals {
    fn project_local_normal_mut(&self, direction: &mut Vector) -> bool {
        let Triangle { a, b, c } = self.triangle;
        let normal = (b - a).cross(c - b).normalize_or_zero();
        let rise = direction.dot(normal);
        if rise < -SAME {
            return false;
        }
        let mut lean = Vector::ZERO;
        if self.is_edge != [false; 4] {
            let outward = [b - a, c - b].map(|side| side.cross(normal).normalize_or_zero());
            let along = outward.map(|out| direction.dot(out));
            let skew = outward[0].dot(outward[1]);
            let shares = [along[0] - skew * along[1], along[1] - skew * along[0]];
            // The far sides are met only at the ends of the diagonal, and never from across it.
            let is_free = [0, 1].map(|side| {
                if shares[side] >= 0.0 {
                    self.is_edge[side]
                } else {
                    self.is_edge[side + 2] && shares[1 - side] > -SAME
                }
            });
            lean = match is_free.iter().position(|&is_free| is_free) {
                _ if is_free == [true; 2] => return true,
                Some(side) if along[side] * shares[side] > 0.0 => outward[side] * along[side],
                _ => Vector::ZERO,
            };
        }
        let kept = normal * rise + lean;
        if kept.distance_squared(*direction) > self.ridge.max(SAME).powi(2) {
            *direction =
                if lean.length_squared() > SAME * SAME { kept.normalize() } else { normal };
        }
        true
    }
}
