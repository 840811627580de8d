//! A raster of heights that can bound any rectangle of itself at once.

use crate::Error;

#[derive(Debug)]
pub(super) struct Samples {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f32>,
    /// Level `n` holds the least and greatest value of each square 2^(n + 1) on a side.
    ranges: Vec<Vec<(f32, f32)>>,
}

/// A place between two columns or two rows of samples.
#[derive(Clone, Copy)]
pub(super) struct Between {
    pub first: usize,
    pub second: usize,
    /// How far it is from the first to the second.
    pub share: f64,
}

impl Between {
    /// Past the ends, the nearest sample holds.
    #[inline]
    pub fn clamped(place: f64, count: usize) -> Self {
        let place = place.clamp(0.0, (count - 1) as f64);
        let (first, share) = (place as usize, place - (place as usize) as f64);
        Self { first, second: first + usize::from(share > 0.0), share }
    }

    /// After `period` samples the first comes again.
    pub fn wrapped(place: f64, period: usize) -> Self {
        let Self { first, second, share } =
            Self::clamped(place.rem_euclid(period as f64), period + 1);
        Self { first: first % period, second: second % period, share }
    }

    /// Blends the values at the four samples around a place.
    #[inline]
    pub fn blend([x, z]: [Self; 2], value: impl Fn(usize, usize) -> f64) -> f64 {
        let mix = |a: f64, b: f64, share: f64| a + (b - a) * share;
        let row = |z| mix(value(x.first, z), value(x.second, z), x.share);
        mix(row(z.first), row(z.second), z.share)
    }
}

fn hull(a: (f32, f32), b: (f32, f32)) -> (f32, f32) {
    (a.0.min(b.0), a.1.max(b.1))
}

impl Samples {
    pub fn new(width: usize, height: usize, mut values: Vec<f32>) -> Result<Self, Error> {
        if values.is_empty() || width.checked_mul(height) != Some(values.len()) {
            return Err(Error::HeightMapSize { width, height, samples: values.len() });
        }
        fill_voids(width, &mut values)?;
        let mut samples = Self { width, height, values, ranges: Vec::new() };
        while width.max(height) > 1 << samples.ranges.len() {
            let level = samples.ranges.len();
            let (columns, rows) = (width.div_ceil(1 << level), height.div_ceil(1 << level));
            let squares =
                (0..rows).step_by(2).flat_map(|z| (0..columns).step_by(2).map(move |x| (x, z)));
            let ranges = squares.map(|(x, z)| {
                samples.range_at(level, [x, (x + 1).min(columns - 1)], [z, (z + 1).min(rows - 1)])
            });
            samples.ranges.push(ranges.collect());
        }
        Ok(samples)
    }

    #[inline]
    pub fn get(&self, x: usize, z: usize) -> f32 {
        self.values[z * self.width + x]
    }

    /// Bounds on the samples from the first to the last given column and row.
    pub fn range(&self, x: [usize; 2], z: [usize; 2]) -> (f32, f32) {
        let is_fine =
            |level: &usize| [x, z].iter().all(|ends| (ends[1] >> level) - (ends[0] >> level) <= 1);
        let level = (0..self.ranges.len()).find(is_fine).unwrap_or(self.ranges.len());
        self.range_at(level, x.map(|x| x >> level), z.map(|z| z >> level))
    }

    /// The range over two columns and two rows of the squares of side 2^`level`.
    fn range_at(&self, level: usize, [x0, x1]: [usize; 2], [z0, z1]: [usize; 2]) -> (f32, f32) {
        let square = |x, z| match level.checked_sub(1) {
            None => (self.get(x, z), self.get(x, z)),
            Some(index) => self.ranges[index][z * self.width.div_ceil(1 << level) + x],
        };
        hull(hull(square(x0, z0), square(x1, z0)), hull(square(x0, z1), square(x1, z1)))
    }
}

/// Fills each hole from its rim inward, a sample being the mean of its known neighbours.
fn fill_voids(width: usize, values: &mut [f32]) -> Result<(), Error> {
    let len = values.len();
    let neighbours = |at: usize| {
        let (left, right) = (!at.is_multiple_of(width), !(at + 1).is_multiple_of(width));
        let beside = [left.then(|| at - 1), right.then_some(at + 1)];
        let across = [at.checked_sub(width), (at + width < len).then_some(at + width)];
        beside.into_iter().chain(across).flatten()
    };
    let mut rim = Vec::from_iter((0..len).filter(|&at| !values[at].is_finite()));
    if rim.len() == len {
        return Err(Error::HeightMapVoid);
    }
    while !rim.is_empty() {
        let mean = |&at: &usize| {
            let known = neighbours(at).map(|near| values[near]).filter(|value| value.is_finite());
            let (sum, count) =
                known.fold((0.0, 0), |(sum, n), value| (sum + f64::from(value), n + 1));
            (count > 0).then(|| (at, (sum / f64::from(count)) as f32))
        };
        let filled = Vec::from_iter(rim.iter().filter_map(mean));
        filled.iter().for_each(|&(at, value)| values[at] = value);
        rim = filled.iter().flat_map(|&(at, _)| neighbours(at)).collect();
        rim.retain(|&at| !values[at].is_finite());
        rim.sort_unstable();
        rim.dedup();
    }
    Ok(())
}
