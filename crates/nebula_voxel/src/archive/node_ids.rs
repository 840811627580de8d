//! Which nodes in memory are which records, and how much memory they take.

use crate::brick::Brick;
use crate::octree::{Branch, Identity, Node};
use foldhash::HashMap;
use std::sync::{Arc, Weak};

/// A node's share of the two maps, which are between a quarter and seven eighths full, and of the
/// allocator's overhead.
const BOOKKEEPING_BYTES: usize = 256;

/// Does not keep a node alive, but keeps any other from taking its address.
#[derive(Clone)]
enum WeakNode {
    Brick(Weak<Brick>),
    Branch(Weak<Branch>),
}

impl WeakNode {
    fn upgrade(&self) -> Option<Node> {
        match self {
            Self::Brick(brick) => brick.upgrade().map(Node::Brick),
            Self::Branch(branch) => branch.upgrade().map(Node::Branch),
        }
    }

    fn is_alive(&self) -> bool {
        match self {
            Self::Brick(brick) => brick.strong_count() > 0,
            Self::Branch(branch) => branch.strong_count() > 0,
        }
    }
}

struct Entry {
    id: u64,
    node: WeakNode,
    bytes: usize,
    /// Whether it is a page that reloads from this archive.
    is_evictable: bool,
}

#[derive(Default)]
pub(super) struct NodeIds {
    /// By id and level. A record is one node for as long as that lives, however many parents it has and
    /// however often they are evicted.
    nodes: HashMap<(u64, u8), WeakNode>,
    entries: HashMap<Identity, Entry>,
    /// Of all entries, whether their nodes live or not.
    bytes: usize,
}

impl NodeIds {
    pub fn node(&self, id: u64, level: u8) -> Option<Node> {
        self.nodes.get(&(id, level))?.upgrade()
    }

    pub fn id(&self, node: &Node) -> Option<u64> {
        self.entries.get(&node.identity()).map(|entry| entry.id)
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn insert(&mut self, id: u64, level: u8, node: &Node, is_evictable: bool) {
        let weak = match node {
            Node::Inherit | Node::Uniform(_) => return,
            Node::Brick(brick) => WeakNode::Brick(Arc::downgrade(brick)),
            Node::Branch(branch) => WeakNode::Branch(Arc::downgrade(branch)),
        };
        let bytes = node.own_bytes() + BOOKKEEPING_BYTES;
        self.bytes += bytes;
        self.nodes.insert((id, level), weak.clone());
        self.entries.insert(node.identity(), Entry { id, node: weak, bytes, is_evictable });
    }

    /// Forgets the nodes that are gone.
    pub fn prune(&mut self) {
        self.nodes.retain(|_, node| node.is_alive());
        self.entries.retain(|_, entry| entry.node.is_alive());
        self.bytes = self.entries.values().map(|entry| entry.bytes).sum();
    }

    /// Gives back the room that a large save took.
    pub fn shrink(&mut self) {
        self.nodes.shrink_to(2 * self.nodes.len());
        self.entries.shrink_to(2 * self.entries.len());
    }

    /// The id of each node, and whether it is a branch.
    pub fn records(&self) -> impl Iterator<Item = (u64, bool)> {
        self.entries.values().map(|entry| (entry.id, matches!(entry.node, WeakNode::Branch(_))))
    }

    /// The pages that could be evicted now.
    pub fn loaded_pages(&self) -> Vec<Arc<Branch>> {
        let pages = self.entries.values().filter(|entry| entry.is_evictable);
        pages.filter_map(Entry::branch).filter(|branch| branch.is_loaded()).collect()
    }

    /// Leaves out the pages that reload from another archive, which may evict them again at any time.
    pub fn unloaded_branches(&self) -> Vec<Arc<Branch>> {
        let branches = self.entries.values().filter_map(|entry| {
            entry.branch().filter(|branch| entry.is_evictable || branch.page().is_none())
        });
        branches.filter(|branch| !branch.is_loaded()).collect()
    }
}

impl Entry {
    fn branch(&self) -> Option<Arc<Branch>> {
        if let WeakNode::Branch(branch) = &self.node { branch.upgrade() } else { None }
    }
}
