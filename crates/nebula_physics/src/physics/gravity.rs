//! Gravity toward the centre of a planet.
//!
//! Rapier's own gravity has one direction. An impulse on each body before the step would reach the
//! solver all in its first substep, and stacks would never settle. So the pull is a force, which is
//! added for the length of one step and then taken off again, leaving the user's forces as they were.
//!
//! Sleepers cost nothing, unless something is near enough to wake them within the step.

use super::RapierSets;
use super::rapier::data::{Coarena, HasModifiedFlag};
use super::rapier::parry::bounding_volume::BoundingVolume;
use super::rapier::prelude::*;
use super::shapes::convert::{narrow, wide, wide_real};
use foldhash::HashSet;
use nebula_voxel::{Grid, WorldPoint};

/// A planet's pull.
#[derive(Clone, Copy, Debug)]
pub(super) struct GravityField<'a> {
    pub grid: &'a Grid,
    /// In m/s² along up, at and below the radius.
    pub gravity: f64,
    /// Where Rapier's origin is.
    pub origin: WorldPoint,
}

impl GravityField<'_> {
    /// The acceleration of a body over the next step.
    fn acceleration(&self, body: &RigidBody, parameters: &IntegrationParameters) -> Vector {
        let pull = self.grid.gravity_over_step(
            self.origin + wide(body.center_of_mass()),
            wide(body.linvel()),
            self.gravity,
            wide_real(parameters.dt),
            parameters.num_solver_iterations,
        );
        narrow(pull) * body.gravity_scale()
    }

    /// Gives a soft body one step's pull at once. Its forces cannot be put back, and it has no stack to settle.
    fn accelerate_soft_body(&self, body: &mut SoftBody, dt: Real) {
        let scale = body.particle_settings().gravity_scale;
        for index in 0..body.num_particles() {
            let particle = &body.particles()[index];
            let pull = self.grid.gravity(self.origin + wide(particle.position()), self.gravity);
            body.apply_particle_impulse(index, narrow(pull) * particle.mass() * scale * dt, false);
        }
    }
}

/// Adds gravity to the bodies' own forces, and takes it off again.
#[derive(Debug, Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct GravityForces {
    /// The bodies that have been pulled for this step, and their own forces.
    own_forces: Vec<(RigidBodyHandle, Vector)>,
    /// The sleepers that have not.
    left_asleep: Vec<RigidBodyHandle>,
    /// The islands that are awake, or that a contact may wake within the step.
    #[cfg_attr(feature = "rollback", serde(skip))]
    waking_islands: HashSet<u32>,
    /// As of when each body's mass was last worked out.
    mass_inputs: Coarena<MassInputs>,
}

/// A body's mass, and what it comes from besides the settings of its colliders.
type MassInputs = (Real, usize, Option<RigidBodyAdditionalMassProps>);

fn mass_inputs(body: &RigidBody) -> MassInputs {
    let added = body.mass_properties().additional_local_mprops.as_deref().copied();
    (body.mass_properties().local_mprops.inv_mass, body.colliders().len(), added)
}

impl GravityForces {
    /// Before the step.
    pub fn apply(&mut self, sets: &mut RapierSets, field: &GravityField) {
        self.choose_bodies(sets);
        let parameters = *sets.integration_parameters;
        for &(handle, _) in &self.own_forces {
            let body = &mut sets.bodies[handle];
            if let Some(soft) = body.soft_body() {
                field.accelerate_soft_body(&mut sets.soft_bodies[soft], parameters.dt);
                continue;
            }
            // Rapier would catch up with a change of mass only within the step.
            let is_changed =
                |&collider| sets.colliders.get(collider).is_some_and(Collider::has_modified_flag);
            if self.mass_inputs.get(handle.0) != Some(&mass_inputs(body))
                || body.colliders().iter().any(is_changed)
            {
                body.recompute_mass_properties_from_colliders(sets.colliders);
                self.mass_inputs.insert(handle.0, mass_inputs(body));
            }
            body.add_force(field.acceleration(body, &parameters) * body.mass(), false);
        }
    }

    /// After the step. A sleeper that woke with no warning, as when its joint or its shelf was removed, gets
    /// the speed that it missed.
    pub fn remove(&mut self, sets: &mut RapierSets, field: &GravityField) {
        for (handle, force) in self.own_forces.drain(..) {
            if let Some(body) = sets.bodies.get_mut(handle) {
                body.reset_forces(false);
                body.add_force(force, false);
            }
        }
        let parameters = *sets.integration_parameters;
        for handle in self.left_asleep.drain(..) {
            if sets.bodies.get(handle).is_none_or(RigidBody::is_sleeping) {
                continue;
            }
            let body = &mut sets.bodies[handle];
            match body.soft_body() {
                Some(soft) => {
                    field.accelerate_soft_body(&mut sets.soft_bodies[soft], parameters.dt)
                }
                None => body.apply_impulse(
                    field.acceleration(body, &parameters) * body.mass() * parameters.dt,
                    false,
                ),
            }
        }
    }

    fn choose_bodies(&mut self, sets: &RapierSets) {
        self.own_forces.clear();
        self.left_asleep.clear();
        for (handle, body) in sets.bodies.iter() {
            // Of a soft body's proxies, one stands for it.
            let is_proxy =
                body.soft_body().is_some_and(|soft| sets.soft_bodies[soft].root_body() != handle);
            if !body.is_dynamic() || is_proxy {
                continue;
            }
            if body.is_sleeping() {
                self.left_asleep.push(handle);
            } else {
                self.own_forces.push((handle, body.user_force()));
            }
        }
        if self.left_asleep.is_empty() || !self.find_waking_islands(sets) {
            return;
        }
        let may_wake = |handle: &mut RigidBodyHandle| {
            let island = sets.islands.persistent_island_of(sets.bodies, *handle);
            island.is_some_and(|island| self.waking_islands.contains(&island))
                && sets.bodies[*handle].soft_body().is_none()
        };
        let pulled = self.left_asleep.extract_if(.., may_wake);
        self.own_forces.extend(pulled.map(|handle| (handle, sets.bodies[handle].user_force())));
    }

    /// Returns whether there are any.
    fn find_waking_islands(&mut self, sets: &RapierSets) -> bool {
        self.waking_islands.clear();
        let island_of = |body| sets.islands.persistent_island_of(sets.bodies, body);
        let parameters = &*sets.integration_parameters;
        let queries = sets.queries();
        let awake = sets.bodies.iter().filter(|(_, body)| !body.is_fixed() && !body.is_sleeping());
        for (handle, body) in awake {
            // If the user has just woken it, the rest of its island is still asleep.
            self.waking_islands.extend(island_of(handle));
            let look_ahead = body.soft_ccd_prediction().min(body.linvel().length() * parameters.dt);
            for collider in body.colliders().iter().map(|&handle| &sets.colliders[handle]) {
                let pose =
                    body.position() * collider.position_wrt_parent().copied().unwrap_or_default();
                let reach = parameters.prediction_distance() + collider.contact_skin() + look_ahead;
                let bounds = collider.shape().compute_aabb(&pose).loosened(reach);
                let near = queries
                    .intersect_aabb_conservative(bounds)
                    .filter_map(|(_, other)| other.parent());
                self.waking_islands
                    .extend(near.filter(|&other| other != handle).filter_map(island_of));
            }
        }
        !self.waking_islands.is_empty()
    }
}
