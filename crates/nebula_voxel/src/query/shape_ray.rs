//! Where a ray stops in one cell, on a terrain that has block shapes.

use super::{Phase, Piece, TOUCH};
use crate::convex::{Block, SlantedBlock};
use crate::grid::Crossing;
use crate::{Face, MaterialShape, Snapshot, WorldPoint};
use glam::DVec3;

/// A ray that leaves a plane at a smaller angle than this runs along it.
const PARALLEL: f64 = 1e-9;

/// How far behind its origin, in cells, a ray is taken to come from.
const BEHIND: f64 = 1e-4;

#[derive(Clone, Copy)]
pub(super) struct Ray {
    pub origin: WorldPoint,
    /// A unit vector.
    pub direction: DVec3,
}

#[derive(Clone, Copy)]
pub(super) struct Stop {
    /// With no face if the ray starts inside.
    pub at: Crossing,
    pub normal: DVec3,
}

impl Stop {
    fn inside(at: Crossing) -> Self {
        Self { at: Crossing { face: None, ..at }, normal: DVec3::ZERO }
    }
}

impl Ray {
    /// At a cell that is all of `phase`.
    pub fn stop_at_cube(
        &self,
        terrain: &Snapshot,
        phase: Phase,
        at: Crossing,
        is_first: bool,
    ) -> Stop {
        match at.face.filter(|_| !(is_first && self.comes_from(terrain, phase, at.distance))) {
            Some(face) => {
                let point = self.origin + self.direction * at.distance;
                Stop { at, normal: terrain.grid().normal(at.cell, face, point) }
            }
            None => Stop::inside(at),
        }
    }

    /// At the first part of `phase` that it meets in a shaped cell.
    pub fn stop_in_shape(
        &self,
        terrain: &Snapshot,
        phase: Phase,
        at: Crossing,
        shape: &MaterialShape,
    ) -> Option<Stop> {
        let focus = (self.origin + self.direction * at.distance).0;
        let stops = phase.parts_of(shape).iter().filter_map(|part| {
            let block: SlantedBlock = Piece::part(at.cell, part).block(terrain.grid(), focus);
            let (distance, side) = self.entry(&block)?;
            if distance < -TOUCH || distance < TOUCH && self.comes_from(terrain, phase, 0.0) {
                return Some(Stop::inside(at));
            }
            let face = Some(Face::toward(part.planes()[side as usize].normal));
            let at = Crossing { distance: distance.max(0.0), face, ..at };
            Some(Stop { at, normal: block.plane(side).normal })
        });
        // Being inside one part comes before entering another.
        let order = |stop: &Stop| if stop.at.face.is_some() { stop.at.distance } else { -1.0 };
        stops.min_by(|a, b| order(a).total_cmp(&order(b)))
    }

    /// Whether it is in `phase` just before a distance.
    fn comes_from(&self, terrain: &Snapshot, phase: Phase, distance: f64) -> bool {
        let before =
            self.origin + self.direction * (distance - BEHIND * terrain.grid().voxel_size());
        terrain.is_solid_at(terrain.grid().to_grid(before)) == (phase == Phase::Solid)
    }

    /// The distance, which may be negative, and the face at which its line enters a block. `None` if it misses,
    /// has left by its origin, or only runs along a face that it starts on.
    fn entry(&self, block: &impl Block) -> Option<(f64, Face)> {
        let mut entry = (f64::NEG_INFINITY, Face::PosY);
        let mut exit = f64::INFINITY;
        let mut is_on_face = false;
        for face in Face::ALL {
            let plane = block.plane(face);
            let (height, rate) = (plane.distance(self.origin.0), plane.normal.dot(self.direction));
            if rate.abs() < PARALLEL {
                if height > TOUCH {
                    return None;
                }
                is_on_face |= height > -TOUCH;
            } else if rate > 0.0 {
                exit = exit.min(-height / rate);
            } else if -height / rate > entry.0 {
                entry = (-height / rate, face);
            }
        }
        let starts_on_it = is_on_face && entry.0 < -TOUCH;
        (entry.0 <= exit + TOUCH && exit > TOUCH && !starts_on_it).then_some(entry)
    }
}
