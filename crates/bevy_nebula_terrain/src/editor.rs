//! Digging and building from a system.

use crate::VoxelTerrain;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use nebula_terrain::{Edit, EditReport, Error, MaterialId, RayHit};

/// Edits and queries the terrain in Bevy's coordinates. Meshes, colliders and sleeping bodies follow by
/// themselves. A system that takes it waits until there is a terrain.
#[derive(SystemParam, Deref)]
pub struct TerrainEditor<'w, 's> {
    terrain: Single<'w, 's, &'static VoxelTerrain>,
}

impl TerrainEditor<'_, '_> {
    /// Makes any edit, which is in the terrain's own coordinates.
    ///
    /// # Errors
    /// If a number in it is not finite, or it is too large.
    pub fn apply(&self, edit: &Edit) -> Result<EditReport, Error> {
        self.terrain().apply(edit)
    }

    /// Digs out a ball.
    ///
    /// # Errors
    /// As [`Self::apply`].
    pub fn dig(&self, center: Vec3, radius: f32) -> Result<EditReport, Error> {
        self.fill(center, radius, MaterialId::AIR)
    }

    /// Fills a ball.
    ///
    /// # Errors
    /// As [`Self::apply`].
    pub fn fill(
        &self,
        center: Vec3,
        radius: f32,
        material: MaterialId,
    ) -> Result<EditReport, Error> {
        self.apply(&Edit::sphere(self.to_world(center), radius.into(), material))
    }

    /// Where a ray meets the ground, and the cell and material there. It sees all of the terrain.
    pub fn cast_ray(&self, ray: Ray3d, max_distance: f32) -> Option<(Vec3, RayHit)> {
        let hit = self.terrain().cast_ray(
            self.to_world(ray.origin),
            ray.direction.as_dvec3(),
            max_distance.into(),
        )?;
        Some((self.to_local(hit.point), hit))
    }
}
