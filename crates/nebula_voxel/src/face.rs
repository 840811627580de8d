//! The six sides of a cell.

use glam::{DVec3, IVec3};

/// A side of a cell, named by the grid direction that it faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Face {
    NegX,
    PosX,
    NegY,
    PosY,
    NegZ,
    PosZ,
}

impl Face {
    /// All six, in the order of their discriminants.
    pub const ALL: [Self; 6] =
        [Self::NegX, Self::PosX, Self::NegY, Self::PosY, Self::NegZ, Self::PosZ];

    /// The face on one side of an axis.
    ///
    /// # Panics
    /// If `axis` is over 2.
    #[inline]
    pub const fn new(axis: usize, positive: bool) -> Self {
        Self::ALL[axis * 2 + positive as usize]
    }

    /// The face that a direction of the grid points out of most directly. Up or down wins a tie.
    #[inline]
    pub(crate) fn toward(direction: DVec3) -> Self {
        let axis = (direction.abs() * DVec3::new(1.0, 1.0 + 1e-9, 1.0)).max_position();
        Self::new(axis, direction[axis] > 0.0)
    }

    /// 0, 1 or 2 for X, Y or Z.
    #[inline]
    pub const fn axis(self) -> usize {
        self as usize / 2
    }

    /// Whether it faces toward higher coordinates.
    #[inline]
    pub const fn is_positive(self) -> bool {
        self as usize % 2 == 1
    }

    /// The face on the other side of the cell.
    #[inline]
    pub const fn opposite(self) -> Self {
        Self::new(self.axis(), !self.is_positive())
    }

    /// The step to the cell beyond this face.
    #[inline]
    pub const fn step(self) -> IVec3 {
        [IVec3::NEG_X, IVec3::X, IVec3::NEG_Y, IVec3::Y, IVec3::NEG_Z, IVec3::Z][self as usize]
    }

    /// The four corners of this face, counter-clockwise seen from outside. Corners of a box are
    /// numbered x + 2y + 4z.
    #[inline]
    pub const fn corners(self) -> [usize; 4] {
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]]
            [self as usize]
    }
}
