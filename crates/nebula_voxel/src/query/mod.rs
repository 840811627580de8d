//! Questions that a terrain answers with no physics engine.

mod push;
mod ray;
mod search;
mod surface;
mod sweep;

pub use ray::{RayHit, RayStop};
pub use search::Phase;
pub use sweep::BoxSweep;

/// Overlaps shallower than this, in metres, are only touches. It is far above the rounding of a
/// position on Earth, and far below anything that shows.
const TOUCH: f64 = 1e-7;
