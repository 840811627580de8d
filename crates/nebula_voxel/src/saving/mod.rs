//! The half of a saved world that knows octrees and terrains. The half that knows bytes and files is
//! `nebula_io`, and games use that.

mod format1;

pub use crate::archive::{Archive, IdSet, Lease, Link, NodeStore, Plan, Record, Root};
pub use crate::brick::BrickRecord;
pub use crate::cube::CubeFrame;
pub use format1::{Format1Node, open_format1_edits, read_format1_cube};

use crate::octree::{ChildLoader, Octree};
use crate::{Cube, Error, RegionBounds, Snapshot, TerrainBuilder};
use std::sync::Arc;

/// Adds a cube to a save.
pub fn add_cube(plan: &mut Plan, cube: &Cube) -> (CubeFrame, Link) {
    (CubeFrame::of(cube), plan.add_tree(cube.tree()).link)
}

/// The cube that [`add_cube`] stored. Its nodes are read when they are needed.
///
/// # Errors
/// If no cube has that frame.
pub fn open_cube(lease: &Arc<Lease>, frame: &CubeFrame, link: Link) -> Result<Cube, Error> {
    let empty = frame.empty_cube()?;
    let root = lease.archive().node(link, empty.tree().level());
    Ok(empty.with_root(root).with_lease(lease.clone()))
}

/// Adds a terrain's edits to a save. Call it after its source is added.
///
/// # Errors
/// If the terrain came from another archive and not all of it could be read, since a copy would
/// pass that damage off as ground.
pub fn add_edits(plan: &mut Plan, terrain: &Snapshot) -> Result<Root, Error> {
    let root = plan.add_tree(terrain.edits());
    let other = terrain.base().archive().filter(|archive| !Arc::ptr_eq(archive, plan.archive()));
    other.and_then(|archive| archive.first_failure()).map_or(Ok(root), Err)
}

/// Gives a terrain the edits that [`add_edits`] stored. They are read when they are needed.
///
/// # Errors
/// If no tree of edits has that root.
pub fn open_edits(
    lease: &Arc<Lease>,
    root: &Root,
    terrain: TerrainBuilder,
) -> Result<TerrainBuilder, Error> {
    let is_valid = Octree::CENTERED_LEVELS.contains(&root.level);
    Error::unless(is_valid, "the depth of the edits", "that of an octree", root.level)?;
    let node = lease.archive().node(root.link, root.level);
    let edits = Octree::new(node, RegionBounds::centered(1 << (root.level - 1)));
    Ok(terrain.opened_from(lease, edits))
}

/// Tells the archive that a save of `terrain` is stored.
///
/// A terrain evicts nodes to one archive only: the one that it was opened from, or else the first that it
/// is saved to, for as long as that stays open. Eviction starts only once the file `is_kept`: one that closes
/// right after its only save would have to read everything back.
pub fn commit(plan: Plan, terrain: &Snapshot, is_kept: bool) {
    let base = terrain.base();
    let archive = plan.archive();
    let is_own = base.archive().is_none_or(|own| own.is_closed() || Arc::ptr_eq(&own, archive));
    if is_own {
        base.set_archive(archive);
        if is_kept {
            base.share_budget_with(archive);
        }
    }
    plan.commit(is_own);
}

/// Whether a terrain, or one that it was started from, was opened from an archive or keeps its edits there.
pub fn is_backed_by(terrain: &Snapshot, archive: &Arc<Archive>) -> bool {
    terrain.base().archive().is_some_and(|own| Arc::ptr_eq(&own, archive))
}
