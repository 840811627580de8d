//! Counts the memory of values that Rapier owns and drops.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The sum of some [`CountedBytes`]. Clones share it.
#[derive(Clone, Debug, Default)]
pub(crate) struct ByteCounter(Arc<AtomicUsize>);

impl ByteCounter {
    pub fn total(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

/// Bytes that are in a counter until this is dropped.
#[derive(Default)]
pub(crate) struct CountedBytes {
    counter: Option<ByteCounter>,
    bytes: usize,
}

impl CountedBytes {
    fn new(counter: &ByteCounter, bytes: usize) -> Self {
        counter.0.fetch_add(bytes, Ordering::Relaxed);
        Self { counter: Some(counter.clone()), bytes }
    }

    pub fn set(&mut self, counter: &ByteCounter, bytes: usize) {
        if bytes != self.bytes {
            *self = Self::new(counter, bytes);
        }
    }
}

impl Clone for CountedBytes {
    fn clone(&self) -> Self {
        self.counter.as_ref().map(|counter| Self::new(counter, self.bytes)).unwrap_or_default()
    }
}

impl Drop for CountedBytes {
    fn drop(&mut self) {
        if let Some(counter) = &self.counter {
            counter.0.fetch_sub(self.bytes, Ordering::Relaxed);
        }
    }
}
