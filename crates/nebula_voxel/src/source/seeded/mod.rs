//! Terrain from a seed.

mod landscape;
mod lattice;

use super::noise::{Cursor, Noise, fractal};
use crate::{
    BrickCells, BrickDensities, Cell, Column, Error, Grid, Material, MaterialId, Materials, Recipe,
    RegionBounds, Relief, Source, Survey,
};
use glam::DVec3;
use landscape::Landscape;
use lattice::Lattice;
use std::ops::Range;

/// A flat world gets the landscape of a planet of this radius, so that its hills and ranges are
/// within a walk of each other.
const FLAT_RADIUS: f64 = 2500.0;

/// Caves are about six cells wide, so smooth ground shows them up to this level.
const LAST_SMOOTH_CAVE_LEVEL: u8 = 2;

/// Endless terrain with continents, ranges, hills, overhangs and caves, in layers of rock, soil,
/// grass, sand and snow.
#[derive(Clone, Debug, PartialEq)]
pub struct Seeded {
    seed: u64,
    version: u32,
}

impl Seeded {
    /// The latest version of the cells that seeds give, here and between the samples of a height map on a
    /// planet. Saved worlds keep the one that they began with, since their edits lie on top of those cells.
    pub const VERSION: u32 = 1;

    /// Under the grass.
    pub const SOIL: MaterialId = MaterialId(2);
    /// On gentle ground.
    pub const GRASS: MaterialId = MaterialId(3);
    /// On shores and sea beds.
    pub const SAND: MaterialId = MaterialId(4);
    /// On peaks.
    pub const SNOW: MaterialId = MaterialId(5);
    /// In patches among the grass.
    pub const HEATH: MaterialId = MaterialId(6);

    /// The terrain of this seed: the same on every platform.
    pub fn new(seed: u64) -> Self {
        Self { seed, version: Self::VERSION }
    }

    /// The cells that a [version](Self::VERSION) of the generator gives. Set it so that peers and replays keep
    /// their ground when a later release brings a new one. Saved worlds do that for you.
    ///
    /// # Errors
    /// If this release has no such version.
    pub fn with_version(self, version: u32) -> Result<Self, Error> {
        Self::check_version(version)?;
        Ok(Self { version, ..self })
    }

    pub(super) fn check_version(version: u32) -> Result<(), Error> {
        let is_known = (1..=Self::VERSION).contains(&version);
        Error::unless(is_known, "the generator's version", "one that this release has", version)
    }

    /// The version of the generator that it uses.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// The seed that it was made with.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    fn features(&self, grid: &Grid, level: u8) -> Features {
        self.features_every(grid, f64::from(lattice::STEP) * f64::from(1 << level))
    }

    /// For noise that is read every so many cells.
    fn features_every(&self, grid: &Grid, cells: f64) -> Features {
        let step = grid.voxel_size() * cells;
        let landscape = Landscape::new(self.seed, grid.radius().unwrap_or(FLAT_RADIUS), 2.0 * step);
        let patches = (
            Noise::new(self.seed, 8, 16.0 * landscape.relief),
            (landscape.relief / 120.0).max(2.0 * step),
        );
        // Crags and caves are sized for people, and grow only where cells are too large for that.
        let unit = grid.voxel_size().max(1.0);
        let noise = |layer, wavelength: f64| Noise::new(self.seed, layer, wavelength * unit);
        Features {
            crag_height: (16.0 * unit).min(0.3 * landscape.relief),
            cave_depth: 80.0 * unit,
            landscape,
            underground: [noise(5, 56.0), noise(6, 56.0), noise(3, 13.0)],
            crag_patches: noise(4, 160.0),

            patches,
            is_fine: step <= 8.0 * unit,
            weather: grid.radius().map(|radius| {
                (Noise::new(self.seed, 7, 0.5 * radius), (radius / 500.0).max(2.0 * step))
            }),
        }
    }
}

/// Everything that shapes the cells at one level of detail. Lengths are in metres.
struct Features {
    landscape: Landscape,
    /// Caves run where the first two are both near zero. The third moves the surface in three dimensions,
    /// which makes crags and overhangs.
    underground: [Noise; 3],
    crag_patches: Noise,
    crag_height: f64,

    cave_depth: f64,
    /// Whether cells are small enough to show crags and caves.
    is_fine: bool,
    /// On a planet: what bends the borders of climates, and its shortest wave.
    weather: Option<(Noise, f64)>,
    /// The same for the patches of heath, and the ragged edges of rock and snow.
    patches: (Noise, f64),
}

/// How strong the crags are, from 0 to 1, given the noise of their patches.
fn cragginess(patches: super::noise::Range) -> super::noise::Range {
    patches.ramp(0.1, 0.35)
}

impl Features {
    /// Gives the height of the ground at a point, in metres, what covers it, and its cragginess.
    fn ground(&self) -> impl FnMut(DVec3) -> (f64, MaterialId, f64) + use<> {
        let (landscape, mut layers) = (self.landscape.clone(), self.landscape.layers.clone());
        let mut add = |(noise, finest): (Noise, f64)| noise.add_octaves(finest, &mut layers);
        let (patches, weather) = (add(self.patches), self.weather.map(add));
        layers.push(self.crag_patches);
        let mut cursor = Cursor::new(&layers);
        move |point| {
            let values = &mut cursor.ranges(point);
            let (height, patch) =
                (landscape.height(values).low, fractal(values.take(patches), 0.8).low);
            let weather = weather.map(|count| fractal(values.take(count), 0.6).low + 0.03 * patch);
            let crags = values.next().map_or(0.0, |patches| cragginess(patches).low);
            (height, Self::cover(point, height, landscape.relief, patch, weather), crags)
        }
    }

    /// What covers ground that is `height` metres high at a point, given the noise there.
    #[inline]
    fn cover(
        point: DVec3,
        height: f64,
        relief: f64,
        patch: f64,
        weather: Option<f64>,
    ) -> MaterialId {
        let share = height / relief;
        let (cold, is_sandy) = weather.map_or((share, share < -0.5), |weather| {
            // Ice gathers toward the poles, and deserts a quarter of the way there.
            let poleward = point.y.abs() / point.length();
            let cold =
                share.max(0.0) + 1.1 * (poleward + 0.12 * weather - 0.45).max(0.0).powi(2) / 0.3;
            (cold, height < 1.5 || weather > 0.05 + 2.0 * (poleward - 0.38).abs().powi(2) * 2.5)
        });
        match cold + 0.06 * patch {
            0.62.. => Seeded::SNOW,
            0.46.. => MaterialId::ROCK,
            _ if is_sandy => Seeded::SAND,
            _ if patch + 1.2 * cold > 0.3 => Seeded::HEATH,
            _ => Seeded::GRASS,
        }
    }

    /// The material `depth` cells under a surface with this cover and slope.
    fn layer(cover: MaterialId, depth: f32, slope: f32) -> MaterialId {
        match cover {
            _ if depth > 4.0 || slope > 1.1 => MaterialId::ROCK,
            Seeded::GRASS | Seeded::HEATH if depth > 1.2 => Seeded::SOIL,
            _ => cover,
        }
    }
}

impl Source for Seeded {
    fn recipe(&self) -> Option<Recipe> {
        Some(Recipe::Seeded(self.clone()))
    }

    fn region(&self, _: &Grid) -> RegionBounds {
        RegionBounds::EVERYWHERE
    }

    fn fill_brick(&self, grid: &Grid, min: Cell, cells: &mut BrickCells) {
        self.sample(grid, min, 0, cells);
    }

    fn survey(&self, grid: &Grid, region: &RegionBounds) -> Survey<'_> {
        match self.surface_layers(grid, region) {
            layers if region.min.0.y >= layers.end => Survey::Uniform(MaterialId::AIR),
            layers if region.max.0.y <= layers.start => Survey::Uniform(MaterialId::ROCK),
            _ => Survey::Unknown,
        }
    }

    fn surface_layers(&self, grid: &Grid, columns: &RegionBounds) -> Range<i32> {
        let features = self.features(grid, 0);
        // Cells take their values from the lattice points around them.
        let whole = !(lattice::STEP - 1);
        let columns = RegionBounds::new(columns.min.0 & whole, (columns.max.0 + !whole) & whole);
        let ball = super::ball_around(grid, &columns);
        let ground = features
            .landscape
            .height(&mut features.landscape.layers.iter().map(|layer| ball.read(layer)));
        let crags = cragginess(ball.read(&features.crag_patches)).high * features.crag_height;
        let layer = |metres: f64| (metres / grid.voxel_size()).ceil() as i32;
        layer(ground.low - crags - features.cave_depth) - 1..layer(ground.high + crags)
    }

    fn sample(&self, grid: &Grid, min: Cell, level: u8, cells: &mut BrickCells) {
        Lattice::new(&self.features(grid, level), grid, min, level).fill(cells, None);
    }

    fn sample_smooth(
        &self,
        grid: &Grid,
        min: Cell,
        level: u8,
        cells: &mut BrickCells,
        densities: &mut BrickDensities,
    ) {
        let features = Features {
            is_fine: level <= LAST_SMOOTH_CAVE_LEVEL || self.features(grid, level).is_fine,
            ..self.features(grid, level)
        };
        Lattice::new(&features, grid, min, level).fill(cells, Some(densities));
    }

    fn relief<'a>(&'a self, grid: &'a Grid, level: u8) -> Option<Relief<'a>> {
        let features =
            self.features_every(grid, (1.5 * f64::from(1 << level)).max(lattice::STEP.into()));
        let mut ground = features.ground();
        Some(Box::new(move |site| {
            let (height, cover, _) = ground(grid.source_point_of(site));
            Column { ground: height / grid.voxel_size(), cover, sea: None }
        }))
    }

    fn materials(&self) -> Materials {
        let mut materials = Materials::default();
        for (id, name, color) in [
            (MaterialId::ROCK, "rock", [138, 132, 124]),
            (Self::SOIL, "soil", [124, 92, 62]),
            (Self::GRASS, "grass", [98, 140, 62]),
            (Self::HEATH, "heath", [62, 108, 56]),
            (Self::SAND, "sand", [208, 190, 138]),
            (Self::SNOW, "snow", [240, 243, 247]),
        ] {
            materials.set(id, Material::new(name, color)).expect("the values are valid");
        }
        materials
    }
}
