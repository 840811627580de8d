//! The whole world as one mesh.

use super::super::PhysicsError;
use super::clusters::Clusters;
use super::{Form, Stage};
use nebula_shapes::regions::{RegionCache, RegionId};
use nebula_voxel::{MergedFace, RegionBounds, Snapshot, Terrain};
use std::ops::ControlFlow;

/// The most cubes of 32³ cells that may hold a surface. They are counted before any is generated.
const MAX_TILES: usize = 1 << 15;

/// A mesh of this many faces takes over a gigabyte.
const MAX_FACES: usize = 1 << 22;

#[derive(Debug)]
pub(in super::super) struct Whole {
    pub(super) clusters: Clusters,
    /// `None` if the mesh has to be built.
    outcome: Option<Result<(), PhysicsError>>,
}

impl Whole {
    pub fn new(terrain: &Terrain) -> Self {
        let cache = RegionCache::new(terrain, MergedFace::TILE, usize::MAX);
        Self { clusters: Clusters::new(cache, Form::Stock), outcome: None }
    }

    /// The parts of `within` that may have faces.
    pub fn tiles(
        terrain: &Snapshot,
        within: impl Iterator<Item = RegionBounds>,
    ) -> Result<Vec<RegionBounds>, PhysicsError> {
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
            flow.continue_value().ok_or(PhysicsError::TooLargeForOneMesh {
                limit: MAX_TILES,
                unit: "cubes of 32³ voxels with a surface",
            })?;
        }
        Ok(tiles)
    }

    pub fn check_faces(count: usize) -> Result<(), PhysicsError> {
        if count <= MAX_FACES {
            Ok(())
        } else {
            Err(PhysicsError::TooLargeForOneMesh { limit: MAX_FACES, unit: "merged faces" })
        }
    }

    pub(super) fn clear(&mut self) {
        self.clusters.clear();
        self.outcome = None;
    }

    pub(super) fn update(&mut self, stage: &mut Stage) -> Result<(), PhysicsError> {
        if !self.clusters.cache.catch_up().is_empty() || self.outcome.is_none() {
            self.outcome = Some(self.build(stage));
        }
        self.clusters.swaps.refresh_woken(stage.sets);
        self.outcome.clone().unwrap_or(Ok(()))
    }

    fn build(&mut self, stage: &mut Stage) -> Result<(), PhysicsError> {
        let terrain = stage.shape.terrain().snapshot();
        let tiles = Self::tiles(&terrain, terrain.extent())?;
        let regions =
            Vec::from_iter(tiles.iter().map(|tile| RegionId::around(tile.min, MergedFace::TILE)));
        let mut faces = 0;
        for &id in &regions {
            faces += self.clusters.cache.get(id).faces.len();
            Self::check_faces(faces)?;
        }
        self.clusters.all.entry(0).or_default().regions = regions;
        self.clusters.build(stage, 0);
        Ok(())
    }
}
