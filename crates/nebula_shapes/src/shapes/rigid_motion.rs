//! Motion at a steady velocity and spin, in f64.

use super::convert::{wide, wide_real};
use super::parry::math::Real;
use super::parry::query::NonlinearRigidMotion;
use super::placement::Placement;
use nebula_voxel::glam::DQuat;
use nebula_voxel::{DVec3, WorldBox};

#[derive(Clone, Copy)]
pub(super) struct RigidMotion {
    /// Where the shape is at time 0.
    pub start: Placement,
    /// Where the point that it turns about is at time 0.
    pub pivot: DVec3,
    pub velocity: DVec3,
    pub spin: DVec3,
}

impl RigidMotion {
    /// Parry's motion, with its clock set to 0 at `start_time`.
    pub fn new(motion: &NonlinearRigidMotion, start_time: Real) -> Self {
        let start = Placement::of(&motion.start);
        let pivot = start.point(wide(motion.local_center));
        let motion =
            Self { start, pivot, velocity: wide(motion.linvel), spin: wide(motion.angvel) };
        if start_time == 0.0 {
            return motion;
        }
        let elapsed = motion.at(wide_real(start_time));
        Self { start: elapsed.after(&start), pivot: elapsed.point(pivot), ..motion }
    }

    /// The same motion in another space.
    pub fn seen_through(&self, change: &Placement) -> Self {
        Self {
            start: change.after(&self.start),
            pivot: change.point(self.pivot),
            velocity: change.rotation * self.velocity,
            spin: change.rotation * self.spin,
        }
    }

    /// Takes a point from where it is at time 0 to where it is at `time`.
    pub fn at(&self, time: f64) -> Placement {
        let (axis, angle) = (self.spin * time).normalize_and_length();
        if angle == 0.0 {
            return Placement::default().translated(self.velocity * time);
        }
        let (sin, cos) = libm::sincos(angle / 2.0);
        let turn = Placement::new(DQuat::from_vec4((axis * sin).extend(cos)), DVec3::ZERO);
        turn.translated(self.pivot - turn.point(self.pivot) + self.velocity * time)
    }

    /// A bound on the speed that this motion's spin adds to `other`, which starts within `bounds`,
    /// when it is seen from here.
    pub fn drift_of(&self, other: &Self, bounds: &WorldBox, duration: f64) -> f64 {
        if self.spin == DVec3::ZERO {
            return 0.0;
        }
        let reach = bounds.center().distance(other.pivot) + bounds.size().length();
        let speed = (other.velocity - self.velocity).length() + other.spin.length() * reach;
        self.spin.length() * (other.pivot.distance(self.pivot) + reach + 2.0 * speed * duration)
    }
}
