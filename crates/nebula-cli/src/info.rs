//! `nebula-terrain info`.

use anyhow::Result;
use nebula_io::{Import, WorldFile};
use nebula_voxel::{
    BrickCells, Cell, Georeference, HeightMap, IVec3, MaterialId, Materials, Recipe, RegionBounds,
    Snapshot,
};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// A saved world's voxels are counted if they lie within this many cells, which takes a few seconds.
const MAX_COUNTED: f64 = (1_u64 << 29) as f64;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .nebula, .vox, .mca, .r16, .hgt, .png or .tif file, or the folder of a Minecraft world.
    file: PathBuf,
    /// Prints one JSON object.
    #[arg(long)]
    json: bool,
}

/// The same facts for programs and for people.
#[derive(Default)]
struct Description {
    fields: Value,
    text: String,
}

pub fn run(arguments: &Arguments) -> Result<String> {
    let mut description = Description::default();
    if WorldFile::is_named(&arguments.file) {
        description.world(&arguments.file)?;
    } else {
        match nebula_io::load_with_progress(&arguments.file, crate::progress::share("reading"))? {
            Import::Model(model) => {
                description.voxels(model.cube.count(), model.cube.extent());
                description.materials(&model.materials);
            }
            Import::Heights(map) => description.heights(&map),
        }
    }
    Ok(if arguments.json { description.fields.to_string() } else { description.text })
}

impl Description {
    fn add<const N: usize>(&mut self, text: &str, fields: [(&str, Value); N]) {
        self.text += text;
        fields.into_iter().for_each(|(name, value)| self.fields[name] = value);
    }

    fn voxels(&mut self, voxels: u128, extent: RegionBounds) {
        let (size, low) = (extent.size(), if voxels > 0 { extent.min.0 } else { IVec3::ZERO });
        self.add(
            &format!(
                "{voxels} voxels in {} × {} × {} cells (Y up), from cell {low}\n",
                size.x, size.y, size.z
            ),
            [("voxels", json!(voxels)), ("size", json!(size)), ("low_corner", json!(low))],
        );
    }

    fn materials(&mut self, materials: &Materials) {
        let named = materials.iter().skip(1).filter(|(_, material)| !material.name.is_empty());
        let list = named.map(|(id, material)| json!({ "id": id, "name": material.name, "color": material.color, "solid": material.solid }));
        self.add("", [("materials", list.collect())]);
    }

    fn heights(&mut self, map: &HeightMap) {
        let (width, height, (min, max)) = (map.width(), map.height(), map.range());
        self.add(
            &format!("{width} × {height} heights, from {min} to {max}"),
            [
                ("width", json!(width)),
                ("height", json!(height)),
                ("min", json!(min)),
                ("max", json!(max)),
            ],
        );
        match map.georeference() {
            Some(Georeference::Degrees { first, step }) => self.add(
                &format!(
                    ", {}° × {}° apart, from latitude {} and longitude {}",
                    step[0], step[1], first.latitude, first.longitude
                ),
                [
                    ("step_degrees", json!(step)),
                    (
                        "first_sample",
                        json!({ "latitude": first.latitude, "longitude": first.longitude }),
                    ),
                ],
            ),
            Some(Georeference::Projected { step }) => {
                self.add(
                    &format!(", {:.2} × {:.2} apart on a map projection", step[0], step[1]),
                    [("spacing", json!(step))],
                );
            }
            None => {}
        }
    }

    fn world(&mut self, path: &Path) -> Result<()> {
        let file = WorldFile::open_read_only(path)?;
        let nebula_io::Contents { grid, source, edited_bricks, .. } = file.verify()?;
        let (kind, shape) = grid.radius().map_or(("flat", "a flat world".into()), |radius| {
            ("planet", format!("a planet of radius {radius} m"))
        });
        self.add(
            &format!("{shape} in {} m voxels, on {source}\n{edited_bricks} edited bricks; every checksum holds\n", grid.voxel_size()),
            [
                ("kind", json!(kind)),
                ("radius", json!(grid.radius())),
                ("voxel_size", json!(grid.voxel_size())),
                ("source", json!(source.to_string())),
                ("edited_bricks", json!(edited_bricks)),
            ],
        );
        if !matches!(source.land(), Recipe::Own { .. }) {
            let terrain = file.terrain()?.snapshot();
            self.materials(terrain.materials());
            census(&terrain).inspect(|&(voxels, extent)| self.voxels(voxels, extent));
        }
        Ok(())
    }
}

/// How many cells of a small flat world are not air, and the box around them.
fn census(terrain: &Snapshot) -> Option<(u128, RegionBounds)> {
    let room = terrain.extent().next().unwrap_or_default();
    let bricks = RegionBounds::new(room.min.0 >> 4, (room.max.0 + BrickCells::SIDE - 1) >> 4);
    let is_small = !terrain.grid().is_planet()
        && bricks.size().as_dvec3().element_product() * 4096.0 <= MAX_COUNTED;
    let filled = bricks.cells().map(|index| Cell(index.0 << 4)).flat_map(|min| {
        let brick = terrain.brick(min);
        RegionBounds::new(min.0, min.0 + BrickCells::SIDE)
            .cells()
            .filter(move |&cell| brick[cell] != MaterialId::AIR)
    });
    is_small.then(|| {
        filled.fold((0, RegionBounds::EMPTY), |(count, extent), cell| {
            (count + 1, extent.union(&RegionBounds::from_cell(cell)))
        })
    })
}
