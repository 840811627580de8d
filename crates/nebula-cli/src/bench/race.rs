//! Runs several set-ups by turns, so that a noisy machine slows them all alike.

use super::patchwork::Patchwork;
use super::stock::Stock;
use crate::statistics::percentile;
use nebula_physics::f32::rapier::prelude::Collider;
use nebula_scene::f32::Run;
use nebula_scene::{RunError, Scene, Simulation};
use nebula_voxel::Terrain;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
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
    peer: Option<Rc<Builder>>,
    patchwork: Patchwork,
}

type Builder = dyn Fn(&Terrain, Patchwork) -> Vec<Collider>;

impl Entrant {
    pub fn ours(name: &str, role: Role, scene: Scene) -> Self {
        Self { name: name.into(), role, scene, peer: None, patchwork: Patchwork::Plain }
    }

    pub fn stock(
        name: &str,
        role: Role,
        scene: Scene,
        colliders: impl Fn(&Terrain, Patchwork) -> Vec<Collider> + 'static,
    ) -> Self {
        Self { peer: Some(Rc::new(colliders)), ..Self::ours(name, role, scene) }
    }

    /// The same on ground of twelve frictions.
    pub fn mixed(&self) -> Self {
        let mut scene = self.scene.clone();
        let patchwork = Patchwork::paint(&mut scene);
        Self { name: self.name.clone(), role: self.role, scene, peer: self.peer.clone(), patchwork }
    }
}

/// One set-up on one scene. Figures that could not be measured are `None`.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Row {
    pub scene: String,
    pub setup: String,
    /// Building the ground, adding it and the bodies to the world, and the first step.
    pub startup_ms: Option<f64>,
    pub median_step_us: Option<f64>,
    pub p99_step_us: Option<f64>,
    pub worst_step_us: Option<f64>,
    pub memory_mb: Option<f64>,
    /// The fastest rival's median step over this one's.
    pub ratio: Option<f64>,
    /// One call of `resolve_collision` for every body.
    pub resolve_us: Option<f64>,
    /// The strategy's `ColliderMetrics` at the end.
    pub metrics: Option<serde_json::Value>,
    pub panic: Option<String>,
}

pub fn microseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e6
}

impl Row {
    /// Sets each ratio against the fastest of the rivals, which are told by their places.
    pub fn compare(rows: &mut [Self], is_rival: impl Fn(usize) -> bool) {
        let rivals = rows.iter().enumerate().filter(|(index, _)| is_rival(*index));
        let fastest = rivals.filter_map(|(_, row)| row.median_step_us).reduce(f64::min);
        rows.iter_mut().for_each(|row| {
            row.ratio = fastest.zip(row.median_step_us).map(|(best, own)| best / own)
        });
    }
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
    let progress = crate::progress::bar("timing", steps);
    let before = resident_mb();
    let mut lanes = Vec::from_iter(entrants.iter().map(|entrant| Lane::start(scene, entrant)));
    for first in (0..steps).step_by(TURN) {
        lanes.iter_mut().for_each(|lane| lane.take_turn(first >= FIRST_COUNTED));
        progress.inc(TURN as u64);
    }
    std::panic::set_hook(usual_hook);

    let growth = resident_mb().zip(before).map(|(after, before)| after - before);
    let mut rows = Vec::from_iter(lanes.into_iter().map(Lane::finish));
    // Only a set-up that has the process to itself can be charged for that.
    if let [only] = &mut rows[..] {
        only.memory_mb = growth;
    }
    Row::compare(&mut rows, |index| entrants[index].role == Role::Rival);
    rows
}

pub fn resident_mb() -> Option<f64> {
    memory_stats::memory_stats().map(|stats| stats.physical_mem as f64 / 1e6)
}

/// The result of `work`, or the message that it failed or panicked with.
fn survive<T>(work: impl FnOnce() -> Result<T, RunError>) -> Result<T, String> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        text.and_then(|text| text.lines().next()).unwrap_or_default().to_owned()
    });
    outcome?.map_err(|error| error.to_string())
}

impl<'a> Lane<'a> {
    fn start(scene: &str, entrant: &'a Entrant) -> Self {
        let mut row = Row { scene: scene.into(), setup: entrant.name.clone(), ..Row::default() };
        let start = Instant::now();
        let run = survive(|| {
            let mut run = match &entrant.peer {
                Some(colliders) => Run::on_ground(&entrant.scene, |terrain, _| {
                    Ok(Box::new(Stock::new(terrain, colliders(terrain, entrant.patchwork))))
                }),
                None => Run::new(&entrant.scene),
            }?;
            run.step().map(|_| run)
        });
        row.startup_ms = Some(start.elapsed().as_secs_f64() * 1e3);
        let run = run.map_err(|message| row.panic = Some(message)).ok();
        Self { entrant, run, resolve_us: Vec::new(), row }
    }

    fn take_turn(&mut self, is_counted: bool) {
        let Some(run) = &mut self.run else { return };
        if let Err(message) = survive(|| (0..TURN).try_for_each(|_| run.step().map(drop))) {
            (self.run, self.row.panic) = (None, Some(message));
        } else if is_counted && self.entrant.peer.is_none() {
            self.resolve_us
                .push(microseconds(|| _ = std::hint::black_box(run.resolve_collisions())));
        }
    }

    fn finish(mut self) -> Row {
        let Some(report) = self.run.as_mut().and_then(|run| run.finish().ok()) else {
            return self.row;
        };
        let counted = report.step_us.get(FIRST_COUNTED..).unwrap_or_default();
        let Row { scene, setup, startup_ms, .. } = self.row;
        self.row = Row { startup_ms, ..Row::timed(&scene, &setup, counted) };
        if self.entrant.peer.is_none() {
            self.row.metrics = serde_json::to_value(&report.metrics).ok();
            self.row.resolve_us = Some(percentile(&self.resolve_us, 50));
        }
        self.row
    }
}
