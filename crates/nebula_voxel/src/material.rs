//! What cells are made of.

use crate::MaterialShape;
use crate::error::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// What a cell holds: an index into [`Materials`].
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct MaterialId(pub u16);

impl MaterialId {
    /// Nothing. Painting with it digs.
    pub const AIR: Self = Self(0);
    /// What height maps and the depths of seeded terrain are made of.
    pub const ROCK: Self = Self(1);
    /// What a [sea](crate::Source::with_sea) is made of. It lies past every voxel model's palette.
    /// It is not solid in any table, unless you set it to be.
    pub const WATER: Self = Self(256);
}

/// How a material looks and behaves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    /// For people.
    pub name: String,
    /// Red, green and blue in sRGB.
    pub color: [u8; 3],
    /// The coefficient of friction.
    pub friction: f64,
    /// The share of its speed that a bounce keeps.
    pub restitution: f64,
    /// Whether things collide with it. Water and plants are drawn but are not solid.
    pub solid: bool,
    /// What it fills of its cell, if it is solid.
    #[serde(default)]
    pub shape: MaterialShape,
}

impl Material {
    /// A material with friction 0.5 and no bounce. It is solid unless its name is "water".
    pub fn new(name: impl Into<String>, color: [u8; 3]) -> Self {
        let name = name.into();
        let solid = !name.eq_ignore_ascii_case("water");
        Self { name, color, friction: 0.5, restitution: 0.0, solid, shape: MaterialShape::CUBE }
    }

    /// What [`MaterialId::WATER`] is until it is set: blue, and not solid.
    pub fn water() -> Self {
        Self::new("water", [34, 86, 150])
    }

    /// Whether it is solid and smooth.
    #[inline]
    pub fn is_smooth(&self) -> bool {
        self.solid && self.shape.is_smooth()
    }

    /// Whether it is solid, and a cube or a block shape.
    #[inline]
    pub(crate) fn is_block(&self) -> bool {
        self.solid && !self.shape.is_smooth()
    }

    #[inline]
    fn is_shaped(&self) -> bool {
        self.solid && !self.shape.parts().is_empty()
    }

    fn is_sloped(&self) -> bool {
        self.solid && self.shape.parts().iter().any(|part| !part.is_box())
    }

    /// Its colour as shares of light, which is what renderers compute with.
    pub fn linear_color(&self) -> [f32; 3] {
        self.color.map(|byte| match f32::from(byte) / 255.0 {
            dark @ ..0.04045 => dark / 12.92,
            value => libm::powf((value + 0.055) / 1.055, 2.4),
        })
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::new("", [150, 144, 134])
    }
}

/// How a material behaves in a contact.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Surface {
    /// As [`Material::friction`].
    pub friction: f64,
    /// As [`Material::restitution`].
    pub restitution: f64,
}

impl From<&Material> for Surface {
    fn from(material: &Material) -> Self {
        Self { friction: material.friction, restitution: material.restitution }
    }
}

/// The table of materials. An id that was never set is a [`Material::default`], or else
/// [water](Material::water).
#[derive(Clone, Debug, PartialEq)]
pub struct Materials {
    listed: Vec<Material>,
    unlisted: Material,
    unlisted_water: Material,
    /// How many of `listed` have block shapes, and how many of those have slopes.
    shaped: usize,
    sloped: usize,
    /// How many are smooth.
    smooth: usize,
}

impl Default for Materials {
    fn default() -> Self {
        let air = Material { solid: false, ..Material::new("air", [0; 3]) };
        Self {
            listed: vec![air],
            unlisted: Material::default(),
            unlisted_water: Material::water(),
            shaped: 0,
            sloped: 0,
            smooth: 0,
        }
    }
}

impl Materials {
    /// The material with this id.
    #[inline]
    pub fn get(&self, id: MaterialId) -> &Material {
        match self.listed.get(usize::from(id.0)) {
            Some(material) => material,
            None if id == MaterialId::WATER => &self.unlisted_water,
            None => &self.unlisted,
        }
    }

    /// Defines a material.
    ///
    /// # Errors
    /// If `id` is air, or friction or restitution is negative or not finite.
    pub fn set(&mut self, id: MaterialId, material: Material) -> Result<(), Error> {
        Error::unless(id != MaterialId::AIR, "a material's id", "1 or more (0 is air)", id.0)?;
        for (name, value) in
            [("friction", material.friction), ("restitution", material.restitution)]
        {
            Error::unless(
                value >= 0.0 && value.is_finite(),
                name,
                "finite and not negative",
                value,
            )?;
        }
        let index = usize::from(id.0);
        for skipped in self.listed.len()..=index {
            self.listed.push(self.get(MaterialId(skipped as u16)).clone());
        }
        let old = &self.listed[index];
        self.shaped =
            self.shaped + usize::from(material.is_shaped()) - usize::from(old.is_shaped());
        self.sloped =
            self.sloped + usize::from(material.is_sloped()) - usize::from(old.is_sloped());
        self.smooth =
            self.smooth + usize::from(material.is_smooth()) - usize::from(old.is_smooth());
        self.listed[index] = material;
        Ok(())
    }

    /// This table with [rock](MaterialId::ROCK), and every other solid cube that was set, made smooth.
    pub fn smoothed(mut self) -> Self {
        let set = self.iter().filter(|(_, material)| **material != self.unlisted).map(|(id, _)| id);
        for id in Vec::from_iter(set.chain([MaterialId::ROCK])) {
            let material = self.get(id);
            if material.solid && material.shape.is_cube() {
                let smooth = Material { shape: MaterialShape::SMOOTH, ..material.clone() };
                self.set(id, smooth).expect("a table holds only valid materials");
            }
        }
        self
    }

    /// Whether any solid material is smooth.
    #[inline]
    pub fn has_smooth(&self) -> bool {
        self.smooth > 0
    }

    /// Whether any solid material has a block shape.
    #[inline]
    #[doc(hidden)]
    pub fn has_shapes(&self) -> bool {
        self.shaped > 0
    }

    /// Whether any block shape has a part that is not a box.
    #[inline]
    pub(crate) fn has_slopes(&self) -> bool {
        self.sloped > 0
    }

    /// Whether a material is solid, and has a block shape.
    #[inline]
    pub(crate) fn is_shaped(&self, id: MaterialId) -> bool {
        self.get(id).is_shaped()
    }

    /// Takes from `other` each material that this table has not set.
    pub fn fill_from(&mut self, other: &Self) {
        self.fill_where(other, |_| true);
    }

    pub(crate) fn fill_where(&mut self, other: &Self, is_wanted: impl Fn(&Material) -> bool) {
        let unset = Self::default();
        for (id, material) in other.iter().filter(|(_, material)| is_wanted(material)) {
            if self.get(id) == unset.get(id) && material != unset.get(id) {
                self.set(id, material.clone()).expect("a table holds only valid materials");
            }
        }
    }

    /// Each surface that a solid material has, once, in order of id. There is always one, since ids
    /// that were never set have the default.
    pub fn surfaces(&self) -> Vec<Surface> {
        let mut surfaces = Vec::new();
        for surface in
            self.listed.iter().chain([&self.unlisted]).filter(|m| m.solid).map(Surface::from)
        {
            if !surfaces.contains(&surface) {
                surfaces.push(surface);
            }
        }
        surfaces
    }

    /// The [linear colour](Material::linear_color) of each of the 65,536 ids, for a renderer to index.
    pub fn palette(&self) -> Vec<[f32; 3]> {
        let mut colors = Vec::from_iter(self.listed.iter().map(Material::linear_color));
        colors.resize(1 << 16, self.unlisted.linear_color());
        colors[usize::from(MaterialId::WATER.0)] = self.get(MaterialId::WATER).linear_color();
        colors
    }

    /// Every material up to the highest id that was set.
    pub fn iter(&self) -> impl Iterator<Item = (MaterialId, &Material)> {
        (0..=u16::MAX).map(MaterialId).zip(&self.listed)
    }
}

/// As a list, from id 1 on.
impl Serialize for Materials {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.listed[1..].serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Materials {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let listed = Vec::<Material>::deserialize(deserializer)?;
        if listed.len() > usize::from(u16::MAX) {
            return Err(de::Error::invalid_length(listed.len(), &"at most 65,535 materials"));
        }
        let mut materials = Self::default();
        for (id, material) in (1..=u16::MAX).zip(listed) {
            materials.set(MaterialId(id), material).map_err(de::Error::custom)?;
        }
        Ok(materials)
    }
}
