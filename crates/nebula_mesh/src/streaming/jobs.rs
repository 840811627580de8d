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
pub(super) struct Order {
    pub address: ChunkAddress,
    pub slabs: Range<i32>,
    /// Tells its result from that of an earlier order for the same chunk.
    pub ticket: u64,
    pub terrain: Snapshot,
}

/// An order's meshes, or what its source panicked with.
pub(super) type Delivery = (ChunkAddress, u64, std::thread::Result<Vec<ChunkMesh>>);

#[derive(Default)]
pub(super) struct Board {
    /// The most needed is last.
    pub waiting: Vec<Order>,
    pub delivered: Vec<Delivery>,
    /// Threads that will go on taking orders until there are none.
    pub working: usize,
}

/// Shared between a streamer and whoever runs its jobs.
#[derive(Clone, Default)]
pub(super) struct SharedBoard(Arc<Mutex<Board>>);

impl SharedBoard {
    pub fn lock(&self) -> MutexGuard<'_, Board> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn job(&self, order: Order) -> Job {
        Job { order, board: self.clone(), outcome: None }
    }

    /// Starts threads until `count` are at work, or each waiting job has one.
    pub fn staff(&self, count: usize) {
        let mut board = self.lock();
        let missing = count.saturating_sub(board.working).min(board.waiting.len());
        board.working += missing;
        drop(board);
        for board in std::iter::repeat_n(self.clone(), missing) {
            std::thread::spawn(move || board.work());
        }
    }

    fn work(&self) {
        let mut mesher = Mesher::default();
        loop {
            let mut board = self.lock();
            let Some(order) = board.waiting.pop() else { return board.working -= 1 };
            drop(board);
            self.job(order).run(&mut mesher);
        }
    }
}

/// The meshing of one chunk. It may run on any thread, and in any order with the others. One that is
/// dropped goes back into the queue.
pub struct Job {
    order: Order,
    board: SharedBoard,
    outcome: Option<std::thread::Result<Vec<ChunkMesh>>>,
}

impl Job {
    /// Which chunk.
    pub fn address(&self) -> ChunkAddress {
        self.order.address
    }

    /// Makes the meshes, which the streamer takes in on its next update.
    pub fn run(mut self, mesher: &mut Mesher) {
        let Order { address, slabs, terrain, .. } = &self.order;
        let outcome =
            catch_unwind(AssertUnwindSafe(|| mesher.mesh_slabs(terrain, *address, slabs.clone())));
        // A panic may have left it half way through a mesh.
        self.outcome = Some(outcome.inspect_err(|_| *mesher = Mesher::default()));
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        match self.outcome.take() {
            Some(outcome) => {
                self.board.lock().delivered.push((self.order.address, self.order.ticket, outcome))
            }
            None => self.board.lock().waiting.push(self.order.clone()),
        }
    }
}
