//! Arithmetic on bounds.

use std::ops::{Add, Mul};

/// The values that something takes over a ball. Over a point, `low` and `high` are the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Range {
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
