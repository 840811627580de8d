//! What the mouse buttons do to the ground.

use nebula_terrain::{
    Brush, BrushTool, Edit, MaterialId, MaterialShape, Materials, RayHit, Seeded, Terrain,
};

/// What is built with on smooth ground. No source sets it, so it is a grey cube.
const BLOCK: MaterialId = MaterialId(1000);

/// The share of its work that one click of a brush does.
const STRENGTH: f64 = 0.6;

/// What the right button does on smooth ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tool {
    #[default]
    Add,
    Smooth,
    Flatten,
    Paint,
    Block,
}

impl Tool {
    pub fn next(self) -> Self {
        [Self::Smooth, Self::Flatten, Self::Paint, Self::Block, Self::Add][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["add", "smooth", "flatten", "paint", "place a block"][self as usize]
    }

    /// `radius` is in metres.
    pub fn edit(self, terrain: &Terrain, hit: &RayHit, radius: f64) -> Edit {
        let (grid, materials) = (terrain.grid(), terrain.materials());
        let free = hit.previous.unwrap_or(hit.cell);
        if !materials.has_smooth() {
            return Edit::sphere(grid.to_world(free.center()), radius, MaterialId::ROCK);
        }
        let if_smooth = |id| if materials.get(id).is_smooth() { id } else { MaterialId::ROCK };
        let tool = match self {
            Self::Add => BrushTool::Add(if_smooth(hit.material)),
            Self::Smooth => BrushTool::Smooth,
            Self::Flatten => BrushTool::Flatten { point: hit.point, normal: grid.up(hit.point) },
            Self::Paint => BrushTool::Paint(if_smooth(Seeded::SAND)),
            Self::Block => return Edit::cell(free, BLOCK),
        };
        Brush::new(tool, hit.point, radius)
            .with_strength(if self == Self::Paint { 1.0 } else { STRENGTH })
            .into()
    }
}

/// What the left button does.
pub fn dig(terrain: &Terrain, hit: &RayHit, radius: f64) -> Edit {
    match terrain.materials().get(hit.material).is_smooth() {
        true => Edit::sphere(hit.point, radius, MaterialId::AIR),
        false if hit.material == BLOCK => Edit::cell(hit.cell, MaterialId::AIR),
        false => Edit::sphere(terrain.grid().to_world(hit.cell.center()), radius, MaterialId::AIR),
    }
}

/// The table with cubes in place of smooth ground, or else the other way round.
pub fn with_other_surface(materials: &Materials) -> Materials {
    if !materials.has_smooth() {
        return materials.clone().smoothed();
    }
    let mut cubes = materials.clone();
    for (id, material) in materials.iter().filter(|(_, material)| material.is_smooth()) {
        let cube = nebula_terrain::Material { shape: MaterialShape::CUBE, ..material.clone() };
        cubes.set(id, cube).expect("it was valid before");
    }
    cubes
}
