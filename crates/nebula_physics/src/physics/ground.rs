//! What the four strategies share: going into a world, following edits, and leaving again.

use super::buried::push_out;
use super::frame::Frame;
use super::meshes::{Meshes, Stage};
use super::range::{self, Watch};
use super::rapier::prelude::*;
use super::shapes::TerrainShape;
use super::{
    ColliderSettings, PhysicsError, RapierSets, RapierWorld, WorldCollider, dispatch, refresh,
};
use crate::metrics::Timings;
use crate::{ColliderMetrics, Strategy};
use nebula_shapes::regions::RegionId;
use nebula_voxel::{Revision, Terrain, WorldPoint};
use std::sync::atomic::{AtomicU32, Ordering};
use web_time::Instant;

/// A terrain in a Rapier world, on the [`Strategy`] that has the number `S`. Each has an alias, such
/// as [`HybridOctreeCollider`](super::HybridOctreeCollider).
#[derive(Debug)]
pub struct StrategyCollider<const S: usize> {
    shape: TerrainShape,
    settings: ColliderSettings,
    /// First the roots, which stand for the whole terrain, and then the meshes. None while detached.
    handles: Vec<ColliderHandle>,
    roots: usize,
    /// The radius of the disabled ball that is the root where only stock shapes may be used. It tells
    /// this terrain's from another's, even after a snapshot has been restored.
    mark: Real,
    meshes: Meshes,
    /// Whether its colliders come before all others.
    is_first: bool,
    /// The edits up to here have woken their bodies.
    revision: Revision,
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
        Self {
            shape: TerrainShape::new(terrain.clone(), settings.origin),
            settings,
            handles: Vec::new(),
            roots: 0,
            mark: 1.0 + Real::from(MARKS.fetch_add(1, Ordering::Relaxed) as u16),
            meshes,
            is_first: false,
            revision: terrain.revision(),
            failed_reads: 0,
            watch: Watch::default(),
            timings: Timings::default(),
        }
    }

    fn root_colliders(&self) -> Vec<ColliderBuilder> {
        let lazy = |(surface, shape)| self.settings.collider(SharedShape::new(shape), surface);
        match Self::STRATEGY {
            Strategy::Hybrid if self.is_first => {
                self.shape.first_in_pairs().by_surface().into_iter().map(lazy).collect()
            }
            Strategy::Hybrid => self.shape.by_surface().into_iter().map(lazy).collect(),
            Strategy::Composite => vec![lazy((
                self.terrain().materials().surfaces()[0],
                self.shape.for_rays_and_points(),
            ))],
            Strategy::Chunked | Strategy::Monolithic => {
                vec![ColliderBuilder::ball(self.mark).enabled(false)]
            }
        }
    }

    fn reshape_roots(&self, colliders: &mut ColliderSet) {
        for (&handle, root) in self.handles.iter().zip(self.root_colliders()) {
            if let Some(collider) = colliders.get_mut(handle) {
                collider.set_shape(root.shape);
            }
        }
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
        let (roots, meshes) = self.handles.split_at(self.roots);
        let is_kept = |&handle: &ColliderHandle| sets.colliders.get(handle).is_some_and(is_root);
        if roots.iter().all(is_kept) && meshes.iter().all(|&handle| sets.colliders.contains(handle))
        {
            return;
        }
        let kept = Vec::from_iter(roots.iter().copied().filter(is_kept));
        self.handles = if kept.is_empty() { kept } else { [&kept, meshes].concat() };
        self.detach(sets);
    }

    fn update_meshes(
        &mut self,
        sets: &mut RapierSets,
        touched: &[ColliderHandle],
    ) -> Result<(), PhysicsError> {
        let frame = Frame::new(self.origin(), &self.handles, sets.colliders);
        let mut stage = Stage {
            sets,
            shape: &self.shape,
            settings: &self.settings,
            frame,
            handles: &mut self.handles,
        };
        self.meshes.update(&mut stage, touched)
    }

    /// The colliders that edits since the last call have come near.
    fn touched(&mut self, sets: &RapierSets) -> Vec<ColliderHandle> {
        if self.revision == self.terrain().revision() {
            return Vec::new();
        }
        let (frame, mut changes) =
            (Frame::new(self.origin(), &self.handles, sets.colliders), Vec::new());
        self.revision = self.terrain().changes_since(self.revision, |change| changes.push(*change));
        refresh::affected_by(sets, self.terrain().grid(), &frame, &changes)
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
        self.revision = self.terrain().revision();
        self.handles =
            self.root_colliders().into_iter().map(|root| sets.colliders.insert(root)).collect();
        self.roots = self.handles.len();
        // Rapier orders each pair by index.
        self.is_first =
            self.handles.iter().all(|handle| (handle.into_raw_parts().0 as usize) < self.roots);
        self.reshape_roots(sets.colliders);
        let outcome = self.update_meshes(&mut sets, &[]);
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
        let touched = self.touched(&sets);
        touched.iter().for_each(|&handle| refresh::refresh(&mut sets, handle));
        let meshes = self.update_meshes(&mut sets, &touched);
        let is_due = self.watch.is_due(sets.bodies, range::any_jumped(&sets));
        let reach = if is_due { range::check(sets.bodies, self) } else { Ok(()) };
        self.timings.steps += 1;
        self.timings.update.add_since(start);
        meshes.and(self.watch.note(reach))?;
        if self.shape.take_untestable() {
            return Err(PhysicsError::TooLargeToTest);
        }
        Ok(self.shape.terrain().check_reads(&mut self.failed_reads)?)
    }

    fn resolve_collision(&self, body: &RigidBody, colliders: &ColliderSet) -> Option<Vector> {
        let (start, frame) = (Instant::now(), Frame::new(self.origin(), &self.handles, colliders));
        let push = push_out(&self.shape, &frame, &self.settings, body, colliders);
        self.timings.resolve.add_since(start);
        push
    }

    fn metrics(&self) -> ColliderMetrics {
        let mut metrics = ColliderMetrics {
            active_colliders: if S <= Strategy::Composite as usize { self.roots } else { 0 },
            memory_bytes: self.terrain().cache_bytes() + self.shape.pair_bytes(),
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
        self.reshape_roots(colliders);
        let frame = Frame::new(origin, &self.handles, colliders);
        self.meshes.clusters().place(colliders, &frame);
    }

    fn detach(&mut self, world: &mut dyn RapierWorld) {
        let mut sets = world.sets();
        self.handles.drain(..).for_each(|handle| sets.remove_collider(handle));
        (self.is_first, self.roots) = (false, 0);
        self.meshes.clear();
    }
}
