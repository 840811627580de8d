//! Runs several set-ups by turns, so that a noisy machine slows them all alike.

use super::hills::Hills;
use super::peers::Peer;
use super::stock::Stock;
use crate::statistics::percentile;
use nebula_scene::f32::Run;
use nebula_scene::{Scene, Simulation};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

/// Earlier steps are the bodies' fall, and are not counted.
const FIRST_COUNTED: usize = 180;

/// Steps in one turn: enough that the processor's caches are warm for most of them.
const TURN: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Ours,
    /// The fastest of these is what ratios are taken against.
    Rival,
    /// Shown for scale.
    Floor,
}

pub struct Entrant {
    pub name: String,
    pub role: Role,
    pub scene: Scene,
    /// Stock colliders to use in place of the scene's strategy.
    pub peer: Option<(Peer, Hills)>,
}

impl Entrant {
    pub fn ours(name: &str, role: Role, scene: Scene) -> Self {
        Self { name: name.into(), role, scene, peer: None }
    }
}

/// One set-up on one scene. Figures that could not be measured are `None`.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Row {
    pub scene: String,
    pub setup: String,
    /// Building the ground, and adding it and the bodies to the world.
    pub startup_ms: Option<f64>,
    pub median_step_us: Option<f64>,
    pub p99_step_us: Option<f64>,
    pub worst_step_us: Option<f64>,
    pub memory_mb: Option<f64>,
    /// The fastest rival's median step over this one's.
    pub ratio: Option<f64>,
    /// One call of `resolve_collision` for every body.
    pub resolve_us: Option<f64>,
    pub panic: Option<String>,
}

impl Row {
    /// With the figures of these times, in microseconds.
    pub fn timed(scene: &str, setup: &str, steps: &[f64]) -> Self {
        let [median_step_us, p99_step_us, worst_step_us] =
            [50, 99, 100].map(|rank| Some(percentile(steps, rank)));
        Self {
            scene: scene.into(),
            setup: setup.into(),
            median_step_us,
            p99_step_us,
            worst_step_us,
            ..Self::default()
        }
    }
}

struct Lane<'a> {
    entrant: &'a Entrant,
    /// `None` once it has panicked.
    run: Option<Run<'a>>,
    resolve_us: Vec<f64>,
    row: Row,
}

pub fn race(scene: &str, entrants: &[Entrant]) -> Vec<Row> {
    // A panic is a result here, and goes in the table.
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let steps = entrants.iter().map(|entrant| entrant.scene.steps).max().unwrap_or(0);
    let progress = crate::progress_bar(steps);
    let mut lanes = Vec::from_iter(entrants.iter().map(|entrant| Lane::start(scene, entrant)));
    for first in (0..steps).step_by(TURN) {
        lanes.iter_mut().for_each(|lane| lane.take_turn(first >= FIRST_COUNTED));
        progress.inc(TURN as u64);
    }
    std::panic::set_hook(usual_hook);

    let mut rows = Vec::from_iter(lanes.into_iter().map(Lane::finish));
    let rivals = rows.iter().zip(entrants).filter(|(_, entrant)| entrant.role == Role::Rival);
    let fastest = rivals.filter_map(|(row, _)| row.median_step_us).reduce(f64::min);
    rows.iter_mut()
        .for_each(|row| row.ratio = fastest.zip(row.median_step_us).map(|(best, own)| best / own));
    rows
}

fn resident_mb() -> Option<f64> {
    memory_stats::memory_stats().map(|stats| stats.physical_mem as f64 / 1e6)
}

/// The result of `work`, or the message that it panicked with.
fn survive<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        text.and_then(|text| text.lines().next()).unwrap_or_default().to_owned()
    })
}

impl<'a> Lane<'a> {
    fn start(scene: &str, entrant: &'a Entrant) -> Self {
        let mut row = Row { scene: scene.into(), setup: entrant.name.clone(), ..Row::default() };
        let (before, start) = (resident_mb(), Instant::now());
        let run = survive(|| match &entrant.peer {
            Some((peer, hills)) => Run::on_ground(&entrant.scene, |terrain, _| {
                Box::new(Stock::new(terrain, peer.colliders(hills, terrain.grid())))
            }),
            None => Run::new(&entrant.scene),
        });
        row.startup_ms = Some(start.elapsed().as_secs_f64() * 1e3);
        row.memory_mb = resident_mb().zip(before).map(|(after, before)| after - before);
        let run = run.map_err(|message| row.panic = Some(message)).ok();
        Self { entrant, run, resolve_us: Vec::new(), row }
    }

    fn take_turn(&mut self, is_counted: bool) {
        let Some(run) = &mut self.run else { return };
        if let Err(message) = survive(|| (0..TURN).try_for_each(|_| run.step().map(drop)))
            .and_then(|steps| steps.map_err(|error| error.to_string()))
        {
            (self.run, self.row.panic) = (None, Some(message));
        } else if is_counted && self.entrant.peer.is_none() {
            let start = Instant::now();
            std::hint::black_box(run.resolve_collisions());
            self.resolve_us.push(start.elapsed().as_secs_f64() * 1e6);
        }
    }

    fn finish(mut self) -> Row {
        let Some(report) = self.run.as_mut().and_then(|run| run.finish().ok()) else {
            return self.row;
        };
        let counted = report.step_us.get(FIRST_COUNTED..).unwrap_or_default();
        let Row { scene, setup, startup_ms, memory_mb, .. } = self.row;
        self.row = Row { startup_ms, memory_mb, ..Row::timed(&scene, &setup, counted) };
        if self.entrant.peer.is_none() {
            // Our strategies take their memory as they go, so start-up alone would flatter them.
            let held = report.metrics.memory_bytes as f64 / 1e6;
            self.row.memory_mb = self.row.memory_mb.map(|at_start| at_start + held);
            self.row.resolve_us = Some(percentile(&self.resolve_us, 50));
        }
        self.row
    }
}
