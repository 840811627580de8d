//! Every query, in both argument orders, against Parry on one convex solid for each voxel.

#![allow(clippy::duplicate_mod)]

#[cfg(feature = "f32")]
#[path = "."]
mod f32 {
    use nebula_shapes::f32 as shapes;
    mod casts;
    mod model;
    mod proximity;
    mod smooth;
}

#[cfg(feature = "f64")]
#[path = "."]
mod f64 {
    use nebula_shapes::f64 as shapes;
    mod casts;
    mod model;
    mod proximity;
    mod smooth;
}
