mod attaching;
mod block_shapes;
mod buried;
mod cars;
mod characters;
mod edits;
mod every_shape;
mod gravity;
mod level_slide;
mod materials;
mod mesh_figures;
mod models;
mod no_warm_up;
mod odd_bodies;
mod oracle;
mod origin_moves;
mod random_bodies;
mod rest;
mod rig;
mod rollback;
mod slots;
mod smooth;
mod smooth_characters;
mod smooth_driving;
mod streaming;
mod tunnelling;

use super::physics;

mod prelude {
    pub use super::physics::rapier::prelude::*;
    pub use super::physics::shapes::convert::*;
    pub use super::physics::{HybridOctreeCollider, PhysicsError, Stepper, WorldCollider};
    pub use super::rig::*;
    pub use crate::site::*;
    pub use fastrand::Rng;
    pub use nebula_physics::Strategy;
    pub use nebula_voxel::glam::DQuat;
    pub use nebula_voxel::{
        DVec3, Edit, Face, Material, MaterialId, Materials, Seeded, Terrain, WorldPoint,
    };
}
