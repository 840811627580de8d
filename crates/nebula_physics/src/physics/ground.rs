//! What the four strategies share: going into a world, following edits, and leaving again.

use super::areas::Areas;
use super::buried::{push_out, unbury_edited};
use super::frame::Frame;
use super::meshes::{Meshes, Stage};
use super::range::{self, Watch};
use super::rapier::prelude::*;
use super::rescuer::Rescuer;
use super::shapes::TerrainShape;
use super::shapes::convert::wide_real;
use super::{
    ColliderSettings, PhysicsError, RapierSets, RapierWorld, WorldCollider, dispatch, refresh,
};
use crate::metrics::Timings;
use crate::{ColliderMetrics, Strategy};
use nebula_shapes::regions::RegionId;
use nebula_voxel::{DVec3, Snapshot, Terrain, WorldBox, WorldPoint};
use std::sync::atomic::{AtomicU32, Ordering};
use web_time::Instant;

/// A terrain in a Rapier world, on the [`Strategy`] that has the number `S`. Each has an alias, such
/// as [`HybridOctreeCollider`](super::HybridOctreeCollider).
pub struct StrategyCollider<const S: usize> {
    shape: TerrainShape,
    settings: ColliderSettings,
    /// First the root, which stands for the whole terrain, and then areas and meshes. None while detached.
    handles: Vec<ColliderHandle>,
    /// The radius of the disabled ball that is the root where only stock shapes may be used. It tells
    /// this terrain's from another's, even after a snapshot has been restored.
    mark: Real,
    meshes: Meshes,
    /// For `hybrid`, if the materials have several surfaces.
    areas: Option<Areas>,
    rescuer: Rescuer,
    /// Whether its root comes before all other colliders.
    is_first: bool,
    /// The edits up to here have woken their bodies.
    seen: Snapshot,
    /// How many failed reads of a saved world it has told of.
    failed_reads: usize,
    watch: Watch,
    timings: Timings,
}

impl<const S: usize> StrategyCollider<S> {
    const STRATEGY: Strategy = Strategy::ALL[S];

    pub(super) fn with_meshes(
        terrain: &Terrain,
        settings: ColliderSettings,
        meshes: Meshes,
    ) -> Self {
        static MARKS: AtomicU32 = AtomicU32::new(0);
        let shape = TerrainShape::new(terrain.clone(), settings.origin);
        Self {
            areas: if Self::STRATEGY == Strategy::Hybrid { Areas::new(&shape) } else { None },
            rescuer: Rescuer::default(),
            shape,
            settings,
            handles: Vec::new(),
            mark: 1.0 + Real::from(MARKS.fetch_add(1, Ordering::Relaxed) as u16),
            meshes,
            is_first: false,
            seen: terrain.snapshot(),
            failed_reads: 0,
            watch: Watch::default(),
            timings: Timings::default(),
        }
    }

    fn root_shape(&self) -> SharedShape {
        match Self::STRATEGY {
            Strategy::Hybrid if self.is_first => SharedShape::new(self.shape.first_in_pairs()),
            Strategy::Hybrid => SharedShape::new(self.shape.clone()),
            Strategy::Composite => SharedShape::new(self.shape.for_rays_and_points()),
            Strategy::Chunked | Strategy::Monolithic => SharedShape::ball(self.mark),
        }
    }

    fn has_lazy_root() -> bool {
        matches!(Self::STRATEGY, Strategy::Hybrid | Strategy::Composite)
    }

    fn reshape_root(&self, colliders: &mut ColliderSet) {
        if let Some(root) = self.handles.first().and_then(|&root| colliders.get_mut(root)) {
            root.set_shape(self.root_shape());
        }
    }

    fn frame(&self, colliders: &ColliderSet) -> Frame {
        Frame::new(self.origin(), &self.handles, colliders)
    }

    /// If the world has been replaced or emptied, as when a level restarts, the terrain must go in anew.
    fn forget_lost_colliders(&mut self, sets: &mut RapierSets) {
        // In a new world the same handle may be another terrain's.
        let is_root = |collider: &Collider| match collider.shape().as_shape::<TerrainShape>() {
            Some(shape) => shape.terrain().is_same(self.terrain()),
            None => {
                !collider.is_enabled()
                    && collider.shape().as_ball().is_some_and(|ball| ball.radius == self.mark)
            }
        };
        let Some((&root, others)) = self.handles.split_first() else { return };
        if !sets.colliders.get(root).is_some_and(is_root) {
            self.handles.clear();
        } else if others.iter().all(|&handle| sets.colliders.contains(handle)) {
            return;
        }
        self.detach(sets);
    }

    /// Frees buried bodies, and loads what the strategy keeps around bodies. `touched` are the colliders
    /// that edits have come near.
    fn follow_bodies(
        &mut self,
        sets: &mut RapierSets,
        touched: &[ColliderHandle],
    ) -> Result<(), PhysicsError> {
        let stage = &mut Stage {
            frame: self.frame(sets.colliders),
            sets,
            shape: &self.shape,
            settings: &self.settings,
            handles: &mut self.handles,
        };
        if Self::STRATEGY == Strategy::Hybrid {
            self.rescuer.update(stage, touched);
        } else {
            touched.iter().for_each(|&handle| unbury_edited(stage, handle));
        }
        if let Some(areas) = &mut self.areas {
            areas.update(stage);
        }
        self.meshes.update(stage, touched)
    }

    /// The colliders that edits since the last call have come near.
    fn touched(&mut self, sets: &RapierSets) -> Vec<ColliderHandle> {
        let terrain = self.shape.terrain();
        if self.seen.revision() == terrain.revision() {
            return Vec::new();
        }
        let before = std::mem::replace(&mut self.seen, terrain.snapshot());
        let mut changes = Vec::new();
        terrain.changes_since(before.revision(), |change| changes.push(*change));
        refresh::affected_by(sets, &self.frame(sets.colliders), [&before, &self.seen], &changes)
    }
}

/// Has the saved edits that moving bodies are heading for read on another thread.
fn read_ahead(sets: &RapierSets, terrain: &Terrain, frame: &Frame, step: u64) {
    /// Steps between two looks at one body, and the seconds of its motion that each covers.
    const PERIOD: usize = 32;
    const LOOK_AHEAD: f64 = 1.5;
    for handle in sets.islands.active_bodies().skip(step as usize % PERIOD).step_by(PERIOD) {
        let Some(body) = sets.bodies.get(handle) else { continue };
        let reach = DVec3::splat(wide_real(body.mass_properties().max_extent()));
        let around = WorldBox::around(frame.world_point(body.translation()), reach);
        terrain.prefetch(&around.swept(frame.world_vector(body.linvel()) * LOOK_AHEAD));
    }
}

impl<const S: usize> std::fmt::Debug for StrategyCollider<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct(Self::STRATEGY.name());
        fields.field("terrain", self.terrain()).field("settings", &self.settings);
        fields.finish_non_exhaustive()
    }
}

impl<const S: usize> WorldCollider for StrategyCollider<S> {
    fn init(&mut self, world: &mut dyn RapierWorld) -> Result<(), PhysicsError> {
        if !self.handles.is_empty() {
            return Ok(());
        }
        let (start, mut sets) = (Instant::now(), world.sets());
        if Self::STRATEGY == Strategy::Hybrid {
            dispatch::install(sets.narrow_phase, &self.shape);
        }
        self.seen = self.terrain().snapshot();
        let root =
            self.settings.collider(self.root_shape(), self.terrain().materials().surfaces()[0]);
        let root = sets.colliders.insert(root.enabled(Self::has_lazy_root()));
        self.handles.push(root);
        // Rapier orders each pair by index.
        self.is_first = root.into_raw_parts().0 == 0;
        self.reshape_root(sets.colliders);
        let outcome = self.follow_bodies(&mut sets, &[]);
        self.timings.init.add_since(start);
        outcome
    }

    fn update(&mut self, world: &mut dyn RapierWorld) -> Result<(), PhysicsError> {
        let (start, mut sets) = (Instant::now(), world.sets());
        self.forget_lost_colliders(&mut sets);
        let start = if self.handles.is_empty() {
            self.init(&mut sets).map(|()| Instant::now())?
        } else {
            start
        };
        if Self::STRATEGY == Strategy::Hybrid {
            dispatch::install(sets.narrow_phase, &self.shape);
        }
        // Another terrain's `Stepper` may have moved the origin.
        let origin = self.frame(sets.colliders).origin;
        if origin != self.origin() {
            self.shape = self.shape.with_origin(origin);
        }
        let touched = self.touched(&sets);
        touched.iter().for_each(|&handle| refresh::refresh(&mut sets, handle));
        let meshes = self.follow_bodies(&mut sets, &touched);
        read_ahead(&sets, self.terrain(), &self.frame(sets.colliders), self.timings.steps);
        let is_due = self.watch.is_due(sets.bodies, range::any_jumped(&sets));
        let reach = if is_due { range::check(sets.bodies, self) } else { Ok(()) };
        self.timings.steps += 1;
        self.timings.update.add_since(start);
        let length_unit = sets.integration_parameters.length_unit;
        if length_unit != 1.0 {
            return Err(PhysicsError::LengthUnit(length_unit));
        }
        meshes.and(self.watch.note(reach))?;
        if self.shape.take_untestable() {
            return Err(PhysicsError::TooLargeToTest);
        }
        Ok(self.shape.terrain().check_reads(&mut self.failed_reads)?)
    }

    fn resolve_collision(&self, body: &RigidBody, colliders: &ColliderSet) -> Option<Vector> {
        let (start, frame) = (Instant::now(), self.frame(colliders));
        let push = push_out(&self.shape, &frame, &self.settings, body, colliders);
        self.timings.resolve.add_since(start);
        push
    }

    fn metrics(&self) -> ColliderMetrics {
        let mut metrics = ColliderMetrics {
            active_colliders: usize::from(Self::has_lazy_root() && !self.handles.is_empty())
                + self.areas.as_ref().map_or(0, Areas::len),
            memory_bytes: self.terrain().cache_bytes()
                + self.shape.pair_bytes()
                + self.shape.areas().memory_bytes(),
            ..self.timings.metrics(Self::STRATEGY.name())
        };
        self.meshes.clusters().add_to(&mut metrics);
        metrics
    }

    fn colliders(&self) -> &[ColliderHandle] {
        &self.handles
    }

    fn active_regions(&self) -> Vec<RegionId> {
        self.meshes.clusters().regions().collect()
    }

    fn terrain(&self) -> &Terrain {
        self.shape.terrain()
    }

    fn origin(&self) -> WorldPoint {
        self.shape.origin()
    }

    fn set_origin(&mut self, world: &mut dyn RapierWorld, origin: WorldPoint) {
        let colliders = world.sets().colliders;
        self.shape = self.shape.with_origin(origin);
        self.reshape_root(colliders);
        let frame = self.frame(colliders);
        self.meshes.clusters().place(colliders, &frame);
        if let Some(areas) = &self.areas {
            areas.place(colliders, &frame);
        }
    }

    fn detach(&mut self, world: &mut dyn RapierWorld) {
        let mut sets = world.sets();
        self.handles.drain(..).for_each(|handle| sets.remove_collider(handle));
        self.is_first = false;
        self.meshes.clear();
        if let Some(areas) = &mut self.areas {
            areas.clear(self.shape.terrain().grid());
        }
    }
}
