//! The trees of saved worlds of format 1, which kept edits as two cubes: what was built, and where the
//! source was cleared away.

use super::{CubeFrame, Lease};
use crate::octree::{Node, Octree};
use crate::{BrickCells, Cube, Error, MaterialId, TerrainBuilder, brick};
use foldhash::HashMap;
use std::hash::Hash;
use std::sync::Arc;

/// A node, whose children are found by links of type `L`.
pub enum Format1Node<L> {
    /// One material.
    Uniform(MaterialId),
    /// Only at level 4.
    Brick(Box<BrickCells>),
    /// Only above level 4.
    Branch([L; 8]),
}

/// Reads a whole cube. `read` is given each link once, and whether its node is at brick level.
///
/// # Errors
/// As `read`, or if no cube has that frame or those nodes.
pub fn read_format1_cube<L: Copy + Eq + Hash, E: From<Error>>(
    frame: &CubeFrame,
    root: L,
    mut read: impl FnMut(L, bool) -> Result<Format1Node<L>, E>,
) -> Result<Cube, E> {
    let empty = frame.empty_cube()?;
    let root = read_node(root, empty.tree().level(), &mut read, &mut HashMap::default())?;
    Ok(empty.with_root(root))
}

fn read_node<L: Copy + Eq + Hash, E: From<Error>>(
    link: L,
    level: u8,
    read: &mut impl FnMut(L, bool) -> Result<Format1Node<L>, E>,
    done: &mut HashMap<(L, u8), Node>,
) -> Result<Node, E> {
    if let Some(node) = done.get(&(link, level)) {
        return Ok(node.clone());
    }
    let is_leaf = level == brick::LEVEL;
    let node = match read(link, is_leaf)? {
        Format1Node::Uniform(material) => Cube::fill_of(material),
        Format1Node::Brick(cells) if is_leaf => Node::leaf(&cells),
        Format1Node::Branch(links) if !is_leaf => {
            let mut children = [const { Node::Inherit }; 8];
            for (child, link) in children.iter_mut().zip(links) {
                *child = read_node(link, level - 1, read, done)?;
            }
            Node::branch_at(level, children)
        }
        _ => {
            return Err(
                Error::Damaged { what: "octree", cause: "a node lies at the wrong depth" }.into()
            );
        }
    };
    done.insert((link, level), node.clone());
    Ok(node)
}

/// Gives a terrain the edits that two cubes describe.
///
/// # Errors
/// If the cubes are not those of edits.
pub fn open_format1_edits(
    lease: &Arc<Lease>,
    built: &Cube,
    cleared: &Cube,
    terrain: TerrainBuilder,
) -> Result<TerrainBuilder, Error> {
    for cube in [built, cleared] {
        let is_valid = cube.bounds().min.0.x < 0 && cube.border_materials == [MaterialId::AIR; 4];
        Error::unless(is_valid, "edits", "centred in air", "otherwise")?;
    }
    let air = Octree::new(Node::Uniform(MaterialId::AIR), cleared.bounds());
    let edits = air.within(cleared.tree()).overlaid(built.tree());
    Ok(terrain.opened_from(lease, edits))
}
