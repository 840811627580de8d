//! A height map laid on a flat grid. Heights are in the units of its samples.

use super::samples::{Between, Samples};
use super::{HeightMap, Heights};
use crate::{Grid, GridPoint, RegionBounds};

pub(super) struct Plane<'a> {
    samples: &'a Samples,
    /// Along X and Z.
    columns_per_sample: [f64; 2],
}

impl<'a> Plane<'a> {
    pub fn new(map: &'a HeightMap, grid: &Grid) -> Self {
        Self {
            samples: &map.samples,
            columns_per_sample: map
                .spacing
                .map_or([1.0; 2], |spacing| spacing.map(|metres| metres / grid.voxel_size())),
        }
    }

    /// How many there are along X and Z.
    pub fn columns(&self) -> [i32; 2] {
        let count = |samples: usize, axis: usize| {
            (samples as f64 * self.columns_per_sample[axis]).round().clamp(1.0, 1e8) as i32
        };
        [count(self.samples.width, 0), count(self.samples.height, 1)]
    }

    #[inline]
    fn between(&self, column: GridPoint) -> [Between; 2] {
        let place = |column: f64, axis: usize| column / self.columns_per_sample[axis] - 0.5;
        [
            Between::clamped(place(column.0.x, 0), self.samples.width),
            Between::clamped(place(column.0.z, 1), self.samples.height),
        ]
    }

    #[inline]
    pub fn at(&self, column: GridPoint) -> f64 {
        Between::blend(self.between(column), |x, z| self.samples.get(x, z).into())
    }

    pub fn over(&self, columns: &RegionBounds) -> Heights {
        let ([x0, z0], [x1, z1]) =
            (self.between(columns.min.center()), self.between(columns.clamp(columns.max).center()));
        self.samples.range([x0.first, x1.second], [z0.first, z1.second]).into()
    }
}
