//! Keeps the origin among Avian's awake bodies.
//!
//! It moves at the start of a step. By then Avian has turned teleports by `Transform` into positions,
//! and interpolation has put each transform where its body truly is.

use super::colliders::Anchor;
use crate::VoxelTerrain;
use crate::origin::{Origin, RootMove, rounded};
use avian3d::prelude::*;
use avian3d::schedule::LastPhysicsTick;
use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;
use bevy_transform_interpolation::TranslationEasingState;
use nebula_terrain::OriginMove;
use nebula_terrain::low_level::ExactPlaces;

/// A position and a transform that are closer than this, in metres, differ only by rounding.
const IN_SYNC: f32 = 1e-3;

/// The bodies that slept when the origin moved in this step, and when their positions had last changed before.
#[derive(Resource, Default)]
pub(super) struct MovedSleepers(Vec<(Entity, Tick)>);

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Placed {
    entity: Entity,
    position: &'static mut Position,
    body: Option<(&'static RigidBody, &'static LinearVelocity)>,
    is_disabled: Has<RigidBodyDisabled>,
    is_asleep: Has<Sleeping>,
}

impl PlacedItem<'_, '_> {
    /// Whether it is simulated, or will be because it has been teleported since the last step.
    fn is_awake(&self, last_step: Tick, now: Tick) -> bool {
        let Some((kind, velocity)) = self.body else { return false };
        let moves = kind.is_dynamic() || velocity.0 != Vec3::ZERO;
        let is_teleported = self.position.last_changed().is_newer_than(last_step, now);
        moves && !self.is_disabled && (!self.is_asleep || is_teleported)
    }
}

#[expect(clippy::too_many_arguments, reason = "a system's parameters")]
pub(super) fn follow_bodies(
    mut terrain: Single<&mut VoxelTerrain>,
    mut origin: Origin,
    mut things: Query<Placed, Without<Anchor>>,
    mut ground: Query<(&Anchor, &mut Position)>,
    mut easings: Query<&mut TranslationEasingState>,
    mut places: Local<ExactPlaces<Entity>>,
    mut sleepers: ResMut<MovedSleepers>,
    (last_step, ticks): (Res<LastPhysicsTick>, SystemChangeTick),
) {
    if !terrain.grid().is_planet() {
        return;
    }
    let awake = things.iter_mut().filter(|thing| thing.is_awake(last_step.0, ticks.this_run()));
    let awake = awake.map(|thing| thing.position.as_dvec3());
    let viewer = origin.viewer(&terrain);
    let Some(moved) = OriginMove::due(terrain.grid(), terrain.origin, awake, viewer) else {
        return;
    };

    let is_in_sync = |thing: &PlacedReadOnlyItem| {
        origin.translation(thing.entity).is_some_and(|own| own.distance(thing.position.0) < IN_SYNC)
    };
    let synced_sleepers = things.iter().filter(|thing| thing.is_asleep).filter(is_in_sync);
    let synced_sleepers = EntityHashSet::from_iter(synced_sleepers.map(|thing| thing.entity));
    for root in origin.shift(&mut terrain, moved) {
        if let Ok(mut easing) = easings.get_mut(root.entity) {
            shift_easing(&mut easing, root);
        }
    }
    let before = things.iter().map(|thing| (thing.entity, thing.position.as_dvec3()));
    for (entity, place) in places.shift(before, moved, rounded) {
        let Ok(mut thing) = things.get_mut(entity) else { continue };
        if thing.is_asleep {
            sleepers.0.push((entity, thing.position.last_changed()));
        }
        // A child's transform rounds in its own way, and Avian would take the difference for a teleport.
        let synced = origin.translation(entity).filter(|_| synced_sleepers.contains(&entity));
        thing.position.0 = synced.unwrap_or(place.as_vec3());
    }
    // Ground that loaded far from the old origin was rounded there.
    for (anchor, mut position) in &mut ground {
        position.0 = terrain.to_local(anchor.0);
    }
}

fn shift_easing(easing: &mut TranslationEasingState, root: RootMove) {
    for place in easing.start.iter_mut().chain(&mut easing.end) {
        *place = root.to + (*place - root.from);
    }
}

/// Avian wakes a body whose position has changed. By now its broad phase has seen the move, so the
/// change can be hidden. What the app itself has changed still wakes the body.
pub(super) fn hide_move(
    mut sleepers: ResMut<MovedSleepers>,
    mut positions: Query<&mut Position, With<Sleeping>>,
) {
    for (body, changed) in sleepers.0.drain(..) {
        if let Ok(mut position) = positions.get_mut(body) {
            position.set_last_changed(changed);
        }
    }
}
