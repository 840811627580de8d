//! Sets the cells of a shape in an octree.

use super::node::{Identity, Node, child_span, is_brick};
use crate::brick::Mask;
use crate::{BrickCells, Cell, RegionBounds};
use foldhash::HashMap;

/// A box up to this many cells wide cuts no two bricks alike, so there is nothing to remember.
const WIDEST_UNSHARED: i32 = BrickCells::SIDE;

/// A set of cells to paint.
pub(crate) trait Stencil {
    /// Whether the set is all of its [bounds](Self::bounds).
    const IS_BOX: bool;

    /// A box around the set.
    fn bounds(&self) -> RegionBounds;

    /// Whether the cells of `region`, which is inside the bounds, are all in the set or all out
    /// of it. `None` means that it may be some of each.
    fn covers(&self, region: &RegionBounds) -> Option<bool>;

    /// Whether a cell inside the bounds is in the set.
    fn contains(&self, _: Cell) -> bool {
        true
    }

    /// Up to this many cells are quicker to test one by one than by halves.
    fn batch(&self) -> i32 {
        1
    }
}

impl Stencil for RegionBounds {
    const IS_BOX: bool = true;

    fn bounds(&self) -> RegionBounds {
        *self
    }

    fn covers(&self, _: &RegionBounds) -> Option<bool> {
        Some(true)
    }
}

/// `fill` is uniform, or else inherits, which erases.
pub(super) fn paint<S: Stencil>(
    node: &Node,
    span: &RegionBounds,
    stencil: &S,
    fill: &Node,
) -> Node {
    let bounds = stencil.bounds();
    let is_wide = bounds.max.0.saturating_sub(bounds.min.0).max_element() > WIDEST_UNSHARED;
    let done = (S::IS_BOX && is_wide).then(HashMap::default);
    Painter { stencil, bounds, fill, done }.node(node, span)
}

/// A node, its width, and the part of it that is painted.
type Cut = (Identity, i32, RegionBounds);

struct Painter<'a, S> {
    stencil: &'a S,
    bounds: RegionBounds,
    fill: &'a Node,
    /// A box cuts the nodes along each of its sides alike, so equal nodes are painted once and
    /// then shared. The value is the node, held so that its identity stays valid, and the result.
    done: Option<HashMap<Cut, (Node, Node)>>,
}

impl<S: Stencil> Painter<'_, S> {
    /// Most children of a branch lie outside the stencil, so that test is inlined.
    #[inline(always)]
    fn node(&mut self, node: &Node, span: &RegionBounds) -> Node {
        match span.intersection(&self.bounds) {
            Some(part) if !node.is_same(self.fill) => self.part(node, span, &part),
            _ => node.clone(),
        }
    }

    fn part(&mut self, node: &Node, span: &RegionBounds, part: &RegionBounds) -> Node {
        match self.stencil.covers(part) {
            Some(false) => return node.clone(),
            Some(true) if part == span => return self.fill.clone(),
            _ => {}
        }
        let cut = || (node.identity(), span.size().x, part.translated(-span.min.0));
        if let Some((_, painted)) = self.done.as_ref().and_then(|done| done.get(&cut())) {
            return painted.clone();
        }
        let painted = if is_brick(span) {
            self.leaf(node, part)
        } else {
            let children = node.children();
            let child = |index| self.node(children.get(index), &child_span(span, index));
            Node::branch(span, std::array::from_fn(child))
        };
        if let Some(done) = &mut self.done {
            done.insert(cut(), (node.clone(), painted.clone()));
        }
        painted
    }

    /// Kept out of line so that its masks are not in every frame of the recursion.
    #[inline(never)]
    fn leaf(&self, leaf: &Node, part: &RegionBounds) -> Node {
        let mut chosen = Mask::EMPTY.clone();
        self.choose(&mut chosen, part);
        leaf.painted(&chosen, self.fill)
    }

    fn choose(&self, chosen: &mut Mask, part: &RegionBounds) {
        match self.stencil.covers(part) {
            Some(true) => chosen.add(part, |_| true),
            Some(false) => {}
            None if part.size().element_product() <= self.stencil.batch() => {
                chosen.add(part, |cell| self.stencil.contains(cell))
            }
            None => part.split().iter().for_each(|half| self.choose(chosen, half)),
        }
    }
}
