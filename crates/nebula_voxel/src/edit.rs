//! Changes to a terrain, as values.

use crate::cube::Stencil;
use crate::error::{Error, require_finite};
use crate::{Grid, MaterialId, RegionBounds, WorldBox, WorldPoint};
use glam::DVec3;

/// The largest surface, in cell faces, of an edit that does not follow the grid: that of a sphere
/// about 2,300 cells in radius. Boxes along the grid may have any size.
const MAX_SURFACE: f64 = (1 << 26) as f64;

/// Sets every cell whose centre lies in a shape.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// Where.
    pub shape: EditShape,
    /// What the cells become. Air digs.
    pub material: MaterialId,
}

/// The shape of an [`Edit`].
#[derive(Clone, Debug, PartialEq)]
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
}

impl Edit {
    /// Sets a box of cells.
    pub fn cells(region: RegionBounds, material: MaterialId) -> Self {
        Self { shape: EditShape::Cells(region), material }
    }

    /// Sets the cells between two corners.
    pub fn cuboid(
        min: impl Into<WorldPoint>,
        max: impl Into<WorldPoint>,
        material: MaterialId,
    ) -> Self {
        Self { shape: EditShape::Box(WorldBox::new(min, max)), material }
    }

    /// Sets the cells within `radius` metres of `center`.
    pub fn sphere(center: impl Into<WorldPoint>, radius: f64, material: MaterialId) -> Self {
        Self { shape: EditShape::Sphere { center: center.into(), radius }, material }
    }

    /// Checks the edit against a grid without applying it.
    ///
    /// # Errors
    /// If a number is not finite, a size is negative, or the edit is too large to store.
    pub fn check(&self, grid: &Grid) -> Result<(), Error> {
        let surface = match &self.shape {
            EditShape::Cells(_) => 0.0,
            EditShape::Box(bounds) => {
                require_finite("a box's min", bounds.min)?;
                require_finite("a box's max", bounds.max)?;
                let size = bounds.size();
                Error::unless(
                    size.min_element() >= 0.0,
                    "a box's size, max − min,",
                    "0 or more",
                    size,
                )?;
                let area = 2.0 * (size.x * size.y + size.y * size.z + size.z * size.x);
                if grid.is_aligned() { 0.0 } else { area }
            }
            &EditShape::Sphere { center, radius } => {
                require_finite("a sphere's center", center.0)?;
                let valid = radius >= 0.0 && radius.is_finite();
                Error::unless(valid, "a sphere's radius", "finite and not negative", radius)?;
                4.0 * std::f64::consts::PI * radius * radius
            }
        };
        let cells = surface / (grid.voxel_size() * grid.voxel_size());
        if cells <= MAX_SURFACE {
            Ok(())
        } else {
            Err(Error::EditTooLarge { cells, limit: MAX_SURFACE })
        }
    }
}

/// The part of an edit that lies in one region of a grid.
pub(crate) enum Stroke<'a> {
    Cells(RegionBounds),
    Shaped(ShapeStencil<'a>),
}

impl EditShape {
    pub(crate) fn strokes<'a>(&'a self, grid: &'a Grid) -> Vec<Stroke<'a>> {
        let editable =
            |region: RegionBounds| region.with_layers(grid.layers()).intersection(&region);
        let bounds = match self {
            Self::Cells(region) => {
                return grid.clip(region).filter_map(editable).map(Stroke::Cells).collect();
            }
            Self::Box(bounds) if grid.is_aligned() => {
                let min = -(grid.to_grid(bounds.min).0 - 0.5 - TIE);
                let max = grid.to_grid(bounds.max).0 + 0.5 + TIE;
                let whole = |point| crate::GridPoint(point).cell().0;
                let region = RegionBounds::new(-whole(min), whole(max));
                return grid.clip(&region).map(Stroke::Cells).collect();
            }
            Self::Box(bounds) => *bounds,
            Self::Sphere { center, radius } => WorldBox::around(*center, DVec3::splat(*radius)),
        };
        let stroke = |region| Stroke::Shaped(ShapeStencil { shape: self, grid, region });
        grid.regions_around(&bounds).into_iter().filter_map(editable).map(stroke).collect()
    }
}

/// A centre this close to a shape's surface, in cells, is inside. Without it, rounding would decide
/// the ties that round numbers make common.
const TIE: f64 = 1e-7;

pub(crate) struct ShapeStencil<'a> {
    shape: &'a EditShape,
    grid: &'a Grid,
    region: RegionBounds,
}

impl Stencil for ShapeStencil<'_> {
    const IS_BOX: bool = false;

    fn bounds(&self) -> RegionBounds {
        self.region
    }

    fn covers(&self, region: &RegionBounds) -> Option<bool> {
        let centers = self.grid.box_between(region.min.center(), region.clamp(region.max).center());
        let tie = TIE * self.grid.voxel_size();
        let (all, any) = match self.shape {
            EditShape::Box(bounds) => {
                let bounds = bounds.grown(tie);
                (bounds.contains(&centers), bounds.intersection(&centers).is_some())
            }
            EditShape::Sphere { center, radius } => {
                let nearest = centers.distance(&WorldBox::new(*center, *center));
                (centers.reach_from(center.0) <= radius + tie, nearest <= radius + tie)
            }
            EditShape::Cells(cells) => {
                (cells.encloses(region), cells.intersection(region).is_some())
            }
        };
        (all == any || region.size().max_element() == 1).then_some(any)
    }
}
