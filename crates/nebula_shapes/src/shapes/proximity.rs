//! Overlap, distance and projection.

use super::body::Body;
use super::separation::Need;
use super::tolerance::{FLUSH, SLOP};
use nebula_voxel::convex::{Block, Convex, Intruder};
use nebula_voxel::smooth::{
    FieldPatch, SurfacePoint, deepest_touch, is_in_smooth_ground, nearest_surface, touching_part,
};
use nebula_voxel::{DVec3, MaterialId, Phase, Snapshot, WorldBox};

/// Where a body comes nearest to the terrain, or goes deepest into it.
#[derive(Clone, Copy)]
pub(super) struct Nearest {
    pub part: u32,
    /// Out of the terrain.
    pub normal: DVec3,
    pub gap: f64,
    pub on_body: DVec3,
}

impl Nearest {
    /// For a body so deep in a planet's core that there is no block to measure against.
    pub fn in_core(terrain: &Snapshot, body: &Body) -> Option<Self> {
        let (grid, on_body) = (terrain.grid(), body.bounds.center());
        let surface = f64::from(grid.layers().start) * grid.voxel_size();
        grid.is_below_cells(on_body).then(|| Self {
            part: 0,
            normal: grid.up(on_body),
            gap: grid.height(on_body) - surface,
            on_body,
        })
    }
    pub fn on_terrain(&self) -> DVec3 {
        self.on_body - self.normal * self.gap
    }
}

/// A part of the body that overlaps or touches solid.
pub(super) fn overlapping_part<B: Block>(terrain: &Snapshot, body: &Body) -> Option<u32> {
    let mut found = None;
    nebula_voxel::query::search(
        terrain,
        &body.bounds,
        Phase::Solid,
        0.0,
        |part| body.gap_to(part, 0.0),
        |piece| {
            let block: B = piece.block(terrain.grid(), body.bounds.center());
            body.visit_parts(&block.bounding_box(), |id, part| {
                if found.is_none() && part.separation(&block, 0.0, Need::Bound).gap <= 0.0 {
                    found = Some(id);
                }
            });
            if found.is_some() { f64::NEG_INFINITY } else { 0.0 }
        },
    );
    let in_smooth = || terrain.materials().has_smooth().then(|| touching_part(terrain, body))?;
    found.or_else(in_smooth).or_else(|| Nearest::in_core(terrain, body).map(|nearest| nearest.part))
}

/// An overlap with smooth ground is measured up to this many voxels.
const DEEPEST: f64 = 8.0;

/// Within this many voxels, the nearest point is exact.
const EXACT_REACH: f64 = 1024.0;

/// The distance to a part of the terrain. From far off, half a world is almost equally near, so large parts
/// count as up to 1% farther than they are. The search then goes deep before it goes wide.
fn cost(terrain: &Snapshot, from: &WorldBox, part: &WorldBox) -> f64 {
    let distance = from.distance(part);
    let excess = (distance - EXACT_REACH * terrain.grid().voxel_size()).max(0.0);
    distance + part.size().max_element().max(excess * 1e-9).min(excess / 100.0)
}

/// Runs a search close by, and only if that finds nothing, out to `max_distance`.
fn near_then_far<T>(
    terrain: &Snapshot,
    max_distance: f64,
    search: impl Fn(f64) -> Option<T>,
) -> Option<T> {
    let near = 2.0 * terrain.grid().voxel_size();
    search(near.min(max_distance))
        .or_else(|| (near < max_distance).then(|| search(max_distance))?)
}

/// The nearer of what two searches find within a reach, one on smooth ground and one on blocks.
///
/// To learn that there is none of its kind, a search has to generate all the surface within its reach. So the reach
/// widens by steps, and the likelier kind goes first and limits the other.
fn nearer_of<T: Copy>(
    terrain: &Snapshot,
    max_distance: f64,
    distance: impl Fn(T) -> f64,
    mut searches: [&dyn Fn(f64) -> Option<T>; 2],
) -> Option<T> {
    if !terrain.materials().get(MaterialId::ROCK).is_smooth() {
        searches.reverse();
    }
    let wider = |&reach: &f64| (reach < max_distance).then(|| max_distance.min(4.0 * reach));
    let first = max_distance.min(2.0 * terrain.grid().voxel_size());
    std::iter::successors(Some(first), wider).find_map(|reach| {
        let likelier = searches[0](reach);
        searches[1](likelier.map_or(reach, &distance)).or(likelier)
    })
}

pub(super) fn nearest<B: Block>(terrain: &Snapshot, body: &Body, max_gap: f64) -> Option<Nearest> {
    let on_blocks = |reach| nearest_block::<B>(terrain, body, reach);
    if !terrain.materials().has_smooth() {
        return on_blocks(max_gap);
    }
    let on_smooth = |reach| nearest_smooth(terrain, body, reach);
    nearer_of(terrain, max_gap, |nearest: Nearest| nearest.gap, [&on_smooth, &on_blocks])
}

/// The nearest point of the surface of smooth ground, on either side of it.
fn surface_near(
    terrain: &Snapshot,
    shape: &impl Intruder,
    max_distance: f64,
) -> Option<SurfacePoint> {
    let bounds = shape.bounds();
    near_then_far(terrain, max_distance, |reach| {
        nearest_surface(terrain, shape, reach, |part| cost(terrain, &bounds, part))
    })
}

pub(super) fn nearest_smooth(terrain: &Snapshot, body: &Body, max_gap: f64) -> Option<Nearest> {
    let Some((part, touch)) =
        deepest_touch(terrain, &mut FieldPatch::default(), body, DVec3::ZERO, 0.0)
    else {
        let SurfacePoint { part, point, normal, distance } = surface_near(terrain, body, max_gap)?;
        return Some(Nearest { part, normal, gap: distance, on_body: point + normal * distance });
    };
    // The field gives a depth only to first order.
    let spot = WorldBox::new(touch.point, touch.point);
    let surface = (touch.gap < -SLOP)
        .then(|| surface_near(terrain, &spot, DEEPEST * terrain.grid().voxel_size()))
        .flatten();
    let (normal, gap) =
        surface.map_or((touch.normal, touch.gap), |surface| (surface.normal, -surface.distance));
    (gap <= max_gap).then_some(Nearest { part, normal, gap, on_body: touch.point })
}

pub(super) fn nearest_block<B: Block>(
    terrain: &Snapshot,
    body: &Body,
    max_gap: f64,
) -> Option<Nearest> {
    if let found @ Some(_) = Nearest::in_core(terrain, body) {
        return found;
    }
    near_then_far(terrain, max_gap, |reach| {
        let (mut best, mut limit) = (None, reach);
        // The margin lets an overlap find the surface above it.
        let within = body.bounds.grown(reach.max(terrain.grid().voxel_size()));
        let cost = |part: &WorldBox| cost(terrain, &body.bounds, part);
        nebula_voxel::query::search(
            terrain,
            &within,
            Phase::Solid,
            reach.max(0.0),
            cost,
            |piece| {
                let block: B = piece.block(terrain.grid(), body.bounds.center());
                body.visit_parts(&block.bounding_box().grown(limit.max(0.0)), |id, part| {
                    let found = part.separation(&block, limit, Need::Distance);
                    if found.gap <= limit {
                        let on_body = found.witness.unwrap_or(part.bounds().center());
                        best = Some(Nearest {
                            part: id,
                            normal: found.normal,
                            gap: found.gap,
                            on_body,
                        });
                        limit = found.gap;
                    }
                });
                limit.max(0.0)
            },
        );
        best
    })
}

/// The nearest point that is solid, or else open.
pub(super) fn project<B: Block>(
    terrain: &Snapshot,
    point: DVec3,
    phase: Phase,
    max_distance: f64,
) -> Option<DVec3> {
    if !terrain.materials().has_smooth() {
        return project_on_cells::<B>(terrain, point, phase, max_distance);
    }
    if phase == Phase::Open {
        return leave_both::<B>(terrain, point, max_distance);
    }
    if is_in_smooth_ground(terrain, point) == Some(true) {
        return Some(point);
    }
    let on_smooth = |reach| Some(surface_near(terrain, &WorldBox::new(point, point), reach)?.point);
    let on_blocks = |reach| project_on_cells::<B>(terrain, point, phase, reach);
    nearer_of(terrain, max_distance, |found: DVec3| found.distance(point), [&on_smooth, &on_blocks])
}

/// Leaves smooth ground and blocks in turn, each by the shortest way. Where the two overlap, there may be a shorter
/// way out of both.
fn leave_both<B: Block>(terrain: &Snapshot, start: DVec3, max_distance: f64) -> Option<DVec3> {
    const MAX_TURNS: usize = 8;
    let (mut exit, mut beyond) = (start, start);
    for _ in 0..MAX_TURNS {
        let next = match is_in_smooth_ground(terrain, beyond) {
            Some(true) => {
                surface_near(terrain, &WorldBox::new(beyond, beyond), max_distance)?.point
            }
            _ => project_on_cells::<B>(terrain, beyond, Phase::Open, max_distance)?,
        };
        if next == beyond {
            break;
        }
        (exit, beyond) = (next, next + (next - beyond).normalize() * FLUSH);
    }
    (exit.distance(start) <= max_distance).then_some(exit)
}

/// The nearest point of any cell of `phase`, with smooth ground taken as open.
fn project_on_cells<B: Block>(
    terrain: &Snapshot,
    point: DVec3,
    phase: Phase,
    max_distance: f64,
) -> Option<DVec3> {
    if phase == Phase::Solid && terrain.grid().is_below_cells(point) {
        return Some(point);
    }
    let spot = WorldBox { min: point, max: point };
    near_then_far(terrain, max_distance, |reach| {
        let (mut best, mut limit) = (None, reach);
        nebula_voxel::query::search(
            terrain,
            &spot.grown(reach),
            phase,
            reach,
            |part| cost(terrain, &spot, part),
            |piece| {
                let nearest = piece.block::<B>(terrain.grid(), point).closest_point(point);
                if nearest.distance(point) <= limit {
                    (best, limit) = (Some(nearest), nearest.distance(point));
                }
                limit
            },
        );
        best
    })
}
