//! Gravity toward a planet's centre, and the moving origin.

use crate::VoxelTerrain;
use crate::origin::{LedByPhysics, Origin, rounded};
use avian3d::prelude::*;
use bevy::prelude::*;
use nebula_terrain::{ExactPlaces, OriginMove};

/// Those that slept when the origin moved. Avian wakes a body whose position changes.
#[derive(Resource, Default)]
pub(super) struct Sleepers(Vec<Entity>);

pub(super) fn pull(
    terrain: Option<Single<&VoxelTerrain>>,
    mut gravity: ResMut<Gravity>,
    mut own_gravity: Local<Option<Vec3>>,
    mut bodies: Query<(Forces, Option<&GravityScale>), Without<Sleeping>>,
) {
    let Some(terrain) = terrain.filter(|terrain| terrain.grid().is_planet()) else {
        return own_gravity.take().into_iter().for_each(|own| gravity.0 = own);
    };
    // Any change to it wakes every body.
    if gravity.0 != Vec3::ZERO {
        *own_gravity = Some(std::mem::take(&mut gravity.0));
    }
    for (mut forces, scale) in &mut bodies {
        let pull = terrain.grid().gravity(terrain.to_world(forces.position()), terrain.gravity);
        forces
            .non_waking()
            .apply_linear_acceleration(pull.as_vec3() * scale.map_or(1.0, |scale| scale.0));
    }
}

pub(super) fn move_origin(
    mut commands: Commands,
    mut terrain: Single<&mut VoxelTerrain>,
    mut origin: Origin,
    mut things: Query<(
        Entity,
        &mut Position,
        Option<(&RigidBody, &LinearVelocity)>,
        Has<Sleeping>,
    )>,
    mut places: Local<ExactPlaces<Entity>>,
    mut sleepers: ResMut<Sleepers>,
) {
    commands.init_resource::<LedByPhysics>();
    let is_awake = |entity, (body, velocity): (&RigidBody, &LinearVelocity)| {
        (body.is_dynamic() || velocity.0 != Vec3::ZERO) && !sleepers.0.contains(&entity)
    };
    let awake = things.iter().filter(|&(entity, _, body, sleeps)| {
        !sleeps && body.is_some_and(|body| is_awake(entity, body))
    });
    let due = || {
        OriginMove::due(
            terrain.grid(),
            terrain.origin,
            awake.map(|(_, place, ..)| place.as_dvec3()),
            origin.viewer(&terrain),
        )
    };
    let Some(moved) = terrain.grid().is_planet().then(due).flatten() else { return };
    let before = things.iter().map(|(entity, position, ..)| (entity, position.as_dvec3()));
    for (entity, place) in places.shift(before, moved, rounded) {
        let Ok((_, mut position, _, sleeps)) = things.get_mut(entity) else { continue };
        position.0 = place.as_vec3();
        sleepers.0.extend(sleeps.then_some(entity));
    }
    origin.shift(&mut terrain, moved);
}

pub(super) fn put_back_to_sleep(mut commands: Commands, mut sleepers: ResMut<Sleepers>) {
    sleepers.0.drain(..).for_each(|body| commands.queue_silenced(SleepBody(body)));
}
