//! Rapier's own colliders for smooth ground, with a sample at the middle of each column.

use crate::bench::hills::Hills;
use nebula_physics::f32::rapier::parry::shape::HeightFieldFlags;
use nebula_physics::f32::rapier::parry::utils::Array2;
use nebula_physics::f32::rapier::prelude::*;
use nebula_voxel::{DVec3, Grid, GridPoint};

/// Columns on a side of each triangle mesh.
pub const CHUNK: i32 = 32;

pub const MESH_FLAGS: TriMeshFlags =
    TriMeshFlags::FIX_INTERNAL_EDGES.union(TriMeshFlags::DELETE_DEGENERATE_TRIANGLES);

#[derive(Clone, Copy)]
pub enum SmoothPeer {
    HeightField,
    /// A mesh for each chunk, along X and then Z.
    TriMesh,
}

impl SmoothPeer {
    pub const ALL: [Self; 2] = [Self::HeightField, Self::TriMesh];

    pub fn name(self) -> &'static str {
        ["heightfield", "trimesh"][self as usize]
    }

    /// For a flat grid on which the hills have their middle at the origin.
    pub fn colliders(self, hills: &Hills, grid: &Grid) -> Vec<Collider> {
        let point = |x: i32, z: i32| {
            let [x, z] = [x, z].map(|column| column.min(hills.side - 1));
            let place = DVec3::new(
                f64::from(x) + 0.5,
                hills.exact_height(x as f32, z as f32).into(),
                f64::from(z) + 0.5,
            );
            grid.to_world(GridPoint(place)).0.as_vec3()
        };
        match self {
            Self::HeightField => {
                let side = hills.side as usize;
                let heights = Array2::from_fn(side, side, |z, x| point(x as i32, z as i32).y);
                let size = (point(hills.side, hills.side) - point(0, 0)).with_y(1.0);
                vec![
                    ColliderBuilder::heightfield_with_flags(
                        heights,
                        size,
                        HeightFieldFlags::FIX_INTERNAL_EDGES,
                    )
                    .build(),
                ]
            }
            Self::TriMesh => {
                let starts = (0..hills.side).step_by(CHUNK as usize);
                let chunks = starts.clone().flat_map(|z| starts.clone().map(move |x| (x, z)));
                chunks.map(|(west, north)| chunk_mesh(|x, z| point(west + x, north + z))).collect()
            }
        }
    }
}

fn chunk_mesh(point: impl Fn(i32, i32) -> Vector) -> Collider {
    const ROW: u32 = CHUNK as u32 + 1;
    let corner = point(0, 0);
    let vertices = (0..=CHUNK).flat_map(|z| (0..=CHUNK).map(move |x| (x, z)));
    let squares = (0..ROW - 1).flat_map(|z| (0..ROW - 1).map(move |x| z * ROW + x));
    let triangles = squares.flat_map(|first| {
        [[first, first + ROW, first + 1], [first + 1, first + ROW, first + ROW + 1]]
    });
    let mesh = ColliderBuilder::trimesh_with_flags(
        vertices.map(|(x, z)| point(x, z) - corner).collect(),
        triangles.collect(),
        MESH_FLAGS,
    );
    mesh.expect("a chunk has triangles").translation(corner).build()
}
