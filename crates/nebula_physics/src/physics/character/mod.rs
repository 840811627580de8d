//! A capsule that walks on blocks and planets.

mod moves;
mod surroundings;

use super::frame::Frame;
use super::rapier::control::KinematicCharacterController;
use super::rapier::prelude::*;
use super::shapes::GroundShape;
use super::shapes::convert::{narrow_real, wide_real};
use super::{GroundCell, RapierWorld, Stepper, WorldCollider, frame, rapier, shapes};
use crate::CharacterSettings;
use moves::{Moves, Support};
use nebula_voxel::Error;
use surroundings::Surroundings;

/// A kinematic body that walks, climbs stairs, jumps and pushes things, and stays upright on a planet.
///
/// It reads the terrain's cells itself, so it moves alike on every strategy and needs no ground to be
/// loaded. Its place is its body's: move that to teleport it, and remove that to be rid of it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct Character {
    settings: CharacterSettings,
    body: RigidBodyHandle,
    collider: ColliderHandle,
    /// Its speed along up.
    rise: Real,
    support: Option<Support>,
}

impl Character {
    /// Puts a character into a world, with the middle of its capsule at `position`.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn new(
        world: &mut dyn RapierWorld,
        position: Vector,
        settings: CharacterSettings,
    ) -> Result<Self, Error> {
        settings.check()?;
        let sets = world.sets();
        let body =
            sets.bodies.insert(RigidBodyBuilder::kinematic_position_based().translation(position));
        let capsule = ColliderBuilder::capsule_y(
            narrow_real(settings.half_height),
            narrow_real(settings.radius),
        );
        let collider = sets.colliders.insert_with_parent(capsule.friction(0.0), body, sets.bodies);
        Ok(Self { settings, body, collider, rise: 0.0, support: None })
    }

    /// Its body.
    pub fn body(&self) -> RigidBodyHandle {
        self.body
    }

    /// Its capsule. Collision groups that are set on it choose what else than the terrain stops it.
    pub fn collider(&self) -> ColliderHandle {
        self.collider
    }

    /// Whether it stands on something.
    pub fn is_grounded(&self) -> bool {
        self.support.is_some()
    }

    /// The cell that it stands on, if it stands on the terrain.
    pub fn ground(&self) -> Option<GroundCell> {
        self.support?.cell
    }

    /// Leaves the ground at `speed` m/s on its next walk, and returns whether it stood on any.
    pub fn jump(&mut self, speed: f64) -> bool {
        let jumps = speed > 0.0 && speed.is_finite() && self.support.take().is_some();
        if jumps {
            self.rise = narrow_real(speed);
        }
        jumps
    }

    /// Sets its move for the next step. Call it once before each. `velocity` is in m/s, and only its
    /// level part counts.
    pub fn walk(&mut self, world: &mut dyn RapierWorld, stepper: &Stepper, velocity: Vector) {
        self.walk_on(world, stepper.ground(), stepper.gravity(), velocity);
    }

    /// As [`Self::walk`], with no [`Stepper`]. `gravity` is in m/s² along up.
    pub fn walk_on(
        &mut self,
        world: &mut dyn RapierWorld,
        ground: &dyn WorldCollider,
        gravity: f64,
        velocity: Vector,
    ) {
        let sets = world.sets();
        let (Some(body), Some(collider)) =
            (sets.bodies.get(self.body), sets.colliders.get(self.collider))
        else {
            return;
        };
        let frame = Frame::new(ground.origin(), ground.colliders(), sets.colliders);
        let grid = ground.terrain().grid();
        let start = body.translation();
        let step = sets.integration_parameters.dt;
        let capsule = collider.shared_shape().clone();
        let up_at = |place| frame.local_vector(grid.up(frame.world_point(place)));
        let up = up_at(start);
        let rotation = upright(*body.rotation(), up);

        let is_other = |handle, collider: &Collider| match GroundShape::of(collider.shape()) {
            Some(shape) => shape.whole().is_some() && ground.colliders().first() != Some(&handle),
            None => !ground.colliders().contains(&handle),
        };
        let filter = QueryFilter::new()
            .exclude_sensors()
            .exclude_rigid_body(self.body)
            .groups(collider.collision_groups())
            .predicate(&is_other);
        let dispatcher = sets.narrow_phase.query_dispatcher();
        let others =
            sets.broad_phase.as_query_pipeline(dispatcher, sets.bodies, sets.colliders, filter);
        let surroundings = Surroundings::new(ground.terrain(), frame, others, &*capsule, rotation);
        let mut moves =
            Moves { surroundings, settings: &self.settings, up, collisions: Vec::new() };

        let carried = self
            .support
            .map_or(Vector::ZERO, |support| moves.surroundings.velocity_under(&support, start));
        let velocity =
            if velocity.is_finite() { velocity.reject_from_normalized(up) } else { Vector::ZERO };
        let pull = gravity * grid.gravity(frame.world_point(start), 1.0).length();
        let rise = self.rise + narrow_real(pull * wide_real(step));
        let Some(free) = moves.surroundings.freed(start) else { return };
        let place = moves.slide(free, carried * step).0;
        let (place, support, is_stopped) =
            moves.advance(place, self.support, velocity * step, self.rise.midpoint(rise) * step);
        let top_speed = sets.integration_parameters.max_linear_velocity();
        self.support = support;
        self.rise = if is_stopped { 0.0 } else { rise.max(-top_speed) };

        let collisions = moves.collisions;
        let mut others =
            sets.broad_phase.as_query_pipeline_mut(dispatcher, sets.bodies, sets.colliders, filter);
        let mass = narrow_real(self.settings.mass);
        KinematicCharacterController::default().solve_character_collision_impulses(
            step,
            &mut others,
            &*capsule,
            mass,
            &collisions,
        );
        let body = &mut sets.bodies[self.body];
        // Getting out of rock is a jump, which must not give what it touches a velocity.
        if free != start {
            body.set_translation(free, true);
        }
        body.set_next_kinematic_position(Pose::from_parts(place, upright(rotation, up_at(place))));
    }
}

/// `rotation`, turned as little as makes its Y point along `up`.
pub fn upright(rotation: Rotation, up: Vector) -> Rotation {
    let own = rotation * Vector::Y;
    // `from_rotation_arc` takes the turn of one step on a planet for none.
    let turn = Rotation::from_vec4(own.cross(up).extend(1.0 + own.dot(up)));
    let turn = if turn.length() > 1e-3 {
        turn
    } else {
        rotation * Rotation::from_xyzw(1.0, 0.0, 0.0, 0.0) * rotation.inverse()
    };
    (turn.normalize() * rotation).normalize()
}
