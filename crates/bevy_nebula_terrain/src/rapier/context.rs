//! A context of bevy_rapier3d's, as a world that a terrain can go into.

use bevy::ecs::query::QueryData;
use bevy_rapier3d::prelude::*;
use nebula_terrain::{RapierSets, RapierWorld};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Context {
    pub simulation: &'static mut RapierContextSimulation,
    pub colliders: &'static mut RapierContextColliders,
    pub bodies: &'static mut RapierRigidBodySet,
    pub joints: &'static mut RapierContextJoints,
    pub settings: &'static mut RapierConfiguration,
}

impl ContextItem<'_, '_> {
    /// Whether bevy_rapier3d's last update took any step.
    pub fn has_stepped(&self) -> bool {
        self.settings.physics_pipeline_active && self.simulation.step_stats().num_steps > 0
    }
}

impl RapierWorld for ContextItem<'_, '_> {
    fn sets(&mut self) -> RapierSets<'_> {
        let simulation = &mut *self.simulation;
        let bodies = &mut *self.bodies;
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
