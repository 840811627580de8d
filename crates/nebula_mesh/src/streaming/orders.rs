//! Keeps the queue of jobs to just the chunks that are needed, most needed first.

use super::jobs::{Order, SharedBoard};
use crate::ChunkMesh;
use foldhash::HashMap;
use nebula_cubesphere::ChunkAddress;
use nebula_voxel::Snapshot;
use std::ops::Range;

/// Smaller comes sooner: the kind of work, and then its own measure.
pub(super) type Rank = (Urgency, u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    Edit,
    Merge,
    InView,
    OutOfView,
}

struct Entry {
    ticket: u64,
    rank: Rank,
    /// The round in which it was last asked for.
    round: u64,
    meshes: Option<Vec<ChunkMesh>>,
}

#[derive(Default)]
pub(super) struct Orders {
    pub board: SharedBoard,
    entries: HashMap<ChunkAddress, Entry>,
    /// Not yet on the board.
    new: Vec<Order>,
    round: u64,
    tickets: u64,
    /// Of the meshes that are ready.
    pub bytes: usize,
}

pub(super) fn bytes_of(meshes: &[ChunkMesh]) -> usize {
    meshes.iter().map(ChunkMesh::memory_bytes).sum()
}

impl Orders {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Takes in what has been delivered.
    ///
    /// # Panics
    /// With the panic of a source, if a job met one.
    pub fn collect(&mut self) {
        let delivered = std::mem::take(&mut self.board.lock().delivered);

        for (address, ticket, outcome) in delivered {
            let meshes = outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            if let Some(entry) =
                self.entries.get_mut(&address).filter(|entry| entry.ticket == ticket)
            {
                self.bytes += bytes_of(&meshes);
                entry.meshes = Some(meshes);
            }
        }
    }

    /// Keeps a chunk's order for another round, or places it.
    pub fn ask(
        &mut self,
        terrain: &Snapshot,
        address: ChunkAddress,
        slabs: Range<i32>,
        rank: Rank,
    ) {
        let entry = self.entries.entry(address).or_insert_with(|| {
            self.tickets += 1;
            self.new.push(Order { address, slabs, ticket: self.tickets, terrain: terrain.clone() });
            Entry { ticket: self.tickets, rank, round: 0, meshes: None }
        });
        (entry.rank, entry.round) = (rank, self.round);
    }

    /// The size of a chunk's meshes, if they are ready.
    pub fn ready(&self, address: ChunkAddress) -> Option<usize> {
        self.entries.get(&address)?.meshes.as_deref().map(bytes_of)
    }

    /// Ends a chunk's order, and returns its meshes if they were ready.
    pub fn take(&mut self, address: ChunkAddress) -> Vec<ChunkMesh> {
        let meshes =
            self.entries.remove(&address).and_then(|entry| entry.meshes).unwrap_or_default();
        self.bytes -= bytes_of(&meshes);
        meshes
    }

    pub fn cancel(&mut self, is_stale: impl Fn(ChunkAddress) -> bool) {
        for address in
            Vec::from_iter(self.entries.keys().copied().filter(|&address| is_stale(address)))
        {
            self.take(address);
        }
    }

    /// Drops the orders that were not asked for in this round, and sorts the queue.
    pub fn end_round(&mut self) {
        let (round, bytes) = (self.round, &mut self.bytes);
        let unwanted = self.entries.extract_if(|_, entry| entry.round != round);
        unwanted.for_each(|(_, entry)| *bytes -= entry.meshes.as_deref().map_or(0, bytes_of));
        self.round += 1;
        let entry = |order: &Order| {
            self.entries.get(&order.address).filter(|entry| entry.ticket == order.ticket)
        };
        let waiting = &mut self.board.lock().waiting;
        waiting.append(&mut self.new);
        waiting.retain(|order| entry(order).is_some());
        waiting.sort_by_cached_key(|order| {
            std::cmp::Reverse((entry(order).map(|entry| entry.rank), order.ticket))
        });
    }
}
