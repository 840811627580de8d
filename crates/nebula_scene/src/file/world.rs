//! `[world]`, `[world.source]` and `[[material]]`.

use super::Cause;
use super::values::{Amount, List, Number, Triple};
use nebula_io::Import;
use nebula_voxel::{
    Georeference, Grid, Level, Material, MaterialId, Materials, Planet, Seeded, Source,
};
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WorldTable {
    kind: Option<Kind>,
    preset: Option<Preset>,
    radius: Option<Number>,
    voxel_size: Option<Number>,
    origin: Option<Triple>,
    #[serde(default)]
    source: SourceTable,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Flat,
    Planet,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Preset {
    Earth,
    Mars,
    Moon,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct SourceTable {
    sea_level: Option<Number>,
    file: Option<PathBuf>,
    seed: Option<i64>,
    height_scale: Option<Number>,
    height_offset: Option<Number>,
    sample_spacing: Option<Number>,
}

impl WorldTable {
    pub fn preset(&self) -> Option<Planet> {
        self.preset.map(|preset| [Planet::EARTH, Planet::MARS, Planet::MOON][preset as usize])
    }

    pub fn grid(&self) -> Result<Grid, Cause> {
        let voxel_size = self.voxel_size.map_or(1.0, |size| size.0);
        let radius =
            self.radius.map(|radius| radius.0).or(self.preset().map(|planet| planet.radius));
        let grid = match (self.kind.or(self.preset.map(|_| Kind::Planet)), radius) {
            (Some(Kind::Planet), Some(radius)) => Grid::planet(radius, voxel_size)?,
            (Some(Kind::Planet), None) => {
                return Err("a planet needs a `radius` or a `preset`".into());
            }
            (_, Some(_)) => return Err("`radius` and `preset` need kind = \"planet\"".into()),
            (_, None) => Grid::flat(voxel_size)?,
        };
        Ok(grid.with_origin(self.origin.unwrap_or_default().0)?)
    }

    pub fn source(&self, folder: &Path, grid: &Grid) -> Result<Arc<dyn Source>, Cause> {
        let (table, is_planet) = (&self.source, grid.radius().is_some());
        let land = table.land(folder, grid)?;
        let is_seeded_planet = is_planet && table.file.is_none() && table.seed.is_some();
        Ok(match table.sea_level.map(|level| level.0).or(is_seeded_planet.then_some(0.0)) {
            Some(level) => Arc::new(land.with_sea(level)),
            None => land,
        })
    }
}

impl SourceTable {
    fn land(&self, folder: &Path, grid: &Grid) -> Result<Arc<dyn Source>, Cause> {
        let is_planet = grid.radius().is_some();
        let (scale, offset) =
            (self.height_scale.map_or(1.0, |n| n.0), self.height_offset.map_or(0.0, |n| n.0));
        let seed = self.seed.map(i64::cast_unsigned);
        if self.file.is_some() && seed.is_some() && !is_planet {
            return Err("give exactly one of `file` and `seed`".into());
        }
        match self.file.as_ref().map(|file| nebula_io::load(folder.join(file))).transpose()? {
            Some(Import::Heights(map)) => {
                let map = map.with_scale(scale, offset)?.with_seed(seed.unwrap_or_default());
                let ((low, high), room) =
                    (map.range(), f64::from(grid.layers().end) * grid.voxel_size());
                let [low, high] = [low, high].map(|sample| f64::from(sample) * scale + offset);
                if low.abs().max(high.abs()) > room {
                    return Err(format!("the heights run from {low} to {high} m, but this world's layers end at ±{room} m; \
                        set height_scale and height_offset to fit").into());
                }
                Ok(Arc::new(match (self.sample_spacing, map.georeference()) {
                    (Some(_), _) if is_planet => {
                        return Err("sample_spacing is only for flat worlds".into());
                    }
                    (_, Some(Georeference::Projected { .. })) if is_planet => {
                        return Err("the file is on a map projection; a planet needs latitude and longitude".into());
                    }
                    (Some(spacing), _) => map.with_sample_spacing(spacing.0)?,
                    (None, _) => map,
                }))
            }
            _ if (scale, offset) != (1.0, 0.0) || self.sample_spacing.is_some() => {
                Err("height_scale, height_offset and sample_spacing are only for height maps"
                    .into())
            }
            Some(_) if is_planet => Err("a voxel model needs a flat world".into()),
            Some(model) => Ok(model.into_source()),
            None => Ok(match seed {
                Some(seed) => Arc::new(Seeded::new(seed)),
                None if is_planet => Arc::new(Level),
                None => Arc::new(()),
            }),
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
