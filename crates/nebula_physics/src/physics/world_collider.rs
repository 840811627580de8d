//! What every collision strategy offers.

use super::rapier::prelude::*;
use super::shapes::convert::narrow_real;
#[cfg(feature = "rollback")]
use super::{Checkpoint, RollbackError};
use super::{GroundCell, PhysicsError, RapierWorld, TerrainContact, contacts};
use crate::ColliderMetrics;
use crate::regions::RegionId;
use nebula_voxel::{Surface, Terrain, WorldPoint};

/// A terrain in one Rapier world. Call [`Self::update`] once before each step.
pub trait WorldCollider: Send + Sync {
    /// Puts the terrain into the world, which may be running already. It does nothing if the
    /// terrain is there.
    ///
    /// # Errors
    /// If the strategy cannot hold the ground: the world is too large for `monolithic`, or a body for
    /// the chunk size.
    fn init(&mut self, world: &mut dyn RapierWorld) -> Result<(), PhysicsError>;

    /// Brings the world up to date for the next step, and wakes the bodies that edits have
    /// touched. It calls [`Self::init`] if need be.
    ///
    /// # Errors
    /// As [`Self::init`], or if f32 bodies are awake too far from the origin to be simulated truly, a shape is
    /// too large to test, the world's `length_unit` is not 1, or a part of a saved world cannot be read. All else is brought up to date all the same.
    fn update(&mut self, world: &mut dyn RapierWorld) -> Result<(), PhysicsError>;

    /// The push that would free a body from the ground: zero if it is free, and `None` if it is
    /// buried too deep. This only asks; the solver does the pushing.
    fn resolve_collision(&self, body: &RigidBody, colliders: &ColliderSet) -> Option<Vector>;

    /// What it has cost so far.
    fn metrics(&self) -> ColliderMetrics;

    /// The colliders that stand for the terrain in events, queries and filters. The first stays, and
    /// [`Self::update`] may add and remove others.
    fn colliders(&self) -> &[ColliderHandle];

    /// The regions whose ground it has stored in the world.
    fn active_regions(&self) -> Vec<RegionId>;

    /// The cell and material at a point on the ground, such as a hit of one of Rapier's queries, given
    /// the normal there. Both are in Rapier's coordinates.
    fn ground_at(
        &self,
        colliders: &ColliderSet,
        point: Vector,
        normal: Vector,
    ) -> Option<GroundCell> {
        contacts::ground_at(self, colliders, point, normal)
    }

    /// Where a collider met the terrain in the last step, with the cell and material of each point.
    fn contacts(
        &self,
        narrow_phase: &NarrowPhase,
        colliders: &ColliderSet,
        collider: ColliderHandle,
    ) -> Vec<TerrainContact> {
        contacts::contacts(self, narrow_phase, colliders, collider)
    }

    /// The terrain that it stands for.
    fn terrain(&self) -> &Terrain;

    /// Where in the terrain's world Rapier's origin is.
    fn origin(&self) -> WorldPoint;

    /// Moves the terrain, and nothing else, so that Rapier's origin is at `origin`. A
    /// [`Stepper`](super::Stepper) moves all the rest with it.
    fn set_origin(&mut self, world: &mut dyn RapierWorld, origin: WorldPoint);

    /// Takes the terrain out of the world, and wakes what rested on it.
    fn detach(&mut self, world: &mut dyn RapierWorld);

    /// As [`Stepper::checkpoint`](super::Stepper::checkpoint), for a game that has no `Stepper`.
    ///
    /// # Errors
    /// As that.
    #[cfg(feature = "rollback")]
    fn checkpoint(&self, _world: &PhysicsWorld) -> Result<Checkpoint, RollbackError> {
        Err(RollbackError::CustomGround)
    }

    /// As [`Stepper::restore`](super::Stepper::restore), for a game that has no `Stepper`.
    ///
    /// # Errors
    /// If the checkpoint is of another terrain or strategy. Nothing is changed then.
    #[cfg(feature = "rollback")]
    fn restore(
        &mut self,
        _world: &mut PhysicsWorld,
        _checkpoint: &Checkpoint,
    ) -> Result<(), RollbackError> {
        Err(RollbackError::CustomGround)
    }
}

/// What the terrain's colliders are given, as any collider would be.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct ColliderSettings {
    /// Where in the terrain's world Rapier's origin is at first.
    pub origin: WorldPoint,
    /// As [`ColliderBuilder::collision_groups`].
    pub collision_groups: InteractionGroups,
    /// As [`ColliderBuilder::solver_groups`].
    pub solver_groups: InteractionGroups,
    /// As [`ColliderBuilder::active_events`].
    pub active_events: ActiveEvents,
    /// As [`ColliderBuilder::user_data`].
    pub user_data: u128,
}

impl Default for ColliderSettings {
    fn default() -> Self {
        Self {
            origin: WorldPoint::default(),
            collision_groups: InteractionGroups::all(),
            solver_groups: InteractionGroups::all(),
            active_events: ActiveEvents::empty(),
            user_data: 0,
        }
    }
}

impl ColliderSettings {
    pub(super) fn collider(&self, shape: SharedShape, surface: Surface) -> ColliderBuilder {
        ColliderBuilder::new(shape)
            .friction(narrow_real(surface.friction))
            .restitution(narrow_real(surface.restitution))
            .collision_groups(self.collision_groups)
            .solver_groups(self.solver_groups)
            .active_events(self.active_events)
            .user_data(self.user_data)
    }
}
