//! What a checkpoint costs, in memory and as bytes.

use super::race::Row;
use super::scenes::{BLOCKS, Layout};
use anyhow::{Result, ensure};
use fastrand::Rng;
use nebula_physics::Strategy;
use nebula_physics::f32::rapier::prelude::PhysicsWorld;
use nebula_physics::f32::{Checkpoint, Stepper};
use nebula_scene::Simulation;
use nebula_scene::f32::Run;
use nebula_voxel::{DVec3, Edit, MaterialId, Terrain};

const SMALL: Layout = Layout { side: 64, bodies: 20, ..BLOCKS };

/// Steps for the bodies to land.
const WARM_UP: usize = 180;

const ROUNDS: usize = 21;

pub fn rows(scene: &str, seed: u32) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for layout in [SMALL, BLOCKS] {
        for strategy in [Strategy::Hybrid, Strategy::Chunked] {
            let name = format!("{scene}, {} {}", layout.bodies, strategy.name());
            rows.extend(rows_for(&name, layout, strategy, seed)?);
        }
    }
    Ok(rows)
}

/// The world has one dig for each body. Every restore takes back one more dig and one step.
fn rows_for(name: &str, layout: Layout, strategy: Strategy, seed: u32) -> Result<Vec<Row>> {
    let mut rng = Rng::with_seed(seed.into());
    let mut scene = layout.scene(seed);
    scene.physics.world_collision_strategy = strategy;
    let mut run = Run::new(&scene)?;
    let terrain = run.terrain().clone();
    (0..layout.bodies).try_for_each(|_| dig(&terrain, layout, &mut rng))?;
    (0..WARM_UP).try_for_each(|_| run.step().map(drop))?;
    let (world, stepper) = run.parts_mut();

    let mut times = [const { Vec::new() }; 5];
    let [stepping, saving, restoring, encoding, decoding] = &mut times;
    let mut size = 0;
    for _ in 0..ROUNDS {
        let checkpoint = timed(saving, || stepper.checkpoint(world))?;
        let bytes = timed(encoding, || checkpoint.to_bytes())?;
        size = bytes.len();
        timed(stepping, || stepper.step(world))?;
        let expected = positions(world);

        dig(&terrain, layout, &mut rng)?;
        timed(restoring, || stepper.restore(world, &checkpoint))?;
        check_next_step(world, stepper, &expected)?;

        dig(&terrain, layout, &mut rng)?;
        timed(decoding, || stepper.restore(world, &Checkpoint::from_bytes(&bytes, &terrain)?))?;
        check_next_step(world, stepper, &expected)?;
    }
    Ok(vec![
        Row::timed(name, "checkpoint", saving),
        Row::timed(name, "restore", restoring),
        Row { memory_mb: Some(size as f64 / 1e6), ..Row::timed(name, "to bytes", encoding) },
        Row::timed(name, "restore from bytes", decoding),
        Row::timed(name, "step", stepping),
    ])
}

fn timed<T>(times: &mut Vec<f64>, work: impl FnOnce() -> T) -> T {
    let start = std::time::Instant::now();
    let outcome = work();
    times.push(start.elapsed().as_secs_f64() * 1e6);
    outcome
}

fn dig(terrain: &Terrain, layout: Layout, rng: &mut Rng) -> Result<()> {
    let [x, z] = [(); 2].map(|()| (rng.f64() - 0.5) * 0.8 * f64::from(layout.side));
    let height = terrain.surface_height([x, 0.0, z]).unwrap_or_default();
    terrain.apply(&Edit::sphere(DVec3::new(x, height, z), 2.0, MaterialId::AIR))?;
    Ok(())
}

fn positions(world: &PhysicsWorld) -> Vec<[f32; 3]> {
    world.bodies.iter().map(|(_, body)| body.translation().into()).collect()
}

fn check_next_step(
    world: &mut PhysicsWorld,
    stepper: &mut Stepper,
    expected: &[[f32; 3]],
) -> Result<()> {
    stepper.step(world)?;
    ensure!(positions(world) == expected, "the restored world differs from the original");
    Ok(())
}
