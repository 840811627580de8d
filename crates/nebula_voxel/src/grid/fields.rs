//! A grid as a serde value. The fields here, and their order, are part of the format of saved worlds.

use super::{Grid, Map};
use glam::DMat3;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum GridFields {
    Flat { edges: [f64; 9], origin: [f64; 3] },
    Planet { radius: f64, voxel_size: f64 },
}

impl Serialize for Grid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = match &self.map {
            Map::Flat(flat) => {
                GridFields::Flat { edges: flat.edges.to_cols_array(), origin: flat.origin.into() }
            }
            Map::Planet(planet) => {
                GridFields::Planet { radius: planet.radius, voxel_size: self.voxel_size }
            }
        };
        fields.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Grid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let grid = match GridFields::deserialize(deserializer)? {
            GridFields::Flat { edges, origin } => Self::sheared(DMat3::from_cols_array(&edges))
                .and_then(|grid| grid.with_origin(origin)),
            GridFields::Planet { radius, voxel_size } => Self::planet(radius, voxel_size),
        };
        grid.map_err(de::Error::custom)
    }
}
