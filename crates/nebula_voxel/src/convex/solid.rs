//! What smooth ground needs to know of a convex shape.

use super::{Convex, OrientedBox};
use arrayvec::ArrayVec;
use glam::DVec3;

/// Room for 16 corners and eight cuts.
pub(crate) const MAX_OUTLINE: usize = 24;

/// A point, a segment or a polygon.
pub type Outline = ArrayVec<DVec3, MAX_OUTLINE>;

/// A convex shape as a core, and a rounding around that.
pub trait Solid: Convex {
    /// How far its surface lies outside its core.
    fn radius(&self) -> f64;

    /// The farthest that it reaches from the middle of its bounds, or a little more.
    fn reach(&self) -> f64;

    /// Whether its core is more than a point or a segment.
    fn has_faces(&self) -> bool;

    /// The point of its core that is nearest to `point`, which is `point` itself inside.
    fn closest_core_point(&self, point: DVec3) -> DVec3;

    /// Adds the corners, in order around it, of the side of its core that looks against a unit vector.
    fn lowest_side(&self, direction: DVec3, side: &mut Outline);

    /// As [`Self::closest_core_point`], with its rounding.
    #[inline]
    fn closest_point(&self, point: DVec3) -> DVec3 {
        let core = self.closest_core_point(point);
        if self.radius() > 0.0 {
            core + (point - core).clamp_length_max(self.radius())
        } else {
            core
        }
    }
}

impl Solid for OrientedBox {
    fn radius(&self) -> f64 {
        0.0
    }

    fn reach(&self) -> f64 {
        self.half_extents().length()
    }

    fn has_faces(&self) -> bool {
        self.half_extents() != DVec3::ZERO
    }

    fn closest_core_point(&self, point: DVec3) -> DVec3 {
        OrientedBox::closest_point(self, point)
    }

    fn lowest_side(&self, direction: DVec3, side: &mut Outline) {
        side.extend(self.lowest_face(direction));
    }
}
