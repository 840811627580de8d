//! The chunks that wait to be meshed, and those that have been.

use crate::ChunkMesh;
use crate::meshing::Mesher;
use nebula_cubesphere::ChunkAddress;
use nebula_voxel::Snapshot;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// What to mesh.
#[derive(Clone)]
pub(super) struct MeshRequest {
    pub address: ChunkAddress,
    pub slabs: Range<i32>,
    /// Tells its result from that of an earlier request for the same chunk.
    pub serial: u64,
    pub terrain: Snapshot,
}

/// A request's meshes, or what its source panicked with.
pub(super) type JobResult = (ChunkAddress, u64, std::thread::Result<Vec<ChunkMesh>>);

#[derive(Default)]
pub(super) struct JobQueue {
    /// The most needed is last.
    pub waiting: Vec<MeshRequest>,
    pub finished: Vec<JobResult>,
    /// Threads that will go on taking requests until there are none.
    pub working: usize,
}

/// Shared between a streamer and whoever runs its jobs.
#[derive(Clone, Default)]
pub(super) struct SharedQueue(Arc<Mutex<JobQueue>>);

impl SharedQueue {
    pub fn lock(&self) -> MutexGuard<'_, JobQueue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn job(&self, request: MeshRequest) -> Job {
        Job { request, queue: self.clone(), outcome: None }
    }

    /// Starts threads until `count` are at work, or each waiting job has one.
    pub fn spawn_workers(&self, count: usize) {
        let mut queue = self.lock();
        let missing = count.saturating_sub(queue.working).min(queue.waiting.len());
        queue.working += missing;
        drop(queue);
        for queue in std::iter::repeat_n(self.clone(), missing) {
            std::thread::spawn(move || queue.work());
        }
    }

    fn work(&self) {
        let mut mesher = Mesher::default();
        loop {
            let mut queue = self.lock();
            let Some(request) = queue.waiting.pop() else {
                queue.working -= 1;
                return;
            };
            drop(queue);
            self.job(request).run(&mut mesher);
        }
    }
}

/// The meshing of one chunk. It may run on any thread, and in any order with the others. One that is
/// dropped goes back into the queue.
pub struct Job {
    request: MeshRequest,
    queue: SharedQueue,
    outcome: Option<std::thread::Result<Vec<ChunkMesh>>>,
}

impl Job {
    /// Which chunk.
    pub fn address(&self) -> ChunkAddress {
        self.request.address
    }

    /// Makes the meshes, which the streamer takes in on its next update.
    pub fn run(mut self, mesher: &mut Mesher) {
        let MeshRequest { address, slabs, terrain, .. } = &self.request;
        let outcome =
            catch_unwind(AssertUnwindSafe(|| mesher.mesh_slabs(terrain, *address, slabs.clone())));
        // A panic may have left it half way through a mesh.
        self.outcome = Some(outcome.inspect_err(|_| *mesher = Mesher::default()));
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        match self.outcome.take() {
            Some(outcome) => self.queue.lock().finished.push((
                self.request.address,
                self.request.serial,
                outcome,
            )),
            None => self.queue.lock().waiting.push(self.request.clone()),
        }
    }
}
