//! The edits of a terrain, as two layers over its source. Making one never generates anything.

use crate::brick;
use crate::cube::{Node, Stencil};
use crate::edit::{Stamp, Stroke};
use crate::grid::Fold;
use crate::{Cell, Cube, MaterialId, Materials};

#[derive(Clone)]
pub(crate) struct Layers {
    /// What edits have put there. It hides the source.
    pub built: Cube,
    /// Not air where an edit has taken away whatever solid the source has.
    pub cleared: Cube,
}

impl Layers {
    pub fn new() -> Self {
        Self { built: Cube::centered(), cleared: Cube::centered() }
    }

    pub fn apply(&mut self, stroke: &Stroke, materials: &Materials) {
        match *stroke {
            Stroke::Cells(ref cells, material) => self.paint(cells, material, materials),
            Stroke::Shaped(ref stencil, material) => self.paint(stencil, material, materials),
            Stroke::Model { model, at, fold } => self.paste(model, at, &fold, materials),
        }
    }

    fn paint(&mut self, stencil: &impl Stencil, material: MaterialId, materials: &Materials) {
        self.built.grow_around(&stencil.bounds());
        self.built.paint(stencil, material);
        if !materials.get(material).solid {
            self.cleared.grow_around(&stencil.bounds());
            self.cleared.paint(stencil, MaterialId::ROCK);
        }
    }

    fn paste(
        &mut self,
        model: &Stamp,
        at: Cell,
        Fold { cells, turn }: &Fold,
        materials: &Materials,
    ) {
        for place in cells.octants(brick::LEVEL) {
            let Some(part) = place.intersection(cells) else { continue };
            let (mut built, mut cleared) = (None, None);
            model.visit_runs(
                &turn.inverse().cells(&part).translated(-at.0),
                |row, along, material| {
                    let cells = along.map(|x| turn.cell(at + row.0.with_x(x)));
                    let brick = built.get_or_insert_with(|| self.built.leaf(place.min).unpack());
                    cells.clone().for_each(|cell| brick[cell] = material);
                    if !materials.get(material).solid {
                        let brick =
                            cleared.get_or_insert_with(|| self.cleared.leaf(place.min).unpack());
                        cells.for_each(|cell| brick[cell] = MaterialId::ROCK);
                    }
                },
            );
            for (layer, cells) in [(&mut self.built, built), (&mut self.cleared, cleared)] {
                cells.inspect(|cells| layer.set_brick(&place, Node::leaf(cells)));
            }
        }
    }
}

/// What shows of one cell.
pub(super) fn overlay_cell(
    built: MaterialId,
    cleared: MaterialId,
    below: impl FnOnce() -> MaterialId,
) -> MaterialId {
    if built == MaterialId::AIR && cleared == MaterialId::AIR { below() } else { built }
}
