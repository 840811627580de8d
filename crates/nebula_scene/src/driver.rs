//! Drives a scene's vehicles, on Rapier's ray-cast controller.

use super::physics::Stepper;
use super::physics::rapier::control::{DynamicRayCastVehicleController, WheelTuning};
use super::physics::rapier::prelude::*;
use super::physics::shapes::convert::{narrow_real, narrow_rotation, wide, wide_rotation};
use crate::{Vehicle, VehicleState};
use nebula_voxel::DVec3;

/// In kg.
const MASS: Real = 800.0;

/// The car's front is its +X. All lengths are in metres.
const CHASSIS_HALF_EXTENTS: Vector = Vector::new(1.8, 0.3, 0.7);
const WHEEL_RADIUS: Real = 0.5;
const WHEEL_HALF_WIDTH: Real = 0.15;
const SUSPENSION_LENGTH: Real = 0.4;

/// Where the suspension of each wheel hangs from. The first two steer.
const MOUNTS: [Vector; 4] = [
    Vector::new(1.3, -0.1, 0.85),
    Vector::new(1.3, -0.1, -0.85),
    Vector::new(-1.3, -0.1, 0.85),
    Vector::new(-1.3, -0.1, -0.85),
];

/// What the driver asks for each m/s that is lacking, in m/s².
const THROTTLE: f64 = 10.0;

/// The most that it asks for, as a share of gravity. Much more would lift the front wheels.
const MAX_THROTTLE: f64 = 0.6;

/// In radians.
const MAX_STEERING: f64 = 0.5;

pub(super) struct Driver {
    controller: DynamicRayCastVehicleController,
    /// Level, and carried along a planet's curve.
    velocity: DVec3,
    wheel: SharedShape,
}

impl Driver {
    pub fn new(plan: &Vehicle, world: &mut PhysicsWorld, stepper: &Stepper) -> Self {
        let grid = stepper.ground().terrain().grid();
        let pose =
            Pose::from_parts(stepper.to_local(plan.position), narrow_rotation(plan.rotation(grid)));
        let [x, y, z] = CHASSIS_HALF_EXTENTS.to_array();
        let body = RigidBodyBuilder::dynamic().pose(pose).can_sleep(false);
        let (chassis, _) = world.insert(body, ColliderBuilder::cuboid(x, y, z).mass(MASS));

        let mut controller = DynamicRayCastVehicleController::new(chassis);
        let tuning = WheelTuning {
            suspension_stiffness: 25.0,
            suspension_compression: 2.0,
            suspension_damping: 2.5,
            max_suspension_travel: SUSPENSION_LENGTH,
            max_suspension_force: 20_000.0,
            friction_slip: 2.0,
            ..WheelTuning::default()
        };
        for mount in MOUNTS {
            controller.add_wheel(
                mount,
                Vector::NEG_Y,
                Vector::Z,
                SUSPENSION_LENGTH,
                WHEEL_RADIUS,
                &tuning,
            );
        }
        let wheel = SharedShape::cylinder(WHEEL_HALF_WIDTH, WHEEL_RADIUS);
        Self { controller, velocity: plan.velocity.reject_from(grid.up(plan.position)), wheel }
    }

    /// Sets the speed and heading to hold.
    pub fn aim(&mut self, velocity: DVec3) {
        self.velocity = velocity;
    }

    pub fn body(&self) -> RigidBodyHandle {
        self.controller.chassis
    }

    pub fn state(&self, world: &PhysicsWorld, stepper: &Stepper) -> VehicleState {
        let position = stepper.position(&world.bodies, self.body()).unwrap_or_default();
        let velocity = wide(world.bodies[self.body()].linvel());
        VehicleState { position: position.0.to_array(), velocity: velocity.to_array() }
    }

    /// Each wheel's pose on the chassis, and its shape, for a picture.
    pub fn wheels(&self) -> impl Iterator<Item = (Pose, SharedShape)> {
        self.controller.wheels().iter().map(move |wheel| {
            let ray = wheel.raycast_info();
            let drop = if ray.is_in_contact { ray.suspension_length } else { SUSPENSION_LENGTH };
            let axle = Rotation::from_rotation_y(wheel.steering) * Vector::Z;
            let center = wheel.chassis_connection_point_cs - Vector::Y * drop;
            (
                Pose::from_parts(center, Rotation::from_rotation_arc(Vector::Y, axle)),
                self.wheel.clone(),
            )
        })
    }

    /// Steers toward the heading, opens the throttle for the speed, and lets the wheels act for one step.
    pub fn drive(&mut self, world: &mut PhysicsWorld, stepper: &Stepper) {
        let chassis = &world.bodies[self.body()];
        let up = stepper.ground().terrain().grid().up(stepper.to_world(chassis.translation()));
        let speed = self.velocity.length();
        let heading = self.velocity.reject_from(up).normalize_or_zero();
        self.velocity = heading * speed;

        let forward = wide_rotation(*chassis.rotation()) * DVec3::X;
        let steering = libm::atan2(forward.cross(heading).dot(up), forward.dot(heading));
        let steering = if speed > 0.0 { steering.clamp(-MAX_STEERING, MAX_STEERING) } else { 0.0 };
        let lacking = speed - wide(chassis.linvel()).dot(forward);
        let limit = MAX_THROTTLE * stepper.gravity().abs();
        let against_slope = stepper.gravity() * forward.dot(up);
        let acceleration = (THROTTLE * lacking + against_slope).clamp(-limit, limit);
        for (index, wheel) in self.controller.wheels_mut().iter_mut().enumerate() {
            wheel.engine_force = narrow_real(acceleration) * MASS / 4.0;
            wheel.steering = if index < 2 { narrow_real(steering) } else { 0.0 };
        }

        let PhysicsWorld {
            broad_phase,
            narrow_phase,
            bodies,
            colliders,
            integration_parameters,
            ..
        } = world;
        let filter = QueryFilter::new().exclude_rigid_body(self.body());
        let queries = broad_phase.as_query_pipeline_mut(
            narrow_phase.query_dispatcher(),
            bodies,
            colliders,
            filter,
        );
        self.controller.update_vehicle(integration_parameters.dt, queries);
    }
}
