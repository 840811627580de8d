//! Fills a brick from noise that is read at every fourth cell and blended between.

use super::super::noise::Cursor;
use super::Features;
use crate::{BrickCells, BrickDensities, Cell, Density, Grid, GridPoint, MaterialId};
use glam::{IVec3, Vec4};

/// Cells between lattice points.
pub(super) const STEP: i32 = 4;
const POINTS: usize = (BrickCells::SIDE / STEP) as usize + 1;

/// A cell is in a cave if the squares of the two tunnel noises sum to less than this.
const TUNNEL_WIDTH: f32 = 0.0032;

pub(super) struct Lattice {
    /// By Z, then X.
    covers: [[MaterialId; POINTS]; POINTS],
    /// By Z, then X: the height of the ground in metres.
    ground: [[f64; POINTS]; POINTS],
    /// By Y, Z, then X: the depth under the surface in cells, and the two tunnel noises.
    points: [[[Vec4; POINTS]; POINTS]; POINTS],
    cell_size: f64,
    /// About how many cells it takes for a tunnel noise to change by 1.
    tunnel_scale: f32,
}

impl Lattice {
    pub fn new(features: &Features, grid: &Grid, min: Cell, level: u8) -> Self {
        let cell_size = grid.voxel_size() * f64::from(1 << level);
        let mut lattice = Self {
            covers: Default::default(),
            ground: Default::default(),
            points: Default::default(),
            cell_size,
            tunnel_scale: (features.underground[0].wavelength() / cell_size) as f32,
        };
        let (mut above, mut below) = (features.ground(), Cursor::new(&features.underground));
        for (x, z) in (0..POINTS).flat_map(|z| (0..POINTS).map(move |x| (x, z))) {
            let place = |y: usize| {
                (min.0 + ((IVec3::new(x as i32, y as i32, z as i32) * STEP) << level)).as_dvec3()
            };
            let center = grid.source_point(GridPoint(place(0).with_y(0.0)));
            let (ground, cover, patch) = above(center);
            lattice.ground[z][x] = ground;
            lattice.covers[z][x] = cover;
            let up = if grid.is_planet() { center.normalize() } else { glam::DVec3::Y };
            for y in 0..POINTS {
                let mut depth = ground - place(y).y * grid.voxel_size();
                // Well outside the width of a tunnel.
                let mut tunnels = [1.0; 2];
                let last = features.cave_depth - f64::from(STEP) * cell_size;
                let has_caves = (-features.crag_height - 8.0 * cell_size..last).contains(&depth);
                if features.is_fine && (has_caves || patch > 0.0) {
                    let values = below.values(center + up * place(y).y * grid.voxel_size());
                    tunnels = if has_caves { [values[0], values[1]] } else { tunnels };
                    depth += f64::from(values[2]) * patch * features.crag_height;
                }
                let depth = (depth / cell_size) as f32;
                lattice.points[y][z][x] = Vec4::new(depth, tunnels[0], tunnels[1], 0.0);
            }
        }
        lattice
    }

    pub fn fill(&self, cells: &mut BrickCells, mut densities: Option<&mut BrickDensities>) {
        let spans = 0..POINTS - 1;
        for (x, z) in spans.clone().flat_map(|z| spans.clone().map(move |x| (x, z))) {
            for y in spans.clone() {
                self.fill_span(
                    IVec3::new(x as i32, y as i32, z as i32),
                    cells,
                    densities.as_deref_mut(),
                );
            }
        }
    }

    /// Fills the cells between eight lattice points.
    fn fill_span(
        &self,
        span: IVec3,
        cells: &mut BrickCells,
        mut densities: Option<&mut BrickDensities>,
    ) {
        let [x, y, z] = span.to_array().map(|index| index as usize);
        let corners: [Vec4; 8] =
            std::array::from_fn(|i| self.points[y + (i >> 1 & 1)][z + (i >> 2)][x + (i & 1)]);
        let least_depth = if densities.is_some() { -(Density::RANGE as f32) } else { 0.0 };
        if corners.iter().all(|corner| corner.x <= least_depth) {
            return;
        }
        let ground = [0, 1, 2, 3].map(|i| self.ground[z + i / 2][x + i % 2]);
        let rise = (ground[3] - ground[0]).abs().max((ground[2] - ground[1]).abs());
        let slope = (rise / (self.cell_size * f64::from(STEP) * std::f64::consts::SQRT_2)) as f32;
        let share = |offset: i32| (offset as f32 + 0.5) / STEP as f32;
        let blend = |a: Vec4, b: Vec4, offset| a + (b - a) * share(offset);
        for (dx, dz) in (0..STEP).flat_map(|dz| (0..STEP).map(move |dx| (dx, dz))) {
            let [bottom, top] = [0, 2].map(|i| {
                let [near, far] = [i, i + 4].map(|i| blend(corners[i], corners[i + 1], dx));
                blend(near, far, dz)
            });
            let cover = self.covers[z + (2 * dz / STEP) as usize][x + (2 * dx / STEP) as usize];
            for dy in 0..STEP {
                let [depth, a, b, _] = blend(bottom, top, dy).to_array();
                let is_ground = depth > 0.0 && a * a + b * b >= TUNNEL_WIDTH;
                let cell = Cell(span * STEP + IVec3::new(dx, dy, dz));
                if let Some(densities) = &mut densities {
                    let past_wall =
                        ((a * a + b * b).sqrt() - TUNNEL_WIDTH.sqrt()) * self.tunnel_scale;
                    densities[cell] = Density::of(depth.min(past_wall).into());
                }
                cells[cell] =
                    if is_ground { Features::layer(cover, depth, slope) } else { MaterialId::AIR };
            }
        }
    }
}
