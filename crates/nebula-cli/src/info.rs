//! `nebula-terrain info`.

use nebula_io::Import;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .vox, .r16, .hgt or .png file.
    file: PathBuf,
    /// Prints one JSON object.
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<String> {
    let (fields, text) = match nebula_io::load(&arguments.file)? {
        Import::Model(model) => {
            let (voxels, extent) = (model.cube.count(), model.cube.extent());
            let (size, low) = (extent.size(), extent.min.0);
            let text = format!(
                "{voxels} voxels in {} × {} × {} cells (Y up), from cell {low}",
                size.x, size.y, size.z
            );
            (
                json!({ "voxels": voxels, "size": size.to_array(), "low_corner": low.to_array() }),
                text,
            )
        }
        Import::Heights(map) => {
            let (width, height, (min, max)) = (map.width(), map.height(), map.range());
            let text = format!("{width} × {height} heights, from {min} to {max}");
            (json!({ "width": width, "height": height, "min": min, "max": max }), text)
        }
    };
    Ok(if arguments.json { fields.to_string() } else { text })
}
