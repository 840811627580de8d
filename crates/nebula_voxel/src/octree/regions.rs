//! Questions about a box of cells that open few nodes, however wide it is.

use super::node::{child_span, level_of};
use super::{Node, Octree};
use crate::{MaterialId, RegionBounds, brick};

/// How a tree covers a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coverage {
    /// No cell is written.
    Inherited,
    /// Every cell is written with this material.
    Uniform(MaterialId),
    /// Any cell that is written is air.
    Dug,
    Mixed,
}

impl Coverage {
    fn union(self, other: Self) -> Self {
        let adds_nothing = |coverage| {
            matches!(coverage, Self::Inherited | Self::Uniform(MaterialId::AIR) | Self::Dug)
        };
        if self == other {
            self
        } else if adds_nothing(self) && adds_nothing(other) {
            Self::Dug
        } else {
            Self::Mixed
        }
    }
}

impl Octree {
    /// It may say `Dug` or `Mixed` of a region that only comes near such cells.
    #[inline]
    pub fn coverage(&self, region: &RegionBounds) -> Coverage {
        let Some(part) = region.intersection(&self.span).filter(|_| !self.is_empty()) else {
            return Coverage::Inherited;
        };
        let inside = coverage(&self.root, &self.span, &part, part.size().max_element() / 2);
        if part == *region { inside } else { inside.union(Coverage::Inherited) }
    }

    /// A box around the written cells of `columns`, to within a small share of their width.
    pub fn rough_extent_in(&self, columns: &RegionBounds) -> RegionBounds {
        rough_extent(&self.root, &self.span, columns, columns.size().x / 8)
    }

    /// For centred trees: whether they share the node that holds `region`.
    pub fn is_same_in(&self, other: &Self, region: &RegionBounds) -> bool {
        let spread = (region.min.0 ^ (region.max.0 - 1)).as_uvec3().max_element();
        let level = (32 - spread.leading_zeros() as u8).max(brick::LEVEL);
        let node = |tree: &Self| match tree.span.intersection(region) {
            None => Some(Node::Inherit),
            Some(_) if level >= tree.level() => None,
            Some(_) => Some(tree.with_node(region.min, level, |node, _| node.clone())),
        };
        node(self).zip(node(other)).is_some_and(|(own, other)| own.is_same(&other))
    }

    /// At most `limit` boxes around the filled cells: one for each leaf, if there are few enough.
    pub fn boxes(&self, limit: usize) -> Vec<RegionBounds> {
        let mut nodes = vec![(self.root.clone(), self.span)];
        while nodes.iter().any(|(node, _)| matches!(node, Node::Branch(_))) {
            let mut finer = Vec::new();
            for (node, span) in &nodes {
                let Node::Branch(branch) = node else {
                    finer.push((node.clone(), *span));
                    continue;
                };
                for (index, child) in branch.children().iter().enumerate() {
                    if !matches!(child, Node::Inherit) {
                        finer.push((child.clone(), child_span(span, index)));
                    }
                }
            }
            if finer.len() > limit {
                break;
            }
            nodes = finer;
        }
        let boxes =
            nodes.iter().map(|(node, span)| node.extent(span.size().x).translated(span.min.0));
        boxes.filter(|cells| !cells.is_empty()).collect()
    }

    /// Brings the nodes in `region` into memory, for as long as `may_go_on` agrees to each.
    pub fn load(&self, region: &RegionBounds, may_go_on: &mut impl FnMut(&Node) -> bool) {
        load(&self.root, &self.span, region, may_go_on);
    }
}

/// Branches narrower than `finest` are not opened, which keeps the cost level however much of the tree
/// the region skirts.
fn coverage(node: &Node, span: &RegionBounds, region: &RegionBounds, finest: i32) -> Coverage {
    let at_worst =
        if node.filled_count(level_of(span)) == 0 { Coverage::Dug } else { Coverage::Mixed };
    let branch = match node {
        Node::Inherit => return Coverage::Inherited,
        Node::Uniform(material) => return Coverage::Uniform(*material),
        Node::Branch(branch) if span.size().x >= finest && !region.encloses(span) => branch,
        _ => return at_worst,
    };
    let children = branch.children();
    let mut all: Option<Coverage> = None;
    for index in 0..8 {
        let span = child_span(span, index);
        if span.intersection(region).is_some() {
            let part = coverage(children.get(index), &span, region, finest);
            all = Some(all.map_or(part, |all| all.union(part)));
            if all == Some(at_worst) {
                break;
            }
        }
    }
    all.unwrap_or(at_worst)
}

/// Nodes within `region` of `finest` cells or fewer count as all written.
fn rough_extent(
    node: &Node,
    span: &RegionBounds,
    region: &RegionBounds,
    finest: i32,
) -> RegionBounds {
    let Some(part) = span.intersection(region) else { return RegionBounds::EMPTY };
    match node {
        Node::Inherit => RegionBounds::EMPTY,
        Node::Branch(branch) if span.size().x > finest || part != *span => {
            let mut all = RegionBounds::EMPTY;
            for (index, child) in branch.children().iter().enumerate() {
                all = all.union(&rough_extent(child, &child_span(span, index), region, finest));
            }
            all
        }
        _ => part,
    }
}

fn load(
    node: &Node,
    span: &RegionBounds,
    region: &RegionBounds,
    may_go_on: &mut impl FnMut(&Node) -> bool,
) {
    if node.is_plain() || span.intersection(region).is_none() || !may_go_on(node) {
        return;
    }
    if let Node::Branch(branch) = node {
        for (index, child) in branch.children().iter().enumerate() {
            load(child, &child_span(span, index), region, may_go_on);
        }
    }
}
