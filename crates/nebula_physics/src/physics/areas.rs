//! Keeps a collider for each [area](nebula_shapes::areas) of ground that has a body near it.

use super::RapierSets;
use super::context::UpdateContext;
use super::followed::{Followed, bounds_and_velocity, index_of};
use super::frame::Frame;
use super::rapier::data::HasModifiedFlag;
use super::rapier::prelude::*;
use super::refresh::{is_near_sleeper, update_broad_phase};
use super::shapes::convert::{narrow_real, wide_real};
use super::shapes::{AreaShape, TerrainShape};
use super::workarounds::LEVER_ARM;
use foldhash::HashMap;
use nebula_shapes::areas::{Area, AreaChange, AreaId, AreaLoader, AreaMap};
use nebula_shapes::regions::{
    RegionCache, RegionId, RegionSettings, RegionStore, RegionStreamer, SweptBounds,
};
use nebula_voxel::{BrickCells, Snapshot, Terrain, WorldPoint};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Bricks are loaded this many voxels around a body, which is as far as its contacts look ahead.
const RADIUS: f64 = 4.0;

/// A small body's bricks are checked when it has moved by this many voxels.
const LEEWAY: f64 = 1.0;

/// Steps that a brick stays after the last body has left.
const UNLOAD_DELAY: u32 = 300;

#[derive(Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Areas {
    streamer: RegionStreamer,
    followed: Followed,
    /// By collider index: where it was when its bricks were last checked.
    checked: Vec<Option<(ColliderHandle, Vector)>>,
    bricks: Bricks,
    colliders: BTreeMap<AreaId, AreaCollider>,
    /// Those with no cells left. Removing one would wake the sleepers in its bounds, so it waits for them.
    emptied: Vec<AreaCollider>,
}

#[derive(Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
struct AreaCollider {
    handle: ColliderHandle,
    #[cfg_attr(
        not(feature = "rollback"),
        expect(dead_code, reason = "only a checkpoint reads it")
    )]
    area: Arc<Area>,
    /// Where its own origin is.
    anchor: WorldPoint,
}

#[derive(Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
struct Bricks {
    loader: AreaLoader,
    by_cluster: HashMap<u64, RegionId>,
}

/// The bricks, and what they are read from and into.
struct Store<'a, 'b, 'c> {
    bricks: &'a mut Bricks,
    context: &'a mut UpdateContext<'b, 'c>,
    terrain: &'a Snapshot,
    changes: Vec<AreaChange>,
}

impl Areas {
    /// `None` if all the terrain's materials have one surface. The context's regions must be bricks.
    pub fn new(terrain: &Terrain) -> Option<Self> {
        let loader = AreaLoader::new(&terrain.view())?;
        let settings = RegionSettings {
            side: BrickCells::SIDE,
            radius: RADIUS * terrain.grid().voxel_size(),
            unload_delay: UNLOAD_DELAY,
            look_ahead: 0.0,
            max_cluster: 1,
        };
        Some(Self {
            streamer: RegionStreamer::new(terrain.grid(), settings),
            followed: Followed::default(),
            checked: Vec::new(),
            bricks: Bricks { loader, by_cluster: HashMap::default() },
            colliders: BTreeMap::new(),
            emptied: Vec::new(),
        })
    }

    pub fn len(&self) -> usize {
        self.colliders.len() + self.emptied.len()
    }

    /// Starts afresh, after its colliders have been taken out of the world.
    pub fn clear(&mut self, map: &AreaMap) {
        self.streamer.clear();
        self.followed = Followed::default();
        self.checked.clear();
        self.bricks.loader.clear(map);
        self.bricks.by_cluster.clear();
        self.colliders.clear();
        self.emptied.clear();
    }

    /// Puts the colliders where `frame` has them.
    pub fn place(&self, colliders: &mut ColliderSet, frame: &Frame) {
        for own in self.colliders.values().chain(&self.emptied) {
            frame.place(colliders, own.handle, own.anchor);
        }
    }

    /// The shape of each collider, once this has been deserialised.
    #[cfg(feature = "rollback")]
    pub fn restored_shapes(
        &mut self,
        terrain: &TerrainShape,
    ) -> Vec<(ColliderHandle, SharedShape)> {
        // Serde has made two of each area, and only the loader's will grow.
        for (&id, own) in &mut self.colliders {
            own.area = self.bricks.loader.area(id).unwrap_or(&own.area).clone();
        }
        let all = self.colliders.values().chain(&self.emptied);
        all.map(|own| (own.handle, area_shape(terrain, &own.area, own.anchor))).collect()
    }

    pub fn update(&mut self, context: &mut UpdateContext) {
        for change in self.load_around_bodies(context) {
            self.apply(context, change);
        }
        let is_unneeded = |own: &mut AreaCollider| !is_near_sleeper(context.sets, own.handle);
        for own in Vec::from_iter(self.emptied.extract_if(.., is_unneeded)) {
            context.remove(own.handle);
        }
    }

    fn load_around_bodies(&mut self, context: &mut UpdateContext) -> Vec<AreaChange> {
        let UpdateContext { shape, edited, .. } = *context;
        let terrain = &*shape.terrain().view();
        let timestep = wide_real(context.sets.integration_parameters.dt);
        let leeway = narrow_real(LEEWAY * terrain.grid().voxel_size());
        self.followed.scan(context, false);

        let mut store = Store { bricks: &mut self.bricks, context, terrain, changes: Vec::new() };
        self.streamer.rebuild(&mut store, edited);
        for &body in &self.followed.gone {
            self.streamer.forget(body);
            self.checked.get_mut(body).and_then(Option::take);
        }
        for &handle in &self.followed.awake {
            if !is_due(&mut self.checked, store.context.sets, handle, leeway) {
                continue;
            }
            let (bounds, velocity) = bounds_and_velocity(store.context, handle);
            let swept = SweptBounds::new(&bounds, velocity, timestep, 0.0);
            if self.streamer.needs_follow(index_of(handle), &swept) {
                // A body that is too large to load for meets the terrain's own collider.
                _ = self.streamer.follow(&mut store, index_of(handle), &swept);
            }
        }
        self.streamer.finish_step(&mut store);
        shape.areas().set_current(shape.timeline().renumbered(terrain.revision()));
        store.changes
    }

    fn apply(&mut self, context: &mut UpdateContext, change: AreaChange) {
        match change {
            AreaChange::Added(area, surface) => {
                let anchor = area.bounds().center().round().into();
                let handle =
                    context.insert(area_shape(context.shape, &area, anchor), surface, anchor);
                self.colliders.insert(area.id(), AreaCollider { handle, area, anchor });
            }
            AreaChange::Grown(id) => update_broad_phase(context.sets, self.colliders[&id].handle),
            AreaChange::Emptied(id) => self.emptied.extend(self.colliders.remove(&id)),
        }
    }
}

fn area_shape(terrain: &TerrainShape, area: &Arc<Area>, anchor: WorldPoint) -> SharedShape {
    let terrain = terrain.with_origin(anchor);
    SharedShape::new(AreaShape { terrain, area: area.clone(), least_local_aabb: LEVER_ARM })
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

impl RegionStore for Store<'_, '_, '_> {
    fn cache(&mut self) -> &mut RegionCache {
        self.context.cache
    }

    fn build(&mut self, cluster: u64, regions: &[RegionId]) {
        let map = self.context.shape.areas();
        self.bricks.by_cluster.insert(cluster, regions[0]);
        self.bricks.loader.load(map, self.terrain, regions[0], &mut self.changes);
    }

    fn try_unload(&mut self, cluster: u64) -> bool {
        if let Some(brick) = self.bricks.by_cluster.remove(&cluster) {
            self.bricks.loader.unload(self.context.shape.areas(), brick, &mut self.changes);
        }
        true
    }
}
