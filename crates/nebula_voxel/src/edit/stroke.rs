//! Writes the part of an edit that lies in one region of a grid. That never generates anything.

use super::Stamp;
use super::shape::ShapeStencil;
use crate::brick::{self, Brick};
use crate::grid::Fold;
use crate::octree::{Node, Octree};
use crate::{BrickCells, Cell, MaterialId, RegionBounds};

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
            Self::Model { model, at, fold } => paste(edits, model, *at, fold),
        }
    }
}

fn paste(edits: &mut Octree, model: &Stamp, at: Cell, Fold { cells, turn }: &Fold) {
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
            let leaf = edits.leaf(place.min).overlaid(&Node::of_brick(Brick::pack(pasted)));
            edits.set_brick(&place, leaf);
        }
    }
}
