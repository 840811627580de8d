//! Steps a scene in Rapier.

use super::builders::{collider, rigid_body};
use super::driver::Driver;
use super::physics::rapier::prelude::*;
use super::physics::shapes::convert::{narrow, narrow_real, wide, wide_real, wide_rotation};
use super::physics::{self, ColliderSettings, PhysicsError, Stepper, WorldCollider};
use super::walker::Walker;
use crate::picture::{self, BodyHit};
use crate::{
    BodyState, CharacterState, Picture, RayState, Report, RunError, Scene, Simulation, Vehicle,
    VehicleState, report,
};
use nebula_voxel::{DVec3, Terrain, WorldBox, WorldPoint};
use web_time::Instant;

/// Nearer than this to Rapier's origin, in metres, f32 is as good as a scene needs.
const NEAR: f64 = 128.0;

/// A scene in a Rapier world.
pub struct Run<'a> {
    scene: &'a Scene,
    terrain: Terrain,
    world: PhysicsWorld,
    stepper: Stepper,
    bodies: Vec<RigidBodyHandle>,
    walkers: Vec<Walker<'a>>,
    drivers: Vec<Driver>,
    edits_done: usize,
    pushes_done: usize,
    step_us: Vec<f64>,
}

impl<'a> Run<'a> {
    /// A run on the strategy that the scene names.
    ///
    /// # Errors
    /// If that strategy cannot hold the scene's world.
    pub fn new(scene: &'a Scene) -> Result<Self, RunError> {
        Self::on_ground(scene, |terrain, settings| {
            physics::collider_for(terrain, &scene.physics, settings)
        })
    }

    /// A run on any ground.
    ///
    /// # Errors
    /// If `ground` gives one, or cannot hold the scene's world.
    pub fn on_ground(
        scene: &'a Scene,
        ground: impl FnOnce(
            &Terrain,
            ColliderSettings,
        ) -> Result<Box<dyn WorldCollider>, nebula_voxel::Error>,
    ) -> Result<Self, RunError> {
        let refused = |cause: PhysicsError| RunError { step: 0, cause: describe(&cause) };
        let (terrain, mut world) = (scene.terrain(), PhysicsWorld::new());
        let given = scene
            .bodies
            .iter()
            .map(|body| body.velocity)
            .chain(scene.pushes.iter().filter_map(|push| push.velocity));
        // Rapier would cut faster bodies down to its top speed.
        let top_speed = &mut world.integration_parameters.normalized_max_linear_velocity;
        if given.map(DVec3::length).any(|speed| speed > wide_real(*top_speed)) {
            *top_speed = Real::MAX;
        }

        world.integration_parameters.dt = narrow_real(scene.physics.timestep);
        let settings = ColliderSettings { origin: first_origin(scene), ..Default::default() };
        let ground = ground(&terrain, settings).map_err(PhysicsError::from);
        let stepper = ground
            .and_then(|ground| Stepper::on(&mut world, ground, scene.physics.gravity))
            .map_err(refused)?;
        // This lets queries find the ground before the first step.
        world.detect_collisions(&(), &());
        let bodies = scene
            .bodies
            .iter()
            .map(|body| world.insert(rigid_body(body, &stepper), collider(body)).0)
            .collect();
        let walkers = scene.characters.iter().map(|plan| Walker::new(plan, &mut world, &stepper));
        let walkers = walkers.collect::<Result<_, _>>().map_err(|cause| refused(cause.into()))?;
        let drivers =
            scene.vehicles.iter().map(|plan| Driver::new(plan, &mut world, &stepper)).collect();
        Ok(Self {
            scene,
            terrain,
            world,
            stepper,
            bodies,
            walkers,
            drivers,
            edits_done: 0,
            pushes_done: 0,
            step_us: Vec::new(),
        })
    }

    /// Makes the edits that come before a step, and returns whether there were any.
    fn edit(&mut self, step: usize) -> bool {
        let done = self.scene.apply_edits(&self.terrain, self.edits_done, step);
        std::mem::replace(&mut self.edits_done, done) < done
    }

    /// Brings the ground up to date for queries that come before the step.
    fn update(&mut self) -> Result<(), PhysicsError> {
        match self.stepper.ground_mut().update(&mut self.world) {
            // The step itself moves the origin.
            Err(PhysicsError::OutOfReach { .. }) => Ok(()),
            other => other,
        }
    }

    fn advance(&mut self, step: usize) -> Result<(), PhysicsError> {
        let has_queries = !(self.walkers.is_empty() && self.drivers.is_empty());
        if (self.edit(step) || step == 0) && has_queries {
            self.update()?;
        }
        self.walkers.iter_mut().for_each(|walker| walker.walk(&mut self.world, &self.stepper));
        self.drivers.iter_mut().for_each(|driver| driver.drive(&mut self.world, &self.stepper));
        self.stepper.step(&mut self.world).map(drop)
    }

    /// Rapier's world.
    pub fn world(&self) -> &PhysicsWorld {
        &self.world
    }

    /// What steps it.
    pub fn stepper(&self) -> &Stepper {
        &self.stepper
    }

    /// Both, to add things of your own. The scene's own bodies must stay.
    pub fn parts_mut(&mut self) -> (&mut PhysicsWorld, &mut Stepper) {
        (&mut self.world, &mut self.stepper)
    }

    /// Adds a vehicle after the scene's own, and returns its chassis.
    pub fn add_vehicle(&mut self, plan: &Vehicle) -> RigidBodyHandle {
        let driver = Driver::new(plan, &mut self.world, &self.stepper);
        let chassis = driver.body();
        self.drivers.push(driver);
        chassis
    }

    /// Sets the speed and heading that the driver of a chassis holds.
    pub fn aim_vehicle(&mut self, chassis: RigidBodyHandle, velocity: DVec3) {
        self.drivers
            .iter_mut()
            .filter(|driver| driver.body() == chassis)
            .for_each(|driver| driver.aim(velocity));
    }

    /// Removes a vehicle.
    pub fn remove_vehicle(&mut self, chassis: RigidBodyHandle) {
        self.drivers.retain(|driver| driver.body() != chassis);
        self.world.remove_body(chassis);
    }

    /// The wheels of all vehicles, which are not colliders: the pose and shape of each.
    pub fn wheels(&self) -> impl Iterator<Item = (Pose, SharedShape)> {
        self.drivers.iter().flat_map(|driver| {
            let chassis = *self.world.bodies[driver.body()].position();
            driver.wheels().map(move |(mount, wheel)| (chassis * mount, wheel))
        })
    }

    /// Asks for the push that would free each body, and returns how many need one.
    pub fn resolve_collisions(&self) -> usize {
        let pushes = self.bodies.iter().map(|&body| {
            self.stepper.ground().resolve_collision(&self.world.bodies[body], &self.world.colliders)
        });
        pushes.filter(|push| *push != Some(Vector::ZERO)).count()
    }

    fn cast(&self, ray: &crate::Ray) -> Option<RayState> {
        let exact = self.terrain.cast_ray(ray.origin, ray.direction, ray.max_distance);
        let (origin, direction) = (self.stepper.to_local(ray.origin), narrow(ray.direction));
        // Where f32 would move the ray, the terrain itself answers.
        if self.stepper.to_world(origin) != ray.origin || wide(direction) != ray.direction {
            return exact.map(|hit| RayState {
                distance: hit.distance,
                normal: hit.normal.to_array(),
                material: hit.material.0,
            });
        }
        let (reach, filter) =
            (narrow_real(ray.max_distance).min(Real::MAX), QueryFilter::only_fixed());
        let (_, hit) = self.world.cast_ray_and_get_normal(
            &Ray::new(origin, direction),
            reach,
            true,
            filter,
        )?;
        let normal = wide(hit.normal).to_array();
        Some(RayState {
            distance: wide_real(hit.time_of_impact),
            normal,
            material: exact?.material.0,
        })
    }
}

impl Simulation for Run<'_> {
    fn step(&mut self) -> Result<Option<usize>, RunError> {
        let step = self.step_us.len();
        if step >= self.scene.steps {
            return Ok(None);
        }
        for push in
            self.scene.pushes[self.pushes_done..].iter().take_while(|push| push.step <= step)
        {
            let body = &mut self.world.bodies[self.bodies[push.body]];
            push.velocity.inspect(|&velocity| body.set_linvel(narrow(velocity), true));
            push.spin.inspect(|&spin| body.set_angvel(narrow(spin), true));
            self.pushes_done += 1;
        }
        let start = Instant::now();
        self.advance(step).map_err(|cause| RunError { step, cause: describe(&cause) })?;
        self.step_us.push(start.elapsed().as_nanos() as f64 / 1e3);
        Ok(Some(step))
    }

    fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    fn bodies(&self) -> Vec<BodyState> {
        let state = |handle, body: &RigidBody| BodyState {
            position: self
                .stepper
                .position(&self.world.bodies, handle)
                .unwrap_or_default()
                .0
                .to_array(),
            rotation: crate::file::axis_times_angle(wide_rotation(*body.rotation())).to_array(),
            velocity: wide(body.linvel()).to_array(),
            spin: wide(body.angvel()).to_array(),
            sleeping: body.is_sleeping(),
        };
        self.bodies.iter().map(|&handle| state(handle, &self.world.bodies[handle])).collect()
    }

    fn characters(&self) -> Vec<CharacterState> {
        self.walkers.iter().map(|walker| walker.state(&self.world, &self.stepper)).collect()
    }

    fn vehicles(&self) -> Vec<VehicleState> {
        self.drivers.iter().map(|driver| driver.state(&self.world, &self.stepper)).collect()
    }

    fn finish(&mut self) -> Result<Report, RunError> {
        while self.step()?.is_some() {}
        let step = self.scene.steps;
        if self.edit(step) || step == 0 {
            self.update().map_err(|cause| RunError { step, cause: describe(&cause) })?;
        }
        let (bodies, characters, vehicles) = (self.bodies(), self.characters(), self.vehicles());
        Ok(Report {
            hash: report::digest(&bodies, &characters, &vehicles),
            bodies,
            characters,
            vehicles,
            rays: self.scene.rays.iter().map(|ray| self.cast(ray)).collect(),
            step_us: self.step_us.clone(),
            metrics: self.stepper.ground().metrics(),
        })
    }

    fn picture(&self) -> Picture {
        // A tree of the bodies alone, which is up to date even before the first step.
        let (mut parts, mut owners, mut bounds) = (Vec::new(), Vec::new(), Vec::new());
        let walkers = self.walkers.iter().map(Walker::body);
        let plain = self.bodies.iter().copied().chain(walkers).map(|body| (body, None));
        let driven = self.drivers.iter().map(|driver| (driver.body(), Some(driver)));
        for (index, (body, driver)) in plain.chain(driven).enumerate() {
            let (pose, shape) = (
                self.world.bodies[body].position(),
                self.world.colliders[self.world.bodies[body].colliders()[0]].shared_shape(),
            );
            match shape.as_compound() {
                Some(model) => parts.extend(
                    model.shapes().iter().map(|(inner, part)| (pose * inner, part.clone())),
                ),
                None => parts.push((*pose, shape.clone())),
            }
            let wheels = driver.into_iter().flat_map(Driver::wheels);
            parts.extend(wheels.map(|(mount, wheel)| (pose * mount, wheel)));
            owners.resize(parts.len(), index);
            let middle = self.stepper.position(&self.world.bodies, body).unwrap_or_default();
            bounds.push(WorldBox::around(
                middle,
                DVec3::splat(wide_real(shape.compute_local_bounding_sphere().radius)),
            ));
        }
        let all = (!parts.is_empty()).then(|| Compound::new(parts));
        let cast = |origin: WorldPoint, direction: DVec3, reach: f64| {
            let ray = Ray::new(self.stepper.to_local(origin), narrow(direction));
            let hit =
                all.as_ref()?.cast_local_ray_and_get_normal(&ray, narrow_real(reach), true)?;
            Some(BodyHit {
                body: owners[hit.subshape as usize],
                distance: wide_real(hit.time_of_impact),
                normal: wide(hit.normal),
            })
        };
        picture::draw(self.scene, &self.terrain, self.edits_done, &bounds, &cast)
    }
}

/// The library's own advice is for programs.
fn describe(error: &PhysicsError) -> String {
    let PhysicsError::OutOfReach { bodies } = error else { return error.to_string() };
    let numbers = Vec::from_iter(bodies.iter().map(|body| body.into_raw_parts().0));
    format!(
        "bodies {numbers:?} are too far from the others for f32; set precision = \"f64\" in [physics]"
    )
}

/// In f32, the middle of the bodies, unless the world's own origin is about as good.
fn first_origin(scene: &Scene) -> WorldPoint {
    let spread = scene.spread();
    let is_far = spread.center().abs().max_element() > NEAR.max(spread.size().max_element() / 4.0);
    let is_f32 = size_of::<Real>() == 4;
    if is_f32 && is_far && spread.center().is_finite() {
        spread.center().round().into()
    } else {
        WorldPoint::default()
    }
}
