//! The shapes that stand for a terrain in a world, and what their `impl`s have in common.

use super::parry::math::{Real, Vector};
use super::parry::query::PointProjection;
use super::parry::shape::{Shape, ShapeType};
use super::{AreaShape, FootingShape, RayShape, TerrainShape};

/// A shape that the [`TerrainDispatcher`](super::TerrainDispatcher) answers for.
#[derive(Clone, Copy, Debug)]
pub enum GroundShape<'a> {
    /// It answers every query, and makes the contacts that are no area's.
    Whole(&'a TerrainShape),
    /// It makes the contacts on its own cells.
    Area(&'a AreaShape),
    /// It answers rays and point queries.
    Rays(&'a RayShape),
    /// Only Parry's own dispatcher meets it.
    Footing(&'a FootingShape),
}

impl<'a> GroundShape<'a> {
    /// `None` for any other shape.
    #[inline]
    pub fn of(shape: &'a dyn Shape) -> Option<Self> {
        if shape.shape_type() != ShapeType::Custom {
            return None;
        }
        (shape.as_shape().map(Self::Whole))
            .or_else(|| shape.as_shape().map(Self::Area))
            .or_else(|| shape.as_shape().map(Self::Rays))
            .or_else(|| shape.as_shape().map(Self::Footing))
    }

    /// The terrain, if it stands for all of it and not for a part.
    #[inline]
    pub fn whole(self) -> Option<&'a TerrainShape> {
        match self {
            Self::Whole(terrain) | Self::Rays(RayShape(terrain)) => Some(terrain),
            Self::Area(_) | Self::Footing(_) => None,
        }
    }
}

/// The projection onto a shape with no surface, which is as far off as a point can be.
pub(super) fn nowhere(is_inside: bool) -> PointProjection {
    PointProjection::new(is_inside, Vector::splat(Real::MAX))
}

/// The methods of `Shape` for a custom shape that has no mass, cannot be scaled, and has a method `bounds`.
macro_rules! fixed_custom_shape {
    () => {
        fn compute_aabb(&self, pose: &super::parry::math::Pose) -> Aabb {
            self.bounds().transform_by(pose)
        }

        fn compute_local_bounding_sphere(&self) -> super::parry::bounding_volume::BoundingSphere {
            self.bounds().bounding_sphere()
        }

        fn clone_dyn(&self) -> Box<dyn Shape> {
            Box::new(self.clone())
        }

        fn scale_dyn(&self, scale: Vector, _: u32) -> Option<Box<dyn Shape>> {
            (scale == Vector::ONE).then(|| self.clone_dyn())
        }

        fn mass_properties(&self, _: Real) -> super::parry::mass_properties::MassProperties {
            Default::default()
        }

        fn shape_type(&self) -> super::parry::shape::ShapeType {
            super::parry::shape::ShapeType::Custom
        }

        fn as_typed_shape(&self) -> super::parry::shape::TypedShape<'_> {
            super::parry::shape::TypedShape::Custom(self)
        }

        fn ccd_angular_thickness(&self) -> Real {
            super::convert::narrow_real(std::f64::consts::FRAC_PI_2)
        }
    };
}
pub(super) use fixed_custom_shape;

/// Makes every ray and point query miss a shape.
macro_rules! invisible_to_queries {
    ($shape:ty) => {
        const _: () = {
            use super::ground_shape::nowhere;
            use super::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
            use super::parry::shape::FeatureId;

            impl RayCast for $shape {
                fn cast_local_ray_and_get_normal(
                    &self,
                    _: &Ray,
                    _: Real,
                    _: bool,
                ) -> Option<RayIntersection> {
                    None
                }
            }

            impl PointQuery for $shape {
                fn project_local_point_with_max_dist(
                    &self,
                    _: Vector,
                    _: bool,
                    _: Real,
                ) -> Option<PointProjection> {
                    None
                }

                fn project_local_point(&self, _: Vector, _: bool) -> PointProjection {
                    nowhere(false)
                }

                fn project_local_point_and_get_feature(
                    &self,
                    _: Vector,
                ) -> (PointProjection, FeatureId) {
                    (nowhere(false), FeatureId::Unknown)
                }
            }
        };
    };
}
pub(super) use invisible_to_queries;
