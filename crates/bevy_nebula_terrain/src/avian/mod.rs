//! The composite strategy in Avian, whose dispatcher is fixed.

mod planet;
mod regions;

pub use regions::TerrainCollider;

use avian3d::prelude::*;
use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;

pub(crate) fn build(app: &mut App, schedule: InternedScheduleLabel) {
    let has_avian = || resource_exists::<Gravity>;
    let before_step = (regions::follow_bodies, planet::pull)
        .chain()
        .after(PhysicsSystems::Prepare)
        .before(PhysicsSystems::StepSimulation);
    let after_step = planet::put_back_to_sleep
        .after(PhysicsSystems::StepSimulation)
        .before(PhysicsSystems::Writeback);
    app.add_systems(schedule, (before_step, after_step).run_if(has_avian()));
    app.add_systems(
        PreUpdate,
        planet::move_origin.before(crate::origin::follow_viewer).run_if(has_avian()),
    );
    app.init_resource::<planet::Sleepers>();
}
