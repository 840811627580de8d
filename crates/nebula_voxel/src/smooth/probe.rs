//! The smooth field at one point.

use crate::Density;
use glam::{DMat3, DVec3};

/// Where the field changes by less than this from one cell to the next, it says little of where the surface is.
pub(super) const LEAST_SLOPE: f64 = 0.25;

/// The field at one point.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    /// In cells, and positive in the ground.
    pub value: f64,
    /// The distance to the surface in metres, to first order. It is negative in the ground.
    pub gap: f64,
    /// A unit vector, out of the ground. Where the field is level, it is up.
    pub normal: DVec3,
}

/// The field's value and its gradient in the world, and the gradient of height.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub value: f64,
    pub gradient: DVec3,
    pub upward: DVec3,
}

impl Reading {
    #[inline(always)]
    pub fn new((value, slopes): (f32, glam::Vec3), gradients: &DMat3) -> Self {
        Self {
            value: value.into(),
            gradient: *gradients * slopes.as_dvec3(),
            upward: gradients.y_axis,
        }
    }

    #[inline(always)]
    pub fn to_probe(self, voxel_size: f64) -> Probe {
        let slope = self.gradient.length();
        let per_slope = slope.recip();
        if slope * voxel_size >= LEAST_SLOPE {
            return Probe {
                value: self.value,
                gap: -self.value * per_slope,
                normal: self.gradient * -per_slope,
            };
        }
        let is_level = slope * voxel_size < 1e-4;
        let normal = if is_level { self.upward.normalize() } else { self.gradient * -per_slope };
        let range = f64::from(Density::RANGE);
        Probe {
            value: self.value,
            gap: (-self.value / LEAST_SLOPE).clamp(-range, range) * voxel_size,
            normal,
        }
    }
}
