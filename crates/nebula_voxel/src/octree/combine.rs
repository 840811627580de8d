//! Makes one centred tree of two. The cost follows the nodes that they do not share.

use super::{Identity, Node, Octree};
use crate::{MaterialId, RegionBounds, brick};
use foldhash::HashMap;

/// What fills the cells of a tree that only marks a set of them.
const MARK: Node = Node::Uniform(MaterialId::ROCK);

#[derive(Clone, Copy)]
enum Operation {
    Overlay,
    Without,
    Within,
    Differences,
}

impl Octree {
    /// With `above` laid over it.
    pub fn overlaid(&self, above: &Self) -> Self {
        self.combine(above, Operation::Overlay)
    }

    /// With none of the cells that `marks` writes.
    pub fn without(&self, marks: &Self) -> Self {
        self.combine(marks, Operation::Without)
    }

    /// With only the cells that `marks` writes.
    pub fn within(&self, marks: &Self) -> Self {
        self.combine(marks, Operation::Within)
    }

    /// Fills the cells that only one of two trees writes, or that they write differently.
    pub fn differences(&self, other: &Self) -> Self {
        self.combine(other, Operation::Differences)
    }

    /// With only the cells of `region`.
    pub fn cropped(&self, region: &RegionBounds) -> Self {
        let mut marks = Self::new(Node::Inherit, self.span);
        marks.paint(region, &MARK);
        self.within(&marks)
    }

    fn combine(&self, other: &Self, operation: Operation) -> Self {
        let span = self.span.union(&other.span);
        let [first, second] = [self, other].map(|tree| {
            let mut tree = tree.clone();
            tree.grow_around(&span);
            tree
        });
        let mut combiner = Combiner { operation, done: HashMap::default() };
        Self::new(combiner.nodes(&first.root, &second.root, first.level()), span)
    }
}

impl Operation {
    /// The result, if it can be told without looking inside the nodes.
    fn shortcut(self, first: &Node, second: &Node) -> Option<Node> {
        use Node::{Inherit, Uniform};
        let is_same = first.is_same(second);
        match (self, first, second) {
            (Self::Overlay | Self::Without, _, Inherit) => Some(first.clone()),
            (Self::Overlay, Inherit, _) | (Self::Overlay, _, Uniform(_)) => Some(second.clone()),
            (Self::Without, Inherit, _) | (Self::Without, _, Uniform(_)) => Some(Inherit),
            (Self::Within, Inherit, _) | (Self::Within, _, Inherit) => Some(Inherit),
            (Self::Within, _, Uniform(_)) => Some(first.clone()),
            (Self::Overlay | Self::Within, ..) if is_same => Some(first.clone()),
            (Self::Without | Self::Differences, ..) if is_same => Some(Inherit),
            (Self::Differences, ..) if first.is_plain() && second.is_plain() => Some(MARK),
            _ => None,
        }
    }

    fn leaves(self, first: &Node, second: &Node) -> Node {
        match self {
            Self::Overlay => first.overlaid(second),
            Self::Without => first.restricted(&second.written().inverted()),
            Self::Within => first.restricted(second.written()),
            Self::Differences => MARK.restricted(&first.differences(second)),
        }
    }
}

struct Combiner {
    operation: Operation,
    /// A wide box is a few nodes with many parents each, so each pair is combined once. The value is
    /// the pair, held so that its identities stay valid, and the result.
    done: HashMap<[Identity; 2], ([Node; 2], Node)>,
}

impl Combiner {
    fn nodes(&mut self, first: &Node, second: &Node, level: u8) -> Node {
        if let Some(result) = self.operation.shortcut(first, second) {
            return result;
        }
        let key = [first.identity(), second.identity()];
        if let Some((_, result)) = self.done.get(&key) {
            return result.clone();
        }
        let result = if level == brick::LEVEL {
            self.operation.leaves(first, second)
        } else {
            self.branches(first, second, level)
        };
        self.done.insert(key, ([first.clone(), second.clone()], result.clone()));
        result
    }

    fn branches(&mut self, first: &Node, second: &Node, level: u8) -> Node {
        let firsts = first.children();
        let seconds = second.children();
        let children: [Node; 8] = std::array::from_fn(|index| {
            self.nodes(firsts.get(index), seconds.get(index), level - 1)
        });
        let is_unchanged = children.iter().zip(firsts.iter()).all(|(new, old)| new.is_same(old));
        if is_unchanged { first.clone() } else { Node::branch_at(level, children) }
    }
}
