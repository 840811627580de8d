//! Who runs against whom.

use super::hills::Hills;
use super::peers::Peer;
use super::queries::Queries;
use super::race::{Entrant, Role, Row, race};
use super::scenes::{BLOCKS, COARSE, FINE, Layout};
use super::{
    Arguments, Frictions, check_names, descent, digging, flight, late_join, memory, meshing, model,
    patchwork, pile, planets, rollback, saves, scattered, smooth, streaming, threads,
};
use anyhow::{Result, bail};
use clap::ValueEnum;
use nebula_physics::{ChunkedConfig, Strategy};
use nebula_scene::Scene;
use nebula_voxel::{Material, MaterialId};
use std::sync::Arc;

#[derive(Clone, Copy, ValueEnum)]
pub enum Suite {
    /// 100 boxes of 10 m on 8 m voxels.
    Coarse,
    /// 2,000 mixed bodies of about 1.2 m on 1 m voxels.
    Blocks,
    /// 300 of the same bodies on 0.1 m voxels.
    Fine,
    /// Up to 1,000 of them in the world that `--model` names.
    Model,
    /// The bodies of `blocks`, at rest but awake.
    Resting,
    /// `blocks` with one friction, with twelve of which it uses one, and with twelve in patches.
    Frictions,
    /// What the set-ups of `coarse`, `blocks` and `fine` hold at the end.
    Memory,
    /// Rays of 200 m over the hills of `blocks`.
    Rays,
    /// Shape casts of 20 m there.
    Casts,
    /// Moves of Rapier's character controller there.
    Moves,
    /// From 1,000 to 50,000 of the `blocks` bodies.
    Crowds,
    /// Four bodies of 3, 10 and 30 m on 0.1 m voxels.
    Giants,
    /// The terrain's contacts in `blocks`, on one thread and on two.
    Threads,
    /// The same 500 bodies on chunks and regions from 4 to 64 voxels wide.
    ChunkSize,
    /// A dig of radius 4 and the next step, among 1,000 sleepers.
    Dig,
    /// 100 copies of a voxel model, dropped in a heap.
    Pile,
    /// The same 200 bodies in worlds from 100² to 100,000² columns.
    WorldSize,
    /// The same 500 bodies on flat hills, and on Earth at a face's centre and at a cube corner.
    Planet,
    /// Making an Earth and landing a box, which then skims 50 km of it at 300 m/s.
    Flight,
    /// Level selection from orbit to the ground, updated and rebuilt.
    Descent,
    /// Merging the faces of 32³ cells, against the `binary-greedy-meshing` crate.
    Meshing,
    /// The meshes of a seeded Earth in real time: a descent, a cold start, and digs.
    Streaming,
    /// Saving 100 edited bricks into an empty world and into one of 100,000, and opening that.
    Saves,
    /// A million scattered digs, saved as they go, and a tour of them after reopening.
    Scattered,
    /// The patch of 61 changed bricks among 4,096: making it, applying it, and a hash to check it.
    LateJoin,
    /// Taking and restoring a checkpoint of 20 and of 2,000 bodies, in memory and as bytes.
    Rollback,
    /// `blocks` on smooth hills.
    SmoothBlocks,
    /// `fine` on smooth hills.
    SmoothFine,
    /// `planet` on smooth hills.
    SmoothPlanet,
    /// `rays` on smooth hills.
    SmoothRays,
    /// 200 ray-cast cars on smooth hills.
    Cars,
    /// A brush stroke of radius 4 and the next step.
    Brush,
    /// Meshing 32³ smooth cells, against the `fast-surface-nets` crate.
    SmoothMeshing,
}

impl Suite {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    pub fn run(
        self,
        &Arguments { seed, frictions, ref only, ref model, .. }: &Arguments,
    ) -> Result<Vec<Row>> {
        let scene = self.name();
        let mut entrants = match self {
            Self::Coarse => against_peers(COARSE, seed, &[32.0, 128.0]),
            Self::Blocks => against_peers(BLOCKS, seed, &[]),
            Self::Fine => against_peers(FINE, seed, &[]),
            Self::Model => model::entrants(seed, model.as_deref())?,
            Self::Resting => resting(seed),
            Self::Crowds => crowds(seed),
            Self::Giants => giants(seed),
            Self::ChunkSize => chunk_sizes(seed),
            Self::Pile => pile::entrants(seed, model.as_deref())?,
            Self::WorldSize => world_sizes(seed),
            Self::Planet => planets::entrants(seed),
            Self::SmoothBlocks => smooth::bodies(BLOCKS, seed),
            Self::SmoothFine => smooth::bodies(FINE, seed),
            Self::SmoothPlanet => planets::smooth_entrants(seed),
            Self::Cars => smooth::cars(seed),
            Self::SmoothRays => return Queries::smooth(&scene, seed, only)?.rays(&scene),
            Self::Rays => return Queries::new(&scene, seed, only)?.rays(&scene),
            Self::Casts => return Queries::new(&scene, seed, only)?.casts(&scene),
            Self::Moves => return Queries::new(&scene, seed, only)?.moves(&scene),
            _ if !only.is_empty() => bail!("{scene} only runs whole"),
            Self::Frictions => return Ok(race(&scene, &friction_costs(seed))),
            Self::Memory => return memory::rows(seed),
            Self::Brush => return smooth::brush_rows(&scene, seed),
            Self::SmoothMeshing => return smooth::meshing_rows(&scene, seed),
            Self::Meshing => return meshing::rows(&scene, seed),
            Self::Streaming => return streaming::rows(&scene, seed),
            Self::Saves => return saves::rows(&scene, seed),
            Self::Scattered => return scattered::rows(&scene, seed),
            Self::LateJoin => return late_join::rows(&scene, seed),
            Self::Rollback => return rollback::rows(&scene, seed),
            Self::Threads => return threads::rows(&scene, seed),
            Self::Dig => return digging::rows(&scene, seed),
            Self::Flight => return flight::rows(&scene, seed),
            Self::Descent => return descent::rows(&scene, seed),
        };
        let names = Vec::from_iter(entrants.iter().map(|entrant| entrant.name.as_str()));
        check_names(&scene, only, &names)?;
        entrants.retain(|entrant| only.is_empty() || only.contains(&entrant.name));
        let mut rows = Vec::new();
        // The peers for smooth ground have one friction.
        let is_smooth = entrants.iter().any(|entrant| entrant.scene.materials.has_smooth());
        let frictions = if is_smooth { Some(Frictions::One) } else { frictions };
        if frictions != Some(Frictions::Mixed) {
            rows.extend(race(&scene, &entrants));
        }
        if frictions != Some(Frictions::One) {
            let on_ground = entrants.iter().filter(|entrant| entrant.role != Role::Floor);
            let mixed = Vec::from_iter(on_ground.map(Entrant::mixed));
            rows.extend(race(&format!("{scene}, mixed"), &mixed));
        }
        Ok(rows)
    }
}

fn friction_costs(seed: u32) -> [Entrant; 3] {
    let scene = BLOCKS.scene(seed);
    let mut materials = patchwork::materials();
    materials.set(MaterialId::ROCK, Material::default()).expect("the default is valid");
    [
        Entrant::ours("one", Role::Rival, scene.clone()),
        Entrant::ours("twelve, unused", Role::Ours, Scene { materials, ..scene.clone() }),
        Entrant::ours("twelve, in patches", Role::Ours, scene).mixed(),
    ]
}

/// The two strategies that load ground around bodies.
fn streamed(scene: &Scene, suffix: &str, chunked: ChunkedConfig) -> [Entrant; 2] {
    let mut scene = scene.clone();
    scene.physics.chunked = chunked;
    [Strategy::Composite, Strategy::Chunked].map(|strategy| on(strategy, suffix, &scene))
}

fn on(strategy: Strategy, suffix: &str, scene: &Scene) -> Entrant {
    let mut scene = scene.clone();
    scene.physics.world_collision_strategy = strategy;
    Entrant::ours(&format!("{}{suffix}", strategy.name()), Role::Ours, scene)
}

fn stock(peer: Peer, hills: Hills, role: Role, scene: Scene) -> Entrant {
    Entrant::stock(peer.name(), role, scene, move |terrain, patchwork| {
        peer.colliders(&hills, terrain.grid(), patchwork)
    })
}

/// With no kicks, and enough damping for balls to stop.
fn resting(seed: u32) -> Vec<Entrant> {
    let mut scene = Scene { pushes: Vec::new(), ..BLOCKS.scene(seed) };
    scene.bodies.iter_mut().for_each(|body| body.angular_damping = 20.0);
    let peers = Peer::STOCK.map(|peer| stock(peer, BLOCKS.hills(seed), Role::Rival, scene.clone()));
    [on(Strategy::Hybrid, "", &scene)].into_iter().chain(peers).collect()
}

/// Each has the same room for a body. A plane shows how Rapier's own cost grows.
fn crowds(seed: u32) -> Vec<Entrant> {
    let entrants = |(bodies, side)| {
        let layout = Layout { bodies, side, ..BLOCKS };
        let [hills, plane] = [layout.scene(seed), layout.scene_on(Arc::new(()), seed, |_, _| 0)]
            .map(|scene| Scene { steps: 300, ..scene });
        let role = if bodies == 1000 { Role::Rival } else { Role::Ours };
        let mut floor = stock(Peer::Plane, layout.hills(seed), Role::Floor, plane);
        floor.name = format!("{bodies} on a plane");
        [Entrant::ours(&bodies.to_string(), role, hills), floor]
    };
    [(1000, 362), (7000, 958), (50_000, 2560)].into_iter().flat_map(entrants).collect()
}

fn giants(seed: u32) -> Vec<Entrant> {
    let entrant = |size: f32| {
        let scene = Layout { bodies: 4, size, side: 4096, ..FINE }.scene(seed);
        Entrant::ours(
            &format!("{size} m"),
            if size == 3.0 { Role::Rival } else { Role::Ours },
            scene,
        )
    };
    [3.0, 10.0, 30.0].map(entrant).into()
}

fn chunk_sizes(seed: u32) -> Vec<Entrant> {
    let scene = Layout { bodies: 500, ..BLOCKS }.scene(seed);
    let of_size = |size: f64| {
        streamed(
            &scene,
            &format!("-{size}"),
            ChunkedConfig { chunk_size: Some(size), ..Default::default() },
        )
    };
    let hybrid = Entrant::ours("hybrid", Role::Rival, scene.clone());
    [hybrid].into_iter().chain([4.0, 8.0, 16.0, 32.0, 64.0].into_iter().flat_map(of_size)).collect()
}

/// If there are `radii`, each is tried with chunks of 64 m in place of the defaults.
fn against_peers(layout: Layout, seed: u32, radii: &[f64]) -> Vec<Entrant> {
    let (scene, hills) = (layout.scene(seed), layout.hills(seed));
    let mut entrants = vec![on(Strategy::Hybrid, "", &scene)];
    if radii.is_empty() {
        entrants.extend(streamed(&scene, "", ChunkedConfig::default()));
    }
    for (index, &radius) in radii.iter().enumerate() {
        let config = ChunkedConfig {
            chunk_size: Some(64.0),
            load_radius: Some(radius),
            ..Default::default()
        };
        entrants.extend(streamed(
            &scene,
            &if index == 0 { String::new() } else { format!("-{radius}m") },
            config,
        ));
    }
    entrants.push(on(Strategy::Monolithic, "", &scene));
    entrants.extend(Peer::STOCK.map(|peer| stock(peer, hills, Role::Rival, scene.clone())));
    entrants.push(stock(
        Peer::Plane,
        hills,
        Role::Floor,
        layout.scene_on(Arc::new(()), seed, |_, _| 0),
    ));
    entrants
}

/// Every world has the same hills in its middle, where the bodies are.
fn world_sizes(seed: u32) -> Vec<Entrant> {
    let layout = Layout { side: 64, bodies: 200, ..BLOCKS };
    let entrant = |side: i32| {
        let hills = Hills { side, seed, start: (side - layout.side) / 2 };
        let mut scene = layout
            .scene_on(Arc::new(hills), seed, |x, z| hills.height(x + hills.start, z + hills.start));
        scene.grid = layout.grid(side);

        Entrant::ours(
            &format!("{side}²"),
            if side == 100 { Role::Rival } else { Role::Ours },
            scene,
        )
    };
    [100, 1_000, 100_000].map(entrant).into()
}
