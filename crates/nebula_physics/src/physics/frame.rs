//! Where a terrain lies in a Rapier world.

use super::rapier::prelude::*;
use super::shapes::convert::{narrow, narrow_box, wide, wide_box};
use super::shapes::{GroundShape, TerrainShape};
use nebula_voxel::{DVec3, WorldBox, WorldPoint};

/// The map between a terrain's world and Rapier's coordinates.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    /// The point of the terrain that lies at `pose`.
    pub origin: WorldPoint,
    /// Of the terrain's first collider. If the origin follows bodies on another terrain, that collider is
    /// moved, or else given a new origin.
    pub pose: Pose,
}

impl Frame {
    pub fn new(origin: WorldPoint, handles: &[ColliderHandle], colliders: &ColliderSet) -> Self {
        let first = handles.first().and_then(|&handle| colliders.get(handle));
        let shape = first.and_then(|collider| GroundShape::of(collider.shape())?.whole());
        Self {
            origin: shape.map_or(origin, TerrainShape::origin),
            pose: first.map_or(Pose::IDENTITY, |collider| *collider.position()),
        }
    }

    pub fn world_point(&self, point: Vector) -> WorldPoint {
        self.origin + wide(self.pose.inverse_transform_point(point))
    }

    pub fn world_vector(&self, vector: Vector) -> DVec3 {
        wide(self.pose.rotation.inverse() * vector)
    }

    #[inline]
    pub fn world_box(&self, shape: &dyn Shape, pose: &Pose) -> WorldBox {
        wide_box(&shape.compute_aabb(&self.pose.inv_mul(pose))).translated(self.origin.0)
    }

    pub fn local_vector(&self, vector: DVec3) -> Vector {
        self.pose.rotation * narrow(vector)
    }

    pub fn local_box(&self, bounds: &WorldBox) -> Aabb {
        narrow_box(&bounds.translated(-self.origin.0)).transform_by(&self.pose)
    }

    /// Moves a collider, if it is there, so that its own origin is at `anchor`.
    pub fn place(&self, colliders: &mut ColliderSet, handle: ColliderHandle, anchor: WorldPoint) {
        if let Some(collider) = colliders.get_mut(handle) {
            collider.set_position(self.pose_at(anchor));
        }
    }

    /// The pose of a shape whose own origin is at `anchor`.
    pub fn pose_at(&self, anchor: WorldPoint) -> Pose {
        self.pose.prepend_translation(narrow(anchor - self.origin))
    }
}
