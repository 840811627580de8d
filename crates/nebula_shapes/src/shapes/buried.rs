//! Which bodies are buried, and their way out.
//!
//! Contacts push a body out of each block by the shortest way. That is right while one short push
//! frees it from all of them. If none does, as deep in rock or between two walls, the body is buried. So is
//! one that sinks on, or stays deep, for all their pushing.

use super::body::Body;
use super::convert::wide_real;
use super::parry::math::Vector;
use super::parry::shape::Shape;
use super::tolerance::{COINCIDENT, FLUSH, WEDGED};
use nebula_voxel::convex::Intruder;
use nebula_voxel::query::{clearance, shortest_push, simple_push};
use nebula_voxel::{DVec3, Face, Snapshot};

/// How much rock, in metres, a body is lifted through, besides one cell and its own width.
const REACH: f64 = 4.0;

/// A body sticks out of the rock on one side if it is clear of it after this share of its width.
const STICKS_OUT: f64 = 0.75;

/// Going down may mean falling out of the world, so it has to be this many times as short as going up.
const DOWNWARD_COST: f64 = 3.0;

/// Whether a body is in the ground too deep for contacts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Burial {
    /// It is clear of the ground, or contacts will see to it.
    Free,
    /// This push takes it to the air.
    Escape(Vector),
    /// There is no air within its reach, so it should stay where it is.
    Trapped,
}

/// How far a shape can sink without being buried, in metres.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Allowance(f64);

impl Allowance {
    pub fn of(shape: &dyn Shape) -> Self {
        let half_extents = || shape.compute_local_aabb().half_extents();
        let thickness = if shape.is_convex() {
            shape.ccd_thickness()
        } else if let Some(voxels) = shape.as_voxels() {
            // Their bounds are padded to whole chunks.
            voxels.voxel_size().min_element() / 2.0
        } else if is_soft(shape) {
            // Cloth has no thickness, and its triangles cut the corners that it hangs over.
            half_extents().max_element() / 4.0
        } else {
            half_extents().min_element()
        };
        // CCD stops a body before it sinks by half its thickness, so no ordinary landing is this deep.
        let depth = (0.6 * wide_real(thickness)).max(FLUSH / 2.0);
        Self(depth)
    }

    /// For shapes that move as one, of which there is at least one.
    pub fn of_all(bodies: &[Body]) -> Self {
        Self(bodies.iter().map(|body| Self::of(body.shape).0).fold(f64::INFINITY, f64::min))
    }

    /// The overlap that may remain after a push. A body that was placed, or built against, has had no
    /// collision to sink it, so any real overlap counts.
    #[inline]
    pub fn slop(self, is_placed: bool) -> f64 {
        if is_placed { self.0.min(WEDGED) } else { self.0 }
    }

    /// The overlap that a way out may leave. It must not count as burial again.
    fn residue(self) -> f64 {
        self.slop(true) / 2.0
    }

    /// The longest push that is left to contacts when a body is placed. A longer one may lead out
    /// through the underside of the ground.
    pub fn reach(self) -> f64 {
        self.0.max(WEDGED)
    }
}

pub(super) fn is_soft(shape: &dyn Shape) -> bool {
    shape.as_composite_shape().is_some_and(|shape| shape.is_deformable())
}

/// The push that frees a body: the shortest if it is not buried, and `None` if it is trapped.
pub(super) fn push_out(
    terrain: &Snapshot,
    body: &impl Intruder,
    allowance: Allowance,
) -> Option<DVec3> {
    let reach = allowance.reach();
    simple_push(terrain, body, reach, COINCIDENT).or_else(|| {
        match simple_push(terrain, body, reach, allowance.residue()) {
            Some(rough) => shortest_push(terrain, body, reach, COINCIDENT).or(Some(rough)),
            None => escape(terrain, body, allowance),
        }
    })
}

/// The push that takes a buried body to the air. It goes up, unless the body sticks out of a wall or a
/// ceiling already, or there is no air above.
fn escape(terrain: &Snapshot, body: &impl Intruder, allowance: Allowance) -> Option<DVec3> {
    let grid = terrain.grid();
    let bounds = body.bounds();
    let cell = grid.to_grid(bounds.center()).cell();
    let normal = |face| grid.normal(cell, face, bounds.center());
    let width = |direction: DVec3| bounds.size().dot(direction.abs());
    let full_reach = |direction| REACH + grid.voxel_size() + width(direction);
    // A brush with a wall must not bar a way, but the way should end with no overlap at all.
    let way = |direction: DVec3, reach: f64| {
        let rough = clearance(terrain, body, direction, reach, allowance.residue())?;
        let exact = clearance(terrain, body, direction, rough + allowance.reach(), FLUSH / 4.0);
        Some(direction * exact.unwrap_or(rough))
    };
    let shorter = |a: &DVec3, b: &DVec3| a.length().total_cmp(&b.length());

    let up = normal(Face::PosY);
    let sides = [Face::NegX, Face::PosX, Face::NegZ, Face::PosZ].map(normal);
    let lift = way(up, full_reach(up));
    let to_beat = lift.map_or(f64::INFINITY, DVec3::length);
    let beside = sides.map(|side| way(side, to_beat.min(STICKS_OUT * width(side))));
    let below = way(-up, (to_beat / DOWNWARD_COST).min(STICKS_OUT * width(up)));
    let nearby = [lift, below].into_iter().chain(beside).flatten().min_by(shorter);
    let through_walls = || {
        let slants = sides.map(|side| (side + up).normalize());
        let directions = sides.into_iter().chain(slants);
        directions.filter_map(|direction| way(direction, full_reach(direction))).min_by(shorter)
    };
    // Under a pit that is too narrow for it, a body has the pit's walls to pass as well.
    nearby.or_else(through_walls).or_else(|| way(up, full_reach(up) + REACH))
}
