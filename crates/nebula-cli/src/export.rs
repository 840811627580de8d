//! `nebula-terrain export`.

use crate::output::{Kind, Output, named};
use anyhow::{Result, ensure};
use indicatif::ParallelProgressIterator;
use nebula_mesh::{Mesher, Selection, Viewer};
use nebula_voxel::WorldPoint;
use rayon::prelude::*;
use std::path::PathBuf;

/// More detail than this would pass the format's limit of 4 GB on a planet.
const MAX_DETAIL: f64 = 256.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// A scene file. Its edits are made, up to its last step.
    scene: PathBuf,
    /// Where the eye is, in world metres.
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = nebula_scene::parse_point)]
    eye: WorldPoint,
    /// The glTF file to write.
    #[arg(long, value_name = "FILE.glb", value_parser = named("glb"))]
    output: PathBuf,
    /// A cell that stands for several voxels is at least this many times its size from the eye.
    #[arg(long, default_value_t = 64.0)]
    detail: f64,
}

pub fn run(arguments: &Arguments) -> Result<String> {
    let &Arguments { eye, detail, .. } = arguments;
    ensure!(
        (1.0..=MAX_DETAIL).contains(&detail),
        "--detail must be from 1 to {MAX_DETAIL}, not {detail}"
    );
    let scene = crate::progress::load_scene(&arguments.scene, None)?;
    let terrain = scene.final_terrain();
    let mut output = Output::create(&arguments.output, Kind::Gltf, &scene)?;
    let mut selection = Selection::new(&terrain);
    let (chunks, snapshot) =
        (&selection.update(&[Viewer { eye, detail, frustum: None }]).loads, terrain.snapshot());
    let each = chunks.par_iter().progress_with(crate::progress::bar("meshing", chunks.len()));
    let meshes: Vec<_> = each
        .map_init(Mesher::default, |mesher, chunk| mesher.mesh(&snapshot, chunk.address))
        .flatten()
        .collect();
    terrain.check_reads(&mut 0)?;
    output.write(|file| Ok(nebula_io::write_glb(file, &meshes, terrain.materials())?))?;
    output.commit()?;
    let triangles: usize =
        meshes.iter().map(|mesh| mesh.ground.triangle_count() + mesh.water.triangle_count()).sum();
    Ok(format!("{}: {} chunks, {triangles} triangles", arguments.output.display(), chunks.len()))
}
