//! What must survive a move of the origin on bevy_rapier3d.

use crate::rapier::{crate_box, rig};
use crate::rapier_events::{Heard, REMOVED, STARTED, colliding, heard, listen};
use crate::rig::*;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_nebula_terrain::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_rapier3d::rapier::prelude as raw;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Its contacts are filtered out, or cleared, unless they are with the terrain.
#[derive(Component)]
struct Ghost;

#[derive(SystemParam)]
struct GhostHooks<'w, 's> {
    ghosts: Query<'w, 's, &'static Transform, With<Ghost>>,
    terrains: Query<'w, 's, &'static VoxelTerrain>,
}

impl GhostHooks<'_, '_> {
    fn allows(&self, pair: [Entity; 2]) -> bool {
        pair.iter().any(|&entity| self.terrains.contains(entity))
            || !pair.iter().any(|&entity| self.ghosts.contains(entity))
    }
}

impl BevyPhysicsHooks for GhostHooks<'_, '_> {
    fn filter_contact_pair(&self, context: PairFilterContextView) -> Option<SolverFlags> {
        self.allows([context.collider1(), context.collider2()]).then(SolverFlags::default)
    }

    fn filter_intersection_pair(&self, context: PairFilterContextView) -> bool {
        self.allows([context.collider1(), context.collider2()])
    }

    fn modify_solver_contacts(&self, context: ContactModificationContextView) {
        if !self.allows([context.collider1(), context.collider2()]) {
            context.raw.rigid_mut().unwrap().solver_contacts.clear();
        }
    }
}

fn rig_with_hooks(terrain_plugin: NebulaTerrainPlugin) -> Rig {
    let plugins = (terrain_plugin, RapierPhysicsPlugin::<GhostHooks>::default());
    let mut rig = Rig::with_terrain(Terrain::new(earth(), Level), plugins);
    rig.app.init_resource::<Heard>().add_systems(Update, listen);
    rig
}

fn assert_hooks_hold_through_a_move(terrain_plugin: fn() -> NebulaTerrainPlugin) {
    let kinds = [
        ActiveHooks::FILTER_CONTACT_PAIRS,
        ActiveHooks::MODIFY_SOLVER_CONTACTS,
        ActiveHooks::FILTER_INTERSECTION_PAIR,
    ];
    for (hooks, frames) in kinds.into_iter().flat_map(|hooks| [(hooks, 10), (hooks, 200)]) {
        let mut rig = rig_with_hooks(terrain_plugin());
        let ghost = rig.spawn(0.0, 0.5, (crate_box(), Ghost, hooks));
        let wall = rig.spawn(0.3, 0.8, Collider::cuboid(0.5, 0.5, 0.5));
        if hooks == ActiveHooks::FILTER_INTERSECTION_PAIR {
            rig.app.world_mut().entity_mut(wall).insert(Sensor);
        }
        rig.run(frames);
        rig.spawn(1000.0, 0.5, crate_box());
        rig.run_until_origin_moves();
        rig.run(10);
        assert_eq!(heard(&rig, [ghost, wall]), [], "{hooks:?} after {frames} frames");
        assert_eq!(heard(&rig, [ghost, rig.terrain]), [STARTED], "{hooks:?} after {frames} frames");
        assert!((rig.place(ghost) - rig.point(0.0, 0.5)).length() < 0.01);
    }
}

#[test]
fn what_hooks_have_decided_holds_through_a_move() {
    assert_hooks_hold_through_a_move(NebulaTerrainPlugin::new);
}

#[test]
fn named_hooks_decide_within_a_move() {
    let plugin = || NebulaTerrainPlugin::new().with_rapier_hooks::<GhostHooks>();
    assert_hooks_hold_through_a_move(plugin);

    // The pair that they filtered out until now is theirs to allow, in the move's own step.
    let mut rig = rig_with_hooks(plugin());
    let ghost = rig.spawn(0.0, 0.5, (crate_box(), Ghost, ActiveHooks::FILTER_CONTACT_PAIRS));
    let wall = rig.spawn(0.9, 0.5, Collider::cuboid(0.5, 0.5, 0.5));
    rig.run(200);
    rig.app.world_mut().entity_mut(ghost).remove::<Ghost>();
    rig.run(5);
    assert_eq!(heard(&rig, [ghost, wall]), []);
    rig.spawn(1000.0, 0.5, crate_box());
    rig.run_until_origin_moves();
    rig.run(2);
    assert_eq!(heard(&rig, [ghost, wall]), [STARTED]);
}

/// Keeps the raw events that Rapier gives it.
#[derive(Clone, Default)]
struct Handler(Arc<Mutex<Vec<raw::CollisionEvent>>>);

impl raw::EventHandler for Handler {
    fn handle_collision_event(
        &self,
        _: &raw::RigidBodySet,
        _: &raw::ColliderSet,
        event: raw::CollisionEvent,
        _: Option<&raw::ContactPair>,
    ) {
        self.0.lock().unwrap().push(event);
    }

    fn handle_contact_force_event(
        &self,
        _: f32,
        _: &raw::RigidBodySet,
        _: &raw::ColliderSet,
        _: &raw::ContactPair,
        _: f32,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &raw::SoftBodySet, _: &raw::SoftBodyTearEvent) {}
}

#[test]
fn the_event_handler_hears_a_collision_that_starts_in_the_frame_of_a_move() {
    let mut rig = rig(earth());
    rig.run(2);
    let handler = Handler::default();
    let mut contexts = rig.app.world_mut().query::<&mut RapierContextSimulation>();
    contexts.single_mut(rig.app.world_mut()).unwrap().set_event_handler(handler.clone());
    let body = rig.spawn(1000.0, 0.49, crate_box());
    rig.run_until_origin_moves();
    rig.run(5);
    let own = rig.app.world().get::<RapierColliderHandle>(body).unwrap().0;
    let is_its_start = |event: &raw::CollisionEvent| {
        event.started() && [event.collider1(), event.collider2()].contains(&own)
    };
    assert!(handler.0.lock().unwrap().iter().any(is_its_start));
    assert_eq!(colliding(&rig, body), [rig.terrain]);
}

#[test]
fn a_collider_that_is_despawned_in_the_frame_of_a_move_ends_its_collisions() {
    let mut rig = rig(earth());
    rig.app.init_resource::<Heard>().add_systems(Update, listen);
    let body = rig.spawn(0.0, 0.5, crate_box());
    let coin = rig.spawn(0.0, 0.9, (RigidBody::Fixed, Collider::ball(0.2), Sensor));
    let lid = rig.spawn(0.0, 1.5, crate_box());
    rig.run(30);
    assert_eq!(colliding(&rig, body).len(), 3);
    rig.app.world_mut().despawn(coin);
    rig.app.world_mut().despawn(lid);
    rig.teleport(body, 9000.0, 0.5);
    let before = rig.terrain().origin();
    rig.run(1);
    assert_ne!(rig.terrain().origin(), before);
    rig.run(5);
    assert_eq!(colliding(&rig, body), [rig.terrain]);
    assert_eq!(heard(&rig, [body, lid]), [STARTED, REMOVED]);
}

#[test]
fn a_controllers_target_moves_with_the_origin() {
    let mut rig = rig(earth());
    let place = rig.terrain().upright(rig.point(0.0, 5.0));
    let target = PidTarget::new(place.translation, place.rotation);
    let drone =
        rig.spawn(0.0, 5.0, (crate_box(), GravityScale(0.0), PdController { target, ..default() }));
    rig.run(5);
    rig.spawn(1000.0, 0.5, crate_box());
    rig.run_until_origin_moves();
    rig.run(30);
    let error = rig.place(drone) - rig.point(0.0, 5.0);
    assert!(error.length() < 0.01, "{error}");
}

#[test]
fn the_targets_of_soft_bodies_move_with_the_origin() {
    let mut rig = rig(earth());
    let place = rig.terrain().upright(rig.point(3.0, 5.0));
    let targets = (
        SoftBodyKinematicTargets(vec![(0, place.translation)]),
        SoftBodyClusterKinematicTarget(place),
        SoftBodyClusterShapeMatching { target: Some(place) },
    );
    let entity = rig.spawn(0.0, 5.0, targets);
    rig.spawn(1000.0, 0.5, crate_box());
    rig.run_until_origin_moves();
    let entity = rig.app.world().entity(entity);
    for target in [
        entity.get::<SoftBodyKinematicTargets>().unwrap().0[0].1,
        entity.get::<SoftBodyClusterKinematicTarget>().unwrap().0.translation,
        entity.get::<SoftBodyClusterShapeMatching>().unwrap().target.unwrap().translation,
    ] {
        assert!((rig.terrain().to_world(target) - rig.point(3.0, 5.0)).length() < 1e-3);
    }
}

#[test]
fn an_interpolated_body_flies_smoothly_through_moves() {
    const SPEED: f32 = 120.0;
    const FRAME: f64 = 1.0 / 150.0;
    let mut rig = rig(earth());
    rig.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(FRAME)));
    rig.app.insert_resource(TimestepMode::Interpolated {
        dt: 1.0 / 60.0,
        time_scale: 1.0,
        substeps: 1,
    });
    let velocity = Velocity::linear(rig.terrain().upright(rig.start).right() * SPEED);
    let parts = (crate_box(), velocity, GravityScale(0.0), TransformInterpolation::default());
    let body = rig.spawn(0.0, 30.0, parts);
    rig.run(10);
    for frame in 0..600 {
        let before = rig.place(body);
        rig.run(1);
        let travel = (rig.place(body) - before).length();
        assert!((travel - f64::from(SPEED) * FRAME).abs() < 0.01, "{travel} m in frame {frame}");
    }
    assert_ne!(rig.terrain().origin(), rig.start);
}
