//! A brush stroke of radius 4 and the next step, against remeshing a chunk and rebuilding its triangle mesh.

use super::SmoothPeer;
use super::meshing::{PeerShape, mesh_with_peer, samples_for_peer};
use super::peers::{CHUNK, MESH_FLAGS};
use crate::bench::race::{Row, microseconds};
use crate::bench::scenes::BLOCKS;
use anyhow::{Context, Result};
use fast_surface_nets::SurfaceNetsBuffer;
use fast_surface_nets::ndshape::ConstShape;
use nebula_physics::f32::rapier::prelude::*;
use nebula_physics::f32::{HybridOctreeCollider, WorldCollider};
use nebula_voxel::{Brush, BrushTool, Cell, DVec3, GridPoint, IVec3, RegionBounds};

const RADIUS: f32 = 4.0;

/// The chunks that are sculpted, each in its middle, so that the peer has only one to rebuild.
const CHUNKS: std::ops::Range<i32> = 3..13;

/// Strokes in each.
const STROKES: usize = 3;

pub fn rows(scene: &str, seed: u32) -> Result<Vec<Row>> {
    let terrain = super::scene(BLOCKS, seed).terrain();
    let grid = terrain.grid();
    let (mut ours, mut theirs) = (PhysicsWorld::new(), PhysicsWorld::new());
    let mut ground = HybridOctreeCollider::new(&terrain);
    ground.init(&mut ours)?;
    let meshes = SmoothPeer::TriMesh.colliders(&BLOCKS.hills(seed), grid);
    let meshes = Vec::from_iter(meshes.into_iter().map(|mesh| theirs.colliders.insert(mesh)));

    // A box sleeps in each chunk, out of the brush's reach.
    let chunks = Vec::from_iter(CHUNKS.flat_map(|z| CHUNKS.map(move |x| IVec3::new(x, 0, z))));
    let place_in =
        |chunk: IVec3, offset: f64| grid.to_world(GridPoint((chunk * CHUNK).as_dvec3() + offset));
    for &chunk in &chunks {
        let start = terrain.spawn_point(place_in(chunk, 3.0), 0.5).context("there is no ground")?;
        for world in [&mut ours, &mut theirs] {
            let body = RigidBodyBuilder::dynamic().translation(start.0.as_vec3()).lock_rotations();
            world.insert(body, ColliderBuilder::cuboid(0.5, 0.5, 0.5).friction(2.0));
        }
    }

    let mut buffer = SurfaceNetsBuffer::default();
    let [mut our_times, mut their_times] = [Vec::new(), Vec::new()];
    for (index, &chunk) in chunks.iter().cycle().take(STROKES * chunks.len()).enumerate() {
        for _ in 0..if index == 0 { 180 } else { 1 } {
            ground.update(&mut ours)?;
            ours.step();
            theirs.step();
        }
        let center =
            terrain.view().surface(place_in(chunk, 16.0)).context("there is no ground")?.point;
        let min = Cell(grid.to_grid(center).cell().0 - CHUNK / 2);
        let mut samples = samples_for_peer(&terrain.snapshot(), min);
        let first_sample = grid.to_world((min + IVec3::NEG_ONE).center());

        let edit = Brush::new(BrushTool::Remove, center, RADIUS.into()).with_strength(0.3).into();
        let mut outcome = Ok(());
        our_times.push(microseconds(|| {
            outcome = terrain
                .apply(&edit)
                .map_err(anyhow::Error::from)
                .and_then(|_| Ok(ground.update(&mut ours)?));
            ours.step();
        }));
        outcome?;

        let mesh = meshes[(chunk.z * BLOCKS.side / CHUNK + chunk.x) as usize];
        their_times.push(microseconds(|| {
            carve(&mut samples, center - first_sample);
            mesh_with_peer(&samples, &mut buffer);
            let vertices = buffer.positions.iter().map(|&position| Vector::from(position));
            let shape = SharedShape::trimesh_with_flags(
                vertices.collect(),
                buffer.indices.as_chunks().0.into(),
                MESH_FLAGS,
            );
            theirs.colliders[mesh].set_shape(shape.expect("the chunk has a surface"));
            theirs.colliders[mesh].set_translation(first_sample.0.as_vec3());
            theirs.step();
        }));
    }
    let mut rows =
        vec![Row::timed(scene, "hybrid", &our_times), Row::timed(scene, "trimesh", &their_times)];
    Row::compare(&mut rows, |index| index == 1);
    Ok(rows)
}

/// Cuts a sphere from the peer's samples.
fn carve(samples: &mut [f32], center: DVec3) {
    let middle = center.as_ivec3();
    for Cell(cell) in RegionBounds::new(middle, middle + 1).grown(RADIUS as i32 + 1).cells() {
        let sample = &mut samples[PeerShape::linearize(cell.as_uvec3().into()) as usize];
        *sample = sample.max(RADIUS - cell.as_vec3().distance(center.as_vec3()));
    }
}
