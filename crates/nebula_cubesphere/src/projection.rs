//! The equi-angular map between the faces and directions from the centre.

use crate::CubeFace;
use glam::{DMat3, DVec3, IVec3};
use std::f64::consts::FRAC_PI_4;

/// A place on a face. u and v run from 0 to 1, in equal steps of angle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct FacePoint {
    pub face: CubeFace,
    pub u: f64,
    pub v: f64,
}

/// From a coordinate that runs from −1 to 1 across a face to the slope of its wall: how far the
/// wall is from the normal on the cube itself.
#[inline]
pub fn to_slope(coordinate: f64) -> f64 {
    // The tangent of the rounded angle is not quite 1, and faces must share their edges exactly.
    if coordinate.abs() == 1.0 { coordinate } else { libm::tan(coordinate * FRAC_PI_4) }
}

/// The inverse of [`to_slope`].
#[inline]
pub fn from_slope(slope: f64) -> f64 {
    libm::atan(slope) / FRAC_PI_4
}

impl CubeFace {
    /// The face that a direction points at. On an edge, X comes before Y, and Y before Z.
    #[inline]
    pub fn of(direction: DVec3) -> Self {
        let axis = direction.abs().max_position();
        Self::ALL[2 * axis + usize::from(direction[axis] < 0.0)]
    }

    /// [`Self::axes`], as the columns of a rotation.
    #[inline]
    pub fn basis(self) -> DMat3 {
        let [u, v, normal] = self.axes().map(|axis| IVec3::from(axis).as_dvec3());
        DMat3::from_cols(u, v, normal)
    }
}

impl FacePoint {
    /// The unit vector from the centre through this place.
    pub fn to_direction(self) -> DVec3 {
        let [u, v] = [self.u, self.v].map(|share| to_slope(2.0 * share - 1.0));
        (self.face.basis() * DVec3::new(u, v, 1.0)).normalize()
    }

    /// The place that a vector of any length points at; `None` if it is zero or not finite.
    pub fn from_direction(direction: DVec3) -> Option<Self> {
        let face = CubeFace::of(direction);
        let local = face.basis().transpose() * direction;
        let [u, v] = [local.x, local.y].map(|along| (from_slope(along / local.z) + 1.0) / 2.0);
        (u + v).is_finite().then_some(Self { face, u, v })
    }
}
