//! Streaming the meshes of a seeded Earth in real time: from a cold start, on a descent, and for digs.

use super::race::{Row, microseconds, resident_mb};
use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use nebula_mesh::{ChunkMesh, MeshKey, Streamer, Viewer};
use nebula_voxel::{Edit, LatLon, MaterialId, Planet, Seeded, Source, Terrain, WorldPoint};
use std::time::{Duration, Instant};

const FRAME: Duration = Duration::from_micros(16_667);

/// The descent takes this many frames from 10,000 km to 2 m, each losing the same share of its height.
const FRAMES: u32 = 1200;

/// Stands for an engine, which keeps every mesh that is shown.
struct Screen {
    terrain: Terrain,
    streamer: Streamer,
    meshes: HashMap<MeshKey, ChunkMesh>,
    times: Vec<f64>,
    peak_mb: f64,
}

impl Screen {
    fn new(seed: u32) -> Result<Self> {
        let terrain =
            Terrain::new(Planet::EARTH.grid(1.0)?, Seeded::new(seed.into()).with_sea(0.0));
        Ok(Self {
            streamer: Streamer::new(&terrain),
            terrain,
            meshes: HashMap::default(),
            times: Vec::new(),
            peak_mb: 0.0,
        })
    }

    /// Returns whether any mesh came.
    fn frame(&mut self, eye: WorldPoint) -> bool {
        let (start, mut changes) = (Instant::now(), Default::default());
        self.times.push(microseconds(|| {
            changes = self.streamer.update(&[Viewer::new(eye, 60f64.to_radians(), 1080.0)])
        }));
        let has_new = !changes.add.is_empty();
        changes.remove.iter().for_each(|key| _ = self.meshes.remove(key));
        self.meshes.extend(changes.add.into_iter().map(|mesh| (mesh.key, mesh)));
        self.peak_mb = self.peak_mb.max(resident_mb().unwrap_or(0.0));
        std::thread::sleep(FRAME.saturating_sub(start.elapsed()));
        has_new
    }

    fn row(&mut self, scene: &str, setup: &str, start: Option<Instant>) -> Row {
        let startup_ms = start.map(|start| start.elapsed().as_secs_f64() * 1e3);
        // A later run would be charged for what the allocator has kept from the first.
        Row {
            startup_ms,
            memory_mb: (setup == "descent").then_some(self.peak_mb),
            ..Row::timed(scene, setup, &std::mem::take(&mut self.times))
        }
    }
}

pub fn rows(scene: &str, seed: u32) -> Result<Vec<Row>> {
    let chart = Screen::new(seed)?.terrain;
    let places = (0..360).filter_map(|east| {
        chart.spawn_point(chart.grid().at(LatLon::new(35.0, 44.9 + f64::from(east)), 0.0)?, 1.0)
    });
    let ground = places
        .into_iter()
        .find(|&place| chart.grid().height(place) > 100.0)
        .context("Earth has no land")?;
    let (up, aside) = (chart.grid().up(ground), ground.0.normalize().any_orthonormal_vector());

    let mut screen = Screen::new(seed)?;
    for frame in 0..=FRAMES {
        screen.frame(
            ground + (up + aside) * 1e7 * libm::pow(2e-7, f64::from(frame) / f64::from(FRAMES)),
        );
    }
    let mut rows = vec![screen.row(scene, "descent", None)];
    drop(screen);

    let (start, mut screen) = (Instant::now(), Screen::new(seed)?);
    while !screen.frame(ground) {}
    rows.push(screen.row(scene, "whole planet", Some(start)));
    while !screen.streamer.is_settled() {
        screen.frame(ground);
    }
    rows.push(screen.row(scene, "full detail", Some(start)));

    for dig in 0..100 {
        let way = up.cross(aside) * f64::from(dig % 10 * 7) + aside * f64::from(dig / 10 * 7);
        let spot = screen.terrain.spawn_point(ground + way, 0.0).context("Earth has no ground")?;
        screen.terrain.apply(&Edit::sphere(spot, 4.0, MaterialId::AIR))?;
        ensure!(
            screen.frame(ground) && screen.streamer.is_settled(),
            "a dig was not meshed by the next frame"
        );
    }
    rows.push(screen.row(scene, "digs", None));
    Ok(rows)
}
