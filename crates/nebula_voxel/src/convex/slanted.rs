//! Blocks whose walls need not meet at right angles.

use super::{Block, Plane};
use crate::{Face, Grid, RegionBounds, WorldBox};
use glam::DVec3;

/// A [`Block`] on any grid.
#[derive(Clone, Copy, Debug)]
pub struct SlantedBlock {
    corners: [DVec3; 8],
    planes: [Plane; 6],
}

impl Block for SlantedBlock {
    fn new(grid: &Grid, cells: &RegionBounds, focus: DVec3) -> Self {
        let (corners, normals) = grid.hexahedron(cells, focus);
        let planes = Face::ALL.map(|face| {
            let normal = normals[face as usize];
            Plane { normal, offset: normal.dot(corners[face.corners()[0]]) }
        });
        Self { corners, planes }
    }

    #[inline]
    fn plane(&self, face: Face) -> Plane {
        self.planes[face as usize]
    }

    #[inline]
    fn corner(&self, index: usize) -> DVec3 {
        self.corners[index]
    }

    #[inline]
    fn edge(&self, axis: usize, corner: usize) -> DVec3 {
        (self.corners[corner | 1 << axis] - self.corners[corner & !(1 << axis)]).normalize()
    }

    #[inline]
    fn span(&self, direction: DVec3) -> (f64, f64) {
        let values = self.corners.map(|corner| corner.dot(direction));
        values[1..].iter().fold((values[0], values[0]), |(least, most), &value| {
            (if value < least { value } else { least }, if value > most { value } else { most })
        })
    }

    fn closest_point(&self, point: DVec3) -> DVec3 {
        let mut best = (f64::INFINITY, point);
        // The nearest point lies on a face that `point` is in front of.
        for face in Face::ALL {
            let plane = self.plane(face);
            let height = plane.distance(point);
            if height <= 0.0 {
                continue;
            }
            let (foot, corners) = (point - plane.normal * height, face.corners());
            let mut is_over_face = true;
            for side in 0..4 {
                let start = self.corners[corners[side]];
                let edge = self.corners[corners[(side + 1) % 4]] - start;
                if edge.cross(plane.normal).dot(foot - start) > 0.0 {
                    is_over_face = false;
                    let share = (edge.dot(foot - start) / edge.length_squared()).clamp(0.0, 1.0);
                    let nearest = start + edge * share;
                    if nearest.distance_squared(point) < best.0 {
                        best = (nearest.distance_squared(point), nearest);
                    }
                }
            }
            if is_over_face {
                return foot;
            }
        }
        best.1
    }

    fn bounding_box(&self) -> WorldBox {
        WorldBox::enclosing(self.corners)
    }

    fn shifted(&self, displacement: DVec3) -> Self {
        let shift =
            |plane: Plane| Plane { offset: plane.offset + plane.normal.dot(displacement), ..plane };
        Self {
            corners: self.corners.map(|corner| corner + displacement),
            planes: self.planes.map(shift),
        }
    }
}
