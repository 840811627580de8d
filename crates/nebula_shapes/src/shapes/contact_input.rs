//! What one update of a pair's contacts is given.

use super::body::Body;
use super::parry::shape::Shape;
use super::part::{Core, Part};
use super::placement::Placement;
use super::terrain_shape::TerrainShape;
use crate::areas::Area;
use nebula_voxel::{DVec3, WorldBox};

/// A step that is longer than this share of a planet's radius is a teleport, and says nothing of the next.
const MAX_TRAVEL: f64 = 1.0 / 200.0;

/// A body and a terrain, and how near they must be for a contact.
pub(super) struct ContactInput<'a> {
    pub terrain: &'a TerrainShape,
    /// The cells of the terrain that this pair is for.
    pub area: &'a Area,
    pub shape: &'a dyn Shape,
    /// Its [tight bounds](super::body::tight_bounds).
    pub tight_bounds: Option<&'a WorldBox>,
    pub placement: &'a Placement,
    pub prediction: f64,
    /// How far the body has moved since its contacts were last made.
    pub travel: DVec3,
}

impl ContactInput<'_> {
    /// Where curved ground should be truest for a small part: half a step ahead of it. The part then
    /// slides round a polygon that hugs the curve, and not off along a tangent.
    #[inline]
    pub fn focus(&self, part: &Part<impl Core>) -> DVec3 {
        let limit_squared = MAX_TRAVEL * MAX_TRAVEL * self.placement.translation.length_squared();
        let is_teleport = self.travel.length_squared() > limit_squared;
        part.bounds.center() + if is_teleport { DVec3::ZERO } else { self.travel / 2.0 }
    }

    /// # Panics
    /// If the shape has no convex parts.
    pub fn body(&self) -> Body<'_> {
        self.try_body().expect("the shape was checked")
    }

    pub fn try_body(&self) -> Option<Body<'_>> {
        Body::within(self.shape, *self.placement, self.tight_bounds.copied())
    }
}
