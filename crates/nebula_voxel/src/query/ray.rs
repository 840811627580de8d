//! Ray casts, which cross empty space an octant at a time.

use super::Phase;
use super::shape_ray::{Ray, Stop};
use crate::brick::{self, Mask};
use crate::grid::{Crossing, Opening, RayPath, Tracer};
use crate::smooth::trace_field;
use crate::snapshot::{Occupancy, OccupancyCursor, SolidBrick};
use crate::window::Voxels;
use crate::{Cell, Face, MaterialId, RegionBounds, Snapshot, WorldPoint};
use arrayvec::ArrayVec;
use glam::DVec3;

/// Where a ray met the terrain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// Metres from the ray's origin.
    pub distance: f64,
    /// The point that was hit.
    pub point: WorldPoint,
    /// The unit normal of the surface there, or zero if there is no `face`.
    pub normal: DVec3,
    /// The cell that was hit. On smooth ground it is the nearest that is solid.
    pub cell: Cell,
    /// The side of `cell` that the ray came in by, or `None` if it started inside. On a block shape or
    /// smooth ground, it is the side that the surface looks to most.
    pub face: Option<Face>,
    /// What `cell` holds.
    pub material: MaterialId,
    /// Where a placed block would go: the cell in front of `face`, if that is open. On smooth ground it is the cell that the
    /// surface passes through, so that the block does not float.
    pub previous: Option<Cell>,
}

/// The fields of a [`RayHit`] that need no material.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct RayStop {
    pub distance: f64,
    pub point: WorldPoint,
    pub normal: DVec3,
    pub cell: Cell,
    pub face: Option<Face>,
    /// If so, `cell` is the one that `point` is in, and may be air.
    pub is_smooth: bool,
}

impl Snapshot {
    /// The first solid cell along a ray, within `max_distance` metres.
    ///
    /// `direction` may have any length. A ray that starts in solid hits at distance 0. One that
    /// runs in the plane between two cells hits whichever side is solid first, unless it starts
    /// on that side's surface.
    pub fn cast_ray(
        &self,
        origin: impl Into<WorldPoint>,
        direction: DVec3,
        max_distance: f64,
    ) -> Option<RayHit> {
        let RayStop { distance, point, normal, cell, face, is_smooth } =
            trace_ray(self, Phase::Solid, origin.into(), direction, max_distance)?;
        let ground = is_smooth.then(|| self.smooth_cell_near(self.grid().to_grid(point))).flatten();
        let cell = ground.unwrap_or(cell);
        let just_outside =
            || self.grid().to_grid(point + normal * (0.05 * self.grid().voxel_size())).cell();
        let next =
            face.map(|face| if is_smooth { just_outside() } else { self.cell_beyond(cell, face) });
        // A face within a block shape may look toward another block, and smooth ground may pass through one.
        let is_taken = |&next: &Cell| {
            (is_smooth || self.materials().has_shapes())
                && self.materials().get(self.get(next)).is_block()
        };
        let previous = next.filter(|next| !is_taken(next));
        Some(RayHit { distance, point, normal, cell, face, material: self.get(cell), previous })
    }

    fn cell_beyond(&self, cell: Cell, face: Face) -> Cell {
        self.grid().neighbor(cell, face).map_or(cell + face.step(), |(next, _)| next)
    }
}

/// As [`Snapshot::cast_ray`], for the first cell of either phase, and with no material.
#[inline]
pub fn trace_ray(
    terrain: &Snapshot,
    phase: Phase,
    origin: WorldPoint,
    direction: DVec3,
    max_distance: f64,
) -> Option<RayStop> {
    let direction = direction
        .try_normalize()
        .or_else(|| (direction / direction.abs().max_element()).try_normalize())?;
    if !origin.0.is_finite() {
        return None;
    }
    let ray = Ray { origin, direction };
    if terrain.materials().has_smooth() && (phase == Phase::Open || !terrain.grid().is_core(origin))
    {
        return trace_with_smooth_ground(terrain, phase, ray, max_distance);
    }
    trace_blocks(terrain, phase, ray, max_distance)
}

#[inline(never)]
fn trace_with_smooth_ground(
    terrain: &Snapshot,
    phase: Phase,
    ray: Ray,
    max_distance: f64,
) -> Option<RayStop> {
    if phase == Phase::Open {
        return trace_out_of_both(terrain, ray, max_distance);
    }
    let mut block = None;
    let smooth = trace_smooth(terrain, phase, ray, max_distance, &mut || {
        block = trace_blocks(terrain, phase, ray, max_distance);
        block.map_or(max_distance, |stop| stop.distance)
    });
    // A cube that is flush with the ground wins.
    let flush = 1e-3 * terrain.grid().voxel_size();
    smooth
        .filter(|smooth| block.is_none_or(|block| smooth.distance < block.distance - flush))
        .or(block)
        .or(smooth)
}

/// Leaves smooth ground and blocks in turn, until it is in neither.
fn trace_out_of_both(terrain: &Snapshot, ray: Ray, max_distance: f64) -> Option<RayStop> {
    let nudge = 1e-3 * terrain.grid().voxel_size();
    let mut last: Option<RayStop> = None;
    loop {
        let start = last.map_or(0.0, |stop| stop.distance + nudge);
        let (rest, left) = (
            Ray { origin: ray.origin + ray.direction * start, ..ray },
            (max_distance - start).max(0.0),
        );
        let mut stop = trace_smooth(terrain, Phase::Open, rest, left, &mut || left)?;
        let is_still_leaving = last.is_some() && stop.distance == 0.0;
        if stop.face.is_none() || is_still_leaving {
            stop = trace_blocks(terrain, Phase::Open, rest, left)?;
        }
        if stop.face.is_none() {
            return last.or(Some(stop));
        }
        last = Some(RayStop { distance: start + stop.distance, ..stop });
    }
}

fn trace_smooth(
    terrain: &Snapshot,
    phase: Phase,
    ray: Ray,
    max_distance: f64,
    first_block: &mut dyn FnMut() -> f64,
) -> Option<RayStop> {
    let stop = trace_field(
        terrain,
        [ray.origin.0, ray.direction],
        phase == Phase::Solid,
        max_distance,
        first_block,
    )?;
    let Crossing { distance, cell, face } = stop.at;
    Some(RayStop {
        distance,
        point: ray.origin + ray.direction * distance,
        normal: stop.normal,
        cell,
        face,
        is_smooth: true,
    })
}

#[inline(always)]
fn trace_blocks(
    terrain: &Snapshot,
    phase: Phase,
    Ray { origin, direction }: Ray,
    max_distance: f64,
) -> Option<RayStop> {
    let is_in_core = phase == Phase::Solid && terrain.grid().is_core(origin);
    if terrain.materials().has_shapes() && !is_in_core {
        return trace_among_shapes(terrain, phase, Ray { origin, direction }, max_distance);
    }
    let Crossing { distance, cell, face } = if is_in_core {
        Crossing { distance: 0.0, cell: terrain.grid().to_grid(origin).cell(), face: None }
    } else {
        terrain.with_cursor(|occupancy| {
            terrain.grid().trace(
                origin.0,
                direction,
                Traversal { terrain, occupancy, phase, max_distance },
            )
        })?
    };
    let point = origin + direction * distance;
    let normal = face.map_or(DVec3::ZERO, |face| terrain.grid().normal(cell, face, point));
    Some(RayStop { distance, point, normal, cell, face, is_smooth: false })
}

#[inline(never)]
fn trace_among_shapes(
    terrain: &Snapshot,
    phase: Phase,
    ray: Ray,
    max_distance: f64,
) -> Option<RayStop> {
    let Stop { at: Crossing { distance, cell, face }, normal } =
        terrain.with_cursor(|occupancy| {
            let cells = Traversal { terrain, occupancy, phase, max_distance };
            terrain.grid().trace(ray.origin.0, ray.direction, ShapeTraversal { cells, ray })
        })?;
    Some(RayStop {
        distance,
        point: ray.origin + ray.direction * distance,
        normal,
        cell,
        face,
        is_smooth: false,
    })
}

/// Goes from one cell that may stop the ray to the next, and tests those that have block shapes.
struct ShapeTraversal<'a> {
    cells: Traversal<'a>,
    ray: Ray,
}

impl Tracer for ShapeTraversal<'_> {
    type Output = Option<Stop>;

    fn follow(mut self, path: &impl RayPath) -> Option<Stop> {
        let stops = path.starts().into_iter().map(|start| self.first_stop_from(path, start));
        let stops = ArrayVec::<_, 4>::from_iter(stops);
        let is_inside = |stop: &Stop| stop.at.face.is_none();
        if stops.iter().all(|stop| stop.as_ref().is_some_and(is_inside)) {
            return stops.into_iter().flatten().next();
        }
        let hits = stops.into_iter().flatten().filter(|stop| !is_inside(stop));
        hits.min_by(|a, b| a.at.distance.total_cmp(&b.at.distance))
    }
}

impl ShapeTraversal<'_> {
    fn first_stop_from(&mut self, path: &impl RayPath, start: Crossing) -> Option<Stop> {
        let Traversal { terrain, phase, max_distance, .. } = self.cells;
        let mut at = start;
        loop {
            // An open cell is not the only kind that has open space, so no mask can lead the way to that.
            if phase == Phase::Solid {
                at = self.cells.first_hit_from(path, at)?;
            }
            let level = match terrain.solid_shape(at.cell) {
                Some(shape) if !shape.is_cube() => {
                    if let Some(stop) = self.ray.stop_in_shape(terrain, phase, at, shape) {
                        return Some(stop).filter(|stop| stop.at.distance <= max_distance);
                    }
                    0
                }
                Some(_) if phase == Phase::Open => solid_level(terrain, at.cell),
                _ => return Some(self.ray.stop_at_cube(terrain, phase, at, at.cell == start.cell)),
            };
            at = path.crossing(&path.leave(Opening::whole(level), &path.cursor(at))?);
            if at.distance > max_distance {
                return None;
            }
        }
    }
}

/// The level of an octant around a solid cube that is known to hold only such cubes.
fn solid_level(terrain: &Snapshot, cell: Cell) -> u8 {
    let is_solid =
        |&level: &u8| terrain.content(&RegionBounds::octant(cell, level)).is_solid() == Some(true);
    (brick::LEVEL..=20).step_by(4).take_while(is_solid).last().unwrap_or(0)
}

struct Traversal<'a> {
    terrain: &'a Snapshot,
    occupancy: OccupancyCursor<'a>,
    phase: Phase,
    max_distance: f64,
}

impl Tracer for Traversal<'_> {
    type Output = Option<Crossing>;

    fn follow(mut self, path: &impl RayPath) -> Option<Crossing> {
        let mut first = None;
        let mut inside = None;
        let mut all_inside = true;
        for start in path.starts() {
            match self.first_hit_from(path, start) {
                Some(hit) if hit.cell == start.cell && !self.came_from_outside(&hit) => {
                    inside = Some(Crossing { face: None, ..hit });
                }
                hit => {
                    all_inside = false;
                    if let Some(hit) = hit {
                        first = Some(hit);
                        self.max_distance = hit.distance.next_down();
                    }
                }
            }
        }
        if all_inside { inside } else { first }
    }
}

impl Traversal<'_> {
    fn wants(&self, solid: bool) -> bool {
        solid == (self.phase == Phase::Solid)
    }

    fn came_from_outside(&self, hit: &Crossing) -> bool {
        hit.face.is_some_and(|face| {
            !self
                .wants(self.terrain.solid_shape(self.terrain.cell_beyond(hit.cell, face)).is_some())
        })
    }

    #[inline]
    fn first_hit_from(&mut self, path: &impl RayPath, start: Crossing) -> Option<Crossing> {
        let (mut cursor, mut copy) = (path.cursor(start), None);
        loop {
            let at = Some(path.crossing(&cursor)).filter(|at| at.distance <= self.max_distance)?;
            let wanted = match (self.occupancy.at(at.cell), self.phase) {
                (Occupancy::Uniform { is_solid, .. }, _) if self.wants(is_solid) => {
                    return Some(at);
                }
                (Occupancy::Uniform { level, .. }, _) => {
                    cursor = path.leave(Opening::whole(level), &cursor)?;
                    continue;
                }
                (Occupancy::Brick(solids), Phase::Solid) => solids,
                _ => self.read_brick(at.cell, &mut copy),
            };
            let mut cell = at.cell;
            while cell.0 >> brick::LEVEL == at.cell.0 >> brick::LEVEL {
                let Some(opening) = wanted.opening(cell) else {
                    return Some(path.crossing(&cursor))
                        .filter(|hit| hit.distance <= self.max_distance);
                };
                cursor = path.leave(opening, &cursor)?;
                cell = path.crossing(&cursor).cell;
            }
        }
    }

    /// The cells that it looks for in a brick that is not ready to hand.
    #[inline(never)]
    fn read_brick<'b>(&self, cell: Cell, copy: &'b mut Option<SolidBrick>) -> &'b SolidBrick {
        let wanted = |solid: &Mask| {
            if self.wants(true) { solid.clone() } else { solid.inverted() }
        };
        copy.insert(SolidBrick::new(
            self.terrain.with_solid(&RegionBounds::octant(cell, brick::LEVEL), wanted),
        ))
    }
}
