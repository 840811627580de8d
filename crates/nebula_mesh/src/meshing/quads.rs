//! Merges the faces of a block into rectangles, 32 cells at a time.

use nebula_voxel::{CellBlock, Face, MaterialId};

const SIDE: usize = CellBlock::SIDE as usize;

/// The bits of a padded row that are inside the block.
const INSIDE: u64 = (u32::MAX as u64) << 1;

type Rows = [[u64; SIDE + 2]; SIDE + 2];

/// A rectangle of faces of one material and one shading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quad {
    /// Its lowest cell in the block.
    pub min: [u8; 3],
    /// Cells along each axis: 1 along that of `face`.
    pub size: [u8; 3],
    /// Which side of them it is.
    pub face: Face,
    /// Two bits for each corner, in the order of [`Face::corners`]: how many of the three cells around
    /// it shade it.
    pub shade: u8,
    /// What they hold.
    pub material: MaterialId,
}

/// Finds the rectangles of a [`CellBlock`]. It holds scratch space, and the last result.
#[derive(Default)]
pub struct QuadMerger {
    /// By the axis of the face, then by rows and bits as [`axes`] gives them. All clear between calls.
    planes: Box<[[u32; SIDE]; SIDE]>,
    /// For each plane, a bit for each row that may have any set.
    used: [u32; SIDE],
    quads: Vec<Quad>,
}

/// The axes that the planes, rows and bits of a face's masks run along.
const fn axes(face: Face) -> [usize; 3] {
    [[0, 1, 2], [1, 2, 0], [2, 1, 0]][face.axis()]
}

/// For each face: the shade of its corners, given the 3 × 3 cells in front of it by rows and bits.
static SHADES: [[u8; 512]; 6] = {
    let mut shades = [[0; 512]; 6];
    let mut index = 0;
    while index < 6 * 512 * 4 {
        let (face, around, corner) = (Face::ALL[index / 2048], index / 4 % 512, index % 4);
        let ([_, rows, bits], place) = (axes(face), face.corners()[corner]);
        let (row, bit) = (2 * (place >> rows & 1), 2 * (place >> bits & 1));
        let (a, b, diagonal) =
            (around >> (3 * row + 1) & 1, around >> (3 + bit) & 1, around >> (3 * row + bit) & 1);
        shades[face as usize][around] |= ((a + b + (diagonal | a & b)) << (2 * corner)) as u8;
        index += 1;
    }
    shades
};

impl QuadMerger {
    /// The faces of solid cells toward open ones. None spans more than `widest` cells along X or Z.
    /// Without `is_shaded` they have no shade, and merge further.
    pub fn ground(&mut self, block: &CellBlock, widest: u32, is_shaded: bool) -> &[Quad] {
        let own = |y: usize, z: usize| block.solid[y][z];
        self.quads.clear();
        match is_shaded {
            true => self.exposed::<true>(block, own, &block.solid, widest),
            false => self.exposed::<false>(block, own, &block.solid, widest),
        }
        &self.quads
    }

    /// The same for the faces of cells that are not solid toward air.
    pub fn water(&mut self, block: &CellBlock, widest: u32) -> &[Quad] {
        self.quads.clear();
        if block.filled != block.solid {
            self.exposed::<false>(
                block,
                |y, z| block.filled[y][z] & !(block.solid[y][z] | block.smooth[y][z]),
                &block.filled,
                widest,
            );
        }
        &self.quads
    }

    /// The same for the faces on the block's four sides that the solid beyond them hides.
    pub fn walls(&mut self, block: &CellBlock, widest: u32) -> &[Quad] {
        self.quads.clear();
        for (y, rows) in block.solid[1..=SIDE].iter().enumerate() {
            for (plane, [own, beyond]) in [(0, [1, 0]), (SIDE - 1, [SIDE, SIDE + 1])] {
                self.set(plane, y, ((rows[own] & rows[beyond]) >> 1) as u32);
            }
        }
        self.merge_sides(block, 2, widest);
        for (y, rows) in block.solid[1..=SIDE].iter().enumerate() {
            for (plane, shift) in [(0, 0), (SIDE - 1, SIDE)] {
                self.set(
                    plane,
                    y,
                    (0..SIDE)
                        .fold(0, |bits, z| bits | u32::from(rows[z + 1] >> shift & 3 == 3) << z),
                );
            }
        }
        self.merge_sides(block, 0, widest);
        &self.quads
    }

    fn merge_sides(&mut self, block: &CellBlock, axis: usize, widest: u32) {
        let first = self.quads.len();
        match axis {
            0 => self.merge::<0, false>(block, widest),
            _ => self.merge::<4, false>(block, widest),
        }
        self.quads[first..]
            .iter_mut()
            .for_each(|quad| quad.face = Face::new(axis, quad.min[axis] > 0));
    }

    #[inline]
    fn set(&mut self, plane: usize, row: usize, bits: u32) {
        self.planes[plane][row] = bits;
        self.used[plane] |= u32::from(bits != 0) << row;
    }

    #[inline(always)]
    fn exposed<const SHADED: bool>(
        &mut self,
        block: &CellBlock,
        own: impl Fn(usize, usize) -> u64 + Copy,
        cover: &Rows,
        widest: u32,
    ) {
        // Layers of sky, and layers deep in rock, have no face of any kind.
        let is_covered = |y: usize| {
            cover[y].iter().fold(u64::MAX, |all, row| all & row) == (1 << (SIDE + 2)) - 1
        };
        let has_any = |y: usize| (1..=SIDE).fold(0, |any, z| any | own(y, z)) & INSIDE != 0;
        let covered = (0..SIDE + 2).fold(0u64, |bits, y| bits | u64::from(is_covered(y)) << y);
        let layers = (0..SIDE)
            .fold(0, |bits, y| bits | u32::from(covered >> y & 7 != 7 && has_any(y + 1)) << y);
        self.side::<0, SHADED>(block, own, cover, layers, widest);
        self.side::<1, SHADED>(block, own, cover, layers, widest);
        self.side::<2, SHADED>(block, own, cover, layers, widest);
        self.side::<3, SHADED>(block, own, cover, layers, widest);
        self.side::<4, SHADED>(block, own, cover, layers, widest);
        self.side::<5, SHADED>(block, own, cover, layers, widest);
    }

    #[inline(never)]
    fn side<const FACE: usize, const SHADED: bool>(
        &mut self,
        block: &CellBlock,
        own: impl Fn(usize, usize) -> u64,
        cover: &Rows,
        layers: u32,
        widest: u32,
    ) {
        let (axis, [dx, dy, dz]) =
            (FACE / 2, Face::ALL[FACE].step().to_array().map(|step| (step + 1) as usize));
        for y in set_bits(layers) {
            let rows: [u32; SIDE] = std::array::from_fn(|z| {
                (own(y + 1, z + 1) >> 1 & !(cover[y + dy][z + dz] >> dx)) as u32
            });
            let used = (0..SIDE).fold(0, |bits, z| bits | u32::from(rows[z] != 0) << z);
            if axis == 1 {
                self.planes[y] = rows;
                self.used[y] = used;
                continue;
            }
            for z in set_bits(used) {
                if axis == 2 {
                    self.set(z, y, rows[z]);
                } else {
                    set_bits(rows[z]).for_each(|x| self.set(x, y, self.planes[x][y] | 1 << z));
                }
            }
        }
        self.merge::<FACE, SHADED>(block, widest);
    }

    /// Empties the planes into rectangles whose faces have the same material and shade. Two faces side
    /// by side share two corners, so equal shades never vary along the way that they merge.
    #[inline(always)]
    fn merge<const FACE: usize, const SHADED: bool>(&mut self, block: &CellBlock, widest: u32) {
        let (face, order) = (Face::ALL[FACE], axes(Face::ALL[FACE]));
        let place = |plane: usize, row: usize, bit: usize| {
            let mut cell = [0; 3];
            cell[order[0]] = plane;
            cell[order[1]] = row;
            cell[order[2]] = bit;
            cell
        };
        let key = |plane: usize, row: usize, bit: usize| {
            let ([x, y, z], front) =
                (place(plane % SIDE, row % SIDE, bit % SIDE), plane % SIDE + 2 * (FACE % 2));
            let three = |row: usize| match FACE / 2 {
                0 => (0..3)
                    .fold(0, |bits, next| bits | (block.solid[row][z + next] >> front & 1) << next),
                1 => block.solid[front][row] >> x & 7,
                _ => block.solid[row][front] >> x & 7,
            };
            let around =
                || (0..3).fold(0, |bits, next| bits | three(row % SIDE + next) << (3 * next));
            (block.cells[y][z][x], if SHADED { SHADES[FACE][around() as usize % 512] } else { 0 })
        };
        let tallest = if order[1] == 1 { SIDE } else { SIDE.min(widest as usize) };
        for (plane, rows) in self.planes.iter_mut().enumerate() {
            for row in set_bits(std::mem::take(&mut self.used[plane])) {
                let mut left = std::mem::take(&mut rows[row]);
                while left != 0 {
                    let bit = left.trailing_zeros() as usize;
                    let (own, most) =
                        (key(plane, row, bit), (left >> bit).trailing_ones().min(widest) as usize);
                    let width =
                        (1..most).find(|step| key(plane, row, bit + step) != own).unwrap_or(most);
                    let (run, mut end) = ((u32::MAX >> (SIDE - width)) << bit, row + 1);
                    while end < SIDE.min(row + tallest)
                        && rows[end] & run == run
                        && (bit..bit + width).all(|bit| key(plane, end, bit) == own)
                    {
                        rows[end] ^= run;
                        end += 1;
                    }
                    left ^= run;
                    let [min, size] = [place(plane, row, bit), place(1, end - row, width)]
                        .map(|cell| cell.map(|part| part as u8));
                    self.quads.push(Quad { min, size, face, shade: own.1, material: own.0 });
                }
            }
        }
    }
}

#[inline(always)]
pub(super) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize % SIDE)?;
        bits &= bits - 1;
        Some(lowest)
    })
}
