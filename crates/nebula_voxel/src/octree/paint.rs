//! Sets the cells of a shape in an octree.

use super::node::{Identity, Node, child_span, is_brick};
use crate::brick::Mask;
use crate::{Cell, RegionBounds};
use foldhash::HashMap;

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
pub(super) fn paint(node: &Node, span: &RegionBounds, stencil: &impl Stencil, fill: &Node) -> Node {
    Painter { stencil, fill, done: HashMap::default() }.node(node, span)
}

struct Painter<'a, S> {
    stencil: &'a S,
    fill: &'a Node,
    /// A box cuts the nodes along each of its sides alike, so equal nodes are painted once and
    /// then shared. The key is the node, its width, and the part of it that is painted. The value
    /// is the node, held so that its identity stays valid, and the result.
    done: HashMap<(Identity, i32, RegionBounds), (Node, Node)>,
}

impl<S: Stencil> Painter<'_, S> {
    fn node(&mut self, node: &Node, span: &RegionBounds) -> Node {
        let Some(part) = span.intersection(&self.stencil.bounds()) else { return node.clone() };
        if node.is_same(self.fill) {
            return node.clone();
        }
        match self.stencil.covers(&part) {
            Some(false) => return node.clone(),
            Some(true) if part == *span => return self.fill.clone(),
            _ => {}
        }
        let key = (node.identity(), span.size().x, part.translated(-span.min.0));
        if let Some((_, painted)) = self.done.get(&key) {
            return painted.clone();
        }
        let painted = if is_brick(span) {
            let mut chosen = Mask::EMPTY.clone();
            self.choose(&mut chosen, &part);
            node.painted(&chosen, self.fill)
        } else {
            let children = node.children();
            let child = |index| self.node(children.get(index), &child_span(span, index));
            Node::branch(span, std::array::from_fn(child))
        };
        if S::IS_BOX {
            self.done.insert(key, (node.clone(), painted.clone()));
        }
        painted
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
