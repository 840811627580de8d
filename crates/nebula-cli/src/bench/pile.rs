//! A hundred copies of a voxel model, dropped in a heap.

use super::peers::Peer;
use super::race::{Entrant, Role};
use super::scenes::{BLOCKS, Layout};
use anyhow::{Result, anyhow, bail};
use nebula_io::Import;
use nebula_physics::f32::rapier::prelude::{SharedShape, Vector};
use nebula_scene::{Body, BodyModel, Form, Scene};
use nebula_voxel::glam::DQuat;
use nebula_voxel::{Cell, Cube, DVec3, MaterialId, RegionBounds};
use std::path::Path;
use std::sync::Arc;

const LAYOUT: Layout = Layout { side: 128, bodies: 0, ..BLOCKS };

/// Of the model's longest side, in metres.
const LENGTH: f64 = 4.0;

/// A round tower with windows and a pointed roof, of about 100,000 voxels.
fn tower() -> Cube {
    let is_wall = |&Cell(cell): &Cell| {
        let out = f64::from(cell.x * cell.x + cell.z * cell.z).sqrt();
        let is_window = cell.y % 20 > 11 && cell.x.abs().min(cell.z.abs()) < 4;
        let roof = f64::from(100 - cell.y);
        if cell.y < 66 {
            out < 30.0 && (cell.y < 6 || out > 24.0 && !is_window)
        } else {
            out < roof && out > roof - 9.0
        }
    };
    Cube::from_cells(
        RegionBounds::new([-36, 0, -36], [36, 100, 36])
            .cells()
            .filter(is_wall)
            .map(|cell| (cell, MaterialId::ROCK)),
    )
}

pub fn entrants(seed: u32, file: Option<&Path>) -> Result<Vec<Entrant>> {
    let cube = match file.map(nebula_io::load).transpose()? {
        Some(Import::Model(model)) => model.cube,
        Some(_) => bail!("--model needs a voxel model"),
        None => tower(),
    };
    let (extent, hills) = (cube.extent(), LAYOUT.hills(seed));
    let voxel_size = LENGTH / f64::from(extent.size().max_element().max(1));
    let boxes = BodyModel::new(&cube, voxel_size).map_err(|cause| anyhow!(cause))?;
    let filled = extent.cells().filter(|&cell| cube.get(cell) != MaterialId::AIR);
    let cells = Vec::from_iter(filled.map(|cell| cell.0 - extent.min.0 - extent.size() / 2));
    let voxels = BodyModel {
        f32: SharedShape::voxels(Vector::splat(voxel_size as f32), &cells),
        ..boxes.clone()
    };

    let scene = |model: BodyModel| -> Scene {
        let (mut scene, model) = (LAYOUT.scene(seed), Arc::new(model));
        let spacing = 2.0 * model.half_extents.length();
        let near = RegionBounds::new([44, 0, 44], [84, 1, 84]).cells();
        let ground = near.map(|column| hills.height(column.0.x, column.0.z)).max().unwrap_or(0);
        let body = |(Cell(place), index): (Cell, u8)| {
            let position = (place.as_dvec3() + DVec3::new(-2.0, 0.5, -2.0)) * spacing
                + DVec3::Y * f64::from(ground);
            let rotation = DQuat::from_scaled_axis(DVec3::new(0.3, 0.7, 1.1) * f64::from(index));
            Body { rotation, ..Body::new(Form::Model(model.clone()), position.into()) }
        };
        scene.bodies = RegionBounds::new([0; 3], [5, 4, 5]).cells().zip(1..).map(body).collect();
        Scene { steps: 300, ..scene }
    };
    let stock = |name, role, model: &BodyModel, peer: Peer| {
        Entrant::stock(name, role, scene(model.clone()), move |terrain, patchwork| {
            peer.colliders(&hills, terrain.grid(), patchwork)
        })
    };
    let mut entrants = vec![Entrant::ours("hybrid", Role::Ours, scene(boxes.clone()))];
    entrants.extend(Peer::USUAL.map(|peer| stock(peer.name(), Role::Rival, &boxes, peer)));
    // Its bodies differ too, so no ratio is taken against it.
    entrants.push(stock("voxels-bodies", Role::Floor, &voxels, Peer::Voxels));
    Ok(entrants)
}
