//! The parts of a Rapier world that terrain works on.

use super::rapier::prelude::*;

/// A Rapier world whose sets are held apart. Borrow them afresh for each call.
#[allow(missing_docs)]
pub struct RapierSets<'a> {
    pub bodies: &'a mut RigidBodySet,
    pub colliders: &'a mut ColliderSet,
    pub soft_bodies: &'a mut SoftBodySet,
    pub islands: &'a mut IslandManager,
    pub broad_phase: &'a mut BroadPhaseBvh,
    pub narrow_phase: &'a mut NarrowPhase,
}

/// A [`PhysicsWorld`], or [`RapierSets`].
pub trait RapierWorld {
    /// Borrows its sets.
    fn sets(&mut self) -> RapierSets<'_>;
}

impl RapierWorld for PhysicsWorld {
    fn sets(&mut self) -> RapierSets<'_> {
        let Self { bodies, colliders, soft_bodies, islands, broad_phase, narrow_phase, .. } = self;
        RapierSets { bodies, colliders, soft_bodies, islands, broad_phase, narrow_phase }
    }
}

impl RapierWorld for RapierSets<'_> {
    fn sets(&mut self) -> RapierSets<'_> {
        let Self { bodies, colliders, soft_bodies, islands, broad_phase, narrow_phase } = self;
        RapierSets { bodies, colliders, soft_bodies, islands, broad_phase, narrow_phase }
    }
}
