//! Gradient noise that can also bound itself over a ball. It uses only arithmetic that IEEE 754
//! fixes, so every platform gets the same bits.

mod cursor;
mod range;

pub(super) use cursor::Cursor;
pub(super) use range::Range;

use crate::GridPoint;
use glam::{DMat3, DVec3, IVec3, UVec3};

/// No second derivative of the noise along a line exceeds this; a test checks it.
const MAX_CURVATURE: f64 = 18.0;

/// A [`Cursor`] works in f32, and is within this of the true value; a test checks it.
const ROUNDING: f64 = 4e-6;

/// A ball of the noise's space, in metres.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ball {
    pub center: DVec3,
    pub radius: f64,
}

impl Ball {
    /// Bounds on a layer over it.
    #[inline]
    pub fn read(&self, noise: &Noise) -> Range {
        let reach = self.radius * noise.frequency;
        if reach > 0.5 {
            return Range { low: -1.0, high: 1.0 };
        }
        let (value, slope) = noise.with_slope(self.center);
        let spread = (slope.length() + 0.5 * MAX_CURVATURE * reach) * reach + ROUNDING;
        Range { low: value - spread, high: value + spread }.rising(|v| v.clamp(-1.0, 1.0))
    }
}

/// One layer of noise, between −1 and 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Noise {
    key: u32,
    /// Lattice steps in a metre.
    frequency: f64,
}

/// Turns the lattice so that none of its planes lies level or along the grid.
const TILT: DMat3 = DMat3::from_cols_array(&[0.6, 0.48, -0.64, -0.8, 0.36, -0.48, 0.0, 0.8, 0.6]);

#[inline]
fn scramble(mut bits: u32) -> u32 {
    bits = (bits ^ bits >> 16).wrapping_mul(0x21f0_aaad);
    bits = (bits ^ bits >> 15).wrapping_mul(0x735a_2d97);
    bits ^ bits >> 15
}

impl Noise {
    /// Is the same everywhere, in the middle of a cell of its lattice.
    const SPARE: Self = Self { key: 512 | 512 << 10 | 512 << 20, frequency: 0.0 };

    /// Layers with different seeds or `layer` numbers are unrelated.
    pub fn new(seed: u64, layer: u32, wavelength: f64) -> Self {
        let key = scramble(seed as u32 ^ scramble((seed >> 32) as u32 ^ scramble(layer + 1)));
        Self { key, frequency: 1.0 / wavelength }
    }

    /// In metres.
    pub fn wavelength(&self) -> f64 {
        self.frequency.recip()
    }

    /// This layer and ever finer ones, each of half the wavelength, down to `finest` metres.
    pub fn octaves(self, finest: f64) -> impl Iterator<Item = Self> {
        let finer = |coarse: &Self| {
            Some(Self {
                key: scramble(coarse.key.wrapping_add(1)),
                frequency: coarse.frequency * 2.0,
            })
        };
        std::iter::successors(Some(self), finer).take_while(move |n| n.frequency * finest <= 1.0)
    }

    /// Adds its [octaves](Self::octaves) to a list, and returns how many they are.
    pub fn add_octaves(self, finest: f64, layers: &mut Vec<Self>) -> usize {
        let before = layers.len();
        layers.extend(self.octaves(finest));
        layers.len() - before
    }

    /// Moves its lattice off those of the other layers.
    #[inline]
    fn shift(&self) -> DVec3 {
        (UVec3::new(self.key, self.key >> 10, self.key >> 20) & 1023).as_dvec3() / 1024.0
    }

    /// Ten bits for each part of the gradient at a corner of a cell of the lattice.
    #[inline(always)]
    fn gradient_bits(&self, cell: IVec3, corner: UVec3) -> u32 {
        let hashed = cell.as_uvec3().wrapping_add(corner).wrapping_mul(UVec3::new(
            0x9e37_79b1,
            0x85eb_ca77,
            0xc2b2_ae3d,
        ));
        scramble(hashed.x ^ hashed.y ^ hashed.z ^ self.key)
    }

    /// The value, and its gradient in lattice steps.
    #[inline(always)]
    fn with_slope(&self, point: DVec3) -> (f64, DVec3) {
        let point = TILT * point * self.frequency + self.shift();
        let cell = GridPoint(point).cell().0;
        let t = point - cell.as_dvec3();
        let weight = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
        let rate = t * t * (t - 1.0) * (t - 1.0) * 30.0;
        let corner = |x: u32, y: u32, z: u32| {
            let offset = UVec3::new(x, y, z);
            let bits = self.gradient_bits(cell, offset);
            let gradient =
                (UVec3::new(bits, bits >> 10, bits >> 20) & 1023).as_dvec3() / 511.5 - 1.0;
            (gradient.dot(t - offset.as_dvec3()), gradient)
        };
        let blend = |axis: usize, a: (f64, DVec3), b: (f64, DVec3)| {
            let mut slope = a.1 + (b.1 - a.1) * weight[axis];
            slope[axis] += (b.0 - a.0) * rate[axis];
            (a.0 + (b.0 - a.0) * weight[axis], slope)
        };
        let row = |y, z| blend(0, corner(0, y, z), corner(1, y, z));
        blend(2, blend(1, row(0, 0), row(1, 0)), blend(1, row(0, 1), row(1, 1)))
    }
}

/// Sums layers, the first at full strength and each next one `gain` times as strong.
#[inline]
pub(super) fn fractal(layers: impl Iterator<Item = Range>, gain: f64) -> Range {
    let add = |(sum, strength), layer: Range| (sum + layer * strength, strength * gain);
    layers.fold((Range::point(0.0), 1.0), add).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cursor_gives_the_true_value_whatever_it_read_before() {
        let (layers, mut rng) = (
            [3.0, 50.0].map(|wavelength| Noise::new(1, 0, wavelength)),
            fastrand::Rng::with_seed(2),
        );
        let (mut cursor, mut point) = (Cursor::new(&layers), DVec3::splat(6e6));
        for _ in 0..200_000 {
            point += DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5;
            let values = cursor.values(point);
            assert_eq!(values, Cursor::new(&layers).values(point));
            for (layer, &value) in layers.iter().zip(values) {
                assert!(
                    (f64::from(value) - layer.with_slope(point).0.clamp(-1.0, 1.0)).abs()
                        < ROUNDING * 0.75
                );
            }
        }
    }

    #[test]
    fn curvature_stays_well_under_its_bound() {
        let (noise, mut rng) = (Noise::new(1, 0, 1.0), fastrand::Rng::with_seed(1));
        let mut vector = || DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5;
        let curvatures = (0..2_000_000).map(|_| {
            let (point, step) = (vector() * 1e3, vector().normalize() * 1e-3);
            let at = |point| noise.with_slope(point).0;
            (at(point + step) - 2.0 * at(point) + at(point - step)).abs() * 1e6
        });
        let worst = curvatures.fold(0.0, f64::max);
        assert!(worst < MAX_CURVATURE * 0.85, "{worst}");
    }
}
