//! A box of samples of the smooth field, from one face of a grid.

use super::probe::Reading;
use crate::grid::Chart;
use crate::{Density, RegionBounds, spline};
use glam::DVec3;
use serde::{Deserialize, Serialize};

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
    /// `None` unless it has the samples all around the point.
    #[inline(always)]
    pub fn read(&self, point: DVec3) -> Option<Reading> {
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
        Some(Reading::new(field, &gradients))
    }

    /// Its share of the field at a point, and the gradient of that. It eases from 1 to 0 across the edges of its face.
    pub fn weight_on(&self, face: &RegionBounds, point: DVec3) -> (f64, DVec3) {
        let (place, gradients) = self.chart.locate(point);
        let [low, high] =
            [face.min, face.max].map(|corner| (corner.0 - self.cells.min.0).as_dvec3());
        let share = ((place - low).min(high - place) + 0.5).clamp(DVec3::ZERO, DVec3::ONE);
        let eased = share * share * (3.0 - 2.0 * share);
        let slope = 6.0 * share * (1.0 - share) * (low.midpoint(high) - place).signum();
        (eased.x * eased.z, gradients * DVec3::new(slope.x * eased.z, 0.0, eased.x * slope.z))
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
}
