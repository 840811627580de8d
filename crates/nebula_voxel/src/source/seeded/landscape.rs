//! The shape of seeded ground: continents, ranges and hills, at every scale.

use super::super::noise::{Noise, Range, fractal};

/// The noise and the sizes, in metres, that make one landscape.
#[derive(Clone)]
pub(super) struct Landscape {
    /// About the height of the tallest ranges and the depth of the deepest seas.
    pub relief: f64,
    /// The height of the hills that cover all ground.
    hills: f64,
    /// The waves of the continents, then of the belts, whose zero lines are where the ranges run, and then
    /// of the ridges.
    pub layers: Vec<Noise>,
    /// How many each has.
    counts: [usize; 3],
}

/// The height of the continents against their noise, in units of relief: deep sea, a shelf, a
/// coastal plain and uplands.
const PROFILE: [(f64, f64); 6] =
    [(-0.6, -0.9), (-0.1, -0.55), (0.0, -0.04), (0.04, 0.0), (0.16, 0.05), (0.7, 0.25)];

/// The strengths of the waves that make massifs, and of that of the peaks.
const MASSIFS: [f64; 3] = [0.55, 0.75, 1.0];

/// The mean of one wave of ridges. Taking it off keeps the ground's height when short waves are left out.
const MEAN_RIDGE: f64 = 0.42;

fn profile(noise: f64) -> f64 {
    let rises = PROFILE.windows(2).map(|ends| {
        let [(x0, y0), (x1, y1)] = [ends[0], ends[1]];
        (y1 - y0) / (x1 - x0) * (noise.clamp(x0, x1) - x0)
    });
    PROFILE[0].1 + rises.sum::<f64>()
}

impl Landscape {
    /// A landscape that suits a planet of this radius, with no wave shorter than `finest`.
    pub fn new(seed: u64, radius: f64, finest: f64) -> Self {
        let relief = (0.9 * libm::pow(radius, 0.55)).min(radius / 12.0);
        let peak_spacing = relief * 3.2;
        let (mut layers, broad) = (Vec::with_capacity(64), finest.max(1.4 * peak_spacing));
        let kinds =
            [(0, radius * 0.8, broad), (1, radius * 0.4, broad), (2, 4.0 * peak_spacing, finest)];
        let counts = kinds.map(|(kind, longest, finest)| {
            Noise::new(seed, kind, longest).add_octaves(finest, &mut layers)
        });
        Self { relief, hills: (0.05 * relief).max((0.2 * relief).min(12.0)), layers, counts }
    }

    /// Bounds on the height of the ground, in metres, from those on each of its layers.
    #[inline]
    pub fn height(&self, layers: &mut impl Iterator<Item = Range>) -> Range {
        let land = fractal(layers.take(self.counts[0]), 0.55);
        let ranges = fractal(layers.take(self.counts[1]), 0.5).ridge().ramp(0.76, 1.0)
            * land.ramp(0.02, 0.2);
        let (mut roughness, mut strength) = (Range::point(0.0), 0.0);
        for (index, layer) in layers.take(self.counts[2]).enumerate() {
            strength = MASSIFS.get(index).copied().unwrap_or(strength * 0.48);
            // Squared, a ridge is sharp and a valley wide.
            let ridge = (layer * 2.0)
                .ridge()
                .rising(|height| if height > 0.0 { height * height } else { 0.0 });
            roughness = roughness + (ridge + Range::point(-MEAN_RIDGE)) * strength;
        }
        land.rising(profile) * self.relief
            + (roughness + Range::point(0.75)) * ranges * (0.5 * self.relief)
            + roughness * self.hills
    }
}
