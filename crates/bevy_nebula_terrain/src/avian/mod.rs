//! The composite strategy in Avian, whose dispatcher is fixed.

mod buried;
mod colliders;
mod gravity;
mod origin;
mod streaming;

pub use colliders::TerrainCollider;

use crate::origin::LedByPhysics;
use avian3d::dynamics::rigid_body::forces::ForceSystems;
use avian3d::prelude::*;
use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;

pub(crate) fn build(app: &mut App, schedule: InternedScheduleLabel) {
    let before_step = (streaming::follow_bodies, gravity::replace_avians)
        .after(PhysicsSystems::Prepare)
        .before(PhysicsSystems::StepSimulation);
    app.add_systems(schedule, before_step.run_if(resource_exists::<Gravity>));
    // Avian runs this schedule only for a step that it takes, and after it has read the transforms.
    let within_step = (
        origin::follow_bodies.before(PhysicsStepSystems::First),
        gravity::pull.in_set(ForceSystems::ApplyConstantForces),
        origin::hide_move.after(PhysicsStepSystems::Solver).before(PhysicsStepSystems::Sleeping),
    );
    app.add_systems(PhysicsSchedule, within_step.ambiguous_with_all());
    app.init_resource::<origin::MovedSleepers>();
    let lead = |mut commands: Commands| commands.init_resource::<LedByPhysics>();
    app.add_systems(PreStartup, lead.run_if(resource_exists::<Gravity>));
}
