//! Turns chunks into meshes.
//!
//! Every chunk is closed at its sides by walls that lie in the ground. So it meets a neighbour of any
//! level without a crack, and its meshes depend on nothing but the terrain.

mod blocks;
mod lattice;
mod quads;
mod relief;
mod shapes;
mod smooth;

pub use quads::{Quad, QuadMerger};

use crate::ChunkMesh;
use crate::mesh::Draft;
use nebula_cubesphere::ChunkAddress;
use nebula_voxel::smooth::Net;
use nebula_voxel::{CellBlock, Grid, Layer, Materials, RegionBounds, Snapshot, query};
use std::ops::Range;

/// From this level on, ground whose source has a relief is drawn as that, and not as blocks.
const FIRST_RELIEF_LEVEL: u8 = 2;

/// The same where there is smooth ground, whose caves show for one more level. A chunk with an edit as large as its
/// cells is never drawn as relief there.
const FIRST_SMOOTH_RELIEF_LEVEL: u8 = 3;

/// How far, in a chunk's own cells, a neighbour one level off can stray from its surface.
const MARGIN: i32 = 4;

/// How far a merged face may lie from a planet's sphere, in voxels. The slit beside it is that wide.
const MAX_SAG: f64 = 2e-4;

/// Makes the meshes of chunks. Keep one for each thread, since it holds scratch space.
#[derive(Default)]
pub struct Mesher {
    block: CellBlock,
    merger: QuadMerger,
    net: Net,
    draft: Draft,
}

/// A chunk's place in its grid.
#[derive(Clone, Copy)]
pub(crate) struct ChunkExtent {
    pub address: ChunkAddress,
    /// Through all layers.
    pub cells: RegionBounds,
    /// One of its cells is 2^this voxels wide.
    pub level: u8,
}

impl ChunkExtent {
    pub fn new(grid: &Grid, address: ChunkAddress) -> Option<Self> {
        Some(Self {
            address,
            cells: grid.chunk_cells(address)?,
            level: address.lod - grid.finest_lod(),
        })
    }

    /// The slab that holds a layer.
    pub fn slab_of(&self, layer: i32) -> i32 {
        layer >> (self.level + 5)
    }

    fn suits_relief(&self, terrain: &Snapshot) -> bool {
        if self.may_change_form(terrain.materials()) {
            !query::shows_edits(terrain, &self.cells, self.level)
        } else {
            self.level >= FIRST_RELIEF_LEVEL && !terrain.materials().has_smooth()
        }
    }

    /// Whether an edit can change it from relief to slabs, or back.
    pub fn may_change_form(&self, materials: &Materials) -> bool {
        materials.has_smooth() && self.level >= FIRST_SMOOTH_RELIEF_LEVEL
    }

    pub fn slabs(&self) -> Range<i32> {
        self.slab_of(self.cells.min.0.y)..self.slab_of(self.cells.max.0.y - 1) + 1
    }

    /// How far from it, in voxels, an edit can change its meshes.
    pub fn margin(&self) -> i32 {
        MARGIN << self.level
    }

    /// The most of its cells that one face may span along the ground, under a layer.
    fn widest_face(&self, grid: &Grid, layer: i32) -> u32 {
        (grid.widest_facet(layer, MAX_SAG) >> self.level).max(1)
    }
}

impl Mesher {
    /// The meshes of a chunk, in order of key. Slabs with nothing to draw are left out.
    pub fn mesh(&mut self, terrain: &Snapshot, address: ChunkAddress) -> Vec<ChunkMesh> {
        self.mesh_slabs(terrain, address, i32::MIN..i32::MAX)
    }

    /// The same for some slabs, and the relief.
    pub(crate) fn mesh_slabs(
        &mut self,
        terrain: &Snapshot,
        address: ChunkAddress,
        wanted: Range<i32>,
    ) -> Vec<ChunkMesh> {
        let Some(extent) = ChunkExtent::new(terrain.grid(), address) else { return Vec::new() };
        let relief = extent.suits_relief(terrain).then(|| terrain.relief(extent.level)).flatten();
        let layer = if relief.is_some() { Layer::Built } else { Layer::All };
        let mut meshes = Vec::from_iter(relief.and_then(|(region, columns)| {
            relief::mesh(terrain, &extent, &region, columns, &mut self.draft)
        }));

        // Most of the column is rock or sky, and cutting it around the surface shows that soonest.
        let (all, mut pending) = (extent.slabs(), Vec::new());
        let surface =
            (layer == Layer::All).then(|| query::surface_region(terrain, &extent.cells)).flatten();
        let cuts = surface.map_or([all.start; 2], |cells| {
            [extent.slab_of(cells.min.0.y - 2 * extent.margin()), extent.slab_of(cells.max.0.y) + 1]
        });
        let ends = [all.end, cuts[1], cuts[0], all.start]
            .map(|end| end.clamp(all.start, all.end).clamp(wanted.start, wanted.end));
        pending.extend(ends.windows(2).map(|ends| ends[1]..ends[0]));
        while let Some(slabs) = pending.pop() {
            let layers = extent
                .cells
                .with_layers(slabs.start << (extent.level + 5)..slabs.end << (extent.level + 5));
            if layers
                .intersection(&extent.cells)
                .is_none_or(|cells| query::is_featureless(terrain, &cells, extent.margin(), layer))
            {
                continue;
            }
            if slabs.len() > 1 {
                let middle = slabs.start + slabs.len() as i32 / 2;
                pending.extend([middle..slabs.end, slabs.start..middle]);
            } else {
                meshes.extend(blocks::mesh(terrain, &extent, slabs.start, layer, self));
            }
        }
        meshes
    }
}
