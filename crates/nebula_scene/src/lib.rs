//! Scene files and their runner: a world, bodies, and things that happen, in TOML.
//!
//! ```
//! use nebula_scene::Scene;
//!
//! let text = r#"
//!     steps = 120
//!
//!     [[edit]]
//!     box = { min = [0, 0, 0], max = [8, 1, 8] }
//!     material = 1
//!
//!     [[body]]
//!     ball = 0.5
//!     position = [4, 3, 4]
//! "#;
//! let scene = Scene::parse(text, "example.toml".as_ref())?;
//! let report = scene.start()?.finish()?;
//! assert!((report.bodies[0].position[1] - 1.5).abs() < 0.002);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// One source serves both precisions.
#![allow(clippy::duplicate_mod)]

mod error;
mod file;
mod model;
mod picture;
mod report;
mod scene;
mod start;

pub use error::{Error, RunError};
pub use file::{Loading, is_same_file, parse_point};
pub use model::BodyModel;
pub use picture::Picture;
pub use report::{BodyState, CharacterState, RayState, Report, Simulation, VehicleState};
pub use scene::{Body, Camera, Character, Controller, Form, Push, Ray, Scene, TimedEdit, Vehicle};

/// Runs on `rapier3d`.
#[path = "."]
pub mod f32 {
    use nebula_physics::f32 as physics;
    mod builders;
    mod driver;
    mod walker;

    fn model_shape(model: &crate::BodyModel) -> physics::rapier::prelude::SharedShape {
        model.f32.clone()
    }
    mod run;
    pub use run::Run;
}

/// Runs on `rapier3d-f64`.
#[path = "."]
pub mod f64 {
    use nebula_physics::f64 as physics;
    pub(crate) mod builders;
    mod driver;
    mod walker;

    fn model_shape(model: &crate::BodyModel) -> physics::rapier::prelude::SharedShape {
        model.f64.clone()
    }
    mod run;
    pub use run::Run;
}
