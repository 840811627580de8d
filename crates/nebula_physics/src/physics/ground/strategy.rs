//! What the four strategies do each in their own way.

use super::super::PhysicsError;
use super::super::context::UpdateContext;
use super::super::frame::Frame;
use super::super::meshes::Clusters;
use super::super::rapier::prelude::*;
use super::super::shapes::TerrainShape;
use crate::{ColliderMetrics, Strategy};

/// What a strategy keeps in a world. It is plain data, and holds no terrain.
pub(in super::super) trait GroundStrategy: Saveable + Send + Sync {
    const STRATEGY: Strategy;

    /// The shape of the collider that stands for the whole terrain. `None` if it may use only stock shapes.
    fn root_shape(_terrain: &TerrainShape, _root: ColliderHandle) -> Option<SharedShape> {
        None
    }

    /// Makes sure that the world can collide its shapes.
    fn install(_narrow_phase: &mut NarrowPhase, _terrain: &TerrainShape) {}

    /// Frees buried bodies, and loads what it keeps around bodies. `touched` are the colliders that edits
    /// have come near.
    fn update(
        &mut self,
        context: &mut UpdateContext,
        touched: &[ColliderHandle],
    ) -> Result<(), PhysicsError>;

    /// Starts afresh, after its colliders have been taken out of the world.
    fn clear(&mut self, terrain: &TerrainShape);

    /// Its triangles.
    fn clusters(&self) -> &Clusters;

    /// Puts its colliders where `frame` has them.
    fn place(&self, colliders: &mut ColliderSet, frame: &Frame) {
        self.clusters().place(colliders, frame);
    }

    fn add_to(&self, metrics: &mut ColliderMetrics) {
        self.clusters().add_to(metrics);
    }

    /// Once it has been deserialised: the shapes of its colliders that read the terrain, besides the root's.
    #[cfg(feature = "rollback")]
    fn restored_shapes(&mut self, _terrain: &TerrainShape) -> Vec<(ColliderHandle, SharedShape)> {
        Vec::new()
    }
}

#[cfg(feature = "rollback")]
pub(in super::super) trait Saveable:
    serde::Serialize + serde::de::DeserializeOwned
{
}
#[cfg(feature = "rollback")]
impl<T: serde::Serialize + serde::de::DeserializeOwned> Saveable for T {}

#[cfg(not(feature = "rollback"))]
pub(in super::super) trait Saveable {}
#[cfg(not(feature = "rollback"))]
impl<T> Saveable for T {}
