//! Everything that depends on Parry's precision. The geometry itself is always worked out in f64,
//! in world metres.

mod any_core;
mod area_shape;
mod body;
mod burial_watch;
mod buried;
mod cage;
mod cast;
mod clip;
mod composite;
mod contact_input;
mod contacts;
#[doc(hidden)]
pub mod convert;
mod curvature;
mod dispatcher;
mod edge_normals;
mod footing_shape;
mod ground_shape;
mod manifolds;
mod motion;
mod neighbourhood;
#[cfg(feature = "rollback")]
mod packed_cache;
mod pair_cache;
mod part;
mod placement;
mod proximity;
mod ray_shape;
mod reduction;
mod rigid_motion;
mod seams;
mod separation;
mod smooth_cast;
mod smooth_contacts;
mod terrain_shape;
mod tolerance;
mod touch;
mod triangles;

use super::parry;

pub use buried::Burial;
pub use composite::{TerrainPartId, VoxelTerrainCollider};
pub use dispatcher::TerrainDispatcher;
pub use terrain_shape::TerrainShape;
pub use triangles::face_to_triangles;
#[doc(hidden)]
pub use {
    area_shape::AreaShape,
    footing_shape::FootingShape,
    ground_shape::GroundShape,
    ray_shape::RayShape,
    terrain_shape::SharedState,
    triangles::{mesh_bytes, stock_mesh},
};

/// Calls a function that is generic over the kind of block, with the kind that suits a terrain.
macro_rules! on_blocks {
    ($terrain:expr, $($function:ident)::+ $(<$($more:ty),+>)? ($($argument:expr),* $(,)?)) => {
        if $terrain.has_only_boxes() {
            $($function)::+::<nebula_voxel::WorldBox $($(, $more)+)?>($($argument),*)
        } else {
            $($function)::+::<nebula_voxel::convex::SlantedBlock $($(, $more)+)?>($($argument),*)
        }
    };
}
use on_blocks;
