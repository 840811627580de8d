//! The ground of one [area](crate::areas).

use super::TerrainShape;
use super::convert::narrow_box;
use super::ground_shape::{fixed_custom_shape, invisible_to_queries};
use super::parry::bounding_volume::{Aabb, BoundingVolume};
use super::parry::math::{Real, Vector};
use super::parry::shape::Shape;
use super::tolerance::SURFACE_OVERLAP;
use crate::areas::Area;
use std::sync::Arc;

/// Makes the contacts on an area's cells, and answers no query.
#[derive(Clone, Debug)]
pub struct AreaShape {
    /// Its origin is this shape's.
    pub terrain: TerrainShape,
    /// Which cells.
    pub area: Arc<Area>,
    /// Its `compute_local_aabb` holds this box too.
    pub least_local_aabb: Aabb,
}

impl AreaShape {
    fn bounds(&self) -> Aabb {
        let bounds = self.area.bounds().grown(SURFACE_OVERLAP);
        narrow_box(&bounds.translated(-self.terrain.origin().0))
    }
}

invisible_to_queries!(AreaShape);

impl Shape for AreaShape {
    fixed_custom_shape!();

    fn compute_local_aabb(&self) -> Aabb {
        self.bounds().merged(&self.least_local_aabb)
    }

    fn ccd_thickness(&self) -> Real {
        self.terrain.ccd_thickness()
    }
}
