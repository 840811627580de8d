//! Makes a scene of whatever file is given, and finds a first view of it.

use crate::camera::Camera;
use anyhow::Result;
use nebula_scene::Scene;
use nebula_terrain::io::{self, Format, Import, WorldFile};
use nebula_terrain::{
    DVec3, Georeference, Grid, HeightMap, LatLon, Material, MaterialId, Planet, Seeded, Source,
    Terrain, WorldBox, WorldPoint,
};
use std::path::Path;
use std::sync::Arc;

/// Of the planet that opens when no file is given, and a place on it with land, sea and ranges in view.
const SEED: u64 = 7;
const PLACE: LatLon = LatLon::new(20.0, 45.0);

/// A flat world that is wider than this, in voxels, is too wide to be seen whole.
const WIDEST: f64 = 1e6;

/// Also gives the file to save over, if `file` is a saved world and it `may_save`.
pub fn world(file: Option<&Path>, may_save: bool) -> Result<(Scene, Option<WorldFile>)> {
    let Some(path) = file.filter(|path| WorldFile::is_named(path)) else {
        return Ok((scene(file)?, None));
    };
    let may_save = may_save && path.metadata().is_ok_and(|file| !file.permissions().readonly());
    let file = if may_save { WorldFile::open(path) } else { WorldFile::open_read_only(path) }?;
    Ok((Scene::of_world(file.clone())?, may_save.then_some(file)))
}

fn scene(file: Option<&Path>) -> Result<Scene> {
    let Some(file) = file else {
        return Ok(Scene::new(
            Planet::EARTH.grid(1.0)?,
            Arc::new(Seeded::new(SEED).smooth().with_sea(0.0)),
        ));
    };
    if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        return Ok(Scene::load(file)?);
    }
    match io::load(file)? {
        Import::Heights(map) => of_heights(map),
        model if Format::of(file) == Some(Format::Vox) => {
            Ok(Scene::new(Grid::flat(0.25)?, model.into_source()))
        }
        blocks => Ok(Scene::new(Grid::flat(1.0)?, blocks.into_source())),
    }
}

/// A map at its true size if it knows that, and else with hills about as steep as real ones.
fn of_heights(map: HeightMap) -> Result<Scene> {
    let ((low, high), width) = (map.range(), map.width() as f64);
    let map = match map.georeference() {
        Some(Georeference::Degrees { step, .. }) if step[0] * width > 359.0 => {
            return Ok(Scene::new(Planet::EARTH.grid(1.0)?, Arc::new(map.with_sea(0.0))));
        }
        _ if map.spacing().is_some() => map,
        _ => {
            let scale = (width / 8.0 / f64::from(high - low)).min(1.0);
            map.with_scale(scale, 1.0 - scale * f64::from(low))?
        }
    };
    let mut scene = Scene::new(Grid::flat(1.0)?, Arc::new(map));
    scene.materials.set(MaterialId::ROCK, Material::new("ground", [122, 132, 84]))?;
    Ok(scene)
}

/// The scene's own camera, or a view of its bodies, or else of its world.
pub fn first_view(scene: &Scene, terrain: &Terrain) -> Camera {
    let (grid, things) = (&scene.grid, scene.spread());
    let world = terrain.snapshot().extent().next().map(|cells| grid.bounding_box(&cells));
    let is_small = |bounds: &WorldBox| {
        (0.0..grid.radius().unwrap_or(WIDEST * grid.voxel_size()) / 2.0)
            .contains(&bounds.size().max_element())
    };
    let subject = Some(things).filter(is_small).or(world.filter(is_small));
    let subject = match (subject, grid.radius()) {
        (None, Some(radius)) if scene.camera.eye.is_none() => {
            let eye = WorldPoint(PLACE.to_direction() * 2.4 * radius);
            return Camera::new(grid, eye, 0.0, Camera::usual_pitch(grid, eye));
        }
        (None, _) => WorldBox::around(
            terrain.spawn_point(DVec3::ZERO, 0.0).unwrap_or_default(),
            DVec3::splat(60.0 * grid.voxel_size()),
        ),
        (Some(subject), _) => subject,
    };
    let target = scene.camera.target.unwrap_or(subject.center().into());
    let distance = subject.size().length().max(12.0 * grid.voxel_size());
    let mut eye = target + grid.up_frame(target) * DVec3::new(0.25, 0.3, 0.55) * distance;
    if let Some(clear) = terrain
        .spawn_point(eye, distance / 20.0)
        .filter(|&clear| grid.height(clear) > grid.height(eye))
    {
        eye = clear;
    }
    Camera::looking_at(grid, scene.camera.eye.unwrap_or(eye), target)
}
