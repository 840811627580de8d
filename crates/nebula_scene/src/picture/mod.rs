//! Draws a scene with the terrain's own ray caster.

mod shade;
mod view;

use crate::Scene;
use nebula_voxel::{
    DVec3, Edit, Material, MaterialId, MaterialShape, Terrain, WorldBox, WorldPoint,
};
use rayon::prelude::*;
use shade::Shader;
use view::View;

/// An image in sRGB.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Red, green and blue, from the top left.
    pub pixels: Vec<[u8; 3]>,
}

pub(crate) struct BodyHit {
    pub body: usize,
    pub distance: f64,
    pub normal: DVec3,
}

/// Casts a ray, of a unit direction and a length, at the bodies.
pub(crate) type BodyCaster<'a> = dyn Fn(WorldPoint, DVec3, f64) -> Option<BodyHit> + Sync + 'a;

/// Where in a pixel its rays go, to smooth the edges of blocks.
const SUBPIXELS: [(f64, f64); 3] = [(0.17, 0.5), (0.5, 0.17), (0.83, 0.83)];

/// The share of red, green and blue that water lets through.
const UNDER_WATER: DVec3 = DVec3::new(0.4, 0.65, 0.9);

pub(crate) fn draw(
    scene: &Scene,
    terrain: &Terrain,
    edits_done: usize,
    bodies: &[WorldBox],
    cast: &BodyCaster,
) -> Picture {
    let (solid, visible) =
        (terrain.snapshot(), visible_terrain(scene, terrain, edits_done).snapshot());
    let view = View::new(scene, &solid, bodies);
    let is_submerged = |point| {
        let material = solid.material_at(point);
        material != MaterialId::AIR && !solid.materials().get(material).solid
    };
    // Water would hide all from an eye in it, and the very bodies that a default camera frames.
    let is_diving =
        is_submerged(view.eye) || scene.camera.eye.is_none() && is_submerged(view.target);
    let shader = Shader::new(if is_diving { &solid } else { &visible }, &solid, cast, &view);
    let tint = if is_diving { UNDER_WATER } else { DVec3::ONE };
    let [width, height] = scene.camera.size;
    let pixel = |index: u32| {
        let (x, y) = (f64::from(index % width), f64::from(index / width));
        let subpixels = if view.is_distant { &SUBPIXELS[..1] } else { &SUBPIXELS };
        let light: DVec3 =
            subpixels.iter().map(|(dx, dy)| shader.light(view.ray(x + dx, y + dy))).sum();
        shade::to_srgb(light * tint / subpixels.len() as f64)
    };
    Picture { width, height, pixels: (0..width * height).into_par_iter().map(pixel).collect() }
}

/// The same terrain, with water and plants made solid so that rays stop at them.
fn visible_terrain(scene: &Scene, terrain: &Terrain, edits_done: usize) -> Terrain {
    let mut opaque = scene.clone();
    // Water is in no table's list unless it was set, but an edit can place it.
    let placed = scene.edits.iter().filter_map(|timed| match timed.edit {
        Edit::Fill { material, .. } => Some((material, scene.materials.get(material))),
        _ => None,
    });
    let all = scene.materials.iter().chain(placed);
    let mut unseen =
        all.filter(|&(id, material)| id != MaterialId::AIR && !material.solid).peekable();
    if unseen.peek().is_none() {
        return terrain.clone();
    }
    for (id, material) in unseen {
        opaque
            .materials
            .set(id, Material { solid: true, shape: MaterialShape::CUBE, ..material.clone() })
            .expect("it was valid before");
    }
    opaque.edits.truncate(edits_done);
    let terrain = opaque.terrain();
    opaque.apply_edits(&terrain, 0, usize::MAX);
    terrain
}
