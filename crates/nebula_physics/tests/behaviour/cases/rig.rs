//! A Rapier world on a terrain, spoken to in world metres.

use super::physics::{ColliderSettings, collider_for};
use super::prelude::*;
use nebula_physics::PhysicsConfig;

pub struct Rig {
    pub terrain: Terrain,
    pub world: PhysicsWorld,
    pub stepper: Stepper,
}

impl Rig {
    /// In f32 on a planet, the origin starts at the site.
    pub fn new(site: &Site, terrain: &Terrain) -> Self {
        let is_far = site.grid.is_planet() && size_of::<Real>() == 4;
        let origin = if is_far { site.point([0.0; 3]) } else { WorldPoint::default() };
        let mut world = PhysicsWorld::new();
        let config =
            PhysicsConfig { world_collision_strategy: site.strategy, ..Default::default() };
        let ground =
            collider_for(terrain, &config, ColliderSettings { origin, ..Default::default() });
        let mut stepper = Stepper::on(&mut world, ground.unwrap(), -9.81).unwrap();
        // On about half of the sites the terrain joins after the bodies, and is second in its pairs.
        if site.strategy != Strategy::Monolithic
            && site.point([0.0; 3]).0.dot(DVec3::new(1.0, 0.7, 0.2)) < 0.0
        {
            stepper.ground_mut().detach(&mut world);
        }
        Self { terrain: terrain.clone(), world, stepper }
    }

    pub fn local(&self, point: WorldPoint) -> Vector {
        self.stepper.to_local(point)
    }

    pub fn add(
        &mut self,
        body: RigidBodyBuilder,
        collider: ColliderBuilder,
        (position, rotation): (WorldPoint, DQuat),
    ) -> RigidBodyHandle {
        let pose = Pose::from_parts(self.local(position), narrow_rotation(rotation));
        self.world.insert(body.pose(pose), collider).0
    }

    /// Adds a body at rest, upright, `height` metres over the floor.
    pub fn place(
        &mut self,
        site: &Site,
        collider: ColliderBuilder,
        at: [f64; 2],
        height: f64,
    ) -> RigidBodyHandle {
        self.add(RigidBodyBuilder::dynamic(), collider, (site.over(at, height), site.frame(at)))
    }

    pub fn step(&mut self, steps: usize) {
        for _ in 0..steps {
            self.stepper.step(&mut self.world).unwrap();
        }
    }

    /// One step, after which a body with locked rotation is stood upright again.
    pub fn step_upright(&mut self, body: RigidBodyHandle) {
        self.step(1);
        let (up, body) =
            (self.terrain.grid().up(self.position(body)), &mut self.world.bodies[body]);
        let rotation = wide_rotation(*body.rotation()).normalize();
        // `from_rotation_arc` takes so small a turn for none.
        let upright = DQuat::from_scaled_axis((rotation * DVec3::Y).cross(up)) * rotation;
        body.set_rotation(narrow_rotation(upright), true);
    }

    pub fn position(&self, body: RigidBodyHandle) -> WorldPoint {
        self.stepper.position(&self.world.bodies, body).unwrap()
    }

    pub fn velocity(&self, body: RigidBodyHandle) -> DVec3 {
        wide(self.world.bodies[body].linvel())
    }

    /// Its speed away from the ground.
    pub fn climb(&self, body: RigidBodyHandle) -> f64 {
        self.velocity(body).dot(self.terrain.grid().up(self.position(body)))
    }

    pub fn sleeps(&self, body: RigidBodyHandle) -> bool {
        self.world.bodies[body].is_sleeping()
    }

    /// Its deepest overlap with the ground.
    pub fn depth(&self, body: RigidBodyHandle) -> f64 {
        let [ground, body] =
            [self.stepper.ground().colliders()[0], self.world.bodies[body].colliders()[0]]
                .map(|handle| &self.world.colliders[handle]);
        let pose = ground.position().inv_mul(body.position());
        let contact = self.world.narrow_phase.query_dispatcher().contact(
            &pose,
            ground.shape(),
            body.shape(),
            0.0,
        );
        contact.unwrap().map_or(0.0, |contact| -wide_real(contact.dist))
    }

    /// The push that would free it.
    pub fn push(&self, body: RigidBodyHandle) -> Option<DVec3> {
        self.stepper
            .ground()
            .resolve_collision(&self.world.bodies[body], &self.world.colliders)
            .map(wide)
    }
}

pub fn cuboid(half_extents: [f64; 3]) -> ColliderBuilder {
    let [x, y, z] = half_extents.map(narrow_real);
    ColliderBuilder::cuboid(x, y, z)
}

pub fn ball(radius: f64) -> ColliderBuilder {
    ColliderBuilder::ball(narrow_real(radius))
}

/// A box, a ball or a capsule, `2 * half` tall.
pub fn usual_shape(kind: usize, half: f64) -> ColliderBuilder {
    match kind % 3 {
        0 => cuboid([half; 3]),
        1 => ball(half),
        _ => ColliderBuilder::capsule_y(narrow_real(0.4 * half), narrow_real(0.6 * half)),
    }
}

pub fn frictionless(collider: ColliderBuilder) -> ColliderBuilder {
    collider.friction(0.0).friction_combine_rule(CoefficientCombineRule::Min)
}

pub fn moving(velocity: DVec3) -> RigidBodyBuilder {
    RigidBodyBuilder::dynamic().linvel(narrow(velocity)).can_sleep(false)
}
