//! Edits as the cells that they left, to send or to undo with.

use crate::brick::{self, Brick, Mask};
use crate::octree::{Node, Octree, TreeRecord, from_checked_bytes, to_checked_bytes};
use crate::{BrickCells, Cell, Density, Error, Grid, MaterialId, RegionBounds, Snapshot};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// What edits have left in part of a terrain, for another terrain on the same grid and source to
/// [apply](crate::Terrain::apply_patch).
///
/// Its size follows what was edited, and cloning it is free. As a serde value it is compressed and has a
/// checksum, so a damaged one fails to deserialise.
#[derive(Clone, Debug)]
pub struct Patch {
    /// Goes back to the source first.
    reset_region: RegionBounds,
    /// So do the cells that this marks.
    reset_cells: Octree,
    /// Then these are written.
    written: Octree,
}

impl Snapshot {
    /// All the edits. A terrain that applies it has the same cells as this, whatever it had before.
    pub fn patch(&self) -> Patch {
        self.patch_of(&RegionBounds::EVERYWHERE)
    }

    /// The edits in `region`. A terrain that applies it has the same cells as this there, and keeps its
    /// own elsewhere.
    pub fn patch_of(&self, region: &RegionBounds) -> Patch {
        Patch {
            reset_region: *region,
            reset_cells: Octree::centered(),
            written: self.edits().cropped(region),
        }
    }

    /// The cells that are edited otherwise than in `older`, which may in fact be newer. The cost follows
    /// what differs, if both are snapshots of one terrain.
    pub fn patch_since(&self, older: &Self) -> Patch {
        let changed = self.edits().differences(older.edits());
        Patch {
            reset_region: RegionBounds::EMPTY,
            reset_cells: changed.without(self.edits()),
            written: self.edits().within(&changed),
        }
    }

    /// A hash of the edits in `region`, which is the same on every platform.
    ///
    /// It is equal for two terrains whose edits wrote the same cells there with the same values, in whatever
    /// order. It generates nothing, so a cell that was dug and filled again differs from one never touched.
    pub fn hash_of(&self, region: &RegionBounds) -> u64 {
        self.edits().cropped(region).hash()
    }
}

impl Patch {
    /// A patch that writes these cells, each with a material and a density. Of two that coincide, the later
    /// wins.
    ///
    /// # Errors
    /// If a cell is outside every grid.
    pub fn from_cells(
        cells: impl IntoIterator<Item = (Cell, MaterialId, Density)>,
    ) -> Result<Self, Error> {
        let brick_of =
            |(cell, ..): &(Cell, MaterialId, Density)| (cell.0 >> brick::LEVEL).to_array();
        let mut cells = Vec::from_iter(cells);
        cells.sort_by_key(brick_of);
        let mut written = Octree::centered();
        for group in cells.chunk_by(|a, b| brick_of(a) == brick_of(b)) {
            let (first, ..) = group[0];
            let is_near = RegionBounds::EVERYWHERE.contains(first);
            Error::unless(is_near, "a patch's cell", "within 2^29 cells of the origin", first.0)?;
            written.set_brick(&RegionBounds::octant(first, brick::LEVEL), leaf_of(group));
        }
        Ok(Self { reset_region: RegionBounds::EMPTY, reset_cells: Octree::centered(), written })
    }

    /// The patch in its most compact form.
    pub fn to_bytes(&self) -> Vec<u8> {
        let trees = [&self.reset_cells, &self.written].map(TreeRecord::of);
        to_checked_bytes(&(self.reset_region, trees))
    }

    /// Reads what [`Self::to_bytes`] gave.
    ///
    /// # Errors
    /// [`Error::Damaged`], if they are any other bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let damaged = |cause| Error::Damaged { what: "patch", cause };
        let (reset_region, [reset_cells, written]): (_, [TreeRecord; 2]) =
            from_checked_bytes(bytes).map_err(damaged)?;
        let tree = |record: TreeRecord| {
            record.to_centered_tree().ok_or(damaged("its nodes do not make a tree"))
        };
        Ok(Self { reset_region, reset_cells: tree(reset_cells)?, written: tree(written)? })
    }

    pub(crate) fn check(&self, grid: &Grid) -> Result<(), Error> {
        let mut outside = self.written.clone();
        for cells in grid.regions().filter_map(|cells| grid.editable(&cells)) {
            outside.paint(&cells, &Node::Inherit);
        }
        Error::unless(
            outside.is_empty(),
            "a patch",
            "for this terrain's grid",
            "one with cells outside it",
        )
    }

    /// Boxes of the grid's cells around all that it may change.
    pub(super) fn regions(&self, grid: &Grid) -> Vec<RegionBounds> {
        let touched = self.written.overlaid(&self.reset_cells).differences(&Octree::centered());
        let mut regions = changed_regions(grid, &touched);
        regions.extend(grid.clip(&self.reset_region));
        regions
    }

    pub(crate) fn applied_to(&self, edits: &Octree) -> Octree {
        let mut edits = edits.without(&self.reset_cells);
        edits.paint(&self.reset_region, &Node::Inherit);
        edits.overlaid(&self.written)
    }
}

/// Each changed brick gets a box of its own in the history, up to this many. Past that, every reader of the
/// history would pay more to go through the boxes than to look at some cells that are the same.
const MAX_BOXES: usize = 1024;

/// Boxes around the cells that `changed` fills, each within one of the grid's regions.
pub(super) fn changed_regions(grid: &Grid, changed: &Octree) -> Vec<RegionBounds> {
    changed.boxes(MAX_BOXES).iter().flat_map(|cells| grid.clip(cells)).collect()
}

/// Of cells that lie in one brick.
fn leaf_of(cells: &[(Cell, MaterialId, Density)]) -> Node {
    let mut written = Mask::EMPTY.clone();
    let mut materials = BrickCells::filled(MaterialId::AIR);
    let mut densities = brick::BrickDensities::implied_by(Mask::EMPTY);
    for &(cell, material, density) in cells {
        written.set(cell);
        materials[cell] = material;
        densities[cell] = density;
    }
    let brick = Brick::pack(&materials).with_written(written);
    Node::of_brick(brick.with_densities(&densities))
}

impl PartialEq for Patch {
    fn eq(&self, other: &Self) -> bool {
        self.reset_region == other.reset_region
            && self.reset_cells.differences(&other.reset_cells).is_empty()
            && self.written.differences(&other.written).is_empty()
    }
}

impl Serialize for Patch {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_bytes().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Patch {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_bytes(&Vec::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
