//! What a collision strategy costs.

use std::sync::atomic::{AtomicU64, Ordering};
use web_time::{Duration, Instant};

/// What a collision strategy has cost so far. Every figure is measured.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct ColliderMetrics {
    /// The strategy, as scene files name it.
    pub strategy_name: &'static str,
    /// The time that `init` took.
    pub init_time_ms: f64,
    /// The time in `update`, as an average a step.
    pub update_time_us: f64,
    /// The time in `resolve_collision`, as an average a step.
    pub resolve_time_us: f64,
    /// Colliders that it has in the world now.
    pub active_colliders: usize,
    /// Faces that those colliders store.
    pub total_faces: usize,
    /// Memory held for collision: generated bricks, stored geometry and what each pair keeps.
    pub memory_bytes: usize,
    /// Chunk colliders made so far.
    pub chunks_loaded: usize,
    /// Chunk colliders dropped so far.
    pub chunks_unloaded: usize,
    /// Faces made so far.
    pub faces_generated: usize,
}

/// The time spent in one kind of call, from any thread.
#[derive(Debug, Default)]
pub(crate) struct Stopwatch {
    nanoseconds: AtomicU64,
}

impl Stopwatch {
    pub fn add_since(&self, start: Instant) {
        self.nanoseconds.fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
    }

    pub fn total(&self) -> Duration {
        Duration::from_nanos(self.nanoseconds.load(Ordering::Relaxed))
    }
}

/// The times that every strategy reports.
#[derive(Debug, Default)]
pub(crate) struct Timings {
    pub init: Stopwatch,
    pub update: Stopwatch,
    pub resolve: Stopwatch,
    pub steps: u64,
}

impl Timings {
    pub fn metrics(&self, strategy_name: &'static str) -> ColliderMetrics {
        let a_step =
            |watch: &Stopwatch| watch.total().as_secs_f64() * 1e6 / self.steps.max(1) as f64;
        ColliderMetrics {
            strategy_name,
            init_time_ms: self.init.total().as_secs_f64() * 1e3,
            update_time_us: a_step(&self.update),
            resolve_time_us: a_step(&self.resolve),
            ..Default::default()
        }
    }
}
