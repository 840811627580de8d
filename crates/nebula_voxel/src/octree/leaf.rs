//! The cells of a node at brick level.

use super::Node;
use crate::brick::{Brick, BrickDensities, Mask};
use crate::{BrickCells, Cell, Density, MaterialId, Materials, RegionBounds, brick};
use std::borrow::Cow;
use std::sync::Arc;

impl Node {
    /// A leaf whose air is not written.
    pub fn leaf(cells: &BrickCells) -> Self {
        Self::of_brick(Brick::pack(cells))
    }

    #[inline]
    pub fn of_brick(brick: Brick) -> Self {
        if brick.written_count == 0 {
            return Self::Inherit;
        }
        brick.uniform().map_or_else(|| Self::Brick(Arc::new(brick)), Self::Uniform)
    }

    /// What a cell holds. It is air if the cell is not written.
    #[inline]
    pub fn get(&self, cell: Cell) -> MaterialId {
        match self {
            Self::Brick(brick) => brick.get(cell),
            plain => plain.topmost(),
        }
    }

    pub fn density(&self, cell: Cell) -> Density {
        let stored = if let Self::Brick(brick) = self { brick.densities() } else { None };
        stored.map_or_else(|| Density::implied_by(self.get(cell)), |densities| densities[cell])
    }

    pub fn unpack_densities(&self) -> BrickDensities {
        let stored = if let Self::Brick(brick) = self { brick.densities() } else { None };
        stored.map_or_else(|| BrickDensities::implied_by(self.filled()), Clone::clone)
    }

    fn has_densities(&self) -> bool {
        matches!(self, Self::Brick(brick) if brick.densities().is_some())
    }

    /// Its materials other than air.
    pub fn palette(&self) -> &[MaterialId] {
        match self {
            Self::Inherit | Self::Uniform(MaterialId::AIR) | Self::Branch(_) => &[],
            Self::Uniform(material) => std::slice::from_ref(material),
            Self::Brick(brick) => &brick.palette,
        }
    }

    pub fn unpack(&self) -> BrickCells {
        match self {
            Self::Brick(brick) => brick.unpack(),
            plain => BrickCells::filled(plain.topmost()),
        }
    }

    /// The cells that are not air.
    #[inline]
    pub fn filled(&self) -> &Mask {
        match self {
            Self::Brick(brick) => &brick.filled,
            Self::Inherit | Self::Uniform(MaterialId::AIR) => Mask::EMPTY,
            _ => Mask::FULL,
        }
    }

    /// The cells that hide what lies under the leaf.
    #[inline]
    pub fn written(&self) -> &Mask {
        match self {
            Self::Brick(brick) => brick.written(),
            Self::Inherit => Mask::EMPTY,
            _ => Mask::FULL,
        }
    }

    /// The cubes and block shapes that things collide with.
    pub fn solid(&self, materials: &Materials) -> Cow<'_, Mask> {
        self.mask_where(|id| materials.get(id).is_block())
    }

    /// The cells whose material passes a test, which air does not.
    #[inline]
    pub fn mask_where(&self, test: impl Fn(MaterialId) -> bool) -> Cow<'_, Mask> {
        match self {
            Self::Brick(brick) => brick.mask_where(test),
            plain if test(plain.topmost()) => Cow::Borrowed(Mask::FULL),
            _ => Cow::Borrowed(Mask::EMPTY),
        }
    }

    /// The one material besides air that two leaves have between them, or air if they have none.
    /// Their masks then say it all, and digs in untouched ground are all like that.
    pub(super) fn sole_material(&self, other: &Self) -> Option<MaterialId> {
        match (self.palette(), other.palette()) {
            ([], []) => Some(MaterialId::AIR),
            (&[only], []) | ([], &[only]) => Some(only),
            (&[one], &[other]) if one == other => Some(one),
            _ => None,
        }
    }

    /// With the `chosen` cells as in `fill`, which is plain.
    pub(super) fn painted(&self, chosen: &Mask, fill: &Self) -> Self {
        if matches!(fill, Self::Inherit) {
            return self.restricted(&chosen.inverted());
        }
        match self.sole_material(fill) {
            _ if chosen == Mask::EMPTY => self.clone(),
            Some(only) if !self.has_densities() => {
                let added = if fill.palette().is_empty() { Mask::EMPTY } else { chosen };
                let brick = Brick::of_mask(self.filled().edited(chosen, added), only);
                Self::of_brick(brick.with_written(self.written().union(chosen)))
            }
            _ => self.overlaid(&fill.restricted(chosen)),
        }
    }

    /// With only those of its written cells that are in `kept`.
    pub(super) fn restricted(&self, kept: &Mask) -> Self {
        let written = self.written().intersection(kept);
        if written == *self.written() {
            return self.clone();
        }
        if written == *Mask::EMPTY {
            return Self::Inherit;
        }
        let filled = self.filled().intersection(kept);
        let brick = match self.sole_material(&Self::Inherit) {
            Some(only) => Brick::of_mask(filled, only),
            None => {
                let mut cells = BrickCells::filled(MaterialId::AIR);
                filled.for_each(|cell| cells[cell] = self.get(cell));
                Brick::pack(&cells)
            }
        };
        let mut brick = brick.with_written(written);
        if self.has_densities() {
            brick = brick.with_densities(&self.unpack_densities());
        }
        Self::of_brick(brick)
    }

    pub(super) fn either_has_densities(&self, other: &Self) -> bool {
        self.has_densities() || other.has_densities()
    }

    /// The cells that only one of two leaves writes, or that they write differently.
    pub(super) fn differences(&self, other: &Self) -> Mask {
        let mut differences = self.written().symmetric_difference(other.written());
        let materials = match self.sole_material(other) {
            Some(_) => self.filled().symmetric_difference(other.filled()),
            None => Mask::where_unequal(&self.unpack(), &other.unpack()),
        };
        if self.either_has_densities(other) {
            let all = RegionBounds::octant(Cell::default(), brick::LEVEL);
            differences.add(&all, |cell| self.density(cell) != other.density(cell));
        }
        differences.union(&materials)
    }
}
