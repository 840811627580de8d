//! The way that a ray takes through a flat grid.

use super::flat::FlatGrid;
use super::path::{Crossing, Opening, RayPath, lanes};
use super::{ON_PLANE, PARALLEL};
use crate::{Cell, Face, GridPoint};
use arrayvec::ArrayVec;
use glam::{BVec3, DVec3, IVec3};

/// Adding this leaves the nearest whole number in the low bits, with no conversion.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// A ray in grid coordinates. Its strides are taken in a mirror, in which it heads up every axis.
pub(super) struct FlatPath {
    origin: DVec3,
    direction: DVec3,
    /// All ones on the axes that are mirrored, where cell `c` becomes `!c`.
    mirror: IVec3,
    /// In the mirror it meets the planes `p` at `(p - base) * rate`, which is infinite along a still axis.
    base: DVec3,
    rate: DVec3,
    /// At a distance `t` it is in the cell nearest to `start + speed * t`. A still axis starts far behind.
    start: DVec3,
    speed: DVec3,
}

/// A [`Crossing`] in the mirror.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    cell: IVec3,
    distance: f64,
    /// The axis that it came in by, if any is set.
    entry: BVec3,
}

impl FlatPath {
    #[inline]
    pub fn new(origin: DVec3, direction: DVec3) -> Self {
        let moves = direction.abs().cmpgt(DVec3::splat(direction.abs().max_element() * PARALLEL));
        let direction = DVec3::select(moves, direction, DVec3::ZERO);
        let is_mirrored = direction.cmplt(DVec3::ZERO);
        let (mirrored, speed) = (DVec3::select(is_mirrored, -origin, origin), direction.abs());
        Self {
            origin,
            direction,
            mirror: -IVec3::from(is_mirrored),
            base: DVec3::select(moves, mirrored, DVec3::NEG_INFINITY),
            rate: DVec3::select(moves, speed.recip(), DVec3::ONE),
            start: DVec3::select(moves, mirrored - 0.5, DVec3::splat(-1e9)),
            speed,
        }
    }

    fn face(&self, axis: usize) -> Face {
        Face::new(axis, self.mirror[axis] != 0)
    }

    /// Brings a start from outside the grid to where the ray enters it.
    fn enter(&self, start: Crossing) -> Option<Crossing> {
        let (cells, still) = (FlatGrid::CELLS, self.direction.cmpeq(DVec3::ZERO));
        if cells.contains(start.cell) {
            return Some(start);
        }
        // The grid is its own mirror image.
        let [near, far] =
            [cells.min, cells.max].map(|corner| (corner.0.as_dvec3() - self.base) * self.rate);
        let near = DVec3::select(still, DVec3::NEG_INFINITY, near);
        let (distance, beside) =
            (near.max_element(), (still & cells.clamp(start.cell).0.cmpne(start.cell.0)).any());
        let cell = GridPoint(self.origin + self.direction * distance).cell();
        (!beside && (0.0..=far.min_element()).contains(&distance)).then(|| Crossing {
            distance,
            cell: cells.clamp(Cell(IVec3::select(still, start.cell.0, cell.0))),
            face: Some(self.face(near.max_position())),
        })
    }
}

impl RayPath for FlatPath {
    type Cursor = Cursor;

    #[inline]
    fn starts(&self) -> ArrayVec<Crossing, 4> {
        let mut starts = ArrayVec::new();
        let [low, high] = [-ON_PLANE, ON_PLANE].map(|nudge| GridPoint(self.origin + nudge).cell());
        // Most rays start well inside a cell.
        if low == high && FlatGrid::CELLS.contains(low) {
            starts.push(Crossing { distance: 0.0, cell: low, face: None });
        } else {
            starts.extend(
                lanes(self.origin, self.direction, 0.0).filter_map(|start| self.enter(start)),
            );
        }
        starts
    }

    #[inline(always)]
    fn cursor(&self, Crossing { distance, cell, face }: Crossing) -> Cursor {
        let entry = [0, 1, 2].map(|axis| face.is_some_and(|face| face.axis() == axis));
        Cursor { cell: cell.0 ^ self.mirror, distance, entry: entry.into() }
    }

    #[inline(always)]
    fn crossing(&self, at: &Cursor) -> Crossing {
        let axis = usize::from(at.entry.y) + 2 * usize::from(at.entry.z);
        Crossing {
            distance: at.distance,
            cell: Cell(at.cell ^ self.mirror),
            face: at.entry.any().then(|| self.face(axis)),
        }
    }

    /// It has no branch on the axis, which no processor could predict.
    #[inline(always)]
    fn leave(&self, Opening { level, floor }: Opening, from: &Cursor) -> Option<Cursor> {
        // No octant reaches past the grid's end.
        let mut last = from.cell | ((1 << level.min(24)) - 1);
        last.y = if self.mirror.y == 0 { last.y } else { last.y.min(!floor) };
        let DVec3 { x, y, z } = ((last + 1).as_dvec3() - self.base) * self.rate;
        let level_time = if x < z { x } else { z };
        let time = if y < level_time { y } else { level_time };
        let is_y = y < level_time;
        let entry = BVec3::new((x <= z) & !is_y, is_y, (x > z) & !is_y);
        let mut cell = from.cell + IVec3::from(entry);
        if level > 0 {
            // Rounding must not take the ray back to a cell that it has left, or off its lane.
            let guess = (self.start + self.speed * time + ROUNDER)
                .to_array()
                .map(|place| place.to_bits() as i32);
            cell = IVec3::select(entry, last + 1, IVec3::from(guess).max(from.cell).min(last));
        }
        let distance = if time > from.distance { time } else { from.distance };
        (cell.max_element() < FlatGrid::CELLS.max.0.x).then_some(Cursor { cell, distance, entry })
    }
}
