//! The records that one save has to add.

use super::{Archive, Link, Record, Root};
use crate::brick::BrickRecord;
use crate::octree::{Identity, Node, Octree};
use foldhash::HashMap;
use std::sync::Arc;

/// The nodes of some trees that an archive does not hold yet. Finding them costs nothing for the rest.
pub struct Plan {
    archive: Arc<Archive>,
    first_id: u64,
    /// In the order of their ids.
    new_nodes: Vec<NewNode>,
    /// Of those and of their children. The nodes are held, since eviction would change their identities.
    ids: HashMap<Identity, (u64, Node)>,
}

struct NewNode {
    node: Node,
    level: u8,
    /// Of a branch, as they were when it was added. It may evict them to another archive meanwhile.
    children: Option<[Node; 8]>,
}

impl Plan {
    /// An empty one, which numbers its records from `first_id` on.
    pub fn new(archive: &Arc<Archive>, first_id: u64) -> Self {
        Self { archive: archive.clone(), first_id, new_nodes: Vec::new(), ids: HashMap::default() }
    }

    pub(crate) fn archive(&self) -> &Arc<Archive> {
        &self.archive
    }

    pub(crate) fn add_tree(&mut self, tree: &Octree) -> Root {
        self.add(tree.root(), tree.level());
        Root { link: self.link(tree.root(), tree.level()), level: tree.level() }
    }

    /// The first id that it has not used.
    pub fn next_id(&self) -> u64 {
        self.first_id + self.new_nodes.len() as u64
    }

    /// What to store, by rising id.
    pub fn records(&self) -> impl Iterator<Item = (u64, Record)> {
        let records = self.new_nodes.iter().map(|new| self.record(new));
        (self.first_id..).zip(records)
    }

    /// Tells the archive that the records are stored. With `may_evict`, their nodes can then leave memory.
    pub(crate) fn commit(self, may_evict: bool) {
        let Self { archive, first_id, new_nodes, ids } = self;
        for (id, NewNode { node, level, .. }) in (first_id..).zip(new_nodes) {
            let page = if let Node::Branch(branch) = &node { branch.page() } else { None };
            let is_evictable = may_evict
                && page.is_some_and(|page| page.set_location(archive.location(id, level)));
            archive.ids.lock().insert(id, level, &node, is_evictable);
        }
        drop(ids);
        archive.trim();
    }

    fn add(&mut self, node: &Node, level: u8) {
        if node.is_plain() || self.ids.contains_key(&node.identity()) {
            return;
        }
        let saved_id = self.archive.ids.lock().id(node);
        let id = saved_id.unwrap_or_else(|| self.add_new(node, level));
        self.ids.insert(node.identity(), (id, node.clone()));
    }

    fn add_new(&mut self, node: &Node, level: u8) -> u64 {
        let mut children = None;
        if let Node::Branch(branch) = node {
            let pinned = branch.children();
            let nodes: [Node; 8] = std::array::from_fn(|index| pinned.get(index).clone());
            nodes.iter().for_each(|child| self.add(child, level - 1));
            children = Some(nodes);
        }
        let id = self.next_id();
        self.new_nodes.push(NewNode { node: node.clone(), level, children });
        id
    }

    fn record(&self, new: &NewNode) -> Record {
        match (&new.node, &new.children) {
            (Node::Brick(brick), _) => Record::Brick(BrickRecord::of(brick)),
            (_, Some(children)) => Record::Branch(Box::new(
                children.each_ref().map(|child| self.link(child, new.level - 1)),
            )),
            _ => unreachable!("a plain node has no record"),
        }
    }

    fn link(&self, node: &Node, level: u8) -> Link {
        let id = || self.ids[&node.identity()].0;
        match node {
            Node::Inherit => Link::Inherit,
            Node::Uniform(material) => Link::Uniform(*material),
            Node::Brick(_) => Link::Brick { id: id() },
            Node::Branch(branch) => Link::Branch {
                id: id(),
                filled: branch.summary.filled,
                written: branch.summary.written,
                topmost: branch.summary.topmost,
                extent: node.extent(1 << level),
            },
        }
    }
}
