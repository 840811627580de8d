//! A height map wrapped around a planet. Heights are in the units of its samples.

use super::super::noise::{Ball, Cursor, Noise, fractal};
use super::samples::{Between, Samples};
use super::{Georeference, HeightMap, Heights};
use crate::{Grid, LatLon};
use glam::DVec3;

/// The strength of the detail, as a share of the difference between neighbouring samples.
const DETAIL: f64 = 0.3;

/// The shortest wave of the detail, in cells.
const FINEST: f64 = 4.0;

pub(super) struct Globe<'a> {
    samples: &'a Samples,
    radius: f64,
    first: LatLon,
    /// In degrees.
    step: [f64; 2],
    /// The map's skew, in steps.
    shear: [f64; 2],
    /// How many columns go all the way round, if the map does.
    period: Option<usize>,
    detail: Vec<Noise>,
}

impl<'a> Globe<'a> {
    /// `None` unless the grid is a planet.
    pub fn new(map: &'a HeightMap, grid: &Grid, level: u8) -> Option<Self> {
        let (radius, samples) = (grid.radius()?, &*map.samples);
        let (first, step) = match map.georeference {
            Some(Georeference::Degrees { first, step }) => (first, step),
            _ => {
                let step = [360.0 / samples.width as f64, 180.0 / samples.height as f64];
                (LatLon::new(90.0 - step[1] / 2.0, step[0] / 2.0 - 180.0), step)
            }
        };
        let shear = [map.skew[0] / step[0], map.skew[1] / step[1]];
        let period = Some((360.0 / step[0]).round() as usize)
            .filter(|period| (1..=samples.width).contains(period) && shear == [0.0; 2]);
        let detail = Noise::new(map.seed, 0, step[1].min(90.0).to_radians() * radius / 2.0);
        let finest = FINEST * grid.voxel_size() * f64::from(1 << level);
        Some(Self {
            samples,
            radius,
            first,
            step,
            shear,
            period,
            detail: detail.octaves(finest).collect(),
        })
    }

    /// Where a place is among the samples.
    fn locate(&self, place: LatLon) -> [f64; 2] {
        // The break in longitude is put as far from the map as it can be.
        let slant = self.shear[0] * (self.samples.height - 1) as f64;
        let middle = self.step[0] * ((self.samples.width - 1) as f64 + slant) / 2.0;
        let east = (place.longitude - self.first.longitude - middle + 180.0).rem_euclid(360.0)
            - 180.0
            + middle;
        self.unshear([east / self.step[0], (self.first.latitude - place.latitude) / self.step[1]])
    }

    /// From steps to the east and south, to columns and rows.
    fn unshear(&self, [east, south]: [f64; 2]) -> [f64; 2] {
        let determinant = 1.0 - self.shear[0] * self.shear[1];
        [(east - self.shear[0] * south) / determinant, (south - self.shear[1] * east) / determinant]
    }

    /// How many columns and rows a box reaches from its middle, given that in steps to the east and south.
    fn reach(&self, [east, south]: [f64; 2]) -> [f64; 2] {
        let corners = [self.unshear([east, south]), self.unshear([east, -south])];
        [0, 1].map(|axis| corners[0][axis].abs().max(corners[1][axis].abs()))
    }

    /// Whether the map covers all, and whether it covers any, of the places this far to each side.
    fn covers(&self, [x, z]: [f64; 2], [across, down]: [f64; 2]) -> (bool, bool) {
        let outside = |place: f64, count: usize| {
            (place - (count - 1) as f64 / 2.0).abs() - count as f64 / 2.0 - 1e-6
        };
        let beside =
            if self.period.is_some() { f64::NEG_INFINITY } else { outside(x, self.samples.width) };
        let beyond = outside(z, self.samples.height);
        (beside <= -across && beyond <= -down, beside <= across && beyond <= down)
    }

    /// The slope between the samples, and the strength of the detail, which is 0 at each sample.
    fn smooth(&self, [x, z]: [f64; 2]) -> (f64, f64) {
        let (width, last_row) = (self.samples.width, self.samples.height - 1);
        let along =
            self.period.map_or(Between::clamped(x, width), |period| Between::wrapped(x, period));
        let between = [along, Between::clamped(z, last_row + 1)];
        let relief = |x: usize, z: usize| {
            let wrapped = |period| [(x + period - 1) % period, (x + 1) % period];
            let [west, east] =
                self.period.map_or([x.saturating_sub(1), (x + 1).min(width - 1)], wrapped);
            let around =
                [(west, z), (east, z), (x, z.saturating_sub(1)), (x, (z + 1).min(last_row))];
            around
                .iter()
                .map(|&near| {
                    f64::from(self.samples.get(near.0, near.1) - self.samples.get(x, z)).abs()
                })
                .fold(0.0, f64::max)
        };
        let [a, b] = between.map(|Between { share, .. }| 1.0 - 4.0 * share * (1.0 - share));
        let strength = Between::blend(between, relief) * (1.0 - a * b) * DETAIL;
        (Between::blend(between, |x, z| self.samples.get(x, z).into()), strength)
    }

    fn noise(&self, layers: impl Iterator<Item = Heights>) -> Heights {
        fractal(layers.take(self.detail.len()), 0.55)
    }

    /// Gives the height under one point of the planet's radius after another.
    pub fn into_heights(self) -> impl FnMut(DVec3) -> f64 + use<'a> {
        let mut cursor = Cursor::new(&self.detail);
        move |center| self.at(&mut cursor, center)
    }

    fn at(&self, cursor: &mut Cursor, center: DVec3) -> f64 {
        let place = self.locate(LatLon::of(center));
        if !self.covers(place, [0.0; 2]).0 {
            return 0.0;
        }
        let (height, strength) = self.smooth(place);
        height + strength * self.noise(cursor.ranges(center)).low
    }

    /// Bounds on the heights over a ball around a point of the planet's radius.
    pub fn over(&self, ball: Ball) -> Heights {
        let (middle, angle) =
            (LatLon::of(ball.center), 2.0 * libm::asin((ball.radius / self.radius / 2.0).min(1.0)));
        let farthest = middle.latitude.abs().to_radians() + angle;
        let sweep = if farthest < std::f64::consts::FRAC_PI_2 {
            (angle / libm::cos(farthest)).to_degrees()
        } else {
            180.0
        };
        let place = self.locate(middle);
        let reach =
            self.reach([sweep.min(180.0) / self.step[0], angle.to_degrees() / self.step[1]]);
        let (all, any) = self.covers(place, reach);
        if !any {
            return Heights::point(0.0);
        }
        // A sample's relief depends on its neighbours, so this looks one further.
        let ends = |axis: usize, count: usize| {
            let (low, high) = (place[axis] - reach[axis] - 1.0, place[axis] + reach[axis] + 1.0);
            (low, high, [Between::clamped(low, count).first, Between::clamped(high, count).second])
        };
        let ((west, east, columns), (.., rows)) =
            (ends(0, self.samples.width), ends(1, self.samples.height));
        let mut near = Heights::from(self.samples.range(columns, rows));
        if let Some(period) = self.period.filter(|&period| west < 0.0 || east > (period - 1) as f64)
        {
            let wrapped = [
                [Between::clamped(west + period as f64, period).first, period - 1],
                [0, Between::clamped(east - period as f64, period).second],
            ];
            near = wrapped
                .into_iter()
                .fold(near, |all, columns| all.hull(self.samples.range(columns, rows).into()));
        }
        // Over one sample, the slope changes by at most the spread and the strength by five times that.
        let ((height, strength), spread) = (self.smooth(place), near.high - near.low);
        let change = spread * (reach[0] + reach[1]);
        let slope =
            Heights { low: near.low.max(height - change), high: near.high.min(height + change) };
        let leeway = 5.0 * DETAIL * change;
        let heights = slope
            + self.noise(self.detail.iter().map(|layer| ball.read(layer)))
                * Heights {
                    low: (strength - leeway).max(0.0),
                    high: (strength + leeway).min(DETAIL * spread),
                };
        if all { heights } else { heights.hull(Heights::point(0.0)) }
    }
}
