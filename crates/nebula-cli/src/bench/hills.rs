//! The ground of the benchmark scenes. Its arithmetic is in f32 and fixed, so that figures compare
//! across releases and machines.

use nebula_voxel::{BrickCells, Cell, Grid, HeightMap, MaterialId, RegionBounds, Source};

/// Columns are at least 1 and at most this many cells high.
pub const HIGHEST: i32 = 62;

/// Wavelength and amplitude, in cells, around a height of 30.
const WAVES: [(f32, f32); 3] = [(96.0, 18.0), (32.0, 6.0), (9.0, 1.5)];

/// A square of rolling hills, of any size.
#[derive(Clone, Copy)]
pub struct Hills {
    /// Columns on a side.
    pub side: i32,
    pub seed: u32,
    /// The column that has the hills' own origin.
    pub start: i32,
}

impl Hills {
    /// The height of a column in cells; 0 outside the square.
    pub fn height(&self, x: i32, z: i32) -> i32 {
        if x.min(z) < 0 || x.max(z) >= self.side {
            return 0;
        }
        (self.exact_height(x as f32, z as f32) as i32).clamp(1, HIGHEST)
    }

    /// The same before it is rounded down, at any place. The middles of columns are at whole numbers.
    pub fn exact_height(&self, x: f32, z: f32) -> f32 {
        let [x, z] = [x, z].map(|column| column - self.start as f32);
        let add = |sum, ((length, amplitude), wave): ((f32, f32), u32)| {
            sum + amplitude * value_noise(x / length, z / length, self.seed.wrapping_add(wave))
        };
        WAVES.into_iter().zip(1..).fold(30.0, add)
    }

    /// Every column, in metres, as a height map file would give them.
    pub fn height_map(&self, voxel_size: f64) -> HeightMap {
        self.map_of(voxel_size, &|x, z| self.height(x, z) as f32)
    }

    /// The same with their exact heights.
    pub fn exact_height_map(&self, voxel_size: f64) -> HeightMap {
        self.map_of(voxel_size, &|x, z| self.exact_height(x as f32, z as f32))
    }

    fn map_of(&self, voxel_size: f64, height: &impl Fn(i32, i32) -> f32) -> HeightMap {
        let samples = (0..self.side).flat_map(|z| (0..self.side).map(move |x| height(x, z)));
        let map = HeightMap::new(self.side as usize, self.side as usize, samples.collect());
        map.and_then(|map| map.with_scale(voxel_size, 0.0)).expect("the hills are a valid map")
    }
}

/// For squares too large to hold as a height map.
impl Source for Hills {
    fn region(&self, _: &Grid) -> RegionBounds {
        RegionBounds::new([0; 3], [self.side, HIGHEST, self.side])
    }

    fn fill_brick(&self, _: &Grid, min: Cell, cells: &mut BrickCells) {
        for column in
            RegionBounds::new(min.0, (min.0 + BrickCells::SIDE).with_y(min.0.y + 1)).cells()
        {
            let top = self.height(column.0.x, column.0.z).min(min.0.y + BrickCells::SIDE);
            (min.0.y..top).for_each(|y| cells[Cell(column.0.with_y(y))] = MaterialId::ROCK);
        }
    }
}

fn value_noise(x: f32, z: f32, seed: u32) -> f32 {
    let at = |dx: i32, dz: i32| {
        let words = [(x.floor() as i32 + dx) as u32, (z.floor() as i32 + dz) as u32, seed];
        let primes = [0x9E37_79B1, 0x85EB_CA77, 0xC2B2_AE3D];
        let mixed = words
            .into_iter()
            .zip(primes)
            .fold(0, |all, (word, prime)| all ^ word.wrapping_mul(prime));
        let rounds = [(15, 0x2C1B_3C6D), (12, 0x297A_2D39), (15, 1)];
        let hash = rounds
            .into_iter()
            .fold(mixed, |hash: u32, (shift, odd)| (hash ^ hash >> shift).wrapping_mul(odd));
        hash as f32 / u32::MAX as f32 * 2.0 - 1.0
    };
    let ease = |from: f32, to: f32, place: f32| {
        let t = place - place.floor();
        from + (to - from) * (t * t * (3.0 - 2.0 * t))
    };
    ease(ease(at(0, 0), at(1, 0), x), ease(at(0, 1), at(1, 1), x), z)
}
