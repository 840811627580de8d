//! The default strategy: contacts straight from the cells.

use super::rapier::prelude::*;
use super::shapes::TerrainShape;
use super::shapes::convert::{narrow_box, narrow_real};
use super::{ColliderSettings, RapierWorld, WorldCollider, dispatch, refresh};
use crate::ColliderMetrics;
use crate::metrics::Timings;
use nebula_voxel::{Revision, Terrain, WorldBox, WorldPoint};
use std::time::Instant;

/// Stores no geometry in Rapier. It reads the cells around each body and hands contacts to
/// Rapier's solver, so ground exists wherever a body is.
///
/// It puts its own query dispatcher in front of the world's, which goes on handling every other
/// pair.
#[derive(Debug)]
pub struct HybridOctreeCollider {
    shape: TerrainShape,
    settings: ColliderSettings,
    /// One for each surface; none while detached.
    handles: Vec<ColliderHandle>,
    /// The edits up to here have woken their bodies.
    revision: Revision,
    timings: Timings,
}

impl HybridOctreeCollider {
    /// The strategy for `terrain`, not yet in any world.
    pub fn new(terrain: &Terrain) -> Self {
        Self::with_settings(terrain, ColliderSettings::default())
    }

    /// As [`Self::new`], with a pose, collision groups or user data.
    pub fn with_settings(terrain: &Terrain, settings: ColliderSettings) -> Self {
        Self {
            shape: TerrainShape::new(terrain.clone(), WorldPoint::default()),
            settings,
            handles: Vec::new(),
            revision: terrain.revision(),
            timings: Timings::default(),
        }
    }
}

impl WorldCollider for HybridOctreeCollider {
    fn init(&mut self, world: &mut dyn RapierWorld) {
        if !self.handles.is_empty() {
            return;
        }
        let (start, sets, terrain) = (Instant::now(), world.sets(), self.shape.terrain());
        dispatch::install(sets.narrow_phase, &self.shape);
        self.revision = terrain.revision();
        for (surface, shape) in self.shape.for_rapier() {
            let collider = self.settings.collider(SharedShape::new(shape));
            let collider = collider.friction(narrow_real(surface.friction));
            self.handles.push(
                sets.colliders.insert(collider.restitution(narrow_real(surface.restitution))),
            );
        }
        self.timings.init.add_since(start);
    }

    fn update(&mut self, world: &mut dyn RapierWorld) {
        self.init(world);
        let (start, mut sets, terrain) = (Instant::now(), world.sets(), self.shape.terrain());
        dispatch::install(sets.narrow_phase, &self.shape);
        if self.revision != terrain.revision() {
            let (mut changes, origin) = (Vec::new(), self.shape.origin().0);
            self.revision = terrain.changes_since(self.revision, |change: &WorldBox| {
                changes.push(
                    narrow_box(&change.translated(-origin)).transform_by(&self.settings.pose),
                );
            });
            refresh::refresh(&mut sets, &changes);
        }
        self.timings.steps += 1;
        self.timings.update.add_since(start);
    }

    fn resolve_collision(&self, body: &RigidBody, colliders: &ColliderSet) -> Option<Vector> {
        let (start, pose) = (Instant::now(), self.settings.pose);
        let solids = body.colliders().iter().filter_map(|&handle| colliders.get(handle)).filter(
            |collider| {
                collider.is_enabled()
                    && !collider.is_sensor()
                    && collider.collision_groups().test(self.settings.collision_groups)
            },
        );
        let place = pose.inv_mul(body.position());
        let shapes = solids.map(|collider| {
            (place * collider.position_wrt_parent().copied().unwrap_or_default(), collider.shape())
        });
        let push = self.shape.push_out(shapes).map(|push| pose.rotation * push);
        self.timings.resolve.add_since(start);
        push
    }

    fn metrics(&self) -> ColliderMetrics {
        ColliderMetrics {
            active_colliders: self.handles.len(),
            memory_bytes: self.shape.terrain().cache_bytes() + self.shape.pair_bytes(),
            ..self.timings.metrics("hybrid")
        }
    }

    fn colliders(&self) -> &[ColliderHandle] {
        &self.handles
    }

    fn detach(&mut self, world: &mut dyn RapierWorld) {
        let sets = world.sets();
        for handle in self.handles.drain(..) {
            sets.colliders.remove(handle, sets.islands, sets.bodies, sets.soft_bodies, true);
        }
    }
}
