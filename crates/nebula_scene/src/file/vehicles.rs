//! `[[vehicle]]`.

use super::Cause;
use super::place::{Ground, Place};
use super::values::{Number, Triple};
use crate::{Form, Vehicle};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct VehicleTable {
    position: Place,
    above_ground: Option<Number>,
    velocity: Option<Triple>,
}

impl VehicleTable {
    pub fn vehicle(&self, ground: &Ground) -> Result<Vehicle, Cause> {
        let velocity = self.velocity.unwrap_or_default().0;
        let rotation =
            Vehicle { position: ground.locate(self.position)?, velocity }.rotation(ground.grid());
        let outline = Form::Cuboid { half_extents: Vehicle::HALF_EXTENTS };
        let position = ground.place(self.position, self.above_ground, &outline, rotation)?;
        Ok(Vehicle { position, velocity })
    }
}
