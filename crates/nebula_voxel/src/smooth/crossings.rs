//! Points about a cell apart, all over the surface in a patch and close to it.

use super::sheet::Sheet;
use crate::Density;
use glam::{DVec3, IVec3};
use std::ops::Range;

const RUN: usize = Density::RUN;

/// Where the line between the centres of two neighbours goes from inside to outside.
#[derive(Clone, Debug, Default)]
pub(super) struct Crossings {
    pub points: Vec<DVec3>,
    pub clusters: Vec<Cluster>,
}

/// The crossings in one cube of cells.
#[derive(Clone, Debug)]
pub(super) struct Cluster {
    pub points: Range<usize>,
    /// Of a ball around them.
    pub center: DVec3,
    pub radius: f64,
}

impl Crossings {
    /// Adds those of a sheet, in clusters of `side` cells on a side.
    pub fn add(&mut self, sheet: &Sheet, side: i32) {
        let cubes = sheet.cells.size() / side + 1;
        let mut found = Vec::new();
        visit_crossings(sheet, |cell, place| {
            let cube = cell / side;
            found.push((((cube.y * cubes.z + cube.z) * cubes.x + cube.x) as usize, place));
        });

        // A counting sort. Each cube's entry goes from its count to its start, and then to its end.
        let mut ends = vec![0; cubes.element_product() as usize];
        found.iter().for_each(|&(cube, _)| ends[cube] += 1);
        let mut start = self.points.len();
        ends.iter_mut().fold(start, |next, entry| next + std::mem::replace(entry, next));
        self.points.resize(start + found.len(), DVec3::ZERO);
        for (cube, place) in found {
            self.points[ends[cube]] = sheet.chart.point_at(place);
            ends[cube] += 1;
        }
        for end in ends {
            if end > start {
                self.add_cluster(start..end);
                start = end;
            }
        }
    }

    fn add_cluster(&mut self, range: Range<usize>) {
        let points = &self.points[range.clone()];
        let center = points.iter().sum::<DVec3>() / points.len() as f64;
        let radius =
            points.iter().map(|point| point.distance_squared(center)).fold(0.0, f64::max).sqrt();
        self.clusters.push(Cluster { points: range, center, radius });
    }
}

/// Gives the lower cell of each, and its place in the sheet.
fn visit_crossings(sheet: &Sheet, mut visit: impl FnMut(IVec3, DVec3)) {
    let (size, count) = (sheet.cells.size(), sheet.cells.volume());
    let (runs, rest) = sheet.samples.as_chunks::<RUN>();
    let last = rest.iter().rev().fold(0, |bits, sample| bits << 1 | u16::from(sample.is_inside()));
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
                        [index, index + step].map(|index| f64::from(sheet.samples[index].0));
                    visit(cell, cell.as_dvec3() + 0.5 + DVec3::AXES[axis] * (own / (own - next)));
                }
            }
        }
    }
}
