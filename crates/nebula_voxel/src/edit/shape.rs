//! Which cells a shape holds.

use super::stroke::Stroke;
use crate::convex::closest_on_segment;
use crate::error::{Error, require_finite};
use crate::octree::Stencil;
use crate::{Cell, Density, Grid, GridPoint, MaterialId, RegionBounds, WorldBox, WorldPoint};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::f64::consts::PI;

/// The largest surface, in cell faces, of an edit that does not follow the grid: that of a sphere
/// about 2,300 cells in radius. Boxes along the grid may have any size.
const MAX_SURFACE: f64 = (1 << 26) as f64;

/// The same for any edit in a terrain with smooth ground, where each brick on that surface keeps its densities.
const MAX_SMOOTH_SURFACE: f64 = (1 << 22) as f64;

/// However thin a shape is, each brick along it is stored. So it counts as this many cells thick.
const THINNEST: f64 = 8.0;

/// A centre this close to a shape's surface, in cells, is inside. Without it, rounding would decide
/// the ties that round numbers make common.
pub(super) const TIE: f64 = 1e-7;

/// The shape of an [`Edit`](crate::Edit).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EditShape {
    /// Cells by their coordinates.
    Cells(RegionBounds),
    /// A box along the world's axes.
    Box(WorldBox),
    /// A ball.
    Sphere {
        /// Its middle.
        center: WorldPoint,
        /// In metres.
        radius: f64,
    },
    /// A ball swept along a line.
    Capsule {
        /// One end of the line.
        from: WorldPoint,
        /// The other.
        to: WorldPoint,
        /// In metres.
        radius: f64,
    },
}

impl EditShape {
    pub(super) fn check(&self, grid: &Grid) -> Result<(), Error> {
        let cells = self.surface(grid, 0.0)?;
        let follows_grid =
            matches!(self, Self::Cells(_)) || matches!(self, Self::Box(_)) && grid.is_aligned();
        check_surface(if follows_grid { 0.0 } else { cells }, MAX_SURFACE)
    }

    pub(super) fn check_smooth(&self, grid: &Grid) -> Result<(), Error> {
        check_surface(self.surface(grid, THINNEST)?, MAX_SMOOTH_SURFACE)
    }

    /// Its area in cell faces, if its numbers are valid. A box's sides count as at least `least_side` cells.
    fn surface(&self, grid: &Grid, least_side: f64) -> Result<f64, Error> {
        let area = |cells: DVec3| {
            let size = cells.max(DVec3::splat(least_side));
            2.0 * (size.x * size.y + size.y * size.z + size.z * size.x)
        };
        let check_radius = |name, radius: f64| {
            Error::unless(
                radius >= 0.0 && radius.is_finite(),
                name,
                "finite and not negative",
                radius,
            )
        };
        let surface = match *self {
            Self::Cells(cells) => {
                return Ok(grid.clip(&cells).map(|part| area(part.size().as_dvec3())).sum());
            }
            Self::Box(bounds) => {
                require_finite("a box's min", bounds.min)?;
                require_finite("a box's max", bounds.max)?;
                let size = bounds.size();
                Error::unless(
                    size.min_element() >= 0.0,
                    "a box's size, max − min,",
                    "0 or more",
                    size,
                )?;
                return Ok(area(size / grid.voxel_size()));
            }
            Self::Sphere { center, radius } => {
                require_finite("a sphere's center", center.0)?;
                check_radius("a sphere's radius", radius)?;
                4.0 * PI * radius * radius
            }
            Self::Capsule { from, to, radius } => {
                [from, to].iter().try_for_each(|end| require_finite("a capsule's end", end.0))?;
                check_radius("a capsule's radius", radius)?;

                2.0 * PI
                    * (2.0 * radius * radius
                        + radius.max(THINNEST * grid.voxel_size()) * (to - from).length())
            }
        };
        Ok(surface / (grid.voxel_size() * grid.voxel_size()))
    }

    /// Its cells, and those whose densities it may change. A block changes none.
    pub(super) fn surroundings(&self, grid: &Grid, is_block: bool) -> Vec<RegionBounds> {
        let reach = if is_block { 0 } else { Density::RANGE };
        let regions = match *self {
            Self::Cells(cells) => grid
                .clip(&cells)
                .filter_map(|part| part.grown(reach).intersection(&grid.region_of(part.min)))
                .collect(),
            _ => {
                grid.regions_around(&self.bounds(grid).grown(f64::from(reach) * grid.voxel_size()))
            }
        };
        regions.iter().filter_map(|cells| grid.editable(cells)).collect()
    }

    fn bounds(&self, grid: &Grid) -> WorldBox {
        match *self {
            Self::Cells(cells) => grid.clip(&cells).map(|part| grid.bounding_box(&part)).collect(),
            Self::Box(bounds) => bounds,
            Self::Sphere { center, radius } => WorldBox::around(center, DVec3::splat(radius)),
            Self::Capsule { from, to, radius } => WorldBox::enclosing([from.0, to.0]).grown(radius),
        }
    }

    pub(super) fn strokes<'a>(&'a self, grid: &'a Grid, material: MaterialId) -> Vec<Stroke<'a>> {
        let whole = |region: RegionBounds| {
            let parts = grid.clip(&region).filter_map(|part| grid.editable(&part));
            parts.map(|cells| Stroke::Cells(cells, material)).collect()
        };
        let bounds = match *self {
            Self::Cells(region) => return whole(region),
            Self::Box(bounds) if grid.is_aligned() => {
                let min = -(grid.to_grid(bounds.min).0 - 0.5 - TIE);
                let max = grid.to_grid(bounds.max).0 + 0.5 + TIE;
                return whole(RegionBounds::new(-GridPoint(min).cell().0, GridPoint(max).cell().0));
            }
            _ => self.bounds(grid),
        };
        let regions =
            grid.regions_around(&bounds).into_iter().filter_map(|part| grid.editable(&part));
        regions
            .map(|region| Stroke::Shaped(ShapeStencil { shape: self, grid, region }, material))
            .collect()
    }
}

fn check_surface(cells: f64, limit: f64) -> Result<(), Error> {
    if cells <= limit { Ok(()) } else { Err(Error::EditTooLarge { cells, limit }) }
}

pub(super) struct ShapeStencil<'a> {
    shape: &'a EditShape,
    grid: &'a Grid,
    pub region: RegionBounds,
}

impl Stencil for ShapeStencil<'_> {
    const IS_BOX: bool = false;

    fn bounds(&self) -> RegionBounds {
        self.region
    }

    fn covers(&self, region: &RegionBounds) -> Option<bool> {
        let centers = self.grid.box_between(region.min.center(), region.clamp(region.max).center());
        let tie = TIE * self.grid.voxel_size();
        let (all, any) = match *self.shape {
            EditShape::Box(bounds) => {
                let bounds = bounds.grown(tie);
                (bounds.contains(&centers), bounds.intersection(&centers).is_some())
            }
            EditShape::Sphere { center, radius } => {
                let nearest = centers.distance(&WorldBox::new(center, center));
                (centers.reach_from(center.0) <= radius + tie, nearest <= radius + tie)
            }
            EditShape::Capsule { from, to, radius } => {
                let (middle, spread) = (centers.center(), centers.size().length() / 2.0);
                let distance = closest_on_segment(middle, from.0, to.0).distance(middle);
                (distance + spread <= radius + tie, distance - spread <= radius + tie)
            }
            EditShape::Cells(cells) => {
                (cells.encloses(region), cells.intersection(region).is_some())
            }
        };
        (all == any).then_some(any)
    }

    #[inline(always)]
    fn contains(&self, cell: Cell) -> bool {
        let (point, tie) = (self.grid.to_world(cell.center()), TIE * self.grid.voxel_size());
        let is_within = |other: DVec3, radius: f64| {
            other.distance_squared(point.0) <= (radius + tie) * (radius + tie)
        };
        match *self.shape {
            EditShape::Box(bounds) => bounds.grown(tie).contains(&WorldBox::new(point, point)),
            EditShape::Sphere { center, radius } => is_within(center.0, radius),
            EditShape::Capsule { from, to, radius } => {
                is_within(closest_on_segment(point.0, from.0, to.0), radius)
            }
            EditShape::Cells(cells) => cells.contains(cell),
        }
    }

    fn batch(&self) -> i32 {
        if self.grid.is_planet() { 32 } else { 512 }
    }
}
