//! A terrain as it looks from afar.

use super::block::Layer;
use super::layers::overlay_cell;
use super::{Snapshot, snapshot::State};
use crate::cube::Node;
use crate::window::{Content, Voxels};
use crate::{
    BrickCells, Cell, Column, Cube, GridPoint, MaterialId, RegionBounds, Relief, Vertical, brick,
};

impl Snapshot {
    /// The brick around `cell` at a coarser resolution, in which each cell stands for 2^`level`
    /// on a side. Level 0 gives the true cells.
    ///
    /// # Panics
    /// If `level` is over 24.
    pub fn sample(&self, cell: Cell, level: u8) -> BrickCells {
        assert!(level <= 24, "the coarsest level is 24");
        self.brick_at(cell, level, Layer::All).unpack()
    }

    pub(super) fn brick_at(&self, cell: Cell, level: u8, layer: Layer) -> Node {
        let (State { base, edits, .. }, place) =
            (self.state(), RegionBounds::octant(cell, level + brick::LEVEL));
        let below = if layer == Layer::All { base.coarse_brick(cell, level) } else { Node::AIR };
        let is_bare = |cube: &Cube| cube.uniform_in(&place) == Some(MaterialId::AIR);
        if is_bare(&edits.built) && (layer == Layer::Built || is_bare(&edits.cleared)) {
            return below;
        }
        if level == 0 {
            return if layer == Layer::All {
                Node::leaf(&self.brick(cell))
            } else {
                edits.built.leaf(cell).clone()
            };
        }
        let mut cells = below.unpack();
        let [built, cleared] = [(&edits.built, false), (&edits.cleared, true)]
            .map(|(cube, mostly)| cube.summary(place.min, level, mostly));
        for cell in RegionBounds::octant(Cell::default(), brick::LEVEL).cells() {
            cells[cell] = overlay_cell(built[cell], cleared[cell], || cells[cell]);
        }
        Node::leaf(&cells)
    }

    /// Whether a glance shows that a box of cells has no face of any material, solid or not, within
    /// `margin` cells of it.
    #[doc(hidden)]
    pub fn is_featureless(&self, cells: &RegionBounds, margin: i32, layer: Layer) -> bool {
        let (State { base, edits, .. }, grid) = (self.state(), self.grid());
        let uniform = |cells: &RegionBounds| match (edits.built.uniform_in(cells)?, layer) {
            (MaterialId::AIR, Layer::All) => match edits.cleared.uniform_in(cells) {
                Some(MaterialId::AIR) => base.uniform_in(cells),
                None => base.uniform_in(cells).filter(|&below| below == MaterialId::AIR),
                Some(_) => Some(MaterialId::AIR),
            },
            (built, _) => Some(built),
        };
        let own = uniform(cells);
        let is_solid = |cells: &RegionBounds| {
            layer == Layer::All && matches!(self.content(cells), Content::Solid(_))
        };
        let is_inside = cells.max.0.y + margin <= grid.layers().end
            && (grid.is_planet()
                || grid.region_of(cells.min).encloses(&cells.grown(margin).with_layers(0..1)));
        let is_alike = |near: RegionBounds| match own {
            Some(material) if !self.materials().get(material).solid => uniform(&near) == own,
            _ => is_solid(&near) || own.is_some() && uniform(&near) == own,
        };
        own == Some(MaterialId::AIR) || is_inside && grid.grown(cells, margin).all(is_alike)
    }

    /// The cells that the source fills, if it also gives their [relief](crate::Source::relief), and that
    /// relief as digs have left it. What edits have built is not in it.
    pub fn relief(&self, level: u8) -> Option<(RegionBounds, Relief<'_>)> {
        let State { base, edits, .. } = self.state();
        let (mut source, layers) = (base.relief(level)?, base.bounds.min.0.y..base.bounds.max.0.y);
        let is_dug = edits.cleared.count() > 0;
        let column = move |site: &Vertical| {
            let mut column: Column = source(site);
            column.ground = column.ground.clamp(layers.start.into(), layers.end.into());
            if is_dug {
                // Where the dig that holds the cell under a height ends.
                let floor = |height: f64| {
                    edits.cleared.floor_of_filled(
                        GridPoint(site.place.0.with_y(height - 0.5)).cell(),
                        level.saturating_sub(1),
                    )
                };
                let dug = std::iter::successors(floor(column.ground), |&y| {
                    floor(y.into()).filter(|_| y > layers.start)
                })
                .last();
                if let Some(y) = dug {
                    (column.ground, column.cover) = (y.max(layers.start).into(), MaterialId::ROCK);
                    column.sea = column.sea.filter(|&sea| floor(sea).is_none());
                }
            }
            column
        };
        Some((base.bounds, Box::new(column)))
    }
}
