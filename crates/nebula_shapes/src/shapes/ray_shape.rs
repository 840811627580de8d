//! A terrain for rays and point queries, where other shapes make its contacts.

use super::TerrainShape;
use super::ground_shape::{fixed_custom_shape, nowhere};
use super::parry::bounding_volume::Aabb;
use super::parry::math::{Real, Vector};
use super::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use super::parry::shape::{FeatureId, Shape};

/// Answers rays and point queries for a whole terrain, and nothing else, with or without the dispatcher.
#[derive(Clone, Debug)]
pub struct RayShape(pub TerrainShape);

impl RayShape {
    fn bounds(&self) -> Aabb {
        self.0.bounds()
    }
}

impl RayCast for RayShape {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &Ray,
        max_time: Real,
        solid: bool,
    ) -> Option<RayIntersection> {
        self.0.cast_local_ray_and_get_normal(ray, max_time, solid)
    }
}

impl PointQuery for RayShape {
    fn project_local_point_with_max_dist(
        &self,
        point: Vector,
        solid: bool,
        max_distance: Real,
    ) -> Option<PointProjection> {
        self.0.project_local_point_with_max_dist(point, solid, max_distance)
    }

    fn project_local_point(&self, point: Vector, solid: bool) -> PointProjection {
        self.0.project_local_point(point, solid)
    }

    /// It finds nothing, since this is how Parry's own dispatcher would make contacts with balls.
    fn project_local_point_and_get_feature(&self, _: Vector) -> (PointProjection, FeatureId) {
        (nowhere(false), FeatureId::Unknown)
    }

    fn contains_local_point(&self, point: Vector) -> bool {
        self.0.contains_local_point(point)
    }
}

impl Shape for RayShape {
    fixed_custom_shape!();

    fn compute_local_aabb(&self) -> Aabb {
        self.bounds()
    }

    fn ccd_thickness(&self) -> Real {
        self.0.ccd_thickness()
    }
}
