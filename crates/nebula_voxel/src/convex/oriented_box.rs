//! Boxes against blocks, by the separating axis test.

use super::{Block, Convex, Intruder, Overlap, Separation, Solid};
use crate::{Face, WorldBox};
use glam::{DMat3, DVec3};

/// Edges whose cross product has a smaller square are parallel, and faces stand in for them.
const PARALLEL: f64 = 1e-6;

/// A box at any angle.
#[derive(Clone, Copy, Debug)]
pub struct OrientedBox {
    center: DVec3,
    axes: [DVec3; 3],
    half_extents: DVec3,
    /// Half the size of its bounds.
    reach: DVec3,
}

impl OrientedBox {
    /// A box with the columns of `rotation` as its axes.
    #[inline]
    pub fn new(center: DVec3, rotation: &DMat3, half_extents: DVec3) -> Self {
        let axes = [rotation.x_axis, rotation.y_axis, rotation.z_axis];
        Self { center, axes, half_extents, reach: rotation.abs() * half_extents }
    }

    /// Half its length along each of its own axes.
    pub fn half_extents(&self) -> DVec3 {
        self.half_extents
    }

    #[inline]
    fn to_local(self, direction: DVec3) -> DVec3 {
        DVec3::from(self.axes.map(|axis| axis.dot(direction)))
    }

    #[inline]
    fn radius_along(&self, direction: DVec3) -> f64 {
        self.to_local(direction).abs().dot(self.half_extents)
    }

    /// A corner with the least value of `direction · p`.
    #[inline]
    pub fn lowest_corner(&self, direction: DVec3) -> DVec3 {
        let local = self.half_extents.copysign(self.to_local(direction));
        self.center - self.axes[0] * local.x - self.axes[1] * local.y - self.axes[2] * local.z
    }

    /// Its point that is nearest to `point`.
    pub fn closest_point(&self, point: DVec3) -> DVec3 {
        let local =
            self.to_local(point - self.center).max(-self.half_extents).min(self.half_extents);
        self.center + self.axes[0] * local.x + self.axes[1] * local.y + self.axes[2] * local.z
    }

    /// The corners, in order around it, of the face that looks most directly against `direction`.
    #[inline]
    pub fn lowest_face(&self, direction: DVec3) -> [DVec3; 4] {
        let local = self.to_local(direction);
        let axis = local.abs().max_position();
        let half = |axis: usize| self.axes[axis] * self.half_extents[axis];
        let middle = self.center - half(axis) * 1f64.copysign(local[axis]);
        let (u, v) = (half([1, 2, 0][axis]), half([2, 0, 1][axis]));
        [middle - u - v, middle + u - v, middle + u + v, middle - u + v]
    }

    /// The gap along a direction of any length or along its opposite, whichever is greater, in
    /// lengths of that direction, and the direction that has it.
    #[inline]
    fn gap_across(&self, block: &impl Block, direction: DVec3) -> (f64, DVec3) {
        let (least, most) = block.span(direction);
        let (middle, radius) = (self.center.dot(direction), self.radius_along(direction));
        let (ahead, behind) = (middle - most, least - middle);
        if ahead >= behind { (ahead - radius, direction) } else { (behind - radius, -direction) }
    }

    /// The direction of the widest gap to `block`, or any whose gap is over `limit`.
    ///
    /// A face of the block is kept unless another direction beats it by `bias`, and likewise a
    /// face of the box against two edges. That stops a resting contact from flickering.
    #[inline(always)]
    pub fn separation(&self, block: &impl Block, limit: f64, bias: f64) -> Separation {
        let gaps = block.face_gaps(self);
        let mut best = block.face_separation(&gaps);
        let is_final = |face| block.is_nearest(face, self.lowest_corner(best.normal), best.gap);
        if best.gap > limit || best.face.is_some_and(is_final) {
            return best;
        }
        let along = |normal, gap| Separation { normal, gap, face: None, witness: None };
        let mut to_beat = best.gap + bias;
        for axis in self.axes {
            let (gap, normal) = self.gap_across(block, axis);
            if gap > to_beat {
                (best, to_beat) = (along(normal, gap), gap);
            }
        }
        if best.gap > limit {
            return best;
        }
        to_beat = best.gap + bias;
        for edge in edges_to_test(block, &gaps) {
            for across in self.axes.map(|axis| edge.cross(axis)) {
                let (gap, direction) = self.gap_across(block, across);
                let square = across.length_squared();
                // Compares `gap / √square` without the root.
                if gap * gap.abs() > to_beat * to_beat.abs() * square && square > PARALLEL {
                    let scale = square.sqrt().recip();
                    (best, to_beat) = (along(direction * scale, gap * scale), gap * scale);
                }
            }
        }
        best
    }

    /// Every unit direction along which it can be apart from `block`.
    pub(crate) fn separating_directions(&self, block: &impl Block) -> impl Iterator<Item = DVec3> {
        let edges = edges_to_test(block, &block.face_gaps(self));
        let edges = edges.flat_map(|edge| self.axes.map(|axis| edge.cross(axis)));
        let edges = edges.filter(|across| across.length_squared() > PARALLEL).map(DVec3::normalize);
        let others = self.axes.into_iter().chain(edges).flat_map(|axis| [axis, -axis]);
        Face::ALL.into_iter().map(|face| block.plane(face).normal).chain(others)
    }
}

/// The directions of a block's edges, given a shape's gap to each face. An edge of no length gives NaN, which
/// fails every test.
#[inline(always)]
fn edges_to_test<'a, B: Block>(
    block: &'a B,
    gaps: &[f64; 6],
) -> impl Iterator<Item = DVec3> + use<'a, B> {
    // These four corners have all twelve edges between them.
    let (corners, count) =
        if block.is_irregular() { ([0, 3, 5, 6], 12) } else { ([nearest_corner(gaps); 4], 3) };
    (0..count).map(move |index| block.edge(index % 3, corners[index / 3]))
}

#[inline]
fn nearest_corner(gaps: &[f64; 6]) -> usize {
    (0..3).map(|axis| usize::from(gaps[2 * axis + 1] > gaps[2 * axis]) << axis).sum()
}

impl From<&WorldBox> for OrientedBox {
    fn from(bounds: &WorldBox) -> Self {
        Self::new(bounds.center(), &DMat3::IDENTITY, bounds.size() / 2.0)
    }
}

impl Convex for OrientedBox {
    #[inline]
    fn bounds(&self) -> WorldBox {
        WorldBox::around(self.center, self.reach)
    }

    #[inline]
    fn lowest(&self, direction: DVec3) -> f64 {
        self.center.dot(direction) - self.radius_along(direction)
    }
}

impl Intruder for WorldBox {
    fn bounds(&self) -> WorldBox {
        *self
    }

    fn overlap(&self, push: DVec3, blocks: &[impl Block], slop: f64) -> Option<Overlap> {
        let moved = OrientedBox::from(&self.translated(push));
        blocks.iter().find_map(|block| {
            let least = moved.separation(block, -slop, 0.0);
            (least.gap < -slop).then(|| Overlap::new(&moved, block, least))
        })
    }

    fn gap_to(&self, bounds: &WorldBox, _: f64) -> f64 {
        self.distance(bounds)
    }

    fn visit_solids(&self, _: &WorldBox, visit: &mut dyn FnMut(u32, &dyn Solid)) {
        visit(0, &OrientedBox::from(self));
    }
}
