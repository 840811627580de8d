//! A small box of solid cells, copied into rows of bits so that 64 cells are tested at once.

use crate::brick::{self, Mask};
use crate::content::Content;
use crate::{BrickCells, Cell, Face, MaterialId, RegionBounds};
use arrayvec::ArrayVec;
use glam::IVec3;

/// Cells that can be read in bulk.
pub(crate) trait Voxels {
    fn content(&self, region: &RegionBounds) -> Content;

    /// Lends the solid cells of the brick at `place`.
    fn with_solid<T>(&self, place: &RegionBounds, read: impl FnOnce(&Mask) -> T) -> T;

    fn material(&self, cell: Cell) -> MaterialId;
}

/// The most cells that a window has on a side.
pub(crate) const MAX_SIDE: i32 = 48;

type Rows = ArrayVec<u64, { (MAX_SIDE * MAX_SIDE) as usize }>;

static ZEROS: [u64; (MAX_SIDE * MAX_SIDE) as usize] = [0; _];

/// The bits from `start` up to `end`, which is greater.
#[inline]
fn run(start: u32, end: u32) -> u64 {
    (u64::MAX >> (64 - (end - start))) << start
}

#[derive(Default)]
pub(crate) struct Window {
    region: RegionBounds,
    /// A row along X for each Z, then for each Y.
    rows: Rows,
}

impl Window {
    /// Reads `region`, which is not empty and at most [`MAX_SIDE`] on a side.
    pub fn load(&mut self, voxels: &impl Voxels, region: &RegionBounds) {
        let size = region.size();
        self.region = *region;
        self.rows.clear();
        _ = self.rows.try_extend_from_slice(&ZEROS[..(size.y * size.z) as usize]);
        let (first, last) = (region.min.0 >> brick::LEVEL, (region.max.0 - 1) >> brick::LEVEL);
        for y in first.y..last.y + 1 {
            for z in first.z..last.z + 1 {
                for x in first.x..last.x + 1 {
                    let place = RegionBounds::octant(
                        Cell(IVec3::new(x, y, z) << brick::LEVEL),
                        brick::LEVEL,
                    );
                    voxels.with_solid(&place, |mask| {
                        if !std::ptr::eq(mask, Mask::EMPTY) {
                            let min = place.min.0.max(region.min.0);
                            let max = place.max.0.min(region.max.0);
                            self.copy(mask, &RegionBounds::new(min, max));
                        }
                    });
                }
            }
        }
    }

    fn copy(&mut self, mask: &Mask, part: &RegionBounds) {
        let (from, to) = (part.min.0 & (BrickCells::SIDE - 1), part.min.0 - self.region.min.0);
        let (size, wanted) = (part.size(), run(0, part.size().x as u32));
        for y in 0..size.y {
            let start = self.index(to.y + y, to.z);
            let rows = self.rows[start..][..size.z as usize].iter_mut();
            for (row, &bits) in rows.zip(&mask.layer(from.y + y)[from.z as usize..]) {
                *row |= (u64::from(bits) >> from.x & wanted) << to.x;
            }
        }
    }

    #[inline]
    fn index(&self, y: i32, z: i32) -> usize {
        (y * self.region.size().z + z) as usize
    }

    /// Whether a cell of its region is set.
    #[inline]
    pub fn get(&self, cell: Cell) -> bool {
        let offset = cell.0 - self.region.min.0;
        self.rows[self.index(offset.y, offset.z)] >> offset.x & 1 == 1
    }

    /// Clears the cells that are set in a window on the same region.
    pub fn subtract(&mut self, other: &Self) {
        self.rows.iter_mut().zip(&other.rows).for_each(|(row, cleared)| *row &= !cleared);
    }

    /// The set cells.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        let depth = self.region.size().z;
        let rows = self.rows.iter().zip(0..);
        rows.flat_map(move |(&bits, row)| self.cells_in_row(bits, row / depth, row % depth))
    }

    #[inline]
    fn cells_in_row(&self, mut bits: u64, y: i32, z: i32) -> impl Iterator<Item = Cell> {
        std::iter::from_fn(move || {
            let x = (bits != 0).then(|| bits.trailing_zeros())?;
            bits &= bits - 1;
            Some(self.region.min + IVec3::new(x as i32, y, z))
        })
    }

    /// Swaps solid and open.
    pub fn invert(&mut self) {
        let all = run(0, self.region.size().x as u32);
        self.rows.iter_mut().for_each(|row| *row ^= all);
    }

    /// The set cells, the outermost layer left out, whose neighbour beyond `face` is not set.
    pub fn exposed(&self, face: Face) -> impl Iterator<Item = Cell> {
        let (size, step) = (self.region.size(), face.step());
        let inner = run(1, size.x as u32 - 1);
        let rows = (1..size.y - 1).flat_map(move |y| (1..size.z - 1).map(move |z| (y, z)));
        rows.flat_map(move |(y, z)| {
            let beyond = self.rows[self.index(y + step.y, z + step.z)] << 1 >> (1 + step.x);
            self.cells_in_row(self.rows[self.index(y, z)] & inner & !beyond, y, z)
        })
    }

    /// Covers the set cells with boxes, each grown until no side can move. They overlap, so that
    /// a level floor or a flush wall is one box and has no seam.
    pub fn cover(&self, mut emit: impl FnMut(RegionBounds)) {
        let Some(last) = self.rows.iter().rposition(|&row| row != 0) else { return };
        let size = self.region.size();
        let (layers, depth) = (last / size.z as usize + 1, size.z as usize);
        let mut uncovered = Rows::new();
        _ = uncovered.try_extend_from_slice(&self.rows[..layers * depth]);
        // Seeds are taken from the top and spread sideways first, which suits ground.
        for y in (0..layers).rev() {
            let layer = &self.rows[y * depth..][..depth];
            for z in 0..depth {
                while uncovered[y * depth + z] != 0 {
                    let x = uncovered[y * depth + z].trailing_zeros();
                    let x0 = x + 1 - (layer[z] << (63 - x)).leading_ones();
                    let x1 = x + (layer[z] >> x).trailing_ones();
                    let bits = run(x0, x1);
                    let (z0, z1) = spread(z, depth, |z| layer[z] & bits == bits);
                    let (y0, y1) = spread(y, layers, |y| {
                        let rows = &self.rows[y * depth..][z0..z1];
                        rows.iter().fold(bits, |all, row| all & row) == bits
                    });
                    for y in y0..=y {
                        uncovered[y * depth..][z0..z1].iter_mut().for_each(|row| *row &= !bits);
                    }
                    let (min, max) = ([x0 as usize, y0, z0], [x1 as usize, y1, z1]);
                    let found = RegionBounds::new(min.map(|v| v as i32), max.map(|v| v as i32));
                    emit(found.translated(self.region.min.0));
                }
            }
        }
    }
}

/// The widest range below `len` around `seed` in which `holds` is true.
#[inline]
fn spread(seed: usize, len: usize, holds: impl Fn(usize) -> bool) -> (usize, usize) {
    let start = (0..seed).rfind(|&i| !holds(i)).map_or(0, |i| i + 1);
    (start, (seed + 1..len).find(|&i| !holds(i)).unwrap_or(len))
}
