//! The whole library under strain.

mod extremes;
mod read_ahead;
mod repeats;
mod soak;
