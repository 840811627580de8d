//! A voxel model as the shape of bodies.

use nebula_physics::{f32 as single, f64 as double};
use nebula_voxel::{Cube, DVec3};

/// A model's collider, made once for each precision.
#[derive(Clone, Debug)]
pub struct BodyModel {
    /// Half the size of the box around it, in metres.
    pub half_extents: DVec3,
    /// For `rapier3d`.
    pub f32: single::rapier::prelude::SharedShape,
    /// For `rapier3d-f64`.
    pub f64: double::rapier::prelude::SharedShape,
}

impl BodyModel {
    /// The merged boxes of `cube`.
    ///
    /// # Errors
    /// If the model is empty or too large, or the voxel size is out of range.
    pub fn new(
        cube: &Cube,
        voxel_size: f64,
    ) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        Ok(Self {
            half_extents: cube.extent().size().as_dvec3() * voxel_size / 2.0,
            f32: single::VoxelColliderBuilder::from_model(cube, voxel_size)?.shape,
            f64: double::VoxelColliderBuilder::from_model(cube, voxel_size)?.shape,
        })
    }
}
