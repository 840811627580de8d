//! Keeps the queue of jobs to just the chunks that are needed, most needed first.

use super::jobs::{MeshRequest, SharedQueue};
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
    serial: u64,
    rank: Rank,
    /// The round in which it was last asked for.
    round: u64,
    meshes: Option<Vec<ChunkMesh>>,
}

#[derive(Default)]
pub(super) struct MeshRequests {
    pub queue: SharedQueue,
    entries: HashMap<ChunkAddress, Entry>,
    /// Not yet in the queue.
    new: Vec<MeshRequest>,
    round: u64,
    last_serial: u64,
    /// Of the meshes that are ready.
    pub bytes: usize,
}

pub(super) fn bytes_of(meshes: &[ChunkMesh]) -> usize {
    meshes.iter().map(ChunkMesh::memory_bytes).sum()
}

impl MeshRequests {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Takes in what has been finished.
    ///
    /// # Panics
    /// With the panic of a source, if a job met one.
    pub fn collect(&mut self) {
        let finished = std::mem::take(&mut self.queue.lock().finished);

        for (address, serial, outcome) in finished {
            let meshes = outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            if let Some(entry) =
                self.entries.get_mut(&address).filter(|entry| entry.serial == serial)
            {
                self.bytes += bytes_of(&meshes);
                entry.meshes = Some(meshes);
            }
        }
    }

    /// Keeps a chunk's request for another round, or places it.
    pub fn ask(
        &mut self,
        terrain: &Snapshot,
        address: ChunkAddress,
        slabs: Range<i32>,
        rank: Rank,
    ) {
        let entry = self.entries.entry(address).or_insert_with(|| {
            self.last_serial += 1;
            self.new.push(MeshRequest {
                address,
                slabs,
                serial: self.last_serial,
                terrain: terrain.clone(),
            });
            Entry { serial: self.last_serial, rank, round: 0, meshes: None }
        });
        entry.rank = rank;
        entry.round = self.round;
    }

    /// The size of a chunk's meshes, if they are ready.
    pub fn ready(&self, address: ChunkAddress) -> Option<usize> {
        self.entries.get(&address)?.meshes.as_deref().map(bytes_of)
    }

    /// Ends a chunk's request, and returns its meshes if they were ready.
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

    /// Drops the requests that were not asked for in this round, and sorts the queue.
    pub fn end_round(&mut self) {
        let (round, bytes) = (self.round, &mut self.bytes);
        let unwanted = self.entries.extract_if(|_, entry| entry.round != round);
        unwanted.for_each(|(_, entry)| *bytes -= entry.meshes.as_deref().map_or(0, bytes_of));
        self.round += 1;
        let entry = |request: &MeshRequest| {
            self.entries.get(&request.address).filter(|entry| entry.serial == request.serial)
        };
        let waiting = &mut self.queue.lock().waiting;
        waiting.append(&mut self.new);
        waiting.retain(|request| entry(request).is_some());
        waiting.sort_by_cached_key(|request| {
            std::cmp::Reverse((entry(request).map(|entry| entry.rank), request.serial))
        });
    }
}
