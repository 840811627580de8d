//! Gravity toward the centre of a planet.
//!
//! Rapier's own gravity has one direction. A kick to each body before the step would reach the
//! solver all in its first substep, and stacks would never settle. So the pull is a force, which is
//! added for the length of one step and then taken off again, leaving the user's forces as they were.

use super::RapierSets;
use super::rapier::data::{Coarena, HasModifiedFlag};
use super::rapier::prelude::*;
use super::shapes::convert::{narrow, wide};
use nebula_voxel::{Grid, WorldPoint};

/// A planet's pull.
#[derive(Clone, Copy, Debug)]
pub(super) struct Field<'a> {
    pub grid: &'a Grid,
    /// In m/s² along up, at and below the radius.
    pub gravity: f64,
    /// Where Rapier's origin is.
    pub origin: WorldPoint,
}

impl Field<'_> {
    fn at(&self, place: Vector) -> Vector {
        narrow(self.grid.gravity(self.origin + wide(place), self.gravity))
    }
}

/// Adds gravity to the bodies' own forces, and takes it off again.
#[derive(Debug, Default)]
pub(super) struct OwnForces {
    /// As they were before gravity was added.
    forces: Vec<(RigidBodyHandle, Vector)>,
    /// As of when each body's mass was last worked out.
    makeups: Coarena<Makeup>,
}

/// A body's mass, and what it comes from besides the settings of its colliders.
type Makeup = (Real, usize, Option<RigidBodyAdditionalMassProps>);

fn makeup(body: &RigidBody) -> Makeup {
    let added = body.mass_properties().additional_local_mprops.as_deref().copied();
    (body.mass_properties().local_mprops.inv_mass, body.colliders().len(), added)
}

impl OwnForces {
    /// Sleepers are left alone. One that a contact wakes goes without gravity for that one step.
    pub fn add_gravity(&mut self, sets: &mut RapierSets, field: &Field) {
        let is_pulled = |body: &RigidBody| {
            body.is_dynamic() && !body.is_sleeping() && body.soft_body().is_none()
        };
        self.forces.clear();
        self.forces.extend(
            sets.bodies
                .iter()
                .filter(|(_, body)| is_pulled(body))
                .map(|(handle, body)| (handle, body.user_force())),
        );
        // A steady force over Rapier's substeps acts as one kick, this long into the step. Orbits
        // keep their energy only if the pull is taken from there.
        let IntegrationParameters { dt: step, num_solver_iterations: substeps, .. } =
            *sets.integration_parameters;
        let lead = step * (1.0 - (substeps.max(1) as Real).recip()) / 2.0;
        for &(handle, _) in &self.forces {
            let body = &mut sets.bodies[handle];
            // Rapier would catch up with a change of mass only within the step.
            let is_changed =
                |&collider| sets.colliders.get(collider).is_some_and(Collider::has_modified_flag);
            if self.makeups.get(handle.0) != Some(&makeup(body))
                || body.colliders().iter().any(is_changed)
            {
                body.recompute_mass_properties_from_colliders(sets.colliders);
                self.makeups.insert(handle.0, makeup(body));
            }
            let pull = field.at(body.center_of_mass() + body.linvel() * lead);
            body.add_force(pull * body.mass() * body.gravity_scale(), false);
        }
        // A soft body's forces cannot be read back, and it has no stack to settle.
        for handle in Vec::from_iter(
            sets.soft_bodies
                .iter()
                .filter(|(_, body)| !body.is_sleeping())
                .map(|(handle, _)| handle),
        ) {
            let body = &mut sets.soft_bodies[handle];
            let scale = body.particle_settings().gravity_scale;
            for index in 0..body.particles().len() {
                let particle = &body.particles()[index];
                let kick = field.at(particle.position()) * particle.mass() * scale * step;
                body.apply_particle_impulse(index, kick, false);
            }
        }
    }

    pub fn restore(&mut self, bodies: &mut RigidBodySet) {
        for (handle, force) in self.forces.drain(..) {
            if let Some(body) = bodies.get_mut(handle) {
                body.reset_forces(false);
                body.add_force(force, false);
            }
        }
    }
}
