//! The hybrid strategy in bevy_rapier3d's default context.

mod collisions;
mod context;
mod critical_section;
mod entity_map;
mod hooks;
mod origin_step;
mod targets;

pub use entity_map::contact_pairs_between;

use crate::origin::{LedByPhysics, Origin};
use crate::{TerrainError, TerrainSystems, VoxelTerrain};
use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleConfigs};
use bevy::ecs::system::{ScheduleSystem, StaticSystemParam, SystemParam, SystemParamItem};
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use collisions::Collisions;
use context::{Context, ContextItem};
use critical_section::CriticalSection;
use hooks::UserHooks;
use nebula_terrain::rapier::prelude as raw;
use nebula_terrain::{ColliderSettings, HybridOctreeCollider, OriginMove, PhysicsError, Stepper};
use origin_step::KnownColliders;

/// Makes the system that starts a step, which differs by the type of the app's hooks.
pub(crate) type BeginStepSystem = fn() -> ScheduleConfigs<ScheduleSystem>;

pub(crate) fn without_hooks() -> ScheduleConfigs<ScheduleSystem> {
    (|step: BeginStep| step.run(None)).into_configs()
}

pub(crate) fn with_hooks<H>() -> ScheduleConfigs<ScheduleSystem>
where
    H: SystemParam + 'static,
    for<'w, 's> SystemParamItem<'w, 's, H>: BevyPhysicsHooks,
{
    let system = |step: BeginStep, hooks: StaticSystemParam<H>| {
        step.run(Some(&UserHooks(hooks.into_inner())));
    };
    system.into_configs()
}

pub(crate) fn build(app: &mut App, schedule: InternedScheduleLabel, begin_step: BeginStepSystem) {
    let before_step = (find_viewer, begin_step(), shift_entities, collisions::hold)
        .chain()
        .after(PhysicsSet::SyncBackend)
        .before(PhysicsSet::StepSimulation);
    let after_step = (collisions::release, end_step)
        .chain()
        .after(PhysicsSet::StepSimulation)
        .before(PhysicsSet::Writeback);
    // Resting bodies cost less if the terrain's colliders are the first.
    app.add_systems(schedule, (attach.before(PhysicsSet::SyncBackend), before_step, after_step));
    app.edit_schedule(schedule, |schedule| {
        schedule.add_build_pass(CriticalSection::between(collisions::hold, end_step));
    });
    app.init_resource::<Ground>();
    app.init_resource::<collisions::HeldMessages>();
    app.add_message::<CollisionEvent>();
    app.configure_sets(PostUpdate, TerrainSystems.after(PhysicsSet::Writeback));
}

#[derive(Resource, Default)]
struct Ground(Option<Attached>);

struct Attached {
    entity: Entity,
    stepper: Stepper,
    /// The context's own, while a planet replaces it.
    gravity: Option<Vec3>,
    collisions: Collisions,
    known: KnownColliders,
    /// The collider that bevy_rapier3d has on record for the entity.
    registered: Option<raw::ColliderHandle>,
    /// A move that Rapier has made, and the entities have yet to.
    moved: Option<OriginMove>,
}

type DefaultContext<'w, 's> = Single<'w, 's, Context, With<DefaultRapierContext>>;

/// What the terrain's colliders take from its entity.
type Settings<'a> =
    (Option<&'a CollisionGroups>, Option<&'a SolverGroups>, Option<&'a ActiveEvents>);

impl Attached {
    fn new(
        context: &mut ContextItem,
        entity: Entity,
        terrain: &VoxelTerrain,
        (collision_groups, solver_groups, active_events): Settings,
    ) -> Result<Self> {
        let settings = ColliderSettings {
            origin: terrain.origin,
            collision_groups: collision_groups.copied().unwrap_or_default().into(),
            solver_groups: solver_groups.copied().unwrap_or_default().into(),
            active_events: active_events.copied().unwrap_or_default().into(),
            user_data: entity.to_bits().into(),
        };
        let collider = Box::new(HybridOctreeCollider::with_settings(terrain.terrain(), settings));
        Ok(Self {
            entity,
            gravity: terrain.grid().is_planet().then_some(context.settings.gravity),
            stepper: Stepper::on(context, collider, terrain.gravity)?,
            collisions: Collisions::new(entity),
            known: KnownColliders::default(),
            registered: None,
            moved: None,
        })
    }

    fn detach(mut self, context: &mut ContextItem, events: &mut MessageWriter<CollisionEvent>) {
        self.stepper.ground_mut().detach(context);
        self.register(context);
        events.write_batch(self.collisions.end_all());
        if let Some(gravity) = self.gravity {
            context.settings.gravity = gravity;
        }
    }

    /// Keeps the first collider on record. That one answers every query, so excluding it excludes the terrain.
    fn register(&mut self, context: &mut ContextItem) {
        let first = self.stepper.ground().colliders().first().copied();
        if first != self.registered {
            entity_map::set(&mut context.colliders, self.entity, first);
            self.registered = first;
        }
    }

    fn is_planet(&self) -> bool {
        self.stepper.ground().terrain().grid().is_planet()
    }
}

fn attach(
    mut commands: Commands,
    mut context: DefaultContext,
    terrain: Option<Single<(Entity, &VoxelTerrain, Settings)>>,
    mut ground: ResMut<Ground>,
    mut events: MessageWriter<CollisionEvent>,
) -> Result {
    let terrain = terrain.map(Single::into_inner);
    let is_current = |old: &Attached| {
        terrain.is_some_and(|(entity, new, _)| {
            entity == old.entity && new.terrain().is_same(old.stepper.ground().terrain())
        })
    };
    if let Some(old) = ground.0.take_if(|old| !is_current(old)) {
        old.detach(&mut context, &mut events);
    }
    if let Some((entity, terrain, settings)) = terrain
        && ground.0.is_none()
    {
        ground.0 = Some(Attached::new(&mut context, entity, terrain, settings)?);
        commands.init_resource::<LedByPhysics>();
    }
    Ok(())
}

fn find_viewer(terrain: Single<&VoxelTerrain>, origin: Origin, mut ground: ResMut<Ground>) {
    if let Some(attached) = &mut ground.0 {
        attached.stepper.set_viewer(origin.viewer(&terrain));
    }
}

/// It takes no component of the app's entities, which the app's hooks may be reading.
#[derive(SystemParam)]
struct BeginStep<'w, 's> {
    context: DefaultContext<'w, 's>,
    ground: ResMut<'w, Ground>,
    errors: MessageWriter<'w, TerrainError>,
}

impl BeginStep<'_, '_> {
    fn run(mut self, hooks: Option<&dyn raw::PhysicsHooks>) {
        let Some(attached) = &mut self.ground.0 else { return };
        let context = &mut *self.context;
        let outcome = if attached.is_planet() && context.settings.physics_pipeline_active {
            attached.stepper.begin_step(context, |context| {
                attached.collisions.extend(origin_step::step(context, hooks, &attached.known));
            })
        } else {
            attached.stepper.ground_mut().update(context).map(|()| None)
        };
        attached.register(context);
        match outcome {
            Ok(moved) => attached.moved = moved,
            // The terrain's own check tells of a saved world's damage.
            Err(PhysicsError::Terrain(_)) => {}
            Err(error) => _ = self.errors.write(TerrainError(error.to_string())),
        }
    }
}

fn shift_entities(
    mut terrain: Single<&mut VoxelTerrain>,
    mut ground: ResMut<Ground>,
    mut origin: Origin,
    mut targets: targets::Targets,
) {
    if let Some(moved) = ground.0.as_mut().and_then(|attached| attached.moved.take()) {
        origin.shift(&mut terrain, moved);
        targets.shift(moved);
    }
}

fn end_step(
    mut context: DefaultContext,
    mut ground: ResMut<Ground>,
    mut events: MessageWriter<CollisionEvent>,
) {
    let Some(attached) = &mut ground.0 else { return };
    attached.stepper.end_step(&mut *context);
    // Until a step is taken, the narrow phase knows nothing of colliders that have come or gone.
    if !context.has_stepped() {
        return;
    }
    let own = attached.stepper.ground().colliders();
    events.write_batch(attached.collisions.merge(&context, own));
    if attached.is_planet() {
        attached.known.update(&context.colliders, attached.entity);
    }
}
