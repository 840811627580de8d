//! The whole library under strain.

mod extremes;
mod repeats;
mod soak;
