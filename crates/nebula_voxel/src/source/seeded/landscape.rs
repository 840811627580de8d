//! The shape of seeded ground: continents, ranges and hills, at every scale.

use super::super::noise::{Ball, Noise, Range, fractal};

/// The noise and the sizes, in metres, that make one landscape.
pub(super) struct Landscape {
    /// About the height of the tallest ranges and the depth of the deepest seas.
    pub relief: f64,
    /// The height of the hills that cover all ground.
    hills: f64,
    continents: Noise,
    /// Its zero lines are where the ranges run.
    belts: Noise,
    peaks: Noise,
    /// The wavelength of the largest peaks.
    peak_spacing: f64,
    /// Shorter waves are left out.
    finest: f64,
}

/// The height of the continents against their noise, in units of relief: deep sea, a shelf, a
/// coastal plain and uplands.
const PROFILE: [(f64, f64); 6] =
    [(-0.6, -0.9), (-0.1, -0.55), (0.0, -0.04), (0.04, 0.0), (0.16, 0.05), (0.7, 0.25)];

fn profile(noise: f64) -> f64 {
    let rises = PROFILE.windows(2).map(|ends| {
        let [(x0, y0), (x1, y1)] = [ends[0], ends[1]];
        (y1 - y0) * ((noise - x0) / (x1 - x0)).clamp(0.0, 1.0)
    });
    PROFILE[0].1 + rises.sum::<f64>()
}

impl Landscape {
    /// A landscape that suits a planet of this radius.
    pub fn new(seed: u64, radius: f64, finest: f64) -> Self {
        let relief = (0.9 * libm::pow(radius, 0.55)).min(radius / 12.0);
        let peak_spacing = relief * 4.5;
        Self {
            relief,
            hills: (0.05 * relief).max((0.3 * relief).min(20.0)),
            continents: Noise::new(seed, 0, radius * 0.8),
            belts: Noise::new(seed, 1, radius * 0.4),
            peaks: Noise::new(seed, 2, peak_spacing),
            peak_spacing,
            finest,
        }
    }

    /// Bounds on the height of the ground over a ball, in metres.
    pub fn height(&self, ball: Ball) -> Range {
        let broad = |noise: Noise, gain| {
            let finest = self.peak_spacing.max(self.finest);
            fractal(noise.octaves(finest).map(|layer| layer.over(ball)), gain)
        };
        let land = broad(self.continents, 0.55);
        let ranges = broad(self.belts, 0.5).ridge().ramp(0.78, 1.0) * land.ramp(0.02, 0.2);
        let ridges = self
            .peaks
            .octaves(self.finest)
            .map(|layer| (layer.over(ball) * 2.0).ridge() + Range::point(-0.6));
        let roughness = fractal(ridges, 0.47);
        land.rising(profile) * self.relief
            + (roughness + Range::point(0.6)) * ranges * (0.7 * self.relief)
            + roughness * self.hills
    }
}
