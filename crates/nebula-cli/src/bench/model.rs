//! Bodies in a world from a file, such as a town or Minecraft's caves, against stock colliders of the same
//! cells.

use super::peers::{CHUNK, Ground, Peer};
use super::race::{Entrant, Role};
use super::scenes::{BLOCKS, Layout};
use anyhow::{Context, Result, bail};
use nebula_io::{Format, Import};
use nebula_physics::f32::rapier::prelude::*;
use nebula_voxel::{
    Cell, Cube, DVec3, Face, FaceInfo, Grid, IVec3, MaterialId, RegionBounds, Snapshot, Stamp,
    Terrain,
};
use std::path::Path;
use std::sync::Arc;

/// The most bodies, and the square metres of the plan that each has at least.
const BODIES: usize = 1000;
const ROOM: f64 = 10.0;

/// A body starts in a cube of air this many metres wide, which stands on a floor.
const CLEARANCE: f64 = 2.0;

/// A voxel model has 0.25 m voxels, and Minecraft 1 m.
pub fn entrants(seed: u32, path: Option<&Path>) -> Result<Vec<Entrant>> {
    let path = path.context("this scene needs --model FILE")?;
    let Import::Model(mut model) = nebula_io::load(path)? else {
        bail!("{} is a height map", path.display())
    };
    let (cells, voxel_size) =
        (model.cube.extent(), if Format::of(path) == Some(Format::Vox) { 0.25 } else { 1.0 });
    // A floor and walls keep the bodies in.
    let pen =
        cells.grown(1).with_layers(cells.min.0.y - 1..cells.max.0.y + (8.0 / voxel_size) as i32);
    Face::ALL
        .into_iter()
        .filter(|&face| face != Face::PosY)
        .for_each(|face| model.cube.fill(&pen.side(face), MaterialId::ROCK));
    // Cubes of one friction, as the stock colliders have unless both sides are given twelve.
    for (id, material) in model.materials.clone().iter().skip(1) {
        model.materials.set(
            id,
            nebula_voxel::Material {
                friction: 0.5,
                shape: nebula_voxel::MaterialShape::CUBE,
                ..material.clone()
            },
        )?;
    }
    let grid = Grid::flat(voxel_size)?
        .with_origin(-cells.corner(0).0.midpoint(cells.corner(7).0).round() * voxel_size)?;
    let area = f64::from(cells.size().x) * f64::from(cells.size().z) * voxel_size * voxel_size;
    let layout = Layout { bodies: BODIES.min((area / ROOM) as usize), ..BLOCKS };
    let mut scene = layout.scene_on(Arc::new(model), seed, |_, _| 0);
    scene.grid = grid;

    let (terrain, mut rng, side) = (
        scene.terrain().snapshot(),
        fastrand::Rng::with_seed(seed.into()),
        (CLEARANCE / voxel_size) as i32,
    );
    let mut taken = Vec::<RegionBounds>::new();
    for body in &mut scene.bodies {
        let mut tries = (0..1_000_000).map(|_| {
            IVec3::from([0, 1, 2].map(|axis| rng.i32(cells.min.0[axis]..=cells.max.0[axis])))
        });
        let is_free = |room: &RegionBounds| {
            terrain.is_solid(room.min + IVec3::NEG_Y)
                && room.cells().all(|cell| !terrain.is_solid(cell))
                && taken.iter().all(|other| other.intersection(room).is_none())
        };
        let room = tries
            .by_ref()
            .map(|min| RegionBounds::new(min, min + side))
            .find(is_free)
            .context("the model has no room for bodies")?;
        body.position = (scene.grid.bounding_box(&room).center() + DVec3::Y * 0.1).into();
        taken.push(room);
    }
    let stock = |peer: Peer| {
        Entrant::stock(peer.name(), Role::Rival, scene.clone(), move |terrain, patchwork| {
            let of_patch = |(cells, friction)| {
                let builders = builders(peer, terrain, cells).into_iter();
                builders.map(move |builder| builder.friction(friction).build())
            };
            patchwork.split(pen).into_iter().flat_map(of_patch).collect()
        })
    };
    let peers = Peer::USUAL.map(stock);
    Ok([Entrant::ours("hybrid", Role::Ours, scene.clone())].into_iter().chain(peers).collect())
}

fn solid_cells(terrain: &Snapshot, cells: RegionBounds) -> impl Iterator<Item = Cell> {
    cells.cells().filter(|&cell| terrain.is_solid(cell))
}

fn merged_boxes(terrain: &Snapshot, chunk: RegionBounds) -> Vec<RegionBounds> {
    let cube = Cube::from_cells(solid_cells(terrain, chunk).map(|cell| (cell, MaterialId::ROCK)));
    let boxes = Stamp::new(&cube).expect("a chunk is small").boxes();
    boxes.iter().map(|cells| cells.translated(cube.extent().min.0)).collect()
}

/// Chunks are cubes here, since the ground has depth.
fn builders(peer: Peer, terrain: &Terrain, cells: RegionBounds) -> Vec<ColliderBuilder> {
    let (terrain, shapes) =
        (&terrain.snapshot(), Ground { height: &|_, _| 0, grid: terrain.grid() });
    let chunks = RegionBounds::new(
        cells.min.0.div_euclid(IVec3::splat(CHUNK)),
        cells.max.0.div_euclid(IVec3::splat(CHUNK)) + 1,
    );
    let chunks = chunks.cells().filter_map(|index| {
        RegionBounds::new(index.0 * CHUNK, (index.0 + 1) * CHUNK).intersection(&cells)
    });
    let of_chunk = |chunk: RegionBounds| -> Vec<ColliderBuilder> {
        if peer == Peer::Trimesh {
            let faces = terrain.merged_faces(&chunk).into_iter().map(|face| FaceInfo {
                cells: face.cells,
                face: face.face,
                material: MaterialId::ROCK,
            });
            return Vec::from_iter(shapes.mesh_of(&Vec::from_iter(faces), chunk.min.0));
        }
        let boxes = Vec::from_iter(
            merged_boxes(terrain, chunk).into_iter().map(|cells| shapes.cuboid(cells)),
        );
        match peer {
            Peer::Compound if !boxes.is_empty() => vec![shapes.compound_of(boxes, chunk.min.0)],
            _ => boxes
                .into_iter()
                .map(|(pose, shape)| ColliderBuilder::new(shape).position(pose))
                .collect(),
        }
    };
    match peer {
        Peer::Voxels => {
            let solid = Vec::from_iter(solid_cells(terrain, cells).map(|cell| cell.0));
            vec![shapes.voxels_of(&solid)]
        }
        _ => chunks.flat_map(of_chunk).collect(),
    }
}
