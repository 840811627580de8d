//! When each chunk's level next has to be reviewed.
//!
//! A chunk that is 100 m from its LOD threshold cannot cross it before the viewers have travelled
//! 100 m. So chunks wait in a queue by the reading of an odometer, and most frames touch few.

use nebula_cubesphere::ChunkAddress;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A reading of the odometer, as bits: they order floats that are not negative as their values do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Due(u64);

#[derive(Debug, Default)]
pub(crate) struct ReviewQueue {
    /// In metres.
    odometer: f64,
    queue: BinaryHeap<Reverse<(Due, ChunkAddress)>>,
}

impl ReviewQueue {
    pub fn travel(&mut self, metres: f64) {
        self.odometer += metres;
    }

    /// Asks for a review once the viewers have gone more than `slack` further.
    pub fn add(&mut self, address: ChunkAddress, slack: f64) -> Due {
        let due = Due((self.odometer + slack.max(0.0)).to_bits());
        self.queue.push(Reverse((due, address)));
        due
    }

    pub fn next_due(&mut self) -> Option<(Due, ChunkAddress)> {
        let &Reverse((due, _)) = self.queue.peek()?;
        (due < Due(self.odometer.to_bits())).then(|| self.queue.pop())?.map(|Reverse(entry)| entry)
    }

    /// Drops entries that no longer count, once there are many more than `live`.
    pub fn tidy(&mut self, live: usize, counts: impl Fn(Due, ChunkAddress) -> bool) {
        if self.queue.len() > 2 * live + 64 {
            self.queue.retain(|&Reverse((due, address))| counts(due, address));
        }
    }
}
