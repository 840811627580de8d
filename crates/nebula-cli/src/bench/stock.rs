//! Lets the scene runner stand bodies on colliders that were built ahead of time.

use nebula_physics::ColliderMetrics;
use nebula_physics::f32::rapier::prelude::*;
use nebula_physics::f32::{PhysicsError, RapierWorld, WorldCollider};
use nebula_voxel::{Terrain, WorldPoint};

pub struct Stock {
    terrain: Terrain,
    origin: WorldPoint,
    waiting: Vec<Collider>,
    handles: Vec<ColliderHandle>,
}

impl Stock {
    pub fn new(terrain: &Terrain, colliders: Vec<Collider>) -> Self {
        Self {
            terrain: terrain.clone(),
            origin: WorldPoint::default(),
            waiting: colliders,
            handles: Vec::new(),
        }
    }
}

impl WorldCollider for Stock {
    fn init(&mut self, world: &mut dyn RapierWorld) -> Result<(), PhysicsError> {
        let colliders = world.sets().colliders;
        self.handles.extend(
            std::mem::take(&mut self.waiting)
                .into_iter()
                .map(|collider| colliders.insert(collider)),
        );
        Ok(())
    }

    fn update(&mut self, world: &mut dyn RapierWorld) -> Result<(), PhysicsError> {
        self.init(world)
    }

    fn active_regions(&self) -> Vec<nebula_physics::regions::RegionId> {
        Vec::new()
    }

    fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    fn origin(&self) -> WorldPoint {
        self.origin
    }

    fn set_origin(&mut self, world: &mut dyn RapierWorld, origin: WorldPoint) {
        let (colliders, shift) = (world.sets().colliders, (self.origin - origin).as_vec3());
        for &handle in &self.handles {
            let collider = &mut colliders[handle];
            collider.set_translation(collider.translation() + shift);
        }
        self.origin = origin;
    }

    /// Stock colliders offer no such query.
    fn resolve_collision(&self, _: &RigidBody, _: &ColliderSet) -> Option<Vector> {
        None
    }

    fn metrics(&self) -> ColliderMetrics {
        ColliderMetrics {
            strategy_name: "stock",
            active_colliders: self.handles.len(),
            ..Default::default()
        }
    }

    fn colliders(&self) -> &[ColliderHandle] {
        &self.handles
    }

    fn detach(&mut self, world: &mut dyn RapierWorld) {
        let sets = world.sets();
        let removed = self.handles.drain(..).filter_map(|handle| {
            sets.colliders.remove(handle, sets.islands, sets.bodies, sets.soft_bodies, true)
        });
        self.waiting.extend(removed);
    }
}
