//! Reads saved edits into memory on a thread of its own, before a body or a viewer needs them.

use crate::{RegionBounds, Snapshot};
use parking_lot::{Condvar, Mutex};
use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::JoinHandle;

/// Requests are rounded out to this many cells, so that a slow body asks for the same region many times.
const ROUNDING: i32 = 64;

/// The most requests that wait. A later one pushes out the oldest.
const MAX_REQUESTS: usize = 4096;

/// One request reads no more than this share of the cache's budget, or it would evict its own start.
const BUDGET_DIVISOR: usize = 16;

/// Its thread starts with the first request.
#[derive(Default)]
pub(super) struct Prefetcher {
    queue: Arc<Queue>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

#[derive(Default)]
struct Queue {
    state: Mutex<State>,
    has_changed: Condvar,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<(RegionBounds, Snapshot)>,
    /// The regions of those.
    regions: foldhash::HashSet<RegionBounds>,
    is_stopping: bool,
}

impl Prefetcher {
    pub fn request(&self, terrain: &Snapshot, cells: &RegionBounds) {
        if !self.start() {
            return;
        }
        let whole = !(ROUNDING - 1);
        let region = RegionBounds::new(cells.min.0 & whole, (cells.max.0 + (ROUNDING - 1)) & whole);
        let state = &mut *self.queue.state.lock();
        if state.regions.insert(region) {
            if state.waiting.len() == MAX_REQUESTS {
                state.pop();
            }
            state.waiting.push_back((region, terrain.clone()));
            self.queue.has_changed.notify_one();
        }
    }

    /// Returns whether the thread runs, which it cannot on every platform.
    fn start(&self) -> bool {
        let mut thread = self.thread.lock();
        if thread.is_none() {
            let queue = self.queue.clone();
            let builder = std::thread::Builder::new().name("nebula prefetch".into());
            *thread = builder.spawn(move || queue.serve()).ok();
        }
        thread.is_some()
    }
}

impl State {
    fn pop(&mut self) -> Option<(RegionBounds, Snapshot)> {
        let (region, terrain) = self.waiting.pop_front()?;
        self.regions.remove(&region);
        Some((region, terrain))
    }
}

impl Queue {
    fn serve(&self) {
        while let Some((region, terrain)) = self.next_request() {
            if let Some(archive) = terrain.base().archive() {
                archive.trim_early();
            }
            let mut bytes = 0;
            let most = terrain.base().budget / BUDGET_DIVISOR;
            terrain.edits().load(&region, &mut |node| {
                bytes += node.own_bytes();
                bytes <= most
            });
        }
    }

    fn next_request(&self) -> Option<(RegionBounds, Snapshot)> {
        let mut state = self.state.lock();
        while !state.is_stopping {
            if let Some(request) = state.pop() {
                return Some(request);
            }
            self.has_changed.wait(&mut state);
        }
        None
    }
}

/// Waits for the thread, whose snapshot would keep the file locked after the terrain is gone.
impl Drop for Prefetcher {
    fn drop(&mut self) {
        if let Some(thread) = self.thread.get_mut().take() {
            self.queue.state.lock().is_stopping = true;
            self.queue.has_changed.notify_one();
            _ = thread.join();
        }
    }
}
