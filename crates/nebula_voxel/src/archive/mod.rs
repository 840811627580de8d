//! Keeps octrees outside memory, as numbered records that never change.

mod eviction;
mod id_set;
mod node_ids;
mod plan;
mod records;

pub use id_set::IdSet;
pub use plan::Plan;
pub use records::{Link, NodeStore, Record, Root};

use crate::brick::{self, Brick, Mask};
use crate::octree::{Branch, ChildLoader, Location, Node, Summary};
use crate::{Error, MaterialId, RegionBounds};
use eviction::Budget;
use node_ids::NodeIds;
use parking_lot::{Mutex, RwLock};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU16, AtomicUsize, Ordering};

/// Reads nodes from a [`NodeStore`] when they are needed, and knows which nodes that holds already.
pub struct Archive {
    /// `None` once it is closed.
    store: RwLock<Option<Box<dyn NodeStore>>>,
    /// Once this is set, nothing is evicted.
    is_closing: AtomicBool,
    ids: Mutex<NodeIds>,
    budget: Mutex<Budget>,
    /// The material that fills a node that cannot be read.
    stand_in: AtomicU16,
    /// Each cause once.
    failures: Mutex<Vec<Error>>,
    /// The length of that list, readable without the lock.
    failure_count: AtomicUsize,
}

/// Keeps an archive's file open. A file's handles hold it, as do the terrains and cubes opened from them.
///
/// A terrain that was only saved to the file does not, so that the file can be opened again while that
/// terrain lives. Its evicted nodes are read back when the lease ends.
pub struct Lease(Arc<Archive>);

impl Lease {
    /// Of an archive that has read nothing yet.
    pub fn new(store: impl NodeStore) -> Arc<Self> {
        Arc::new(Self(Arc::new(Archive {
            store: RwLock::new(Some(Box::new(store))),
            is_closing: AtomicBool::new(false),
            ids: Mutex::default(),
            budget: Mutex::default(),
            stand_in: AtomicU16::new(MaterialId::ROCK.0),
            failures: Mutex::default(),
            failure_count: AtomicUsize::new(0),
        })))
    }

    /// What it keeps open.
    pub fn archive(&self) -> &Arc<Archive> {
        &self.0
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl std::fmt::Debug for Lease {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Lease")
    }
}

impl ChildLoader for Archive {
    fn load(self: Arc<Self>, id: u64, level: u8) -> [Node; 8] {
        self.trim();
        match self.read(|store| store.branch(id)) {
            Ok(links) => links.map(|link| self.node(link, level - 1)),
            Err(cause) => {
                self.report(cause);
                std::array::from_fn(|_| Node::Uniform(self.stand_in()))
            }
        }
    }

    fn is_closed(&self) -> bool {
        self.store.read().is_none()
    }
}

impl Archive {
    /// Sets what fills a node that cannot be read.
    pub fn set_stand_in(&self, solid: MaterialId) {
        self.stand_in.store(solid.0, Ordering::Relaxed);
    }

    fn stand_in(&self) -> MaterialId {
        MaterialId(self.stand_in.load(Ordering::Relaxed))
    }

    fn read<T>(&self, read: impl FnOnce(&dyn NodeStore) -> Result<T, String>) -> Result<T, String> {
        read(self.store.read().as_deref().ok_or("the saved world is closed")?)
    }

    /// Even a node that cannot be read is known by its id, so that later saves keep its record.
    pub(crate) fn node(self: &Arc<Self>, link: Link, level: u8) -> Node {
        let id = match link {
            Link::Inherit => return Node::Inherit,
            Link::Uniform(material) => return Node::Uniform(material),
            Link::Brick { id } if level == brick::LEVEL => id,
            Link::Branch { id, .. } if level > brick::LEVEL => id,
            _ => {
                self.report("a node lies at the wrong depth".into());
                return Node::Uniform(self.stand_in());
            }
        };
        if let Some(node) = self.ids.lock().node(id, level) {
            return node;
        }
        let node = match link {
            Link::Branch { filled, written, topmost, extent, .. } => {
                self.unloaded_branch(id, level, Summary { filled, written, topmost }, extent)
            }
            _ => Node::Brick(Arc::new(self.brick(id))),
        };
        let is_page = matches!(&node, Node::Branch(branch) if branch.page().is_some());
        self.ids.lock().insert(id, level, &node, is_page);
        node
    }

    /// The figures are from a file, so they are cut down to what such a node can have.
    fn unloaded_branch(
        self: &Arc<Self>,
        id: u64,
        level: u8,
        mut summary: Summary,
        extent: RegionBounds,
    ) -> Node {
        let volume = 1 << (3 * level);
        summary.filled = summary.filled.min(volume);
        summary.written = summary.written.min(volume);
        let all = RegionBounds::new([0; 3], [1 << level; 3]);
        let extent = extent.intersection(&all).unwrap_or_default();
        Node::Branch(Arc::new(Branch::saved(self.location(id, level), summary, extent)))
    }

    fn location(self: &Arc<Self>, id: u64, level: u8) -> Location {
        Location { loader: self.clone(), id, level }
    }

    fn brick(&self, id: u64) -> Brick {
        let brick = self.read(|store| {
            store.brick(id)?.to_brick().ok_or_else(|| format!("record {id} is not a brick"))
        });
        brick.unwrap_or_else(|cause| {
            self.report(cause);
            Brick::of_mask(Mask::FULL.clone(), self.stand_in())
        })
    }

    /// The ids of all records that a node in memory stands for or may yet read.
    ///
    /// # Errors
    /// As the store's.
    pub fn ids_in_use(&self) -> Result<IdSet, String> {
        let mut pending = {
            let mut ids = self.ids.lock();
            ids.prune();
            Vec::from_iter(ids.records())
        };
        let mut in_use = IdSet::default();
        while let Some((id, is_branch)) = pending.pop() {
            if in_use.insert(id) && is_branch {
                let links = self.read(|store| store.branch(id))?;
                pending.extend(links.iter().filter_map(Link::record));
            }
        }
        Ok(in_use)
    }

    /// Notes that a part of the world is lost, for `Terrain::check_reads` to tell.
    pub fn report(&self, cause: String) {
        let failure = Error::Unreadable { cause };
        let mut failures = self.failures.lock();
        if !failures.contains(&failure) {
            failures.push(failure);
            self.failure_count.store(failures.len(), Ordering::Release);
        }
    }

    /// The first read that failed.
    pub fn first_failure(&self) -> Option<Error> {
        self.failure_since(&mut 0)
    }

    /// The first failure past `seen`, which then counts them all.
    #[inline]
    pub(crate) fn failure_since(&self, seen: &mut usize) -> Option<Error> {
        let count = self.failure_count.load(Ordering::Acquire);
        let first = std::mem::replace(seen, count);
        (first < count).then(|| self.failures.lock()[first].clone())
    }
}
