//! `nebula-terrain info`.

use nebula_io::Import;
use nebula_voxel::Georeference;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .vox, .r16, .hgt, .png or .tif file.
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
            let mut text = format!("{width} × {height} heights, from {min} to {max}");
            let mut fields = json!({ "width": width, "height": height, "min": min, "max": max });
            match map.georeference() {
                Some(Georeference::Degrees { first, step }) => {
                    text += &format!(
                        ", {}° × {}° apart, from latitude {} and longitude {}",
                        step[0], step[1], first.latitude, first.longitude
                    );
                    fields["step_degrees"] = json!(step);
                    fields["first_sample"] =
                        json!({ "latitude": first.latitude, "longitude": first.longitude });
                }
                Some(Georeference::Projected { step }) => {
                    text += &format!(", {:.2} × {:.2} apart on a map projection", step[0], step[1]);
                    fields["spacing"] = json!(step);
                }
                None => {}
            }
            (fields, text)
        }
    };
    Ok(if arguments.json { fields.to_string() } else { text })
}
