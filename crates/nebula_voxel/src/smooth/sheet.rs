//! A box of samples of the smooth field, from one face of a grid.

use super::probe::Reading;
use crate::grid::Chart;
use crate::{Density, RegionBounds, spline};
use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};

const RUN: usize = Density::RUN;

/// Samples nearer to zero than this may shape the surface.
const NEAR: Density = Density(5000);

/// The samples that one of the grid's regions gives a patch.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Sheet {
    pub cells: RegionBounds,
    pub chart: Chart,
    /// In the order of `cells`, and then one to spare.
    pub samples: Vec<Density>,
}

impl Sheet {
    /// With the point's place in the sheet. `None` unless it has the samples all around that.
    #[inline(always)]
    pub fn read(&self, point: DVec3) -> Option<(Reading, DVec3)> {
        let (place, gradients) = self.chart.locate(point);
        let size = self.cells.size();
        if !(place.cmpge(DVec3::ONE) & place.cmplt((size - 1).as_dvec3())).all() {
            return None;
        }
        let cell = place.as_ivec3();
        let (row, layer) = (size.x as usize, (size.x * size.z) as usize);
        let first =
            (cell.y - 1) as usize * layer + (cell.z - 1) as usize * row + (cell.x - 1) as usize;
        let samples = &self.samples[first..][..2 * layer + 2 * row + 4];
        let row = |y: usize, z: usize| {
            *samples[y * layer + z * row..].first_chunk().expect("there is one to spare")
        };
        let field = spline::evaluate((place - cell.as_dvec3()).as_vec3(), row);
        Some((Reading::new(field, &gradients), place))
    }

    /// The greatest first difference along each axis, and the greatest second difference near the surface, in cells.
    pub fn roughness(&self) -> (DVec3, f64) {
        let size = self.cells.size().as_usizevec3();
        let samples = &self.samples[..size.element_product()];
        let (mut slopes, mut bend) = (DVec3::ZERO, 0);
        // Along each axis: the step to the next sample, and the length of a run in which such steps never wrap.
        let axes = [(1, size.x), (size.x * size.z, samples.len()), (size.x, size.x * size.z)];
        for (axis, (step, run)) in axes.into_iter().enumerate() {
            let mut slope = 0;
            for run in samples.chunks_exact(run) {
                for ((before, own), after) in run.iter().zip(&run[step..]).zip(&run[2 * step..]) {
                    let (back, ahead) = (before.0.wrapping_sub(own.0), after.0.wrapping_sub(own.0));
                    slope = slope.max(back.wrapping_abs()).max(ahead.wrapping_abs());
                    let own_bend = back.wrapping_add(ahead).wrapping_abs();
                    // Where densities run out of range they bend too, but gently and far from the surface.
                    let counts = (own.0.wrapping_abs() < NEAR.0) | (own_bend > NEAR.0);
                    bend = bend.max(if counts { own_bend } else { 0 });
                }
            }
            slopes[axis] = Density(slope).cells();
        }
        (slopes, Density(bend).cells())
    }

    /// Adds the points at which the line between the centres of two neighbours goes from inside to outside.
    pub fn add_crossings(&self, crossings: &mut Vec<DVec3>) {
        let size = self.cells.size();
        let count = self.cells.volume();
        let (runs, rest) = self.samples.as_chunks::<RUN>();
        let last =
            rest.iter().rev().fold(0, |bits, sample| bits << 1 | u16::from(sample.is_inside()));
        let signs = Vec::from_iter(runs.iter().map(Density::signs_of).chain([last, 0]));
        for (axis, step) in
            [1, size.x * size.z, size.x].into_iter().map(|step| step as usize).enumerate()
        {
            for first in (0..count - step).step_by(RUN) {
                let (run, shift) = ((first + step) / RUN, step % RUN);
                let beyond = (u32::from(signs[run]) | u32::from(signs[run + 1]) << RUN) >> shift;
                let mut cut = signs[first / RUN] ^ beyond as u16;
                while cut != 0 {
                    let index = first + cut.trailing_zeros() as usize;
                    cut &= cut - 1;
                    let row = index as i32 / size.x;
                    let cell = IVec3::new(index as i32 - row * size.x, row / size.z, row % size.z);
                    if cell[axis] + 1 < size[axis] && index + step < count {
                        let [own, next] =
                            [index, index + step].map(|index| f64::from(self.samples[index].0));
                        crossings.push(self.chart.to_world(
                            cell.as_dvec3() + 0.5 + DVec3::AXES[axis] * (own / (own - next)),
                        ));
                    }
                }
            }
        }
    }
}
