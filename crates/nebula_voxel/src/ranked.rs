//! Entries for a priority queue.

use std::cmp::Ordering;

/// An entry of a queue that gives the cheapest first and, of equals, the newest.
pub(crate) struct Ranked<T> {
    pub cost: f64,
    pub serial: usize,
    pub item: T,
}

impl<T> Ord for Ranked<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.cost.total_cmp(&self.cost).then(self.serial.cmp(&other.serial))
    }
}

impl<T> PartialOrd for Ranked<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Ranked<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T> Eq for Ranked<T> {}
