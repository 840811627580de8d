//! One call for each step: the terrain's update, a moving origin, and gravity toward the ground.

use super::gravity::{Field, OwnForces};
use super::origin::Shifter;
use super::range::{self, F32_REACH, Watch};
use super::rapier::prelude::*;
use super::shapes::convert::{narrow, narrow_rotation, wide};
use super::{
    ColliderSettings, HybridOctreeCollider, PhysicsError, RapierWorld, WorldCollider, collider_for,
};
use crate::PhysicsConfig;
use nebula_voxel::{DVec3, Terrain, WorldBox, WorldPoint};

/// The origin moves when the middle of the awake bodies is this far from it, in metres. Within that,
/// f32 keeps a slide of 2 m/s true to 0.1%.
const LEASH: f64 = 128.0;

/// Steps a Rapier world that stands on a terrain, flat or round.
///
/// It updates the terrain's colliders and pulls bodies toward the ground, in place of the world's
/// own gravity. In f32 it also keeps the origin among the awake bodies. So Rapier's coordinates are
/// relative to [`Self::origin`]; convert with [`Self::to_local`] and [`Self::position`].
pub struct Stepper {
    ground: Box<dyn WorldCollider>,
    gravity: f64,
    own_forces: OwnForces,
    shifter: Shifter,
    watch: Watch,
}

/// The origin has moved. Subtract [`Self::shift`] from any position that is kept in Rapier's
/// coordinates, such as a camera's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OriginMove {
    /// Where it was.
    pub from: WorldPoint,
    /// Where it is now.
    pub to: WorldPoint,
}

impl OriginMove {
    /// How far it went.
    pub fn shift(&self) -> DVec3 {
        self.to - self.from
    }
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
        Ok(Self {
            ground,
            gravity,
            own_forces: OwnForces::default(),
            shifter: Shifter::new(),
            watch: Watch::default(),
        })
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
        self.gravity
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
        Some(self.shifter.position(body, bodies.get(body)?, self.origin()))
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
    /// origin moves, it is called once more, for a step of no length.
    ///
    /// # Errors
    /// As [`Self::step`].
    pub fn step_with<W: RapierWorld>(
        &mut self,
        world: &mut W,
        mut step: impl FnMut(&mut W),
    ) -> Result<Option<OriginMove>, PhysicsError> {
        // An edit may wake a body that the origin has left behind, so the update comes first.
        let is_in_reach = match self.ground.update(world) {
            Err(PhysicsError::OutOfReach { .. }) => false,
            other => other.map(|()| true)?,
        };
        let moved = self
            .watch
            .is_due(world.sets().bodies, !is_in_reach)
            .then(|| self.follow(world, &mut step))
            .flatten();
        if !is_in_reach && moved.is_none() {
            range::check(world.sets().bodies, &*self.ground)?;
        }
        let (mut sets, grid, origin) = (world.sets(), self.ground.terrain().grid(), self.origin());
        *sets.gravity = narrow(grid.up(origin) * self.gravity);
        if let Some(radius) = grid.radius() {
            *sets.gravity = Vector::ZERO;
            self.own_forces
                .add_gravity(&mut sets, &Field { gravity: self.gravity, radius, origin });
        }
        step(world);
        self.own_forces.restore(world.sets().bodies);
        Ok(moved)
    }

    /// Moves the origin to the middle of the awake bodies, if they have strayed from it.
    fn follow<W: RapierWorld>(
        &mut self,
        world: &mut W,
        step: &mut impl FnMut(&mut W),
    ) -> Option<OriginMove> {
        let places = range::awake(world.sets().bodies, &*self.ground).map(|(_, place)| place);
        let spread = WorldBox::enclosing(places.filter(|place| place.is_finite()));
        let (middle, half) = (spread.center(), spread.size().max_element() / 2.0);
        let farthest = spread.min.abs().max(spread.max.abs()).max_element();
        let has_strayed =
            middle.abs().max_element() > LEASH.max(half / 2.0) || farthest > F32_REACH;
        // No origin suits bodies that are too far apart, and this one at least suits some.
        if !(has_strayed && (0.0..=F32_REACH).contains(&half)) {
            return None;
        }
        // A shift by whole metres rounds nothing that comes nearer to the origin.
        let (from, shift) =
            (self.origin(), if half + 1.0 < F32_REACH { middle.round() } else { middle });
        Some(self.move_origin(world, from + shift, step))
    }

    /// Moves the origin, and nothing in the terrain's world. In f32, do this before you put bodies
    /// far away, so that their places are not rounded. `step` is as for [`Self::step_with`], such as
    /// `PhysicsWorld::step`.
    pub fn move_origin<W: RapierWorld>(
        &mut self,
        world: &mut W,
        to: impl Into<WorldPoint>,
        mut step: impl FnMut(&mut W),
    ) -> OriginMove {
        // Moving a collider wakes all that touches it. So the move is put through a step of no length,
        // after which the sleepers can go back to sleep. The user's own step call does that, so that
        // their hooks apply and no event is lost.
        let (mut sets, from, to) = (world.sets(), self.origin(), to.into());
        let sleepers = Vec::from_iter(
            sets.bodies.iter().filter(|(_, body)| body.is_sleeping()).map(|(handle, _)| handle),
        );
        self.shifter.shift(&mut sets, self.ground.colliders(), from, to);
        let length = std::mem::take(&mut sets.integration_parameters.dt);
        self.ground.set_origin(world, to);
        step(world);
        let sets = world.sets();
        sets.integration_parameters.dt = length;
        sleepers.into_iter().for_each(|handle| sets.bodies[handle].sleep());
        OriginMove { from, to }
    }
}
