//! The default strategy: contacts straight from the cells.

use super::range::{self, Watch};
use super::rapier::prelude::*;
use super::shapes::TerrainShape;
use super::shapes::convert::{narrow_box, narrow_real};
use super::{ColliderSettings, PhysicsError, RapierWorld, WorldCollider, dispatch, refresh};
use crate::ColliderMetrics;
use crate::metrics::Timings;
use nebula_voxel::{Revision, Terrain, WorldBox, WorldPoint};
use std::time::Instant;

/// Stores no geometry in Rapier. It reads the cells around each body and hands contacts to
/// Rapier's solver, so ground exists wherever a body is.
///
/// It puts its own query dispatcher in front of the world's, which goes on handling every other
/// pair. Resting bodies cost less if it goes into the world before any other collider.
#[derive(Debug)]
pub struct HybridOctreeCollider {
    shape: TerrainShape,
    settings: ColliderSettings,
    /// One for each surface; none while detached.
    handles: Vec<ColliderHandle>,
    /// Whether its colliders come before all others.
    is_first: bool,
    /// The edits up to here have woken their bodies.
    revision: Revision,
    watch: Watch,
    timings: Timings,
}

impl HybridOctreeCollider {
    /// The strategy for `terrain`, not yet in any world.
    pub fn new(terrain: &Terrain) -> Self {
        Self::with_settings(terrain, ColliderSettings::default())
    }

    /// As [`Self::new`], with an origin, collision groups or user data.
    pub fn with_settings(terrain: &Terrain, settings: ColliderSettings) -> Self {
        Self {
            shape: TerrainShape::new(terrain.clone(), settings.origin),
            settings,
            handles: Vec::new(),
            is_first: false,
            revision: terrain.revision(),
            watch: Watch::default(),
            timings: Timings::default(),
        }
    }

    fn reshape(&self, colliders: &mut ColliderSet) {
        let shape = if self.is_first { self.shape.first_in_pairs() } else { self.shape.clone() };
        for (&handle, (_, shape)) in self.handles.iter().zip(shape.by_surface()) {
            if let Some(collider) = colliders.get_mut(handle) {
                collider.set_shape(SharedShape::new(shape));
            }
        }
    }

    /// If the world has been replaced or emptied, as when a level restarts, the terrain must go in anew.
    fn forget_lost_colliders(&mut self, world: &mut dyn RapierWorld) {
        let (count, sets) = (self.handles.len(), world.sets());
        let shape = |handle| sets.colliders.get(handle)?.shape().as_shape::<TerrainShape>();
        // In a new world the same handle may be another terrain's. Only clones share a grid.
        let grid = self.shape.terrain().grid();
        let is_own = |shape: &TerrainShape| std::ptr::eq(shape.terrain().grid(), grid);
        self.handles.retain(|&handle| shape(handle).is_some_and(is_own));
        if self.handles.len() < count {
            self.detach(world);
        }
    }

    /// Where its colliders are. They are moved if the origin follows bodies on another terrain.
    fn pose(&self, colliders: &ColliderSet) -> Pose {
        let collider = self.handles.first().and_then(|&handle| colliders.get(handle));
        collider.map_or(Pose::IDENTITY, |collider| *collider.position())
    }
}

impl WorldCollider for HybridOctreeCollider {
    fn init(&mut self, world: &mut dyn RapierWorld) {
        if !self.handles.is_empty() {
            return;
        }
        let (start, sets) = (Instant::now(), world.sets());
        dispatch::install(sets.narrow_phase, &self.shape);
        self.revision = self.terrain().revision();
        for (surface, shape) in self.shape.by_surface() {
            let collider = self.settings.collider(SharedShape::new(shape));
            let collider = collider.friction(narrow_real(surface.friction));
            self.handles.push(
                sets.colliders.insert(collider.restitution(narrow_real(surface.restitution))),
            );
        }
        // Rapier orders each pair by index.
        if self
            .handles
            .iter()
            .all(|handle| (handle.into_raw_parts().0 as usize) < self.handles.len())
        {
            self.is_first = true;
            self.reshape(sets.colliders);
        }
        self.timings.init.add_since(start);
    }

    fn update(&mut self, world: &mut dyn RapierWorld) -> Result<(), PhysicsError> {
        self.forget_lost_colliders(world);
        self.init(world);
        let (start, mut sets, terrain) = (Instant::now(), world.sets(), self.shape.terrain());
        dispatch::install(sets.narrow_phase, &self.shape);
        let is_edited = self.revision != terrain.revision();
        if is_edited {
            let (mut changes, origin, pose) =
                (Vec::new(), self.origin().0, self.pose(sets.colliders));
            self.revision = terrain.changes_since(self.revision, |change: &WorldBox| {
                changes.push(narrow_box(&change.translated(-origin)).transform_by(&pose));
            });
            refresh::refresh(&mut sets, &changes);
        }
        let outcome = if self.watch.is_due(sets.bodies, is_edited || range::any_jumped(&sets)) {
            range::check(sets.bodies, self)
        } else {
            Ok(())
        };
        self.timings.steps += 1;
        self.timings.update.add_since(start);
        self.watch.note(outcome)
    }

    fn resolve_collision(&self, body: &RigidBody, colliders: &ColliderSet) -> Option<Vector> {
        let (start, pose) = (Instant::now(), self.pose(colliders));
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
            memory_bytes: self.terrain().cache_bytes() + self.shape.pair_bytes(),
            ..self.timings.metrics("hybrid")
        }
    }

    fn colliders(&self) -> &[ColliderHandle] {
        &self.handles
    }

    fn terrain(&self) -> &Terrain {
        self.shape.terrain()
    }

    fn origin(&self) -> WorldPoint {
        self.shape.origin()
    }

    fn set_origin(&mut self, world: &mut dyn RapierWorld, origin: WorldPoint) {
        self.shape = self.shape.with_origin(origin);
        self.reshape(world.sets().colliders);
    }

    fn detach(&mut self, world: &mut dyn RapierWorld) {
        self.is_first = false;
        let sets = world.sets();
        for handle in self.handles.drain(..) {
            sets.colliders.remove(handle, sets.islands, sets.bodies, sets.soft_bodies, true);
        }
    }
}
