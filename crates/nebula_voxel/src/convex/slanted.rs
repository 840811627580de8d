//! Blocks whose walls need not meet at right angles, and whose tops may be curved.

use super::block::WALLS;
use super::{Block, CellShapes, Fit, Plane};
use crate::{Face, RegionBounds, WorldBox};
use glam::DVec3;
use std::borrow::Cow;

/// A curve that strays less than this from a plane, in metres, is taken as flat.
const FLAT: f64 = 1e-5;

/// A [`Block`] on any grid.
///
/// On a planet its walls are exact. Its top and bottom are level as seen from a focus, and meet
/// their spheres at the block's point that is nearest to it. So blocks of one height share a normal,
/// and the top is exact where a body at the focus would touch it first.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct SlantedBlock {
    corners: [DVec3; 8],
    planes: [Plane; 6],
    /// The spheres around the origin that its bottom and top stand for, unless those are as good as
    /// flat.
    radii: Option<[f64; 2]>,
    is_irregular: bool,
}

/// For each face of a box whose corners have been moved, the plane along it that has them all behind it. A face
/// with no area looks away from the one opposite.
pub(crate) fn face_planes(corners: &[DVec3; 8]) -> [Plane; 6] {
    let least_area = 1e-10 * WorldBox::enclosing(*corners).size().length_squared();
    let normal_of = |face: Face| {
        let [a, b, c, d] = face.corners().map(|index| corners[index]);
        let (normal, area) = (c - a).cross(d - b).normalize_and_length();
        (area > least_area).then_some(normal)
    };
    Face::ALL.map(|face| {
        let opposite = || normal_of(face.opposite()).map(|normal| -normal);
        let any = || Face::ALL.into_iter().find_map(normal_of);
        let normal = normal_of(face).or_else(opposite).or_else(any).unwrap_or(DVec3::Y);
        let offsets = corners.iter().map(|corner| corner.dot(normal));
        Plane { normal, offset: offsets.fold(f64::NEG_INFINITY, f64::max) }
    })
}

impl SlantedBlock {
    /// The block with these corners and outward unit normals.
    pub(crate) fn of_planes(corners: [DVec3; 8], normals: [DVec3; 6]) -> Self {
        let planes = Face::ALL.map(|face| {
            let normal = normals[face as usize];
            Plane { normal, offset: normal.dot(corners[face.corners()[0]]) }
        });
        Self { corners, planes, radii: None, is_irregular: false }
    }

    /// The block with any corners, numbered x + 2y + 4z, that make a convex solid.
    pub(crate) fn of_corners(corners: [DVec3; 8]) -> Self {
        Self { corners, planes: face_planes(&corners), radii: None, is_irregular: true }
    }

    /// The part of a shell around the origin that lies within four walls through the origin.
    /// `edges` point along the lines where the walls meet, in the order x + 2z.
    pub(crate) fn of_shell(
        edges: [DVec3; 4],
        walls: [DVec3; 4],
        [inner, outer]: [f64; 2],
        focus: DVec3,
    ) -> Self {
        let [west, east, north, south] = walls.map(|normal| Plane { normal, offset: 0.0 });
        let corners = std::array::from_fn(|index| edges[(index & 1) + (index >> 2 << 1)]);
        let planes = [west, east, Plane::default(), Plane::default(), north, south];
        let mut block = Self { corners, planes, radii: None, is_irregular: false };
        block.refit(Fit { focus, ceiling_drop: 0.0 }, [inner, outer]);
        let is_curved = block.corners[0].distance_squared(block.corners[5]) > 2.0 * FLAT * inner;
        block.radii = is_curved.then_some([inner, outer]);
        block
    }

    /// The unit vector within the walls that is nearest to the unit vector `up`.
    #[inline]
    fn nearest_within_walls(&self, up: DVec3) -> DVec3 {
        let normals = WALLS.map(|wall| self.planes[wall as usize].normal);
        let beyond = normals.map(|normal| normal.dot(up));
        if beyond.iter().all(|&beyond| beyond <= 0.0) {
            return up;
        }
        let on_walls = (0..4)
            .filter(|&wall| beyond[wall] > 0.0)
            .map(|wall| (wall, up - normals[wall] * beyond[wall]));
        let mut on_walls = on_walls.filter(|&(wall, point)| {
            (0..4).all(|other| other == wall || normals[other].dot(point) <= 0.0)
        });
        on_walls.find_map(|(_, point)| point.try_normalize()).unwrap_or_else(|| {
            let edges = [0, 1, 4, 5].map(|index| self.corners[index].normalize());
            edges
                .into_iter()
                .reduce(|a, b| if b.distance_squared(up) < a.distance_squared(up) { b } else { a })
                .unwrap_or(up)
        })
    }

    fn refit(&mut self, Fit { focus, ceiling_drop }: Fit, [inner, outer]: [f64; 2]) {
        let level = focus.normalize_or(DVec3::Y);
        let nearest = self.nearest_within_walls(level);
        // Seen from far round the planet, a level plane would hardly cut the walls.
        let up = if level.dot(nearest) > 0.98 { level } else { nearest };
        let [mut bottom, top] = [inner, outer].map(|radius| radius * up.dot(nearest));
        if ceiling_drop > 0.0 {
            let corners = [0, 1, 4, 5].map(|index| inner * self.corners[index].normalize().dot(up));
            let lowest_corner = corners.into_iter().fold(bottom, f64::min);
            bottom = (inner - ceiling_drop).clamp(lowest_corner, bottom);
        }
        self.planes[Face::NegY as usize] = Plane { normal: -up, offset: -bottom };
        self.planes[Face::PosY as usize] = Plane { normal: up, offset: top };
        for index in [0, 1, 4, 5] {
            let unit = self.corners[index] * self.corners[index].dot(up).recip();
            (self.corners[index], self.corners[index + 2]) = (unit * bottom, unit * top);
        }
    }
}

impl Block for SlantedBlock {
    #[inline]
    fn new(grid: &impl CellShapes, cells: &RegionBounds, focus: DVec3) -> Self {
        grid.block(cells, focus)
    }

    #[inline]
    fn of_part(part: Self) -> Self {
        part
    }

    #[inline(always)]
    fn is_irregular(&self) -> bool {
        self.is_irregular
    }

    #[inline(always)]
    fn is_curved(&self) -> bool {
        self.radii.is_some()
    }

    #[inline(always)]
    fn fitted(&self, fit: impl FnOnce(f64) -> Fit) -> Cow<'_, Self> {
        let mut block = Cow::Borrowed(self);
        if let Some(radii) = self.radii {
            block.to_mut().refit(fit(radii[0]), radii);
        }
        block
    }

    fn curved_support(&self, direction: DVec3) -> DVec3 {
        let Some([inner, outer]) = self.radii else { return self.farthest_corner(direction) };
        let toward = self.nearest_within_walls(direction);
        toward * if toward.dot(direction) > 0.0 { outer } else { inner }
    }

    #[inline(always)]
    fn ceiling_gap(&self, point: DVec3) -> Option<f64> {
        self.radii.map(|[inner, _]| inner - point.length())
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
                let (from, to) = (corners[side], corners[(side + 1) % 4]);
                // The other face at this edge is across the axis that is left over.
                let axis = 3 - face.axis() - (from ^ to).trailing_zeros() as usize;
                if self.plane(Face::new(axis, from >> axis & 1 == 1)).distance(foot) > 0.0 {
                    let (start, edge) = (self.corners[from], self.corners[to] - self.corners[from]);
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
}
