//! Steps a scene in Rapier.

use super::physics::rapier::prelude::*;
use super::physics::shapes::convert::{
    narrow, narrow_real, narrow_rotation, wide, wide_real, wide_rotation,
};
use super::physics::{self, WorldCollider};
use crate::picture::{self, BodyHit};
use crate::{BodyState, Form, Picture, RayState, Report, Scene, Simulation, report};
use nebula_voxel::{DVec3, Terrain, WorldPoint};
use std::time::Instant;

/// A scene in a Rapier world.
pub struct Run<'a> {
    scene: &'a Scene,
    terrain: Terrain,
    world: PhysicsWorld,
    ground: Box<dyn WorldCollider>,
    bodies: Vec<RigidBodyHandle>,
    edits_done: usize,
    pushes_done: usize,
    step_us: Vec<f64>,
}

impl<'a> Run<'a> {
    /// A run on the strategy that the scene names.
    pub fn new(scene: &'a Scene) -> Self {
        Self::on_ground(scene, |terrain| physics::collider_for(terrain, &scene.physics))
    }

    /// A run on any ground.
    pub fn on_ground(
        scene: &'a Scene,
        ground: impl FnOnce(&Terrain) -> Box<dyn WorldCollider>,
    ) -> Self {
        let (terrain, mut world) = (scene.terrain(), PhysicsWorld::new());
        world.gravity = Vector::Y * narrow_real(scene.physics.gravity);
        world.integration_parameters.dt = narrow_real(scene.physics.timestep);
        let mut ground = ground(&terrain);
        ground.init(&mut world);
        // This lets queries find the ground before the first step.
        world.detect_collisions(&(), &());
        let bodies = scene
            .bodies
            .iter()
            .map(|body| world.insert(rigid_body(body), collider(body)).0)
            .collect();
        Self {
            scene,
            terrain,
            world,
            ground,
            bodies,
            edits_done: 0,
            pushes_done: 0,
            step_us: Vec::new(),
        }
    }

    /// Asks for the push that would free each body, and returns how many need one.
    pub fn resolve_collisions(&self) -> usize {
        let pushes = self.bodies.iter().map(|&body| {
            self.ground.resolve_collision(&self.world.bodies[body], &self.world.colliders)
        });
        pushes.filter(|push| *push != Some(Vector::ZERO)).count()
    }

    fn cast(&self, ray: &crate::Ray) -> Option<RayState> {
        let (origin, direction) = (narrow(ray.origin.0), narrow(ray.direction));
        let (reach, filter) =
            (narrow_real(ray.max_distance).min(Real::MAX), QueryFilter::only_fixed());
        let (_, hit) = self.world.cast_ray_and_get_normal(
            &Ray::new(origin, direction),
            reach,
            true,
            filter,
        )?;
        let cell = self.terrain.cast_ray(wide(origin), wide(direction), f64::INFINITY)?;
        let normal = wide(hit.normal).to_array();
        Some(RayState {
            distance: wide_real(hit.time_of_impact),
            normal,
            material: cell.material.0,
        })
    }
}

impl Simulation for Run<'_> {
    fn step(&mut self) -> Option<usize> {
        let step = Some(self.step_us.len()).filter(|&step| step < self.scene.steps)?;
        for push in
            self.scene.pushes[self.pushes_done..].iter().take_while(|push| push.step <= step)
        {
            let body = &mut self.world.bodies[self.bodies[push.body]];
            push.velocity.inspect(|&velocity| body.set_linvel(narrow(velocity), true));
            push.spin.inspect(|&spin| body.set_angvel(narrow(spin), true));
            self.pushes_done += 1;
        }
        let start = Instant::now();
        self.edits_done = self.scene.apply_edits(&self.terrain, self.edits_done, step);
        self.ground.update(&mut self.world);
        self.world.step();
        self.step_us.push(start.elapsed().as_nanos() as f64 / 1e3);
        Some(step)
    }

    fn bodies(&self) -> Vec<BodyState> {
        let state = |body: &RigidBody| BodyState {
            position: wide(body.translation()).to_array(),
            rotation: crate::file::axis_times_angle(wide_rotation(*body.rotation())).to_array(),
            velocity: wide(body.linvel()).to_array(),
            spin: wide(body.angvel()).to_array(),
            sleeping: body.is_sleeping(),
        };
        self.bodies.iter().map(|&handle| state(&self.world.bodies[handle])).collect()
    }

    fn finish(&mut self) -> Report {
        while self.step().is_some() {}
        self.edits_done = self.scene.apply_edits(&self.terrain, self.edits_done, self.scene.steps);
        let bodies = self.bodies();
        Report {
            hash: report::digest(&bodies),
            bodies,
            rays: self.scene.rays.iter().map(|ray| self.cast(ray)).collect(),
            step_us: self.step_us.clone(),
            metrics: self.ground.metrics(),
        }
    }

    fn picture(&self) -> Picture {
        // A tree of the bodies alone, which is up to date even before the first step.
        let colliders = self
            .bodies
            .iter()
            .map(|&body| &self.world.colliders[self.world.bodies[body].colliders()[0]]);
        let parts = Vec::from_iter(
            colliders.map(|collider| (*collider.position(), collider.shared_shape().clone())),
        );
        let all = (!parts.is_empty()).then(|| Compound::new(parts));
        let cast = |origin: WorldPoint, direction: DVec3, reach: f64| {
            let ray = Ray::new(narrow(origin.0), narrow(direction));
            let hit =
                all.as_ref()?.cast_local_ray_and_get_normal(&ray, narrow_real(reach), true)?;
            Some(BodyHit {
                body: hit.subshape as usize,
                distance: wide_real(hit.time_of_impact),
                normal: wide(hit.normal),
            })
        };
        picture::draw(self.scene, &self.terrain, self.edits_done, &self.bodies(), &cast)
    }
}

fn rigid_body(body: &crate::Body) -> RigidBodyBuilder {
    let locked =
        if body.lock_rotations { LockedAxes::ROTATION_LOCKED } else { LockedAxes::empty() };
    RigidBodyBuilder::dynamic()
        .pose(Pose::from_parts(narrow(body.position.0), narrow_rotation(body.rotation)))
        .linvel(narrow(body.velocity))
        .angvel(narrow(body.spin))
        .angular_damping(narrow_real(body.angular_damping))
        .can_sleep(body.can_sleep)
        .locked_axes(locked)
}

fn collider(body: &crate::Body) -> ColliderBuilder {
    let real = narrow_real;
    let builder = match body.form {
        Form::Cuboid { half_extents: half } => {
            ColliderBuilder::cuboid(real(half.x), real(half.y), real(half.z))
        }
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
