//! The hybrid strategy in bevy_rapier3d's default context.

use crate::origin::{LedByPhysics, Origin};
use crate::{TerrainError, TerrainSystems, VoxelTerrain};
use bevy::ecs::query::QueryData;
use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use nebula_terrain::rapier::prelude as raw;
use nebula_terrain::{
    ColliderSettings, HybridOctreeCollider, PhysicsError, RapierSets, RapierWorld, Stepper,
};

pub(crate) fn build(app: &mut App, schedule: InternedScheduleLabel) {
    let before_step = begin_step.after(PhysicsSet::SyncBackend).before(PhysicsSet::StepSimulation);
    let after_step = end_step.after(PhysicsSet::StepSimulation).before(PhysicsSet::Writeback);
    // Resting bodies cost less if the terrain's colliders are the first.
    app.add_systems(schedule, (attach.before(PhysicsSet::SyncBackend), before_step, after_step));
    app.init_resource::<Ground>()
        .add_message::<CollisionEvent>()
        .configure_sets(PostUpdate, TerrainSystems.after(PhysicsSet::Writeback));
}

#[derive(Resource, Default)]
struct Ground(Option<Attached>);

struct Attached {
    entity: Entity,
    stepper: Stepper,
    /// The context's own, while a planet replaces it.
    gravity: Option<Vec3>,
}

#[derive(QueryData)]
#[query_data(mutable)]
struct Context {
    simulation: &'static mut RapierContextSimulation,
    colliders: &'static mut RapierContextColliders,
    bodies: &'static mut RapierRigidBodySet,
    joints: &'static mut RapierContextJoints,
    settings: &'static mut RapierConfiguration,
}

impl RapierWorld for ContextItem<'_, '_> {
    fn sets(&mut self) -> RapierSets<'_> {
        let (simulation, bodies) = (&mut *self.simulation, &mut *self.bodies);
        RapierSets {
            gravity: &mut self.settings.gravity,
            integration_parameters: &mut simulation.integration_parameters,
            bodies: &mut bodies.bodies,
            colliders: &mut self.colliders.colliders,
            soft_bodies: &mut bodies.soft_bodies,
            islands: &mut simulation.islands,
            broad_phase: &mut simulation.broad_phase,
            narrow_phase: &mut simulation.narrow_phase,
        }
    }
}

impl ContextItem<'_, '_> {
    /// bevy_rapier3d skips steps of no length, which a move of the origin needs.
    fn step(&mut self, events: &mut MessageWriter<CollisionEvent>) {
        let (simulation, bodies, joints) =
            (&mut *self.simulation, &mut *self.bodies, &mut *self.joints);
        let ((sender, receiver), (forces, _), (tears, _)) =
            (std::sync::mpsc::channel(), std::sync::mpsc::channel(), std::sync::mpsc::channel());
        simulation.pipeline.step(
            Vec3::ZERO,
            &simulation.integration_parameters,
            &mut simulation.islands,
            &mut simulation.broad_phase,
            &mut simulation.narrow_phase,
            &mut bodies.bodies,
            &mut self.colliders.colliders,
            &mut joints.impulse_joints,
            &mut joints.multibody_joints,
            &mut bodies.soft_bodies,
            &mut simulation.ccd_solver,
            &(),
            &raw::ChannelEventCollector::new(sender, forces, tears),
        );
        events.write_batch(receiver.try_iter().filter_map(|event| {
            let [a, b] = [event.collider1(), event.collider2()]
                .map(|handle| self.colliders.collider_entity(handle));
            Some(match event {
                raw::CollisionEvent::Started(.., flags) => CollisionEvent::Started(a?, b?, flags),
                raw::CollisionEvent::Stopped(.., flags) => CollisionEvent::Stopped(a?, b?, flags),
            })
        }));
    }
}

fn attach(
    mut commands: Commands,
    context: Single<Context, With<DefaultRapierContext>>,
    terrain: Option<
        Single<(
            Entity,
            &VoxelTerrain,
            Option<&CollisionGroups>,
            Option<&SolverGroups>,
            Option<&ActiveEvents>,
        )>,
    >,
    mut ground: ResMut<Ground>,
) -> Result {
    let mut context = context.into_inner();
    let is_current = |old: &Attached| {
        terrain.as_ref().is_some_and(|new| {
            new.0 == old.entity && new.1.terrain().is_same(old.stepper.ground().terrain())
        })
    };
    if let Some(mut old) = ground.0.take_if(|old| !is_current(old)) {
        old.stepper.ground_mut().detach(&mut context);
        context.settings.gravity = old.gravity.unwrap_or(context.settings.gravity);
    }
    let Some(&(entity, terrain, collision, solver, events)) =
        terrain.as_deref().filter(|_| ground.0.is_none())
    else {
        return Ok(());
    };
    let settings = ColliderSettings {
        origin: terrain.origin,
        collision_groups: collision.copied().unwrap_or_default().into(),
        solver_groups: solver.copied().unwrap_or_default().into(),
        active_events: events.copied().unwrap_or_default().into(),
        user_data: entity.to_bits().into(),
    };
    let collider = Box::new(HybridOctreeCollider::with_settings(terrain.terrain(), settings));
    let gravity = terrain.grid().is_planet().then_some(context.settings.gravity);
    ground.0 = Some(Attached {
        entity,
        stepper: Stepper::on(&mut context, collider, terrain.gravity)?,
        gravity,
    });
    commands.init_resource::<LedByPhysics>();
    Ok(())
}

fn begin_step(
    context: Single<Context, With<DefaultRapierContext>>,
    mut terrain: Single<&mut VoxelTerrain>,
    mut ground: ResMut<Ground>,
    mut origin: Origin,
    mut blends: Query<&mut TransformInterpolation>,
    (mut events, mut errors): (MessageWriter<CollisionEvent>, MessageWriter<TerrainError>),
) {
    let (mut context, Some(Attached { stepper, .. })) = (context.into_inner(), &mut ground.0)
    else {
        return;
    };
    stepper.set_viewer(origin.viewer(&terrain));
    let outcome = if terrain.grid().is_planet() && context.settings.physics_pipeline_active {
        stepper.begin_step(&mut context, |context| context.step(&mut events))
    } else {
        stepper.ground_mut().update(&mut context).map(|()| None)
    };
    match outcome {
        Ok(Some(moved)) => {
            origin.shift(&mut terrain, moved);
            blends.iter_mut().for_each(|mut blend| *blend = default());
        }
        // The terrain's own check tells of a saved world's damage.
        Ok(None) | Err(PhysicsError::Terrain(_)) => {}
        Err(error) => _ = errors.write(TerrainError(error.to_string())),
    }
}

fn end_step(context: Single<Context, With<DefaultRapierContext>>, mut ground: ResMut<Ground>) {
    if let Some(attached) = &mut ground.0 {
        attached.stepper.end_step(&mut context.into_inner());
    }
}
