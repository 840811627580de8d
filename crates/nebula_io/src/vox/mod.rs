//! MagicaVoxel scenes.

mod framing;
mod graph;

use crate::{Fault, Model};
use nebula_voxel::{Cube, Material, MaterialId, Materials};

/// Counted over all instances, before they are made.
const MAX_VOXELS: u64 = 1 << 27;

fn damaged(cause: impl ToString) -> Fault {
    Fault::damaged("MagicaVoxel", cause)
}

/// A cell's material id is its number in the palette, from 1.
pub(crate) fn read(bytes: &[u8]) -> Result<Model, Fault> {
    let framing = framing::Framing::read(bytes)?;
    let file = dot_vox::load_bytes(bytes).map_err(damaged)?;
    framing.check(&file)?;
    let instances = graph::instances(&file, &framing)?;
    let count = instances.iter().map(|instance| instance.model.voxels.len() as u64).sum();
    Fault::check_limit(count, MAX_VOXELS, "voxels")?;

    let cells = instances.iter().flat_map(|instance| {
        let voxels = instance.model.voxels.iter();
        voxels.map(|voxel| (instance.cell(voxel), MaterialId(u16::from(voxel.i) + 1)))
    });
    let mut materials = Materials::default();
    for (id, color) in (1..=255).zip(&file.palette) {
        materials.set(
            MaterialId(id),
            Material::new(format!("palette {id}"), [color.r, color.g, color.b]),
        )?;
    }
    Ok(Model { cube: Cube::from_cells(cells), materials })
}
