//! A Rapier world on a terrain, spoken to in world metres.

use super::prelude::*;

pub struct Rig {
    pub terrain: Terrain,
    pub world: PhysicsWorld,
    pub ground: Box<dyn WorldCollider>,
}

impl Rig {
    pub fn new(terrain: &Terrain) -> Self {
        let ground = Box::new(HybridOctreeCollider::new(terrain));
        Self { terrain: terrain.clone(), world: PhysicsWorld::new(), ground }
    }

    pub fn local(&self, point: WorldPoint) -> Vector {
        narrow(point.0)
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
            self.ground.update(&mut self.world);
            self.world.step();
        }
    }

    pub fn position(&self, body: RigidBodyHandle) -> WorldPoint {
        wide(self.world.bodies[body].translation()).into()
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

    /// The push that would free it.
    pub fn push(&self, body: RigidBodyHandle) -> Option<DVec3> {
        self.ground.resolve_collision(&self.world.bodies[body], &self.world.colliders).map(wide)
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
