//! The smooth field in a small box of the world, copied out so that it can be probed with no look-up.

use super::Probe;
use super::crossings::Crossings;
use super::probe::{LEAST_SLOPE, Reading};
use super::sheet::Sheet;
use crate::convex::Convex;
use crate::grid::Chart;
use crate::{Density, RegionBounds, Snapshot, WorldBox};
use arrayvec::ArrayVec;
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

/// A value this small, in cells, is only the rounding of the field, which is worked out in f32.
pub(crate) const ON_SURFACE: f64 = 2e-6;

/// Two faces may round the same field this many cells apart.
const ROUNDING: f64 = 2.0 / Density::PER_CELL;

/// The field in a box of up to about 50 cells on a side. Keep one and load it again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FieldPatch {
    bounds: WorldBox,
    own: Option<Sheet>,
    /// On a seam of a planet: the sheets of the other faces, and the face of each sheet, the first included.
    others: Vec<Sheet>,
    faces: Vec<RegionBounds>,
    voxel_size: f64,
    has_ground: bool,
    has_blocks: bool,
    /// A bound on how much the field changes in a metre.
    steepness: f64,
    /// About the sharpest that it bends, as one over a radius in metres.
    curvature: f64,
    /// Found when they are first needed.
    #[serde(skip)]
    crossings: OnceLock<Crossings>,
}

impl Default for FieldPatch {
    fn default() -> Self {
        Self {
            bounds: WorldBox::EMPTY,
            own: None,
            others: Vec::new(),
            faces: Vec::new(),
            voxel_size: 1.0,
            has_ground: false,
            has_blocks: false,
            steepness: 0.0,
            curvature: 0.0,
            crossings: OnceLock::new(),
        }
    }
}

impl FieldPatch {
    /// The widest box, in voxels, that is loaded as one patch.
    pub const MAX_WIDTH: f64 = 36.0;

    /// Reads the field all through a shape. [`Self::covers`] then goes by the shape's bounds.
    pub fn load(&mut self, terrain: &Snapshot, shape: &impl Convex) {
        let grid = terrain.grid();
        let mut regions = grid.regions_around(shape);
        let is_on_seam = regions.iter().any(|cells| grid.is_on_seam(cells));
        if is_on_seam {
            regions = grid.regions_around(&shape.bounds().grown(grid.voxel_size()));
        }
        let mut spare = self.own.take().map(|sheet| sheet.samples);
        *self = Self { bounds: shape.bounds(), voxel_size: grid.voxel_size(), ..Self::default() };
        for region in regions {
            let cells = region.grown(1 + i32::from(is_on_seam));
            let mut samples = spare.take().unwrap_or_default();
            samples.clear();
            samples.resize(cells.volume() + 1, Density::EMPTY);
            self.has_blocks |= terrain.read_field(&cells, 0, &mut samples);
            self.add(Sheet { cells, chart: Chart::new(grid, &cells, region.min), samples });
            self.faces.extend(is_on_seam.then(|| grid.region_of(region.min)));
        }
    }

    fn add(&mut self, sheet: Sheet) {
        if sheet.samples.iter().copied().fold(Density::EMPTY, Density::max).is_inside() {
            let (slopes, bend) = sheet.roughness();
            let cells_per_metre = sheet.chart.cells_per_metre(self.bounds.center());
            self.has_ground = true;
            self.steepness = self.steepness.max(slopes.length() * cells_per_metre);
            self.curvature = self
                .curvature
                .max(bend * cells_per_metre / slopes.max_element().clamp(LEAST_SLOPE, 1.0));
        }
        match self.own {
            None => self.own = Some(sheet),
            Some(_) => self.others.push(sheet),
        }
    }

    /// Whether it was loaded for all of a box.
    #[inline]
    pub fn covers(&self, bounds: &WorldBox) -> bool {
        self.bounds.contains(bounds)
    }

    /// Whether there may be smooth ground in it.
    #[inline]
    pub fn has_ground(&self) -> bool {
        self.has_ground
    }

    /// Whether there may be a cube or a block shape in it.
    pub fn has_blocks(&self) -> bool {
        self.has_blocks
    }

    /// Bytes that it holds, besides itself.
    pub fn memory_bytes(&self) -> usize {
        self.own
            .iter()
            .chain(&self.others)
            .map(|sheet| sheet.samples.capacity() * size_of::<Density>())
            .sum()
    }

    #[inline]
    pub(super) fn voxel_size(&self) -> f64 {
        self.voxel_size
    }

    /// The longest edge of its cells, in metres.
    pub(super) fn cell_size(&self) -> f64 {
        let edges = |sheet: &Sheet| {
            DVec3::AXES
                .map(|axis| sheet.chart.point_at(axis).distance(sheet.chart.point_at(DVec3::ZERO)))
        };
        self.own.iter().flat_map(edges).fold(self.voxel_size, f64::max)
    }

    fn is_creased(&self) -> bool {
        self.curvature * self.voxel_size >= 0.4
    }

    /// The least distance, in cells, between two points at which a solid is deepest.
    #[inline]
    pub(super) fn bump_spacing(&self) -> f64 {
        if self.is_creased() { 0.7 } else { 1.5 }
    }

    /// Each cluster of them stands for one place at which a solid may touch. So they are wide only where the ground is
    /// gentle and there are many.
    pub(super) fn crossings(&self) -> &Crossings {
        const WIDE: f64 = 10.0;
        self.crossings.get_or_init(|| {
            let side = if !self.is_creased()
                && self.bounds.size().max_element() > WIDE * self.voxel_size
            {
                3
            } else {
                1
            };
            let mut crossings = Crossings::default();
            self.own.iter().chain(&self.others).for_each(|sheet| crossings.add(sheet, side));
            crossings
        })
    }

    #[inline]
    pub(super) fn curvature(&self) -> f64 {
        self.curvature
    }

    /// Whether the field keeps the sign that it has at a probe for at least `distance` metres around that.
    #[inline]
    pub(super) fn is_far(&self, probe: &Probe, distance: f64) -> bool {
        probe.value.abs() > self.steepness * distance
    }

    /// The field at a point, or `None` outside what was loaded.
    #[inline]
    pub fn probe(&self, point: DVec3) -> Option<Probe> {
        Some(self.read(point)?.to_probe(self.voxel_size))
    }

    #[inline(always)]
    pub(super) fn read(&self, point: DVec3) -> Option<Reading> {
        if self.others.is_empty() {
            self.own.as_ref()?.read(point)
        } else {
            self.read_on_seam(point)
        }
    }

    /// The faces' fields differ a little where the ground is curved, so they are blended over one cell.
    #[inline(never)]
    fn read_on_seam(&self, point: DVec3) -> Option<Reading> {
        let mut sum = Reading { value: 0.0, gradient: DVec3::ZERO, upward: point };
        let (mut total, mut shares) = (0.0, ArrayVec::<_, 6>::new());
        for (sheet, face) in self.own.iter().chain(&self.others).zip(&self.faces) {
            let Some(reading) = sheet.read(point) else { continue };
            let (weight, weight_gradient) = sheet.weight_on(face, point);
            sum.value += reading.value * weight;
            sum.gradient += reading.gradient * weight;
            total += weight;
            _ = shares.try_push((reading.value, weight_gradient));
        }
        let value = (total > 0.0).then(|| sum.value / total)?;
        for (own, weight_gradient) in shares {
            // What is only the rounding of densities would tilt a plane.
            let excess = own - value;
            sum.gradient += weight_gradient * (excess - excess.clamp(-ROUNDING, ROUNDING));
        }
        Some(Reading { value, gradient: sum.gradient / total, ..sum })
    }

    /// The point of the surface that Newton's method reaches from one near it, and the normal there.
    pub(super) fn project(&self, mut point: DVec3) -> Option<(DVec3, DVec3)> {
        const MAX_ROUNDS: usize = 12;
        let longest_step = self.voxel_size / 2.0;
        for _ in 0..MAX_ROUNDS {
            let probe = self.probe(point)?;
            point -= probe.normal * probe.gap.clamp(-longest_step, longest_step);
            if probe.value.abs() < 50.0 * ON_SURFACE {
                return Some((point, probe.normal));
            }
        }
        None
    }
}

/// Whether a point is in smooth ground. `None` outside the grid.
pub fn is_in_smooth_ground(terrain: &Snapshot, point: DVec3) -> Option<bool> {
    let mut patch = FieldPatch::default();
    patch.load(terrain, &WorldBox::new(point, point));
    Some(patch.read(point)?.value > 0.0)
}
