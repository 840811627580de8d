//! Saving a few edits into an empty world and into a large one, and opening the large one.

use super::race::{Row, microseconds};
use anyhow::{Result, ensure};
use fastrand::Rng;
use nebula_io::WorldFile;
use nebula_physics::f32::rapier::prelude::*;
use nebula_physics::f32::{HybridOctreeCollider, WorldCollider};
use nebula_voxel::{DVec3, Edit, Grid, Level, MaterialId, Terrain};
use std::path::Path;
use std::time::Instant;

/// Edited bricks lie in a block of this many along X, Y and Z, just under the ground.
const BLOCK: [i32; 3] = [100, 10, 100];

const ROUNDS: usize = 21;

/// Digs a hole that lies within one brick.
fn dig(terrain: &Terrain, [x, y, z]: [i32; 3], rng: &mut Rng) -> Result<()> {
    let middle = DVec3::new(x.into(), (-1 - y).into(), z.into()) * 16.0
        + DVec3::from([(); 3].map(|()| 6.0 + 4.0 * rng.f64()));
    terrain.apply(&Edit::sphere(middle, 2.0 + 3.0 * rng.f64(), MaterialId::AIR))?;
    Ok(())
}

fn open_and_land(path: &Path) -> Result<f64> {
    let start = Instant::now();
    let terrain = WorldFile::open(path)?.terrain()?;
    let (mut world, mut ground) = (PhysicsWorld::new(), HybridOctreeCollider::new(&terrain));
    let body = RigidBodyBuilder::dynamic().translation(Vector::new(808.0, 2.0, 808.0));
    let body = world.insert(body, ColliderBuilder::cuboid(0.5, 0.5, 0.5)).0;
    while !world.bodies[body].is_sleeping() {
        ensure!(start.elapsed().as_secs() < 10, "the body does not come to rest");
        ground.update(&mut world)?;
        world.step();
    }
    Ok(start.elapsed().as_secs_f64() * 1e6)
}

pub fn rows(scene: &str, seed: u32) -> Result<Vec<Row>> {
    let (folder, mut rng) = (tempfile::tempdir()?, Rng::with_seed(seed.into()));
    let [small, large] = ["small.nebula", "large.nebula"].map(|name| folder.path().join(name));
    let empty = || Ok::<_, anyhow::Error>(Terrain::new(Grid::flat(1.0)?, Level));
    let full = empty()?;
    for index in 0..BLOCK.iter().product() {
        dig(
            &full,
            [index % BLOCK[0], index / BLOCK[0] % BLOCK[1], index / BLOCK[0] / BLOCK[1]],
            &mut rng,
        )?;
    }
    let start = Instant::now();
    WorldFile::create(&large)?.save(&full.snapshot())?;
    let whole = Row::timed(scene, "all 100,000", &[start.elapsed().as_secs_f64() * 1e6]);
    let whole = Row { memory_mb: Some(large.metadata()?.len() as f64 / 1e6), ..whole };
    let landings = (0..ROUNDS).map(|_| open_and_land(&large)).collect::<Result<Vec<_>>>()?;

    let (files, mut times) =
        ([WorldFile::replace(&small)?, WorldFile::open(&large)?], [Vec::new(), Vec::new()]);
    let full = files[1].terrain()?;
    for _ in 0..ROUNDS {
        let bricks = [(); 100].map(|()| BLOCK.map(|count| rng.i32(0..count)));
        for ((file, terrain), times) in files.iter().zip([empty()?, full.clone()]).zip(&mut times) {
            file.save(&terrain.snapshot())?;
            bricks.iter().try_for_each(|&brick| dig(&terrain, brick, &mut rng))?;
            let mut outcome = Ok(());
            times.push(microseconds(|| outcome = file.save(&terrain.snapshot())));
            outcome?;
        }
    }
    let mut rows = vec![
        Row::timed(scene, "100 into none", &times[0]),
        Row::timed(scene, "100 into 100,000", &times[1]),
    ];
    Row::compare(&mut rows, |index| index == 0);
    rows.extend([whole, Row::timed(scene, "open and land", &landings)]);
    Ok(rows)
}
