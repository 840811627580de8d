//! What is stored. The fields of these types, and their order, are part of the file format.

use crate::cube::Node;
use crate::{BrickCells, Cube, Error, MaterialId, RegionBounds, brick};
use serde::{Deserialize, Serialize};

/// Where the records are. An error names the place and the cause.
#[allow(clippy::missing_errors_doc)]
pub trait Shelf: Send + Sync + 'static {
    /// Reads a [`Record::Brick`].
    fn brick(&self, id: u64) -> Result<BrickCells, String>;

    /// Reads a [`Record::Branch`].
    fn branch(&self, id: u64) -> Result<[Link; 8], String>;
}

/// One node.
pub enum Record {
    /// Its cells.
    Brick(Box<BrickCells>),
    /// Its children, in the order x + 2y + 4z.
    Branch(Box<[Link; 8]>),
}

/// A node as its parent holds it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Link {
    /// One material, which needs no record.
    Uniform(MaterialId),
    /// 16³ cells.
    Brick {
        /// Its record.
        id: u64,
    },
    /// Eight smaller nodes, and what is known of them without reading them.
    Branch {
        /// Its record.
        id: u64,
        /// Cells that are not air.
        count: u128,
        /// What it looks like from above.
        topmost: MaterialId,
        /// The box around those cells, from its own low corner.
        extent: RegionBounds,
    },
}

impl Link {
    /// The id of its record, and whether that is a branch.
    pub fn record(&self) -> Option<(u64, bool)> {
        match *self {
            Self::Uniform(_) => None,
            Self::Brick { id } => Some((id, false)),
            Self::Branch { id, .. } => Some((id, true)),
        }
    }
}

/// A whole cube.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Root {
    /// Its widest node.
    pub link: Link,
    /// It is 2^`depth` cells on a side.
    depth: u8,
    /// Whether the origin is at its middle, and not at its low corner.
    pub(super) is_centered: bool,
    pub(super) border: [MaterialId; 4],
}

impl Root {
    pub(super) fn of(cube: &Cube, link: Link) -> Self {
        let (depth, is_centered) =
            (cube.bounds().size().x.ilog2() as u8, cube.bounds().min.0.x < 0);
        Self { link, depth, is_centered, border: cube.border_materials }
    }

    /// `node` is given the level of the widest one.
    pub(super) fn cube(&self, node: impl FnOnce(u8) -> Node) -> Result<Cube, Error> {
        let depths = if self.is_centered {
            brick::LEVEL + 1..=Cube::MAX_DEPTH + 1
        } else {
            0..=Cube::MAX_DEPTH
        };
        Error::unless(
            depths.contains(&self.depth),
            "a cube's depth",
            "that of an octree",
            self.depth,
        )?;
        let mut cube = if self.is_centered { Cube::centered() } else { Cube::new(self.depth) };
        if self.is_centered {
            cube.grow_around(&RegionBounds::centered(1 << (self.depth - 1)));
        }
        cube.border_materials = self.border;
        Ok(cube.with_root(node(self.depth.max(brick::LEVEL))))
    }
}
