//! Lets the scene runner stand bodies on colliders that were built ahead of time.

use nebula_physics::ColliderMetrics;
use nebula_physics::f32::rapier::prelude::*;
use nebula_physics::f32::{RapierWorld, WorldCollider};

pub struct Stock {
    waiting: Vec<Collider>,
    handles: Vec<ColliderHandle>,
}

impl Stock {
    pub fn new(colliders: Vec<Collider>) -> Self {
        Self { waiting: colliders, handles: Vec::new() }
    }
}

impl WorldCollider for Stock {
    fn init(&mut self, world: &mut dyn RapierWorld) {
        let colliders = world.sets().colliders;
        self.handles.extend(
            std::mem::take(&mut self.waiting)
                .into_iter()
                .map(|collider| colliders.insert(collider)),
        );
    }

    fn update(&mut self, world: &mut dyn RapierWorld) {
        self.init(world);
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
