//! Boxes of cells that go on over the edges of a planet's faces.

use super::Grid;
use crate::{Cell, Face, RegionBounds};
use arrayvec::ArrayVec;
use glam::IVec3;

/// A move of cells, with a turn about Y.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn {
    /// A cell and a level step from it, before and after.
    from: (Cell, IVec3),
    to: (Cell, IVec3),
}

impl Turn {
    const NONE: Self =
        Self { from: (Cell::new(0, 0, 0), IVec3::X), to: (Cell::new(0, 0, 0), IVec3::X) };

    #[inline]
    pub fn cell(&self, cell: Cell) -> Cell {
        let ((from, out), (to, onward)) = (self.from, self.to);
        let offset = cell.0 - from.0;
        to + onward * offset.dot(out)
            + IVec3::Y * offset.y
            + IVec3::Y.cross(onward) * offset.dot(IVec3::Y.cross(out))
    }

    pub fn cells(&self, cells: &RegionBounds) -> RegionBounds {
        let [a, b] = [cells.min, cells.clamp(cells.max)]
            .map(|corner| RegionBounds::from_cell(self.cell(corner)));
        a.union(&b)
    }

    pub fn inverse(&self) -> Self {
        Self { from: self.to, to: self.from }
    }
}

/// The part of a box that lies on one face.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fold {
    pub cells: RegionBounds,
    /// From the box's own coordinates to those of `cells`.
    pub turn: Turn,
}

impl Grid {
    /// The cells of `region`, in the coordinates of the face that `home` is on, as they lie on that
    /// face and the four around it.
    pub(crate) fn unfold(&self, home: Cell, region: &RegionBounds) -> ArrayVec<Fold, 5> {
        let face = self.region_of(home);
        let across = |side: Face| {
            let beyond = region.intersection(&face.translated(side.step() * face.size()))?;
            let edge = face.clamp(beyond.min);
            let (first, back) = self.neighbor(edge, side)?;
            let turn = Turn { from: (edge + side.step(), side.step()), to: (first, -back.step()) };
            Some(Fold { cells: turn.cells(&beyond), turn })
        };
        let own = region.intersection(&face).map(|cells| Fold { cells, turn: Turn::NONE });
        own.into_iter()
            .chain([Face::NegX, Face::PosX, Face::NegZ, Face::PosZ].into_iter().filter_map(across))
            .collect()
    }

    /// `cells` and all within `reach` cells of them, over the edges of a planet's faces too.
    pub fn grown(
        &self,
        cells: &RegionBounds,
        reach: i32,
    ) -> impl Iterator<Item = RegionBounds> + use<> {
        self.unfold(cells.min, &cells.grown(reach)).into_iter().map(|fold| fold.cells)
    }

    /// Whether some cells lie on an edge of a planet's cube.
    #[inline]
    pub(crate) fn is_on_seam(&self, cells: &RegionBounds) -> bool {
        self.is_planet() && !self.region_of(cells.min).encloses(&cells.grown(1).with_layers(0..1))
    }

    /// The cells whose samples shape the smooth field in `cells`.
    pub(crate) fn reach_of_field(
        &self,
        cells: &RegionBounds,
    ) -> impl Iterator<Item = RegionBounds> + use<> {
        // Past a seam, samples are interpolated from columns that lie askew.
        const ACROSS_SEAM: i32 = 3;
        self.grown(cells, if self.is_on_seam(cells) { ACROSS_SEAM } else { 1 })
    }

    /// The part of `region` that is within the layers.
    pub(crate) fn editable(&self, region: &RegionBounds) -> Option<RegionBounds> {
        region.with_layers(self.layers()).intersection(region)
    }
}
