//! Questions that a terrain answers with no physics engine.
//!
//! Games ask them through methods of a snapshot. The functions here are for the other crates of this library.

mod block;
mod cells;
mod merged_faces;
mod push;
mod ray;
mod search;
mod shape_faces;
mod shape_ray;
mod smooth_faces;
mod surface;
mod sweep;

pub use crate::shape::Polygon;
pub use crate::snapshot::surface_region;
pub use block::{CellBlock, is_featureless, read_block, shows_edits};
pub use cells::{brick_may_hold, differs_in, visit_exposed_cells};
pub use merged_faces::{MergedFace, take_rectangles, visit_surface_tiles};
pub use push::{clearance, shortest_push, simple_push};
pub use ray::{RayHit, RayStop, trace_ray};
pub use search::{Phase, Piece, search, visit_solid_boxes};
pub use shape_faces::exposed_polygons;
pub use sweep::BoxSweep;

/// Overlaps shallower than this, in metres, are only touches. It is far above the rounding of a
/// position on Earth, and far below anything that shows.
const TOUCH: f64 = 1e-7;
