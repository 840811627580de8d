//! A set of record ids, in about a bit for each.

use foldhash::HashMap;

/// Ids of records.
#[derive(Default)]
pub struct IdSet {
    /// A bit for each of 64 ids in a row.
    words: HashMap<u64, u64>,
}

impl IdSet {
    /// Adds an id, and returns whether it is new.
    pub fn insert(&mut self, id: u64) -> bool {
        let word = self.words.entry(id / 64).or_default();
        let before = *word;
        *word |= 1 << (id % 64);
        *word != before
    }

    /// Whether it has an id.
    pub fn contains(&self, id: u64) -> bool {
        self.words.get(&(id / 64)).is_some_and(|word| word >> (id % 64) & 1 == 1)
    }

    /// How many ids it has.
    pub fn count(&self) -> u64 {
        self.words.values().map(|word| u64::from(word.count_ones())).sum()
    }
}
