//! Twelve frictions, in square patches over any ground.

use nebula_scene::Scene;
use nebula_voxel::{
    BrickCells, Cell, Grid, IVec3, Material, MaterialId, Materials, RegionBounds, Source, Survey,
};
use std::sync::Arc;

const KINDS: [MaterialId; 12] = {
    let mut ids = [MaterialId::AIR; 12];
    let mut index = 0;
    while index < ids.len() {
        ids[index] = MaterialId(index as u16 + 1);
        index += 1;
    }
    ids
};

/// Of a patch, in metres. On larger voxels it is as many of those.
const WIDTH: f64 = 12.0;

/// From 0.28 to 0.72. Their mean is the usual friction, so that bodies move much as they do with one.
fn friction(id: MaterialId) -> f64 {
    0.24 + 0.04 * f64::from(id.0)
}

/// The table of all twelve.
pub fn materials() -> Materials {
    let mut materials = Materials::default();
    for id in KINDS {
        let material = Material { friction: friction(id), ..Material::default() };
        materials.set(id, material).expect("the frictions are valid");
    }
    materials
}

/// Which friction each column has.
#[derive(Clone, Copy)]
pub enum Patchwork {
    /// The usual one, everywhere.
    Plain,
    /// One of the twelve at random, in squares of so many cells.
    Mixed(i32),
}

impl Patchwork {
    /// Repaints a scene's solid cells.
    pub fn paint(scene: &mut Scene) -> Self {
        let width = (WIDTH / scene.grid.voxel_size().min(1.0)).round() as i32;
        let old = std::mem::replace(&mut scene.materials, materials());
        scene.source = Arc::new(Painted { ground: scene.source.clone(), materials: old, width });
        Self::Mixed(width)
    }

    /// The parts of `cells` that have one friction each.
    pub fn split(self, cells: RegionBounds) -> Vec<(RegionBounds, f32)> {
        let Self::Mixed(width) = self else { return vec![(cells, 0.5)] };
        let [first, last] = [cells.min, cells.clamp(cells.max)].map(|cell| patch_of(cell, width));
        let part = |Cell(patch)| {
            let square = RegionBounds::new(patch * width, (patch + 1) * width);
            let part = square.with_layers(cells.min.0.y..cells.max.0.y).intersection(&cells)?;
            Some((part, friction(material_of(patch)) as f32))
        };
        RegionBounds::new(first, last + 1).cells().filter_map(part).collect()
    }
}

fn patch_of(cell: Cell, width: i32) -> IVec3 {
    cell.0.with_y(0).div_euclid(IVec3::splat(width))
}

fn material_of(patch: IVec3) -> MaterialId {
    let seed = u64::from(patch.x as u32) << 32 | u64::from(patch.z as u32);
    KINDS[fastrand::Rng::with_seed(seed).usize(..KINDS.len())]
}

struct Painted {
    ground: Arc<dyn Source>,
    /// The ground's own.
    materials: Materials,
    width: i32,
}

impl Source for Painted {
    fn region(&self, grid: &Grid) -> RegionBounds {
        self.ground.region(grid)
    }

    fn fill_brick(&self, grid: &Grid, min: Cell, cells: &mut BrickCells) {
        self.ground.fill_brick(grid, min, cells);
        let brick = RegionBounds::new(min.0, min.0 + BrickCells::SIDE);
        for (part, _) in Patchwork::Mixed(self.width).split(brick) {
            let paint = material_of(patch_of(part.min, self.width));
            for cell in part.cells() {
                let is_solid = self.materials.get(cells[cell]).solid;
                cells[cell] = if is_solid { paint } else { MaterialId::AIR };
            }
        }
    }

    fn survey(&self, grid: &Grid, region: &RegionBounds) -> Survey<'_> {
        match self.ground.survey(grid, region) {
            Survey::Uniform(id) if self.materials.get(id).solid => Survey::Among(&KINDS),
            Survey::Uniform(_) => Survey::Uniform(MaterialId::AIR),
            _ => Survey::Unknown,
        }
    }
}
