//! Rays, shape casts and character moves through Rapier's query pipeline, on the `blocks` hills.

use super::patchwork::Patchwork;
use super::peers::Peer;
use super::race::{Row, microseconds};
use super::scenes::BLOCKS;
use super::smooth::{self, SmoothPeer};
use anyhow::{Result, ensure};
use fastrand::Rng;
use nebula_physics::f32::rapier::control::KinematicCharacterController;
use nebula_physics::f32::rapier::parry::query::ShapeCastOptions;
use nebula_physics::f32::rapier::prelude::*;
use nebula_physics::f32::{HybridOctreeCollider, WorldCollider};
use nebula_voxel::Terrain;

/// Queries in a turn, so that microseconds for a turn are nanoseconds for a query.
const BATCH: usize = 1000;
const TURNS: usize = 100;

struct Lane {
    name: &'static str,
    world: PhysicsWorld,
    ground: Option<HybridOctreeCollider>,
    times: Vec<f64>,
}

pub struct Queries {
    lanes: Vec<Lane>,
    seed: u32,
    rng: Rng,
}

impl Queries {
    pub fn new(scene: &str, seed: u32, only: &[String]) -> Result<Self> {
        let terrain = BLOCKS.scene(seed).terrain();
        let build = |index: usize| {
            Peer::USUAL[index].colliders(&BLOCKS.hills(seed), terrain.grid(), Patchwork::Plain)
        };
        Self::against(scene, seed, only, &terrain, &Peer::USUAL.map(Peer::name), build)
    }

    /// The same on smooth hills.
    pub fn smooth(scene: &str, seed: u32, only: &[String]) -> Result<Self> {
        let terrain = smooth::scene(BLOCKS, seed).terrain();
        let build =
            |index: usize| SmoothPeer::ALL[index].colliders(&BLOCKS.hills(seed), terrain.grid());
        Self::against(scene, seed, only, &terrain, &SmoothPeer::ALL.map(SmoothPeer::name), build)
    }

    /// `build` gives the colliders of each of `peers`, by its index.
    fn against(
        scene: &str,
        seed: u32,
        only: &[String],
        terrain: &Terrain,
        peers: &[&'static str],
        build: impl Fn(usize) -> Vec<Collider>,
    ) -> Result<Self> {
        super::check_names(scene, only, &[&["hybrid"], peers].concat())?;
        let (mut world, mut ground) = (PhysicsWorld::new(), HybridOctreeCollider::new(terrain));
        ground.init(&mut world)?;
        let mut lanes =
            vec![Lane { name: "hybrid", world, ground: Some(ground), times: Vec::new() }];
        for (index, &name) in peers.iter().enumerate() {
            if only.is_empty() || only.iter().any(|wanted| wanted == name) {
                let mut world = PhysicsWorld::new();
                build(index).into_iter().for_each(|collider| _ = world.colliders.insert(collider));
                lanes.push(Lane { name, world, ground: None, times: Vec::new() });
            }
        }
        lanes.iter_mut().for_each(|lane| lane.world.step());
        Ok(Self { lanes, seed, rng: Rng::with_seed(seed.into()) })
    }

    /// From `lowest` to 12 m over the ground, heading level or a little down.
    fn ray(&mut self, lowest: f32) -> Ray {
        let mut between = |low: f32, high: f32| low + (high - low) * self.rng.f32();
        let (half, hills) = (BLOCKS.side as f32 / 2.0, BLOCKS.hills(self.seed));
        let [x, z] = [(); 2].map(|()| between(-0.8, 0.8) * half);
        let y = hills.height((x + half) as i32, (z + half) as i32) as f32 + between(lowest, 12.0);
        Ray::new(
            Vector::new(x, y, z),
            Vector::new(between(-1.0, 1.0), between(-0.5, 0.1), between(-1.0, 1.0)).normalize(),
        )
    }

    /// Every set-up answers the same fresh queries in each turn, and they must agree on what hits.
    fn race(
        mut self,
        scene: &str,
        lowest: f32,
        hits: impl Fn(&PhysicsWorld, &Ray) -> bool,
    ) -> Result<Vec<Row>> {
        for _ in 0..TURNS {
            let (rays, mut counts) =
                (Vec::from_iter((0..BATCH).map(|_| self.ray(lowest))), Vec::new());
            for Lane { world, times, .. } in &mut self.lanes {
                times.push(microseconds(|| {
                    counts.push(rays.iter().filter(|ray| hits(world, ray)).count())
                }));
            }
            ensure!(
                counts.iter().all(|count| count.abs_diff(counts[0]) <= BATCH / 50),
                "the set-ups disagree: {counts:?} hits"
            );
        }
        Ok(self.rows(scene))
    }

    fn rows(&self, scene: &str) -> Vec<Row> {
        let mut rows =
            Vec::from_iter(self.lanes.iter().map(|lane| Row::timed(scene, lane.name, &lane.times)));
        Row::compare(&mut rows, |index| index > 0);
        rows
    }

    pub fn rays(self, scene: &str) -> Result<Vec<Row>> {
        self.race(scene, 1.0, |world, ray| {
            world.cast_ray(ray, 200.0, true, QueryFilter::new()).is_some()
        })
    }

    /// Balls, capsules and boxes, cast 20 m.
    pub fn casts(self, scene: &str) -> Result<Vec<Row>> {
        let shapes = [
            SharedShape::ball(0.5),
            SharedShape::capsule_y(0.5, 0.4),
            SharedShape::cuboid(0.5, 0.5, 0.5),
        ];
        self.race(scene, 3.0, |world, ray| {
            let (shape, pose) =
                (&shapes[ray.origin.y.to_bits() as usize % 3], Pose::new(ray.origin, ray.dir));
            world
                .query_pipeline()
                .cast_shape(
                    &pose,
                    ray.dir,
                    &**shape,
                    ShapeCastOptions::with_max_time_of_impact(20.0),
                )
                .is_some()
        })
    }

    /// Rapier's own controller walks 1,000 capsules at 4 m/s. Our time includes the terrain's update.
    pub fn moves(mut self, scene: &str) -> Result<Vec<Row>> {
        let (starts, shape) =
            (Vec::from_iter((0..BATCH).map(|_| self.ray(3.0))), SharedShape::capsule_y(0.5, 0.4));
        let (controller, step) = (KinematicCharacterController::default(), 1.0 / 60.0);
        let mut walkers =
            Vec::from_iter(self.lanes.iter_mut().map(|lane| {
                let body = |start: &Ray| {
                    RigidBodyBuilder::kinematic_position_based().translation(start.origin)
                };
                Vec::from_iter(starts.iter().map(|start| {
                    lane.world.insert(body(start), ColliderBuilder::new(shape.clone())).0
                }))
            }));
        for turn in 0..2 * TURNS {
            for (Lane { world, ground, times, .. }, walkers) in
                self.lanes.iter_mut().zip(&mut walkers)
            {
                let mut outcome = Ok(());
                let update = microseconds(|| {
                    outcome = ground.as_mut().map_or(Ok(()), |ground| ground.update(world))
                });
                outcome?;
                world.step();
                let (queries, mut motions) = (
                    world.query_pipeline_with_filter(QueryFilter::only_fixed()),
                    Vec::with_capacity(BATCH),
                );
                let walk = |(&body, start): (&RigidBodyHandle, &Ray)| {
                    // They drop to the ground first, and turn about now and then.
                    let way = start.dir.with_y(0.0).normalize()
                        * if turn / 30 % 2 == 0 { 4.0 } else { -4.0 };
                    let wish = way.with_y(if turn < TURNS / 2 { -20.0 } else { -2.0 }) * step;
                    controller
                        .move_shape(
                            step,
                            &queries,
                            &*shape,
                            world.bodies[body].position(),
                            wish,
                            |_| {},
                        )
                        .translation
                };
                let time = microseconds(|| motions.extend(walkers.iter().zip(&starts).map(walk)));
                times.extend((turn >= TURNS).then_some(update + time));
                for (&body, motion) in walkers.iter().zip(motions) {
                    let to = world.bodies[body].translation() + motion;
                    world.bodies[body].set_next_kinematic_translation(to);
                }
            }
        }
        Ok(self.rows(scene))
    }
}
