//! Reads which cells are solid through the occupancy tree, with the edits laid over it.

use super::Snapshot;
use super::occupancy::{Occupancy, SourceCursor};
use crate::brick::Mask;
use crate::octree::Node;
use crate::{Cell, brick};

/// Reads one cell after another, each near the last.
pub(crate) struct OccupancyCursor<'a> {
    source: SourceCursor<'a>,
    /// `None` if it has no edits.
    edited: Option<&'a Snapshot>,
    /// A cell, and the level of an octant around it that no edit has written.
    unedited: Option<(Cell, u8)>,
}

impl<'a> OccupancyCursor<'a> {
    /// For a cell of the grid.
    #[inline(always)]
    pub fn at(&mut self, cell: Cell) -> Occupancy<'a> {
        match self.edited {
            None => self.source.at(cell),
            Some(terrain) => self.through_edits(terrain, cell),
        }
    }

    #[inline(never)]
    fn through_edits(&mut self, terrain: &Snapshot, cell: Cell) -> Occupancy<'a> {
        if let Some((known, level)) = self.unedited
            && known.0 >> level == cell.0 >> level
        {
            return self.source.at(cell).no_wider_than(level);
        }
        let edits = terrain.edits();
        edits.with_node(cell, brick::LEVEL, |node, level| {
            // The root itself is no octant, since it lies across the origin.
            let level = level - u8::from(level == edits.level() && edits.span().contains(cell));
            match *node {
                Node::Inherit => {
                    self.unedited = Some((cell, level));
                    self.source.at(cell).no_wider_than(level)
                }
                Node::Uniform(material) => Occupancy::Uniform {
                    is_solid: terrain.materials().get(material).is_block(),
                    level,
                },
                _ => Occupancy::Unknown,
            }
        })
    }
}

impl Snapshot {
    /// Lends a cursor for one query.
    #[inline]
    pub(crate) fn with_cursor<T>(&self, query: impl FnOnce(OccupancyCursor) -> T) -> T {
        let edited = (!self.edits().is_empty()).then_some(self);
        self.base().with_cursor(|source| query(OccupancyCursor { source, edited, unedited: None }))
    }

    /// Lends the solid cells of the brick around a cell of the grid.
    #[inline]
    pub(super) fn with_solid_mask<T>(&self, cell: Cell, read: impl FnOnce(&Mask) -> T) -> T {
        let base = self.base();
        let read_through_edits = |source: &Mask| {
            self.edits().with_leaf(cell, |leaf| match leaf {
                Node::Inherit => read(source),
                _ => read(&leaf.mask_over(source, &leaf.solid(&base.materials))),
            })
        };
        base.with_cursor(|mut cursor| {
            let generated;
            read_through_edits(match cursor.at(cell) {
                Occupancy::Uniform { is_solid: true, .. } => Mask::FULL,
                Occupancy::Uniform { is_solid: false, .. } => Mask::EMPTY,
                Occupancy::Brick(brick) => &brick.cells,
                Occupancy::Unknown => {
                    generated = base.brick(cell);
                    generated.solid()
                }
            })
        })
    }
}
