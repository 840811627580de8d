//! Reads the cells that are solid but do not fill their cube.

use super::Snapshot;
use crate::brick::Mask;
use crate::content::Content;
use crate::window::{Voxels, Window};
use crate::{Cell, GridPoint, MaterialId, MaterialShape, RegionBounds};

/// A terrain's shaped cells, as if they were its only solid ones.
struct Shaped<'a>(&'a Snapshot);

impl Voxels for Shaped<'_> {
    fn content(&self, _: &RegionBounds) -> Content {
        Content::Mixed
    }

    fn with_solid<T>(&self, place: &RegionBounds, read: impl FnOnce(&Mask) -> T) -> T {
        let Self(terrain) = self;
        let is_shaped = |id| terrain.materials().is_shaped(id);
        let face = terrain.grid().region_of(place.min);
        if face.intersection(place).is_none() {
            return read(&terrain.mask_beside(&face, place, is_shaped));
        }
        let source = terrain.base().brick(place.min);
        terrain.edits().with_leaf(place.min, |leaf| match leaf.written() {
            written if std::ptr::eq(written, Mask::EMPTY) => read(source.shaped()),
            _ => read(&leaf.mask_over(source.shaped(), &leaf.mask_where(is_shaped))),
        })
    }

    fn material(&self, cell: Cell) -> MaterialId {
        self.0.get(cell)
    }
}

impl Snapshot {
    /// The shaped cells of a region that fits a window.
    pub(crate) fn load_shaped(&self, region: &RegionBounds, window: &mut Window) {
        window.load(&Shaped(self), region);
    }

    /// The shape of a cell, if it is a solid block.
    #[inline]
    pub(crate) fn solid_shape(&self, cell: Cell) -> Option<&MaterialShape> {
        let material = self.materials().get(self.get(cell));
        material.is_block().then_some(&material.shape)
    }

    /// Whether a point is in a solid cell's shape.
    pub(crate) fn is_solid_at(&self, point: GridPoint) -> bool {
        let cell = point.cell();
        self.solid_shape(cell).is_some_and(|shape| shape.contains(point.0 - cell.0.as_dvec3()))
    }
}
