//! `[world]`, `[world.source]` and `[[material]]`.

use super::Cause;
use super::values::{Amount, List, Number, Triple, exactly_one};
use nebula_io::Import;
use nebula_voxel::{Grid, Material, MaterialId, Materials, Seeded, Source};
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WorldTable {
    #[serde(default)]
    kind: Kind,
    voxel_size: Option<Number>,
    origin: Option<Triple>,
    source: Option<SourceTable>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Flat,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SourceTable {
    file: Option<PathBuf>,
    seed: Option<i64>,
    height_scale: Option<Number>,
    height_offset: Option<Number>,
    sample_spacing: Option<Number>,
}

impl WorldTable {
    pub fn grid(&self) -> Result<Grid, Cause> {
        let voxel_size = self.voxel_size.map_or(1.0, |size| size.0);
        match self.kind {
            Kind::Flat => {
                Ok(Grid::flat(voxel_size)?.with_origin(self.origin.unwrap_or_default().0)?)
            }
        }
    }

    pub fn source(&self, folder: &Path, _grid: &Grid) -> Result<Arc<dyn Source>, Cause> {
        let Some(table) = &self.source else { return Ok(Arc::new(())) };
        exactly_one("`file` and `seed`", [table.file.as_ref().map(drop), table.seed.map(drop)])?;
        let (scale, offset) =
            (table.height_scale.map_or(1.0, |n| n.0), table.height_offset.map_or(0.0, |n| n.0));
        match table.file.as_ref().map(|file| nebula_io::load(folder.join(file))).transpose()? {
            Some(Import::Heights(map)) => {
                let map = map.with_scale(scale, offset)?;
                Ok(Arc::new(match table.sample_spacing {
                    Some(spacing) => map.with_sample_spacing(spacing.0)?,
                    None => map,
                }))
            }
            _ if (scale, offset) != (1.0, 0.0) || table.sample_spacing.is_some() => {
                Err("height_scale, height_offset and sample_spacing are only for height maps"
                    .into())
            }
            Some(model) => Ok(model.into_source()),
            None => Ok(Arc::new(Seeded::new(table.seed.unwrap_or_default().cast_unsigned()))),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MaterialTable {
    id: u16,
    name: Option<String>,
    color: Option<Color>,
    friction: Option<Amount>,
    restitution: Option<Amount>,
    solid: Option<bool>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a color is \"#rrggbb\" or three whole numbers from 0 to 255")]
enum Color {
    Bytes(List<u8, 3>),
    Hex(String),
}

impl Color {
    fn bytes(&self) -> Result<[u8; 3], Cause> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.0),
            Self::Hex(text) => {
                let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6);
                let value = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
                let [_, r, g, b] = value
                    .ok_or_else(|| format!("color {text:?} is not \"#rrggbb\""))?
                    .to_be_bytes();
                Ok([r, g, b])
            }
        }
    }
}

impl MaterialTable {
    /// Keys that are left out keep what the source gave them.
    pub fn apply(&self, materials: &mut Materials) -> Result<(), Cause> {
        let old = materials.get(MaterialId(self.id));
        let material = Material {
            name: self.name.as_ref().unwrap_or(&old.name).clone(),
            color: self.color.as_ref().map_or(Ok(old.color), Color::bytes)?,
            friction: self.friction.map_or(old.friction, |value| value.0),
            restitution: self.restitution.map_or(old.restitution, |value| value.0),
            solid: self.solid.unwrap_or(old.solid),
        };
        Ok(materials.set(MaterialId(self.id), material)?)
    }
}
