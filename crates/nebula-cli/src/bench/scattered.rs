//! A million scattered digs, saved as they go, and a tour of them after reopening.

use super::race::{Row, microseconds};
use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use nebula_io::WorldFile;
use nebula_voxel::{DVec3, Edit, Grid, Level, MaterialId, Terrain};

/// There is a row for each such share of the digs, to show where memory levels off.
const LEGS: usize = 4;
const DIGS_PER_LEG: usize = 250_000;
const DIGS_PER_SAVE: usize = 2000;

/// Of the square that they lie in, in metres: about one dig for each column of bricks.
const WIDTH: f64 = 16_000.0;

/// Each dig is a brick or two of its own, in no order.
fn places(seed: u32) -> impl Iterator<Item = DVec3> {
    let mut rng = Rng::with_seed(seed.into());
    std::iter::repeat_with(move || DVec3::new(rng.f64() * WIDTH, -8.0, rng.f64() * WIDTH))
}

fn process_bytes() -> Result<usize> {
    Ok(memory_stats::memory_stats().context("memory cannot be measured here")?.physical_mem)
}

/// Times `step` at each place, and calls `pause` as often as a save is due.
fn legs(
    scene: &str,
    name: &str,
    seed: u32,
    start_bytes: usize,
    mut step: impl FnMut(DVec3) -> Result<()>,
    mut pause: impl FnMut() -> Result<()>,
) -> Result<Vec<Row>> {
    let mut places = places(seed);
    let mut rows = Vec::new();
    for leg in 1..=LEGS {
        let mut times = Vec::with_capacity(DIGS_PER_LEG);
        let mut most_bytes = 0;
        for _ in 0..DIGS_PER_LEG / DIGS_PER_SAVE {
            for place in places.by_ref().take(DIGS_PER_SAVE) {
                let mut outcome = Ok(());
                times.push(microseconds(|| outcome = step(place)));
                outcome?;
            }
            pause()?;
            most_bytes = most_bytes.max(process_bytes()?);
        }
        let memory_mb = Some(most_bytes.saturating_sub(start_bytes) as f64 / 1e6);
        let setup = format!("{name} {}", leg * DIGS_PER_LEG);
        rows.push(Row { memory_mb, ..Row::timed(scene, &setup, &times) });
    }
    Ok(rows)
}

pub fn rows(scene: &str, seed: u32) -> Result<Vec<Row>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("scattered.nebula");
    let start_bytes = process_bytes()?;

    let file = WorldFile::create(&path)?;
    let terrain = Terrain::new(Grid::flat(1.0)?, Level);
    let dig = |place| Ok(terrain.apply(&Edit::sphere(place, 2.0, MaterialId::AIR)).map(drop)?);
    let save = || Ok(file.save(&terrain.snapshot())?);
    let mut rows = legs(scene, "dig", seed, start_bytes, dig, save)?;
    drop(terrain);
    drop(file);

    let terrain = WorldFile::open(&path)?.terrain()?;
    let visit = |place| {
        ensure!(terrain.material_at(place) == MaterialId::AIR, "the dig at {place} is lost");
        Ok(())
    };
    rows.extend(legs(scene, "tour", seed, start_bytes, visit, || Ok(()))?);
    Ok(rows)
}
