//! `nebula-terrain info`.

use crate::progress;
use anyhow::{Result, ensure};
use nebula_io::{Encoding, Import, LoadOptions, WorldFile};
use nebula_voxel::{
    BrickCells, Cell, Georeference, HeightMap, IVec3, LatLon, MaterialId, Materials, Recipe,
    RegionBounds, Snapshot,
};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// A saved world's voxels are counted if they lie within this many cells, which takes a few seconds.
const MAX_COUNTED: f64 = (1_u64 << 29) as f64;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .nebula, .vox, .mca, .r16, .raw, .hgt, .hgt.zip, .hgt.gz, .png or .tif file, or the folder of a Minecraft world.
    file: PathBuf,
    /// Prints one JSON object.
    #[arg(long)]
    json: bool,
    /// Samples in a row of a height map that has no header [default: a square]
    #[arg(long, value_name = "N")]
    width: Option<usize>,
    /// How a PNG stands for heights: grey, terrain-rgb or terrarium [default: found from its colours]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
}

/// The same facts for programs and for people.
#[derive(Default)]
struct Description {
    fields: Value,
    text: String,
}

pub fn run(arguments: &Arguments) -> Result<String> {
    let mut description = Description::default();
    let options = LoadOptions { width: arguments.width, encoding: arguments.encoding };
    if WorldFile::is_named(&arguments.file) {
        ensure!(
            options == LoadOptions::default(),
            "--width and --encoding are only for height maps"
        );
        description.world(&arguments.file)?;
    } else {
        description.import(&arguments.file, &options)?;
    }
    Ok(if arguments.json { description.fields.to_string() } else { description.text })
}

impl Description {
    fn add<const N: usize>(&mut self, text: &str, fields: [(&str, Value); N]) {
        self.text += text;
        fields.into_iter().for_each(|(name, value)| self.fields[name] = value);
    }

    fn import(&mut self, path: &Path, options: &LoadOptions) -> Result<()> {
        let loaded = nebula_io::load_with(path, options, progress::share("reading"))?;
        match loaded.import {
            Import::Model(model) => {
                self.voxels(model.cube.count(), model.cube.extent());
                self.materials(&model.materials);
                let skipped =
                    loaded.skipped.iter().map(|fault| format!("{}: {fault}", path.display()));
                let skipped = Vec::from_iter(skipped);
                progress::warn_of_skipped(&skipped);
                self.add("", [("skipped", json!(skipped))]);
            }
            Import::Heights(map) => self.heights(&map),
        }
        Ok(())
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
        if let Some([along, down]) = map.spacing() {
            self.add(
                &format!(", {along:.3} × {down:.3} m apart"),
                [("spacing", json!([along, down]))],
            );
        }
        match map.georeference() {
            Some(Georeference::Degrees { first, step }) => self.place(first, step, map.skew()),
            Some(Georeference::Projected { .. }) => self.text += " on a map projection",
            None => {}
        }
    }

    fn place(&mut self, first: LatLon, step: [f64; 2], skew: [f64; 2]) {
        let LatLon { latitude, longitude } = first;
        self.add(
            &format!(
                "\n{:.6}° × {:.6}° apart, from latitude {latitude:.6} and longitude {longitude:.6}",
                step[0], step[1]
            ),
            [
                ("step_degrees", json!(step)),
                ("first_sample", json!({ "latitude": latitude, "longitude": longitude })),
            ],
        );
        if skew != [0.0; 2] {
            self.add(", and turned", [("skew_degrees", json!(skew))]);
        }
    }

    fn world(&mut self, path: &Path) -> Result<()> {
        let file = WorldFile::open_read_only(path)?;
        let nebula_io::Contents { grid, source, edited_bricks, .. } = file.verify()?;
        let gravity = file.gravity()?;
        let (kind, shape) = grid.radius().map_or(("flat", "a flat world".into()), |radius| {
            ("planet", format!("a planet of radius {radius} m"))
        });
        self.add(
            &format!("{shape} in {} m voxels, on {source}\ngravity {gravity} m/s²\n{edited_bricks} edited bricks; every checksum holds\n", grid.voxel_size()),
            [
                ("kind", json!(kind)),
                ("radius", json!(grid.radius())),
                ("voxel_size", json!(grid.voxel_size())),
                ("source", json!(source.to_string())),
                ("gravity", json!(gravity)),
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
