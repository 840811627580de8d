//! The settings of a character, which are the same at both precisions.

use nebula_voxel::Error;

/// The build of a character. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct CharacterSettings {
    /// Half the length of the capsule's straight part.
    pub half_height: f64,
    /// Of the capsule.
    pub radius: f64,
    /// The highest step that it walks up, and the deepest that it follows down without a fall.
    pub step_height: f64,
    /// The steepest slope that it stands on, in radians.
    pub max_slope: f64,
    /// What it pushes bodies with, in kilograms.
    pub mass: f64,
}

impl Default for CharacterSettings {
    fn default() -> Self {
        Self { half_height: 0.5, radius: 0.4, step_height: 1.05, max_slope: 0.8, mass: 80.0 }
    }
}

impl CharacterSettings {
    /// Checks every value.
    ///
    /// # Errors
    /// For the first that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        let Self { half_height, radius, step_height, max_slope, mass } = *self;
        Error::unless(
            (0.01..=1e3).contains(&radius),
            "a character's radius",
            "from 0.01 to 1000 metres",
            radius,
        )?;
        for (name, length) in
            [("a character's half height", half_height), ("step_height", step_height)]
        {
            Error::unless((0.0..=1e3).contains(&length), name, "from 0 to 1000 metres", length)?;
        }
        Error::unless(
            (0.01..=1.5).contains(&max_slope),
            "max_slope",
            "from 0.01 to 1.5 radians",
            max_slope,
        )?;
        Error::unless(
            mass > 0.0 && mass.is_finite(),
            "a character's mass",
            "positive and finite",
            mass,
        )
    }
}
