//! One convex part of a block shape.

use super::Polygon;
use crate::Face;
use crate::convex::{Plane, face_planes};
use crate::error::Error;
use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

/// A point this near to a plane, in cells, lies in it.
pub(super) const ON_PLANE: f64 = 1e-6;

/// The least that a part measures across any face, in cells.
const MIN_THICKNESS: f64 = 1.0 / 256.0;

/// A convex solid within the unit cell, with up to eight corners and six faces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[DVec3; 8]", into = "[DVec3; 8]")]
pub struct ShapePart {
    corners: [DVec3; 8],
    planes: [Plane; 6],
    is_box: bool,
}

impl ShapePart {
    pub(super) const WHOLE_CORNERS: [DVec3; 8] = {
        let mut corners = [DVec3::ZERO; 8];
        let mut index = 0;
        while index < 8 {
            corners[index] =
                DVec3::new((index & 1) as f64, (index >> 1 & 1) as f64, (index >> 2) as f64);
            index += 1;
        }
        corners
    };

    /// A box between two corners, each from 0 to 1 on every axis.
    ///
    /// # Errors
    /// If it leaves the cell, or is under 1/256 of it thick.
    pub fn cuboid(min: impl Into<DVec3>, max: impl Into<DVec3>) -> Result<Self, Error> {
        let (first, second) = (min.into(), max.into());
        [first, second].into_iter().try_for_each(check_in_cell)?;
        Self::from_corners(box_corners(first.min(second), first.max(second)))
    }

    /// A box whose corners have been moved. They are numbered x + 2y + 4z, and may coincide, as in a wedge or
    /// a pyramid.
    ///
    /// # Errors
    /// If it leaves the cell, is not convex, has a face that is not flat, or is under 1/256 of the cell thick.
    pub fn from_corners(corners: [impl Into<DVec3>; 8]) -> Result<Self, Error> {
        let corners = corners.map(Into::into);
        corners.into_iter().try_for_each(check_in_cell)?;
        let part = Self::of_corners(corners);
        let refuse_unless = |holds, expected| {
            Error::unless(holds, "a part of a block shape", expected, format_args!("{corners:?}"))
        };
        let is_thick = |plane: &Plane| corners.iter().any(|&c| plane.distance(c) <= -MIN_THICKNESS);
        let has_volume = part.faces().count() >= 4 && part.planes.iter().all(is_thick);
        refuse_unless(has_volume, "at least 1/256 of a cell thick")?;
        // A plane lies on the farthest corner, so that of a dented or twisted face misses some of its own.
        let lies_on = |plane: &Plane, face: &Polygon| {
            face.corners().iter().all(|&corner| plane.distance(corner) > -ON_PLANE)
        };
        let is_convex = part.faces().all(|(plane, face)| lies_on(&plane, &face));
        refuse_unless(is_convex, "convex, with flat faces and its corners in order")?;
        Ok(part)
    }

    /// The whole cell.
    pub(crate) fn whole() -> Self {
        Self::of_corners(Self::WHOLE_CORNERS)
    }

    pub(super) fn between(min: DVec3, max: DVec3) -> Self {
        Self::of_corners(box_corners(min, max))
    }

    fn of_corners(corners: [DVec3; 8]) -> Self {
        let is_box = corners == box_corners(corners[0], corners[7]);
        Self { corners, planes: face_planes(&corners), is_box }
    }

    /// After a rotation about the middle of the cell that takes axes to axes.
    pub(super) fn turned(&self, rotation: DMat3) -> Self {
        let turned = Self::of_corners(self.corners.map(|corner| rotation * (corner - 0.5) + 0.5));
        let (min, max) = turned.bounds();
        if self.is_box { Self::between(min, max) } else { turned }
    }

    /// Its corners, numbered x + 2y + 4z.
    #[inline]
    pub fn corners(&self) -> &[DVec3; 8] {
        &self.corners
    }

    /// Whether its faces all lie along the cell's.
    #[inline]
    pub(crate) fn is_box(&self) -> bool {
        self.is_box
    }

    pub(crate) fn planes(&self) -> &[Plane; 6] {
        &self.planes
    }

    /// Those that have an area.
    pub(crate) fn faces(&self) -> impl Iterator<Item = (Plane, Polygon)> {
        Face::ALL.into_iter().filter_map(|face| {
            let polygon = Polygon::new(face.corners().map(|index| self.corners[index]))?;
            Some((self.planes[face as usize], polygon))
        })
    }

    pub(super) fn contains(&self, point: DVec3) -> bool {
        self.planes.iter().all(|plane| plane.distance(point) <= ON_PLANE)
    }

    fn bounds(&self) -> (DVec3, DVec3) {
        let corners = self.corners.into_iter();
        (corners.clone().fold(DVec3::ONE, DVec3::min), corners.fold(DVec3::ZERO, DVec3::max))
    }

    /// For each sloping face, the space from it to the side of the part's bounds that it looks to most.
    fn spaces_over_slopes(&self) -> impl Iterator<Item = Self> {
        let (min, max) = self.bounds();
        Face::ALL.into_iter().filter_map(move |face| {
            let toward = Face::toward(self.planes[face as usize].normal);
            let side = if toward.is_positive() { max } else { min }[toward.axis()];
            let mut corners = self.corners;
            for index in face.corners() {
                corners[index ^ 1 << face.axis()] = self.corners[index];
                corners[index][toward.axis()] = side;
            }
            Self::from_corners(corners).ok()
        })
    }
}

fn check_in_cell(corner: DVec3) -> Result<(), Error> {
    let is_inside = corner.cmpge(DVec3::ZERO).all() && corner.cmple(DVec3::ONE).all();
    Error::unless(is_inside, "a corner of a block shape", "within its cell, from 0 to 1", corner)
}

fn box_corners(min: DVec3, max: DVec3) -> [DVec3; 8] {
    ShapePart::WHOLE_CORNERS.map(|unit| DVec3::select(unit.cmpgt(DVec3::ZERO), max, min))
}

/// Convex parts of what `solid` leaves of the cell. They are all of it for boxes, and for wedges that
/// no other part comes over.
pub(super) fn complement(solid: &[ShapePart]) -> Vec<ShapePart> {
    let mut boxes = vec![(DVec3::ZERO, DVec3::ONE)];
    for part in solid {
        boxes = boxes.into_iter().flat_map(|open| box_without(open, part.bounds())).collect();
    }
    let sloped = solid.iter().enumerate().filter(|(_, part)| !part.is_box);
    let slopes = sloped.flat_map(|(index, part)| {
        let others = solid.iter().enumerate().filter(move |&(other, _)| other != index);
        let is_clear = move |space: &ShapePart| {
            others.clone().all(|(_, other)| are_apart(space.bounds(), other.bounds()))
        };
        part.spaces_over_slopes().filter(is_clear)
    });
    boxes.into_iter().map(|(min, max)| ShapePart::between(min, max)).chain(slopes).collect()
}

fn are_apart((min, max): (DVec3, DVec3), (other_min, other_max): (DVec3, DVec3)) -> bool {
    other_min.cmpge(max).any() || other_max.cmple(min).any()
}

fn box_without(
    (mut min, mut max): (DVec3, DVec3),
    (cut_min, cut_max): (DVec3, DVec3),
) -> Vec<(DVec3, DVec3)> {
    if are_apart((min, max), (cut_min, cut_max)) {
        return vec![(min, max)];
    }
    let mut left = Vec::new();
    for axis in 0..3 {
        if min[axis] < cut_min[axis] {
            let mut end = max;
            end[axis] = cut_min[axis];
            left.push((min, end));
            min[axis] = cut_min[axis];
        }
        if max[axis] > cut_max[axis] {
            let mut start = min;
            start[axis] = cut_max[axis];
            left.push((start, max));
            max[axis] = cut_max[axis];
        }
    }
    left
}

impl TryFrom<[DVec3; 8]> for ShapePart {
    type Error = Error;

    fn try_from(corners: [DVec3; 8]) -> Result<Self, Error> {
        Self::from_corners(corners)
    }
}

impl From<ShapePart> for [DVec3; 8] {
    fn from(part: ShapePart) -> Self {
        part.corners
    }
}
