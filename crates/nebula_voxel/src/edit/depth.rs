//! How far inside an edit's shape each cell lies.

use super::EditShape;
use super::sculpt::Depth;
use crate::convex::closest_on_segment;
use crate::{Cell, Grid, RegionBounds, WorldPoint};
use glam::DVec3;

pub(super) struct ShapeDepth<'a> {
    pub shape: &'a EditShape,
    pub grid: &'a Grid,
}

fn depth_in_box(point: DVec3, min: DVec3, max: DVec3) -> f64 {
    let outside = (min - point).max(point - max);
    -outside.max(DVec3::ZERO).length() - outside.max_element().min(0.0)
}

impl ShapeDepth<'_> {
    /// For a shape that curves along one axis or two. The spline has a variance of a quarter of a cell's width
    /// squared, and moves a surface by half of that times its curvature.
    fn swell_at(&self, center: WorldPoint, radius: f64, curved_axes: f64) -> f64 {
        let cell = RegionBounds::from_cell(self.grid.to_grid(center).cell());
        let corner = |index| self.grid.to_world(cell.corner(index));
        let squares = [1, 2, 4].map(|index| (corner(index) - corner(0)).length_squared());
        let variance = squares.iter().sum::<f64>() / 12.0;
        let size = self.grid.voxel_size();
        // A shape of under two cells is hardly round, and is only kept from growing.
        variance / 2.0 * curved_axes * radius / radius.max(2.0 * size).powi(2) / size
    }
}

impl Depth for ShapeDepth<'_> {
    #[inline(always)]
    fn depth(&self, cell: Cell, point: DVec3) -> f64 {
        let metres = match *self.shape {
            EditShape::Cells(cells) => {
                return depth_in_box(
                    cell.center().0,
                    cells.min.0.as_dvec3(),
                    cells.max.0.as_dvec3(),
                );
            }
            EditShape::Box(bounds) => depth_in_box(point, bounds.min, bounds.max),
            EditShape::Sphere { center, radius } => radius - point.distance(center.0),
            EditShape::Capsule { from, to, radius } => {
                radius - closest_on_segment(point, from.0, to.0).distance(point)
            }
        };
        metres / self.grid.voxel_size()
    }

    fn range_in(&self, cells: &RegionBounds) -> (f64, f64) {
        let middle = Cell(cells.min.0 + cells.size() / 2);
        let center = self.grid.to_world(middle.center()).0;
        let spread = match self.shape {
            EditShape::Cells(_) => cells.size().as_dvec3().length() / 2.0 + 1.0,
            _ => self.grid.bounding_box(cells).reach_from(center) / self.grid.voxel_size(),
        };
        let depth = self.depth(middle, center);
        (depth - spread, depth + spread)
    }

    fn swell(&self) -> f64 {
        match *self.shape {
            EditShape::Sphere { center, radius } => self.swell_at(center, radius, 2.0),
            EditShape::Capsule { from, radius, .. } => self.swell_at(from, radius, 1.0),
            EditShape::Cells(_) | EditShape::Box(_) => 0.0,
        }
    }
}
