//! A scene whose files are read and whose values are checked.

use crate::BodyModel;
use nebula_io::WorldFile;
use nebula_physics::{CharacterSettings, PhysicsConfig};
use nebula_voxel::glam::{DMat3, DQuat};
use nebula_voxel::{DVec3, Edit, Grid, Materials, Snapshot, Source, Terrain, WorldBox, WorldPoint};
use std::path::PathBuf;
use std::sync::Arc;

/// A world, bodies, and things that happen. It can be run any number of times.
#[derive(Clone)]
pub struct Scene {
    /// How many steps a run takes.
    pub steps: usize,
    /// Where the cells are.
    pub grid: Grid,
    /// What they hold at first.
    pub source: Arc<dyn Source>,
    /// The saved world that it starts from, and that world's terrain. Its grid and source are the two above.
    pub saved: Option<(WorldFile, Snapshot)>,
    /// What the materials' ids stand for.
    pub materials: Materials,
    /// How it is simulated.
    pub physics: PhysicsConfig,
    /// Sorted by step. Each must pass [`Edit::check`].
    pub edits: Vec<TimedEdit>,
    /// All are there from the first step.
    pub bodies: Vec<Body>,
    /// All are there from the first step.
    pub characters: Vec<Character>,
    /// All are there from the first step.
    pub vehicles: Vec<Vehicle>,
    /// Sorted by step.
    pub pushes: Vec<Push>,
    /// Cast after the last step.
    pub rays: Vec<Ray>,
    /// For pictures.
    pub camera: Camera,
    /// The files that it was read from.
    pub files: Vec<PathBuf>,
    /// The damaged parts of those files that were left out, each with its file and the cause.
    pub skipped: Vec<String>,
}

/// An edit, and the step that it comes before.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct TimedEdit {
    pub step: usize,
    pub edit: Edit,
}

/// The shape of a body, in metres. Those with an axis lie along Y.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Form {
    Cuboid { half_extents: DVec3 },
    Ball { radius: f64 },
    Capsule { half_height: f64, radius: f64 },
    Cylinder { half_height: f64, radius: f64 },
    Cone { half_height: f64, radius: f64 },
    Model(Arc<BodyModel>),
}

impl Form {
    /// The radius of a ball that holds it.
    pub fn reach(&self) -> f64 {
        match *self {
            Self::Cuboid { half_extents } => half_extents.length(),
            Self::Ball { radius } => radius,
            Self::Model(ref model) => model.half_extents.length(),
            Self::Capsule { half_height, radius } => half_height + radius,
            Self::Cylinder { half_height, radius } | Self::Cone { half_height, radius } => {
                libm::hypot(half_height, radius)
            }
        }
    }
}

/// A dynamic body with one collider. The fields are the keys of `[[body]]`.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Body {
    pub form: Form,
    pub position: WorldPoint,
    pub rotation: DQuat,
    pub velocity: DVec3,
    pub spin: DVec3,
    pub friction: f64,
    pub restitution: f64,
    pub angular_damping: f64,
    pub can_sleep: bool,
    pub lock_rotations: bool,
}

impl Body {
    /// A body at rest, with the defaults of a scene file.
    pub fn new(form: Form, position: WorldPoint) -> Self {
        Self {
            form,
            position,
            rotation: DQuat::IDENTITY,
            velocity: DVec3::ZERO,
            spin: DVec3::ZERO,
            friction: 0.5,
            restitution: 0.0,
            angular_damping: 0.0,
            can_sleep: true,
            lock_rotations: false,
        }
    }
}

/// A capsule that falls and walks. On a planet it follows a great circle.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Character {
    pub settings: CharacterSettings,
    /// The middle of its capsule.
    pub position: WorldPoint,
    /// Only its level part counts.
    pub velocity: DVec3,
    pub controller: Controller,
}

/// What moves a character.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Controller {
    /// This library's `Character`.
    #[default]
    Nebula,
    /// Rapier's `KinematicCharacterController`.
    Rapier,
}

/// A ray-cast car of 800 kg on four wheels of radius 0.5 m. It starts at rest, and on a planet follows a great circle.
#[derive(Clone, Debug, PartialEq)]
pub struct Vehicle {
    /// The middle of its chassis.
    pub position: WorldPoint,
    /// The speed and heading that its driver holds. Only the level part counts.
    pub velocity: DVec3,
}

impl Vehicle {
    /// Of a box around it, with its wheels hanging free, in metres.
    pub(crate) const HALF_EXTENTS: DVec3 = DVec3::new(1.8, 1.0, 1.0);

    /// Stands it upright with its +X along its heading.
    pub(crate) fn rotation(&self, grid: &Grid) -> DQuat {
        let up = grid.up(self.position);
        match self.velocity.reject_from(up).try_normalize() {
            Some(forward) => DQuat::from_mat3(&DMat3::from_cols(forward, up, forward.cross(up))),
            None => grid.up_frame(self.position),
        }
    }
}

/// Sets those velocities of a body that are given, before a step.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Push {
    pub step: usize,
    /// An index into the scene's bodies.
    pub body: usize,
    pub velocity: Option<DVec3>,
    pub spin: Option<DVec3>,
}

/// A ray at the terrain.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Ray {
    pub origin: WorldPoint,
    /// A unit vector.
    pub direction: DVec3,
    pub max_distance: f64,
}

/// What a picture shows. Whatever is left out is chosen so that the bodies are in view.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// Where it is taken from.
    pub eye: Option<WorldPoint>,
    /// What is in its middle.
    pub target: Option<WorldPoint>,
    /// From top to bottom, in degrees.
    pub field_of_view: f64,
    /// Width and height in pixels.
    pub size: [u32; 2],
}

impl Default for Camera {
    fn default() -> Self {
        Self { eye: None, target: None, field_of_view: 40.0, size: [1280, 720] }
    }
}

impl Scene {
    /// A scene of 600 steps with nothing in it but this world.
    pub fn new(grid: Grid, source: Arc<dyn Source>) -> Self {
        Self {
            steps: 600,
            materials: source.materials(),
            grid,
            source,
            physics: PhysicsConfig::default(),
            edits: Vec::new(),
            bodies: Vec::new(),
            characters: Vec::new(),
            vehicles: Vec::new(),
            pushes: Vec::new(),
            rays: Vec::new(),
            camera: Camera::default(),
            saved: None,
            files: Vec::new(),
            skipped: Vec::new(),
        }
    }

    /// The same for a saved world, with its materials and gravity.
    ///
    /// # Errors
    /// As [`WorldFile::terrain`].
    pub fn of_world(file: WorldFile) -> Result<Self, nebula_io::Error> {
        let terrain = file.terrain()?.snapshot();
        let mut scene = Self::new(terrain.grid().clone(), terrain.source().clone());
        scene.materials = terrain.materials().clone();
        scene.physics.gravity = file.gravity()?;
        scene.saved = Some((file, terrain));
        Ok(scene)
    }

    /// The box around the places where its bodies, characters and vehicles start.
    pub fn spread(&self) -> WorldBox {
        let characters = self.characters.iter().map(|character| character.position.0);
        let vehicles = self.vehicles.iter().map(|vehicle| vehicle.position.0);
        WorldBox::enclosing(
            self.bodies.iter().map(|body| body.position.0).chain(characters).chain(vehicles),
        )
    }

    /// A fresh terrain with none of the edits.
    pub fn terrain(&self) -> Terrain {
        let fresh = || Terrain::builder(self.grid.clone(), self.source.clone());
        self.saved
            .as_ref()
            .map_or_else(fresh, |(_, terrain)| terrain.to_builder())
            .whole_materials(self.materials.clone())
            .build()
    }

    /// The terrain as a whole run leaves it.
    pub fn final_terrain(&self) -> Terrain {
        let terrain = self.terrain();
        self.apply_edits(&terrain, 0, self.steps);
        terrain
    }

    /// Makes the edits from index `done` on that come before `step`, and returns the next index.
    pub(crate) fn apply_edits(&self, terrain: &Terrain, done: usize, step: usize) -> usize {
        let due = done + self.edits[done..].partition_point(|timed| timed.step <= step);
        for timed in &self.edits[done..due] {
            terrain.apply(&timed.edit).expect("a scene's edits are checked");
        }
        due
    }
}
