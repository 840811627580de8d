//! A cube at a coarser resolution.

use super::{Cube, Node};
use crate::{BrickCells, Cell, MaterialId, RegionBounds, brick};

impl Cube {
    /// The brick from `min` on whose cells are 2^`level` wide. A cell is filled if it has enough for a
    /// sheet across half of it, so that floors and walls show from afar; or with `mostly`, only if half
    /// of it is filled.
    pub(crate) fn summary(&self, min: Cell, level: u8, mostly: bool) -> BrickCells {
        let mut cells = BrickCells::filled(MaterialId::AIR);
        let mut pending = vec![RegionBounds::octant(min, level + brick::LEVEL)];
        while let Some(part) = pending.pop() {
            let offsets =
                RegionBounds::new((part.min.0 - min.0) >> level, (part.max.0 - min.0) >> level);
            match (self.uniform_in(&part), part.split_at_multiples(1 << level)) {
                (Some(MaterialId::AIR), _) => {}
                (Some(material), _) => offsets.cells().for_each(|offset| cells[offset] = material),
                (None, Some(halves)) if part.size().max_element() > BrickCells::SIDE => {
                    pending.extend(halves)
                }
                (None, _) => offsets.cells().for_each(|offset| {
                    cells[offset] = self.as_one(min + (offset.0 << level), level, mostly)
                }),
            }
        }
        cells
    }

    /// What the octant of `level` around `cell` looks like as one cell.
    fn as_one(&self, cell: Cell, level: u8, mostly: bool) -> MaterialId {
        let octant = RegionBounds::octant(cell, level);
        let Some(inside) = octant.intersection(&self.bounds) else { return self.get(cell) };
        let (count, topmost) = if level < brick::LEVEL {
            let leaf = self.leaf(inside.min);
            let filled = inside.cells().filter(|&cell| leaf.filled().get(cell));
            let (count, last) = filled.fold((0, None), |(count, _), cell| (count + 1, Some(cell)));
            (count, last.map_or(MaterialId::AIR, |cell| leaf.get(cell)))
        } else {
            // A centred cube may be smaller than the octant, of which it then has one corner.
            let level = level
                .min(inside.size().x.cast_unsigned().next_power_of_two().ilog2() as u8)
                .max(brick::LEVEL);
            let node = self.descend(inside.min, level).0;
            (node.count(&RegionBounds::octant(inside.min, level)), node.topmost())
        };
        match 1 << (u32::from(level) * if mostly { 3 } else { 2 }) {
            whole if 2 * count >= whole => topmost,
            _ if inside == octant => MaterialId::AIR,
            _ => self.border(octant.min.0.y.midpoint(octant.max.0.y)),
        }
    }

    /// If the octant of `level` around `cell` is mostly filled: its lowest layer, or that of a larger one
    /// that is all filled.
    pub(crate) fn floor_of_filled(&self, cell: Cell, level: u8) -> Option<i32> {
        (self.as_one(cell, level, true) != MaterialId::AIR).then(|| {
            match self.span.contains(cell).then(|| self.descend(cell, level.max(brick::LEVEL))) {
                Some((Node::Uniform(_), at)) if 1 << at < self.span.size().x => {
                    cell.0.y >> at << at
                }
                _ => cell.0.y >> level << level,
            }
        })
    }
}
