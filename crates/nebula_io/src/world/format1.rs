//! Reads saved worlds of format 1. The fields here, and their order, are that format.
//!
//! Its trees are read whole, and become those of today in memory. The next save writes them as such.

use super::header::{self, Edits, Header, Kept, MaterialFields};
use super::heights::HeightFields;
use super::records::{self, HEADER_ID};
use super::source::{self, SourceFields};
use super::store::{Store, damaged};
use crate::Fault;
use nebula_voxel::saving::{self, CubeFrame, Format1Node};
use nebula_voxel::{BrickCells, Cube, Grid, Material, MaterialId, RegionBounds};
use serde::Deserialize;

#[derive(Deserialize)]
struct HeaderFields {
    grid: Grid,
    materials: Vec<MaterialFields>,
    land: Land,
    seas: Vec<f64>,
    edits: Layers,
    next_id: u64,
}

#[derive(Deserialize)]
enum Land {
    Empty,
    Level,
    Seeded { seed: u64, version: u32 },
    Heights(HeightFields),
    Cube(Tree),
    Own { name: String, version: u32 },
}

#[derive(Deserialize)]
pub(super) struct Layers {
    built: Tree,
    /// Not air where edits have taken the source away.
    cleared: Tree,
}

#[derive(Deserialize)]
pub(super) struct Tree {
    root: Link,
    frame: CubeFrame,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
enum Link {
    Uniform(MaterialId),
    Brick { id: u64 },
    Branch { id: u64, count: u128, topmost: MaterialId, extent: RegionBounds },
}

pub(super) fn header(bytes: &[u8]) -> Result<Header, Fault> {
    let fields: HeaderFields = records::value_of(HEADER_ID, bytes)?;
    let land = match fields.land {
        Land::Empty => source::Land::Empty,
        Land::Level => source::Land::Level,
        Land::Seeded { seed, version } => source::Land::Seeded { seed, version },
        Land::Heights(fields) => source::Land::Heights(fields, None),
        Land::Cube(tree) => source::Land::Format1Cube(tree),
        Land::Own { name, version } => source::Land::Own { name, version },
    };
    // Its tables filled the gap before a higher id with defaults, even in the place of water.
    let has_ids_past_water = fields.materials.len() > usize::from(MaterialId::WATER.0);
    let mut materials = header::materials_of(fields.materials)?;
    if has_ids_past_water && *materials.get(MaterialId::WATER) == Material::default() {
        materials.set(MaterialId::WATER, Material::water())?;
    }
    Ok(Header {
        grid: fields.grid,
        materials,
        source: SourceFields { land, seas: fields.seas },
        edits: Edits::Format1(fields.edits),
        next_id: fields.next_id,
        // The upgrade drops the old trees.
        sweep_at: 0,
        kept: Kept::default(),
    })
}

pub(super) struct Reader<'a> {
    store: &'a Store,
    /// What stands in for filled cells that cannot be read.
    solid: MaterialId,
    /// Why some could not be.
    pub losses: Vec<Fault>,
    pub edited_bricks: u64,
}

impl<'a> Reader<'a> {
    pub fn new(store: &'a Store, solid: MaterialId) -> Self {
        Self { store, solid, losses: Vec::new(), edited_bricks: 0 }
    }

    pub fn model(&mut self, tree: &Tree) -> Result<Cube, Fault> {
        self.cube(tree, self.solid).map(|(cube, _)| cube)
    }

    /// What was built, and where the source was cleared. A dig that cannot be read counts as not dug.
    pub fn layers(&mut self, layers: &Layers) -> Result<[Cube; 2], Fault> {
        let (built, built_bricks) = self.cube(&layers.built, self.solid)?;
        let (cleared, cleared_bricks) = self.cube(&layers.cleared, MaterialId::AIR)?;
        self.edited_bricks = built_bricks + cleared_bricks;
        Ok([built, cleared])
    }

    /// Also counts its bricks.
    fn cube(&mut self, tree: &Tree, stand_in: MaterialId) -> Result<(Cube, u64), Fault> {
        let mut bricks = 0;
        let cube = saving::read_format1_cube(&tree.frame, tree.root, |link, is_leaf| {
            bricks += u64::from(matches!(link, Link::Brick { .. }));
            match self.node(link, is_leaf) {
                // Any other fault may pass, so it must not become a loss for good.
                Err(loss @ Fault::Damaged { .. }) => {
                    self.losses.push(loss);
                    Ok(Format1Node::Uniform(stand_in))
                }
                other => other,
            }
        })?;
        Ok((cube, bricks))
    }

    fn node(&self, link: Link, is_leaf: bool) -> Result<Format1Node<Link>, Fault> {
        match link {
            Link::Uniform(material) => Ok(Format1Node::Uniform(material)),
            Link::Brick { id } if is_leaf => Ok(Format1Node::Brick(self.brick(id)?)),
            Link::Branch { id, .. } if !is_leaf => {
                Ok(Format1Node::Branch(records::read_value(self.store, id)?))
            }
            _ => Err(damaged("a node lies at the wrong depth")),
        }
    }

    fn brick(&self, id: u64) -> Result<Box<BrickCells>, Fault> {
        let mut brick = Box::new(BrickCells::filled(MaterialId::AIR));
        let cells = brick.as_mut_slice();
        let numbers = records::read_numbers(self.store, id, cells.len())?;
        for (cell, bytes) in cells.iter_mut().zip(numbers) {
            *cell = MaterialId(u16::from_le_bytes(bytes));
        }
        Ok(brick)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The table in a header of format 1 that lists these materials.
    fn opened(listed: &[Material]) -> nebula_voxel::Materials {
        let fields = listed.iter().map(|m| (&m.name, m.color, m.friction, m.restitution, m.solid));
        let (level_ground, no_seas) = (1_u8, 0_u8);
        let empty_tree = ([0_u8; 2], (5_u8, true, [0_u16; 4]));
        let grid = Grid::flat(1.0).unwrap();
        let all =
            (grid, Vec::from_iter(fields), level_ground, no_seas, [empty_tree; 2], [1_u64; 2]);
        header(&records::of_value(&all)).unwrap().materials
    }

    #[test]
    fn a_filler_in_the_place_of_water_opens_as_water() {
        let mut listed = vec![Material::default(); 300];
        assert_eq!(*opened(&listed).get(MaterialId::WATER), Material::water());
        assert!(opened(&listed[..256]).get(MaterialId::WATER).solid, "the last entry was set");
        listed[255].name = "ice".into();
        assert!(opened(&listed).get(MaterialId::WATER).solid);
    }
}
