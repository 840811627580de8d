//! Keeps octrees outside memory, as numbered records that never change.
//!
//! This is the half of a saved world that knows the octree. The half that knows bytes and files is
//! `nebula_io`, and games use that.

mod known;
mod plan;
mod records;

pub use plan::Plan;
pub use records::{Link, Record, Root, Shelf};

use crate::brick::{self, Brick, Mask};
use crate::cube::{Branch, Node};
use crate::terrain::Layers;
use crate::{Cube, Error, MaterialId, RegionBounds, TerrainBuilder};
use known::Known;
use parking_lot::Mutex;
use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

/// Reads nodes from a [`Shelf`] when they are first needed, and knows which nodes it holds already.
pub struct Archive {
    shelf: Box<dyn Shelf>,
    known: Mutex<Known>,
    failures: Mutex<Vec<Error>>,
    /// The length of that list, readable without the lock.
    failure_count: AtomicUsize,
}

/// The children of a branch that came from an archive.
pub(crate) struct Shelved {
    pub loaded: OnceLock<[Node; 8]>,
    reader: Reader,
    id: u64,
    level: u8,
}

impl Shelved {
    #[inline]
    pub fn children(&self) -> &[Node; 8] {
        self.loaded.get_or_init(|| self.reader.children(self.id, self.level))
    }
}

#[derive(Clone)]
struct Reader {
    archive: Arc<Archive>,
    /// What fills a node that cannot be read.
    stand_in: MaterialId,
}

impl Reader {
    fn children(&self, id: u64, level: u8) -> [Node; 8] {
        match self.archive.noted(self.archive.shelf.branch(id)) {
            Some(links) => links.map(|link| self.node(link, level - 1)),
            None => std::array::from_fn(|_| Node::Uniform(self.stand_in)),
        }
    }

    /// Even a node that cannot be read is known by its id, so that later saves keep its record.
    fn node(&self, link: Link, level: u8) -> Node {
        let id = match link {
            Link::Uniform(material) => return Node::Uniform(material),
            Link::Brick { id } if level == brick::LEVEL => id,
            Link::Branch { id, .. } if level > brick::LEVEL => id,
            _ => {
                self.archive.noted::<()>(Err("a node lies at the wrong depth".into()));
                return Node::Uniform(self.stand_in);
            }
        };
        if let Some(node) = self.archive.known.lock().node(id, level) {
            return node;
        }
        let node = if let Link::Branch { count, topmost, extent, .. } = link {
            let shelved = Shelved { loaded: OnceLock::new(), reader: self.clone(), id, level };
            let extent = extent.intersection(&RegionBounds::new([0; 3], [1 << level; 3]));
            Branch::shelved(
                shelved,
                count.min(1 << (3 * level)),
                topmost,
                extent.unwrap_or_default(),
            )
        } else {
            let mask = if self.stand_in == MaterialId::AIR { Mask::EMPTY } else { Mask::FULL };
            let cells = self.archive.noted(self.archive.shelf.brick(id));
            let stand_in = || Brick::of_mask(mask.clone(), self.stand_in);
            Node::Brick(Arc::new(cells.map_or_else(stand_in, |cells| Brick::pack(&cells))))
        };
        self.archive.known.lock().insert(id, level, &node);
        node
    }
}

impl Archive {
    /// An archive that has read nothing yet.
    pub fn new(shelf: impl Shelf) -> Arc<Self> {
        let (known, failures, failure_count) = Default::default();
        Arc::new(Self { shelf: Box::new(shelf), known, failures, failure_count })
    }

    /// The cube under `root`. What cannot be read of it counts as `solid`.
    ///
    /// # Errors
    /// If no cube has the root's depth.
    pub fn cube(self: &Arc<Self>, root: &Root, solid: MaterialId) -> Result<Cube, Error> {
        let reader = Reader { archive: self.clone(), stand_in: solid };
        root.cube(|level| reader.node(root.link, level))
    }

    /// Gives a terrain the edits that [`Plan::add_edits`] stored. Of those that cannot be read, what
    /// was built counts as `solid`, and what was dug as not dug.
    ///
    /// # Errors
    /// If the roots are not those of edits.
    pub fn restore_edits(
        self: &Arc<Self>,
        terrain: TerrainBuilder,
        [built, cleared]: &[Root; 2],
        solid: MaterialId,
    ) -> Result<TerrainBuilder, Error> {
        let is_layer = |root: &Root| root.is_centered && root.border == [MaterialId::AIR; 4];
        Error::unless(
            is_layer(built) && is_layer(cleared),
            "edits",
            "centred in air",
            "otherwise",
        )?;
        let (built, cleared) = (self.cube(built, solid)?, self.cube(cleared, MaterialId::AIR)?);
        Ok(terrain.with_edits(Layers { built, cleared }, Some(self.clone())))
    }

    /// Starts to list the records that are missing for some cubes, with ids from `next_id` on.
    pub fn plan(self: &Arc<Self>, next_id: u64) -> Plan {
        Plan::new(self.clone(), next_id)
    }

    /// The ids of all records that a node in memory stands for or may yet read.
    ///
    /// # Errors
    /// As the shelf's.
    pub fn ids_in_use(&self) -> Result<HashSet<u64>, String> {
        let mut pending = self.known.lock().living();
        let mut ids = HashSet::from_iter(pending.iter().map(|&(id, _)| id));
        while let Some((id, is_branch)) = pending.pop() {
            let links = is_branch.then(|| self.shelf.branch(id)).transpose()?;
            let children = links.into_iter().flatten().filter_map(|link| link.record());
            pending.extend(children.filter(|&(id, _)| ids.insert(id)));
        }
        Ok(ids)
    }

    fn noted<T>(&self, read: Result<T, String>) -> Option<T> {
        let note = |cause| {
            self.failures.lock().push(Error::Unreadable { cause });
            self.failure_count.fetch_add(1, Ordering::Release);
        };
        read.map_err(note).ok()
    }

    /// The first failure past `seen`, which then counts them all.
    #[inline]
    pub(crate) fn failure_since(&self, seen: &mut usize) -> Option<Error> {
        let count = self.failure_count.load(Ordering::Acquire);
        let first = std::mem::replace(seen, count);
        (first < count).then(|| self.failures.lock()[first].clone())
    }
}
