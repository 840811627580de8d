//! What a region holds, as far as can be told without reading its cells.

use crate::{MaterialId, Materials};

/// The answer to "is this region uniform?". Where a material is given, every cell holds it.
///
/// It speaks of blocks alone. Smooth ground has a field of its own, and counts as open here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    /// No cell is solid.
    Open(Option<MaterialId>),
    /// Every cell is a solid cube.
    Solid(Option<MaterialId>),
    /// Every cell is solid, but some have block shapes.
    Shaped,
    /// It may hold anything. This is never wrong.
    Mixed,
}

impl Content {
    pub const AIR: Self = Self::Open(Some(MaterialId::AIR));

    /// Of a region that is all one material.
    #[inline]
    pub fn of(id: MaterialId, materials: &Materials) -> Self {
        match materials.get(id) {
            material if !material.is_block() => Self::Open(Some(id)),
            material if material.shape.is_cube() => Self::Solid(Some(id)),
            _ => Self::Shaped,
        }
    }

    /// `None` if it has both solid and open space, or may have.
    #[inline]
    pub fn is_solid(self) -> Option<bool> {
        match self {
            Self::Open(_) => Some(false),
            Self::Solid(_) => Some(true),
            Self::Shaped | Self::Mixed => None,
        }
    }
}
