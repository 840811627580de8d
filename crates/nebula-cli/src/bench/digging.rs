//! Digs among 1,000 sleepers: one now and then against the stock set-ups, and one on every step.

use super::hills::Hills;
use super::peers::{CHUNK, Ground, Peer};
use super::race::{Row, microseconds};
use super::scenes::BLOCKS;
use anyhow::Result;
use foldhash::HashMap;
use nebula_physics::f32::rapier::prelude::*;
use nebula_physics::f32::{ColliderSettings, WorldCollider, collider_for};
use nebula_physics::{PhysicsConfig, Strategy};
use nebula_voxel::{Cell, Edit, Grid, IVec3, MaterialId, RegionBounds, Terrain};

const SLEEPERS: i32 = 1000;

/// In cells, which are 1 m.
const RADIUS: i32 = 4;

const DIGS: i32 = 40;

/// Untimed steps before each dig, in which what the last one woke goes back to sleep.
const PAUSE: usize = 90;

/// Steps in each half of the minute of digging.
const HALF_MINUTE: i32 = 1800;

enum Digger {
    Ours(Box<dyn WorldCollider>),
    /// It keeps a dug world as columns, which is less work than cells would be.
    Trimesh(HashMap<IVec3, i32>),
    Voxels,
    VoxelChunks,
}

struct Lane {
    name: &'static str,
    world: PhysicsWorld,
    digger: Digger,
    /// The stock colliders, by the low corner of their chunk.
    chunks: HashMap<IVec3, ColliderHandle>,
    times: Vec<f64>,
}

struct Site {
    hills: Hills,
    grid: Grid,
}

impl Site {
    /// The top cell of one of a series of columns that spread evenly.
    fn spot(&self, index: i32) -> IVec3 {
        let [x, z] = [0.754_877_666, 0.569_840_291].map(|stride: f64| {
            8 + ((f64::from(index) * stride).fract() * f64::from(self.hills.side - 16)) as i32
        });
        IVec3::new(x, self.hills.height(x, z) - 1, z)
    }

    fn lane(&self, name: &'static str, digger: Digger) -> Result<Lane> {
        let mut lane = Lane {
            name,
            world: PhysicsWorld::new(),
            digger,
            chunks: HashMap::default(),
            times: Vec::new(),
        };
        let ground = Ground { height: &|x, z| self.hills.height(x, z), grid: &self.grid };
        let each_chunk = |make: &dyn Fn(IVec3) -> ColliderBuilder| {
            Vec::from_iter(Peer::chunks(&self.hills).map(|chunk| (chunk, make(chunk))))
        };
        let stock = match &mut lane.digger {
            Digger::Ours(ground) => ground.init(&mut lane.world).map(|()| Vec::new())?,
            Digger::Trimesh(_) => each_chunk(&|chunk| ground.mesh(chunk)),
            Digger::VoxelChunks => {
                each_chunk(&|chunk| ground.voxels(RegionBounds::new(chunk, chunk + CHUNK)))
            }
            Digger::Voxels => {
                vec![(IVec3::ZERO, ground.voxels(RegionBounds::new([0; 3], [self.hills.side; 3])))]
            }
        };
        lane.chunks.extend(
            stock
                .into_iter()
                .map(|(chunk, collider)| (chunk, lane.world.colliders.insert(collider))),
        );
        for index in 0..SLEEPERS {
            let place =
                self.grid.to_world(Cell(self.spot(index)).center()).0.as_vec3() + Vector::Y * 0.9;
            lane.world.insert(
                RigidBodyBuilder::dynamic().translation(place).angular_damping(2.0),
                ColliderBuilder::cuboid(0.4, 0.4, 0.4),
            );
        }
        Ok(lane)
    }

    fn ours(&self, strategy: Strategy) -> Result<Lane> {
        let terrain = Terrain::new(self.grid.clone(), self.hills.height_map(1.0));
        let config = PhysicsConfig { world_collision_strategy: strategy, ..Default::default() };
        self.lane(
            strategy.name(),
            Digger::Ours(collider_for(&terrain, &config, ColliderSettings::default())?),
        )
    }
}

impl Lane {
    fn step(&mut self) {
        if let Digger::Ours(ground) = &mut self.digger {
            ground.update(&mut self.world).expect("the world is small");
        }
        self.world.step();
    }

    fn dig(&mut self, site: &Site, center: IVec3) {
        let reach = RegionBounds::from_cell(Cell(center)).grown(RADIUS);
        let cells = reach
            .cells()
            .map(|cell| cell.0)
            .filter(|cell| cell.distance_squared(center) <= RADIUS * RADIUS);
        let chunk_of = |cell: IVec3| (cell & !(CHUNK - 1)).with_y(0);
        let is_whole = self.chunks.len() == 1;
        match &mut self.digger {
            Digger::Ours(ground) => {
                let edit = Edit::sphere(
                    site.grid.to_world(Cell(center).center()),
                    RADIUS.into(),
                    MaterialId::AIR,
                );
                ground.terrain().apply(&edit).expect("the edit is valid");
            }
            Digger::Voxels | Digger::VoxelChunks => {
                for cell in cells {
                    let collider = &mut self.world.colliders
                        [self.chunks[&if is_whole { IVec3::ZERO } else { chunk_of(cell) }]];
                    collider
                        .shape_mut()
                        .as_voxels_mut()
                        .map(|voxels| voxels.set_voxel(cell, false));
                }
            }
            Digger::Trimesh(tops) => {
                for cell in cells {
                    let top = tops
                        .entry(cell.with_y(0))
                        .or_insert_with(|| site.hills.height(cell.x, cell.z));
                    *top = cell.y.clamp(1, *top);
                }
                let height = |x, z| {
                    tops.get(&IVec3::new(x, 0, z))
                        .copied()
                        .unwrap_or_else(|| site.hills.height(x, z))
                };
                let ground = Ground { height: &height, grid: &site.grid };
                // Only the chunk under the middle is rebuilt, though a dig often reaches others.
                self.world.colliders[self.chunks[&chunk_of(center)]]
                    .set_shape(ground.mesh(chunk_of(center)).shape);
            }
        }
    }

    fn time_dig(&mut self, site: &Site, index: i32) {
        let center = site.spot(SLEEPERS + 7 * index);
        let time = microseconds(|| {
            self.dig(site, center);
            self.step();
        });
        self.times.push(time);
    }
}

pub fn rows(scene: &str, seed: u32) -> Result<Vec<Row>> {
    let site = Site { hills: BLOCKS.hills(seed), grid: BLOCKS.grid(BLOCKS.side) };
    let mut lanes = vec![
        site.lane("trimesh", Digger::Trimesh(HashMap::default()))?,
        site.lane("voxels", Digger::Voxels)?,
        site.lane("voxel-chunks", Digger::VoxelChunks)?,
    ];
    let stock = lanes.len();
    for strategy in Strategy::ALL {
        lanes.push(site.ours(strategy)?);
    }
    for index in 0..DIGS {
        for lane in &mut lanes {
            (0..PAUSE).for_each(|_| lane.step());
            lane.time_dig(&site, index);
        }
    }
    let mut rows =
        Vec::from_iter(lanes.iter().map(|lane| Row::timed(scene, lane.name, &lane.times)));
    Row::compare(&mut rows, |index| index < stock);
    for strategy in [Strategy::Hybrid, Strategy::Composite, Strategy::Chunked] {
        let mut lane = site.ours(strategy)?;
        (0..PAUSE).for_each(|_| lane.step());
        (0..2 * HALF_MINUTE).for_each(|index| lane.time_dig(&site, index));
        let halves = lane.times.chunks(HALF_MINUTE as usize).zip(["to 30 s", "to 60 s"]);
        rows.extend(
            halves.map(|(times, half)| Row::timed(scene, &format!("{} {half}", lane.name), times)),
        );
    }
    Ok(rows)
}
