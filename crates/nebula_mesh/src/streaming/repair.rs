//! The meshes that edits have outdated.

use crate::meshing::ChunkExtent;
use nebula_cubesphere::{ChunkAddress, Forest};
use nebula_voxel::{RegionBounds, Terrain};
use std::ops::Range;

/// The slabs of a chunk that any of `changes` is near, if one is.
pub(super) fn stale_slabs(
    terrain: &Terrain,
    address: ChunkAddress,
    changes: &[RegionBounds],
) -> Option<Range<i32>> {
    let grid = terrain.grid();
    let extent = ChunkExtent::new(grid, address)?;
    let near = changes
        .iter()
        .flat_map(|cells| grid.grown(cells, extent.margin()))
        .filter_map(|cells| cells.intersection(&extent.cells));
    let cells = near.reduce(|a, b| a.union(&b))?;
    if extent.may_change_form(terrain.materials()) {
        return Some(extent.slabs());
    }
    Some(extent.slab_of(cells.min.0.y)..extent.slab_of(cells.max.0.y - 1) + 1)
}

/// The leaves that any of `changes` is near, and which slabs of each.
pub(super) fn stale_leaves(
    terrain: &Terrain,
    forest: &Forest,
    changes: &[RegionBounds],
) -> Vec<(ChunkAddress, Range<i32>)> {
    let stale = |address| Some((address, stale_slabs(terrain, address, changes)?));
    let leaves = forest
        .trees
        .iter()
        .flat_map(|tree| tree.root.leaves_where(|address| stale(address).is_some()));
    leaves.filter_map(stale).collect()
}
