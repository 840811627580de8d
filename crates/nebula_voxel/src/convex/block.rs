//! A box of solid cells as a convex solid.

use super::{Convex, Plane, Separation};
use crate::{Face, GridPoint, RegionBounds, WorldBox};
use glam::{BVec3, DVec3};
use std::borrow::Cow;

/// Says what shape cells have in space. A [`Grid`](crate::Grid) does.
pub trait CellShapes {
    /// A box around some cells.
    fn bounding_box(&self, cells: &RegionBounds) -> WorldBox;

    /// The convex solid that matches `cells` near `focus`.
    fn block(&self, cells: &RegionBounds, focus: DVec3) -> super::SlantedBlock;

    /// The same for a part of a block shape, with these corners. `is_box` if its faces lie along the cells'.
    fn part(&self, corners: &[GridPoint; 8], is_box: bool, focus: DVec3) -> super::SlantedBlock;
}

pub(super) const WALLS: [Face; 4] = [Face::NegX, Face::PosX, Face::NegZ, Face::PosZ];

/// Where a curved block should be truest, for one shape.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    /// Its top and bottom are level as seen from here.
    pub focus: DVec3,
    /// How far its bottom is brought down. A ceiling curves down around a shape that is under it.
    pub ceiling_drop: f64,
}

/// A box of cells as a convex solid with six flat faces.
///
/// [`SlantedBlock`](super::SlantedBlock) serves every grid. [`WorldBox`] is the cheap case, and
/// serves only a grid that [is aligned](crate::Grid::is_aligned).
pub trait Block:
    Copy + serde::Serialize + serde::de::DeserializeOwned + Send + Sync + 'static
{
    /// The block of these cells. If the grid is curved, it is truest around `focus`.
    fn new(grid: &impl CellShapes, cells: &RegionBounds, focus: DVec3) -> Self;

    /// The block that stands for a part of a block shape. A [`WorldBox`] can stand only for a box.
    fn of_part(part: super::SlantedBlock) -> Self;

    /// Whether its opposite edges may be far from parallel, as in a wedge.
    #[inline(always)]
    fn is_irregular(&self) -> bool {
        false
    }

    /// Whether its top is so curved that its plane depends on the focus.
    #[inline(always)]
    fn is_curved(&self) -> bool {
        false
    }

    /// If it is curved, the block that is truest for another shape. `fit` is given the distance of the
    /// block's bottom from the centre of the curve, which is the origin.
    #[inline(always)]
    fn fitted(&self, _fit: impl FnOnce(f64) -> Fit) -> Cow<'_, Self> {
        Cow::Borrowed(self)
    }

    /// Whether a point is over or under it, or in it.
    #[inline]
    fn is_within_walls(&self, point: DVec3) -> bool {
        WALLS.iter().all(|&wall| self.plane(wall).distance(point) <= 0.0)
    }

    /// As [`Self::farthest_corner`], with its top as curved as it truly is.
    #[inline]
    fn curved_support(&self, direction: DVec3) -> DVec3 {
        self.farthest_corner(direction)
    }

    /// If it is curved, how far a point is under its true bottom.
    #[inline(always)]
    fn ceiling_gap(&self, _point: DVec3) -> Option<f64> {
        None
    }

    /// The plane of a face.
    fn plane(&self, face: Face) -> Plane;

    /// The corner numbered x + 2y + 4z.
    fn corner(&self, index: usize) -> DVec3;

    /// The unit direction of the edge along `axis` that meets a corner.
    fn edge(&self, axis: usize, corner: usize) -> DVec3;

    /// The least and greatest value of `direction · p` over its points.
    fn span(&self, direction: DVec3) -> (f64, f64);

    /// Its point that is nearest to `point`, which is `point` itself inside.
    fn closest_point(&self, point: DVec3) -> DVec3;

    /// A box around it.
    fn bounding_box(&self) -> WorldBox;

    /// How far `shape` is in front of each face.
    #[inline]
    fn face_gaps(&self, shape: &impl Convex) -> [f64; 6] {
        Face::ALL
            .map(|face| self.plane(face))
            .map(|plane| shape.lowest(plane.normal) - plane.offset)
    }

    /// A corner with the greatest value of `direction · p`.
    #[inline]
    fn farthest_corner(&self, direction: DVec3) -> DVec3 {
        let farther = |a: DVec3, b: DVec3| if (b - a).dot(direction) > 0.0 { b } else { a };
        (1..8).map(|index| self.corner(index)).fold(self.corner(0), farther)
    }

    /// The face that `direction` points out of most directly.
    #[inline]
    fn facing(&self, direction: DVec3) -> Face {
        greatest(&Face::ALL.map(|face| self.plane(face).normal.dot(direction)))
    }

    /// The greatest of [`Self::face_gaps`].
    #[inline]
    fn face_separation(&self, gaps: &[f64; 6]) -> Separation {
        let face = greatest(gaps);
        let normal = self.plane(face).normal;
        Separation { normal, gap: gaps[face as usize], face: Some(face), witness: None }
    }

    /// Whether a shape's lowest point, `gap` in front of `face`, proves that no direction has a
    /// wider gap: it is over the face, or under it and no nearer to any other.
    #[inline]
    fn is_nearest(&self, face: Face, lowest: DVec3, gap: f64) -> bool {
        let point = lowest - self.plane(face).normal * gap.max(0.0);
        Face::ALL
            .iter()
            .all(|&other| other == face || self.plane(other).distance(point) <= gap.min(0.0))
    }
}

/// The face with the greatest value. The top wins a tie.
#[inline(always)]
fn greatest(values: &[f64; 6]) -> Face {
    let most =
        values.iter().fold(values[0], |most, &value| if value > most { value } else { most });
    let winners = (0..6).fold(0u32, |bits, index| bits | u32::from(values[index] == most) << index);
    // Only NaN leaves no winner.
    let top = Face::PosY as u32;
    Face::ALL[if winners >> top & 1 == 1 { top } else { winners.trailing_zeros().min(5) } as usize]
}

impl Block for WorldBox {
    #[inline]
    fn new(grid: &impl CellShapes, cells: &RegionBounds, _: DVec3) -> Self {
        grid.bounding_box(cells)
    }

    #[inline]
    fn of_part(part: super::SlantedBlock) -> Self {
        part.bounding_box()
    }

    #[inline]
    fn plane(&self, face: Face) -> Plane {
        const NORMALS: [DVec3; 6] =
            [DVec3::NEG_X, DVec3::X, DVec3::NEG_Y, DVec3::Y, DVec3::NEG_Z, DVec3::Z];
        let (min, max) = (self.min, self.max);
        let offsets = [-min.x, max.x, -min.y, max.y, -min.z, max.z];
        Plane { normal: NORMALS[face as usize], offset: offsets[face as usize] }
    }

    #[inline]
    fn corner(&self, index: usize) -> DVec3 {
        DVec3::select(
            BVec3::new(index & 1 != 0, index & 2 != 0, index & 4 != 0),
            self.max,
            self.min,
        )
    }

    #[inline]
    fn edge(&self, axis: usize, _: usize) -> DVec3 {
        DVec3::AXES[axis]
    }

    #[inline]
    fn span(&self, direction: DVec3) -> (f64, f64) {
        let (a, b) = (self.min * direction, self.max * direction);
        (a.min(b).element_sum(), a.max(b).element_sum())
    }

    #[inline]
    fn closest_point(&self, point: DVec3) -> DVec3 {
        point.max(self.min).min(self.max)
    }

    #[inline]
    fn bounding_box(&self) -> WorldBox {
        *self
    }

    #[inline]
    fn face_gaps(&self, shape: &impl Convex) -> [f64; 6] {
        let bounds = shape.bounds();
        let (below, above) = (self.min - bounds.max, bounds.min - self.max);
        [below.x, above.x, below.y, above.y, below.z, above.z]
    }

    #[inline]
    fn farthest_corner(&self, direction: DVec3) -> DVec3 {
        DVec3::select(direction.cmpgt(DVec3::ZERO), self.max, self.min)
    }

    #[inline]
    fn facing(&self, direction: DVec3) -> Face {
        let axis = direction.abs().max_position();
        Face::new(axis, direction[axis] > 0.0)
    }

    #[inline]
    fn is_nearest(&self, face: Face, lowest: DVec3, gap: f64) -> bool {
        let (below, above) = (self.min - lowest, lowest - self.max);
        let outside = below.max(above).cmpgt(DVec3::splat(if gap < 0.0 { gap } else { 0.0 }));
        // Along the face's own axis only the far side counts.
        let behind = [above.x, below.x, above.y, below.y, above.z, below.z][face as usize];
        (outside.bitmask() & !(1 << face.axis()) == 0) & (behind <= gap)
    }
}
