//! Ground for Rapier's own character controller.

use super::VoxelTerrainCollider;
use super::ground_shape::{fixed_custom_shape, invisible_to_queries};
use super::parry::bounding_volume::Aabb;
use super::parry::math::{Real, Vector};
use super::parry::shape::{CompositeShape, Shape};

/// Triangles that are ground to Parry's own dispatcher, and nothing to the terrain's or to any ray.
///
/// Rapier's character controller tests for ground with Parry's dispatcher, whichever the world has.
/// This gives that test something to find, and changes no contact, event or query.
#[derive(Clone, Debug)]
pub struct FootingShape(pub VoxelTerrainCollider);

impl FootingShape {
    fn bounds(&self) -> Aabb {
        self.0.compute_local_aabb()
    }
}

invisible_to_queries!(FootingShape);

impl Shape for FootingShape {
    fixed_custom_shape!();

    fn compute_local_aabb(&self) -> Aabb {
        self.bounds()
    }

    fn ccd_thickness(&self) -> Real {
        self.0.ccd_thickness()
    }

    fn as_composite_shape(&self) -> Option<&(dyn CompositeShape + Sync)> {
        Some(&self.0)
    }
}
