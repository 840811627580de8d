//! The record that says what a world is. The fields here, and their order, are the format.
//!
//! It is a list of named sections, so that a later release can add one without a new format.

use super::format1;
use super::records::{self, FIRST_ID, HEADER_ID};
use super::source::SourceFields;
use super::store::{Store, damaged};
use crate::Fault;
use nebula_voxel::saving::Root;
use nebula_voxel::{Grid, Material, MaterialId, MaterialShape, Materials};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// Far more ids than any world uses, and far enough from overflow.
pub(super) const MAX_ID: u64 = 1 << 60;

/// The first byte of the record. That of format 1 is 0 or 1.
const MARKER: u8 = 2;

pub(super) struct Header {
    pub grid: Grid,
    pub materials: Materials,
    pub source: SourceFields,
    pub edits: Edits,
    /// The first id that no record has had.
    pub next_id: u64,
    /// When that reaches this, unused records are dropped.
    pub sweep_at: u64,
    pub kept: Kept,
}

pub(super) enum Edits {
    Tree(Root),
    Format1(format1::Layers),
}

/// What a terrain does not know, and so passes from one save of a world to the next.
#[derive(Clone, Default)]
pub(super) struct Kept {
    /// In m/s² along up.
    pub gravity: Option<f64>,
    /// Why parts of the world could not be read when it was upgraded.
    pub losses: Vec<String>,
    /// From a later release.
    unknown: Vec<Section>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Section {
    name: String,
    /// Whether a release that does not know it has to refuse the world. If not, it keeps the section.
    is_required: bool,
    bytes: Vec<u8>,
}

impl Section {
    fn new(name: &str, is_required: bool, value: &impl Serialize) -> Self {
        Self { name: name.into(), is_required, bytes: records::of_value(value) }
    }
}

/// The sections that are yet to be read.
struct Sections(Vec<Section>);

impl Sections {
    fn optional<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>, Fault> {
        let Some(index) = self.0.iter().position(|section| section.name == name) else {
            return Ok(None);
        };
        let value = postcard::from_bytes(&self.0.remove(index).bytes);
        value.map(Some).map_err(|cause| damaged(format!("its header's {name}: {cause}")))
    }

    fn required<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, Fault> {
        self.optional(name)?.ok_or_else(|| damaged(format!("its header has no {name}")))
    }

    fn into_unknown(self) -> Result<Vec<Section>, Fault> {
        match self.0.iter().find(|section| section.is_required) {
            Some(Section { name, .. }) => Err(Fault::Unsupported(format!(
                "it uses {name:?}, which this release does not have; open it with a later release of Nebula Terrain"
            ))),
            None => Ok(self.0),
        }
    }
}

/// Name, colour, friction, restitution, and whether it is solid.
pub(super) type MaterialFields = (String, [u8; 3], f64, f64, bool);

/// `fields` start at id 1.
pub(super) fn materials_of(fields: Vec<MaterialFields>) -> Result<Materials, Fault> {
    let mut materials = Materials::default();
    for (id, (name, color, friction, restitution, solid)) in (1..=u16::MAX).zip(fields) {
        materials.set(
            MaterialId(id),
            Material { name, color, friction, restitution, solid, shape: MaterialShape::CUBE },
        )?;
    }
    Ok(materials)
}

fn fields_of(materials: &Materials) -> Vec<MaterialFields> {
    let listed = materials.iter().skip(1);
    listed.map(|(_, m)| (m.name.clone(), m.color, m.friction, m.restitution, m.solid)).collect()
}

/// Those that are not cubes.
fn shapes_of(materials: &Materials) -> Vec<(MaterialId, &MaterialShape)> {
    let shapes = materials.iter().map(|(id, material)| (id, &material.shape));
    shapes.filter(|(_, shape)| !shape.is_cube()).collect()
}

fn with_shapes(
    mut materials: Materials,
    shapes: Vec<(MaterialId, MaterialShape)>,
) -> Result<Materials, Fault> {
    for (id, shape) in shapes {
        materials.set(id, Material { shape, ..materials.get(id).clone() })?;
    }
    Ok(materials)
}

pub(super) fn check_version(what: &'static str, found: u32, known: u32) -> Result<(), Fault> {
    match found {
        0 => Err(damaged(format!("its {what} has no version"))),
        _ if found > known => Err(Fault::Newer { what, found, known }),
        _ => Ok(()),
    }
}

pub(super) fn check_gravity(gravity: Option<f64>) -> Result<(), Fault> {
    let gravity = gravity.unwrap_or_default();
    Ok(nebula_voxel::Error::unless(gravity.is_finite(), "gravity", "finite", gravity)?)
}

impl Header {
    /// `None` for a file that is yet to appear.
    pub fn read(store: &Store) -> Result<Option<Self>, Fault> {
        if store.is_new() {
            return Ok(None);
        }
        Self::from_bytes(&store.read(HEADER_ID)?).map(Some)
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, Fault> {
        let header = match bytes {
            [MARKER, sections @ ..] => Self::of_sections(records::value_of(HEADER_ID, sections)?)?,
            _ => format1::header(bytes)?,
        };
        if !(FIRST_ID..MAX_ID).contains(&header.next_id) {
            return Err(damaged("its count of records is out of range"));
        }
        header.source.check()?;
        check_gravity(header.kept.gravity)?;
        Ok(header)
    }

    fn of_sections(sections: Vec<Section>) -> Result<Self, Fault> {
        let mut sections = Sections(sections);
        let (next_id, sweep_at) = sections.required("ids")?;
        let materials = materials_of(sections.required("materials")?)?;
        Ok(Self {
            grid: sections.required("grid")?,
            materials: with_shapes(materials, sections.optional("shapes")?.unwrap_or_default())?,
            source: sections.required("source")?,
            edits: Edits::Tree(sections.required("edits")?),
            next_id,
            sweep_at,
            kept: Kept {
                gravity: sections.optional("gravity")?,
                losses: sections.optional("losses")?.unwrap_or_default(),
                unknown: sections.into_unknown()?,
            },
        })
    }

    /// # Panics
    /// If it is of format 1, which is never written.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Edits::Tree(edits) = &self.edits else { panic!("format 1 is never written") };
        let mut sections = vec![
            Section::new("grid", true, &self.grid),
            Section::new("materials", true, &fields_of(&self.materials)),
            Section::new("source", true, &self.source),
            Section::new("edits", true, edits),
            Section::new("ids", true, &(self.next_id, self.sweep_at)),
        ];
        let shapes = shapes_of(&self.materials);
        if !shapes.is_empty() {
            sections.push(Section::new("shapes", true, &shapes));
        }
        if let Some(gravity) = &self.kept.gravity {
            sections.push(Section::new("gravity", false, gravity));
        }
        if !self.kept.losses.is_empty() {
            sections.push(Section::new("losses", false, &self.kept.losses));
        }
        sections.extend_from_slice(&self.kept.unknown);
        records::of_value(&(MARKER, sections))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::WorldFile;
    use crate::world::source::Land;
    use crate::world::store::{Access, Transaction};
    use nebula_voxel::{Level, Seeded, Terrain};

    /// Saves a world, and adds a section to it as a later release would.
    fn save_with_section(path: &std::path::Path, is_required: bool) {
        let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Level);
        WorldFile::replace(path).unwrap().save(&terrain.snapshot()).unwrap();
        let store = Store::open(path, Access::Write).unwrap();
        let mut header = Header::read(&store).unwrap().unwrap();
        header.kept.unknown.push(Section::new("weather", is_required, &77_u8));
        let records = [(HEADER_ID, header.to_bytes())].into_iter();
        store.write(&Transaction::default(), records).unwrap();
    }

    #[test]
    fn the_generators_version_is_saved_and_one_that_is_unknown_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let file = WorldFile::create(folder.path().join("world.nebula")).unwrap();
        let source = Seeded::new(7).with_version(1).unwrap();
        file.save(&Terrain::new(Grid::flat(1.0).unwrap(), source).snapshot()).unwrap();
        let mut header = Header::read(&file.store).unwrap().unwrap();
        assert!(matches!(header.source.land, Land::Seeded { seed: 7, version: 1 }));

        let version = Seeded::VERSION + 1;
        header.source.land = Land::Seeded { seed: 7, version };
        assert!(matches!(Header::from_bytes(&header.to_bytes()), Err(Fault::Newer { .. })));
        assert!(Seeded::new(7).with_version(version).is_err());
    }

    #[test]
    fn an_unknown_section_is_kept_unless_it_is_required() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("world.nebula");
        save_with_section(&path, false);
        let file = WorldFile::open(&path).unwrap();
        file.save(&file.terrain().unwrap().snapshot()).unwrap();
        let unknown = Header::read(&file.store).unwrap().unwrap().kept.unknown;
        assert_eq!(
            (unknown.len(), &*unknown[0].name, &*unknown[0].bytes),
            (1, "weather", &[77][..])
        );
        drop(file);

        save_with_section(&path, true);
        let refusal = WorldFile::open(&path).unwrap_err().to_string();
        assert!(refusal.contains("\"weather\"") && refusal.contains("later release"), "{refusal}");
    }
}
