//! Who is looking, and what they can see.

use crate::Chunk;
use nebula_voxel::convex::Plane;
use nebula_voxel::glam::DQuat;
use nebula_voxel::{DVec3, WorldPoint};

/// An eye that the terrain should look right to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewer {
    /// Where it is.
    pub eye: WorldPoint,
    /// A chunk is split while the eye is within this many of its cells' sizes. The work grows with
    /// its square.
    pub detail: f64,
    /// Where it looks; `None` for all around. This decides what is visible and what is loaded
    /// first, but never what is split, so that turning loads nothing.
    pub frustum: Option<Frustum>,
}

/// The four sides of a view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    outward: [DVec3; 4],
}

impl Frustum {
    /// The view along the −Z of `rotation`, with +Y up. The field of view is from top to bottom, in
    /// radians, and `aspect` is width over height.
    pub fn new(rotation: DQuat, field_of_view: f64, aspect: f64) -> Self {
        let slope = libm::tan(field_of_view / 2.0);
        let sides =
            [(DVec3::X, aspect), (DVec3::NEG_X, aspect), (DVec3::Y, 1.0), (DVec3::NEG_Y, 1.0)];
        Self {
            outward: sides
                .map(|(side, stretch)| rotation * side.with_z(slope * stretch).normalize()),
        }
    }
}

impl Viewer {
    /// The most pixels that a cell which stands for several voxels may span, unless set otherwise.
    pub const ERROR_PIXELS: f64 = 8.0;

    /// More detail than this is not given. It would be millions of chunks.
    pub const MAX_DETAIL: f64 = 4096.0;

    /// An eye with a picture `pixels` high, which spans `field_of_view` radians.
    pub fn new(eye: impl Into<WorldPoint>, field_of_view: f64, pixels: f64) -> Self {
        let focal_length = pixels / 2.0 / libm::tan(field_of_view / 2.0);
        Self { eye: eye.into(), detail: focal_length / Self::ERROR_PIXELS, frustum: None }
    }

    /// Whether its numbers make sense. Other viewers are ignored.
    pub(crate) fn is_valid(&self) -> bool {
        self.eye.0.length_squared().is_finite() && self.detail > 0.0
    }

    /// The distance within which it wants a chunk split.
    #[inline]
    pub(crate) fn range(&self, chunk: &Chunk) -> f64 {
        chunk.cell_size * self.detail.min(Self::MAX_DETAIL)
    }

    /// Whether any of a chunk may be in view. `floor` is the radius of a ball around the origin
    /// that is solid throughout.
    pub(crate) fn sees(&self, chunk: &Chunk, floor: Option<f64>) -> bool {
        !self.is_below_horizon(chunk.distance(self.eye), chunk.summit(), floor)
            && !self.sides().any(|side| chunk.is_beyond(&side))
    }

    /// The same for a ball.
    pub(crate) fn sees_ball(&self, center: WorldPoint, radius: f64, floor: Option<f64>) -> bool {
        let (distance, summit) =
            ((center - self.eye).length() - radius, center.0.length() + radius);
        !self.is_below_horizon(distance, summit, floor)
            && self.sides().all(|side| side.distance(center.0) <= radius)
    }

    fn sides(&self) -> impl Iterator<Item = Plane> {
        let normals = self.frustum.iter().flat_map(|frustum| frustum.outward);
        normals.map(|normal| Plane { normal, offset: normal.dot(self.eye.0) })
    }

    /// A peak shows for as long as its own horizon and the eye's still meet.
    fn is_below_horizon(&self, distance: f64, summit: f64, floor: Option<f64>) -> bool {
        floor.filter(|&floor| floor < self.eye.0.length()).is_some_and(|floor| {
            let horizon =
                |from_centre: f64| ((from_centre - floor) * (from_centre + floor)).max(0.0).sqrt();
            distance > horizon(self.eye.0.length()) + horizon(summit)
        })
    }
}
