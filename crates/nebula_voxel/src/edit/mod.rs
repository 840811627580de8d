//! Changes to a terrain, as values.

mod report;
mod shape;
mod stamp;

pub use report::EditReport;
pub use shape::EditShape;
pub(crate) use shape::Stroke;
pub use stamp::Stamp;

use crate::{Cell, Cube, Error, Grid, MaterialId, RegionBounds, WorldBox, WorldPoint};
use serde::{Deserialize, Serialize};

/// A change to a terrain. The same edits, in the same order, give the same cells on any machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    /// Sets every cell whose centre lies in a shape.
    Fill {
        /// Where.
        shape: EditShape,
        /// What the cells become. Air digs.
        material: MaterialId,
    },
    /// Copies the cells of a model that are not air.
    Paste {
        /// The cells.
        model: Stamp,
        /// Where the low corner of their extent goes.
        at: Cell,
    },
}

impl Edit {
    /// Sets one cell.
    pub fn cell(cell: Cell, material: MaterialId) -> Self {
        Self::cells(RegionBounds::new(cell.0, cell.0.saturating_add(glam::IVec3::ONE)), material)
    }

    /// Sets a box of cells.
    pub fn cells(region: RegionBounds, material: MaterialId) -> Self {
        Self::Fill { shape: EditShape::Cells(region), material }
    }

    /// Sets the cells between two corners.
    pub fn cuboid(
        min: impl Into<WorldPoint>,
        max: impl Into<WorldPoint>,
        material: MaterialId,
    ) -> Self {
        Self::Fill { shape: EditShape::Box(WorldBox::new(min, max)), material }
    }

    /// Sets the cells within `radius` metres of `center`.
    pub fn sphere(center: impl Into<WorldPoint>, radius: f64, material: MaterialId) -> Self {
        Self::Fill { shape: EditShape::Sphere { center: center.into(), radius }, material }
    }

    /// Sets the cells within `radius` metres of the line between two points.
    pub fn capsule(
        from: impl Into<WorldPoint>,
        to: impl Into<WorldPoint>,
        radius: f64,
        material: MaterialId,
    ) -> Self {
        Self::Fill {
            shape: EditShape::Capsule { from: from.into(), to: to.into(), radius },
            material,
        }
    }

    /// Copies the cells of `model` that are not air, with the low corner of its
    /// [extent](Cube::extent) at `at`. On a planet it goes on over the edges of the face that `at`
    /// is on, and loses any part that lies beyond two of them.
    ///
    /// # Errors
    /// As [`Stamp::new`].
    pub fn paste(model: &Cube, at: Cell) -> Result<Self, Error> {
        Ok(Self::Paste { model: Stamp::new(model)?, at })
    }

    /// Checks the edit against a grid without applying it.
    ///
    /// # Errors
    /// If a number is not finite, a size is negative, the edit is too large to store, or a model
    /// is damaged or would lie far outside every grid.
    pub fn check(&self, grid: &Grid) -> Result<(), Error> {
        match self {
            Self::Fill { shape, .. } => shape.check(grid),
            Self::Paste { model, at } => {
                let is_near = RegionBounds::EVERYWHERE.contains(*at);
                Error::unless(is_near, "a model's place", "within 2^29 cells of the origin", at.0)?;
                model.check()
            }
        }
    }

    /// A box around what it may change.
    ///
    /// # Errors
    /// As [`Self::check`].
    pub fn bounds(&self, grid: &Grid) -> Result<WorldBox, Error> {
        self.check(grid)?;
        let boxes = self.strokes(grid).into_iter().map(|stroke| grid.bounding_box(&stroke.cells()));
        Ok(boxes.collect())
    }

    pub(crate) fn strokes<'a>(&'a self, grid: &'a Grid) -> Vec<Stroke<'a>> {
        match self {
            Self::Fill { shape, material } => shape.strokes(grid, *material),
            Self::Paste { model, at } => {
                let cells = RegionBounds::new(at.0, at.0 + model.size());
                let folds =
                    grid.editable(&cells).into_iter().flat_map(|cells| grid.unfold(*at, &cells));
                folds.map(|fold| Stroke::Model { model, at: *at, fold }).collect()
            }
        }
    }
}
