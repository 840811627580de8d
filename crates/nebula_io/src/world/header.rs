//! The record that says what a world is. The fields here, and their order, are the format.

use super::heights::{AffineFields, HeightFields, StoredHeights};
use super::records::{self, FIRST_ID, HEADER_ID};
use super::store::{Store, damaged};
use crate::Fault;
use nebula_voxel::archive::{Archive, Plan, Root};
use nebula_voxel::glam::DMat3;
use nebula_voxel::{
    DVec3, Grid, GridPoint, Material, MaterialId, Materials, Recipe, Seeded, Snapshot,
};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Far more ids than any world uses, and far enough from overflow.
pub(super) const MAX_ID: u64 = 1 << 60;

/// One is the most that makes sense, and each costs a call on every read.
const MAX_SEAS: u64 = 16;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub grid: GridFields,
    /// From id 1 on: name, colour, friction, restitution, and whether it is solid.
    materials: Vec<(String, [u8; 3], f64, f64, bool)>,
    pub source: SourceFields,
    /// What edits have built, and where they have cleared the source away.
    pub edits: [Root; 2],
    /// The first id that no record has had.
    pub next_id: u64,
    /// When that reaches this, unused records are dropped.
    pub sweep_at: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) enum GridFields {
    Flat { edges: [f64; 9], origin: [f64; 3] },
    Planet { radius: f64, voxel_size: f64 },
}

#[derive(Serialize, Deserialize)]
pub(super) struct SourceFields {
    land: Land,
    /// The levels of the seas over it, from the inside out.
    seas: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
enum Land {
    Empty,
    Level,
    Seeded { seed: u64, version: u32 },
    Heights(HeightFields),
    Cube(Root),
    Own { name: String, version: u32 },
    AffineHeights(HeightFields, AffineFields),
}

pub(super) fn check_version(what: &'static str, found: u32, known: u32) -> Result<(), Fault> {
    match found {
        0 => Err(damaged(format!("its {what} has no version"))),
        _ if found > known => Err(Fault::Newer { what, found, known }),
        _ => Ok(()),
    }
}

/// What stands in for cells that cannot be read.
pub(super) fn solid_material(materials: &Materials) -> MaterialId {
    (1..=u16::MAX).map(MaterialId).find(|&id| materials.get(id).solid).unwrap_or(MaterialId::ROCK)
}

impl Header {
    /// `None` for a file that is yet to appear.
    pub fn read(store: &Store) -> Result<Option<Self>, Fault> {
        if store.is_new() {
            return Ok(None);
        }
        let header: Self = records::read_value(store, HEADER_ID)?;
        if let Land::Seeded { version, .. }
        | Land::Heights(HeightFields { version, .. })
        | Land::AffineHeights(HeightFields { version, .. }, _) = header.source.land
        {
            check_version("seeded terrain", version, Seeded::VERSION)?;
        }
        if !(FIRST_ID..MAX_ID).contains(&header.next_id) {
            return Err(damaged("its count of records is out of range"));
        }
        Fault::check_limit(header.source.seas.len() as u64, MAX_SEAS, "seas")?;
        Ok(Some(header))
    }

    /// Adds the terrain's cubes to `plan`.
    pub fn of(
        terrain: &Snapshot,
        mut recipe: &Recipe,
        heights: Option<&StoredHeights>,
        plan: &mut Plan,
    ) -> Result<Self, Fault> {
        let (mut seas, version) = (Vec::new(), Seeded::VERSION);
        let land = loop {
            break match recipe {
                Recipe::Sea { land, level } => {
                    seas.insert(0, *level);
                    recipe = land;
                    continue;
                }
                Recipe::Empty => Land::Empty,
                Recipe::Level => Land::Level,
                Recipe::Seeded(seeded) => Land::Seeded { seed: seeded.seed(), version },
                Recipe::Heights(map) => {
                    let fields =
                        HeightFields::of(map, heights.map_or(0, |heights| heights.first_id))?;
                    match AffineFields::of(map) {
                        Some(affine) => Land::AffineHeights(fields, affine),
                        None => Land::Heights(fields),
                    }
                }
                Recipe::Cube(cube) => Land::Cube(plan.add_cube(cube)),
                Recipe::Own { name, version } => {
                    Land::Own { name: name.clone(), version: *version }
                }
            };
        };
        Fault::check_limit(seas.len() as u64, MAX_SEAS, "seas")?;
        let fields =
            |(_, m): (_, &Material)| (m.name.clone(), m.color, m.friction, m.restitution, m.solid);
        Ok(Self {
            grid: GridFields::of(terrain.grid()),
            materials: terrain.materials().iter().skip(1).map(fields).collect(),
            source: SourceFields { land, seas },
            edits: plan.add_edits(terrain)?,
            next_id: plan.next_id(),
            sweep_at: 0,
        })
    }

    pub fn materials(&self) -> Result<Materials, Fault> {
        let mut materials = Materials::default();
        for (id, (name, color, friction, restitution, solid)) in
            (1..=u16::MAX).zip(self.materials.iter().cloned())
        {
            materials
                .set(MaterialId(id), Material { name, color, friction, restitution, solid })?;
        }
        Ok(materials)
    }
}

impl GridFields {
    fn of(grid: &Grid) -> Self {
        match grid.edges() {
            Some(edges) => Self::Flat {
                edges: edges.to_cols_array(),
                origin: grid.to_world(GridPoint(DVec3::ZERO)).0.into(),
            },
            None => Self::Planet {
                radius: grid.radius().unwrap_or_default(),
                voxel_size: grid.voxel_size(),
            },
        }
    }

    pub fn grid(&self) -> Result<Grid, nebula_voxel::Error> {
        match *self {
            Self::Flat { edges, origin } => {
                Grid::sheared(DMat3::from_cols_array(&edges))?.with_origin(origin)
            }
            Self::Planet { radius, voxel_size } => Grid::planet(radius, voxel_size),
        }
    }
}

impl SourceFields {
    pub fn root(&self) -> Option<Root> {
        if let Land::Cube(root) = self.land { Some(root) } else { None }
    }

    /// `heights` caches a height map's samples.
    pub fn recipe(
        &self,
        store: &Store,
        archive: &Arc<Archive>,
        solid: MaterialId,
        heights: &mut Option<StoredHeights>,
    ) -> Result<Recipe, Fault> {
        let land = match &self.land {
            Land::Empty => Recipe::Empty,
            Land::Level => Recipe::Level,
            Land::Seeded { seed, .. } => Recipe::Seeded(Seeded::new(*seed)),
            Land::Heights(fields) => Recipe::Heights(StoredHeights::read(heights, fields, store)?),
            Land::AffineHeights(fields, affine) => {
                Recipe::Heights(affine.apply(StoredHeights::read(heights, fields, store)?)?)
            }
            Land::Cube(root) => Recipe::Cube(archive.cube(root, solid)?),
            Land::Own { name, version } => Recipe::Own { name: name.clone(), version: *version },
        };
        Ok(self.seas.iter().fold(land, |land, &level| Recipe::Sea { land: Box::new(land), level }))
    }
}
