//! Writes the part of an edit that lies in one region of a grid. That never generates anything.

use super::Stamp;
use super::sculpt::{Sculptor, Voxel};
use super::shape::ShapeStencil;
use crate::brick::{self, Brick};
use crate::grid::Fold;
use crate::octree::{Node, Octree};
use crate::{BrickCells, Cell, Density, MaterialId, RegionBounds};

pub(super) enum Stroke<'a> {
    Cells(RegionBounds, MaterialId),
    Shaped(ShapeStencil<'a>, MaterialId),
    Model { model: &'a Stamp, at: Cell, fold: Fold },
}

impl Stroke<'_> {
    /// A box around the cells that it sets.
    pub fn cells(&self) -> RegionBounds {
        match self {
            Self::Cells(cells, _) => *cells,
            Self::Shaped(stencil, _) => stencil.region,
            Self::Model { fold, .. } => fold.cells,
        }
    }

    pub fn write_to(&self, edits: &mut Octree) {
        edits.grow_around(&self.cells());
        match self {
            Self::Cells(cells, material) => edits.paint(cells, &Node::Uniform(*material)),
            Self::Shaped(stencil, material) => edits.paint(stencil, &Node::Uniform(*material)),
            Self::Model { model, at, fold } => visit_bricks(model, *at, fold, |part, pasted| {
                let leaf = edits.leaf(part.min).overlaid(&Node::of_brick(Brick::pack(pasted)));
                edits.set_brick(&RegionBounds::octant(part.min, brick::LEVEL), leaf);
            }),
        }
    }

    /// For a model, in a terrain with smooth ground. Its blocks keep the densities that they replace.
    pub fn paste_with(&self, sculptor: &mut Sculptor) {
        let Self::Model { model, at, fold } = self else { return };
        let materials = sculptor.before.materials();
        visit_bricks(model, *at, fold, |part, pasted| {
            sculptor.change_cells(part, |cell, _, old| match pasted[cell] {
                MaterialId::AIR => old,
                material if materials.get(material).is_block() => old.under_block(material),
                material if materials.get(material).solid => {
                    Voxel { material, density: Density::FULL }
                }
                material => Voxel { material, density: old.density.min(-old.density) },
            });
        });
        sculptor.outcome.regions.push(fold.cells);
    }
}

/// Gives the part of each brick that a model has cells in, and those cells.
fn visit_bricks(
    model: &Stamp,
    at: Cell,
    Fold { cells, turn }: &Fold,
    mut visit: impl FnMut(&RegionBounds, &BrickCells),
) {
    for place in cells.octants(brick::LEVEL) {
        let Some(part) = place.intersection(cells) else { continue };
        let in_model = turn.inverse().cells(&part).translated(-at.0);
        let mut pasted = None;
        model.visit_runs(&in_model, |row, along, material| {
            let brick = pasted.get_or_insert_with(|| BrickCells::filled(MaterialId::AIR));
            for x in along {
                brick[turn.cell(at + row.0.with_x(x))] = material;
            }
        });
        if let Some(pasted) = &pasted {
            visit(&part, pasted);
        }
    }
}
