//! TIFF height maps.

mod damage;
mod placement;
mod samples;
mod units;
mod writer;
