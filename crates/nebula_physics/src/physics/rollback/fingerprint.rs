//! Tells whether two processes have the same terrain.

use super::rapier::prelude::RigidBodySet;
use super::shapes::convert::wide;
use nebula_voxel::{
    BrickCells, Grid, IVec3, MaterialId, Materials, Recipe, RegionBounds, Snapshot, WorldPoint,
};
use serde::{Deserialize, Serialize};

/// The most bodies whose ground is sampled.
const MAX_BODIES: usize = 8;

/// Of the cells in a sampled brick, one in this many is kept. It is odd, so that they lie in every row.
const STRIDE: usize = 7;

/// What can cheaply be known of a terrain. A source of the game's own may have no name, so some cells count too.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    grid: Grid,
    materials: Materials,
    source: Option<String>,
    cells: Vec<MaterialId>,
}

impl Fingerprint {
    /// `origin` is that of the bodies' coordinates.
    pub fn new(terrain: &Snapshot, bodies: &RigidBodySet, origin: WorldPoint) -> Self {
        let some_bodies = bodies.iter().step_by(bodies.len().div_ceil(MAX_BODIES).max(1));
        let places = some_bodies.map(|(_, body)| origin + wide(body.translation()));
        let mut cells = Vec::new();
        for place in places.chain([origin]) {
            sample_around(terrain, place, &mut cells);
        }
        Self {
            grid: terrain.grid().clone(),
            materials: terrain.materials().clone(),
            source: terrain.source().recipe().as_ref().map(describe),
            cells,
        }
    }
}

fn describe(recipe: &Recipe) -> String {
    match recipe.land() {
        Recipe::Seeded(seeded) => format!("{recipe}, version {}", seeded.version()),
        _ => recipe.to_string(),
    }
}

/// Samples a brick's worth of cells, most of them under `place`.
fn sample_around(terrain: &Snapshot, place: WorldPoint, cells: &mut Vec<MaterialId>) {
    let middle = terrain.grid().to_grid(place).cell();
    if terrain.grid().contains(middle) {
        let side = BrickCells::SIDE;
        let min = middle.0 - IVec3::new(side / 2, side * 3 / 4, side / 2);
        let around = RegionBounds::new(min, min + side);
        cells.extend(around.cells().step_by(STRIDE).map(|cell| terrain.get(cell)));
    }
}
