//! A scene's bodies as Rapier's.

use super::physics::Stepper;
use super::physics::rapier::prelude::*;
use super::physics::shapes::convert::{narrow, narrow_real, narrow_rotation};
use crate::Form;

pub(super) fn rigid_body(body: &crate::Body, stepper: &Stepper) -> RigidBodyBuilder {
    let locked =
        if body.lock_rotations { LockedAxes::ROTATION_LOCKED } else { LockedAxes::empty() };
    RigidBodyBuilder::dynamic()
        .pose(Pose::from_parts(stepper.to_local(body.position), narrow_rotation(body.rotation)))
        .linvel(narrow(body.velocity))
        .angvel(narrow(body.spin))
        .angular_damping(narrow_real(body.angular_damping))
        .can_sleep(body.can_sleep)
        .locked_axes(locked)
}

pub(super) fn collider(body: &crate::Body) -> ColliderBuilder {
    let real = narrow_real;
    let builder = match body.form {
        Form::Cuboid { half_extents: half } => {
            ColliderBuilder::cuboid(real(half.x), real(half.y), real(half.z))
        }
        Form::Model(ref model) => ColliderBuilder::new(super::model_shape(model)),
        Form::Ball { radius } => ColliderBuilder::ball(real(radius)),
        Form::Capsule { half_height, radius } => {
            ColliderBuilder::capsule_y(real(half_height), real(radius))
        }
        Form::Cylinder { half_height, radius } => {
            ColliderBuilder::cylinder(real(half_height), real(radius))
        }
        Form::Cone { half_height, radius } => {
            ColliderBuilder::cone(real(half_height), real(radius))
        }
    };
    builder.friction(real(body.friction)).restitution(real(body.restitution))
}
