//! `[[character]]`.

use super::Cause;
use super::place::{Ground, Place};
use super::values::{List, Number, Triple};
use crate::{Character, Controller, Form};
use nebula_physics::CharacterSettings;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CharacterTable {
    capsule: Option<List<Number, 2>>,
    position: Place,
    above_ground: Option<Number>,
    velocity: Option<Triple>,
    step_height: Option<Number>,
    #[serde(default)]
    controller: Controller,
}

impl CharacterTable {
    pub fn character(&self, ground: &Ground) -> Result<Character, Cause> {
        let usual = CharacterSettings::default();
        let [half_height, radius] = self
            .capsule
            .map_or([usual.half_height, usual.radius], |sizes| sizes.0.map(|size| size.0));
        let step_height = self.step_height.map_or(usual.step_height, |height| height.0);
        let settings = CharacterSettings { half_height, radius, step_height, ..usual };
        settings.check()?;
        let capsule = Form::Capsule { half_height, radius };
        let upright = ground.grid().up_frame(ground.locate(self.position)?);
        let position = ground.place(self.position, self.above_ground, &capsule, upright)?;
        Ok(Character {
            settings,
            position,
            velocity: self.velocity.unwrap_or_default().0,
            controller: self.controller,
        })
    }
}
