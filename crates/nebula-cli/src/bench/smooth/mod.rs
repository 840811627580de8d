//! The benchmarks of smooth ground, on the hills before they are rounded to whole cells.

mod brush;
mod meshing;
mod peers;

pub use brush::rows as brush_rows;
pub use meshing::rows as meshing_rows;
pub use peers::SmoothPeer;

use super::peers::Peer;
use super::race::{Entrant, Role};
use super::scenes::{BLOCKS, Layout};
use fastrand::Rng;
use nebula_scene::{Scene, Vehicle};
use nebula_voxel::{DVec3, Source};
use std::sync::Arc;

const CARS: usize = 200;

/// In m/s.
const CAR_SPEED: f64 = 8.0;

/// A layout's scene on smooth hills.
pub fn scene(layout: Layout, seed: u32) -> Scene {
    let hills = layout.hills(seed);
    let source = hills.exact_height_map(layout.voxel_size).smooth();
    layout.scene_on(Arc::new(source), seed, |x, z| hills.height(x, z) + 1)
}

fn against_peers(layout: Layout, seed: u32, scene: &Scene) -> Vec<Entrant> {
    let hills = layout.hills(seed);
    let peers = SmoothPeer::ALL.map(|peer| {
        Entrant::stock(peer.name(), Role::Rival, scene.clone(), move |terrain, _| {
            peer.colliders(&hills, terrain.grid())
        })
    });
    [Entrant::ours("hybrid", Role::Ours, scene.clone())].into_iter().chain(peers).collect()
}

pub fn bodies(layout: Layout, seed: u32) -> Vec<Entrant> {
    let mut entrants = against_peers(layout, seed, &scene(layout, seed));
    let (hills, level) = (layout.hills(seed), layout.scene_on(Arc::new(()), seed, |_, _| 0));
    entrants.push(Entrant::stock(
        Peer::Plane.name(),
        Role::Floor,
        level,
        move |terrain, patchwork| Peer::Plane.colliders(&hills, terrain.grid(), patchwork),
    ));
    entrants
}

/// They start over the middle of the hills, and none reaches the edge.
pub fn cars(seed: u32) -> Vec<Entrant> {
    let mut scene = scene(Layout { bodies: 0, ..BLOCKS }, seed);
    let (terrain, mut rng) = (scene.terrain(), Rng::with_seed(seed.into()));
    let row = CARS.isqrt() + 1;
    let car = |index: usize| {
        let [x, z] =
            [index % row, index / row].map(|place| 320.0 * (place as f64 / row as f64 - 0.5));
        let (sin, cos) = libm::sincos(rng.f64() * std::f64::consts::TAU);
        let position = terrain.spawn_point([x, 0.0, z], 1.8)?;
        Some(Vehicle { position, velocity: DVec3::new(cos, 0.0, sin) * CAR_SPEED })
    };
    scene.vehicles = (0..CARS).filter_map(car).collect();
    against_peers(BLOCKS, seed, &scene)
}
