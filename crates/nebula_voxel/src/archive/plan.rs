//! The records that one save has to add.

use super::{Archive, Link, Record, Root};
use crate::cube::{Identity, Node};
use crate::{Cube, Error, Snapshot};
use foldhash::HashMap;
use std::sync::Arc;

/// The nodes of some cubes that an archive does not hold yet. Finding them costs nothing for the rest.
pub struct Plan {
    archive: Arc<Archive>,
    first_id: u64,
    /// In the order of their ids, each with its level.
    nodes: Vec<(Node, u8)>,
    ids: HashMap<Identity, u64>,
}

impl Plan {
    pub(super) fn new(archive: Arc<Archive>, first_id: u64) -> Self {
        Self { archive, first_id, nodes: Vec::new(), ids: HashMap::default() }
    }

    /// Adds a cube.
    pub fn add_cube(&mut self, cube: &Cube) -> Root {
        let (node, level) = cube.root();
        self.add(node, level);
        Root::of(cube, self.link(node, level))
    }

    /// Adds a terrain's edits. Call it after its source is added.
    ///
    /// # Errors
    /// If the terrain came from another archive and not all of it could be read, since a copy would
    /// pass that damage off as ground.
    pub fn add_edits(&mut self, terrain: &Snapshot) -> Result<[Root; 2], Error> {
        let (edits, archive) = terrain.edits();
        let roots = [&edits.built, &edits.cleared].map(|cube| self.add_cube(cube));
        let other = archive.filter(|archive| !Arc::ptr_eq(archive, &self.archive));
        other.and_then(|archive| archive.failure_since(&mut 0)).map_or(Ok(roots), Err)
    }

    /// The first id that it has not used.
    pub fn next_id(&self) -> u64 {
        self.first_id + self.nodes.len() as u64
    }

    /// What to store, by rising id.
    pub fn records(&self) -> impl Iterator<Item = (u64, Record)> {
        (self.first_id..).zip(self.nodes.iter().map(|(node, level)| match node {
            Node::Branch(_) => Record::Branch(Box::new(std::array::from_fn(|index| {
                self.link(node.child(index), level - 1)
            }))),
            _ => Record::Brick(Box::new(node.unpack())),
        }))
    }

    /// Tells the archive that the records are stored.
    pub fn commit(self) {
        for (id, (node, level)) in (self.first_id..).zip(&self.nodes) {
            self.archive.known.lock().insert(id, *level, node);
        }
    }

    fn id(&self, node: &Node) -> Option<u64> {
        self.ids.get(&node.identity()).copied().or_else(|| self.archive.known.lock().id(node))
    }

    fn add(&mut self, node: &Node, level: u8) {
        if matches!(node, Node::Uniform(_)) || self.id(node).is_some() {
            return;
        }
        if let Node::Branch(branch) = node {
            branch.children().iter().for_each(|child| self.add(child, level - 1));
        }
        self.ids.insert(node.identity(), self.next_id());
        self.nodes.push((node.clone(), level));
    }

    fn link(&self, node: &Node, level: u8) -> Link {
        let id = || self.id(node).expect("a node is added before its parent is stored");
        match node {
            Node::Uniform(material) => Link::Uniform(*material),
            Node::Brick(_) => Link::Brick { id: id() },
            Node::Branch(branch) => Link::Branch {
                id: id(),
                count: branch.count,
                topmost: branch.topmost,
                extent: node.extent(1 << level),
            },
        }
    }
}
