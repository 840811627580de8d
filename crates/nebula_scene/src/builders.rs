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
    ColliderBuilder::new(shape(&body.form))
        .friction(narrow_real(body.friction))
        .restitution(narrow_real(body.restitution))
}

pub(crate) fn shape(form: &Form) -> SharedShape {
    let real = narrow_real;
    match *form {
        Form::Cuboid { half_extents: half } => {
            SharedShape::cuboid(real(half.x), real(half.y), real(half.z))
        }
        Form::Model(ref model) => super::model_shape(model),
        Form::Ball { radius } => SharedShape::ball(real(radius)),
        Form::Capsule { half_height, radius } => {
            SharedShape::capsule_y(real(half_height), real(radius))
        }
        Form::Cylinder { half_height, radius } => {
            SharedShape::cylinder(real(half_height), real(radius))
        }
        Form::Cone { half_height, radius } => SharedShape::cone(real(half_height), real(radius)),
    }
}
