//! What a run tells, whatever its precision.

use crate::{Picture, RunError};
use nebula_physics::ColliderMetrics;
use serde::Serialize;

/// A scene that is being run.
pub trait Simulation {
    /// The terrain as it is now.
    fn terrain(&self) -> &nebula_voxel::Terrain;

    /// Takes the next step, if one is left, and returns its number.
    ///
    /// # Errors
    /// If the step would not be simulated truly.
    fn step(&mut self) -> Result<Option<usize>, RunError>;

    /// The bodies now, in the scene's order.
    fn bodies(&self) -> Vec<BodyState>;

    /// The characters now, in the scene's order.
    fn characters(&self) -> Vec<CharacterState>;

    /// The vehicles now, in the scene's order.
    fn vehicles(&self) -> Vec<VehicleState>;

    /// Takes the steps that are left, and casts the rays.
    ///
    /// # Errors
    /// As [`Self::step`].
    fn finish(&mut self) -> Result<Report, RunError>;

    /// Draws the terrain and the bodies as they are now, on the global Rayon pool.
    fn picture(&self) -> Picture;
}

/// A body at one moment, in world metres.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct BodyState {
    pub position: [f64; 3],
    /// Axis times angle.
    pub rotation: [f64; 3],
    pub velocity: [f64; 3],
    pub spin: [f64; 3],
    pub sleeping: bool,
}

/// A character at one moment, in world metres.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CharacterState {
    /// The middle of its capsule.
    pub position: [f64; 3],
    /// Its controller's own flag.
    pub grounded: bool,
}

/// A vehicle at one moment, in world metres.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct VehicleState {
    pub position: [f64; 3],
    pub velocity: [f64; 3],
}

/// Where a ray met the terrain.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct RayState {
    pub distance: f64,
    pub normal: [f64; 3],
    pub material: u16,
}

/// The end of a run.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// In the scene's order.
    pub bodies: Vec<BodyState>,
    /// In the scene's order.
    pub characters: Vec<CharacterState>,
    /// In the scene's order.
    pub vehicles: Vec<VehicleState>,
    /// In the scene's order; `None` for a miss.
    pub rays: Vec<Option<RayState>>,
    /// Each step's wall time: edits, the terrain's update and Rapier's step together.
    pub step_us: Vec<f64>,
    /// What the strategy cost.
    pub metrics: ColliderMetrics,
    /// A digest of `bodies`, `characters` and `vehicles`.
    pub hash: String,
}

/// 64-bit FNV-1a over every bit of the states, which unlike the standard hasher never changes.
pub(crate) fn digest(
    bodies: &[BodyState],
    characters: &[CharacterState],
    vehicles: &[VehicleState],
) -> String {
    let bytes = bodies.iter().flat_map(|body| {
        let numbers =
            [body.position, body.rotation, body.velocity, body.spin].into_iter().flatten();
        numbers.flat_map(f64::to_le_bytes).chain([u8::from(body.sleeping)])
    });
    let walked = characters.iter().map(|character| character.position);
    let driven = vehicles.iter().flat_map(|vehicle| [vehicle.position, vehicle.velocity]);
    let places = walked.chain(driven).flatten().flat_map(f64::to_le_bytes);
    let hash = bytes.chain(places).fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    format!("{hash:016x}")
}
