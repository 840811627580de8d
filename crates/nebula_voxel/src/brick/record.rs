//! A brick as it is saved, sent and hashed. The fields here, and their order, are part of those formats.

use super::{Brick, BrickCells, BrickDensities, Density, Mask, VOLUME};
use crate::MaterialId;
use serde::{Deserialize, Serialize};

/// A brick outside memory. Equal bricks have equal records.
#[derive(Debug, Serialize, Deserialize)]
pub struct BrickRecord {
    materials: MaterialsRecord,
    /// The rows of the mask of written cells, unless those are just the filled ones.
    written: Option<Vec<u16>>,
    channels: Vec<Channel>,
}

#[derive(Debug, Serialize, Deserialize)]
enum MaterialsRecord {
    Air,
    /// One material, and the rows of the mask of cells that hold it.
    Masked(MaterialId, Vec<u16>),
    /// Lengths and materials, in the order x + 16z + 256y.
    Runs(Vec<(u16, MaterialId)>),
}

/// A further value for each cell. A new kind goes at the end.
#[derive(Debug, Serialize, Deserialize)]
enum Channel {
    Density(Vec<Density>),
}

impl BrickRecord {
    pub(crate) fn of(brick: &Brick) -> Self {
        let materials = match *brick.palette {
            [] => MaterialsRecord::Air,
            [only] => MaterialsRecord::Masked(only, brick.filled.0.to_vec()),
            _ => MaterialsRecord::Runs(runs_of(&brick.unpack())),
        };
        let written = (*brick.written() != brick.filled).then(|| brick.written().0.to_vec());
        let density = brick.densities().map(|densities| Channel::Density(densities.0.to_vec()));
        Self { materials, written, channels: Vec::from_iter(density) }
    }

    /// Whether it describes a brick.
    pub fn is_valid(&self) -> bool {
        self.to_brick().is_some()
    }

    /// `None` if it is damaged.
    pub(crate) fn to_brick(&self) -> Option<Brick> {
        let mut brick = match &self.materials {
            MaterialsRecord::Air => Brick::of_mask(Mask::EMPTY.clone(), MaterialId::AIR),
            MaterialsRecord::Masked(MaterialId::AIR, _) => return None,
            MaterialsRecord::Masked(material, rows) => Brick::of_mask(mask_of(rows)?, *material),
            MaterialsRecord::Runs(runs) => Brick::pack(&cells_of(runs)?),
        };
        if let Some(rows) = &self.written {
            let written = mask_of(rows)?.union(&brick.filled);
            brick = brick.with_written(written);
        }
        for Channel::Density(values) in &self.channels {
            let densities = BrickDensities(values.as_slice().try_into().ok()?);
            brick = brick.with_densities(&densities);
        }
        Some(brick)
    }
}

fn mask_of(rows: &[u16]) -> Option<Mask> {
    rows.try_into().ok().map(Mask)
}

fn runs_of(cells: &BrickCells) -> Vec<(u16, MaterialId)> {
    cells.0.chunk_by(|a, b| a == b).map(|run| (run.len() as u16, run[0])).collect()
}

fn cells_of(runs: &[(u16, MaterialId)]) -> Option<BrickCells> {
    let mut cells = BrickCells::filled(MaterialId::AIR);
    let mut start = 0;
    for &(length, material) in runs {
        let end = start + usize::from(length);
        cells.0.get_mut(start..end)?.fill(material);
        start = end;
    }
    (start == VOLUME).then_some(cells)
}
