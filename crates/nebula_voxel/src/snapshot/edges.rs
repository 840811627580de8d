//! Reads that reach one cell past the grid, where a planet goes on across the edge of the cube.

use super::{Layer, Snapshot};
use crate::brick::Mask;
use crate::content::Content;
use crate::window::Voxels;
use crate::{Cell, Face, MaterialId, RegionBounds};

impl Voxels for Snapshot {
    fn content(&self, region: &RegionBounds) -> Content {
        let face = self.grid().region_of(region.min);
        if face.encloses(region) {
            self.classify(region, Layer::All)
        } else if !self.grid().is_planet() || region.min.0.y >= face.max.0.y {
            Content::AIR
        } else {
            self.content_beside(&face, region)
        }
    }

    #[inline]
    fn with_solid<T>(&self, place: &RegionBounds, read: impl FnOnce(&Mask) -> T) -> T {
        let face = self.grid().region_of(place.min);
        if face.intersection(place).is_none() {
            return read(&self.mask_beside(&face, place, |id| self.materials().get(id).is_block()));
        }
        self.with_solid_mask(place.min, read)
    }

    fn material(&self, cell: Cell) -> MaterialId {
        self.get(cell)
    }
}

impl Snapshot {
    /// The cell that stands just outside `face` at `cell`.
    fn beyond(&self, face: &RegionBounds, cell: Cell) -> Cell {
        let inside = face.clamp(cell);
        let side = Face::ALL.into_iter().find(|side| inside + side.step() == cell);
        side.and_then(|side| self.grid().neighbor(inside, side)).map_or(cell, |(next, _)| next)
    }

    #[cold]
    fn content_beside(&self, face: &RegionBounds, region: &RegionBounds) -> Content {
        if region.max.0.y <= self.grid().layers().start {
            return Content::Solid(Some(MaterialId::ROCK));
        }
        let first = self.beyond(face, region.min);
        let last = self.beyond(face, region.clamp(region.max));
        let across = RegionBounds::from_cell(first).union(&RegionBounds::from_cell(last));
        if self.grid().region_of(first).encloses(&across) {
            self.classify(&across, Layer::All)
        } else {
            Content::Mixed
        }
    }

    /// The cells of a brick outside `face` that stand just beside it, and whose material passes a test.
    #[cold]
    pub(super) fn mask_beside(
        &self,
        face: &RegionBounds,
        place: &RegionBounds,
        test: impl Fn(MaterialId) -> bool,
    ) -> Mask {
        let mut mask = Mask::EMPTY.clone();
        if let Some(border) = face.grown(1).intersection(place) {
            mask.add(&border, |cell| test(self.get(self.beyond(face, cell))));
        }
        mask
    }
}
