//! Poses in f64.

use super::convert::{wide, wide_rotation};
use super::parry::math::Pose;
use nebula_voxel::glam::{DMat3, DQuat};
use nebula_voxel::{DVec3, WorldBox};

/// Takes a shape's own coordinates to the world's.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Placement {
    pub rotation: DMat3,
    pub translation: DVec3,
}

impl Placement {
    #[inline]
    pub fn new(rotation: DQuat, translation: DVec3) -> Self {
        // One round of Newton's method, which is enough to take out the rounding of f32.
        let unit = rotation * (1.5 - 0.5 * rotation.length_squared());
        Self { rotation: DMat3::from_quat(unit), translation }
    }

    #[inline]
    pub fn of(pose: &Pose) -> Self {
        Self::new(wide_rotation(pose.rotation), wide(pose.translation))
    }

    /// The inverse of `pose`, which Parry made by inverting the pose that is wanted.
    #[inline]
    fn of_inverse(pose: &Pose) -> Self {
        let rotation = wide_rotation(pose.rotation).conjugate();
        let Self { rotation: matrix, translation } = Self::new(rotation, wide(pose.translation));
        // That inversion also scaled the translation by the quaternion's squared length. In f32 it
        // is not quite 1, which is worth a millimetre a few kilometres out.
        Self { rotation: matrix, translation: matrix * translation / -rotation.length_squared() }
    }

    /// Where the shape that is not the terrain is, given the pose of a pair's second in its first.
    #[inline(always)]
    pub fn of_body(pos12: &Pose, body_first: bool, terrain_origin: DVec3) -> Self {
        if body_first { Self::of_inverse(pos12) } else { Self::of(pos12) }
            .translated(terrain_origin)
    }

    #[inline]
    pub fn translated(self, displacement: DVec3) -> Self {
        Self { translation: self.translation + displacement, ..self }
    }

    /// `inner`, then this.
    pub fn after(&self, inner: &Self) -> Self {
        Self {
            rotation: self.rotation * inner.rotation,
            translation: self.point(inner.translation),
        }
    }

    pub fn inverse(&self) -> Self {
        Self { rotation: self.rotation.transpose(), translation: self.local_point(DVec3::ZERO) }
    }

    #[inline]
    pub fn point(&self, local: DVec3) -> DVec3 {
        self.rotation * local + self.translation
    }

    #[inline]
    pub fn local_point(&self, point: DVec3) -> DVec3 {
        self.local_vector(point - self.translation)
    }

    #[inline]
    pub fn local_vector(&self, vector: DVec3) -> DVec3 {
        self.rotation.mul_transpose_vec3(vector)
    }

    /// A box around a box of the shape's own space.
    pub fn bounds(&self, local: &WorldBox) -> WorldBox {
        WorldBox::around(self.point(local.center()), self.rotation.abs() * local.size() / 2.0)
    }
}
