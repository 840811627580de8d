//! Starts a scene at the precision that it names.

use crate::{RunError, Scene, Simulation};
use nebula_physics::Precision;

impl Scene {
    /// A run of the scene, before its first step.
    ///
    /// # Errors
    /// If its strategy cannot hold its world.
    pub fn start(&self) -> Result<Box<dyn Simulation + '_>, RunError> {
        Ok(match self.physics.precision {
            Precision::F32 => Box::new(crate::f32::Run::new(self)?),
            Precision::F64 => Box::new(crate::f64::Run::new(self)?),
        })
    }
}
