//! A whole tree as bytes, and as a hash. Both are the same on every platform.

use super::{Identity, Node, Octree};
use crate::brick::{self, BrickRecord};
use crate::{MaterialId, RegionBounds};
use foldhash::HashMap;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use twox_hash::XxHash64;

/// The first byte of the encoding.
const VERSION: u8 = 1;

/// LZ4 packs no tighter than this, so a greater claim is refused before any memory is taken for it.
const MAX_RATIO: usize = 255;

/// A tree's nodes, each once and after its children.
#[derive(Serialize, Deserialize)]
pub(crate) struct TreeRecord {
    nodes: Vec<NodeRecord>,
    root: Child,
    /// Of the root.
    pub level: u8,
}

#[derive(Serialize, Deserialize)]
enum NodeRecord {
    Brick(BrickRecord),
    Branch { level: u8, children: [Child; 8] },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Child {
    Inherit,
    Uniform(MaterialId),
    /// An index into the nodes.
    Node(usize),
}

impl TreeRecord {
    pub fn of(tree: &Octree) -> Self {
        let mut record = Self { nodes: Vec::new(), root: Child::Inherit, level: tree.level() };
        record.root = record.add(&tree.root, tree.level(), &mut HashMap::default());
        record
    }

    /// `added` holds each node, so that its identity stays valid.
    fn add(
        &mut self,
        node: &Node,
        level: u8,
        added: &mut HashMap<Identity, (Node, Child)>,
    ) -> Child {
        if let Some((_, child)) = added.get(&node.identity()) {
            return *child;
        }
        let record = match node {
            Node::Inherit => return Child::Inherit,
            Node::Uniform(material) => return Child::Uniform(*material),
            Node::Brick(brick) => NodeRecord::Brick(BrickRecord::of(brick)),
            Node::Branch(branch) => {
                let nodes = branch.children();
                let children =
                    std::array::from_fn(|index| self.add(nodes.get(index), level - 1, added));
                NodeRecord::Branch { level, children }
            }
        };
        let child = Child::Node(self.nodes.len());
        self.nodes.push(record);
        added.insert(node.identity(), (node.clone(), child));
        child
    }

    /// `None` if it is damaged.
    pub fn to_root(&self) -> Option<Node> {
        let mut nodes = Vec::with_capacity(self.nodes.len());
        for record in &self.nodes {
            let node_and_level = match *record {
                NodeRecord::Brick(ref brick) => (Node::of_brick(brick.to_brick()?), brick::LEVEL),
                NodeRecord::Branch { level, children }
                    if Octree::CENTERED_LEVELS.contains(&level) =>
                {
                    let children = children.iter().map(|child| child.find(&nodes, level - 1));
                    let children = children.collect::<Option<Vec<_>>>()?.try_into().ok()?;
                    (Node::branch_at(level, children), level)
                }
                NodeRecord::Branch { .. } => return None,
            };
            nodes.push(node_and_level);
        }
        self.root.find(&nodes, self.level)
    }

    /// `None` if it is damaged.
    pub fn to_centered_tree(&self) -> Option<Octree> {
        if !Octree::CENTERED_LEVELS.contains(&self.level) {
            return None;
        }
        Some(Octree::new(self.to_root()?, RegionBounds::centered(1 << (self.level - 1))))
    }
}

impl Child {
    /// `None` unless it is one of `nodes`, and has the right level.
    fn find(self, nodes: &[(Node, u8)], level: u8) -> Option<Node> {
        match self {
            Self::Inherit => Some(Node::Inherit),
            Self::Uniform(material) => Some(Node::Uniform(material)),
            Self::Node(index) => {
                let (node, found_level) = nodes.get(index)?;
                (*found_level == level).then(|| node.clone())
            }
        }
    }
}

fn to_postcard(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("a vector takes any length")
}

/// The value in postcard, [sealed](seal).
pub(crate) fn to_checked_bytes(value: &impl Serialize) -> Vec<u8> {
    seal(&to_postcard(value))
}

/// The error says what is wrong with the bytes.
pub(crate) fn from_checked_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, &'static str> {
    postcard::from_bytes(&unseal(bytes)?).or(Err("its fields are garbled"))
}

/// The version, `plain` in LZ4, and the CRC-32 of both.
pub fn seal(plain: &[u8]) -> Vec<u8> {
    let mut bytes = vec![VERSION];
    bytes.extend(lz4_flex::block::compress_prepend_size(plain));
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// The bytes that [`seal`] was given.
///
/// # Errors
/// With what is wrong, if these are not what it gave.
pub fn unseal(bytes: &[u8]) -> Result<Vec<u8>, &'static str> {
    const CUT_SHORT: &str = "it is cut short";
    let (checked, checksum) = bytes.split_last_chunk().ok_or(CUT_SHORT)?;
    if *checksum != crc32fast::hash(checked).to_le_bytes() {
        return Err("it fails its checksum");
    }
    let (&version, packed) = checked.split_first().ok_or(CUT_SHORT)?;
    if version != VERSION {
        return Err("another release made it");
    }
    let length = u32::from_le_bytes(*packed.first_chunk().ok_or(CUT_SHORT)?);
    if length as usize / MAX_RATIO > packed.len() {
        return Err(CUT_SHORT);
    }
    lz4_flex::block::decompress_size_prepended(packed).or(Err("it cannot be unpacked"))
}

impl Octree {
    /// Equal for centred trees that write the same cells alike, however they were made.
    pub fn hash(&self) -> u64 {
        let mut widest = self.clone();
        widest.grow_around(&RegionBounds::EVERYWHERE);
        hash(&widest.root)
    }
}

/// Each kind of node has its own seed.
fn hash(node: &Node) -> u64 {
    match node {
        Node::Inherit => 0,
        Node::Uniform(material) => XxHash64::oneshot(1, &material.0.to_le_bytes()),
        Node::Brick(brick) => {
            *brick.hash.get_or_init(|| XxHash64::oneshot(2, &to_postcard(&BrickRecord::of(brick))))
        }
        Node::Branch(branch) => *branch.hash.get_or_init(|| {
            let children = branch.children();
            let hashes: [_; 8] =
                std::array::from_fn(|index| hash(children.get(index)).to_le_bytes());
            XxHash64::oneshot(3, hashes.as_flattened())
        }),
    }
}
