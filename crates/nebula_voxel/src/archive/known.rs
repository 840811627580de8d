//! Which nodes in memory are which records.

use crate::brick::Brick;
use crate::cube::{Branch, Identity, Node};
use foldhash::HashMap;
use std::sync::{Arc, Weak};

/// Does not keep a node alive, but keeps any other from taking its address.
#[derive(Clone)]
enum Held {
    Brick(Weak<Brick>),
    Branch(Weak<Branch>),
}

impl Held {
    fn node(&self) -> Option<Node> {
        match self {
            Self::Brick(brick) => brick.upgrade().map(Node::Brick),
            Self::Branch(branch) => branch.upgrade().map(Node::Branch),
        }
    }
}

#[derive(Default)]
pub(super) struct Known {
    /// By id and level. A record that many parents share is read once.
    nodes: HashMap<(u64, u8), Held>,
    ids: HashMap<Identity, (u64, Held)>,
}

impl Known {
    pub fn node(&self, id: u64, level: u8) -> Option<Node> {
        self.nodes.get(&(id, level))?.node()
    }

    pub fn id(&self, node: &Node) -> Option<u64> {
        self.ids.get(&node.identity()).map(|&(id, _)| id)
    }

    pub fn insert(&mut self, id: u64, level: u8, node: &Node) {
        let held = match node {
            Node::Uniform(_) => return,
            Node::Brick(brick) => Held::Brick(Arc::downgrade(brick)),
            Node::Branch(branch) => Held::Branch(Arc::downgrade(branch)),
        };
        self.nodes.insert((id, level), held.clone());
        self.ids.insert(node.identity(), (id, held));
    }

    /// Forgets the nodes that are gone. Returns the ids of the rest, and whether each is a branch.
    pub fn living(&mut self) -> Vec<(u64, bool)> {
        self.nodes.retain(|_, held| held.node().is_some());
        self.ids.retain(|_, (_, held)| held.node().is_some());
        self.ids.values().map(|(id, held)| (*id, matches!(held, Held::Branch(_)))).collect()
    }
}
