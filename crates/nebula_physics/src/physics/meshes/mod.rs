//! Ground that is stored in Rapier as triangles: which, where, and for how long.

mod clusters;
mod form;
mod streamer;
mod swaps;
mod whole;

pub(super) use clusters::Clusters;
pub(super) use form::Form;
pub(super) use streamer::Streamer;
pub(super) use whole::Whole;

use super::context::UpdateContext;
use super::{rapier, shapes};
