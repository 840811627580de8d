//! Between Parry's precision and the f64 of world positions.

// At one of the two precisions each of these does nothing.
#![allow(clippy::unnecessary_cast)]

use super::parry::bounding_volume::Aabb;
use super::parry::math::{Real, Rotation, Vector};
use nebula_voxel::glam::DQuat;
use nebula_voxel::{DVec3, WorldBox};

/// A number in f64.
#[inline]
pub fn wide_real(value: Real) -> f64 {
    value as f64
}

/// A number at Parry's precision.
#[inline]
pub fn narrow_real(value: f64) -> Real {
    value as Real
}

/// A vector in f64.
#[inline]
pub fn wide(vector: Vector) -> DVec3 {
    vector.to_array().map(wide_real).into()
}

/// A vector at Parry's precision.
#[inline]
pub fn narrow(vector: DVec3) -> Vector {
    vector.to_array().map(narrow_real).into()
}

/// A rotation in f64.
#[inline]
pub fn wide_rotation(rotation: Rotation) -> DQuat {
    DQuat::from_array(rotation.to_array().map(wide_real))
}

/// A rotation at Parry's precision.
#[inline]
pub fn narrow_rotation(rotation: DQuat) -> Rotation {
    Rotation::from_array(rotation.to_array().map(narrow_real))
}

/// A box in f64.
#[inline]
pub fn wide_box(aabb: &Aabb) -> WorldBox {
    WorldBox { min: wide(aabb.mins), max: wide(aabb.maxs) }
}

/// A box at Parry's precision.
#[inline]
pub fn narrow_box(bounds: &WorldBox) -> Aabb {
    Aabb::new(narrow(bounds.min), narrow(bounds.max))
}
