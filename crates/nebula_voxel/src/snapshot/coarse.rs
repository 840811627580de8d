//! Where a terrain's ground lies, as seen from afar.

use super::Snapshot;
use crate::{Column, GridPoint, MaterialId, RegionBounds, Relief, Vertical};

impl Snapshot {
    /// Boxes that between them hold every cell that is not air, and may hold more.
    pub fn extent(&self) -> impl Iterator<Item = RegionBounds> {
        let bottom = self.grid().layers().start;
        let core = RegionBounds::EVERYWHERE.with_layers(bottom - 1..bottom);
        let parts = [self.base().bounds, self.edits().extent(), core];
        self.grid().regions().filter_map(move |face| {
            let on_face = parts.iter().filter_map(|part| part.intersection(&face));
            on_face.reduce(|a, b| a.union(&b))
        })
    }

    /// The cells that the source fills, if it also gives their [relief](crate::Source::relief), and that
    /// relief as digs have left it. What edits have built is not in it.
    pub fn relief(&self, level: u8) -> Option<(RegionBounds, Relief<'_>)> {
        let mut source = self.base().relief(level)?;
        let bounds = self.base().bounds;
        let column = move |site: &Vertical| {
            let mut column = source(site);
            column.ground = column.ground.clamp(bounds.min.0.y.into(), bounds.max.0.y.into());
            if !self.edits().is_empty() {
                self.lower_into_holes(&mut column, site, level);
            }
            column
        };
        Some((bounds, Box::new(column)))
    }

    fn lower_into_holes(&self, column: &mut Column, site: &Vertical, level: u8) {
        let floor_of_hole_under = |height: f64| {
            let cell = GridPoint(site.place.0.with_y(height - 0.5)).cell();
            let is_solid = |id| self.materials().get(id).solid;
            self.edits().floor_of_hole(cell, level.saturating_sub(1), is_solid)
        };
        let Some(mut floor) = floor_of_hole_under(column.ground) else { return };
        let bottom = self.base().bounds.min.0.y;
        while floor > bottom
            && let Some(deeper) = floor_of_hole_under(floor.into())
        {
            floor = deeper;
        }
        column.ground = floor.max(bottom).into();
        column.cover = MaterialId::ROCK;
        column.sea = column.sea.filter(|&sea| floor_of_hole_under(sea).is_none());
    }
}

/// The part of some columns, of one of the grid's [regions](crate::Grid::regions), that holds all of
/// their surface, with some to spare. It is cheap to find, however wide they are.
pub fn surface_region(terrain: &Snapshot, columns: &RegionBounds) -> Option<RegionBounds> {
    let mut all = columns.with_layers(terrain.base().surface_layers(columns));
    // A dig that ends on their border bares a wall inside them.
    for near in terrain.grid().grown(columns, 1) {
        let edited = terrain.edits().rough_extent_in(&near);
        if !edited.is_empty() {
            all = all.union(&edited.grown(1));
        }
    }
    columns.with_layers(all.min.0.y..all.max.0.y).intersection(columns)
}
