//! Stock colliders from a cube of voxels.

use super::PhysicsError;
use super::meshes::Whole;
use super::rapier::prelude::*;
use super::shapes::convert::narrow;
use super::shapes::stock_mesh;
use nebula_voxel::{Cube, Error, Grid, RegionBounds, Stamp, Terrain, WorldPoint};

/// The most boxes in a model's collider.
const MAX_BOXES: usize = 1 << 20;

/// Makes stock Rapier colliders from a [`Cube`]. All but air is solid, and `voxel_size` is in metres.
#[derive(Clone, Copy, Debug)]
pub struct VoxelColliderBuilder;

impl VoxelColliderBuilder {
    /// Fixed ground: a mesh of the cube's merged faces, with its internal edges fixed and its origin
    /// at the low corner of cell (0, 0, 0). `None` if there are no faces.
    ///
    /// # Errors
    /// If the voxel size is out of range, or the mesh would be too large.
    pub fn from_cube_scaled(
        cube: &Cube,
        voxel_size: f64,
    ) -> Result<Option<ColliderBuilder>, PhysicsError> {
        Self::from_cube_region(cube, &cube.extent(), voxel_size)
    }

    /// As [`Self::from_cube_scaled`], for the cells of `region` alone. The colliders of regions that
    /// lie side by side meet without a seam.
    ///
    /// # Errors
    /// As [`Self::from_cube_scaled`].
    pub fn from_cube_region(
        cube: &Cube,
        region: &RegionBounds,
        voxel_size: f64,
    ) -> Result<Option<ColliderBuilder>, PhysicsError> {
        let terrain = Terrain::new(Grid::flat(voxel_size)?, cube.clone()).snapshot();
        let mut faces = Vec::new();
        for tile in Whole::tiles(&terrain, region.intersection(&cube.bounds()).into_iter())? {
            faces.extend(terrain.merged_faces(&tile));
            Whole::check_faces(faces.len())?;
        }
        let mesh = stock_mesh(terrain.grid(), &Vec::from_iter(&faces), WorldPoint::default());
        Ok(mesh.map(|mesh| ColliderBuilder::new(SharedShape::new(mesh))))
    }

    /// A model for a dynamic body: merged boxes that do not overlap, so that its mass, centre and
    /// inertia are those of its voxels at any density. Its origin is the middle of the model's
    /// [extent](Cube::extent). Clones of the result share one shape.
    ///
    /// # Errors
    /// If the voxel size is out of range, the model is empty, its extent has over 2²⁸ cells, or it
    /// needs over 2²⁰ boxes.
    pub fn from_model(model: &Cube, voxel_size: f64) -> Result<ColliderBuilder, PhysicsError> {
        let grid = Grid::flat(voxel_size)?;
        let stamp = Stamp::new(model)?;
        let boxes = stamp.boxes();
        let middle = stamp.size().as_dvec3() * voxel_size / 2.0;
        Error::unless(
            (1..=MAX_BOXES).contains(&boxes.len()),
            "the number of boxes in a model",
            "from 1 to 2^20",
            boxes.len(),
        )?;
        let parts = boxes.iter().map(|cells| {
            let bounds = grid.bounding_box(cells);
            (
                Pose::from_translation(narrow(bounds.center() - middle)),
                SharedShape::new(Cuboid::new(narrow(bounds.size() / 2.0))),
            )
        });
        Ok(ColliderBuilder::compound(parts.collect()))
    }
}
