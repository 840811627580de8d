//! One call for each step: the terrain's update, a moving origin, and gravity toward the ground.

#[cfg(feature = "rollback")]
mod checkpoint;

use super::gravity::{GravityField, GravityForces};
use super::origin::OriginShifter;
use super::range::{self, IS_F32, RangeCheckTimer};
use super::rapier::prelude::*;
use super::shapes::convert::{narrow, narrow_rotation, wide};
use super::{
    ColliderSettings, HybridOctreeCollider, PhysicsError, RapierWorld, WorldCollider, collider_for,
};
use crate::PhysicsConfig;
use nebula_voxel::{OriginMove, Terrain, WorldPoint};

/// Steps a Rapier world that stands on a terrain, flat or round.
///
/// It updates the terrain's colliders and pulls bodies toward the ground, in place of the world's
/// own gravity. In f32 it also keeps the origin among the awake bodies. So Rapier's coordinates are
/// relative to [`Self::origin`]; convert with [`Self::to_local`] and [`Self::position`].
pub struct Stepper {
    ground: Box<dyn WorldCollider>,
    state: State,
}

/// All but the ground.
#[derive(Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
struct State {
    gravity: f64,
    forces: GravityForces,
    shifter: OriginShifter,
    range_timer: RangeCheckTimer,
    viewer: Option<WorldPoint>,
}

impl Stepper {
    /// Puts a terrain into a world with the default strategy. The origin starts at `origin`:
    /// anywhere near the first bodies. `gravity` is in m/s² along up, so Earth's is −9.81; above a
    /// planet's radius it falls off with the square of the distance.
    pub fn new(
        world: &mut dyn RapierWorld,
        terrain: &Terrain,
        gravity: f64,
        origin: impl Into<WorldPoint>,
    ) -> Self {
        let settings = ColliderSettings { origin: origin.into(), ..Default::default() };
        let ground = Box::new(HybridOctreeCollider::with_settings(terrain, settings));
        Self::on(world, ground, gravity).expect("the default strategy refuses no world")
    }

    /// The same with any strategy.
    ///
    /// # Errors
    /// As [`WorldCollider::init`].
    pub fn on(
        world: &mut dyn RapierWorld,
        mut ground: Box<dyn WorldCollider>,
        gravity: f64,
    ) -> Result<Self, PhysicsError> {
        ground.init(world)?;
        Ok(Self { ground, state: State { gravity, ..State::default() } })
    }

    /// Changes to the strategy that `config` names, with the same terrain. The origin in `settings` is
    /// replaced by the present one.
    ///
    /// # Errors
    /// If that strategy refuses `config` or the world. The old one stays then.
    pub fn switch(
        &mut self,
        world: &mut dyn RapierWorld,
        config: &PhysicsConfig,
        settings: ColliderSettings,
    ) -> Result<(), PhysicsError> {
        let mut new = collider_for(
            self.ground.terrain(),
            config,
            ColliderSettings { origin: self.origin(), ..settings },
        )?;
        new.init(world).inspect_err(|_| new.detach(world))?;
        std::mem::replace(&mut self.ground, new).detach(world);
        Ok(())
    }

    /// In m/s² along up, at and below a planet's radius.
    pub fn gravity(&self) -> f64 {
        self.state.gravity
    }

    /// In f32, the origin follows this point while no body is awake, so that a camera there is not rounded.
    pub fn set_viewer(&mut self, viewer: Option<WorldPoint>) {
        self.state.viewer = viewer.filter(|_| IS_F32);
    }

    /// The terrain's colliders.
    pub fn ground(&self) -> &dyn WorldCollider {
        &*self.ground
    }

    /// The same, to attach or detach them.
    pub fn ground_mut(&mut self) -> &mut dyn WorldCollider {
        &mut *self.ground
    }

    /// Where in the terrain's world Rapier's origin is.
    pub fn origin(&self) -> WorldPoint {
        self.ground.origin()
    }

    /// A point of the terrain's world in Rapier's coordinates.
    pub fn to_local(&self, point: impl Into<WorldPoint>) -> Vector {
        narrow(point.into() - self.origin())
    }

    /// A point of Rapier's in the terrain's world.
    pub fn to_world(&self, local: Vector) -> WorldPoint {
        self.origin() + wide(local)
    }

    /// The pose that stands a body upright at a point.
    pub fn upright(&self, point: impl Into<WorldPoint>) -> Pose {
        let point = point.into();
        Pose::from_parts(
            self.to_local(point),
            narrow_rotation(self.ground.terrain().grid().up_frame(point)),
        )
    }

    /// Where a body is in the terrain's world. Unlike [`Self::to_world`], this stays exact for a
    /// sleeper that the origin has left far behind.
    pub fn position(&self, bodies: &RigidBodySet, body: RigidBodyHandle) -> Option<WorldPoint> {
        Some(self.state.shifter.position(body, bodies.get(body)?, self.origin()))
    }

    /// Takes one step, and says if the origin moved before it.
    ///
    /// # Errors
    /// If f32 bodies are awake too far apart for any one origin, or the strategy cannot hold the ground.
    /// No step is taken then.
    pub fn step(&mut self, world: &mut PhysicsWorld) -> Result<Option<OriginMove>, PhysicsError> {
        self.step_with(world, PhysicsWorld::step)
    }

    /// As [`Self::step`], around your own call of Rapier's step. `step` must do nothing else, and
    /// must take gravity and the integration parameters from the world that it is given: when the
    /// origin moves, it is called two to four more times, for steps of no length.
    ///
    /// # Errors
    /// As [`Self::step`].
    pub fn step_with<W: RapierWorld>(
        &mut self,
        world: &mut W,
        mut step: impl FnMut(&mut W),
    ) -> Result<Option<OriginMove>, PhysicsError> {
        let moved = self.update(world, &mut step);
        if moved.is_ok() {
            self.set_gravity(world);
            step(world);
            self.end_step(world);
        } else {
            self.state.shifter.end_step(&mut world.sets());
        }
        moved
    }

    /// The first half of [`Self::step_with`], for an engine that calls Rapier's step itself. Call
    /// [`Self::end_step`] after that. `step` is called only if the origin moves.
    ///
    /// # Errors
    /// As [`Self::step`]. Gravity is set all the same, since such an engine steps regardless.
    pub fn begin_step<W: RapierWorld>(
        &mut self,
        world: &mut W,
        step: impl FnMut(&mut W),
    ) -> Result<Option<OriginMove>, PhysicsError> {
        let moved = self.update(world, step);
        self.set_gravity(world);
        moved
    }

    fn set_gravity(&mut self, world: &mut dyn RapierWorld) {
        let mut sets = world.sets();
        let grid = self.ground.terrain().grid();
        let origin = self.origin();
        *sets.gravity = narrow(grid.up(origin) * self.state.gravity);
        if grid.is_planet() {
            *sets.gravity = Vector::ZERO;
            self.state
                .forces
                .apply(&mut sets, &GravityField { grid, gravity: self.state.gravity, origin });
        }
    }

    /// Takes a planet's pull off the bodies' own forces again.
    pub fn end_step(&mut self, world: &mut dyn RapierWorld) {
        let sets = &mut world.sets();
        let grid = self.ground.terrain().grid();
        self.state.forces.remove(
            sets,
            &GravityField { grid, gravity: self.state.gravity, origin: self.ground.origin() },
        );
        self.state.shifter.end_step(sets);
    }

    /// Updates the ground, and moves the origin if that is due.
    fn update<W: RapierWorld>(
        &mut self,
        world: &mut W,
        step: impl FnMut(&mut W),
    ) -> Result<Option<OriginMove>, PhysicsError> {
        // An edit may wake a body that the origin has left behind, so the update comes first.
        let is_in_reach = match self.ground.update(world) {
            Err(PhysicsError::OutOfReach { .. }) => false,
            other => other.map(|()| true)?,
        };
        let bodies = &*world.sets().bodies;
        let grid = self.ground.terrain().grid();
        let viewer_has_strayed =
            OriginMove::due(grid, self.origin(), std::iter::empty(), self.state.viewer).is_some();
        let awake = range::awake(bodies, &*self.ground).map(|(_, place)| place);
        let is_due = self.state.range_timer.is_due(bodies, !is_in_reach || viewer_has_strayed);
        match is_due
            .then(|| OriginMove::due(grid, self.origin(), awake, self.state.viewer))
            .flatten()
        {
            Some(due) => Ok(Some(self.move_origin(world, due.to, step))),
            None if is_in_reach => Ok(None),
            None => range::check(bodies, &*self.ground).map(|()| None),
        }
    }

    /// Moves the origin, and nothing in the terrain's world. In f32, do this before you put bodies
    /// far away, so that their places are not rounded. `step` is as for [`Self::step_with`], such as
    /// `PhysicsWorld::step`.
    pub fn move_origin<W: RapierWorld>(
        &mut self,
        world: &mut W,
        to: impl Into<WorldPoint>,
        step: impl FnMut(&mut W),
    ) -> OriginMove {
        self.state.shifter.move_origin(world, &mut *self.ground, to.into(), step)
    }
}
