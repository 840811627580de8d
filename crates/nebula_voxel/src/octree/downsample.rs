//! A tree at a coarser resolution.

use super::node::{child_span, level_of};
use super::{Node, Octree, Summary};
use crate::brick::{self, Brick, Mask};
use crate::{BrickCells, Cell, MaterialId, RegionBounds};

impl Summary {
    fn of(node: &Node, level: u8) -> Self {
        Self {
            filled: node.filled_count(level),
            written: node.written_count(level),
            topmost: node.topmost(),
        }
    }

    /// Of some cells of a leaf.
    fn of_part(leaf: &Node, part: &RegionBounds) -> Self {
        let filled = leaf.filled().count_in(part);
        let mut topmost = MaterialId::AIR;
        if filled > 0 {
            let last = part.cells().filter(|&cell| leaf.filled().get(cell)).last();
            topmost = last.map_or(topmost, |cell| leaf.get(cell));
        }
        Self { filled: filled.into(), written: leaf.written().count_in(part).into(), topmost }
    }

    /// What an octant of `level` is written with, as one cell. It is filled if it has enough for a sheet
    /// across half of it, so that floors and walls show from afar. It is air if half of it is dug.
    fn as_one_cell(&self, level: u8) -> Option<MaterialId> {
        if 2 * self.filled >= 1 << (2 * level) {
            Some(self.topmost)
        } else {
            is_half_of_octant(self.written, level).then_some(MaterialId::AIR)
        }
    }
}

fn is_half_of_octant(cells: u128, level: u8) -> bool {
    2 * cells >= 1 << (3 * level)
}

impl Octree {
    /// The leaf around `cell` whose cells are 2^`level` wide.
    pub fn downsampled(&self, cell: Cell, level: u8) -> Node {
        if level == 0 {
            return self.leaf(cell);
        }
        let place = RegionBounds::octant(cell, level + brick::LEVEL);
        if self.coverage(&place) == super::Coverage::Inherited {
            return Node::Inherit;
        }
        let cells = BrickCells::filled(MaterialId::AIR);
        let mut coarse = CoarseBrick { place, level, cells, written: Mask::EMPTY.clone() };
        coarse.add(&self.root, &self.span);
        Node::of_brick(Brick::pack(&coarse.cells).with_written(coarse.written))
    }

    /// Gives the cell in the middle of each octant of `level` in `region`, with its leaf, if it is written.
    pub fn visit_middles(
        &self,
        region: &RegionBounds,
        level: u8,
        visit: &mut impl FnMut(Cell, &Node),
    ) {
        visit_middles(&self.root, &self.span, region, level, visit);
    }

    /// For a centred tree. If half of the octant of `level` around `cell` is written with what is not
    /// solid: its lowest layer, or that of a larger octant that is uniform.
    pub fn floor_of_hole(
        &self,
        cell: Cell,
        level: u8,
        is_solid: impl Fn(MaterialId) -> bool,
    ) -> Option<i32> {
        let widest = self.level() - 1;
        self.with_node(cell, level.clamp(brick::LEVEL, widest), |node, node_level| {
            let node_level = node_level.min(widest);
            let summary = match node {
                Node::Brick(_) if level < brick::LEVEL => {
                    Summary::of_part(node, &RegionBounds::octant(cell, level))
                }
                _ => Summary::of(node, node_level.min(level)),
            };
            let solid = if is_solid(summary.topmost) { summary.filled } else { 0 };
            let hole_level = if node.is_plain() { node_level.max(level) } else { level };
            let is_hole = is_half_of_octant(summary.written.saturating_sub(solid), level);
            is_hole.then_some(cell.0.y >> hole_level << hole_level)
        })
    }
}

fn visit_middles(
    node: &Node,
    span: &RegionBounds,
    place: &RegionBounds,
    level: u8,
    visit: &mut impl FnMut(Cell, &Node),
) {
    let Some(part) = span.intersection(place) else { return };
    let half = BrickCells::middle(0, level);
    let [first, end] = [part.min, part.max].map(|corner| ((corner.0 - half - 1) >> level) + 1);
    let coarse = RegionBounds::new(first, end);
    match node {
        Node::Inherit => {}
        _ if coarse.is_empty() => {}
        Node::Branch(branch) => {
            for (index, child) in branch.children().iter().enumerate() {
                visit_middles(child, &child_span(span, index), place, level, visit);
            }
        }
        leaf => {
            let middles = coarse.cells().map(|cell| Cell((cell.0 << level) + half));
            middles
                .filter(|&middle| leaf.written().get(middle))
                .for_each(|middle| visit(middle, leaf));
        }
    }
}

struct CoarseBrick {
    /// In true cells.
    place: RegionBounds,
    level: u8,
    cells: BrickCells,
    written: Mask,
}

impl CoarseBrick {
    fn add(&mut self, node: &Node, span: &RegionBounds) {
        let Some(part) = span.intersection(&self.place) else { return };
        let first = span.min.0 >> self.level;
        let is_one_cell = first == (span.max.0 - 1) >> self.level;
        let is_aligned = first << self.level == span.min.0;
        match node {
            Node::Inherit => {}
            _ if is_one_cell => self.set(span.min, Summary::of(node, level_of(span))),
            Node::Uniform(_) if is_aligned => {
                for octant in part.octants(self.level) {
                    self.set(octant.min, Summary::of(node, self.level));
                }
            }
            Node::Brick(_) => {
                for octant in part.octants(self.level) {
                    self.set(octant.min, Summary::of_part(node, &octant));
                }
            }
            _ => {
                for (index, child) in node.children().iter().enumerate() {
                    self.add(child, &child_span(span, index));
                }
            }
        }
    }

    /// Sets the coarse cell that holds a true one.
    #[inline]
    fn set(&mut self, cell: Cell, summary: Summary) {
        if let Some(material) = summary.as_one_cell(self.level) {
            let coarse = Cell(cell.0 >> self.level);
            self.cells[coarse] = material;
            self.written.set(coarse);
        }
    }
}
