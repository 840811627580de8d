//! Keeps a static collider for each region of ground that has a body near it.

use crate::{TerrainError, VoxelTerrain};
use avian3d::parry::math::Pose;
use avian3d::parry::shape::SharedShape;
use avian3d::prelude::*;
use bevy::ecs::query::QueryData;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use nebula_terrain::regions::{ActiveRegionTracker, Interest, RegionCache, RegionId, RegionSpan};
use nebula_terrain::{ChunkedConfig, Terrain, TerrainShape, VoxelTerrainCollider, WorldBox};

const SIDE: i32 = ChunkedConfig::CHUNK_VOXELS;

/// A piece of the terrain's ground in Avian. Collision events and ray hits name these entities.
#[derive(Component, Clone, Copy, Debug)]
pub struct TerrainCollider(pub RegionId);

pub(super) struct Regions {
    terrain: Terrain,
    tracker: ActiveRegionTracker,
    cache: RegionCache,
    loaded: HashMap<RegionId, Vec<Entity>>,
    /// The colliders that were followed in the last step.
    followed: HashMap<Entity, usize>,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Body {
    kind: &'static RigidBody,
    position: &'static mut Position,
    rotation: &'static Rotation,
    velocity: &'static mut LinearVelocity,
}

impl Regions {
    fn new(terrain: &Terrain) -> Self {
        Self {
            terrain: terrain.clone(),
            tracker: ActiveRegionTracker::new(
                terrain.grid(),
                SIDE,
                ChunkedConfig::RADIUS_VOXELS * terrain.grid().voxel_size(),
            ),
            cache: RegionCache::new(terrain, SIDE, ChunkedConfig::default().cache_bytes),
            loaded: HashMap::default(),
            followed: HashMap::default(),
        }
    }

    fn unload(&mut self, commands: &mut Commands, id: RegionId) {
        self.loaded
            .remove(&id)
            .into_iter()
            .flatten()
            .for_each(|entity| commands.entity(entity).try_despawn());
    }

    /// One collider for each friction and restitution that the region has.
    fn load(
        &mut self,
        commands: &mut Commands,
        terrain: &VoxelTerrain,
        layers: CollisionLayers,
        id: RegionId,
    ) {
        self.unload(commands, id);
        let (data, anchor) =
            ([self.cache.get(id)], id.to_world_box(terrain.grid()).center().round().into());
        let surfaces = self.terrain.materials().surfaces().into_iter().zip(0..);
        let entities = surfaces.filter_map(|(surface, index)| {
            let shape = Collider::from(SharedShape::new(VoxelTerrainCollider::new(
                terrain.grid(),
                &data,
                index,
                anchor,
            )?));
            let (place, feel) = (
                terrain.to_local(anchor),
                (
                    Friction::new(surface.friction as f32),
                    Restitution::new(surface.restitution as f32),
                ),
            );
            let pose = (
                Position(place),
                Rotation::default(),
                Transform::from_translation(place),
                GlobalTransform::from_translation(place),
            );
            Some(
                commands
                    .spawn((TerrainCollider(id), RigidBody::Static, shape, pose, feel, layers))
                    .id(),
            )
        });
        self.loaded.insert(id, entities.collect());
    }
}

pub(super) fn follow_bodies(
    mut commands: Commands,
    terrain: Option<Single<(&VoxelTerrain, Option<&CollisionLayers>)>>,
    colliders: Query<
        (Entity, &Collider, &ColliderOf, &ColliderTransform, Has<Sensor>),
        Without<TerrainCollider>,
    >,
    mut bodies: Query<Body>,
    time: Res<Time>,
    mut errors: MessageWriter<TerrainError>,
    mut regions: Local<Option<Regions>>,
) {
    let ended = regions
        .take_if(|old| terrain.as_ref().is_none_or(|new| !new.0.terrain().is_same(&old.terrain)));
    ended
        .into_iter()
        .flat_map(|old| old.loaded.into_values())
        .flatten()
        .for_each(|entity| commands.entity(entity).try_despawn());
    let Some(&(terrain, layers)) = terrain.as_deref() else { return };
    let (regions, grid) =
        (regions.get_or_insert_with(|| Regions::new(terrain.terrain())), terrain.grid());
    let (stale, mut changes) = (regions.cache.catch_up(), Vec::new());
    let mut due = Vec::from_iter(stale.iter().flat_map(|span| span.among(regions.loaded.keys())));

    for (_, slot) in regions.followed.extract_if(|&entity, _| !colliders.contains(entity)) {
        regions.tracker.forget(slot, |change| changes.push(change));
    }
    for (entity, collider, &ColliderOf { body: owner }, offset, is_sensor) in &colliders {
        let Some(mut body) = bodies.get_mut(owner).ok().filter(|body| !body.kind.is_static())
        else {
            continue;
        };
        let pose = Pose::from_parts(body.position.0, body.rotation.0)
            * Pose::from_parts(offset.translation, offset.rotation);
        let own = collider.shape_scaled().compute_aabb(&pose);
        let own = WorldBox::new(terrain.to_world(own.mins).0, terrain.to_world(own.maxs).0);
        let (slot, mut bounds) = (
            entity.index_u32() as usize,
            own.swept((body.velocity.0 * 2.0 * time.delta_secs()).as_dvec3()),
        );
        let is_near = |span: &RegionSpan| {
            grid.regions_around(&bounds)
                .iter()
                .any(|cells| RegionSpan::around(cells, SIDE).ids().any(|id| span.contains(id)))
        };
        let is_touched = stale.iter().any(is_near);
        if !bounds.size().is_finite()
            || !is_touched && !regions.tracker.needs_rebuild(slot, &bounds)
        {
            continue;
        }
        if is_touched {
            commands.queue_silenced(WakeBody(owner));
        }
        // Triangles have no inside, so a body whose middle is in rock would fall through it.
        if body.kind.is_dynamic()
            && !is_sensor
            && terrain.terrain().snapshot().is_solid(grid.to_grid(own.center()).cell())
        {
            let ground = TerrainShape::new(regions.terrain.clone(), terrain.origin);
            match ground.push_out([(pose, &*collider.shape_scaled().0)]) {
                Some(push) => {
                    (body.position.0, body.velocity.0, bounds) =
                        (body.position.0 + push, Vec3::ZERO, own.translated(push.as_dvec3()))
                }
                None => commands.queue_silenced(SleepBody(owner)),
            }
        }
        regions.followed.insert(entity, slot);
        if regions.tracker.follow(slot, &bounds, |change| changes.push(change)).is_err() {
            errors.write(TerrainError(format!(
                "{entity} is too large or too fast for ground to be loaded around it"
            )));
        }
        regions.cache.prefetch(
            regions.tracker.ahead(slot, body.velocity.as_dvec3() * ChunkedConfig::LOOK_AHEAD),
        );
    }

    for Interest::Gained(id) | Interest::Lost(id) in changes {
        match regions.tracker.is_active(id) {
            true => due.extend((!regions.loaded.contains_key(&id)).then_some(id)),
            false => regions.unload(&mut commands, id),
        }
    }
    due.retain(|&id| regions.tracker.is_active(id));
    due.sort_unstable_by_key(|id| id.to_region_bounds().min.0.to_array());
    due.dedup();
    due.into_iter().for_each(|id| {
        regions.load(&mut commands, terrain, layers.copied().unwrap_or_default(), id)
    });
}
