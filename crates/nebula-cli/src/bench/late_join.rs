//! What a server does for a player who is a little behind.

use super::race::{Row, microseconds};
use anyhow::{Result, ensure};
use fastrand::Rng;
use nebula_voxel::{Cell, Edit, Grid, IVec3, Level, MaterialId, Patch, RegionBounds, Terrain};

/// Along each side of a block of 4,096 bricks, every one of which has edits.
const BRICKS: i32 = 16;

const CHANGED_BRICKS: usize = 61;

const ROUNDS: usize = 101;

/// Digs or builds a ball that lies within one brick.
fn edit(terrain: &Terrain, brick: Cell, rng: &mut Rng) -> Result<()> {
    let middle = brick.0 * 16 + IVec3::from([(); 3].map(|()| rng.i32(6..10)));
    let material = MaterialId(rng.u16(0..3));
    terrain.apply(&Edit::sphere(middle.as_dvec3(), 2.0 + 3.0 * rng.f64(), material))?;
    Ok(())
}

pub fn rows(scene: &str, seed: u32) -> Result<Vec<Row>> {
    let mut rng = Rng::with_seed(seed.into());
    let server = Terrain::new(Grid::flat(1.0)?, Level);
    let block = RegionBounds::new([0, -BRICKS, 0], [BRICKS, 0, BRICKS]);
    let region = RegionBounds::new(block.min.0 * 16, block.max.0 * 16);
    let mut bricks = Vec::from_iter(block.cells());
    bricks.iter().try_for_each(|&brick| edit(&server, brick, &mut rng))?;
    let client = Terrain::new(Grid::flat(1.0)?, Level);
    client.apply_patch(&Patch::from_bytes(&server.snapshot().patch().to_bytes())?)?;

    let [mut making, mut applying, mut hashing] = [const { Vec::new() }; 3];
    let mut bytes = Vec::new();
    for _ in 0..ROUNDS {
        let older = server.snapshot();
        rng.shuffle(&mut bricks);
        bricks[..CHANGED_BRICKS].iter().try_for_each(|&brick| edit(&server, brick, &mut rng))?;
        let newer = server.snapshot();

        making.push(microseconds(|| bytes = newer.patch_since(&older).to_bytes()));
        let mut outcome = Ok(());
        applying.push(microseconds(|| {
            outcome =
                Patch::from_bytes(&bytes).and_then(|patch| client.apply_patch(&patch)).map(drop);
        }));
        outcome?;
        let mut hash = 0;
        hashing.push(microseconds(|| hash = newer.hash_of(&region)));
        ensure!(client.snapshot().hash_of(&region) == hash, "the client differs from the server");
    }
    let memory_mb = Some(bytes.len() as f64 / 1e6);
    Ok(vec![
        Row { memory_mb, ..Row::timed(scene, "make and encode", &making) },
        Row::timed(scene, "decode and apply", &applying),
        Row::timed(scene, "hash", &hashing),
    ])
}
