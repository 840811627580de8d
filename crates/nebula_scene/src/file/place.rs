//! Places, by coordinates or by latitude and longitude, and the ground that some are measured from.

use super::Cause;
use super::landing::landing_point;
use super::values::{Number, Triple};
use crate::{Form, Scene};
use nebula_voxel::glam::DQuat;
use nebula_voxel::{Grid, LatLon, Terrain, WorldPoint};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::{Deserialize, Deserializer, de};
use std::cell::OnceCell;

#[derive(Clone, Copy)]
pub(super) enum Place {
    Point(WorldPoint),
    OnPlanet(PlanetPlace),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PlanetPlace {
    latitude: Number,
    longitude: Number,
    /// Above the radius.
    height: Option<Number>,
    above_ground: Option<Number>,
}

/// By hand, because an untagged enum would hide which number is at fault.
impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> de::Visitor<'de> for Either {
            type Value = Place;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("[x, y, z] or { latitude = …, longitude = … }")
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, numbers: A) -> Result<Place, A::Error> {
                Triple::deserialize(SeqAccessDeserializer::new(numbers))
                    .map(|point| Place::Point(point.0.into()))
            }

            fn visit_map<A: de::MapAccess<'de>>(self, keys: A) -> Result<Place, A::Error> {
                PlanetPlace::deserialize(MapAccessDeserializer::new(keys)).map(Place::OnPlanet)
            }
        }
        deserializer.deserialize_any(Either)
    }
}

impl Place {
    /// How far above the ground it is, if that is what it is measured from.
    pub fn above_ground(&self) -> Option<f64> {
        match self {
            Self::OnPlanet(place) if place.height.is_none() => {
                Some(place.above_ground.unwrap_or_default().0)
            }
            _ => None,
        }
    }
}

/// A scene's terrain with the edits of step 0 that it has so far, made only if it is needed.
pub(super) struct Ground<'a> {
    scene: &'a Scene,
    terrain: OnceCell<Terrain>,
}

impl<'a> Ground<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self { scene, terrain: OnceCell::new() }
    }

    pub fn grid(&self) -> &Grid {
        &self.scene.grid
    }

    pub fn terrain(&self) -> &Terrain {
        self.terrain.get_or_init(|| {
            let terrain = self.scene.terrain();
            self.scene.apply_edits(&terrain, 0, 0);
            terrain
        })
    }

    /// Whether there is any above or below a place.
    pub fn is_at(&self, place: WorldPoint) -> bool {
        self.terrain().surface_height(place).is_some()
    }

    /// Where, above or below `place`, a shape's middle is if it has `height` metres to fall.
    pub fn above(
        &self,
        place: WorldPoint,
        form: &Form,
        rotation: DQuat,
        height: f64,
    ) -> Result<WorldPoint, Cause> {
        let landed = landing_point(self.terrain(), place, form, rotation);
        let landed = landed.ok_or("there is no ground at its position")?;
        Ok(landed + self.grid().up(landed) * height)
    }

    /// Where a shape's middle goes, given its `position` and `above_ground` keys.
    pub fn place(
        &self,
        position: Place,
        above_ground: Option<Number>,
        form: &Form,
        rotation: DQuat,
    ) -> Result<WorldPoint, Cause> {
        let point = self.locate(position)?;
        match above_ground.map(|height| height.0).or(position.above_ground()) {
            Some(height) => self.above(point, form, rotation, height),
            None => Ok(point),
        }
    }

    pub fn locate(&self, place: Place) -> Result<WorldPoint, Cause> {
        let PlanetPlace { latitude, longitude, height, above_ground } = match place {
            Place::Point(point) => return Ok(point),
            Place::OnPlanet(place) => place,
        };
        let lat_lon = LatLon::new(latitude.0, longitude.0);
        lat_lon.check()?;
        let point = self
            .grid()
            .at(lat_lon, height.unwrap_or_default().0)
            .ok_or("latitude and longitude are only for planets")?;
        match (place.above_ground(), above_ground) {
            (Some(lift), _) => {
                let surface =
                    self.terrain().spawn_point(point, 0.0).ok_or("there is no ground there")?;
                Ok(surface + self.grid().up(surface) * lift)
            }
            (None, None) => Ok(point),
            (None, Some(_)) => Err("give at most one of `height` and `above_ground`".into()),
        }
    }
}
