//! Turns the names of blocks into materials.

use super::colors::color;
use super::shapes::{Family, Properties};
use crate::Fault;
use nebula_voxel::{Material, MaterialId, MaterialShape, Materials};
use std::collections::HashMap;

/// Things pass through a block whose name is one of these, or ends in one after an underscore.
const PASSABLE: &str = "water lava bubble_column fire portal gateway light structure_void powder_snow \
    grass fern bush seagrass kelp plant sugar_cane vine vines lichen vein sapling propagule shoot \
    sprouts fungus mushroom lily_pad petals wildflowers litter hanging_moss small_dripleaf spore_blossom \
    crimson_roots warped_roots hanging_roots coral fan pickle frogspawn \
    dandelion poppy orchid allium bluet tulip daisy cornflower valley rose sunflower lilac peony \
    torchflower eyeblossom cactus_flower \
    wheat carrots potatoes beetroots crop nether_wart melon_stem pumpkin_stem dripleaf_stem \
    torch sign banner rail button plate lever wire tripwire hook ladder cobweb carpet snow";

/// The friction of the blocks that are slippery in the game.
const ICE_FRICTION: f64 = 0.05;

pub(super) struct Blocks {
    /// Of the blocks that are cubes in every state.
    ids: HashMap<String, MaterialId>,
    /// Of the others: each state that has been seen.
    shaped_ids: HashMap<String, HashMap<Properties, MaterialId>>,
    last_id: u16,
    pub materials: Materials,
}

impl Default for Blocks {
    fn default() -> Self {
        let air = ["air", "cave_air", "void_air"].map(|name| (name.to_owned(), MaterialId::AIR));
        let mut blocks = Self {
            ids: air.into(),
            shaped_ids: HashMap::new(),
            last_id: MaterialId::ROCK.0,
            materials: Materials::default(),
        };
        for (name, id) in [("stone", MaterialId::ROCK), ("water", MaterialId::WATER)] {
            blocks.define(name, id, MaterialShape::CUBE);
            blocks.ids.insert(name.to_owned(), id);
        }
        blocks
    }
}

impl Blocks {
    /// Stone and water have the library's own ids. The others get theirs as they first appear, one for each shape.
    pub fn id(&mut self, name: &str, state: &Properties) -> Result<MaterialId, Fault> {
        let name = name.strip_prefix("minecraft:").unwrap_or(name);
        if let Some(&id) = self.ids.get(name) {
            return Ok(id);
        }
        if let Some(family) = Family::of(name) {
            return self.shaped_id(name, family, state);
        }
        let id = self.add(name, MaterialShape::CUBE)?;
        self.ids.insert(name.to_owned(), id);
        Ok(id)
    }

    fn shaped_id(
        &mut self,
        name: &str,
        family: Family,
        state: &Properties,
    ) -> Result<MaterialId, Fault> {
        let states = self.shaped_ids.entry(name.to_owned()).or_default();
        if let Some(&id) = states.get(state) {
            return Ok(id);
        }
        let shape = family.shape(state);
        let alike = states.values().copied().find(|&id| self.materials.get(id).shape == shape);
        let id = alike.map_or_else(|| self.add(name, shape), Ok)?;
        self.shaped_ids.entry(name.to_owned()).or_default().insert(state.clone(), id);
        Ok(id)
    }

    fn add(&mut self, name: &str, shape: MaterialShape) -> Result<MaterialId, Fault> {
        Fault::check_limit(u64::from(self.last_id) + 1, u16::MAX.into(), "kinds of block")?;
        self.last_id += 1 + u16::from(self.last_id + 1 == MaterialId::WATER.0);
        self.define(name, MaterialId(self.last_id), shape);
        Ok(MaterialId(self.last_id))
    }

    fn define(&mut self, name: &str, id: MaterialId, shape: MaterialShape) {
        // A mod's blocks have its name in front.
        let words = format!("_{}", name.rsplit(':').next().unwrap_or(name));
        let ends_in =
            |ending: &str| words.strip_suffix(ending).is_some_and(|rest| rest.ends_with('_'));
        let mut material = Material { shape, ..Material::new(name, color(&words)) };
        material.solid = !PASSABLE.split(' ').any(ends_in) || words.starts_with("_potted_");
        if ends_in("ice") {
            material.friction = ICE_FRICTION;
        }
        self.materials.set(id, material).expect("the values are valid");
    }
}
