//! The parts of a Rapier world that terrain works on.

use super::rapier::prelude::*;

/// A Rapier world whose sets are held apart. Borrow them afresh for each call.
#[allow(missing_docs)]
pub struct RapierSets<'a> {
    pub gravity: &'a mut Vector,
    pub integration_parameters: &'a mut IntegrationParameters,
    pub bodies: &'a mut RigidBodySet,
    pub colliders: &'a mut ColliderSet,
    pub soft_bodies: &'a mut SoftBodySet,
    pub islands: &'a mut IslandManager,
    pub broad_phase: &'a mut BroadPhaseBvh,
    pub narrow_phase: &'a mut NarrowPhase,
}

impl RapierSets<'_> {
    /// With no filter.
    pub(super) fn queries(&self) -> QueryPipeline<'_> {
        let dispatcher = self.narrow_phase.query_dispatcher();
        self.broad_phase.as_query_pipeline(
            dispatcher,
            self.bodies,
            self.colliders,
            QueryFilter::new(),
        )
    }

    /// Wakes what rested on it.
    pub(super) fn remove_collider(&mut self, handle: ColliderHandle) {
        self.colliders.remove(handle, self.islands, self.bodies, self.soft_bodies, true);
    }
}

/// A [`PhysicsWorld`], or [`RapierSets`].
pub trait RapierWorld {
    /// Borrows its sets.
    fn sets(&mut self) -> RapierSets<'_>;
}

/// Borrows the fields that both kinds of world have.
macro_rules! borrow_sets {
    ($world:ty) => {
        impl RapierWorld for $world {
            fn sets(&mut self) -> RapierSets<'_> {
                RapierSets {
                    gravity: &mut self.gravity,
                    integration_parameters: &mut self.integration_parameters,
                    bodies: &mut self.bodies,
                    colliders: &mut self.colliders,
                    soft_bodies: &mut self.soft_bodies,
                    islands: &mut self.islands,
                    broad_phase: &mut self.broad_phase,
                    narrow_phase: &mut self.narrow_phase,
                }
            }
        }
    };
}

borrow_sets!(PhysicsWorld);
borrow_sets!(RapierSets<'_>);
