//! Smooth ground as quads, by surface nets.
//!
//! The quads are the faces that the cells would have as cubes. Each corner is then moved onto the surface, and
//! depends only on the samples around it, so two nets of one level share their borders exactly.

use crate::space::corner_offset;
use crate::{Cell, Density, Face, RegionBounds, Snapshot, spline};
use glam::{IVec3, Mat4, Vec3, Vec4};

/// Samples past each side of the cells.
const APRON: i32 = 2;

/// The signs of a row are taken in three runs of this many samples.
const RUN: usize = Density::RUN;

/// Where a sample and the field at its centre differ by more than this, in cells, there may be a sheet or a crack
/// that passes between the centres.
const THIN: f64 = 0.05;

const NO_VERTEX: u16 = u16::MAX;

/// A corner of the cells, moved onto the surface.
#[derive(Clone, Copy, Debug)]
pub struct NetVertex {
    /// The corner that it stands for, from the net's lowest.
    pub corner: [u8; 3],
    /// How far it is from that, in cells.
    pub offset: Vec3,
    /// Of the field, along the grid's axes. It points into the ground.
    pub gradient: Vec3,
}

impl NetVertex {
    /// Where it is, in cells from the net's lowest corner.
    #[inline]
    pub fn place(&self) -> Vec3 {
        Vec3::from(self.corner.map(f32::from)) + self.offset
    }
}

/// The face of one cell.
#[derive(Clone, Copy, Debug)]
pub struct NetQuad {
    /// The cell, from the net's lowest.
    pub cell: [u8; 3],
    /// Its side.
    pub face: Face,
    /// Indices of vertices, counter-clockwise seen from the air. Cut it from the first to the third.
    pub corners: [u16; 4],
}

/// The surface in a box of up to 34 cells on a side. Keep one and build it again.
#[derive(Default)]
pub struct Net {
    /// The cells and their apron, from the lowest cell.
    padded: RegionBounds,
    samples: Vec<Density>,
    /// The field at the centre of each cell.
    values: Vec<Density>,
    scratch: [Vec<Density>; 2],
    /// By Y, then Z, with a bit for each X: where that is positive.
    inside: Vec<u64>,
    /// By corner, in the order of `padded`.
    vertex_of: Vec<u16>,
    is_finest: bool,

    /// Those of `quads`, and any that [`Self::vertex`] has added.
    pub vertices: Vec<NetVertex>,
    /// One for each face between a cell that is inside and one that is not.
    pub quads: Vec<NetQuad>,
}

impl Net {
    /// Finds the surface of some cells, which are counted in cells of `level`.
    pub fn build(&mut self, terrain: &Snapshot, cells: &RegionBounds, level: u8) {
        for vertex in self.vertices.drain(..) {
            self.vertex_of[self.padded.index_of(Cell(vertex.corner.map(i32::from).into()))] =
                NO_VERTEX;
        }
        self.quads.clear();
        self.padded = RegionBounds::new(IVec3::ZERO, cells.size()).grown(APRON);
        self.samples.resize(self.padded.volume() + 3 * RUN, Density::EMPTY);
        self.vertex_of.resize(self.padded.volume(), NO_VERTEX);
        self.is_finest = level == 0;
        let has_blocks = terrain.read_field(&cells.grown(APRON), level, &mut self.samples);
        self.find_signs();
        self.find_quads(cells.size());
        if has_blocks && self.is_finest {
            self.drop_quads_in_cubes(terrain, cells.min);
        }
    }

    /// Whether a cell, counted from the lowest, is in the ground. It may be one past the net's.
    #[inline]
    pub fn is_inside(&self, cell: IVec3) -> bool {
        self.row(cell.y, cell.z) >> (cell.x + APRON) & 1 == 1
    }

    /// The same for 34 cells from that one on, along a side of the net, as bits.
    pub fn inside_along(&self, first: IVec3, side: Face) -> u64 {
        const COUNT: i32 = 34;
        match side.axis() {
            0 => (0..COUNT).fold(0, |bits, step| {
                bits | u64::from(self.is_inside(first + IVec3::Z * step)) << step
            }),
            _ => self.row(first.y, first.z) >> (first.x + APRON) & ((1 << COUNT) - 1),
        }
    }

    /// The sample of such a cell.
    #[inline]
    pub fn density(&self, cell: IVec3) -> Density {
        self.samples[self.padded.index_of(Cell(cell))]
    }

    /// The index of the vertex for a corner, if the surface passes among the eight cells around that.
    #[inline]
    pub fn vertex(&mut self, corner: IVec3) -> Option<u16> {
        let signs = self.signs_around(corner);
        (signs != 0 && signs != u8::MAX).then(|| self.vertex_on_surface(corner))
    }

    #[inline]
    fn row(&self, y: i32, z: i32) -> u64 {
        self.inside[((y + APRON) * self.padded.size().z + z + APRON) as usize]
    }

    /// A bit for each of the cells around a corner, numbered x + 2y + 4z.
    #[inline]
    fn signs_around(&self, corner: IVec3) -> u8 {
        let pair = |y: i32, z: i32| {
            (self.row(corner.y - 1 + y, corner.z - 1 + z) >> (corner.x - 1 + APRON) & 3) as u8
        };
        pair(0, 0) | pair(1, 0) << 2 | pair(0, 1) << 4 | pair(1, 1) << 6
    }

    fn find_signs(&mut self) {
        let size = self.padded.size().as_usizevec3();
        let (row, layer) = (size.x, size.x * size.z);
        let sign_of_layer = |samples: &[Density]| {
            let (least, most) =
                samples.iter().fold((i16::MAX, i16::MIN), |(least, most), sample| {
                    (least.min(sample.0), most.max(sample.0))
                });
            ((least > 0) == (most > 0)).then_some(least > 0)
        };
        let signs =
            Vec::from_iter(self.samples.chunks_exact(layer).take(size.y).map(sign_of_layer));
        self.values.resize(self.samples.len(), Density::EMPTY);
        self.inside.clear();
        self.inside.resize(size.y * size.z, 0);
        for y in 1..size.y - 1 {
            // Layers of sky, and layers deep in rock, need no values.
            let near = &signs[y.saturating_sub(2)..size.y.min(y + 3)];
            if let Some(is_inside) = signs[y].filter(|_| near.iter().all(|&sign| sign == signs[y]))
            {
                self.inside[y * size.z..][..size.z].fill(if is_inside { u64::MAX } else { 0 });
                continue;
            }
            self.find_values(y, row, layer);
            for z in 1..size.z - 1 {
                let start = y * layer + z * row;
                let inside = signs_of(&self.values[start..]);
                let flipped = (inside ^ signs_of(&self.samples[start..])) & ((1 << (row - 1)) - 2);
                self.inside[y * size.z + z] = if flipped == 0 {
                    inside
                } else {
                    inside ^ self.restore_thin_cells(start, flipped)
                };
            }
        }
    }

    /// A coarse level takes the samples as they are, so that it keeps whatever is as large as its cells.
    fn find_values(&mut self, y: usize, row: usize, layer: usize) {
        let values = &mut self.values[y * layer..][..layer];
        if !self.is_finest {
            return values.copy_from_slice(&self.samples[y * layer..][..layer]);
        }
        let [first, second] = &mut self.scratch;
        first.resize(layer, Density::EMPTY);
        second.resize(layer, Density::EMPTY);
        filter(&self.samples[(y - 1) * layer..][..3 * layer], layer, first);
        filter(first, row, &mut second[row..]);
        filter(second, 1, &mut values[1..]);
    }

    /// Of the cells of a row whose centres are not on the side of their samples, finds those in which the field
    /// does reach that side, and counts them as on it.
    #[cold]
    fn restore_thin_cells(&mut self, start: usize, flipped: u64) -> u64 {
        let mut restored = 0;
        for x in (0..u64::BITS as usize).filter(|x| flipped >> x & 1 == 1) {
            let (sample, value) = (self.samples[start + x], self.values[start + x]);
            let mut offsets =
                RegionBounds::new([0; 3], [3; 3]).cells().map(|step| step.0.as_vec3() / 2.0);
            let reaches =
                |offset| (self.evaluate_in(start + x, offset).0 > 0.0) == sample.is_inside();
            if (sample.cells() - value.cells()).abs() > THIN && offsets.any(reaches) {
                self.values[start + x] =
                    if sample.is_inside() { Density::LEAST_INSIDE } else { Density::ZERO };
                restored |= 1 << x;
            }
        }
        restored
    }

    #[inline(always)]
    fn evaluate_in(&self, cell: usize, offset: Vec3) -> (f32, Vec3) {
        let size = self.padded.size().as_usizevec3();
        let (row, layer) = (size.x, size.x * size.z);
        let samples = &self.samples[cell - layer - row - 1..][..2 * layer + 2 * row + 4];
        spline::evaluate(offset, |y, z| {
            *samples[y * layer + z * row..].first_chunk().expect("there are some to spare")
        })
    }

    fn find_quads(&mut self, size: IVec3) {
        let own = ((1 << size.x) - 1) << APRON;
        for y in 0..size.y {
            for z in 0..size.z {
                let row = self.row(y, z);
                let beyond = [
                    row << 1,
                    row >> 1,
                    self.row(y - 1, z),
                    self.row(y + 1, z),
                    self.row(y, z - 1),
                    self.row(y, z + 1),
                ];
                if row & own & !beyond.iter().fold(u64::MAX, |all, row| all & row) == 0 {
                    continue;
                }
                for (face, beyond) in Face::ALL.into_iter().zip(beyond) {
                    let mut exposed = row & own & !beyond;
                    while exposed != 0 {
                        self.add_quad(
                            IVec3::new(exposed.trailing_zeros() as i32 - APRON, y, z),
                            face,
                        );
                        exposed &= exposed - 1;
                    }
                }
            }
        }
    }

    #[inline]
    fn add_quad(&mut self, cell: IVec3, face: Face) {
        let [a, b, c, d] =
            face.corners().map(|index| self.vertex_on_surface(cell + corner_offset(index)));
        let length = |from: u16, to: u16| {
            self.vertices[usize::from(from)]
                .place()
                .distance_squared(self.vertices[usize::from(to)].place())
        };
        // The margin keeps rounding from deciding, since that differs between two nets.
        let corners = if length(a, c) <= length(b, d) + 0.01 { [a, b, c, d] } else { [b, c, d, a] };
        self.quads.push(NetQuad { cell: cell.to_array().map(|part| part as u8), face, corners });
    }

    #[inline(always)]
    fn vertex_on_surface(&mut self, corner: IVec3) -> u16 {
        let index = self.padded.index_of(Cell(corner));
        if self.vertex_of[index] == NO_VERTEX {
            self.vertex_of[index] = self.vertices.len() as u16;
            self.add_vertex(corner, index);
        }
        self.vertex_of[index]
    }

    /// It starts at the mean of the places where the surface cuts the lines between the eight centres.
    #[inline(never)]
    fn add_vertex(&mut self, corner: IVec3, index: usize) {
        let size = self.padded.size();
        let strides = IVec3::new(1, size.x * size.z, size.x);
        let first = index - strides.element_sum() as usize;
        let [_, layer, row] = strides.as_usizevec3().to_array();
        let values = &self.values[first..][..layer + row + 2];
        let [low, high] = [0, row].map(|z| {
            Vec4::from([0, 1, layer, layer + 1].map(|step| f32::from(values[z + step].0)))
        });
        let mut offset = mean_crossing(low, high) - 0.5;
        let mut gradient = Vec3::ZERO;
        // Only beside a thin cell does it start far off. Elsewhere one round leaves nothing to correct.
        for _ in 0..4 {
            let cell = IVec3::from(offset.cmpge(Vec3::ZERO));
            let value;
            (value, gradient) =
                self.evaluate_in(first + cell.dot(strides) as usize, offset + (1 - cell).as_vec3());
            if !self.is_finest {
                break;
            }
            let step =
                (gradient * (-value / gradient.length_squared().max(1e-6))).clamp_length_max(0.3);
            offset = (offset + step).clamp(Vec3::NEG_ONE, Vec3::ONE);
            if step.length_squared() < 0.01 {
                break;
            }
        }

        self.vertices.push(NetVertex {
            corner: corner.to_array().map(|part| part as u8),
            offset,
            gradient,
        });
    }

    /// A cube keeps the ground that it replaced. Where the two are flush, only the cube's face is wanted.
    #[inline(never)]
    fn drop_quads_in_cubes(&mut self, terrain: &Snapshot, min: Cell) {
        const FLUSH: f32 = 0.005;
        self.quads.retain(|quad| {
            let cell = IVec3::from(quad.cell.map(i32::from));
            let is_in_cell = |&index: &u16| {
                let offset = self.vertices[usize::from(index)].place() - cell.as_vec3();
                (offset - 0.5).abs().max_element() < 0.5 + FLUSH
            };
            !(quad.corners.iter().all(is_in_cell)
                && terrain.solid_shape(min + cell).is_some_and(|shape| shape.is_cube()))
        });
    }
}

/// The mean of the places where the sign changes along a cube's edges. The values at its corners are by x + 2y, for its
/// low and high Z.
#[inline(always)]
fn mean_crossing(low: Vec4, high: Vec4) -> Vec3 {
    const FIRST: Vec4 = Vec4::new(0.0, 1.0, 0.0, 1.0);
    const SECOND: Vec4 = Vec4::new(0.0, 0.0, 1.0, 1.0);
    // For four edges along one axis: 1 if each is cut, and how far along.
    let cuts = |from: Vec4, to: Vec4| {
        let is_cut = from.cmpgt(Vec4::ZERO) ^ to.cmpgt(Vec4::ZERO);
        [Vec4::ONE, from / (from - to)].map(|value| Vec4::select(is_cut, value, Vec4::ZERO))
    };
    let [cut_x, along_x] =
        cuts(Vec4::new(low.x, low.z, high.x, high.z), Vec4::new(low.y, low.w, high.y, high.w));
    let [cut_y, along_y] =
        cuts(Vec4::new(low.x, low.y, high.x, high.y), Vec4::new(low.z, low.w, high.z, high.w));
    let [cut_z, along_z] = cuts(low, high);
    let lanes = Mat4::from_cols(
        along_x + (cut_y + cut_z) * FIRST,
        along_y + cut_x * FIRST + cut_z * SECOND,
        along_z + (cut_x + cut_y) * SECOND,
        cut_x + cut_y + cut_z,
    )
    .transpose();
    let sum = lanes.x_axis + lanes.y_axis + lanes.z_axis + lanes.w_axis;
    (sum / sum.w).truncate()
}

/// The spline at each sample's centre, along the axis on which samples are `stride` apart.
#[inline]
fn filter(samples: &[Density], stride: usize, values: &mut [Density]) {
    let threes = samples.iter().zip(&samples[stride..]).zip(&samples[2 * stride..]);
    for (value, ((before, own), after)) in values.iter_mut().zip(threes) {
        let bend = before.0.wrapping_sub(own.0).wrapping_add(after.0.wrapping_sub(own.0));
        value.0 = own.0.wrapping_add(bend.wrapping_add(4) >> 3);
    }
}

/// A bit for each of the first 48 samples that is inside.
#[inline]
fn signs_of(samples: &[Density]) -> u64 {
    let (runs, _) = samples[..3 * RUN].as_chunks::<RUN>();
    runs.iter().rev().fold(0, |all, run| all << RUN | u64::from(Density::signs_of(run)))
}
