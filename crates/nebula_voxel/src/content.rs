//! What a region holds, as far as can be told without reading its cells.

use crate::MaterialId;

/// The answer to "is this region uniform?". Where a material is given, every cell holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    /// No cell is solid.
    Open(Option<MaterialId>),
    /// Every cell is solid.
    Solid(Option<MaterialId>),
    /// It may hold anything. This is never wrong.
    Mixed,
}

impl Content {
    pub const AIR: Self = Self::Open(Some(MaterialId::AIR));

    /// Of a region that is all one material.
    #[inline]
    pub fn of(material: MaterialId, is_solid: bool) -> Self {
        if is_solid { Self::Solid(Some(material)) } else { Self::Open(Some(material)) }
    }

    /// `None` if it is mixed.
    #[inline]
    pub fn is_solid(self) -> Option<bool> {
        match self {
            Self::Open(_) => Some(false),
            Self::Solid(_) => Some(true),
            Self::Mixed => None,
        }
    }
}
