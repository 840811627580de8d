//! Meshing 32³ smooth cells, against the `fast-surface-nets` crate.

use crate::bench::race::{Row, microseconds};
use anyhow::{Context, Result};
use fast_surface_nets::ndshape::{ConstShape, ConstShape3u32};
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};
use nebula_mesh::{Mesher, Selection, Viewer};
use nebula_voxel::smooth::Net;
use nebula_voxel::{
    Cell, CellBlock, Grid, RegionBounds, Seeded, Snapshot, Source, Terrain, glam::UVec3,
};
use std::hint::black_box;

const ROUNDS: usize = 3;

/// A chunk's samples as the peer takes them, with a border.
pub type PeerShape = ConstShape3u32<34, 34, 34>;

/// For the chunk that starts at `min`. They are negative in the ground.
pub fn samples_for_peer(terrain: &Snapshot, min: Cell) -> Vec<f32> {
    let cells = (0..PeerShape::SIZE)
        .map(|index| min + (UVec3::from(PeerShape::delinearize(index)).as_ivec3() - 1));
    cells.map(|cell| -terrain.density(cell).cells() as f32).collect()
}

pub fn mesh_with_peer(samples: &[f32], buffer: &mut SurfaceNetsBuffer) {
    surface_nets(samples, &PeerShape {}, [0; 3], [33; 3], buffer);
}

/// The peer is handed its samples. Ours reads them from the terrain.
pub fn rows(scene: &str, seed: u32) -> Result<Vec<Row>> {
    let terrain = Terrain::new(Grid::flat(1.0)?, Seeded::new(seed.into()).smooth());
    let (eye, snapshot) =
        (terrain.spawn_point([0.0; 3], 1.0).context("there is no ground")?, terrain.snapshot());
    let mut selection = Selection::new(&terrain);
    let loads = &selection.update(&[Viewer { eye, detail: 48.0, frustum: None }]).loads;
    let (mut mesher, mut net, mut buffer) =
        (Mesher::default(), Net::default(), SurfaceNetsBuffer::default());
    let [mut theirs, mut ours, mut whole] = [(); 3].map(|()| Vec::new());
    for chunk in loads.iter().filter(|chunk| chunk.address.lod == 0) {
        let slabs = mesher.mesh(&snapshot, chunk.address);
        whole.push(
            microseconds(|| _ = black_box(mesher.mesh(&snapshot, chunk.address)))
                / slabs.len() as f64,
        );
        for slab in slabs.iter().filter_map(|mesh| mesh.key.slab) {
            let min = chunk.cells.min.0.with_y(slab * CellBlock::SIDE);
            let samples = samples_for_peer(&snapshot, Cell(min));
            for _ in 0..ROUNDS {
                theirs.push(microseconds(|| mesh_with_peer(&samples, black_box(&mut buffer))));
                ours.push(microseconds(|| {
                    black_box(&mut net).build(
                        &snapshot,
                        &RegionBounds::new(min, min + CellBlock::SIDE),
                        0,
                    )
                }));
            }
        }
    }
    let mean = |times: &[f64]| times.iter().sum::<f64>() / times.len() as f64;
    let rows = [("fast-surface-nets", &theirs), ("ours", &ours), ("terrain to buffers", &whole)];
    Ok(rows
        .map(|(name, own)| Row {
            ratio: Some(mean(&theirs) / mean(own)),
            ..Row::timed(scene, name, own)
        })
        .into())
}
