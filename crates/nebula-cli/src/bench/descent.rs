//! Level selection for a viewer who comes down from orbit: updated, against rebuilt each frame.

use super::race::{Row, microseconds};
use anyhow::{Context, Result};
use foldhash::HashMap;
use nebula_cubesphere::{ChunkAddress, CubeFace, Forest, Side};
use nebula_mesh::{Chunk, Selection, Viewer};
use nebula_voxel::{LatLon, Planet, Seeded, Snapshot, Terrain};
use std::hint::black_box;

const FRAMES: u32 = 1800;

/// Heights over the ground, in metres. Each frame loses the same share.
const FROM: f64 = 10_000_000.0;
const TO: f64 = 2.0;

pub fn rows(scene: &str, seed: u32) -> Result<Vec<Row>> {
    let terrain = Terrain::new(Planet::EARTH.grid(1.0)?, Seeded::new(seed.into()));
    let place = terrain.grid().at(LatLon::new(35.0, 44.9), 0.0);
    let ground =
        place.and_then(|place| terrain.spawn_point(place, 1.0)).context("Earth has no ground")?;
    let (up, aside) = (terrain.grid().up(ground), ground.0.normalize().any_orthonormal_vector());
    let mut selection = Selection::new(&terrain);
    let mut rebuilder = Rebuilder { terrain: terrain.snapshot(), chunks: HashMap::default() };
    let (mut updates, mut rebuilds) = (Vec::new(), Vec::new());
    for frame in 0..=FRAMES {
        let height = FROM * libm::pow(TO / FROM, f64::from(frame) / f64::from(FRAMES));
        let viewer = Viewer::new(ground + (up + aside) * height, 1.0, 1080.0);
        updates.push(microseconds(|| _ = black_box(selection.update(&[viewer]))));
        rebuilds.push(microseconds(|| _ = black_box(rebuilder.build(&viewer))));
    }
    let row = |setup, frames: &[f64]| Row {
        ratio: Some(rebuilds.iter().sum::<f64>() / frames.iter().sum::<f64>()),
        ..Row::timed(scene, setup, frames)
    };
    Ok(vec![row("rebuild", &rebuilds), row("update", &updates)])
}

/// Grows balanced trees from their roots. It measures each chunk only once, and lists no changes.
struct Rebuilder {
    terrain: Snapshot,
    chunks: HashMap<ChunkAddress, Option<Chunk>>,
}

impl Rebuilder {
    fn build(&mut self, viewer: &Viewer) -> Forest {
        let mut forest = Forest::default();
        let mut pending = Vec::from(CubeFace::ALL.map(ChunkAddress::root));
        while let Some(address) = pending.pop() {
            let chunk =
                self.chunks.entry(address).or_insert_with(|| Chunk::new(&self.terrain, address));
            let is_near = chunk
                .is_some_and(|chunk| chunk.distance(viewer.eye) < viewer.detail * chunk.cell_size);
            if is_near && address.lod > self.terrain.grid().finest_lod() {
                split(&mut forest, address);
                pending.extend(address.children().into_iter().flatten());
            }
        }
        forest
    }
}

/// Splits a node, and first all that must be split for that to keep the trees in balance.
fn split(forest: &mut Forest, address: ChunkAddress) {
    if forest.get_mut(address).is_some_and(|node| !node.is_leaf()) {
        return;
    }
    let outward = [Side::ALL[address.x as usize % 2], Side::ALL[2 + address.y as usize % 2]];
    let around = [address].into_iter().chain(outward.map(|side| address.neighbor(side)));
    around.filter_map(|next| next.parent()).for_each(|parent| split(forest, parent));
    forest.get_mut(address).into_iter().for_each(|node| node.subdivide());
}
