//! Merging the faces of chunks, against the `binary-greedy-meshing` crate.

use super::race::{Row, microseconds};
use anyhow::{Context, Result};
use binary_greedy_meshing as peer;
use nebula_mesh::{Mesher, QuadMerger, Selection, Viewer};
use nebula_voxel::{Cell, CellBlock, Grid, Layer, RegionBounds, Seeded, Terrain};
use std::collections::BTreeSet;
use std::hint::black_box;

const ROUNDS: usize = 5;

/// The same block as the peer takes it: cells with a border, and its two masks.
fn for_peer(terrain: &Terrain, min: Cell) -> (Vec<u16>, [Box<[u64]>; 2]) {
    let (terrain, mut voxels) = (terrain.snapshot(), vec![0; peer::Mesher::<32>::CS_P3]);
    for Cell(offset) in RegionBounds::new([0; 3], [34; 3]).cells() {
        voxels[(offset.z + 34 * (offset.x + 34 * offset.y)) as usize] =
            terrain.get(min + (offset - 1)).0;
    }
    let clear = BTreeSet::new();
    let masks = [
        peer::compute_opaque_mask::<32>(&voxels, &clear),
        peer::compute_transparent_mask::<32>(&voxels, &clear),
    ];
    (voxels, masks)
}

pub fn rows(scene: &str, seed: u32) -> Result<Vec<Row>> {
    let terrain = Terrain::new(Grid::flat(1.0)?, Seeded::new(seed.into()));
    let (eye, snapshot) =
        (terrain.spawn_point([0.0; 3], 1.0).context("there is no ground")?, terrain.snapshot());
    let mut selection = Selection::new(&terrain);
    let chunks = selection
        .update(&[Viewer { eye, detail: 48.0, frustum: None }])
        .loads
        .iter()
        .filter(|chunk| chunk.address.lod == 0);
    let (mut mesher, mut merger, mut theirs, mut block) =
        (Mesher::default(), QuadMerger::default(), peer::Mesher::<32>::new(), CellBlock::default());
    let mut times = [(); 4].map(|()| Vec::new());
    for chunk in chunks {
        let slabs = mesher.mesh(&snapshot, chunk.address);
        times[3].push(
            microseconds(|| _ = black_box(mesher.mesh(&snapshot, chunk.address)))
                / slabs.len() as f64,
        );
        for slab in slabs.iter().filter_map(|mesh| mesh.key.slab) {
            let min = Cell(chunk.cells.min.0.with_y(slab * CellBlock::SIDE));
            let (voxels, [opaque, clear]) = for_peer(&terrain, min);
            nebula_voxel::query::read_block(&snapshot, min, 0, Layer::All, &mut block);
            for _ in 0..ROUNDS {
                times[0].push(microseconds(|| {
                    theirs.clear();
                    theirs.fast_mesh(&voxels, &opaque, &clear);
                    black_box(&theirs.quads);
                }));
                for (times, is_shaded) in times[1..].iter_mut().zip([false, true]) {
                    times.push(microseconds(|| {
                        black_box(merger.ground(&block, u32::MAX, is_shaded));
                        black_box(merger.water(&block, u32::MAX));
                    }));
                }
            }
        }
    }
    let row = |(name, own): (&str, &Vec<f64>)| {
        let mean = |times: &[f64]| times.iter().sum::<f64>() / times.len() as f64;
        Row { ratio: Some(mean(&times[0]) / mean(own)), ..Row::timed(scene, name, own) }
    };
    Ok(["binary-greedy", "ours", "with occlusion", "terrain to buffers"]
        .into_iter()
        .zip(&times)
        .map(row)
        .collect())
}
