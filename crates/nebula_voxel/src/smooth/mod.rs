//! Smooth ground: where the field of densities is positive. It is solid besides the blocks, and every query takes
//! the nearer of the two.
//!
//! Games reach it through a snapshot's queries. This module is for the other crates of this library.

mod cast;
mod crossings;
mod descent;
mod nearest;
mod net;
mod patch;
mod probe;
mod ray;
mod sheet;
mod tiles;
mod touch;

pub use cast::{Sweep, SweepHit};
pub use nearest::{SurfacePoint, nearest_surface};
pub use net::{Net, NetQuad, NetVertex};
pub use patch::{FieldPatch, is_in_smooth_ground};
pub use probe::Probe;
pub(crate) use ray::trace_field;
pub use tiles::{Adjustment, deepest_touch, touching_part, visit_touches};
pub use touch::FieldTouch;

pub(crate) use patch::ON_SURFACE;
