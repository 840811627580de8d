//! Height maps. Every reader gives rows from north to south, and marks voids as NaN.

pub(crate) mod geotiff;
pub(crate) mod png;
pub(crate) mod raw;
pub(crate) mod srtm;

pub use png::Encoding;

/// A square of 32,768 on a side.
pub(crate) const MAX_SAMPLES: u64 = 1 << 30;

/// The metres in a degree to the east and in one to the north, at a latitude on a sphere.
fn metres_per_degree(radius: f64, latitude: f64) -> [f64; 2] {
    let north = radius.to_radians();
    [north * libm::cos(latitude.to_radians()), north]
}
