//! Counts the memory of values that Rapier owns and drops.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The sum of its accounts. Clones share it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ledger(Arc<AtomicUsize>);

impl Ledger {
    pub fn total(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

/// Bytes that count toward a ledger until this is dropped.
pub(crate) struct Account {
    ledger: Ledger,
    bytes: usize,
}

impl Account {
    pub fn new(ledger: &Ledger) -> Self {
        Self { ledger: ledger.clone(), bytes: 0 }
    }

    pub fn set(&mut self, bytes: usize) {
        if bytes != self.bytes {
            self.ledger.0.fetch_add(bytes.wrapping_sub(self.bytes), Ordering::Relaxed);
            self.bytes = bytes;
        }
    }
}

impl Clone for Account {
    fn clone(&self) -> Self {
        let mut copy = Self::new(&self.ledger);
        copy.set(self.bytes);
        copy
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.set(0);
    }
}
