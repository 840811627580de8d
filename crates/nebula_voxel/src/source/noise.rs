//! Gradient noise that can also bound itself over a ball. It uses only arithmetic that IEEE 754
//! fixes, so every platform gets the same bits.

use crate::GridPoint;
use glam::{DMat3, DVec3, UVec3};
use std::ops::{Add, Mul};

/// No second derivative of the noise along a line exceeds this; a test checks it.
const MAX_CURVATURE: f64 = 18.0;

/// The values that something takes over a ball. Over a point, `low` and `high` are the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Range {
    pub low: f64,
    pub high: f64,
}

impl Range {
    pub const fn point(value: f64) -> Self {
        Self { low: value, high: value }
    }

    /// The smallest range that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The range after a function that never falls.
    #[inline]
    pub fn rising(self, function: impl Fn(f64) -> f64) -> Self {
        Self { low: function(self.low), high: function(self.high) }
    }

    /// 1 where the value is 0, falling off to each side.
    #[inline]
    pub fn ridge(self) -> Self {
        let nearest = self.low.max(-self.high).max(0.0);
        Self { low: 1.0 - self.high.max(-self.low), high: 1.0 - nearest }
    }

    /// 0 up to `start`, 1 from `end` on, and a smooth rise between.
    #[inline]
    pub fn ramp(self, start: f64, end: f64) -> Self {
        self.rising(|value| {
            let t = ((value - start) / (end - start)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        })
    }
}

impl From<(f32, f32)> for Range {
    fn from((low, high): (f32, f32)) -> Self {
        Self { low: low.into(), high: high.into() }
    }
}

impl Add for Range {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }
}

/// For a factor that is not negative.
impl Mul<f64> for Range {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        self.rising(|value| value * factor)
    }
}

/// For a right-hand side that is not negative.
impl Mul for Range {
    type Output = Self;
    #[inline]
    fn mul(self, factor: Self) -> Self {
        let (least, most) = (self * factor.low, self * factor.high);
        Self { low: least.low.min(most.low), high: least.high.max(most.high) }
    }
}

/// A ball of the noise's space, in metres.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ball {
    pub center: DVec3,
    pub radius: f64,
}

/// One layer of noise, between −1 and 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Noise {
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
    /// Layers with different seeds or `layer` numbers are unrelated.
    pub fn new(seed: u64, layer: u32, wavelength: f64) -> Self {
        let key = scramble(seed as u32 ^ scramble((seed >> 32) as u32 ^ scramble(layer + 1)));
        Self { key, frequency: 1.0 / wavelength }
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

    #[inline]
    pub fn at(&self, point: DVec3) -> f64 {
        self.with_slope(point).0.clamp(-1.0, 1.0)
    }

    #[inline]
    pub fn over(&self, ball: Ball) -> Range {
        let reach = ball.radius * self.frequency;
        if reach == 0.0 {
            Range::point(self.at(ball.center))
        } else if reach > 0.5 {
            Range { low: -1.0, high: 1.0 }
        } else {
            let (value, slope) = self.with_slope(ball.center);
            let spread = (slope.length() + 0.5 * MAX_CURVATURE * reach) * reach;
            Range { low: value - spread, high: value + spread }.rising(|v| v.clamp(-1.0, 1.0))
        }
    }

    /// The value, and its gradient in lattice steps.
    #[inline(always)]
    fn with_slope(&self, point: DVec3) -> (f64, DVec3) {
        let shift = UVec3::new(self.key, self.key >> 10, self.key >> 20) & 1023;
        let point = TILT * point * self.frequency + shift.as_dvec3() / 1024.0;
        let cell = GridPoint(point).cell().0;
        let t = point - cell.as_dvec3();
        let weight = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
        let rate = t * t * (t - 1.0) * (t - 1.0) * 30.0;
        let strides = UVec3::new(0x9e37_79b1, 0x85eb_ca77, 0xc2b2_ae3d);
        let low = cell.as_uvec3().wrapping_mul(strides);
        let corner = |x: u32, y: u32, z: u32| {
            let offset = UVec3::new(x, y, z);
            let hashed = low.wrapping_add(strides * offset);
            let bits = scramble(hashed.x ^ hashed.y ^ hashed.z ^ self.key);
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
