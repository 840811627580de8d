//! A saved world's height map. The fields here, and their order, are the format.

use super::header::MAX_ID;
use super::records;
use super::store::Store;
use crate::Fault;
use crate::heights::MAX_SAMPLES;
use nebula_voxel::{Georeference, HeightMap, LatLon, Recipe};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Samples of a height map in one record.
const BLOCK: usize = 1 << 16;

#[derive(Serialize, Deserialize)]
pub(super) struct HeightFields {
    pub first_id: u64,
    size: [u32; 2],
    scale: (f64, f64),
    spacing: Option<f64>,
    /// The step between samples, and the latitude and longitude of the first unless it is projected.
    place: Option<([f64; 2], Option<[f64; 2]>)>,
    seed: u64,
    pub version: u32,
}

impl HeightFields {
    pub fn of(map: &HeightMap, first_id: u64) -> Result<Self, Fault> {
        Fault::check_limit(map.samples().len() as u64, MAX_SAMPLES, "samples")?;
        let place = map.georeference().map(|place| match place {
            Georeference::Degrees { first, step } => {
                (step, Some([first.latitude, first.longitude]))
            }
            Georeference::Projected { step } => (step, None),
        });
        Ok(Self {
            first_id,
            size: [map.width() as u32, map.height() as u32],
            scale: map.scale(),
            spacing: map.spacing().map(|[along, _]| along),
            place,
            seed: map.seed(),
            version: map.version(),
        })
    }

    fn read(&self, store: &Store) -> Result<HeightMap, Fault> {
        Fault::check_limit(
            u64::from(self.size[0]) * u64::from(self.size[1]),
            MAX_SAMPLES,
            "samples",
        )?;
        let ([width, height], mut samples) = (self.size.map(|side| side as usize), Vec::new());
        for (start, id) in (0..width * height).step_by(BLOCK).zip(self.first_id..MAX_ID) {
            samples.extend(
                records::read_numbers(store, id, BLOCK.min(width * height - start))?
                    .map(f32::from_le_bytes),
            );
        }
        let mut map = HeightMap::new(width, height, samples)?
            .with_scale(self.scale.0, self.scale.1)?
            .with_seed(self.seed)
            .with_version(self.version)?;
        if let Some(spacing) = self.spacing {
            map = map.with_sample_spacing(spacing)?;
        }
        Ok(match self.place {
            Some((step, Some([latitude, longitude]))) => {
                map.with_georeference(Georeference::Degrees {
                    first: LatLon::new(latitude, longitude),
                    step,
                })?
            }
            Some((step, None)) => map.with_georeference(Georeference::Projected { step })?,
            None => map,
        })
    }
}

/// What a map has besides, if its samples are not spaced alike both ways or its rows do not run east.
#[derive(Serialize, Deserialize)]
pub(super) struct AffineFields {
    spacing: Option<[f64; 2]>,
    skew: Option<[f64; 2]>,
}

impl AffineFields {
    /// `None` if [`HeightFields`] say it all.
    pub fn of(map: &HeightMap) -> Option<Self> {
        let spacing = map.spacing().filter(|[along, down]| along != down);
        let skew = Some(map.skew()).filter(|&skew| skew != [0.0; 2]);
        (spacing.is_some() || skew.is_some()).then_some(Self { spacing, skew })
    }

    pub fn apply(&self, mut map: HeightMap) -> Result<HeightMap, Fault> {
        if let Some(spacing) = self.spacing {
            map = map.with_spacing(spacing)?;
        }
        if let Some(skew) = self.skew {
            map = map.with_skew(skew)?;
        }
        Ok(map)
    }
}

/// A height map, and the records that hold its samples.
pub(super) struct StoredHeights {
    pub map: HeightMap,
    pub first_id: u64,
}

impl StoredHeights {
    /// The map that `fields` describe. `cache` keeps it, so that its samples are read once and never
    /// written again.
    pub fn read(
        cache: &mut Option<Self>,
        fields: &HeightFields,
        store: &Store,
    ) -> Result<HeightMap, Fault> {
        let map = match cache.take().filter(|known| known.first_id == fields.first_id) {
            Some(known) => known.map,
            None => fields.read(store)?,
        };
        *cache = Some(Self { map: map.clone(), first_id: fields.first_id });
        Ok(map)
    }

    /// The records of `stored` if those are the same samples, and else new ones from `next_id` on.
    pub fn for_recipe(recipe: &Recipe, stored: Option<&Self>, next_id: u64) -> Option<Self> {
        let Recipe::Heights(map) = recipe.land() else { return None };
        let same = stored.filter(|stored| std::ptr::eq(stored.map.samples(), map.samples()));
        Some(Self { map: map.clone(), first_id: same.map_or(next_id, |same| same.first_id) })
    }

    pub fn ids(&self) -> Range<u64> {
        self.first_id..self.first_id + self.map.samples().len().div_ceil(BLOCK) as u64
    }

    pub fn records(&self) -> impl Iterator<Item = (u64, Vec<u8>)> {
        self.ids().zip(
            self.map
                .samples()
                .chunks(BLOCK)
                .map(|block| records::of_numbers(block, f32::to_le_bytes)),
        )
    }
}
