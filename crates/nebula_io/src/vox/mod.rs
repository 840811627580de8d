//! MagicaVoxel scenes.

mod framing;
mod graph;

use crate::{Fault, Model};
use nebula_voxel::{Cube, Material, MaterialId, Materials};

/// Counted over all instances, before they are made.
pub(crate) const MAX_VOXELS: u64 = 1 << 27;

/// The same for the bricks that they can reach into, since scattered voxels cost a brick each.
const MAX_BRICKS: u64 = 1 << 22;

fn damaged(cause: impl ToString) -> Fault {
    Fault::damaged("MagicaVoxel", cause)
}

/// A cell's material id is its number in the palette, from 1.
pub(crate) fn read(bytes: &[u8], progress: &mut dyn FnMut(f64)) -> Result<Model, Fault> {
    let framing = framing::Framing::read(bytes)?;
    let file = dot_vox::load_bytes(bytes).map_err(damaged)?;
    framing.check(&file)?;
    let instances = graph::instances(&file, &framing)?;
    let count = instances.iter().map(|instance| instance.model.voxels.len() as u64).sum();
    Fault::check_limit(count, MAX_VOXELS, "voxels")?;
    Fault::check_limit(
        instances.iter().map(graph::Instance::most_bricks).sum(),
        MAX_BRICKS,
        "bricks of 16³ cells",
    )?;

    let cells = instances.iter().enumerate().flat_map(|(done, instance)| {
        progress(done as f64 / instances.len() as f64);
        let voxels = instance.model.voxels.iter();
        voxels.map(|voxel| (instance.cell(voxel), MaterialId(u16::from(voxel.i) + 1)))
    });
    let mut materials = Materials::default();
    // Some editors write only the colours that are in use.
    let unwritten = dot_vox::DEFAULT_PALETTE.iter().skip(file.palette.len());
    for (id, color) in (1..=255).zip(file.palette.iter().chain(unwritten)) {
        materials.set(
            MaterialId(id),
            Material::new(format!("palette {id}"), [color.r, color.g, color.b]),
        )?;
    }
    Ok(Model { cube: Cube::from_cells(cells), materials })
}
