//! Where the chunks of the quadtrees lie in a grid.

use super::{Grid, Map};
use crate::RegionBounds;
use nebula_cubesphere::{ChunkAddress, CubeFace};

impl Grid {
    /// The faces that it has. A flat grid is the face `PosY`, with its middle at cell (0, 0, 0).
    pub fn faces(&self) -> &'static [CubeFace] {
        if self.is_planet() { &CubeFace::ALL } else { &[CubeFace::PosY] }
    }

    /// The level at which the cells of a chunk are single voxels.
    pub fn finest_lod(&self) -> u8 {
        let chunks = self.region_of(Default::default()).size().x as u32 / ChunkAddress::CELLS;
        ChunkAddress::MAX_LOD - chunks.ilog2() as u8
    }

    /// The cells of a chunk, through all layers; `None` if the grid has no such face or level.
    pub fn chunk_cells(&self, address: ChunkAddress) -> Option<RegionBounds> {
        let face = match &self.map {
            Map::Flat(flat) => (address.face == CubeFace::PosY).then_some(flat.regions()[0])?,
            Map::Planet(planet) => planet.face_cells(address.face),
        };
        let width = (ChunkAddress::CELLS << address.lod.checked_sub(self.finest_lod())?) as i32;
        let (x, z) =
            (face.min.0.x + address.x as i32 * width, face.max.0.z - address.y as i32 * width);
        Some(RegionBounds::new([x, face.min.0.y, z - width], [x + width, face.max.0.y, z]))
    }
}
