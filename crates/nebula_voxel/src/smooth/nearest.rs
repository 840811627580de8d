//! The point of smooth ground that is nearest to a shape.

use super::FieldPatch;
use super::tiles::visit_surface_tiles;
use crate::convex::{Intruder, Solid};
use crate::{Cell, Snapshot, WorldBox};
use glam::DVec3;

/// The most cells along a side of a tile that is searched.
const TILE: i32 = 6;

/// Every point of the surface is within this many voxels of one that the search starts from.
const SEED_SPACING: f64 = 1.25;

/// The search ends when a step would gain less than this, in metres.
const LEAST_GAIN: f64 = 1e-6;

const MAX_STEPS: usize = 24;

/// Where the surface comes nearest to a shape.
#[derive(Clone, Copy, Debug)]
pub struct SurfacePoint {
    /// The id of the shape's part.
    pub part: u32,
    /// On the surface.
    pub point: DVec3,
    /// Out of the ground.
    pub normal: DVec3,
    /// From the shape, on whichever side of the surface that is. It is negative within the shape's rounding.
    pub distance: f64,
}

/// The nearest within `reach` metres. `cost` is a lower bound on the distance from the shape to a box.
pub fn nearest_surface(
    terrain: &Snapshot,
    shape: &impl Intruder,
    reach: f64,
    cost: impl Fn(&WorldBox) -> f64,
) -> Option<SurfacePoint> {
    let grid = terrain.grid();
    let spacing = SEED_SPACING * grid.voxel_size();
    let mut patch = FieldPatch::default();
    let mut best = None;
    let mut limit = reach;
    visit_surface_tiles(terrain, &shape.bounds().grown(reach), TILE, reach, cost, |cells| {
        patch.load(terrain, &grid.bounding_box(cells).grown(spacing));
        let near = |cell: &Cell| {
            patch.has_ground()
                && shape.bounds().distance(&point_box(grid.to_world(cell.center()).0))
                    <= limit.max(0.0) + spacing
        };
        let seeds = Vec::from_iter(
            cells
                .cells()
                .filter(near)
                .filter_map(|cell| seed(&patch, grid.to_world(cell.center()).0)),
        );
        for start in seeds {
            shape.visit_solids(
                &point_box(start.0).grown(limit.max(0.0) + spacing),
                &mut |part, solid| {
                    if distance(solid, start.0) <= limit + spacing {
                        let (point, normal) = slide_toward(&patch, solid, start);
                        if distance(solid, point) <= limit {
                            limit = distance(solid, point);
                            best = Some(SurfacePoint { part, point, normal, distance: limit });
                        }
                    }
                },
            );
        }
        limit.max(0.0)
    });
    best
}

fn point_box(point: DVec3) -> WorldBox {
    WorldBox::new(point, point)
}

fn distance(solid: &dyn Solid, point: DVec3) -> f64 {
    solid.closest_core_point(point).distance(point) - solid.radius()
}

/// A point of the surface and its normal, if the surface passes near a cell's centre.
fn seed(patch: &FieldPatch, center: DVec3) -> Option<(DVec3, DVec3)> {
    // Where densities are only implied, the field is so steep that a first-order gap is much too long.
    let probe = patch.probe(center)?;
    (probe.gap.abs() <= patch.voxel_size()).then(|| patch.project(center))?
}

/// Moves a point over the surface for as long as it comes nearer to a solid, and stays near its start.
fn slide_toward(patch: &FieldPatch, solid: &dyn Solid, start: (DVec3, DVec3)) -> (DVec3, DVec3) {
    let longest = patch.voxel_size() / 2.0;
    // How far it is from the core, and the slope of that along the surface.
    let measure = |(point, normal): (DVec3, DVec3)| {
        let (away, distance) = (point - solid.closest_core_point(point)).normalize_and_length();
        (distance, if distance > 0.0 { away.reject_from_normalized(normal) } else { DVec3::ZERO })
    };
    let (mut best, (mut distance, mut slope)) = (start, measure(start));
    let mut stride = distance.max(longest);
    for _ in 0..MAX_STEPS {
        stride = stride.min(longest / slope.length());
        let step = slope * -stride;
        let has_strayed = best.0.distance(start.0) > SEED_SPACING * patch.voxel_size();
        if has_strayed || slope == DVec3::ZERO || -step.dot(slope) < LEAST_GAIN {
            break;
        }
        match patch.project(best.0 + step).map(|next| (next, measure(next))) {
            Some((next, (nearer, next_slope))) if nearer < distance => {
                let turn = step.dot(next_slope - slope);
                stride = if turn > 0.0 { step.length_squared() / turn } else { 4.0 * stride };
                (best, distance, slope) = (next, nearer, next_slope);
            }
            _ => stride /= 3.0,
        }
    }
    best
}
