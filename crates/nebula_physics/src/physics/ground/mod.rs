//! What the four strategies share: going into a world, following edits, and leaving again.

#[cfg(feature = "rollback")]
mod checkpoint;
mod strategy;

pub(super) use strategy::GroundStrategy;

use super::buried::push_out;
use super::context::UpdateContext;
use super::frame::Frame;
use super::range::{self, RangeCheckTimer};
use super::rapier::prelude::*;
use super::shapes::convert::wide_real;
use super::shapes::{GroundShape, TerrainShape};
use super::workarounds::Marker;
use super::{ColliderSettings, PhysicsError, RapierSets, RapierWorld, WorldCollider, refresh};
use crate::ColliderMetrics;
use crate::metrics::Timings;
use nebula_shapes::regions::{RegionCache, RegionId};
use nebula_voxel::{DVec3, Snapshot, Terrain, WorldBox, WorldPoint};
use web_time::Instant;

/// A terrain in a Rapier world, on one [`Strategy`](crate::Strategy). Each has an alias, such as
/// [`HybridOctreeCollider`](super::HybridOctreeCollider).
pub struct StrategyCollider<S> {
    state: State<S>,
    shape: TerrainShape,
    /// The edits up to here have woken their bodies.
    seen: Snapshot,
    cache: RegionCache,
    /// How many failed reads of a saved world it has told of.
    failed_reads: usize,
    timings: Timings,
}

/// The plain data that steps depend on.
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
struct State<S> {
    strategy: S,
    settings: ColliderSettings,
    #[cfg_attr(
        not(feature = "rollback"),
        expect(dead_code, reason = "only a checkpoint reads it")
    )]
    cache: CacheSettings,
    /// First the root, which stands for the whole terrain, and then areas and meshes. None while detached.
    handles: Vec<ColliderHandle>,
    /// The root, if the strategy has no shape for one.
    marker: Marker,
    range_timer: RangeCheckTimer,
}

/// Of a strategy's [`RegionCache`].
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct CacheSettings {
    /// The width of a region, in cells.
    pub side: i32,
    pub bytes: usize,
}

#[expect(private_bounds, reason = "the four strategies are all that there are")]
impl<S: GroundStrategy> StrategyCollider<S> {
    pub(super) fn with_strategy(
        terrain: &Terrain,
        settings: ColliderSettings,
        cache: CacheSettings,
        strategy: S,
    ) -> Self {
        let (marker, range_timer) = (Marker::new(), RangeCheckTimer::default());
        Self {
            state: State { strategy, settings, cache, handles: Vec::new(), marker, range_timer },
            shape: TerrainShape::new(terrain.clone(), settings.origin),
            seen: terrain.snapshot(),
            cache: RegionCache::new(terrain, cache.side, cache.bytes),
            failed_reads: 0,
            timings: Timings::default(),
        }
    }

    fn root(&self) -> Option<ColliderHandle> {
        self.state.handles.first().copied()
    }

    fn root_shape(&self, root: ColliderHandle) -> SharedShape {
        S::root_shape(&self.shape, root).unwrap_or_else(|| self.state.marker.shape())
    }

    fn insert_root(&mut self, colliders: &mut ColliderSet) {
        let surface = self.terrain().materials().surfaces()[0];
        let root =
            colliders.insert(self.state.settings.collider(self.state.marker.shape(), surface));
        match S::root_shape(&self.shape, root) {
            Some(shape) => colliders[root].set_shape(shape),
            None => colliders[root].set_enabled(false),
        }
        self.state.handles.push(root);
    }

    /// Whether its root is gone, as when the world has been replaced. The handle may then be another's.
    fn has_lost_root(&self, colliders: &ColliderSet) -> bool {
        let is_root = |collider: &Collider| match GroundShape::of(collider.shape()) {
            Some(shape) => shape.whole().is_some_and(|own| own.terrain().is_same(self.terrain())),
            None => self.state.marker.is(collider),
        };
        self.root().is_some_and(|root| !colliders.get(root).is_some_and(is_root))
    }

    fn frame(&self, colliders: &ColliderSet) -> Frame {
        Frame::new(self.origin(), &self.state.handles, colliders)
    }

    /// If the world has been replaced or emptied, as when a level restarts, the terrain must go in anew.
    fn forget_lost_colliders(&mut self, sets: &mut RapierSets) {
        if self.has_lost_root(sets.colliders) {
            self.state.handles.clear();
            self.detach(sets);
        } else if !self.state.handles.iter().all(|&handle| sets.colliders.contains(handle)) {
            self.detach(sets);
        }
    }

    /// `touched` are the colliders that edits have come near.
    fn update_strategy(
        &mut self,
        sets: &mut RapierSets,
        touched: &[ColliderHandle],
    ) -> Result<(), PhysicsError> {
        S::install(sets.narrow_phase, &self.shape);
        let edited = self.cache.catch_up();
        let context = &mut UpdateContext {
            frame: self.frame(sets.colliders),
            sets,
            shape: &self.shape,
            settings: &self.state.settings,
            handles: &mut self.state.handles,
            cache: &mut self.cache,
            edited: &edited,
        };
        self.state.strategy.update(context, touched)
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

impl<S: GroundStrategy> std::fmt::Debug for StrategyCollider<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct(S::STRATEGY.name());
        fields.field("terrain", self.terrain()).field("settings", &self.state.settings);
        fields.finish_non_exhaustive()
    }
}

impl<S: GroundStrategy> WorldCollider for StrategyCollider<S> {
    fn init(&mut self, world: &mut dyn RapierWorld) -> Result<(), PhysicsError> {
        if self.root().is_some() {
            return Ok(());
        }
        let start = Instant::now();
        let mut sets = world.sets();
        self.seen = self.terrain().snapshot();
        self.insert_root(sets.colliders);
        let outcome = self.update_strategy(&mut sets, &[]);
        self.timings.init.add_since(start);
        outcome
    }

    fn update(&mut self, world: &mut dyn RapierWorld) -> Result<(), PhysicsError> {
        let mut start = Instant::now();
        let mut sets = world.sets();
        self.forget_lost_colliders(&mut sets);
        if self.root().is_none() {
            self.init(&mut sets)?;
            start = Instant::now();
        }
        // Another terrain's `Stepper` may have moved the origin.
        let origin = self.frame(sets.colliders).origin;
        if origin != self.origin() {
            self.shape = self.shape.with_origin(origin);
        }
        let touched = self.touched(&sets);
        touched.iter().for_each(|&handle| refresh::refresh(&mut sets, handle));
        let meshes = self.update_strategy(&mut sets, &touched);
        read_ahead(&sets, self.terrain(), &self.frame(sets.colliders), self.timings.steps);
        let is_due = self.state.range_timer.is_due(sets.bodies, range::any_jumped(&sets));
        let reach = if is_due { range::check(sets.bodies, self) } else { Ok(()) };
        self.timings.steps += 1;
        self.timings.update.add_since(start);
        let length_unit = sets.integration_parameters.length_unit;
        if length_unit != 1.0 {
            return Err(PhysicsError::LengthUnit(length_unit));
        }
        meshes.and(self.state.range_timer.note(reach))?;
        if self.shape.take_untestable() {
            return Err(PhysicsError::TooLargeToTest);
        }
        Ok(self.shape.terrain().check_reads(&mut self.failed_reads)?)
    }

    fn resolve_collision(&self, body: &RigidBody, colliders: &ColliderSet) -> Option<Vector> {
        let start = Instant::now();
        let frame = self.frame(colliders);
        let push = push_out(&self.shape, &frame, &self.state.settings, body, colliders);
        self.timings.resolve.add_since(start);
        push
    }

    fn metrics(&self) -> ColliderMetrics {
        let has_root = self.root().is_some_and(|root| S::root_shape(&self.shape, root).is_some());
        let mut metrics = ColliderMetrics {
            active_colliders: usize::from(has_root),
            memory_bytes: self.terrain().cache_bytes()
                + self.shape.pair_bytes()
                + self.shape.areas().memory_bytes()
                + self.cache.memory_bytes(),
            faces_generated: self.cache.faces_generated(),
            ..self.timings.metrics(S::STRATEGY.name())
        };
        self.state.strategy.add_to(&mut metrics);
        metrics
    }

    fn colliders(&self) -> &[ColliderHandle] {
        &self.state.handles
    }

    fn active_regions(&self) -> Vec<RegionId> {
        self.state.strategy.clusters().regions().collect()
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
        if let Some(root) = self.root().filter(|&root| colliders.contains(root)) {
            colliders[root].set_shape(self.root_shape(root));
        }
        let frame = self.frame(colliders);
        self.state.strategy.place(colliders, &frame);
    }

    fn detach(&mut self, world: &mut dyn RapierWorld) {
        let mut sets = world.sets();
        self.state.handles.drain(..).for_each(|handle| sets.remove_collider(handle));
        self.state.strategy.clear(&self.shape);
    }

    #[cfg(feature = "rollback")]
    fn checkpoint(&self, world: &PhysicsWorld) -> Result<super::Checkpoint, super::RollbackError> {
        self.save(world)
    }

    #[cfg(feature = "rollback")]
    fn restore(
        &mut self,
        world: &mut PhysicsWorld,
        checkpoint: &super::Checkpoint,
    ) -> Result<(), super::RollbackError> {
        self.load(world, checkpoint)
    }
}
