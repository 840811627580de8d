//! The scene file: each table, its keys and their checks.

mod bodies;
mod characters;
mod events;
mod landing;
mod loading;
mod materials;
mod mistakes;
mod models;
mod open;
mod place;
mod values;
mod vehicles;
mod whole_numbers;
mod world;

pub use loading::{Loading, is_same_file};
pub(crate) use values::axis_times_angle;
pub use values::parse_point;

use crate::{Error, Scene};
use loading::Files;
use nebula_physics::PhysicsConfig;
use place::Ground;
use serde::Deserialize;
use std::ops::Range;
use std::path::Path;
use toml::Spanned;
use toml::de::DeTable;

/// Over two weeks at 60 steps a second. A run keeps the time of every step.
const MAX_STEPS: usize = 100_000_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SceneFile {
    steps: Option<Spanned<usize>>,
    #[serde(default)]
    world: world::WorldTable,
    #[serde(default)]
    physics: PhysicsConfig,
    #[serde(default)]
    material: Vec<Spanned<materials::MaterialTable>>,
    #[serde(default)]
    edit: Vec<Spanned<events::EditTable>>,
    #[serde(default)]
    body: Vec<Spanned<bodies::BodyTable>>,
    #[serde(default)]
    scatter: Vec<Spanned<bodies::ScatterTable>>,
    #[serde(default)]
    character: Vec<Spanned<characters::CharacterTable>>,
    #[serde(default)]
    vehicle: Vec<Spanned<vehicles::VehicleTable>>,
    #[serde(default)]
    push: Vec<Spanned<events::PushTable>>,
    #[serde(default)]
    ray: Vec<Spanned<events::RayTable>>,
    #[serde(default)]
    camera: events::CameraTable,
}

/// What is wrong with one table or value.
type Cause = Box<dyn std::error::Error>;

/// A cause, and the bytes of the file that it is about.
struct Fault {
    span: Option<Range<usize>>,
    cause: String,
}

/// Reads each table of a kind, naming the table in any fault.
fn each<T, U>(
    name: &str,
    tables: &[Spanned<T>],
    mut read: impl FnMut(&T) -> Result<U, Cause>,
) -> Result<Vec<U>, Fault> {
    let fault = |table: &Spanned<T>, cause| Fault {
        span: Some(table.span()),
        cause: format!("in [[{name}]]: {cause}"),
    };
    tables.iter().map(|table| read(table.get_ref()).map_err(|cause| fault(table, cause))).collect()
}

/// The same for a table of which there is only one.
fn within<T>(name: &str, result: Result<T, Cause>) -> Result<T, Fault> {
    result.map_err(|cause| Fault { span: None, cause: format!("in [{name}]: {cause}") })
}

pub(crate) fn parse(text: &str, path: &Path, loading: &Loading) -> Result<Scene, Error> {
    // A fault's span is in the text that was being read. Its line is quoted as the user wrote it.
    let error = |read: &str, Fault { span, cause }| Error {
        path: path.into(),
        line: span.map(|span| line_number(read, span.start)),
        cause,
    };
    let refusal = |read: &str, refusal: toml::de::Error| {
        let cause = mistakes::in_plain_words(refusal.message().trim_end());
        let mut error = error(read, Fault { span: refusal.span(), cause });
        if let Some(line) = error.line {
            error.cause +=
                &mistakes::quote(refusal.message(), text.lines().nth(line - 1).unwrap_or_default());
        }
        error
    };
    let document = DeTable::parse(text).map_err(|cause| refusal(text, cause))?.into_inner();
    if document.is_empty() {
        let cause = "the scene is empty; give it a [world], or at least `steps`".into();
        return Err(error(text, Fault { span: None, cause }));
    }
    let respelled = whole_numbers::as_integers(text, &document);
    let file: SceneFile = toml::from_str(&respelled).map_err(|cause| refusal(&respelled, cause))?;
    let folder = path.parent().unwrap_or(path);
    let files = Files { loading, folder, opened: vec![path.to_owned()], skipped: Vec::new() };
    file.scene(sets_gravity(&document), files).map_err(|fault| error(&respelled, fault))
}

/// Of the line that holds a byte, from 1.
fn line_number(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// A [`PhysicsConfig`] cannot tell its default from the same number written out.
fn sets_gravity(document: &DeTable) -> bool {
    document.get("physics").is_some_and(|table| table.get_ref().get("gravity").is_some())
}

impl SceneFile {
    fn scene(self, sets_gravity: bool, mut files: Files) -> Result<Scene, Fault> {
        let mut scene = match within("world", self.world.saved(&mut files))? {
            Some(scene) => scene,
            None => {
                let grid = within("world", self.world.grid())?;
                let source = within("world.source", self.world.source(&mut files, &grid))?;
                Scene::new(grid, source)
            }
        };
        if let Some(steps) = self.steps {
            if *steps.get_ref() > MAX_STEPS {
                return Err(Fault {
                    span: Some(steps.span()),
                    cause: format!("steps must be at most {MAX_STEPS}"),
                });
            }
            scene.steps = steps.into_inner();
        }
        within("physics", self.physics.check(&scene.terrain()).map_err(Cause::from))?;
        // A saved world has brought its own.
        let preset = self.world.preset().filter(|_| scene.saved.is_none());
        let world_gravity = preset.map_or(scene.physics.gravity, |planet| planet.gravity);
        scene.physics = self.physics;
        if !sets_gravity {
            scene.physics.gravity = world_gravity;
        }
        each("material", &self.material, |table| table.apply(&mut scene.materials))?;
        if let Some(surface) = self.world.surface {
            let used = self.edit.iter().filter_map(|table| table.get_ref().material());
            within(
                "world",
                surface.apply(
                    &mut scene.materials,
                    self.material.iter().map(Spanned::get_ref),
                    used,
                ),
            )?;
        }
        let unedited = Ground::new(&scene);
        scene.edits = each("edit", &self.edit, |table| table.edit(&unedited))?;
        scene.edits.sort_by_key(|edit| edit.step);

        let ground = Ground::new(&scene);
        let mut models = models::Models::new(&mut files, scene.grid.voxel_size());
        let mut bodies = each("body", &self.body, |table| table.body(&ground, &mut models))?;
        let characters = each("character", &self.character, |table| table.character(&ground))?;
        let vehicles = each("vehicle", &self.vehicle, |table| table.vehicle(&ground))?;
        bodies.extend(
            each("scatter", &self.scatter, |table| table.bodies(&ground))?.into_iter().flatten(),
        );
        let mut pushes = each("push", &self.push, |table| table.push(bodies.len()))?;
        pushes.sort_by_key(|push| push.step);
        let rays = each("ray", &self.ray, |table| table.ray(&ground))?;
        let camera = within("camera", self.camera.camera(&ground))?;
        Ok(Scene {
            bodies,
            characters,
            vehicles,
            pushes,
            rays,
            camera,
            files: files.opened,
            skipped: files.skipped,
            ..scene
        })
    }
}
