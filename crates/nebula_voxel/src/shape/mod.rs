//! The shape that a material has in its cell.

mod part;
mod polygon;

pub use part::ShapePart;
pub use polygon::Polygon;

use crate::Face;
use crate::error::Error;
use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Each is tested on its own, in every cell near a body.
const MAX_PARTS: usize = 32;

/// What a solid material fills of its cell: all of it, unless you make it smooth or give it a block shape.
///
/// Directions are those of the grid. On a planet, X and Z differ from one face of the cube to the next.
///
/// ```
/// use nebula_voxel::*;
///
/// let stairs = MaterialShape::stairs(Face::NegY, Face::PosX)?;
/// let post = MaterialShape::from_parts([ShapePart::cuboid([0.4, 0.0, 0.4], [0.6, 1.0, 0.6])?])?;
/// assert_eq!((stairs.parts().len(), post.parts().len()), (2, 1));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Fields", into = "Fields")]
pub struct MaterialShape(Kind);

#[derive(Clone, Debug, Default, PartialEq)]
enum Kind {
    #[default]
    Cube,
    Smooth,
    Parts(Arc<Parts>),
}

#[derive(Debug, PartialEq)]
struct Parts {
    solid: Vec<ShapePart>,
    /// What they leave of the cell.
    open: Vec<ShapePart>,
}

#[derive(Serialize, Deserialize)]
enum Fields {
    Cube,
    Parts(Vec<ShapePart>),
    Smooth,
}

impl MaterialShape {
    /// The whole cell.
    pub const CUBE: Self = Self(Kind::Cube);

    /// Ground with no corners or creases, whose surface follows the [densities](crate::Density) of its cells and of
    /// those around them.
    pub const SMOOTH: Self = Self(Kind::Smooth);

    /// The half of the cell that lies at `base`. The usual slab has [`Face::NegY`].
    pub fn slab(base: Face) -> Self {
        let facing = Face::new((base.axis() + 1) % 3, true);
        Self::turned(&[ShapePart::between(DVec3::ZERO, DVec3::new(1.0, 0.5, 1.0))], base, facing)
            .expect("the faces are on two axes")
    }

    /// Two steps that stand on `base` and rise toward `facing`.
    ///
    /// # Errors
    /// If the two are on one axis.
    pub fn stairs(base: Face, facing: Face) -> Result<Self, Error> {
        // They overlap, so that the back and the underside have no seam.
        let low = ShapePart::between(DVec3::ZERO, DVec3::new(1.0, 0.5, 1.0));
        let high = ShapePart::between(DVec3::new(0.5, 0.0, 0.0), DVec3::ONE);
        Self::turned(&[low, high], base, facing)
    }

    /// A slope of 45° that stands on `base` and rises toward `facing`.
    ///
    /// # Errors
    /// If the two are on one axis.
    pub fn ramp(base: Face, facing: Face) -> Result<Self, Error> {
        let corners = ShapePart::WHOLE_CORNERS.map(|corner| corner.with_y(corner.y * corner.x));
        Self::turned(&[ShapePart::from_corners(corners)?], base, facing)
    }

    /// A shape of your own. Its parts may overlap.
    ///
    /// # Errors
    /// If there are none, or over 32.
    pub fn from_parts(parts: impl IntoIterator<Item = ShapePart>) -> Result<Self, Error> {
        let solid = Vec::from_iter(parts.into_iter().take(MAX_PARTS + 1));
        let count = solid.len();
        let name = "the number of parts in a block shape";
        Error::unless((1..=MAX_PARTS).contains(&count), name, "from 1 to 32", count)?;
        // Only the complement of boxes is sure to be whole, so only they can show that the cell is full.
        let boxes = Vec::from_iter(solid.iter().filter(|part| part.is_box()).cloned());
        if part::complement(&boxes).is_empty() {
            return Ok(Self::CUBE);
        }
        let open = part::complement(&solid);
        Ok(Self(Kind::Parts(Arc::new(Parts { solid, open }))))
    }

    /// Takes parts that stand on −Y and rise toward +X.
    fn turned(parts: &[ShapePart], base: Face, facing: Face) -> Result<Self, Error> {
        let (name, expected) = ("a block shape's facing", "on another axis than its base");
        Error::unless(base.axis() != facing.axis(), name, expected, format_args!("{facing:?}"))?;
        let [forward, up] = [facing, base.opposite()].map(|face| face.step().as_dvec3());
        let rotation = DMat3::from_cols(forward, up, forward.cross(up));
        Self::from_parts(parts.iter().map(|part| part.turned(rotation)))
    }

    /// Whether it fills its cell.
    #[inline]
    pub fn is_cube(&self) -> bool {
        matches!(self.0, Kind::Cube)
    }

    /// Whether it is [`Self::SMOOTH`].
    #[inline]
    pub fn is_smooth(&self) -> bool {
        matches!(self.0, Kind::Smooth)
    }

    /// The convex parts of a block shape. Cubes and smooth ground have none.
    #[inline]
    pub fn parts(&self) -> &[ShapePart] {
        if let Kind::Parts(parts) = &self.0 { &parts.solid } else { &[] }
    }

    /// Convex parts of the rest of the cell.
    pub(crate) fn open_parts(&self) -> &[ShapePart] {
        if let Kind::Parts(parts) = &self.0 { &parts.open } else { &[] }
    }

    /// Whether it holds a point of the unit cell, its surface included.
    pub(crate) fn contains(&self, point: DVec3) -> bool {
        self.is_cube() || self.parts().iter().any(|part| part.contains(point))
    }
}

impl TryFrom<Fields> for MaterialShape {
    type Error = Error;

    fn try_from(fields: Fields) -> Result<Self, Error> {
        match fields {
            Fields::Cube => Ok(Self::CUBE),
            Fields::Smooth => Ok(Self::SMOOTH),
            Fields::Parts(parts) => Self::from_parts(parts),
        }
    }
}

impl From<MaterialShape> for Fields {
    fn from(shape: MaterialShape) -> Self {
        match shape.0 {
            Kind::Cube => Self::Cube,
            Kind::Smooth => Self::Smooth,
            Kind::Parts(parts) => Self::Parts(parts.solid.clone()),
        }
    }
}
