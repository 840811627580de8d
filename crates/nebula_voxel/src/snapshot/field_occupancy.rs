//! The cells in which a ray has to look for smooth ground, or may meet a block.

use super::occupancy::{Occupancy, OccupancyTree, Solids, SourceCursor};
use super::shell::{PADDED, Shell};
use super::{Snapshot, SolidBrick};
use crate::brick;
use crate::content::Content;
use crate::octree::{Coverage, Octree};
use crate::{BrickCells, Cell, Density, Face, Layer, RegionBounds, Revision, spline};
use glam::IVec3;

/// The source of a terrain, with none of its edits.
struct Unedited<'a>(&'a Snapshot);

impl Unedited<'_> {
    fn snapshot(&self) -> Snapshot {
        Snapshot::new(self.0.base().clone(), Octree::centered(), Revision::default())
    }
}

impl Solids for Unedited<'_> {
    fn is_octant_solid(&self, cell: Cell, level: u8) -> Option<bool> {
        let source = self.snapshot();
        let Some(cells) =
            source.grid().region_of(cell).intersection(&RegionBounds::octant(cell, level))
        else {
            return Some(false);
        };
        let has_no_blocks = || matches!(source.classify(&cells, Layer::All), Content::Open(_));
        source.is_field_inside(&cells).filter(|&is_inside| is_inside || has_no_blocks())
    }

    fn solid_brick(&self, cell: Cell) -> SolidBrick {
        let (source, place) = (self.snapshot(), RegionBounds::octant(cell, brick::LEVEL));
        let padded = place.grown(1);
        let mut samples = [Density::EMPTY; PADDED * PADDED * PADDED];
        let has_blocks = source.read_field(&padded, 0, &mut samples);
        let mut mask = source.base().brick(cell).solid().clone();
        let (rows, _) = samples.as_chunks::<PADDED>();
        let signs = Vec::from_iter(rows.iter().map(|row| {
            row.iter().rev().fold(0, |bits, sample| bits << 1 | u32::from(sample.is_inside()))
        }));
        for first in place.side(Face::NegX).cells() {
            let offset = (first.0 - place.min.0).as_usizevec3();
            let row = |y: usize, z: usize| (offset.y + y) * PADDED + offset.z + z;
            let near = (0..9).fold(0, |near, index| near | signs[row(index / 3, index % 3)]);
            if near != 0 {
                mask.add(
                    &RegionBounds::new(first.0, first.0 + IVec3::new(BrickCells::SIDE, 1, 1)),
                    |cell| {
                        let x = (cell.0.x - first.0.x) as usize;
                        signs[row(1, 1)] >> x & 2 != 0
                            || near >> x & 7 != 0
                                && spline::may_be_inside(|y, z| &rows[row(y, z)][x..])
                    },
                );
            }
        }
        if source.grid().is_on_seam(&place) {
            // There the field is blended with the next face's.
            mask.add(&place, |cell| source.grid().is_on_seam(&RegionBounds::from_cell(cell)));
        }
        let mut brick = SolidBrick::with_floors(mask);
        brick.shell = Shell::new(&samples, has_blocks);
        brick
    }
}

/// Reads one cell after another, each near the last. A cell is "solid" here if anything may reach into it.
pub(crate) struct FieldCursor<'a> {
    source: SourceCursor<'a, Unedited<'a>>,
    /// `None` if it has no edits.
    edited: Option<&'a Snapshot>,
    /// A cell, and the level of an octant around it that no edit reaches.
    unedited: Option<(Cell, u8)>,
}

impl<'a> FieldCursor<'a> {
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
        let (grid, edits) = (terrain.grid(), terrain.edits());
        let widest = edits.with_node(
            cell,
            brick::LEVEL,
            |node, level| if node.is_plain() { level } else { 0 },
        );
        // Edits in the next octant reach into this one, so a smaller one may have to do.
        for level in (brick::LEVEL..=widest.min(24)).rev() {
            let Some(cells) = grid.region_of(cell).intersection(&RegionBounds::octant(cell, level))
            else {
                break;
            };
            let around = grid.reach_of_field(&cells).map(|cells| edits.coverage(&cells));
            match around.reduce(|a, b| if a == b { a } else { Coverage::Mixed }) {
                Some(Coverage::Inherited) => {
                    self.unedited = Some((cell, level));
                    return self.source.at(cell).no_wider_than(level);
                }
                Some(Coverage::Uniform(id)) => {
                    return Occupancy::Uniform {
                        is_solid: terrain.materials().get(id).solid,
                        level,
                    };
                }
                _ => {}
            }
        }
        Occupancy::Unknown
    }
}

impl Snapshot {
    /// Lends a cursor for one query, if the terrain has a smooth material.
    #[inline]
    pub(crate) fn with_field_cursor<T>(&self, query: impl FnOnce(FieldCursor) -> T) -> Option<T> {
        let edited = (!self.edits().is_empty()).then_some(self);
        let unedited = Unedited(self);
        Some(OccupancyTree::lend(self.base().field_occupancy()?, |tree| {
            query(FieldCursor {
                source: SourceCursor::new(&unedited, tree),
                edited,
                unedited: None,
            })
        }))
    }
}
