//! Each fault that users of voxel terrain meet, as a seeded test, at both precisions.

#![allow(clippy::duplicate_mod)]

mod site;
mod smooth_ground;

#[cfg(feature = "f32")]
#[path = "cases"]
mod f32 {
    use nebula_physics::f32 as physics;
    #[path = "mod.rs"]
    mod cases;
}

#[cfg(feature = "f64")]
#[path = "cases"]
mod f64 {
    use nebula_physics::f64 as physics;
    #[path = "mod.rs"]
    mod cases;
}
