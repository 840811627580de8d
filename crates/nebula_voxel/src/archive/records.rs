//! What is stored. The fields of these types, and their order, are part of the file format.

use crate::brick::BrickRecord;
use crate::{MaterialId, RegionBounds};
use serde::{Deserialize, Serialize};

/// Where the records are. An error names the place and the cause.
#[allow(clippy::missing_errors_doc)]
pub trait NodeStore: Send + Sync + 'static {
    /// Reads a [`Record::Brick`].
    fn brick(&self, id: u64) -> Result<BrickRecord, String>;

    /// Reads a [`Record::Branch`].
    fn branch(&self, id: u64) -> Result<[Link; 8], String>;
}

/// One node.
pub enum Record {
    /// Its cells.
    Brick(BrickRecord),
    /// Its children, in the order x + 2y + 4z.
    Branch(Box<[Link; 8]>),
}

/// A node as its parent holds it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Link {
    /// Nothing is written.
    Inherit,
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
        filled: u128,
        /// Cells that are written, with air or not.
        written: u128,
        /// What it looks like from above.
        topmost: MaterialId,
        /// The box around the filled cells, from its own low corner.
        extent: RegionBounds,
    },
}

impl Link {
    /// The id of its record, and whether that is a branch.
    pub fn record(&self) -> Option<(u64, bool)> {
        match *self {
            Self::Inherit | Self::Uniform(_) => None,
            Self::Brick { id } => Some((id, false)),
            Self::Branch { id, .. } => Some((id, true)),
        }
    }
}

/// A whole tree.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Root {
    /// Its widest node.
    pub link: Link,
    /// That node is 2^`level` cells wide.
    pub(crate) level: u8,
}
