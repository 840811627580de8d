//! A first landing on a seeded Earth, and a fast flight just over its ground.

use super::race::Row;

use anyhow::{Context, Result, ensure};
use nebula_physics::f32::Stepper;
use nebula_physics::f32::rapier::prelude::*;
use nebula_voxel::{DVec3, LatLon, Planet, Seeded, Terrain, WorldPoint};
use std::time::Instant;

/// In m/s.
const SPEED: f64 = 300.0;

/// Steps in 10 km.
const LEG: usize = 2000;

/// Small, so that 50 km fills it several times over.
const CACHE_BYTES: usize = 2_000_000;

pub fn rows(scene: &str, seed: u32) -> Result<Vec<Row>> {
    let row = |setup: String, steps: &[f64], terrain: &Terrain| Row {
        memory_mb: Some(terrain.cache_bytes() as f64 / 1e6),
        ..Row::timed(scene, &setup, steps)
    };
    let start = Instant::now();
    let mut flight = Flight::new(seed)?;
    let mut steps = Vec::new();
    while !flight.world.bodies[flight.body].is_sleeping() {
        ensure!(steps.len() < LEG, "the first body does not come to rest");
        steps.push(flight.step()?);
    }
    let startup_ms = Some(start.elapsed().as_secs_f64() * 1e3);
    let mut rows = vec![Row { startup_ms, ..row("first landing".into(), &steps, &flight.terrain) }];
    for leg in 1..=5 {
        let steps = (0..LEG).map(|_| flight.skim()).collect::<Result<Vec<_>>>()?;

        rows.push(row(format!("to {leg}0 km"), &steps, &flight.terrain));
    }
    Ok(rows)
}

struct Flight {
    terrain: Terrain,
    /// The same ground, for steering. Asking `terrain` would warm its cache for the step.
    chart: Terrain,
    world: PhysicsWorld,
    stepper: Stepper,
    body: RigidBodyHandle,
    /// Where the body would be at sea level.
    track: WorldPoint,
}

impl Flight {
    /// Makes an Earth, and puts a box a metre over its ground.
    fn new(seed: u32) -> Result<Self> {
        let (grid, source) = (Planet::EARTH.grid(1.0)?, Seeded::new(seed.into()));
        let track = grid.at(LatLon::new(20.0, 44.8), 0.0).context("Earth has no such place")?;
        let terrain =
            Terrain::builder(grid.clone(), source.clone()).cache_bytes(CACHE_BYTES).build();
        let above = terrain.spawn_point(track, 1.5).context("Earth has no ground")?;
        let mut world = PhysicsWorld::new();
        let stepper = Stepper::new(&mut world, &terrain, Planet::EARTH.gravity, above);
        let body = RigidBodyBuilder::dynamic().pose(stepper.upright(above));
        let body = world.insert(body, ColliderBuilder::cuboid(0.5, 0.5, 0.5)).0;
        Ok(Self { terrain, chart: Terrain::new(grid, source), world, stepper, body, track })
    }

    /// One step, and its time in microseconds.
    fn step(&mut self) -> Result<f64> {
        let start = Instant::now();
        self.stepper.step(&mut self.world)?;
        Ok(start.elapsed().as_secs_f64() * 1e6)
    }

    /// One step eastward, from half a metre clear of the ground.
    fn skim(&mut self) -> Result<f64> {
        let stride = DVec3::Y.cross(self.track.0).normalize() * SPEED / 60.0;
        self.track = self.track + stride;
        let above = self.chart.spawn_point(self.track, 1.0).context("Earth has no ground")?;
        let body = &mut self.world.bodies[self.body];
        body.set_position(self.stepper.upright(above), true);
        body.set_linvel((stride * 60.0).as_vec3(), true);
        body.set_angvel(Vector::ZERO, true);
        self.step()
    }
}
