//! Reads the terrain, and all else, from a saved world.

use super::header::{Edits, Header};
use super::source::{Land, source_of};
use super::store::{Store, damaged};
use super::{Session, WorldFile, format1, records};
use crate::{Error, Fault};
use nebula_voxel::saving::{self, IdSet, Link};
use nebula_voxel::{Grid, MaterialId, Materials, Planet, Recipe, Source, Terrain};
use std::sync::Arc;

/// How to [open](WorldFile::terrain_with_options) a saved terrain.
#[derive(Clone, Default)]
pub struct TerrainOptions {
    source: Option<Arc<dyn Source>>,
    materials: Option<Materials>,
    cache_bytes: Option<usize>,
}

impl TerrainOptions {
    /// For a world on a source of your own: the one that it was made with.
    pub fn source(self, source: impl Source) -> Self {
        Self { source: Some(Arc::new(source)), ..self }
    }

    /// A newer table. The materials that it sets replace the saved ones, and the next save keeps them.
    pub fn materials(self, materials: Materials) -> Self {
        Self { materials: Some(materials), ..self }
    }

    /// As [`TerrainBuilder::cache_bytes`](nebula_voxel::TerrainBuilder::cache_bytes).
    pub fn cache_bytes(self, bytes: usize) -> Self {
        Self { cache_bytes: Some(bytes), ..self }
    }
}

/// What a saved world holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Contents {
    /// Where its cells are.
    pub grid: Grid,
    /// What they held before any edit.
    pub source: Recipe,
    /// How many bricks of 16³ cells its edits take.
    pub edited_bricks: u64,
    /// How many records the file has for its terrain. Some may be left over from earlier saves.
    pub records: u64,
}

/// What stands in for cells that cannot be read.
pub(super) fn solid_material(materials: &Materials) -> MaterialId {
    (1..=u16::MAX).map(MaterialId).find(|&id| materials.get(id).solid).unwrap_or(MaterialId::ROCK)
}

impl WorldFile {
    /// The terrain as it was last saved. Its bricks are read when they are needed.
    ///
    /// # Errors
    /// If nothing is saved yet, the file is damaged, or its source is [your own](Self::terrain_with).
    pub fn terrain(&self) -> Result<Terrain, Error> {
        self.terrain_with_options(TerrainOptions::default())
    }

    /// As [`Self::terrain`], for a world on a source of your own. Pass the one that it was made with.
    ///
    /// # Errors
    /// As [`Self::terrain`], or if the name or version in the source's [`Recipe`] is not the saved one.
    pub fn terrain_with(&self, source: impl Source) -> Result<Terrain, Error> {
        self.terrain_with_options(TerrainOptions::default().source(source))
    }

    /// As [`Self::terrain`], with a source of your own, a newer table of materials, or another budget.
    ///
    /// # Errors
    /// As [`Self::terrain_with`].
    pub fn terrain_with_options(&self, options: TerrainOptions) -> Result<Terrain, Error> {
        self.named(self.load(options))
    }

    /// The world's gravity, in m/s² along up. If none was [saved](crate::Save::gravity), it is that of the
    /// [`Planet`] with the world's radius, or else Earth's.
    ///
    /// # Errors
    /// If nothing is saved yet, or the file is damaged.
    pub fn gravity(&self) -> Result<f64, Error> {
        let header = self.named(self.header())?;
        let preset = header.grid.radius().and_then(Planet::with_radius).unwrap_or(Planet::EARTH);
        Ok(header.kept.gravity.unwrap_or(preset.gravity))
    }

    /// The bytes that the game [saved](crate::Save::record) under a key, if it did.
    ///
    /// # Errors
    /// If they are damaged.
    pub fn record(&self, key: &str) -> Result<Option<Vec<u8>>, Error> {
        self.named(self.store.game_record(key))
    }

    /// The keys of the game's records, in order.
    ///
    /// # Errors
    /// If the file is damaged.
    pub fn record_keys(&self) -> Result<Vec<String>, Error> {
        self.named(self.store.game_keys())
    }

    /// Reads every record of the saved world, and describes it.
    ///
    /// # Errors
    /// At the first that is damaged.
    pub fn verify(&self) -> Result<Contents, Error> {
        self.named(self.read_all())
    }

    fn header(&self) -> Result<Header, Fault> {
        Header::read(&self.store)?.ok_or(Fault::NothingSaved)
    }

    fn recipe(
        &self,
        header: &Header,
        session: &mut Session,
    ) -> Result<(Recipe, format1::Reader<'_>), Fault> {
        let solid = solid_material(&header.materials);
        self.lease.archive().set_stand_in(solid);
        let mut format1 = format1::Reader::new(&self.store, solid);
        let recipe =
            header.source.recipe(&self.store, &self.lease, &mut format1, &mut session.heights)?;
        Ok((recipe, format1))
    }

    fn load(&self, options: TerrainOptions) -> Result<Terrain, Fault> {
        let session = &mut *self.session.lock();
        let header = self.header()?;
        let (recipe, mut format1) = self.recipe(&header, session)?;
        let source = source_of(recipe, options.source)?;

        let mut materials = header.materials;
        materials.fill_from(&source.materials());
        if let Some(mut newer) = options.materials {
            newer.fill_from(&materials);
            materials = newer;
        }
        self.lease.archive().set_stand_in(solid_material(&materials));

        let mut builder = Terrain::builder(header.grid, source).whole_materials(materials);
        if let Some(bytes) = options.cache_bytes {
            builder = builder.cache_bytes(bytes);
        }
        builder = match &header.edits {
            Edits::Tree(root) => saving::open_edits(&self.lease, root, builder)?,
            Edits::Format1(layers) => {
                let [built, cleared] = format1.layers(layers)?;
                saving::open_format1_edits(&self.lease, &built, &cleared, builder)?
            }
        };

        session.losses = header.kept.losses;
        session.losses.extend(format1.losses.first().map(Fault::to_string));
        for loss in &session.losses {
            self.lease.archive().report(format!("{}: {loss}", self.path().display()));
        }
        Ok(builder.build())
    }

    fn read_all(&self) -> Result<Contents, Fault> {
        let session = &mut *self.session.lock();
        let header = self.header()?;
        if let Some(loss) = header.kept.losses.first() {
            return Err(damaged(format!("part of it was lost before its last save ({loss})")));
        }
        let (source, mut format1) = self.recipe(&header, session)?;
        if let Land::Cube(_, link) = header.source.land {
            count_bricks(&self.store, link)?;
        }
        let edited_bricks = match &header.edits {
            Edits::Tree(root) => count_bricks(&self.store, root.link)?,
            Edits::Format1(layers) => format1.layers(layers).map(|_| format1.edited_bricks)?,
        };
        if let Some(loss) = format1.losses.into_iter().next() {
            return Err(loss);
        }
        for key in self.store.game_keys()? {
            self.store.game_record(&key)?;
        }
        Ok(Contents { grid: header.grid, source, edited_bricks, records: self.store.count()? })
    }
}

/// Reads each record of a tree once.
fn count_bricks(store: &Store, root: Link) -> Result<u64, Fault> {
    let mut seen = IdSet::default();
    let mut bricks = 0;
    let mut pending = Vec::from_iter(root.record());
    while let Some((id, is_branch)) = pending.pop() {
        if !seen.insert(id) {
            continue;
        }
        if is_branch {
            let links: [Link; 8] = records::read_value(store, id)?;
            pending.extend(links.iter().filter_map(Link::record));
        } else if records::read_value::<saving::BrickRecord>(store, id)?.is_valid() {
            bricks += 1;
        } else {
            return Err(damaged(format!("record {id} is not a brick")));
        }
    }
    Ok(bricks)
}
