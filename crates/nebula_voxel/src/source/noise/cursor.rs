//! Reads layers of noise at one point after another.

use super::{Noise, Range, TILT};
use crate::GridPoint;
use glam::{DVec3, DVec4, Vec4};

/// Near points mostly lie in the same cell of each layer's lattice, so this keeps the gradients of the
/// last. That changes no value.
pub(crate) struct Cursor {
    groups: Vec<Group>,
    values: Vec<[f32; 4]>,
}

/// Four layers, one in each lane.
struct Group {
    layers: [Noise; 4],
    frequency: DVec4,
    /// By axis. The corner is that of the cell that each layer was last read in.
    shift: [DVec4; 3],
    corner: [DVec4; 3],
    /// By the corner numbered x + 2y + 4z, then by axis.
    gradients: [[Vec4; 3]; 8],
}

impl Group {
    fn new(layers: &[Noise]) -> Self {
        let layers: [Noise; 4] =
            std::array::from_fn(|lane| *layers.get(lane).unwrap_or(&Noise::SPARE));
        Self {
            layers,
            frequency: layers.map(|layer| layer.frequency).into(),
            shift: [0, 1, 2].map(|axis| layers.map(|layer| layer.shift()[axis]).into()),
            corner: [DVec4::NAN; 3],
            gradients: Default::default(),
        }
    }

    #[inline(always)]
    fn offsets(&self, tilted: DVec3) -> [Vec4; 3] {
        let along = |axis: usize| {
            (tilted[axis] * self.frequency + self.shift[axis] - self.corner[axis]).as_vec4()
        };
        [along(0), along(1), along(2)]
    }

    /// Finds the cells of the lanes whose bits are clear in `kept`.
    #[inline(never)]
    fn move_on(&mut self, tilted: DVec3, kept: u32) {
        for (lane, layer) in
            self.layers.iter().enumerate().filter(|(lane, _)| kept >> lane & 1 == 0)
        {
            let cell = GridPoint(tilted * layer.frequency + layer.shift()).cell().0;
            (0..3).for_each(|axis| self.corner[axis][lane] = cell[axis].into());
            for (gradient, index) in self.gradients.iter_mut().zip(0..) {
                let bits =
                    layer.gradient_bits(cell, [index & 1, index >> 1 & 1, index >> 2].into());
                (0..3).for_each(|axis| {
                    gradient[axis][lane] = (bits >> (10 * axis) & 1023) as f32 * (1.0 / 511.5) - 1.0
                });
            }
        }
    }

    #[inline(always)]
    fn read(&mut self, tilted: DVec3) -> Vec4 {
        let is_inside = |t: Vec4| t.cmpgt(Vec4::ZERO) & t.cmplt(Vec4::ONE);
        let [mut x, mut y, mut z] = self.offsets(tilted);
        let kept = (is_inside(x) & is_inside(y) & is_inside(z)).bitmask();
        if kept != 0b1111 {
            self.move_on(tilted, kept);
            [x, y, z] = self.offsets(tilted);
        }
        let weight = |t: Vec4| t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
        let blend = |a: Vec4, b: Vec4, weight: Vec4| a + (b - a) * weight;
        let corner = |index: usize| {
            let ([gx, gy, gz], from) =
                (
                    self.gradients[index],
                    |t: Vec4, bit: usize| if index & bit == 0 { t } else { t - 1.0 },
                );
            gx * from(x, 1) + gy * from(y, 2) + gz * from(z, 4)
        };
        let row = |index: usize| blend(corner(index), corner(index + 1), weight(x));
        blend(blend(row(0), row(2), weight(y)), blend(row(4), row(6), weight(y)), weight(z))
            .max(Vec4::NEG_ONE)
            .min(Vec4::ONE)
    }
}

impl Cursor {
    pub fn new(layers: &[Noise]) -> Self {
        Self {
            groups: layers.chunks(4).map(Group::new).collect(),
            values: vec![[0.0; 4]; layers.len().div_ceil(4)],
        }
    }

    /// The value of each layer at a point in metres, and then up to three that mean nothing.
    pub fn values(&mut self, point: DVec3) -> &[f32] {
        let tilted = TILT * point;
        self.groups
            .iter_mut()
            .zip(&mut self.values)
            .for_each(|(group, values)| *values = group.read(tilted).into());
        self.values.as_flattened()
    }

    /// The same as ranges.
    #[inline]
    pub fn ranges(&mut self, point: DVec3) -> impl Iterator<Item = Range> {
        self.values(point).iter().map(|&value| Range::point(value.into()))
    }
}
