//! Changes to a terrain, as values.

mod patch;
mod report;
mod shape;
mod stamp;
mod stroke;

pub use patch::Patch;
pub use report::EditReport;
pub use shape::EditShape;
pub use stamp::Stamp;

use crate::octree::Octree;
use crate::{Cell, Cube, Error, Grid, MaterialId, RegionBounds, WorldBox, WorldPoint};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use stroke::Stroke;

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
    /// Makes cells what they are in another terrain, or were in this one.
    Patch(Patch),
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
    /// If a number is not finite, a size is negative, the edit is too large to store, a model
    /// is damaged or would lie far outside every grid, or a patch has cells outside this one.
    pub fn check(&self, grid: &Grid) -> Result<(), Error> {
        match self {
            Self::Fill { shape, .. } => shape.check(grid),
            Self::Paste { model, at } => {
                let is_near = RegionBounds::EVERYWHERE.contains(*at);
                Error::unless(is_near, "a model's place", "within 2^29 cells of the origin", at.0)?;
                model.check()
            }
            Self::Patch(patch) => patch.check(grid),
        }
    }

    /// A box around what it may change.
    ///
    /// # Errors
    /// As [`Self::check`].
    pub fn bounds(&self, grid: &Grid) -> Result<WorldBox, Error> {
        self.check(grid)?;
        let regions = match self {
            Self::Patch(patch) => patch.regions(grid),
            _ => self.strokes(grid).iter().map(Stroke::cells).collect(),
        };
        Ok(regions.iter().map(|cells| grid.bounding_box(cells)).collect())
    }

    /// For an edit that has passed its check.
    pub(crate) fn applied_to(&self, grid: &Grid, before: &Octree) -> Outcome {
        if let Self::Patch(patch) = self {
            return Outcome::of_replacing(grid, before, patch.applied_to(before));
        }
        let mut outcome = Outcome { edits: before.clone(), regions: SmallVec::new() };
        for stroke in self.strokes(grid) {
            stroke.write_to(&mut outcome.edits);
            outcome.regions.push(stroke.cells());
        }
        outcome
    }

    /// A patch has none.
    fn strokes<'a>(&'a self, grid: &'a Grid) -> Vec<Stroke<'a>> {
        match self {
            Self::Fill { shape, material } => shape.strokes(grid, *material),
            Self::Paste { model, at } => {
                let cells = RegionBounds::new(at.0, at.0 + model.size());
                let folds =
                    grid.editable(&cells).into_iter().flat_map(|cells| grid.unfold(*at, &cells));
                folds.map(|fold| Stroke::Model { model, at: *at, fold }).collect()
            }
            Self::Patch(_) => Vec::new(),
        }
    }
}

/// A terrain's edits after a change.
pub(crate) struct Outcome {
    pub edits: Octree,
    /// Boxes around what may have changed, each within one of the grid's regions.
    pub regions: SmallVec<[RegionBounds; 1]>,
}

impl Outcome {
    pub fn of_replacing(grid: &Grid, before: &Octree, after: Octree) -> Self {
        let regions = patch::changed_regions(grid, &after.differences(before));
        Self { edits: after, regions: regions.into() }
    }
}
