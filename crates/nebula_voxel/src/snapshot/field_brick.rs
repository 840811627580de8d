//! The samples of the smooth field in one brick.
//!
//! A cell's material has the last word on which side of the surface it is: a smooth one is inside, and air or water
//! is outside. A block is solid whatever the field says, so one that an edit places keeps the density that was
//! there. The ground then neither dips nor swells beside it.

use crate::brick::{BrickDensities, Mask};
use crate::octree::Node;
use crate::{Cell, Density, Material, MaterialId, Materials};
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct FieldBrick {
    pub samples: Samples,
    /// Whether any cell may be a cube or a block shape.
    pub has_blocks: bool,
}

#[derive(Clone)]
pub(crate) enum Samples {
    Uniform(Density),
    Dense(Arc<Dense>),
}

pub(crate) struct Dense {
    pub densities: BrickDensities,
    /// The cells that are inside, and those that touch them.
    near_ground: Mask,
}

/// The sample of a cell that was written with a material and a density.
#[inline]
pub(super) fn sample_of(material: &Material, density: Density) -> Density {
    if material.is_smooth() {
        density.max(Density::LEAST_INSIDE)
    } else if !material.solid {
        density.min(-density)
    } else if density < Density::FULL {
        density
    } else if material.shape.is_cube() {
        // With no density to keep, a cube lets the ground beside it run in, and makes none of its own.
        Density::ZERO
    } else {
        Density::EMPTY
    }
}

impl FieldBrick {
    pub const AIR: Self = Self { samples: Samples::Uniform(Density::EMPTY), has_blocks: false };

    /// Of one material, with no densities.
    pub fn uniform(id: MaterialId, materials: &Materials) -> Self {
        let material = materials.get(id);
        let sample = sample_of(material, Density::implied_by(id));
        Self { samples: Samples::Uniform(sample), has_blocks: material.is_block() }
    }

    /// Of a source's cells. Its blocks have no smooth ground in them.
    pub(super) fn generated(
        cells: &Node,
        mut densities: BrickDensities,
        materials: &Materials,
    ) -> Self {
        let blocks = cells.solid(materials);
        conform(&mut densities, cells, materials);
        blocks.for_each(|cell| densities[cell] = densities[cell].min(Density::ZERO));
        Self::new(densities, *blocks != *Mask::EMPTY)
    }

    /// With a leaf of edits laid over it.
    pub(super) fn under(&self, leaf: &Node, materials: &Materials) -> Self {
        let mut own = leaf.unpack_densities();
        conform(&mut own, leaf, materials);
        let mut all = self.unpack();
        all.copy_from(&own, leaf.written());
        Self::new(
            all,
            self.has_blocks || leaf.palette().iter().any(|&id| materials.get(id).is_block()),
        )
    }

    pub(super) fn new(densities: BrickDensities, has_blocks: bool) -> Self {
        let first = densities.0[0];
        let is_uniform = densities.0.iter().fold(true, |all, &density| all & (density == first));
        let samples = if is_uniform {
            Samples::Uniform(first)
        } else {
            Samples::Dense(Arc::new(Dense { near_ground: densities.inside().grown(), densities }))
        };
        Self { samples, has_blocks }
    }

    #[inline]
    pub fn get(&self, cell: Cell) -> Density {
        match &self.samples {
            Samples::Uniform(density) => *density,
            Samples::Dense(dense) => dense.densities[cell],
        }
    }

    /// Whether a cell of it, or one that touches that within the brick, is inside.
    #[inline]
    pub fn is_near_ground(&self, cell: Cell) -> bool {
        match &self.samples {
            Samples::Uniform(density) => density.is_inside(),
            Samples::Dense(dense) => dense.near_ground.get(cell),
        }
    }

    pub fn unpack(&self) -> BrickDensities {
        match &self.samples {
            Samples::Uniform(density) => BrickDensities::filled(*density),
            Samples::Dense(dense) => dense.densities.clone(),
        }
    }

    pub(super) fn memory_bytes(&self) -> usize {
        if matches!(self.samples, Samples::Dense(_)) { size_of::<Dense>() } else { 0 }
    }
}

/// [`sample_of`] each cell, by whole rows where there are no blocks.
fn conform(densities: &mut BrickDensities, cells: &Node, materials: &Materials) {
    let given = densities.clone();
    let inside = BrickDensities(given.0.map(|density| density.max(Density::LEAST_INSIDE)));
    densities.0 = given.0.map(|density| density.min(-density));
    densities.copy_from(&inside, &cells.mask_where(|id| materials.get(id).is_smooth()));
    let of_block = |cell| sample_of(materials.get(cells.get(cell)), given[cell]);
    cells.solid(materials).for_each(|cell| densities[cell] = of_block(cell));
}
