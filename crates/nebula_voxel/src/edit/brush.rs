//! Brushes, which sculpt smooth ground a little at a time.

use super::sculpt::{Sculptor, Surroundings, Voxel};
use crate::brick;
use crate::error::{Error, require_finite, require_positive};
use crate::{
    Cell, Density, Face, Grid, MaterialId, Materials, RegionBounds, Snapshot, WorldBox, WorldPoint,
};
use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};
use std::cell::OnceCell;

/// The largest radius, in voxels. A brush reads and writes every cell within it.
const MAX_RADIUS: f64 = 128.0;

/// With no falloff, adding and removing act this many cells past the radius. That takes in every density that shapes
/// the sphere's surface.
const SHELL: f64 = 3.0;

/// One dab of a round brush on smooth ground. Cubes and block shapes are left as they are.
///
/// ```
/// use nebula_voxel::*;
///
/// let terrain = Terrain::new(Grid::flat(1.0)?, Level.smooth());
/// let dab = Brush::new(BrushTool::Remove, [0.0, 0.0, 0.0], 4.0).with_strength(0.25);
/// terrain.apply(&dab.into())?;
/// let floor = terrain.surface_height([0.0, 0.0, 0.0]).unwrap();
/// assert!(-2.0 < floor && floor < -0.5);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Brush {
    /// What it does.
    pub tool: BrushTool,
    /// Its middle.
    pub center: WorldPoint,
    /// In metres.
    pub radius: f64,
    /// From 0 to 1: how far one dab takes the ground at the middle toward what the tool makes of it. 1 by default.
    pub strength: f64,
    /// From 0 to 1: the outer share of the radius, over which the strength fades to nothing. 0.5 by default.
    pub falloff: f64,
}

/// What a [`Brush`] does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BrushTool {
    /// Fills its sphere with a smooth material.
    Add(MaterialId),
    /// Empties its sphere.
    Remove,
    /// Evens out bumps and hollows.
    Smooth,
    /// Cuts and fills to a plane.
    Flatten {
        /// A point of the plane.
        point: WorldPoint,
        /// Out of the ground. It may have any length.
        normal: DVec3,
    },
    /// Gives the ground another smooth material. Its strength is the share of the cells that it covers.
    Paint(MaterialId),
}

impl Brush {
    /// A brush of full strength, which fades over the outer half of its radius.
    pub fn new(tool: BrushTool, center: impl Into<WorldPoint>, radius: f64) -> Self {
        Self { tool, center: center.into(), radius, strength: 1.0, falloff: 0.5 }
    }

    /// Sets [`Self::strength`].
    pub fn with_strength(self, strength: f64) -> Self {
        Self { strength, ..self }
    }

    /// Sets [`Self::falloff`].
    pub fn with_falloff(self, falloff: f64) -> Self {
        Self { falloff, ..self }
    }

    pub(super) fn check(&self, grid: &Grid) -> Result<(), Error> {
        require_finite("a brush's center", self.center.0)?;
        require_positive("a brush's radius", self.radius)?;
        Error::unless(
            self.radius <= MAX_RADIUS * grid.voxel_size(),
            "a brush's radius",
            "at most 128 voxels",
            self.radius,
        )?;
        for (name, share) in
            [("a brush's strength", self.strength), ("a brush's falloff", self.falloff)]
        {
            Error::unless((0.0..=1.0).contains(&share), name, "from 0 to 1", share)?;
        }
        if let BrushTool::Flatten { point, normal } = self.tool {
            require_finite("the point to flatten to", point.0)?;
            Error::unless(
                normal.try_normalize().is_some(),
                "the normal to flatten to",
                "a direction",
                normal,
            )?;
        }
        Ok(())
    }

    pub(super) fn check_materials(&self, materials: &Materials) -> Result<(), Error> {
        Error::unless(
            materials.has_smooth(),
            "a terrain to brush",
            "one with a smooth material",
            "one of blocks",
        )?;
        let (BrushTool::Add(id) | BrushTool::Paint(id)) = self.tool else { return Ok(()) };
        Error::unless(
            materials.get(id).is_smooth(),
            "a brush's material",
            "solid and smooth",
            format_args!("material {}", id.0),
        )
    }

    /// The distances, in metres, at which it starts to fade and is gone.
    fn fade(&self, grid: &Grid) -> (f64, f64) {
        let has_shell = matches!(self.tool, BrushTool::Add(_) | BrushTool::Remove);
        let shell = if has_shell { SHELL * grid.voxel_size() } else { 0.0 };
        let start = (1.0 - self.falloff) * (self.radius + shell);
        (start, start + self.falloff * self.radius)
    }

    /// The cells that it may change.
    pub(super) fn regions(&self, grid: &Grid) -> impl Iterator<Item = RegionBounds> {
        let bounds = WorldBox::around(self.center, DVec3::splat(self.fade(grid).1));
        grid.regions_around(&bounds).into_iter().filter_map(|cells| grid.editable(&cells))
    }

    pub(super) fn apply(&self, sculptor: &mut Sculptor) {
        let terrain = sculptor.before;
        for region in self.regions(terrain.grid()) {
            for part in region.octants(brick::LEVEL).filter_map(|place| place.intersection(&region))
            {
                let dab = Dab::new(self, terrain, &part);
                sculptor.change_cells(&part, |cell, center, old| dab.change(cell, center, old));
            }
            sculptor.outcome.regions.push(region);
        }
    }
}

/// A brush at work in one brick.
struct Dab<'a> {
    brush: &'a Brush,
    terrain: &'a Snapshot,
    fade: (f64, f64),
    part: RegionBounds,
    /// For smoothing.
    around: OnceCell<Surroundings>,
    /// The filling of every cell that is far from the ground.
    far_filling: OnceCell<MaterialId>,
}

impl<'a> Dab<'a> {
    fn new(brush: &'a Brush, terrain: &'a Snapshot, part: &RegionBounds) -> Self {
        let (around, far_filling) = Default::default();
        Self { brush, terrain, fade: brush.fade(terrain.grid()), part: *part, around, far_filling }
    }

    #[inline(always)]
    fn change(&self, cell: Cell, center: DVec3, old: Voxel) -> Voxel {
        let ((start, end), square) = (self.fade, center.distance_squared(self.brush.center.0));
        if square >= end * end {
            return old;
        }
        let distance = square.sqrt();
        let share = if distance <= start { 1.0 } else { (end - distance) / (end - start) };
        let weight = self.brush.strength * share * share * (3.0 - 2.0 * share);
        let (materials, size) = (self.terrain.materials(), self.terrain.grid().voxel_size());
        let depth = (self.brush.radius - distance) / size;
        let target = match self.brush.tool {
            BrushTool::Add(_) => old.density.max(Density::of(depth)),
            BrushTool::Remove => old.density.min(Density::of(-depth)),
            BrushTool::Smooth => self.mean_around(cell),
            BrushTool::Flatten { point, normal } => {
                Density::of((point.0 - center).dot(normal.normalize()) / size)
            }
            BrushTool::Paint(material) => {
                let is_covered = materials.get(old.material).is_smooth() && weight > grain(cell);
                return if is_covered { Voxel { material, ..old } } else { old };
            }
        };
        let density =
            Density::of(old.density.cells() + (target.cells() - old.density.cells()) * weight);
        let material = match (old.density.is_inside(), density.is_inside()) {
            (was, is) if was == is || materials.get(old.material).is_block() => old.material,
            (_, true) if old.density == Density::EMPTY => {
                *self.far_filling.get_or_init(|| self.filling(cell))
            }
            (_, true) => self.filling(cell),
            (_, false) => MaterialId::AIR,
        };
        Voxel { material, density }
    }

    fn mean_around(&self, cell: Cell) -> Density {
        let around = self.around.get_or_init(|| Surroundings::of(self.terrain, &self.part));
        let near = RegionBounds::from_cell(cell).grown(1).cells();
        Density::of(near.map(|near| around.get(near).cells()).sum::<f64>() / 27.0)
    }

    /// What a cell is made of if it becomes ground: the brush's material, or else that of the ground nearby.
    #[inline(never)]
    fn filling(&self, mut cell: Cell) -> MaterialId {
        if let BrushTool::Add(material) = self.brush.tool {
            return material;
        }
        let (terrain, materials) = (self.terrain, self.terrain.materials());
        let steps = (self.fade.1 / terrain.grid().voxel_size()) as i32 * 2 + Density::RANGE;
        // Of equal neighbours the last is taken, so far from any ground it looks down.
        let faces = [Face::PosY, Face::NegX, Face::PosX, Face::NegZ, Face::PosZ, Face::NegY];
        for _ in 0..steps {
            let neighbours =
                faces.into_iter().filter_map(|face| terrain.grid().neighbor(cell, face));
            cell = neighbours
                .map(|(near, _)| near)
                .max_by_key(|&near| terrain.density(near))
                .unwrap_or(cell);
            if materials.get(terrain.get(cell)).is_smooth() {
                return terrain.get(cell);
            }
        }
        let first = materials.iter().find(|(_, material)| material.is_smooth());
        first.map_or(MaterialId::ROCK, |(id, _)| id)
    }
}

/// A number from 0 up to 1 that looks random, and is always the same for a cell.
fn grain(cell: Cell) -> f64 {
    let bytes = IVec3::to_array(&cell.0).map(i32::to_le_bytes);
    f64::from(twox_hash::XxHash32::oneshot(0, bytes.as_flattened())) / (1u64 << 32) as f64
}
