//! A saved world's source. The fields here, and their order, are the format.

use super::format1;
use super::header::check_version;
use super::heights::{AffineFields, HeightFields, StoredHeights};
use super::store::Store;
use crate::Fault;
use nebula_voxel::saving::{self, CubeFrame, Lease, Link, Plan};
use nebula_voxel::{Recipe, Seeded, Source};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// One is the most that makes sense, and each costs a call on every read.
const MAX_SEAS: u64 = 16;

#[derive(Serialize, Deserialize)]
pub(super) struct SourceFields {
    pub land: Land,
    /// The levels of the seas over it, from the inside out.
    pub seas: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Land {
    Empty,
    Level,
    Seeded {
        seed: u64,
        version: u32,
    },
    Heights(HeightFields, Option<AffineFields>),
    Cube(CubeFrame, Link),
    Own {
        name: String,
        version: u32,
    },
    #[serde(skip)]
    Format1Cube(format1::Tree),
}

impl SourceFields {
    /// Adds the source's cube, if it has one, to `plan`.
    pub fn of(
        mut recipe: &Recipe,
        heights: Option<&StoredHeights>,
        plan: &mut Plan,
    ) -> Result<Self, Fault> {
        let mut seas = Vec::new();
        let land = loop {
            break match recipe {
                Recipe::Sea { land, level } => {
                    seas.insert(0, *level);
                    recipe = land;
                    continue;
                }
                Recipe::Empty => Land::Empty,
                Recipe::Level => Land::Level,
                Recipe::Seeded(seeded) => {
                    Land::Seeded { seed: seeded.seed(), version: seeded.version() }
                }
                Recipe::Heights(map) => {
                    let first_id = heights.map_or(0, |heights| heights.first_id);
                    Land::Heights(HeightFields::of(map, first_id)?, AffineFields::of(map))
                }
                Recipe::Cube(cube) => {
                    let (frame, link) = saving::add_cube(plan, cube);
                    Land::Cube(frame, link)
                }
                Recipe::Own { name, version } => {
                    Land::Own { name: name.clone(), version: *version }
                }
            };
        };
        let fields = Self { land, seas };
        fields.check()?;
        Ok(fields)
    }

    pub fn check(&self) -> Result<(), Fault> {
        if let Land::Seeded { version, .. } | Land::Heights(HeightFields { version, .. }, _) =
            self.land
        {
            check_version("seeded terrain", version, Seeded::VERSION)?;
        }
        Fault::check_limit(self.seas.len() as u64, MAX_SEAS, "seas")
    }

    /// `heights` caches a height map's samples.
    pub fn recipe(
        &self,
        store: &Store,
        lease: &Arc<Lease>,
        format1: &mut format1::Reader,
        heights: &mut Option<StoredHeights>,
    ) -> Result<Recipe, Fault> {
        let land = match &self.land {
            Land::Empty => Recipe::Empty,
            Land::Level => Recipe::Level,
            Land::Seeded { seed, version } => {
                Recipe::Seeded(Seeded::new(*seed).with_version(*version)?)
            }
            Land::Heights(fields, affine) => {
                let mut map = StoredHeights::read(heights, fields, store)?;
                if let Some(affine) = affine {
                    map = affine.apply(map)?;
                }
                Recipe::Heights(map)
            }
            Land::Cube(frame, link) => Recipe::Cube(saving::open_cube(lease, frame, *link)?),
            Land::Format1Cube(tree) => Recipe::Cube(format1.model(tree)?),
            Land::Own { name, version } => Recipe::Own { name: name.clone(), version: *version },
        };
        Ok(self.seas.iter().fold(land, |land, &level| Recipe::Sea { land: Box::new(land), level }))
    }
}

/// The user may pass their own source with its sea or without.
pub(super) fn source_of(
    saved: Recipe,
    own: Option<Arc<dyn Source>>,
) -> Result<Arc<dyn Source>, Fault> {
    let given = own.as_ref().map(|own| own.recipe().ok_or(Fault::UnnamedSource)).transpose()?;
    let wrong = Fault::WrongSource {
        saved: saved.to_string(),
        given: given.as_ref().map(Recipe::to_string),
    };
    let is_same = |a: &Recipe, b: &Recipe| {
        matches!(a.land(), Recipe::Own { .. }) && a.to_string() == b.to_string()
    };
    match &given {
        Some(given) if is_same(&saved, given) => own,
        Some(given) if !is_same(saved.land(), given) => None,
        _ => saved.into_source(own),
    }
    .ok_or(wrong)
}
