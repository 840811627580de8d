//! Keeps a collider for each [area](nebula_shapes::areas) of ground that has a body near it.

use super::RapierSets;
use super::frame::Frame;
use super::meshes::{Followed, Stage, index_of, whereabouts};
use super::rapier::data::HasModifiedFlag;
use super::rapier::prelude::*;
use super::refresh::{announce, is_near_sleeper};
use super::shapes::TerrainShape;
use super::shapes::convert::{narrow_real, wide_real};
use foldhash::HashMap;
use nebula_shapes::areas::{AreaChange, AreaId, AreaLoader};
use nebula_shapes::regions::{
    RegionCache, RegionId, RegionSettings, RegionStore, RegionStreamer, SweptBounds,
};
use nebula_voxel::{BrickCells, Grid, Snapshot, WorldPoint};
use std::collections::BTreeMap;

/// Bricks are loaded this many voxels around a body, which is as far as its contacts look ahead.
const RADIUS: f64 = 4.0;

/// A small body's bricks are checked when it has moved by this many voxels.
const LEEWAY: f64 = 1.0;

/// Steps that a brick stays after the last body has left.
const UNLOAD_DELAY: u32 = 300;

#[derive(Debug)]
pub(super) struct Areas {
    streamer: RegionStreamer,
    followed: Followed,
    /// By collider index: where it was when its bricks were last checked.
    checked: Vec<Option<(ColliderHandle, Vector)>>,
    bricks: Bricks,
    /// With where each one's own origin is.
    colliders: BTreeMap<AreaId, (ColliderHandle, WorldPoint)>,
    /// Those with no cells left. Removing one would wake the sleepers in its bounds, so it waits for them.
    emptied: Vec<ColliderHandle>,
}

#[derive(Debug)]
struct Bricks {
    loader: AreaLoader,
    /// It makes no faces here, and only tells of edits.
    cache: RegionCache,
    by_cluster: HashMap<u64, RegionId>,
    changes: Vec<AreaChange>,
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

impl Areas {
    /// `None` if all the terrain's materials have one surface.
    pub fn new(shape: &TerrainShape) -> Option<Self> {
        let terrain = shape.terrain();
        let bricks = Bricks {
            loader: AreaLoader::new(shape.areas().clone(), &terrain.view())?,
            cache: RegionCache::new(terrain, BrickCells::SIDE, 0),
            by_cluster: HashMap::default(),
            changes: Vec::new(),
        };
        Some(Self {
            streamer: streamer(terrain.grid()),
            followed: Followed::default(),
            checked: Vec::new(),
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
        self.checked.clear();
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
        let is_unneeded = |handle: &mut ColliderHandle| !is_near_sleeper(stage.sets, *handle);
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
            self.checked.get_mut(body).and_then(Option::take);
        }
        let timestep = wide_real(stage.sets.integration_parameters.dt);
        let leeway = narrow_real(LEEWAY * terrain.grid().voxel_size());
        for &handle in &self.followed.awake {
            if !is_due(&mut self.checked, stage.sets, handle, leeway) {
                continue;
            }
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

    fn apply(&mut self, stage: &mut Stage, change: AreaChange) {
        match change {
            AreaChange::Added(area, surface) => {
                let id = area.id();
                let anchor = area.bounds().center().round().into();
                let shape = SharedShape::new(stage.shape.area(area, anchor));
                self.colliders.insert(id, (stage.insert(shape, surface, anchor), anchor));
            }
            AreaChange::Grown(id) => announce(stage.sets, self.colliders[&id].0),
            AreaChange::Emptied(id) => {
                self.emptied.extend(self.colliders.remove(&id).map(|(handle, _)| handle))
            }
        }
    }
}

/// Whether a collider may have come near other bricks. Most are too small to do so by turning, and so only
/// need a look when they have moved by `leeway`.
#[inline]
fn is_due(
    checked: &mut Vec<Option<(ColliderHandle, Vector)>>,
    sets: &RapierSets,
    handle: ColliderHandle,
    leeway: Real,
) -> bool {
    let collider = &sets.colliders[handle];
    let Some(body) = collider.parent().map(|body| &sets.bodies[body]) else { return true };
    if checked.len() <= index_of(handle) {
        checked.resize(index_of(handle) + 1, None);
    }
    let slot = &mut checked[index_of(handle)];
    let is_near = |(own, place): (_, Vector)| {
        own == handle && place.distance_squared(body.translation()) < leeway * leeway
    };
    let is_due = collider.has_modified_flag()
        || body.mass_properties().max_extent() > 2.0 * leeway
        || !slot.is_some_and(is_near);
    if is_due {
        *slot = Some((handle, body.translation()));
    }
    is_due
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
