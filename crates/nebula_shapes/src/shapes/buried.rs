//! Bodies that are in the ground, not on it.
//!
//! Deep in rock the nearest way out of each block leads only into the next one. So a buried body
//! gets made-up contacts instead: a shaft that leads to the air, with a floor at the level where
//! the body would be free. If there is no air within reach, the shaft is closed at both ends.

use super::body::{Body, thickness};
use super::contacts::Touch;
use super::manifolds::Contacts;
use super::parry::shape::Shape;
use super::placement::Placement;
use super::tolerance::{FLUSH, LEAST_BURIAL, SLOP};
use nebula_voxel::convex::Intruder;
use nebula_voxel::{DVec3, Face, Snapshot};

/// How much rock, in metres, a body is lifted through, besides one cell and its own width.
const REACH: f64 = 4.0;

/// A buried body that moves this far in a step, in metres, was put somewhere else.
const TELEPORT: f64 = 0.1;

#[derive(Clone)]
pub(super) struct Burial {
    /// Where the body was when its way out was found.
    start: Placement,
    /// The push from there that frees it.
    escape: Option<DVec3>,
    last_position: DVec3,
}

/// The overlap past which a body of this thickness may be buried. CCD stops a body before it sinks
/// by half its thickness, so no ordinary landing comes this deep.
pub(super) fn burial_depth(thickness: f64) -> f64 {
    (0.6 * thickness).max(LEAST_BURIAL)
}

/// Whether a body with these touches, deepest first, is buried.
#[inline]
pub(super) fn is_buried(
    shape: &dyn Shape,
    was_buried: bool,
    touches: &[Touch],
    is_engulfed: impl Fn(&Touch) -> bool,
) -> bool {
    let (deepest, depth) = (touches[0].separation, burial_depth(thickness(shape)));
    if was_buried {
        // Carry on until ordinary contacts are sure to agree.
        return deepest.gap < -depth / 2.0;
    }
    touches.iter().any(|touch| {
        let Touch { separation: other, .. } = touch;
        let is_wedged = other.normal.dot(deepest.normal) < -0.7
            && other.gap < 0.0
            && other.gap + deepest.gap < -depth;
        is_wedged || (other.gap < -depth && is_engulfed(touch))
    })
}

impl Burial {
    #[cold]
    pub fn new(terrain: &Snapshot, body: &Body) -> Self {
        let start = body.placement;
        Self {
            start,
            escape: escape(terrain, body, thickness(body.shape)),
            last_position: start.translation,
        }
    }

    /// Notes where the body is now, and returns whether it is still in its shaft.
    pub fn follows(&mut self, body: &Body) -> bool {
        let position = body.placement.translation;
        std::mem::replace(&mut self.last_position, position).distance(position) < TELEPORT
    }

    /// The points are spread evenly around the body's middle, so that they do not turn it.
    #[cold]
    pub fn contacts(&self, body: &Body, contacts: &mut impl Contacts) {
        let (center, arm) = (body.bounds.center(), body.bounds.size().max_element() / 2.0);
        let push = self.escape.unwrap_or_default();
        let out = push.normalize_or(DVec3::Y);
        let (u, v) = out.any_orthonormal_pair();
        for normal in [out, u, -u, v, -v].into_iter().chain(self.escape.is_none().then_some(-out)) {
            let (a, b) = normal.any_orthonormal_pair();
            for point in [a, b, -a, -b].map(|side| center + side * arm) {
                let goal = self.start.point(body.placement.local_point(point)) + push;
                contacts.add(0, normal, point, (point - goal).dot(normal));
            }
        }
    }
}

/// The push that takes a buried body to the air: upward, unless part of it sticks out of a wall or
/// a ceiling already, or there is no air above.
pub(super) fn escape(terrain: &Snapshot, body: &impl Intruder, thickness: f64) -> Option<DVec3> {
    let (grid, bounds) = (terrain.grid(), body.bounds());
    let (cell, slop) =
        (grid.to_grid(bounds.center()).cell(), SLOP.max(burial_depth(thickness) / 4.0));
    let direction = |face| grid.normal(cell, face, bounds.center());
    let width = |face| bounds.size().dot(direction(face).abs());
    let full = |face| REACH + grid.voxel_size() + width(face);
    // A brush with a wall must not bar a way, but the way should end with no overlap at all.
    let way = |face, reach| {
        let rough = terrain.clearance(body, direction(face), reach, slop)?;
        Some(
            direction(face)
                * terrain
                    .clearance(body, direction(face), rough + 2.0 * slop, FLUSH)
                    .unwrap_or(rough),
        )
    };
    let shorter = |a: &DVec3, b: &DVec3| a.length().total_cmp(&b.length());
    let sides = [Face::NegX, Face::PosX, Face::NegZ, Face::PosZ];

    let up = way(Face::PosY, full(Face::PosY));
    let lift = up.map_or(f64::INFINITY, DVec3::length);
    let beside = sides.map(|side| way(side, lift.min(0.75 * width(side))));
    // Going down may mean falling out of the world, so it has to be much the shorter way.
    let down = way(Face::NegY, (lift / 3.0).min(0.75 * width(Face::NegY)));
    let near = up.into_iter().chain(beside.into_iter().flatten()).chain(down).min_by(shorter);
    near.or_else(|| sides.into_iter().filter_map(|side| way(side, full(side))).min_by(shorter))
}
