//! Keeps the saved nodes that are in memory within a budget.

use super::Archive;
use super::node_ids::NodeIds;
use std::sync::atomic::Ordering;

/// The least that is loaded between two evictions. Without it, a tiny budget would evict each page while
/// its children are being read.
const MIN_INTERVAL_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(super) struct Budget {
    /// `None` while nothing may be evicted.
    pub limit: Option<usize>,
    /// What the last eviction could not drop, because unsaved nodes or readers hold it.
    pinned: usize,
}

impl Archive {
    /// Bytes in the saved nodes that are in memory.
    pub(crate) fn memory_bytes(&self) -> usize {
        self.ids.lock().bytes()
    }

    pub(crate) fn set_budget(&self, bytes: usize) {
        self.budget.lock().limit = Some(bytes);
    }

    /// If the budget is spent, evicts the pages that were used longest ago until a quarter of it is free.
    pub(super) fn trim(&self) {
        self.trim_past(|limit| limit);
    }

    /// As [`Self::trim`], but a little early. A background thread calls it, so that a step seldom has to.
    pub(crate) fn trim_early(&self) {
        self.trim_past(|limit| limit - limit / 8);
    }

    fn trim_past(&self, threshold: impl Fn(usize) -> usize) {
        // A thread that is evicting already does so for this one too.
        let Some(mut budget) = self.budget.try_lock() else { return };
        let Some(limit) = budget.limit else { return };
        let interval = (limit / 8).max(MIN_INTERVAL_BYTES);
        let mut ids = self.ids.lock();
        if ids.bytes() <= threshold(limit).max(budget.pinned + interval) || self.is_closing() {
            return;
        }
        ids.prune();
        let target = limit - limit / 4;
        while ids.bytes() > target && evict_oldest(&mut ids, target) {}
        ids.shrink();
        budget.pinned = ids.bytes();
    }

    pub(crate) fn is_closing(&self) -> bool {
        self.is_closing.load(Ordering::Relaxed)
    }

    /// Reads back all that a living node still needs, and then lets go of the file.
    pub(super) fn close(&self) {
        self.is_closing.store(true, Ordering::Relaxed);
        loop {
            let unloaded = self.ids.lock().unloaded_branches();
            if unloaded.is_empty() {
                break;
            }
            unloaded.iter().for_each(|branch| _ = branch.children());
        }
        *self.store.write() = None;
        *self.ids.lock() = NodeIds::default();
    }
}

/// Evicts about enough pages to reach `target` bytes. Returns whether there were any.
fn evict_oldest(ids: &mut NodeIds, target: usize) -> bool {
    let before = ids.bytes();
    let mut pages = ids.loaded_pages();
    pages.sort_by_cached_key(|branch| branch.page().map(|page| page.last_used()));
    let share = 1.0 - target as f64 / before as f64;
    let count = ((pages.len() as f64 * share) as usize).max(pages.len().div_ceil(8));
    for page in pages.iter().take(count).filter_map(|branch| branch.page()) {
        page.evict();
    }
    drop(pages);
    ids.prune();
    count > 0
}
