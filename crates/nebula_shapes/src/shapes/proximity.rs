//! Overlap, distance and projection.

use super::body::Body;
use super::separation::Need;
use nebula_voxel::convex::{Block, Convex};
use nebula_voxel::{DVec3, Phase, Snapshot, WorldBox};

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
    found.or_else(|| Nearest::in_core(terrain, body).map(|nearest| nearest.part))
}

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

pub(super) fn nearest<B: Block>(terrain: &Snapshot, body: &Body, max_gap: f64) -> Option<Nearest> {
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

/// The nearest point of any cell of `phase`.
pub(super) fn project<B: Block>(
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
