//! Ground from a raster of heights.

mod densities;
mod globe;
mod plane;
mod samples;

use super::noise::Range as Heights;
use crate::error::{Error, require_positive};
use crate::{
    BrickCells, BrickDensities, Cell, Grid, GridPoint, LatLon, MaterialId, Recipe, RegionBounds,
    Source, Survey,
};
use glam::DVec3;
use globe::Globe;
use plane::Plane;
use samples::Samples;
use std::ops::Range;
use std::sync::Arc;

/// Columns of rock, each solid up to the whole cell nearest its height. Clones share the samples.
///
/// On a flat grid, X runs along a row of samples and Z down the rows. Columns start at cell 0 or
/// just under the lowest sample, with air beside and below.
///
/// On a planet the map is equirectangular, with north at the top. Between samples it gets seeded
/// detail, in proportion to how much the samples nearby differ.
#[derive(Clone, Debug)]
pub struct HeightMap {
    samples: Arc<Samples>,
    scale: f64,
    offset: f64,
    /// Metres between samples on a flat grid, along X and Z. `None` gives one column a sample.
    spacing: Option<[f64; 2]>,
    georeference: Option<Georeference>,
    /// Degrees to the east from one row to the next, and to the south from one column to the next.
    skew: [f64; 2],
    is_regional: bool,
    seed: u64,
    version: u32,
}

/// Where on a planet a height map's samples were taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Georeference {
    /// At even steps of latitude and longitude. What they leave out has the height of a sample of 0.
    Degrees {
        /// The first sample.
        first: LatLon,
        /// To the east along a row, and to the south down the rows.
        step: [f64; 2],
    },
    /// On some map projection, which suits only a flat grid.
    Projected {
        /// Between samples, along a row and down the rows, in metres.
        step: [f64; 2],
    },
}

impl HeightMap {
    /// A map of `height` rows of `width` samples, in metres. Samples that are not finite are
    /// voids, and are filled from their neighbours.
    ///
    /// # Errors
    /// If the count of samples is wrong, or all are voids.
    pub fn new(width: usize, height: usize, samples: Vec<f32>) -> Result<Self, Error> {
        let samples = Arc::new(Samples::new(width, height, samples)?);
        Ok(Self {
            samples,
            scale: 1.0,
            offset: 0.0,
            spacing: None,
            georeference: None,
            skew: [0.0; 2],
            is_regional: false,
            seed: 0,
            version: super::Seeded::VERSION,
        })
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

    /// On a flat grid, puts the samples `metres` apart, with straight slopes between them.
    ///
    /// # Errors
    /// If `metres` is not positive and finite.
    pub fn with_sample_spacing(self, metres: f64) -> Result<Self, Error> {
        self.with_spacing([metres; 2])
    }

    /// As [`Self::with_sample_spacing`], with one distance along a row and another down the rows.
    ///
    /// # Errors
    /// If either is not positive and finite.
    pub fn with_spacing(self, metres: [f64; 2]) -> Result<Self, Error> {
        for distance in metres {
            require_positive("sample_spacing", distance)?;
        }
        Ok(Self { spacing: Some(metres), ..self })
    }

    /// Says where the samples were taken. Without this they cover a whole planet, from 180° west.
    ///
    /// # Errors
    /// If a step is not positive and finite, or the first sample is not on the globe.
    pub fn with_georeference(self, georeference: Georeference) -> Result<Self, Error> {
        let (Georeference::Degrees { step, .. } | Georeference::Projected { step }) = georeference;
        step.into_iter().try_for_each(|step| require_positive("the step between samples", step))?;
        if let Georeference::Degrees { first, .. } = georeference {
            first.check()?;
        }
        Ok(Self { georeference: Some(georeference), skew: [0.0; 2], ..self })
    }

    /// Turns a map that is placed in [degrees](Georeference::Degrees). Each row starts `skew[0]`
    /// degrees east of the one before, and each column `skew[1]` degrees south.
    ///
    /// # Errors
    /// If the map is not placed in degrees, or the skew would fold it over.
    pub fn with_skew(self, skew: [f64; 2]) -> Result<Self, Error> {
        let is_valid = match self.georeference {
            Some(Georeference::Degrees { step, .. }) => {
                let twist = skew[0] * skew[1];
                twist.is_finite() && twist < step[0] * step[1]
            }
            _ => false,
        };
        let expected = "less than the steps of a map that is placed in degrees";
        Error::unless(is_valid, "the skew", expected, format_args!("{skew:?}"))?;
        Ok(Self { skew, ..self })
    }

    /// Marks it as a tile or another part of a planet, which [fits](Self::check_fits) a planet only
    /// once it is placed in degrees.
    pub fn regional(self) -> Self {
        Self { is_regional: true, ..self }
    }

    /// Checks that a terrain on this grid would hold all of the map, in its right place.
    ///
    /// # Errors
    /// If the grid is a planet and the map is a region with no latitude and longitude, or the grid
    /// is flat and narrower than the map.
    pub fn check_fits(&self, grid: &Grid) -> Result<(), Error> {
        if grid.is_planet() {
            let found = match self.georeference {
                Some(Georeference::Projected { .. }) => "on a map projection",
                None if self.is_regional => "a tile or a region whose place is unknown",
                _ => return Ok(()),
            };
            let expected = "placed by latitude and longitude";
            return Error::unless(false, "a height map on a planet", expected, found);
        }
        let [x, z] = Plane::new(self, grid).columns();
        let fits = grid.contains(Cell::new(x - 1, 0, z - 1));
        let found = format_args!("{x} × {z}");
        Error::unless(fits, "a height map on a flat world", "at most 2^24 voxels wide", found)
    }

    /// Picks other detail between the samples on a planet.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// As [`Seeded::with_version`](super::Seeded::with_version), for that detail.
    ///
    /// # Errors
    /// If this release has no such version.
    pub fn with_version(self, version: u32) -> Result<Self, Error> {
        super::Seeded::check_version(version)?;
        Ok(Self { version, ..self })
    }

    /// The version of the generator that gives its detail.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Samples in a row.
    pub fn width(&self) -> usize {
        self.samples.width
    }

    /// Rows of samples.
    pub fn height(&self) -> usize {
        self.samples.height
    }

    /// Row by row, with the voids filled and before any scale.
    pub fn samples(&self) -> &[f32] {
        &self.samples.values
    }

    /// As given to [`Self::with_scale`].
    pub fn scale(&self) -> (f64, f64) {
        (self.scale, self.offset)
    }

    /// The [spacing](Self::spacing), if it is the same both ways.
    pub fn sample_spacing(&self) -> Option<f64> {
        let [along, down] = self.spacing?;
        (along == down).then_some(along)
    }

    /// Metres between samples on a flat grid, along a row and down the rows. `None` gives one column
    /// a sample.
    pub fn spacing(&self) -> Option<[f64; 2]> {
        self.spacing
    }

    /// As given to [`Self::with_skew`].
    pub fn skew(&self) -> [f64; 2] {
        self.skew
    }

    /// As given to [`Self::with_seed`].
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The least and the greatest sample, before any scale.
    pub fn range(&self) -> (f32, f32) {
        self.samples.range([0, self.width() - 1], [0, self.height() - 1])
    }

    /// Where the samples were taken, if that is known.
    pub fn georeference(&self) -> Option<Georeference> {
        self.georeference
    }

    /// The first cell above ground that has this sample.
    #[inline]
    fn top(&self, grid: &Grid, sample: f64) -> i32 {
        let cells = (sample * self.scale + self.offset) / grid.voxel_size();
        GridPoint(DVec3::splat(cells + 0.5)).cell().0.y
    }

    /// The lowest and highest top for a range of samples.
    fn tops(&self, grid: &Grid, Heights { low, high }: Heights) -> (i32, i32) {
        let (a, b) = (self.top(grid, low), self.top(grid, high));
        (a.min(b), a.max(b))
    }

    /// Gives the sample under one place after another.
    fn samples_on<'a>(&'a self, grid: &'a Grid, level: u8) -> impl FnMut(&crate::Vertical) -> f64 {
        let (mut globe, plane) =
            (Globe::new(self, grid, level).map(Globe::into_heights), Plane::new(self, grid));
        move |site| globe.as_mut().map_or_else(|| plane.at(site.place), |globe| globe(site.foot.0))
    }

    fn tops_over(&self, grid: &Grid, columns: &RegionBounds) -> (i32, i32) {
        match Globe::new(self, grid, 0) {
            Some(globe) => self.tops(grid, globe.over(super::ball_around(grid, columns))),
            None => self.tops(grid, Plane::new(self, grid).over(columns)),
        }
    }
}

impl Source for HeightMap {
    fn recipe(&self) -> Option<Recipe> {
        Some(Recipe::Heights(self.clone()))
    }

    fn region(&self, grid: &Grid) -> RegionBounds {
        if grid.is_planet() {
            return RegionBounds::EVERYWHERE;
        }
        let ((lowest, highest), [x, z]) =
            (self.tops(grid, self.range().into()), Plane::new(self, grid).columns());
        RegionBounds::new([0, (lowest - 1).min(0), 0], [x, highest, z])
    }

    fn fill_brick(&self, grid: &Grid, min: Cell, cells: &mut BrickCells) {
        self.sample(grid, min, 0, cells);
    }

    fn survey(&self, grid: &Grid, region: &RegionBounds) -> Survey<'_> {
        match self.tops_over(grid, region) {
            (lowest, _) if region.max.0.y <= lowest => Survey::Uniform(MaterialId::ROCK),
            (_, highest) if region.min.0.y >= highest => Survey::Uniform(MaterialId::AIR),
            _ => Survey::Unknown,
        }
    }

    fn surface_layers(&self, grid: &Grid, columns: &RegionBounds) -> Range<i32> {
        let (lowest, highest) = self.tops_over(grid, columns);
        lowest - 1..highest
    }

    fn relief<'a>(&'a self, grid: &'a Grid, level: u8) -> Option<super::Relief<'a>> {
        let mut samples = self.samples_on(grid, level);
        Some(Box::new(move |site| {
            let sample = samples(site);
            super::Column {
                ground: (sample * self.scale + self.offset) / grid.voxel_size(),
                cover: MaterialId::ROCK,
                sea: None,
            }
        }))
    }

    fn sample_smooth(
        &self,
        grid: &Grid,
        min: Cell,
        level: u8,
        cells: &mut BrickCells,
        densities: &mut BrickDensities,
    ) {
        densities::fill(self, grid, min, level, cells, densities);
    }

    fn sample(&self, grid: &Grid, min: Cell, level: u8, cells: &mut BrickCells) {
        const SIDE: usize = BrickCells::SIDE as usize;
        let middle = |axis: usize, offset: i32| min.0[axis] + BrickCells::middle(offset, level);
        let [xs, zs] = [0, 2].map(|axis| {
            std::array::from_fn::<_, SIDE, _>(|offset| f64::from(middle(axis, offset as i32)) + 0.5)
        });
        let (mut samples, mut tops) = (self.samples_on(grid, level), [[0; SIDE]; SIDE]);
        tops.as_flattened_mut()
            .iter_mut()
            .zip(grid.verticals(xs, zs))
            .for_each(|(top, site)| *top = self.top(grid, samples(&site)));
        for (tops, z) in tops.into_iter().zip(0..) {
            for y in 0..BrickCells::SIDE {
                for (cell, top) in cells.row_mut(y, z).iter_mut().zip(tops) {
                    *cell = MaterialId(u16::from(middle(1, y) < top));
                }
            }
        }
    }
}
