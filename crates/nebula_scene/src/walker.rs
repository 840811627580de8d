//! Walks a scene's characters, with our controller or Rapier's.

use super::physics::rapier::control::{
    CharacterAutostep, CharacterLength, KinematicCharacterController,
};
use super::physics::rapier::prelude::*;
use super::physics::shapes::convert::{narrow, narrow_real};
use super::physics::{Character, Stepper, upright};
use crate::{CharacterState, Controller};
use nebula_voxel::DVec3;

/// How far Rapier's controller keeps from the ground, in metres.
const OFFSET: Real = 0.01;

pub(super) struct Walker<'a> {
    plan: &'a crate::Character,
    character: Character,
    /// Level, and carried along a planet's curve.
    velocity: DVec3,
    /// For Rapier's controller: the speed along up, and its own flag.
    rise: Real,
    is_grounded: bool,
}

impl<'a> Walker<'a> {
    pub fn new(
        plan: &'a crate::Character,
        world: &mut PhysicsWorld,
        stepper: &Stepper,
    ) -> Result<Self, nebula_voxel::Error> {
        let character = Character::new(world, stepper.to_local(plan.position), plan.settings)?;
        world.bodies[character.body()].set_position(stepper.upright(plan.position), true);
        let velocity =
            plan.velocity.reject_from(stepper.ground().terrain().grid().up(plan.position));
        Ok(Self { plan, character, velocity, rise: 0.0, is_grounded: false })
    }

    pub fn body(&self) -> RigidBodyHandle {
        self.character.body()
    }

    pub fn state(&self, world: &PhysicsWorld, stepper: &Stepper) -> CharacterState {
        let position = stepper.position(&world.bodies, self.body()).unwrap_or_default();
        CharacterState { position: position.0.to_array(), grounded: self.is_grounded }
    }

    pub fn walk(&mut self, world: &mut PhysicsWorld, stepper: &Stepper) {
        let up = stepper
            .ground()
            .terrain()
            .grid()
            .up(stepper.to_world(world.bodies[self.body()].translation()));
        self.velocity = self.velocity.reject_from(up).normalize_or_zero() * self.velocity.length();
        self.is_grounded = match self.plan.controller {
            Controller::Nebula => {
                self.character.walk(world, stepper, narrow(self.velocity));
                self.character.is_grounded()
            }
            Controller::Rapier => {
                self.walk_with_rapier(world, narrow_real(stepper.gravity()), narrow(up))
            }
        };
    }

    fn walk_with_rapier(&mut self, world: &mut PhysicsWorld, gravity: Real, up: Vector) -> bool {
        let length = |metres| CharacterLength::Absolute(narrow_real(metres));
        let settings = &self.plan.settings;
        let (max_height, min_width) = (length(settings.step_height), length(settings.radius));
        let controller = KinematicCharacterController {
            up,
            offset: CharacterLength::Absolute(OFFSET),
            autostep: Some(CharacterAutostep {
                max_height,
                min_width,
                include_dynamic_bodies: false,
            }),
            // Off the axes, rounding makes level ground a slope, and this controller would not walk down it.
            min_slope_slide_angle: if up == Vector::Y { 0.8 } else { -1.0 },
            snap_to_ground: Some(length(settings.radius)),
            ..Default::default()
        };
        let (step, pose) = (world.integration_parameters.dt, *world.bodies[self.body()].position());
        let (capsule, mut blows) =
            (world.colliders[self.character.collider()].shared_shape().clone(), Vec::new());
        self.rise += gravity * step;
        let PhysicsWorld { broad_phase, narrow_phase, bodies, colliders, .. } = world;
        let filter = QueryFilter::new().exclude_rigid_body(self.body());
        let mut queries = broad_phase.as_query_pipeline_mut(
            narrow_phase.query_dispatcher(),
            bodies,
            colliders,
            filter,
        );
        let motion = (narrow(self.velocity) + up * self.rise) * step;
        let moved =
            controller.move_shape(step, &queries.as_ref(), &*capsule, &pose, motion, |blow| {
                blows.push(blow)
            });
        let mass = narrow_real(settings.mass);
        controller.solve_character_collision_impulses(step, &mut queries, &*capsule, mass, &blows);
        if moved.grounded && moved.translation.dot(up) > self.rise * step / 2.0 {
            self.rise = 0.0;
        }
        let next =
            Pose::from_parts(pose.translation + moved.translation, upright(pose.rotation, up));
        bodies[self.body()].set_next_kinematic_position(next);
        moved.grounded
    }
}
