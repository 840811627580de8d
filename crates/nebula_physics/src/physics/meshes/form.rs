//! The shapes that the strategies make of the same faces.

use super::rapier::prelude::SharedShape;
use super::shapes::{FootingShape, VoxelTerrainCollider, mesh_bytes, stock_mesh};
use nebula_shapes::regions::RegionCollisionData;
use nebula_voxel::{Grid, WorldPoint};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(in super::super) enum Form {
    /// Parry's `TriMesh`.
    Stock,
    /// A [`VoxelTerrainCollider`].
    Composite,
    /// A [`FootingShape`].
    Footing,
}

impl Form {
    /// The shape of the faces with one surface, and its size in bytes.
    pub(super) fn shape(
        self,
        grid: &Grid,
        regions: &[Arc<RegionCollisionData>],
        surface: u16,
        anchor: WorldPoint,
    ) -> Option<(SharedShape, usize)> {
        if self == Self::Stock {
            let faces =
                regions.iter().flat_map(|data| &data.faces).filter(|face| face.surface == surface);
            let mesh = stock_mesh(grid, &Vec::from_iter(faces), anchor)?;
            let bytes = mesh_bytes(&mesh);
            return Some((SharedShape::new(mesh), bytes));
        }
        let ground = VoxelTerrainCollider::new(grid, regions, surface, anchor)?;
        let bytes = ground.memory_bytes();
        let shape = match self {
            Self::Footing => SharedShape::new(FootingShape(ground)),
            _ => SharedShape::new(ground),
        };
        Some((shape, bytes))
    }
}
