//! The rule for laying one tree over another, or over a source: a cell that is written hides the one
//! below it, and any other cell shows that one.
//!
//! [`Node::overlaid`] applies it to a whole brick. The others give one cell, the solid mask or the
//! content of the same result without building it. Other code only passes over whole nodes that
//! inherit or are uniform.

use super::{Coverage, Node};
use crate::brick::{Brick, Mask};
use crate::content::Content;
use crate::{Cell, MaterialId, Materials};

impl Node {
    /// This leaf with `above` laid over it.
    pub fn overlaid(&self, above: &Self) -> Self {
        match (self, above) {
            (_, Self::Inherit) => return self.clone(),
            (Self::Inherit, _) | (_, Self::Uniform(_)) => return above.clone(),
            _ => {}
        }
        let brick = match self.sole_material(above) {
            Some(only) => Brick::of_mask(above.mask_over(self.filled(), above.filled()), only),
            None => {
                let mut cells = self.unpack();
                above.written().for_each(|cell| cells[cell] = above.get(cell));
                Brick::pack(&cells)
            }
        };
        let mut brick = brick.with_written(self.written().union(above.written()));
        if self.either_has_densities(above) {
            let mut densities = self.unpack_densities();
            densities.copy_from(&above.unpack_densities(), above.written());
            brick = brick.with_densities(&densities);
        }
        Self::of_brick(brick)
    }

    /// One channel of one cell, where this leaf lies over a cell that has `below`.
    #[inline]
    pub fn cell_over<T>(
        &self,
        cell: Cell,
        channel: impl FnOnce(&Self, Cell) -> T,
        below: impl FnOnce() -> T,
    ) -> T {
        let is_written = !matches!(self, Self::Inherit) && self.written().get(cell);
        if is_written { channel(self, cell) } else { below() }
    }

    /// The cells that have some property, given those of this leaf and of the brick below that do.
    #[inline]
    pub fn mask_over(&self, below: &Mask, own: &Mask) -> Mask {
        below.edited(self.written(), own)
    }
}

impl Coverage {
    /// What a region holds, where it is covered like this and has `below` under that.
    #[inline]
    pub fn over(self, materials: &Materials, below: impl FnOnce() -> Content) -> Content {
        match self {
            Self::Inherited => below(),
            Self::Uniform(material) => Content::of(material, materials),
            Self::Dug => match below() {
                Content::Open(material) => {
                    Content::Open(material.filter(|&id| id == MaterialId::AIR))
                }
                _ => Content::Mixed,
            },
            Self::Mixed => Content::Mixed,
        }
    }
}
