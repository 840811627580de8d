//! The ground in regions of faces, for the strategies that store triangles.

mod cache;
mod id;
mod streamer;
mod tracker;

pub use cache::{RegionCache, RegionCollisionData};
pub use id::{RegionId, RegionSpan};
pub use streamer::{RegionSettings, RegionStore, RegionStreamer, SweptBounds};
pub use tracker::{ActiveRegionTracker, Interest, TooManyRegions};
