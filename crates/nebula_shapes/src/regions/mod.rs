//! The ground in regions of faces, for the strategies that store triangles.

mod cache;
mod id;
mod tracker;

pub use cache::{RegionCache, RegionCollisionData};
pub use id::{RegionId, RegionSpan};
pub use tracker::{ActiveRegionTracker, Interest, TooManyRegions};
