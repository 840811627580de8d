//! The faces of the cube, and how they join. All of that follows from their axes.

/// A face of the cube, named by its outward normal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum CubeFace {
    PosX,
    NegX,
    PosY,
    NegY,
    PosZ,
    NegZ,
}

/// A side of a face or of a square on it: where u or v is least or greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Side {
    UMin,
    UMax,
    VMin,
    VMax,
}

/// A corner of a square, in the order of a node's children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Corner {
    UMinVMin,
    UMaxVMin,
    UMinVMax,
    UMaxVMax,
}

/// One square of a face that is cut into rows and columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Square {
    /// The face.
    pub face: CubeFace,
    /// Counted along u.
    pub x: u32,
    /// Counted along v.
    pub y: u32,
}

type Axis = [i32; 3];

const fn negated([x, y, z]: Axis) -> Axis {
    [-x, -y, -z]
}

impl CubeFace {
    /// All six, in the order of their discriminants.
    pub const ALL: [Self; 6] =
        [Self::PosX, Self::NegX, Self::PosY, Self::NegY, Self::PosZ, Self::NegZ];

    /// The directions of +u and +v, and the outward normal, which is their cross product.
    pub const fn axes(self) -> [[i32; 3]; 3] {
        const X: Axis = [1, 0, 0];
        const Y: Axis = [0, 1, 0];
        const Z: Axis = [0, 0, 1];
        match self {
            Self::PosX => [negated(Z), Y, X],
            Self::NegX => [Z, Y, negated(X)],
            Self::PosY => [X, negated(Z), Y],
            Self::NegY => [X, Z, negated(Y)],
            Self::PosZ => [X, Y, Z],
            Self::NegZ => [negated(X), Y, negated(Z)],
        }
    }

    /// The direction in which one leaves the face by a side.
    const fn toward(self, side: Side) -> Axis {
        let axis = self.axes()[side.axis()];
        if side.is_max() { axis } else { negated(axis) }
    }

    /// The face beyond a side, its own side at that edge, and whether the two faces count along
    /// the edge in opposite directions.
    pub(crate) fn adjacent(self, side: Side) -> (Self, Side, bool) {
        let face = Self::ALL.into_iter().find(|face| face.axes()[2] == self.toward(side));
        let face = face.expect("every direction is the normal of a face");
        let entry = Side::ALL.into_iter().find(|&entry| face.toward(entry) == self.axes()[2]);
        let entry = entry.expect("adjacent faces lead to each other");
        (face, entry, self.axes()[1 - side.axis()] != face.axes()[1 - entry.axis()])
    }
}

impl Side {
    /// All four, in the order of their discriminants.
    pub const ALL: [Self; 4] = [Self::UMin, Self::UMax, Self::VMin, Self::VMax];

    /// 0 for u, 1 for v.
    pub const fn axis(self) -> usize {
        self as usize / 2
    }

    /// Whether its coordinate is greatest there.
    pub const fn is_max(self) -> bool {
        self as usize % 2 == 1
    }

    /// The side across from it.
    pub const fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }
}

impl Corner {
    /// All four, in the order of their discriminants.
    pub const ALL: [Self; 4] = [Self::UMinVMin, Self::UMaxVMin, Self::UMinVMax, Self::UMaxVMax];

    /// The two sides that meet there: that of u, then that of v.
    pub const fn sides(self) -> [Side; 2] {
        [Side::ALL[self as usize & 1], Side::ALL[2 + self as usize / 2]]
    }
}

impl Square {
    /// The square beyond a side, on faces that are `count` squares across, and its own side that
    /// faces back.
    pub fn step(self, side: Side, count: u32) -> (Self, Side) {
        let mut place = [self.x, self.y];
        let next = place[side.axis()].wrapping_add_signed(if side.is_max() { 1 } else { -1 });
        let (face, entry) = if next < count {
            place[side.axis()] = next;
            (self.face, side.opposite())
        } else {
            let (face, entry, is_reversed) = self.face.adjacent(side);
            let along = place[1 - side.axis()];
            place[1 - entry.axis()] = if is_reversed { count - 1 - along } else { along };
            place[entry.axis()] = if entry.is_max() { count - 1 } else { 0 };
            (face, entry)
        };
        (Self { face, x: place[0], y: place[1] }, entry)
    }
}
