//! Puts a terrain's colliders into a checkpoint, and takes them out again.

use super::super::rapier::prelude::*;
use super::super::rollback::{SavedGround, copy_of, decode, encode};
use super::super::shapes::{GroundShape, SharedState};
use super::super::workarounds::replace_shapes_unnoticed;
use super::super::{Checkpoint, RollbackError, WorldCollider};
use super::{GroundStrategy, State, StrategyCollider};
use foldhash::HashSet;
use nebula_shapes::regions::RegionCache;

#[expect(private_bounds, reason = "the four strategies are all that there are")]
impl<S: GroundStrategy> StrategyCollider<S> {
    pub(super) fn save(&self, world: &PhysicsWorld) -> Result<Checkpoint, RollbackError> {
        if self.has_lost_root(&world.colliders) {
            return Err(RollbackError::WrongWorld);
        }
        let own = HashSet::from_iter(self.colliders());
        let mut others = world.colliders.iter().filter(|(handle, _)| !own.contains(handle));
        if let Some((collider, _)) =
            others.find(|(_, other)| GroundShape::of(other.shape()).is_some())
        {
            return Err(RollbackError::SecondTerrain { collider });
        }
        let ground = SavedGround {
            strategy: S::STRATEGY,
            colliders: self.colliders().to_vec(),
            origin: self.origin(),
            state: encode(&(&self.state, self.shape.shared_state()))?,
        };
        Ok(Checkpoint::new(world, self.shape.timeline().save(&self.seen), ground))
    }

    pub(super) fn load(
        &mut self,
        world: &mut PhysicsWorld,
        checkpoint: &Checkpoint,
    ) -> Result<(), RollbackError> {
        let SavedGround { strategy, origin, ref state, .. } = checkpoint.ground;
        if strategy != S::STRATEGY {
            return Err(RollbackError::WrongStrategy { saved: strategy });
        }
        let (state, shared): (State<S>, SharedState) = decode(state)?;
        let timeline = checkpoint.terrain.rewind(self.terrain());
        let timeline = timeline.or(Err(RollbackError::WrongTerrain))?;

        // Until the pending edits are made again, the terrain is as the colliders have it.
        self.shape = self.shape.restored(timeline, origin, shared);
        self.seen = self.terrain().snapshot();
        if state.cache != self.state.cache {
            self.cache = RegionCache::new(self.terrain(), state.cache.side, state.cache.bytes);
        }
        self.cache.catch_up();
        self.state = state;
        *world = copy_of(&checkpoint.world);
        replace_shapes_unnoticed(&mut world.colliders, self.restored_shapes(checkpoint.has_meshes));
        S::install(&mut world.narrow_phase, &self.shape);
        checkpoint.terrain.redo_pending(self.shape.timeline());
        Ok(())
    }

    fn restored_shapes(&mut self, has_meshes: bool) -> Vec<(ColliderHandle, SharedShape)> {
        let mut shapes = self.state.strategy.restored_shapes(&self.shape);
        shapes.extend(self.root().map(|root| (root, self.root_shape(root))));
        if !has_meshes {
            let clusters = self.state.strategy.clusters();
            shapes.extend(clusters.shapes(self.seen.grid(), &mut self.cache));
        }
        shapes
    }
}
