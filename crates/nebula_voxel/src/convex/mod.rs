//! Convex geometry in world metres, for code that collides shapes with terrain.
//!
//! Solid cells reach such code as [`Block`]s, whatever the grid. Games that use a ready-made
//! physics binding have no need of this module.

mod block;
mod oriented_box;
mod slanted;
mod solid;

pub use block::{Block, CellShapes, Fit};
pub use oriented_box::OrientedBox;
pub use slanted::SlantedBlock;
pub(crate) use slanted::face_planes;
pub(crate) use solid::MAX_OUTLINE;
pub use solid::{Outline, Solid};

use crate::{Face, WorldBox};
use glam::DVec3;

/// The points `p` with `normal · p = offset`.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Plane {
    /// A unit vector, out of the solid.
    pub normal: DVec3,
    /// In metres.
    pub offset: f64,
}

impl Plane {
    /// How far a point is in front of the plane.
    #[inline]
    pub fn distance(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }
}

/// How far a shape is from a block along one direction.
#[derive(Clone, Copy, Debug)]
pub struct Separation {
    /// A unit vector from the block toward the shape.
    pub normal: DVec3,
    /// Never more than their distance. Where they overlap, minus the push along `normal` that
    /// parts them.
    pub gap: f64,
    /// The block's face, if `normal` is its normal.
    pub face: Option<Face>,
    /// The shape's point that is nearest to the block or deepest in it, if known.
    pub witness: Option<DVec3>,
}

/// A convex shape, placed in the world.
pub trait Convex {
    /// A box around it.
    fn bounds(&self) -> WorldBox;

    /// The least value of `direction · p` over its points. `direction` is a unit vector.
    fn lowest(&self, direction: DVec3) -> f64;
}

/// A shape of one or more convex parts that can be pushed out of the ground.
pub trait Intruder {
    /// A box around it.
    fn bounds(&self) -> WorldBox;

    /// If after `push` it is deeper than `slop` in any of `blocks`, the [`Overlap`] of one part with one
    /// block.
    fn overlap(&self, push: DVec3, blocks: &[impl Block], slop: f64) -> Option<Overlap>;

    /// A lower bound on its distance to a box, which may be rough once it is over `limit`.
    fn gap_to(&self, bounds: &WorldBox, limit: f64) -> f64;

    /// Gives each of its parts that may touch a box, with an id.
    fn visit_solids(&self, within: &WorldBox, visit: &mut dyn FnMut(u32, &dyn Solid));
}

/// Shapes that move as one.
impl<T: Intruder> Intruder for &[T] {
    fn bounds(&self) -> WorldBox {
        self.iter().map(Intruder::bounds).collect()
    }

    fn overlap(&self, push: DVec3, blocks: &[impl Block], slop: f64) -> Option<Overlap> {
        self.iter().find_map(|shape| shape.overlap(push, blocks, slop))
    }

    fn gap_to(&self, bounds: &WorldBox, limit: f64) -> f64 {
        self.iter().map(|shape| shape.gap_to(bounds, limit)).fold(f64::INFINITY, f64::min)
    }

    fn visit_solids(&self, within: &WorldBox, visit: &mut dyn FnMut(u32, &dyn Solid)) {
        self.iter().for_each(|shape| shape.visit_solids(within, visit));
    }
}

/// The ways out of one block.
#[derive(Clone, Copy, Debug)]
pub struct Overlap {
    /// The shortest.
    pub least: Separation,
    /// The normal and the [`box_face_penetration`] of each face of the block.
    pub faces: [(DVec3, f64); 6],
}

impl Overlap {
    /// The overlap of `shape`, whose least way out is known.
    pub fn new(shape: &impl Convex, block: &impl Block, least: Separation) -> Self {
        let planes = Face::ALL.map(|face| block.plane(face));
        Self {
            least,
            faces: planes.map(|plane| (plane.normal, box_face_penetration(shape, &plane))),
        }
    }

    /// Unit directions, and how far along each the shape is clear of the block.
    pub(crate) fn ways_out(&self) -> impl Iterator<Item = (DVec3, f64)> {
        let Separation { normal, gap, face, .. } = self.least;
        self.faces.into_iter().chain(face.is_none().then_some((normal, -gap)))
    }
}

/// How far a box, or any convex shape, must move along a face's normal to be clear of its plane.
/// That is 0 if it is clear already.
///
/// ```
/// use nebula_voxel::convex::{Plane, box_face_penetration};
/// use nebula_voxel::{DVec3, WorldBox};
///
/// let floor = Plane { normal: DVec3::Y, offset: 0.0 };
/// let sunk = WorldBox::new([0.0, -0.1, 0.0], [1.0, 0.9, 1.0]);
/// assert_eq!(box_face_penetration(&sunk, &floor), 0.1);
/// ```
pub fn box_face_penetration(shape: &impl Convex, face: &Plane) -> f64 {
    (face.offset - shape.lowest(face.normal)).max(0.0)
}

/// The point from `from` to `to` that is nearest to `point`.
#[inline]
pub fn closest_on_segment(point: DVec3, from: DVec3, to: DVec3) -> DVec3 {
    let along = to - from;
    let share = (point - from).dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
    from + along * share.clamp(0.0, 1.0)
}

impl Convex for WorldBox {
    fn bounds(&self) -> WorldBox {
        *self
    }

    #[inline]
    fn lowest(&self, direction: DVec3) -> f64 {
        self.span(direction).0
    }
}
