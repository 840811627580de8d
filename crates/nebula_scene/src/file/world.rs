//! `[world]` and `[world.source]`.

use super::Cause;
use super::loading::Files;
use super::materials::Surface;
use super::values::{Number, Triple};
use crate::Scene;
use nebula_io::{Encoding, Import, LoadOptions, WorldFile};
use nebula_voxel::{DVec3, Grid, GridPoint, HeightMap, Level, Planet, Recipe, Seeded, Source};
use serde::Deserialize;
use std::sync::Arc;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WorldTable {
    kind: Option<Kind>,
    preset: Option<Preset>,
    radius: Option<Number>,
    voxel_size: Option<Number>,
    origin: Option<Triple>,
    pub surface: Option<Surface>,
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
    file: Option<String>,
    seed: Option<i64>,
    height_scale: Option<Number>,
    height_offset: Option<Number>,
    sample_spacing: Option<Number>,
    width: Option<usize>,
    encoding: Option<Encoding>,
}

impl WorldTable {
    pub fn preset(&self) -> Option<Planet> {
        self.preset.map(|preset| [Planet::EARTH, Planet::MARS, Planet::MOON][preset as usize])
    }

    fn radius(&self) -> Option<f64> {
        self.radius.map(|radius| radius.0).or(self.preset().map(|planet| planet.radius))
    }

    /// The saved world that it opens, if any. Keys that describe that world must agree with it.
    pub fn saved(&self, files: &mut Files) -> Result<Option<Scene>, Cause> {
        let table = &self.source;
        let Some(name) = table.file.as_ref().filter(|name| WorldFile::is_named(name.as_ref()))
        else {
            return Ok(None);
        };
        let scene = Scene::of_world(files.world(name)?)?;
        let (grid, recipe) = (&scene.grid, scene.source.recipe());
        let sea = if let Some(Recipe::Sea { level, .. }) = recipe { Some(level) } else { None };
        let origin = grid.edges().map_or(DVec3::ZERO, |_| grid.to_world(GridPoint(DVec3::ZERO)).0);
        let agreements = [
            ("kind", self.kind.map(|kind| matches!(kind, Kind::Planet) == grid.is_planet())),
            ("radius", self.radius().map(|radius| Some(radius) == grid.radius())),
            ("voxel_size", self.voxel_size.map(|size| size.0 == grid.voxel_size())),
            ("origin", self.origin.map(|given| given.0 == origin)),
            ("sea_level", table.sea_level.map(|level| Some(level.0) == sea)),
            ("seed", table.seed.map(|_| false)),
            ("height_scale", table.height_scale.map(|scale| scale.0 == 1.0)),
            ("height_offset", table.height_offset.map(|offset| offset.0 == 0.0)),
            ("sample_spacing", table.sample_spacing.map(|_| false)),
            ("width", table.width.map(|_| false)),
            ("encoding", table.encoding.map(|_| false)),
        ];
        match agreements.iter().find(|(_, agrees)| *agrees == Some(false)) {
            Some((key, _)) => Err(format!("`{key}` differs from the saved world {name}, which holds its own grid and source; leave it out").into()),
            None => Ok(Some(scene)),
        }
    }

    pub fn grid(&self) -> Result<Grid, Cause> {
        let voxel_size = self.voxel_size.map_or(1.0, |size| size.0);
        let grid = match (self.kind.or(self.preset.map(|_| Kind::Planet)), self.radius()) {
            (Some(Kind::Planet), Some(radius)) => Grid::planet(radius, voxel_size)?,
            (Some(Kind::Planet), None) => {
                return Err("a planet needs a `radius` or a `preset`".into());
            }
            (_, Some(_)) => return Err("`radius` and `preset` need kind = \"planet\"".into()),
            (_, None) => Grid::flat(voxel_size)?,
        };
        Ok(grid.with_origin(self.origin.unwrap_or_default().0)?)
    }

    pub fn source(&self, files: &mut Files, grid: &Grid) -> Result<Arc<dyn Source>, Cause> {
        let (table, is_planet) = (&self.source, grid.is_planet());
        let land = table.land(files, grid)?;
        let is_seeded_planet = is_planet && table.file.is_none() && table.seed.is_some();
        Ok(match table.sea_level.map(|level| level.0).or(is_seeded_planet.then_some(0.0)) {
            Some(level) => Arc::new(land.with_sea(level)),
            None => land,
        })
    }
}

impl SourceTable {
    /// The scale and the offset.
    fn height_scale(&self) -> (f64, f64) {
        (self.height_scale.map_or(1.0, |n| n.0), self.height_offset.map_or(0.0, |n| n.0))
    }

    fn land(&self, files: &mut Files, grid: &Grid) -> Result<Arc<dyn Source>, Cause> {
        let is_planet = grid.is_planet();
        let seed = self.seed.map(i64::cast_unsigned);
        if self.file.is_some() && seed.is_some() && !is_planet {
            return Err("give exactly one of `file` and `seed`".into());
        }
        let options = LoadOptions { width: self.width, encoding: self.encoding };
        let has_height_keys = self.height_scale() != (1.0, 0.0)
            || self.sample_spacing.is_some()
            || options != LoadOptions::default();
        match self.file.as_ref().map(|file| files.import(file, &options)).transpose()? {
            Some(Import::Heights(map)) => {
                Ok(Arc::new(self.heights(map.with_seed(seed.unwrap_or_default()), grid)?))
            }
            _ if has_height_keys => Err("height_scale, height_offset, sample_spacing, width and \
                encoding are only for height maps"
                .into()),
            Some(_) if is_planet => Err("a voxel model needs a flat world".into()),
            Some(model) => Ok(model.into_source()),
            None => Ok(match seed {
                Some(seed) => Arc::new(Seeded::new(seed)),
                None if is_planet => Arc::new(Level),
                None => Arc::new(()),
            }),
        }
    }

    /// The map with the scene's scale and spacing, if it then fits the grid.
    fn heights(&self, map: HeightMap, grid: &Grid) -> Result<HeightMap, Cause> {
        let (scale, offset) = self.height_scale();
        let mut map = map.with_scale(scale, offset)?;
        if let Some(spacing) = self.sample_spacing {
            if grid.is_planet() {
                return Err("sample_spacing is only for flat worlds".into());
            }
            map = map.with_sample_spacing(spacing.0)?;
        }
        let advice = if grid.is_planet() {
            "use a flat world, a GeoTIFF in degrees, or an SRTM tile with its corner in its name, as in N44W072.hgt"
        } else {
            "set a smaller sample_spacing or a larger voxel_size, or put it on a planet"
        };
        let name = self.file.as_deref().unwrap_or_default();
        map.check_fits(grid).map_err(|cause| format!("{name}: {cause}; {advice}"))?;

        let (low, high) = map.range();
        let [low, high] = [low, high].map(|sample| f64::from(sample) * scale + offset);
        let room = f64::from(grid.layers().end) * grid.voxel_size();
        if low.abs().max(high.abs()) > room {
            return Err(format!(
                "the heights run from {low} to {high} m, but this world's layers end at ±{room} m; \
                set height_scale and height_offset to fit"
            )
            .into());
        }
        Ok(map)
    }
}
