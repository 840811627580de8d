//! `[[material]]`.

use super::Cause;
use super::values::{Amount, List};
use nebula_voxel::{Face, Material, MaterialId, MaterialShape, Materials};
use serde::Deserialize;
use std::collections::BTreeSet;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MaterialTable {
    id: u16,
    name: Option<String>,
    color: Option<Color>,
    friction: Option<Amount>,
    restitution: Option<Amount>,
    solid: Option<bool>,
    shape: Option<ShapeName>,
    facing: Option<Facing>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ShapeName {
    Cube,
    Smooth,
    Slab,
    Stairs,
    Ramp,
}

/// The side toward which a shape rises.
#[derive(Clone, Copy, Deserialize)]
enum Facing {
    #[serde(rename = "+x")]
    PosX,
    #[serde(rename = "-x")]
    NegX,
    #[serde(rename = "+z")]
    PosZ,
    #[serde(rename = "-z")]
    NegZ,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a color is \"#rrggbb\" or three whole numbers from 0 to 255")]
enum Color {
    Bytes(List<u8, 3>),
    Hex(String),
}

impl Color {
    fn bytes(&self) -> Result<[u8; 3], Cause> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.0),
            Self::Hex(text) => {
                let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6);
                let value = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
                let [_, r, g, b] = value
                    .ok_or_else(|| format!("color {text:?} is not \"#rrggbb\""))?
                    .to_be_bytes();
                Ok([r, g, b])
            }
        }
    }
}

/// `surface` in `[world]`.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Surface {
    Blocks,
    Smooth,
}

impl Surface {
    /// Gives its shape to each solid material that has none of its own: the source's, rock, and those that edits use.
    pub fn apply<'a>(
        self,
        materials: &mut Materials,
        tables: impl Iterator<Item = &'a MaterialTable>,
        used: impl Iterator<Item = MaterialId>,
    ) -> Result<(), Cause> {
        let shape = match self {
            Self::Blocks => MaterialShape::CUBE,
            Self::Smooth => MaterialShape::SMOOTH,
        };
        let mut ids = BTreeSet::from_iter(
            materials.iter().map(|(id, _)| id).chain(used).chain([MaterialId::ROCK]),
        );
        for table in tables.filter(|table| table.shape.is_some()) {
            ids.remove(&MaterialId(table.id));
        }
        for id in ids {
            let old = materials.get(id);
            if old.solid && old.shape.parts().is_empty() && old.shape != shape {
                materials.set(id, Material { shape: shape.clone(), ..old.clone() })?;
            }
        }
        Ok(())
    }
}

impl MaterialTable {
    fn shape(&self) -> Result<Option<MaterialShape>, Cause> {
        let facing = match self.facing {
            None | Some(Facing::PosX) => Face::PosX,
            Some(Facing::NegX) => Face::NegX,
            Some(Facing::PosZ) => Face::PosZ,
            Some(Facing::NegZ) => Face::NegZ,
        };
        Ok(Some(match self.shape {
            None if self.facing.is_some() => return Err("facing needs a shape to turn".into()),
            None => return Ok(None),
            Some(ShapeName::Cube) => MaterialShape::CUBE,
            Some(ShapeName::Smooth) => MaterialShape::SMOOTH,
            Some(ShapeName::Slab) => MaterialShape::slab(Face::NegY),
            Some(ShapeName::Stairs) => MaterialShape::stairs(Face::NegY, facing)?,
            Some(ShapeName::Ramp) => MaterialShape::ramp(Face::NegY, facing)?,
        }))
    }

    /// Keys that are left out keep what the source gave them.
    pub fn apply(&self, materials: &mut Materials) -> Result<(), Cause> {
        let old = materials.get(MaterialId(self.id));
        let material = Material {
            name: self.name.as_ref().unwrap_or(&old.name).clone(),
            color: self.color.as_ref().map_or(Ok(old.color), Color::bytes)?,
            friction: self.friction.map_or(old.friction, |value| value.0),
            restitution: self.restitution.map_or(old.restitution, |value| value.0),
            solid: self.solid.unwrap_or(old.solid),
            shape: self.shape()?.unwrap_or_else(|| old.shape.clone()),
        };
        Ok(materials.set(MaterialId(self.id), material)?)
    }
}
