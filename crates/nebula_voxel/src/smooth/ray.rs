//! Where a ray crosses the surface of smooth ground.

use super::probe::Reading;
use super::{FieldPatch, ON_SURFACE};
use crate::brick;
use crate::grid::{Chart, Crossing, Opening, RayPath, Tracer};
use crate::snapshot::{FieldBrick, FieldCursor, Occupancy, SolidBrick};
use crate::{BrickCells, Cell, Density, Face, RegionBounds, Snapshot, spline};
use glam::{DVec3, IVec3};

/// A ray that starts no deeper than this, in cells, starts on the surface.
const SHALLOW: f64 = 50.0 * ON_SURFACE;

/// A ray that skims smooth ground for more bricks than this misses it. Each has to be generated, and endless level
/// ground would have it go on for minutes.
const MAX_BRICKS: usize = 1 << 14;

const MAX_ROUNDS: usize = 24;

/// Where a ray came to the side of the surface that it was looking for.
#[derive(Clone, Copy)]
pub(crate) struct FieldStop {
    /// With no face if it starts on that side.
    pub at: Crossing,
    /// Toward the ray's origin.
    pub normal: DVec3,
}

/// Follows a ray with a unit direction into smooth ground, or else out of it.
///
/// On the way in, it calls `first_block` once it comes near any block. That gives the distance past which the
/// field no longer matters.
pub(crate) fn trace_field(
    terrain: &Snapshot,
    [origin, direction]: [DVec3; 2],
    is_inward: bool,
    max_distance: f64,
    first_block: &mut dyn FnMut() -> f64,
) -> Option<FieldStop> {
    terrain.with_field_cursor(|occupancy| {
        let sign = if is_inward { 1.0 } else { -1.0 };
        let cells = CellReader { terrain, bricks: Default::default(), has_met_blocks: false };
        let first_block = Some(first_block);
        let traversal = Traversal {
            occupancy,
            cells,
            ray: Ray { origin, direction, sign },
            max_distance,
            first_block,
        };
        terrain.grid().trace(origin, direction, traversal)
    })?
}

struct Traversal<'a, 'b> {
    occupancy: FieldCursor<'a>,
    cells: CellReader<'a>,
    ray: Ray,
    max_distance: f64,
    /// Until it has been called.
    first_block: Option<&'b mut dyn FnMut() -> f64>,
}

impl Tracer for Traversal<'_, '_> {
    type Output = Option<FieldStop>;

    fn follow(mut self, path: &impl RayPath) -> Option<FieldStop> {
        // The field is the same on both sides of a plane of the grid, but a block may be on either.
        let starts = path.starts();
        if starts.len() > 1 {
            self.look_for_blocks();
        }
        let mut cursor = path.cursor(*starts.first()?);
        let is_inward = self.ray.sign > 0.0;
        for _ in 0..MAX_BRICKS {
            let at = Some(path.crossing(&cursor)).filter(|at| at.distance <= self.max_distance)?;
            let candidates = match self.occupancy.at(at.cell) {
                Occupancy::Uniform { is_solid, level }
                    if is_solid != is_inward && (is_inward || self.cells.is_inside(at.cell)) =>
                {
                    cursor = path.leave(Opening::whole(level), &cursor)?;
                    continue;
                }
                Occupancy::Brick(candidates) if is_inward => Some(candidates),
                _ => None,
            };
            let mut cell = at.cell;
            while cell.0 >> brick::LEVEL == at.cell.0 >> brick::LEVEL {
                let opening = candidates.and_then(|candidates| candidates.opening(cell));
                let next = path.leave(opening.unwrap_or(Opening::whole(0)), &cursor);
                if opening.is_none() {
                    let entry = Some(path.crossing(&cursor))
                        .filter(|at| at.distance <= self.max_distance)?;
                    let exit = next.map_or(entry.distance, |next| path.crossing(&next).distance);
                    if let Some(stop) = self.stop_in(entry, exit, candidates) {
                        return Some(stop).filter(|stop| stop.at.distance <= self.max_distance);
                    }
                }
                cursor = next?;
                cell = path.crossing(&cursor).cell;
            }
        }
        self.look_for_blocks();
        None
    }
}

impl Traversal<'_, '_> {
    #[inline]
    fn stop_in(
        &mut self,
        entry: Crossing,
        exit: f64,
        candidates: Option<&SolidBrick>,
    ) -> Option<FieldStop> {
        let (terrain, cells) = (self.cells.terrain, RegionBounds::from_cell(entry.cell));
        let stop = if terrain.grid().is_on_seam(&cells) {
            self.stop_on_seam(entry, exit)
        } else if candidates.is_none()
            && self.ray.sign > 0.0
            && !self.cells.is_near_ground(entry.cell)
        {
            None
        } else {
            self.cells.has_met_blocks |= candidates.is_some_and(|brick| brick.shell.has_blocks);
            let kept = candidates.and_then(|brick| brick.shell.rows_around(entry.cell));
            let rows = kept.unwrap_or_else(|| self.cells.rows_around(entry.cell));
            let may_cross = candidates.is_some()
                || self.ray.sign < 0.0
                || spline::may_be_inside(|y, z| &rows[y][z]);
            may_cross.then(|| self.ray.stop_among(terrain, entry, exit, &rows)).flatten()
        };
        if self.cells.has_met_blocks {
            self.look_for_blocks();
        }
        stop
    }

    fn look_for_blocks(&mut self) {
        if let Some(first_block) = self.first_block.take() {
            self.max_distance = self.max_distance.min(first_block());
        }
    }

    #[cold]
    fn stop_on_seam(&mut self, entry: Crossing, exit: f64) -> Option<FieldStop> {
        let (terrain, mut patch) = (self.cells.terrain, FieldPatch::default());
        patch.load(terrain, &terrain.grid().bounding_box(&RegionBounds::from_cell(entry.cell)));
        self.cells.has_met_blocks |= patch.has_blocks();
        self.ray.stop_between(terrain, entry, exit, |distance| patch.read(self.ray.at(distance)))
    }
}

/// Reads the samples around one cell after another.
struct CellReader<'a> {
    terrain: &'a Snapshot,
    /// The last brick that was read of each eight that meet at a corner.
    bricks: [Option<(IVec3, FieldBrick)>; 8],
    has_met_blocks: bool,
}

impl CellReader<'_> {
    #[inline]
    fn brick(&mut self, cell: Cell) -> &FieldBrick {
        let place = cell.0 >> brick::LEVEL;
        let slot = &mut self.bricks[(place & 1).dot(IVec3::new(1, 2, 4)) as usize];
        slot.take_if(|(known, _)| *known != place);
        let (_, brick) = slot.get_or_insert_with(|| (place, self.terrain.field_brick(cell, 0)));
        self.has_met_blocks |= brick.has_blocks;
        brick
    }

    fn is_inside(&mut self, cell: Cell) -> bool {
        self.brick(cell).get(cell).is_inside()
    }

    /// False only if none of the samples around it is inside.
    #[inline]
    fn is_near_ground(&mut self, cell: Cell) -> bool {
        let offset = cell.0 & (BrickCells::SIDE - 1);
        if offset.min_element() > 0 && offset.max_element() < BrickCells::SIDE - 1 {
            return self.brick(cell).is_near_ground(cell);
        }
        let mut places = RegionBounds::from_cell(cell).grown(1).octants(brick::LEVEL);
        places.any(|place| self.brick(place.min).is_near_ground(place.clamp(cell)))
    }

    /// As [`spline::evaluate`] takes them.
    #[inline(never)]
    fn rows_around(&mut self, cell: Cell) -> [[[Density; 4]; 3]; 3] {
        let around = RegionBounds::from_cell(cell).grown(1);
        let mut rows = [[[Density::EMPTY; 4]; 3]; 3];
        for place in around.octants(brick::LEVEL) {
            let brick = self.brick(place.min);
            let (min, max) = (place.min.0.max(around.min.0), place.max.0.min(around.max.0));
            for y in min.y..max.y {
                for z in min.z..max.z {
                    let row =
                        &mut rows[(y - around.min.0.y) as usize][(z - around.min.0.z) as usize];
                    for x in min.x..max.x {
                        row[(x - around.min.0.x) as usize] = brick.get(Cell::new(x, y, z));
                    }
                }
            }
        }
        rows
    }
}

#[derive(Clone, Copy)]
struct Ray {
    origin: DVec3,
    direction: DVec3,
    /// That of the field on the side that it looks for.
    sign: f64,
}

/// The field at a distance along a ray, signed so that the ray looks for where it is positive.
#[derive(Clone, Copy)]
struct Station {
    distance: f64,
    value: f64,
    rate: f64,
    gradient: DVec3,
}

impl Ray {
    /// In a cell that has these samples around it.
    #[inline]
    fn stop_among(
        &self,
        terrain: &Snapshot,
        entry: Crossing,
        exit: f64,
        rows: &[[[Density; 4]; 3]; 3],
    ) -> Option<FieldStop> {
        let chart = Chart::new(terrain.grid(), &RegionBounds::from_cell(entry.cell), entry.cell);
        let field = |place: DVec3| spline::evaluate(place.as_vec3(), |y, z| rows[y][z]);
        if terrain.grid().is_planet() {
            return self.stop_between(terrain, entry, exit, |distance| {
                let (place, gradients) = chart.locate(self.at(distance));
                Some(Reading::new(field(place), &gradients))
            });
        }
        let (start, gradients) = chart.locate(self.origin);
        let heading = gradients.transpose() * self.direction;
        self.stop_between(terrain, entry, exit, |distance| {
            Some(Reading::new(field(start + heading * distance), &gradients))
        })
    }

    #[inline(always)]
    fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// `read` gives the field at a distance.
    #[inline]
    fn stop_between(
        &self,
        terrain: &Snapshot,
        entry: Crossing,
        exit: f64,
        read: impl Fn(f64) -> Option<Reading>,
    ) -> Option<FieldStop> {
        let station = |distance: f64| {
            let Reading { value, gradient, .. } = read(distance)?;
            let gradient = gradient * self.sign;
            Some(Station {
                distance,
                value: value * self.sign,
                rate: gradient.dot(self.direction),
                gradient,
            })
        };
        let start = station(entry.distance)?;
        let found = if start.value > SHALLOW && entry.distance == 0.0 {
            return Some(FieldStop { at: Crossing { face: None, ..entry }, normal: DVec3::ZERO });
        } else if start.value > SHALLOW || start.value >= 0.0 && start.rate > 0.0 {
            start
        } else {
            root(start, peak(start, station(exit)?, station)?, station)?
        };
        let grid = terrain.grid();
        let point = self.at(found.distance);
        let normal = (-found.gradient).normalize_or(-self.direction);
        let along = |axis| {
            if grid.is_aligned() {
                normal[axis]
            } else {
                grid.normal(entry.cell, Face::new(axis, true), point).dot(normal)
            }
        };
        let face = Some(Face::toward([0, 1, 2].map(along).into()));
        Some(FieldStop {
            at: Crossing { distance: found.distance, cell: entry.cell, face },
            normal,
        })
    }
}

/// A station up to `end` at which the field is positive, if there is one. A ray may clip a bump within one cell.
#[inline]
fn peak(
    mut start: Station,
    mut end: Station,
    station: impl Fn(f64) -> Option<Station>,
) -> Option<Station> {
    if end.value > 0.0 && (start.value < 0.0 || end.value > SHALLOW) {
        return Some(end);
    }
    for _ in 0..MAX_ROUNDS {
        let length = end.distance - start.distance;
        // The inner control points of the cubic through both ends. The field is close to that.
        let ahead = start.value + start.rate * length / 3.0;
        let behind = end.value - end.rate * length / 3.0;
        let leeway = (ahead - start.value).abs().min((behind - end.value).abs()) / 2.0;
        let bulges = ahead.max(behind) > start.value.max(end.value);
        if !bulges || ahead.max(behind) + leeway < ON_SURFACE {
            return None;
        }
        let middle = station(start.distance + length / 2.0)?;
        if middle.value > 0.0 {
            return Some(middle);
        }
        let is_ahead = if start.rate > 0.0 && end.rate < 0.0 {
            middle.rate > 0.0
        } else {
            behind > ahead && middle.rate > 0.0
        };
        *(if is_ahead { &mut start } else { &mut end }) = middle;
    }
    None
}

/// Newton's method, kept between a station on each side.
#[inline]
fn root(
    mut before: Station,
    mut after: Station,
    station: impl Fn(f64) -> Option<Station>,
) -> Option<Station> {
    let mut guess = before.distance
        + (after.distance - before.distance) * before.value / (before.value - after.value);
    for _ in 0..MAX_ROUNDS {
        if !(before.distance < guess && guess <= after.distance) {
            guess = before.distance.midpoint(after.distance);
        }
        let found = station(guess)?;
        guess -= found.value / found.rate;
        if found.value.abs() < SHALLOW && found.rate > 0.0 {
            return Some(Station {
                distance: guess.clamp(before.distance, after.distance),
                ..found
            });
        }
        *(if found.value > 0.0 { &mut after } else { &mut before }) = found;
    }
    Some(after)
}
