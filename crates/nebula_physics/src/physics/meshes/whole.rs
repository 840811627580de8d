//! The whole world as one mesh.

use super::super::PhysicsError;
use super::clusters::Clusters;
use super::{Form, UpdateContext};
use nebula_shapes::regions::RegionId;
use nebula_voxel::{MergedFace, RegionBounds, Snapshot};
use std::ops::ControlFlow;

/// The most cubes of 32³ cells that may hold a surface. They are counted before any is generated.
const MAX_TILES: usize = 1 << 15;

/// A mesh of this many faces takes over a gigabyte.
const MAX_FACES: usize = 1 << 22;

/// What a world has too many of for one mesh.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(in super::super) enum TooMany {
    Tiles,
    Faces,
}

impl From<TooMany> for PhysicsError {
    fn from(excess: TooMany) -> Self {
        let (limit, unit) = match excess {
            TooMany::Tiles => (MAX_TILES, "cubes of 32³ voxels with a surface"),
            TooMany::Faces => (MAX_FACES, "merged faces"),
        };
        Self::TooLargeForOneMesh { limit, unit }
    }
}

#[derive(Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(in super::super) struct Whole {
    pub clusters: Clusters,
    /// `None` if the mesh has to be built.
    outcome: Option<Result<(), TooMany>>,
}

impl Whole {
    pub fn new() -> Self {
        Self { clusters: Clusters::new(Form::Stock), outcome: None }
    }

    /// The parts of `within` that may have faces.
    pub fn tiles(
        terrain: &Snapshot,
        within: impl Iterator<Item = RegionBounds>,
    ) -> Result<Vec<RegionBounds>, TooMany> {
        let mut tiles = Vec::new();
        for cells in within {
            let flow = nebula_voxel::query::visit_surface_tiles(terrain, &cells, |tile| {
                tiles.push(tile);
                if tiles.len() > MAX_TILES {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            flow.continue_value().ok_or(TooMany::Tiles)?;
        }
        Ok(tiles)
    }

    pub fn check_faces(count: usize) -> Result<(), TooMany> {
        if count <= MAX_FACES { Ok(()) } else { Err(TooMany::Faces) }
    }

    pub fn clear(&mut self) {
        self.clusters.clear();
        self.outcome = None;
    }

    pub fn update(&mut self, context: &mut UpdateContext) -> Result<(), PhysicsError> {
        if !context.edited.is_empty() || self.outcome.is_none() {
            self.outcome = Some(self.build(context));
        }
        self.clusters.swaps.refresh_woken(context.sets);
        Ok(self.outcome.unwrap_or(Ok(()))?)
    }

    fn build(&mut self, context: &mut UpdateContext) -> Result<(), TooMany> {
        let terrain = context.shape.terrain().snapshot();
        let tiles = Self::tiles(&terrain, terrain.extent())?;
        let regions =
            Vec::from_iter(tiles.iter().map(|tile| RegionId::around(tile.min, MergedFace::TILE)));
        let mut faces = 0;
        for &id in &regions {
            faces += context.cache.get(id).faces.len();
            Self::check_faces(faces)?;
        }
        self.clusters.all.entry(0).or_default().regions = regions;
        self.clusters.build(context, 0);
        Ok(())
    }
}
