//! The inner nodes of the octree, whose children may be in a saved world and not in memory.
//!
//! A branch that was read from a file loads its children when they are first needed. Only a *page*, which
//! is a branch at every sixth level, can drop them again, and all below it goes with them. Passing through
//! a page costs a reader two atomic operations, and passing through any other branch costs none.

use super::Node;
use crate::space::corner_offset;
use crate::{MaterialId, RegionBounds};
use arc_swap::{ArcSwapOption, Guard};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

/// The smallest page is then 4³ bricks, and a read on the largest planet passes through four.
const LEVELS_BETWEEN_PAGES: u8 = 6;

/// Ticks whenever a page is loaded or saved. Pages note its reading when they are used.
static CLOCK: AtomicU64 = AtomicU64::new(0);

/// What is known of a branch without its children.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summary {
    /// Cells that are not air.
    pub filled: u128,
    /// Cells that are written.
    pub written: u128,
    pub topmost: MaterialId,
}

/// Reads branches back from a saved world.
pub(crate) trait ChildLoader: Send + Sync {
    fn load(self: Arc<Self>, id: u64, level: u8) -> [Node; 8];

    /// Whether it has let go of its file.
    fn is_closed(&self) -> bool;
}

/// Where the children of a branch are saved.
pub(crate) struct Location {
    pub loader: Arc<dyn ChildLoader>,
    pub id: u64,
    pub level: u8,
}

impl Location {
    fn load(&self) -> [Node; 8] {
        self.loader.clone().load(self.id, self.level)
    }
}

pub(crate) struct Branch {
    pub(super) storage: Storage,
    pub summary: Summary,
    extent: OnceLock<RegionBounds>,
    pub(super) hash: OnceLock<u64>,
}

pub(super) enum Storage {
    Resident([Node; 8]),
    Lazy(Box<LazyChildren>),
    Page(Page),
}

pub(super) struct LazyChildren {
    loaded: OnceLock<[Node; 8]>,
    location: Location,
}

impl LazyChildren {
    #[inline]
    pub fn get(&self) -> &[Node; 8] {
        self.loaded.get_or_init(|| self.location.load())
    }
}

pub(crate) struct Page {
    /// Empty only if there is a location.
    loaded: ArcSwapOption<[Node; 8]>,
    /// Its lock is held during a load.
    location: Mutex<Option<Location>>,
    last_used: AtomicU64,
}

/// Keeps the children of a page in memory while they are read.
pub(crate) struct PageGuard(Guard<Option<Arc<[Node; 8]>>>);

impl PageGuard {
    #[inline]
    pub fn get(&self, index: usize) -> &Node {
        &self.0.as_ref().expect("a guard is only made of a loaded page")[index]
    }
}

impl Page {
    fn new(children: Option<[Node; 8]>, location: Option<Location>) -> Self {
        Self {
            loaded: ArcSwapOption::from_pointee(children),
            location: Mutex::new(location),
            last_used: AtomicU64::new(CLOCK.load(Ordering::Relaxed)),
        }
    }

    #[inline]
    pub(super) fn pin(&self) -> PageGuard {
        // Writing only on a change keeps threads from fighting over the cache line.
        let now = CLOCK.load(Ordering::Relaxed);
        if self.last_used() != now {
            self.last_used.store(now, Ordering::Relaxed);
        }
        let loaded = self.loaded.load();
        PageGuard(if loaded.is_some() { loaded } else { Guard::from_inner(self.load()) })
    }

    #[cold]
    fn load(&self) -> Option<Arc<[Node; 8]>> {
        let location = self.location.lock();
        if let Some(loaded_meanwhile) = self.loaded.load_full() {
            return Some(loaded_meanwhile);
        }
        let children = Arc::new(location.as_ref()?.load());
        self.loaded.store(Some(children.clone()));
        CLOCK.fetch_add(1, Ordering::Relaxed);
        Some(children)
    }

    /// Notes where the page is saved, unless it can be read from elsewhere. Returns whether it did.
    pub fn set_location(&self, new: Location) -> bool {
        let mut location = self.location.lock();
        let is_free = location.as_ref().is_none_or(|old| old.loader.is_closed());
        if is_free {
            *location = Some(new);
            CLOCK.fetch_add(1, Ordering::Relaxed);
        }
        is_free
    }

    /// Drops the children of a page that has a location. Readers that have pinned them go on.
    pub fn evict(&self) {
        self.loaded.store(None);
    }

    /// Greater for a page that was used later.
    #[inline]
    pub fn last_used(&self) -> u64 {
        self.last_used.load(Ordering::Relaxed)
    }
}

/// The eight children of a node, in the order x + 2y + 4z.
pub(crate) enum Children<'a> {
    Alike(&'a Node),
    Borrowed(&'a [Node; 8]),
    Pinned(PageGuard),
}

impl Children<'_> {
    #[inline]
    pub fn get(&self, index: usize) -> &Node {
        match self {
            Self::Alike(node) => node,
            Self::Borrowed(children) => &children[index],
            Self::Pinned(page) => page.get(index),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Node> {
        (0..8).map(|index| self.get(index))
    }
}

impl Branch {
    pub(super) fn new(level: u8, summary: Summary, children: [Node; 8]) -> Self {
        let storage = if level.is_multiple_of(LEVELS_BETWEEN_PAGES) {
            Storage::Page(Page::new(Some(children), None))
        } else {
            Storage::Resident(children)
        };
        Self { storage, summary, extent: OnceLock::new(), hash: OnceLock::new() }
    }

    /// A branch whose children are yet to be read.
    pub fn saved(location: Location, summary: Summary, extent: RegionBounds) -> Self {
        let storage = if location.level.is_multiple_of(LEVELS_BETWEEN_PAGES) {
            Storage::Page(Page::new(None, Some(location)))
        } else {
            Storage::Lazy(Box::new(LazyChildren { loaded: OnceLock::new(), location }))
        };
        Self { storage, summary, extent: extent.into(), hash: OnceLock::new() }
    }

    #[inline]
    pub fn children(&self) -> Children<'_> {
        match &self.storage {
            Storage::Resident(children) => Children::Borrowed(children),
            Storage::Lazy(lazy) => Children::Borrowed(lazy.get()),
            Storage::Page(page) => Children::Pinned(page.pin()),
        }
    }

    pub fn page(&self) -> Option<&Page> {
        if let Storage::Page(page) = &self.storage { Some(page) } else { None }
    }

    /// Whether its children are in memory.
    pub fn is_loaded(&self) -> bool {
        match &self.storage {
            Storage::Resident(_) => true,
            Storage::Lazy(lazy) => lazy.loaded.get().is_some(),
            Storage::Page(page) => page.loaded.load().is_some(),
        }
    }

    pub(super) fn own_bytes(&self) -> usize {
        let boxed = match &self.storage {
            Storage::Resident(_) => 0,
            Storage::Lazy(_) => size_of::<LazyChildren>(),
            Storage::Page(_) => size_of::<[Node; 8]>(),
        };
        size_of::<Self>() + boxed
    }

    /// As [`Node::extent`], measured once.
    pub(super) fn extent(&self, side: i32) -> RegionBounds {
        if self.summary.filled == 0 {
            return RegionBounds::EMPTY;
        }
        *self.extent.get_or_init(|| {
            let mut all = RegionBounds::EMPTY;
            for (index, child) in self.children().iter().enumerate() {
                let offset = corner_offset(index) * (side / 2);
                all = all.union(&child.extent(side / 2).translated(offset));
            }
            all
        })
    }
}

impl std::fmt::Debug for Branch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Branch").field("summary", &self.summary).finish_non_exhaustive()
    }
}
