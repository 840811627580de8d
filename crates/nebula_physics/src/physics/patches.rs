//! Keeps a collider for each [patch](nebula_shapes::patches) of ground that has a body near it.

use super::frame::Frame;
use super::meshes::{Followed, Stage, index_of, whereabouts};
use super::rapier::prelude::*;
use super::refresh::{announce, partners, sleeps};
use super::shapes::TerrainShape;
use super::shapes::convert::wide_real;
use foldhash::HashMap;
use nebula_shapes::patches::{PatchChange, PatchId, PatchLoader};
use nebula_shapes::regions::{
    RegionCache, RegionId, RegionSettings, RegionStore, RegionStreamer, SweptBounds,
};
use nebula_voxel::{BrickCells, Grid, Snapshot, WorldPoint};
use std::collections::BTreeMap;

/// Bricks are loaded this many voxels around a body, which is as far as its contacts look ahead.
const RADIUS: f64 = 4.0;

/// Steps that a brick stays after the last body has left.
const UNLOAD_DELAY: u32 = 300;

#[derive(Debug)]
pub(super) struct Patches {
    streamer: RegionStreamer,
    followed: Followed,
    bricks: Bricks,
    /// With where each one's own origin is.
    colliders: BTreeMap<PatchId, (ColliderHandle, WorldPoint)>,
    /// Those with no cells left. Removing one would wake the sleepers in its bounds, so it waits for them.
    emptied: Vec<ColliderHandle>,
}

#[derive(Debug)]
struct Bricks {
    loader: PatchLoader,
    /// It makes no faces here, and only tells of edits.
    cache: RegionCache,
    by_cluster: HashMap<u64, RegionId>,
    changes: Vec<PatchChange>,
}

/// The bricks, and the terrain that they are read from.
struct Store<'a>(&'a mut Bricks, &'a Snapshot);

fn streamer(grid: &Grid) -> RegionStreamer {
    let settings = RegionSettings {
        side: BrickCells::SIDE,
        radius: RADIUS * grid.voxel_size(),
        unload_delay: UNLOAD_DELAY,
        look_ahead: 0.0,
        max_cluster: 1,
    };
    RegionStreamer::new(grid, settings)
}

impl Patches {
    /// `None` if all the terrain's materials have one surface.
    pub fn new(shape: &TerrainShape) -> Option<Self> {
        let terrain = shape.terrain();
        let bricks = Bricks {
            loader: PatchLoader::new(shape.patches().clone(), &terrain.view())?,
            cache: RegionCache::new(terrain, BrickCells::SIDE, 0),
            by_cluster: HashMap::default(),
            changes: Vec::new(),
        };
        Some(Self {
            streamer: streamer(terrain.grid()),
            followed: Followed::default(),
            bricks,
            colliders: BTreeMap::new(),
            emptied: Vec::new(),
        })
    }

    pub fn len(&self) -> usize {
        self.colliders.len() + self.emptied.len()
    }

    /// Starts afresh, after its colliders have been taken out of the world.
    pub fn clear(&mut self, grid: &Grid) {
        self.streamer = streamer(grid);
        self.followed = Followed::default();
        self.bricks.loader.clear();
        self.bricks.by_cluster.clear();
        self.colliders.clear();
        self.emptied.clear();
    }

    /// Puts the colliders where `frame` has them.
    pub fn place(&self, colliders: &mut ColliderSet, frame: &Frame) {
        for &(handle, anchor) in self.colliders.values() {
            if let Some(collider) = colliders.get_mut(handle) {
                collider.set_position(frame.pose_at(anchor));
            }
        }
    }

    pub fn update(&mut self, stage: &mut Stage) {
        self.load_around_bodies(stage);
        for change in std::mem::take(&mut self.bricks.changes) {
            self.apply(stage, change);
        }
        let is_unneeded = |handle: &mut ColliderHandle| {
            !partners(stage.sets.narrow_phase, *handle).any(|other| sleeps(stage.sets, other))
        };
        for handle in Vec::from_iter(self.emptied.extract_if(.., is_unneeded)) {
            stage.remove(handle);
        }
    }

    fn load_around_bodies(&mut self, stage: &Stage) {
        let terrain = stage.shape.terrain().view();
        let store = &mut Store(&mut self.bricks, &terrain);
        self.streamer.rebuild_edited(store);
        self.followed.survey(stage, false);
        for &body in &self.followed.gone {
            self.streamer.forget(body);
        }
        let timestep = wide_real(stage.sets.integration_parameters.dt);
        for &handle in &self.followed.awake {
            let (bounds, velocity) = whereabouts(stage, handle);
            let swept = SweptBounds::new(&bounds, velocity, timestep, 0.0);
            if self.streamer.needs_follow(index_of(handle), &swept) {
                // A body that is too large to load for meets the terrain's own collider.
                _ = self.streamer.follow(store, index_of(handle), &swept);
            }
        }
        self.streamer.finish_step(store);
        self.bricks.loader.set_current(&terrain);
    }

    fn apply(&mut self, stage: &mut Stage, change: PatchChange) {
        match change {
            PatchChange::Added(patch, surface) => {
                let id = patch.id();
                let anchor = patch.bounds().center().round().into();
                let shape = SharedShape::new(stage.shape.patch(patch, anchor));
                self.colliders.insert(id, (stage.insert(shape, surface, anchor), anchor));
            }
            PatchChange::Grown(id) => announce(stage.sets, self.colliders[&id].0),
            PatchChange::Emptied(id) => {
                self.emptied.extend(self.colliders.remove(&id).map(|(handle, _)| handle))
            }
        }
    }
}

impl RegionStore for Store<'_> {
    fn cache(&mut self) -> &mut RegionCache {
        &mut self.0.cache
    }

    fn build(&mut self, cluster: u64, regions: &[RegionId]) {
        let Self(bricks, terrain) = self;
        bricks.by_cluster.insert(cluster, regions[0]);
        bricks.loader.load(terrain, regions[0], &mut bricks.changes);
    }

    fn try_unload(&mut self, cluster: u64) -> bool {
        let Self(bricks, _) = self;
        if let Some(brick) = bricks.by_cluster.remove(&cluster) {
            bricks.loader.unload(brick, &mut bricks.changes);
        }
        true
    }
}
