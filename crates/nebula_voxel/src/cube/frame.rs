//! All of a cube but its cells, and a cube as a serde value.

use super::Cube;
use crate::octree::{Node, Octree, TreeRecord, from_checked_bytes, to_checked_bytes};
use crate::{Error, MaterialId, RegionBounds};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A cube's size, place and borders. The fields, and their order, are part of the file format.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CubeFrame {
    /// It is 2^`depth` cells on a side.
    depth: u8,
    /// Whether the origin is at its middle, and not at its low corner.
    is_centered: bool,
    border: [MaterialId; 4],
}

impl CubeFrame {
    pub(crate) fn of(cube: &Cube) -> Self {
        Self {
            depth: cube.bounds.size().x.ilog2() as u8,
            is_centered: cube.bounds.min.0.x < 0,
            border: cube.border_materials,
        }
    }

    /// A cube of air.
    pub(crate) fn empty_cube(&self) -> Result<Cube, Error> {
        let depths = if self.is_centered { Octree::CENTERED_LEVELS } else { 0..=Cube::MAX_DEPTH };
        let is_valid = depths.contains(&self.depth);
        Error::unless(is_valid, "a cube's depth", "that of an octree", self.depth)?;
        let cube = if self.is_centered {
            let span = RegionBounds::centered(1 << (self.depth - 1));
            Cube::of_tree(span, Octree::new(Node::Inherit, span))
        } else {
            Cube::new(self.depth)
        };
        Ok(Cube { border_materials: self.border, ..cube })
    }
}

impl Cube {
    fn from_bytes(bytes: &[u8]) -> Result<Self, &'static str> {
        const NOT_A_CUBE: &str = "its nodes do not make a cube";
        let (frame, record): (CubeFrame, TreeRecord) = from_checked_bytes(bytes)?;
        let empty = frame.empty_cube().or(Err(NOT_A_CUBE))?;
        let level = empty.tree.level();
        let root = record.to_root().filter(|_| record.level == level).ok_or(NOT_A_CUBE)?;
        let writes_air = root.written_count(level) != root.filled_count(level);
        let cube = empty.with_root(root);
        let is_inside = cube.count() == 0 || cube.bounds.encloses(&cube.extent());
        if is_inside && !writes_air { Ok(cube) } else { Err(NOT_A_CUBE) }
    }
}

impl Serialize for Cube {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        to_checked_bytes(&(CubeFrame::of(self), TreeRecord::of(&self.tree))).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Cube {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = Vec::deserialize(deserializer)?;
        Self::from_bytes(&bytes)
            .map_err(|cause| de::Error::custom(Error::Damaged { what: "cube", cause }))
    }
}
