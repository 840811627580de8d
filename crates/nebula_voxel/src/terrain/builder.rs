//! The settings of a new terrain.

use super::Terrain;
use crate::archive::Lease;
use crate::octree::Octree;
use crate::snapshot::{Backing, Base, BaseSettings};
use crate::{Grid, Materials, Revision, Snapshot, Source};
use std::sync::Arc;

const DEFAULT_CACHE_BYTES: usize = 64 << 20;

/// A [`Terrain`] with settings other than the defaults.
pub struct TerrainBuilder {
    edits: Octree,
    base: BaseSettings,
}

impl TerrainBuilder {
    pub(super) fn new(grid: Grid, source: impl Source) -> Self {
        let base = BaseSettings {
            grid,
            materials: source.materials(),
            source: Arc::new(source),
            cache_bytes: DEFAULT_CACHE_BYTES,
            backing: Backing::default(),
        };
        Self { edits: Octree::centered(), base }
    }

    /// Replaces the table of materials, which is the source's own by default. The source's smooth materials stay, but
    /// for any that the new table sets.
    pub fn materials(self, mut materials: Materials) -> Self {
        materials.fill_where(&self.base.source.materials(), crate::Material::is_smooth);
        self.whole_materials(materials)
    }

    /// The same with nothing kept, for a table that was made from the source's.
    #[doc(hidden)]
    pub fn whole_materials(mut self, materials: Materials) -> Self {
        self.base.materials = materials;
        self
    }

    /// Sets the memory for bricks that the source has generated or that a saved world holds: 64 MiB by
    /// default. Edits that are not saved are kept apart and are never evicted. No result depends on it.
    pub fn cache_bytes(mut self, bytes: usize) -> Self {
        self.base.cache_bytes = bytes;
        self
    }

    pub(crate) fn opened_from(mut self, lease: &Arc<Lease>, edits: Octree) -> Self {
        self.edits = edits;
        self.base.backing = Backing::opened(lease);
        self
    }

    /// Makes the terrain. Nothing is generated until it is needed.
    pub fn build(self) -> Terrain {
        // Only a terrain with no edits starts at revision 0.
        let revision = Revision((!self.edits.is_empty()).into());
        Terrain::starting_at(Snapshot::new(Arc::new(Base::new(self.base)), self.edits, revision))
    }
}

impl Snapshot {
    /// Starts another terrain from this moment, with the same grid, source, materials and edits. The two
    /// share memory, and an edit to one leaves the other alone.
    pub fn to_builder(&self) -> TerrainBuilder {
        let base = BaseSettings {
            grid: self.grid().clone(),
            materials: self.materials().clone(),
            // Saved worlds tell terrains apart by this allocation.
            source: Arc::new(self.source().clone()),
            cache_bytes: self.base().budget,
            backing: self.base().backing.clone(),
        };
        TerrainBuilder { edits: self.edits().clone(), base }
    }
}
