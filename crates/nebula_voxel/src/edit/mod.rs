//! Changes to a terrain, as values.

mod brush;
mod depth;
mod patch;
mod report;
mod sculpt;
mod shape;
mod stamp;
mod stroke;

pub use brush::{Brush, BrushTool};
pub use patch::Patch;
pub use report::EditReport;
pub use shape::EditShape;
pub use stamp::Stamp;

use crate::octree::Octree;
use crate::snapshot::FIELD_REACH;
use crate::{Cell, Cube, Error, Grid, MaterialId, RegionBounds, Snapshot, WorldBox, WorldPoint};
use depth::ShapeDepth;
use sculpt::Sculptor;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use stroke::Stroke;

/// A change to a terrain. The same edits, in the same order, give the same cells on any machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    /// Sets every cell whose centre lies in a shape. Smooth ground is added or cut along the shape's own surface.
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
    /// Sculpts smooth ground.
    Brush(Brush),
}

impl From<Brush> for Edit {
    fn from(brush: Brush) -> Self {
        Self::Brush(brush)
    }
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
            Self::Brush(brush) => brush.check(grid),
        }
    }

    /// As [`Self::check`], and what depends on a terrain's materials too.
    ///
    /// # Errors
    /// As [`Terrain::apply`](crate::Terrain::apply).
    #[doc(hidden)]
    pub fn check_for(&self, terrain: &Snapshot) -> Result<(), Error> {
        self.check(terrain.grid())?;
        match self {
            Self::Fill { shape, .. } if terrain.materials().has_smooth() => {
                shape.check_smooth(terrain.grid())
            }
            Self::Brush(brush) => brush.check_materials(terrain.materials()),
            _ => Ok(()),
        }
    }

    /// A box around what it may change. Beside smooth ground, a fill also changes densities up to four voxels past that.
    ///
    /// # Errors
    /// As [`Self::check`].
    pub fn bounds(&self, grid: &Grid) -> Result<WorldBox, Error> {
        self.check(grid)?;
        let regions = match self {
            Self::Patch(patch) => patch.regions(grid),
            Self::Brush(brush) => brush.regions(grid).collect(),
            _ => self.strokes(grid).iter().map(Stroke::cells).collect(),
        };
        Ok(regions.iter().map(|cells| grid.bounding_box(cells)).collect())
    }

    /// For an edit that has passed its check.
    pub(crate) fn applied_to(&self, before: &Snapshot) -> Outcome {
        if let Self::Patch(patch) = self {
            return Outcome::of_replacing(before, patch.applied_to(before.edits()));
        }
        if before.materials().has_smooth() {
            return self.sculpted(before);
        }
        let mut outcome = Outcome::unchanged(before.edits());
        for stroke in self.strokes(before.grid()) {
            stroke.write_to(&mut outcome.edits);
            outcome.regions.push(stroke.cells());
        }
        outcome
    }

    #[inline(never)]
    fn sculpted(&self, before: &Snapshot) -> Outcome {
        let (grid, mut sculptor) = (before.grid(), Sculptor::new(before));
        match self {
            Self::Fill { shape: EditShape::Cells(cells), material }
                if sculptor.takes_block_away(cells, *material) =>
            {
                sculptor.replace_material(cells, *material);
            }
            Self::Fill { shape, material } => {
                for region in shape.surroundings(grid, before.materials().get(*material).is_block())
                {
                    sculptor.fill(&region, &ShapeDepth { shape, grid }, *material);
                }
            }
            Self::Brush(brush) => brush.apply(&mut sculptor),
            _ => self.strokes(grid).iter().for_each(|stroke| stroke.paste_with(&mut sculptor)),
        }
        sculptor.outcome.with_reach_of_field(before)
    }

    /// A patch and a brush have none.
    fn strokes<'a>(&'a self, grid: &'a Grid) -> Vec<Stroke<'a>> {
        match self {
            Self::Fill { shape, material } => shape.strokes(grid, *material),
            Self::Paste { model, at } => {
                let cells = RegionBounds::new(at.0, at.0 + model.size());
                let folds =
                    grid.editable(&cells).into_iter().flat_map(|cells| grid.unfold(*at, &cells));
                folds.map(|fold| Stroke::Model { model, at: *at, fold }).collect()
            }
            Self::Patch(_) | Self::Brush(_) => Vec::new(),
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
    fn unchanged(edits: &Octree) -> Self {
        Self { edits: edits.clone(), regions: SmallVec::new() }
    }

    pub fn of_replacing(before: &Snapshot, after: Octree) -> Self {
        let regions = patch::changed_regions(before.grid(), &after.differences(before.edits()));
        Self { edits: after, regions: regions.into() }.with_reach_of_field(before)
    }

    /// A density shapes the surface in the cells around it too.
    fn with_reach_of_field(mut self, terrain: &Snapshot) -> Self {
        if terrain.materials().has_smooth() {
            self.regions = self
                .regions
                .iter()
                .flat_map(|cells| terrain.grid().grown(cells, FIELD_REACH))
                .collect();
        }
        self
    }
}
