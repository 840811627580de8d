//! Ground from a raster of heights.

mod samples;

use crate::error::{Error, require_positive};
use crate::{BrickCells, Cell, Grid, GridPoint, MaterialId, RegionBounds, Source, Survey};
use glam::DVec3;
use samples::Samples;
use std::sync::Arc;

/// Columns of rock, with X along a row of samples and Z down the rows.
///
/// Each column is solid up to the whole cell nearest its height, from cell 0 or from just under
/// the lowest sample. Beside and below there is air. Clones share the samples.
#[derive(Clone, Debug)]
pub struct HeightMap {
    samples: Arc<Samples>,
    scale: f64,
    offset: f64,
    /// Metres between samples. `None` gives one column a sample.
    spacing: Option<f64>,
}

impl HeightMap {
    /// A map of `height` rows of `width` samples, in metres. Samples that are not finite are
    /// voids, and are filled from their neighbours.
    ///
    /// # Errors
    /// If the count of samples is wrong, or all are voids.
    pub fn new(width: usize, height: usize, samples: Vec<f32>) -> Result<Self, Error> {
        let samples = Arc::new(Samples::new(width, height, samples)?);
        Ok(Self { samples, scale: 1.0, offset: 0.0, spacing: None })
    }

    /// Makes the height in metres `sample * scale + offset`.
    ///
    /// # Errors
    /// If either is not finite.
    pub fn with_scale(self, scale: f64, offset: f64) -> Result<Self, Error> {
        Error::unless(scale.is_finite(), "height_scale", "finite", scale)?;
        Error::unless(offset.is_finite(), "height_offset", "finite", offset)?;
        Ok(Self { scale, offset, ..self })
    }

    /// Puts the samples `metres` apart, with straight slopes between them.
    ///
    /// # Errors
    /// If `metres` is not positive and finite.
    pub fn with_sample_spacing(self, metres: f64) -> Result<Self, Error> {
        require_positive("sample_spacing", metres)?;
        Ok(Self { spacing: Some(metres), ..self })
    }

    /// Samples in a row.
    pub fn width(&self) -> usize {
        self.samples.width
    }

    /// Rows of samples.
    pub fn height(&self) -> usize {
        self.samples.height
    }

    /// The least and the greatest sample, before any scale.
    pub fn range(&self) -> (f32, f32) {
        self.samples.range([0, self.width() - 1], [0, self.height() - 1])
    }

    fn columns_per_sample(&self, grid: &Grid) -> f64 {
        self.spacing.map_or(1.0, |metres| metres / grid.voxel_size())
    }

    /// The samples on each side of a column's middle, and how far it is from the first to the second.
    #[inline]
    fn between(&self, grid: &Grid, column: i32, count: usize) -> (usize, usize, f64) {
        let place = (f64::from(column) + 0.5) / self.columns_per_sample(grid) - 0.5;
        let place = place.clamp(0.0, (count - 1) as f64);
        let share = place - (place as usize) as f64;
        (place as usize, place as usize + usize::from(share > 0.0), share)
    }

    /// The first cell above ground that has this sample.
    #[inline]
    fn top(&self, grid: &Grid, sample: f64) -> i32 {
        let cells = (sample * self.scale + self.offset) / grid.voxel_size();
        GridPoint(DVec3::splat(cells + 0.5)).cell().0.y
    }

    /// The lowest and highest top for a range of samples.
    fn tops(&self, grid: &Grid, (least, most): (f32, f32)) -> (i32, i32) {
        let (a, b) = (self.top(grid, least.into()), self.top(grid, most.into()));
        (a.min(b), a.max(b))
    }
}

impl Source for HeightMap {
    fn region(&self, grid: &Grid) -> RegionBounds {
        let (lowest, highest) = self.tops(grid, self.range());
        let columns = |count: usize| (count as f64 * self.columns_per_sample(grid)).round() as i32;
        let max = [columns(self.width()).max(1), highest, columns(self.height()).max(1)];
        RegionBounds::new([0, (lowest - 1).min(0), 0], max)
    }

    fn fill_brick(&self, grid: &Grid, min: Cell, cells: &mut BrickCells) {
        self.sample(grid, min, 0, cells);
    }

    fn survey(&self, grid: &Grid, region: &RegionBounds) -> Survey<'_> {
        let (min, max) = (region.min.0, region.max.0 - 1);
        let ends = |first, last, count| {
            [self.between(grid, first, count).0, self.between(grid, last, count).1]
        };
        let (x, z) = (ends(min.x, max.x, self.width()), ends(min.z, max.z, self.height()));
        match self.tops(grid, self.samples.range(x, z)) {
            (lowest, _) if max.y < lowest => Survey::Uniform(MaterialId::ROCK),
            (_, highest) if min.y >= highest => Survey::Uniform(MaterialId::AIR),
            _ => Survey::Unknown,
        }
    }

    fn sample(&self, grid: &Grid, min: Cell, level: u8, cells: &mut BrickCells) {
        let middle = |start: i32, offset: i32| start + (offset << level) + (1 << level >> 1);
        let across: [_; BrickCells::SIDE as usize] =
            std::array::from_fn(|x| self.between(grid, middle(min.0.x, x as i32), self.width()));
        for z in 0..BrickCells::SIDE {
            let (z0, z1, down) = self.between(grid, middle(min.0.z, z), self.height());
            let tops = across.map(|(x0, x1, along)| {
                let blend = |a: f64, b: f64, share: f64| a + (b - a) * share;
                let at = |x, z| f64::from(self.samples.get(x, z));
                let row = |z| blend(at(x0, z), at(x1, z), along);
                self.top(grid, blend(row(z0), row(z1), down))
            });
            for y in 0..BrickCells::SIDE {
                for (cell, top) in cells.row_mut(y, z).iter_mut().zip(tops) {
                    *cell = MaterialId(u16::from(middle(min.0.y, y) < top));
                }
            }
        }
    }
}
