//! Keeps the ground around Avian's bodies loaded, as a [`RegionStreamer`] decides.

use super::buried;
use super::colliders::{Loaded, Store};
use crate::{TerrainError, VoxelTerrain};
use avian3d::parry::math::Pose;
use avian3d::prelude::*;
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use nebula_terrain::low_level::regions::{
    RegionCache, RegionSettings, RegionStreamer, SweptBounds,
};
use nebula_terrain::{ChunkedConfig, Terrain, WorldBox};

/// How far from a body the ground counts as under it, in voxels. It covers Avian's contact tolerance.
const MARGIN_VOXELS: f64 = 0.5;

pub(super) struct Ground {
    terrain: Terrain,
    streamer: RegionStreamer,
    loaded: Loaded,
    /// The colliders that have ground around them.
    followed: EntityHashSet,
}

impl Ground {
    fn new(terrain: &Terrain) -> Self {
        let config = ChunkedConfig::default();
        let settings = RegionSettings {
            side: ChunkedConfig::CHUNK_VOXELS,
            radius: ChunkedConfig::RADIUS_VOXELS * terrain.grid().voxel_size(),
            unload_delay: config.unload_delay,
            look_ahead: ChunkedConfig::LOOK_AHEAD,
            // A `TerrainCollider` names one region.
            max_cluster: 1,
        };
        Self {
            terrain: terrain.clone(),
            streamer: RegionStreamer::new(terrain.grid(), settings),
            loaded: Loaded::new(RegionCache::new(terrain, settings.side, config.cache_bytes)),
            followed: EntityHashSet::default(),
        }
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Body {
    pub kind: &'static RigidBody,
    pub position: &'static mut Position,
    pub rotation: &'static Rotation,
    pub velocity: &'static mut LinearVelocity,
    pub colliders: &'static RigidBodyColliders,
}

#[derive(QueryData)]
pub(super) struct Part {
    pub entity: Entity,
    pub collider: &'static Collider,
    pub owner: &'static ColliderOf,
    pub offset: &'static ColliderTransform,
    pub layers: &'static CollisionLayers,
    pub is_sensor: Has<Sensor>,
}

impl PartItem<'_, '_> {
    /// A child's own position lags behind a body that the app has moved.
    pub fn pose(&self, body: &BodyReadOnlyItem) -> Pose {
        let offset = Pose::from_parts(self.offset.translation, self.offset.rotation);
        Pose::from_parts(body.position.0, body.rotation.0) * offset
    }

    pub fn bounds(&self, body: &BodyReadOnlyItem, terrain: &VoxelTerrain) -> WorldBox {
        let bounds = self.collider.shape_scaled().compute_aabb(&self.pose(body));
        WorldBox::new(terrain.to_world(bounds.mins).0, terrain.to_world(bounds.maxs).0)
    }
}

#[derive(SystemParam)]
pub(super) struct Bodies<'w, 's> {
    pub parts: Query<'w, 's, Part, Without<ColliderDisabled>>,
    pub bodies: Query<'w, 's, Body, Without<RigidBodyDisabled>>,
    time: Res<'w, Time>,
    physics_time: Res<'w, Time<Physics>>,
}

impl Bodies<'_, '_> {
    /// `None` for a collider that needs no ground.
    fn swept_bounds(&self, collider: Entity, terrain: &VoxelTerrain) -> Option<SweptBounds> {
        let part = self.parts.get(collider).ok()?;
        let body = self.bodies.get(part.owner.body).ok().filter(|body| !body.kind.is_static())?;
        let timestep = self.time.delta_secs_f64() * self.physics_time.relative_speed_f64();
        let margin = MARGIN_VOXELS * terrain.grid().voxel_size();
        Some(SweptBounds::new(
            &part.bounds(&body, terrain),
            body.velocity.as_dvec3(),
            timestep,
            margin,
        ))
    }
}

/// The number by which the streamer knows a collider.
fn slot(collider: Entity) -> usize {
    collider.index_u32() as usize
}

pub(super) fn follow_bodies(
    mut commands: Commands,
    terrain: Option<Single<(&VoxelTerrain, Option<&CollisionLayers>)>>,
    mut bodies: Bodies,
    mut errors: MessageWriter<TerrainError>,
    mut ground: Local<Option<Ground>>,
) {
    let terrain = terrain.map(Single::into_inner);
    let is_current =
        |old: &Ground| terrain.is_some_and(|(new, _)| new.terrain().is_same(&old.terrain));
    if let Some(old) = ground.take_if(|old| !is_current(old)) {
        old.loaded.despawn_all(&mut commands);
    }
    let Some((terrain, layers)) = terrain else { return };
    let Ground { streamer, loaded, followed, .. } =
        ground.get_or_insert_with(|| Ground::new(terrain.terrain()));
    let layers = layers.copied().unwrap_or_default();
    let mut store = Store { loaded, commands, terrain, layers };

    let edited = streamer.rebuild_edited(&mut store);
    let needing_ground = bodies.parts.iter().filter_map(|part| {
        Some((part.entity, part.owner.body, bodies.swept_bounds(part.entity, terrain)?))
    });
    let needing_ground = Vec::from_iter(needing_ground);
    let present = EntityHashSet::from_iter(needing_ground.iter().map(|&(collider, ..)| collider));
    for &gone in followed.difference(&present) {
        streamer.forget(slot(gone));
    }
    *followed = present;

    for (collider, body, mut swept) in needing_ground {
        let is_edited = swept.overlaps(terrain.grid(), &edited);
        if is_edited {
            store.commands.queue_silenced(WakeBody(body));
            streamer.expire(slot(collider));
        }
        if !streamer.needs_follow(slot(collider), &swept) {
            continue;
        }
        if buried::free(&mut bodies, collider, is_edited, &mut store) {
            swept = bodies.swept_bounds(collider, terrain).unwrap_or(swept);
        }
        if streamer.follow(&mut store, slot(collider), &swept).is_err() {
            let text =
                format!("{collider} is too large or too fast for ground to be loaded around it");
            errors.write(TerrainError(text));
        }
    }
    streamer.finish_step(&mut store);
}
