//! Bodies that are in the ground, not on it.
//!
//! Deep in rock the nearest way out of each block leads only into the next one. So a buried body
//! gets made-up contacts instead: a floor at the level where it would be free, or, if there is no
//! such level within reach, walls that hold it where it is.

use super::body::Body;
use super::contacts::Touch;
use super::manifolds::ContactSet;
use super::placement::Placement;
use super::tolerance::{LEAST_BURIAL, SLOP};
use nebula_voxel::convex::Intruder;
use nebula_voxel::{DVec3, Face, Revision, Snapshot, Terrain};

/// How much rock, in metres, a body is lifted through, besides one cell and its own width.
const REACH: f64 = 4.0;

/// A held body that is this far from its place, in metres, was moved on purpose.
const TELEPORT: f64 = 0.1;

#[derive(Clone)]
pub(super) enum Burial {
    Free,
    /// This push would free it.
    Escaping(DVec3),
    /// It is held at this place until the terrain changes.
    Entombed(Box<(Placement, Revision)>),
}

/// The overlap past which a body of this thickness may be buried. CCD stops a body before it sinks
/// by half its thickness, so no ordinary landing comes this deep.
pub(super) fn burial_depth(thickness: f64) -> f64 {
    (0.6 * thickness).max(LEAST_BURIAL)
}

impl Burial {
    /// Returns whether the body is buried. `touches` are sorted, deepest first.
    #[cold]
    pub fn update(
        &mut self,
        terrain: &Terrain,
        body: &Body,
        touches: &[Touch],
        is_engulfed: impl Fn(&Touch) -> bool,
    ) -> bool {
        let (deepest, depth) = (touches[0].separation, burial_depth(body.thickness()));
        let is_wedged = |touch: &Touch| {
            let other = touch.separation;
            other.normal.dot(deepest.normal) < -0.7
                && other.gap < 0.0
                && other.gap + deepest.gap < -depth
        };
        let is_buried = match self {
            Self::Free => touches.iter().any(|touch| {
                is_wedged(touch) || (touch.separation.gap < -depth && is_engulfed(touch))
            }),
            // Carry on until ordinary contacts are sure to agree.
            _ => deepest.gap < -depth / 2.0,
        };
        let tomb = match self {
            Self::Entombed(tomb) => Some(**tomb),
            _ => None,
        };
        let tomb = tomb
            .filter(|(place, _)| place.translation.distance(body.placement.translation) < TELEPORT);
        if is_buried && tomb.is_none_or(|(_, revision)| revision != terrain.revision()) {
            let (snapshot, place) =
                (terrain.snapshot(), tomb.map_or(body.placement, |tomb| tomb.0));
            *self = match escape(&snapshot, body, body.thickness()) {
                Some(push) => Self::Escaping(push),
                None => Self::Entombed(Box::new((place, snapshot.revision()))),
            };
        }
        is_buried
    }

    /// The points are spread evenly around the body's middle, so that they do not turn it.
    #[cold]
    pub fn contacts(&self, body: &Body, contacts: &mut ContactSet) {
        let (center, arm) = (body.bounds.center(), body.bounds.size().max_element() / 2.0);
        let mut wall = |normal: DVec3, gap: &dyn Fn(DVec3) -> f64| {
            let (u, v) = normal.any_orthonormal_pair();
            for point in [u, v, -u, -v].map(|side| center + side * arm) {
                contacts.add(0, normal, point, gap(point));
            }
        };
        match self {
            Self::Free => {}
            Self::Escaping(push) => push
                .try_normalize()
                .into_iter()
                .for_each(|normal| wall(normal, &|_| -push.length())),
            Self::Entombed(tomb) => {
                for normal in Face::ALL.map(|face| face.step().as_dvec3()) {
                    let held_at = |point| tomb.0.point(body.placement.local_point(point));
                    wall(normal, &|point| (point - held_at(point)).dot(normal));
                }
            }
        }
    }
}

/// The push that takes a buried body to the air: upward, unless part of it sticks out of a wall or
/// a ceiling already, or there is no air above.
pub(super) fn escape(terrain: &Snapshot, body: &impl Intruder, thickness: f64) -> Option<DVec3> {
    let (grid, bounds) = (terrain.grid(), body.bounds());
    let center = bounds.center();
    let (cell, slop) = (grid.to_grid(center).cell(), SLOP.max(burial_depth(thickness) / 4.0));
    let direction = |face| grid.normal(cell, face, center);
    let width = |face| bounds.size().dot(direction(face).abs());
    let full = |face| REACH + grid.voxel_size() + width(face);
    let way = |face, reach| {
        Some(direction(face) * terrain.clearance(body, direction(face), reach, slop)?)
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
