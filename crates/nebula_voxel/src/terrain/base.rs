//! The terrain before any edit. It never changes, so its cache is never invalidated.

use super::TerrainBuilder;
use super::atlas::{Atlas, Scout};
use crate::archive::Archive;
use crate::brick::{self, Mask};
use crate::cube::Node;
use crate::window::Content;
use crate::{BrickCells, Cell, Grid, MaterialId, Materials, RegionBounds, Relief, Source, Survey};
use arc_swap::ArcSwap;
use quick_cache::{Weighter, sync::Cache};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

/// A cell of the octree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Octant {
    min: Cell,
    level: u8,
    /// As a key of the cache: whether the entry is the octant as one brick, and not just its content.
    is_sampled: bool,
}

impl Octant {
    #[inline]
    pub fn around(cell: Cell, level: u8) -> Self {
        Self { min: RegionBounds::octant(cell, level).min, level, is_sampled: false }
    }

    #[inline]
    pub fn cells(&self) -> RegionBounds {
        RegionBounds::new(self.min.0, self.min.0 + (1 << self.level))
    }
}

/// A brick as the source made it.
#[derive(Clone)]
pub(super) struct Generated {
    pub cells: Node,
    /// The solid cells, unless they are just the filled ones.
    solid: Option<Arc<Mask>>,
    content: Content,
}

impl Generated {
    const AIR: Self = Self::summary(Content::Open);

    /// An entry for an octant above brick level, which holds no cells.
    const fn summary(content: Content) -> Self {
        Self { cells: Node::AIR, solid: None, content }
    }

    #[inline]
    pub fn solid(&self) -> &Mask {
        match self.content {
            Content::Open => Mask::EMPTY,
            _ => self.solid.as_deref().unwrap_or(self.cells.filled()),
        }
    }
}

#[derive(Clone)]
struct Bytes;

impl Weighter<Octant, Generated> for Bytes {
    fn weight(&self, _: &Octant, entry: &Generated) -> u64 {
        // The entry itself, and about as much again for the cache's tables.
        let slot = 2 * size_of::<(Octant, Generated)>();
        let cells = if let Node::Brick(brick) = &entry.cells { brick.memory_bytes() } else { 0 };
        (slot + cells + entry.solid.as_deref().map_or(0, size_of_val)) as u64
    }
}

pub(super) struct Base {
    pub grid: Grid,
    pub materials: Materials,
    pub source: Arc<dyn Source>,
    /// The saved world that the source and the first edits are read from.
    pub archive: Option<Arc<Archive>>,
    /// The cells that the source fills.
    pub bounds: RegionBounds,
    cache: Cache<Octant, Generated, Bytes>,
    atlas: ArcSwap<Atlas>,
}

impl Base {
    pub fn new(settings: TerrainBuilder) -> Self {
        let TerrainBuilder { grid, source, materials, cache_bytes: budget, archive, .. } = settings;
        let (atlas_budget, budget) = (budget / 4, budget - budget / 4);
        let cache = Cache::with_weighter(budget / size_of::<Mask>(), budget as u64, Bytes);
        let bounds = source.region(&grid);
        let bounds = bounds.with_layers(grid.layers()).intersection(&bounds).unwrap_or_default();
        // A planet has a core besides.
        let covered = if grid.is_planet() { RegionBounds::EVERYWHERE } else { bounds };
        let atlas = ArcSwap::from_pointee(Atlas::new(&covered, atlas_budget));
        Self { bounds, grid, materials, source, archive, cache, atlas }
    }

    pub fn cache_bytes(&self) -> usize {
        self.cache.weight() as usize + self.atlas.load().bytes()
    }

    /// Lends a scout for one query.
    #[inline]
    pub fn scouting<T>(&self, query: impl FnOnce(Scout) -> T) -> T {
        let atlas = self.atlas.load();
        let answer = query(Scout::new(self, &atlas));
        if atlas.is_full() {
            self.atlas.compare_and_swap(&atlas, Arc::new(atlas.emptied()));
        }
        answer
    }

    /// For cells of the grid.
    pub fn content(&self, region: &RegionBounds) -> Content {
        let layers = self.grid.layers();
        match region.with_layers(layers).intersection(region) {
            None => Content::Solid(Some(MaterialId::ROCK)),
            Some(above_core) => match self.source_content(&above_core) {
                content if above_core == *region => content,
                Content::Solid(_) => Content::Solid(None),
                _ => Content::Mixed,
            },
        }
    }

    /// The layers that hold the surface in some columns of the grid.
    pub fn surface_layers(&self, columns: &RegionBounds) -> Range<i32> {
        let layers = self.grid.layers();
        let inside = self.bounds.intersection(&columns.with_layers(layers.clone()));
        let found = inside.map_or(0..0, |inside| self.source.surface_layers(&self.grid, &inside));
        match found {
            _ if found.is_empty() && self.grid.is_planet() => layers.start - 1..layers.start,
            _ if found.is_empty() => found,
            // Ground past the last layer is cut off there.
            _ => {
                found.start.clamp(layers.start - 1, layers.end - 1)
                    ..found.end.clamp(layers.start, layers.end)
            }
        }
    }

    fn source_content(&self, region: &RegionBounds) -> Content {
        let Some(inside) = self.bounds.intersection(region) else { return Content::Open };
        let is_solid = |id: &MaterialId| self.materials.get(*id).solid;
        let content = match self.source.survey(&self.grid, &inside) {
            Survey::Uniform(id) => Content::of(id, is_solid(&id)),
            Survey::Among(ids) if !ids.iter().any(is_solid) => Content::Open,
            Survey::Among(ids) if ids.iter().all(is_solid) => Content::Solid(None),
            _ => Content::Mixed,
        };
        if inside == *region || content == Content::Open { content } else { Content::Mixed }
    }

    /// As [`Self::content`], remembered, for an octant above brick level.
    #[inline]
    pub fn octant_content(&self, octant: Octant) -> Content {
        self.cached(octant, |region| Generated::summary(self.content(region))).content
    }

    /// The brick that holds `cell`.
    #[inline]
    pub fn brick(&self, cell: Cell) -> Generated {
        let octant = Octant::around(cell, brick::LEVEL);
        self.cached(octant, |_| self.generate(&octant.cells(), 0))
    }

    /// The same with each cell standing for 2^`level` on a side, for any cell of the grid's columns.
    pub fn coarse_brick(&self, cell: Cell, level: u8) -> Node {
        let octant = Octant { is_sampled: level > 0, ..Octant::around(cell, level + brick::LEVEL) };
        let (cells, bottom) = (octant.cells(), self.grid.layers().start);
        if cells.max.0.y <= bottom {
            // Ground that goes down to the end of a flat grid is given no underside.
            let lowest =
                self.uniform_in(&cells.with_layers(bottom..bottom + 1)).unwrap_or_default();
            return Node::Uniform(self.grid.radius().map_or(lowest, |_| MaterialId::ROCK));
        }
        self.cached(octant, |_| self.generate(&octant.cells(), level)).cells
    }

    /// The one material that the source has in cells of the grid, if it can tell at a glance.
    pub fn uniform_in(&self, region: &RegionBounds) -> Option<MaterialId> {
        let inside = self.bounds.intersection(region);
        match inside.map_or(Survey::Uniform(MaterialId::AIR), |inside| {
            self.source.survey(&self.grid, &inside)
        }) {
            _ if region.min.0.y < self.grid.layers().start => None,
            Survey::Uniform(material) if material == MaterialId::AIR || inside == Some(*region) => {
                Some(material)
            }
            _ => None,
        }
    }

    pub fn relief(&self, level: u8) -> Option<Relief<'_>> {
        self.source.relief(&self.grid, level).filter(|_| !self.bounds.is_empty())
    }

    /// Threads that miss at once each do the work. None waits for another, so a source that
    /// panics or is slow holds nobody up. `make` is given the octant's cells that the grid has.
    #[inline]
    fn cached(&self, octant: Octant, make: impl FnOnce(&RegionBounds) -> Generated) -> Generated {
        let inside = self.grid.region_of(octant.min).intersection(&octant.cells());
        let has_core = |cells: &RegionBounds| cells.min.0.y < self.grid.layers().start;
        let Some(inside) =
            inside.filter(|cells| has_core(cells) || self.bounds.intersection(cells).is_some())
        else {
            return Generated::AIR;
        };
        self.cache.get(&octant).unwrap_or_else(|| {
            let made = make(&inside);
            self.cache.insert(octant, made.clone());
            made
        })
    }

    #[inline(never)]
    fn generate(&self, place: &RegionBounds, level: u8) -> Generated {
        let survey = self.bounds.encloses(place).then(|| self.source.survey(&self.grid, place));
        let cells = match survey {
            Some(Survey::Uniform(material)) => Node::Uniform(material),
            _ => Node::leaf(&self.sample(place.min, level)),
        };
        let (solid, content) = match (&cells, cells.solid(&self.materials)) {
            (_, solid) if *solid == *Mask::EMPTY => (None, Content::Open),
            (Node::Uniform(material), _) => (None, Content::Solid(Some(*material))),
            (_, Cow::Owned(solid)) => (Some(Arc::new(solid)), Content::Mixed),
            (_, Cow::Borrowed(_)) => (None, Content::Mixed),
        };
        Generated { cells, solid, content }
    }

    /// The 16³ octants of `level` from `min` on, each as one cell.
    fn sample(&self, min: Cell, level: u8) -> BrickCells {
        let mut cells = BrickCells::filled(MaterialId::AIR);
        let place = RegionBounds::octant(min, level + brick::LEVEL);
        if self.bounds.intersection(&place).is_some() {
            crate::source::read(&*self.source, &self.grid, min, level, &mut cells);
        }
        if !self.bounds.encloses(&place) {
            let core_top = self.grid.radius().map_or(i32::MIN, |_| self.grid.layers().start);
            for (offset, middle) in BrickCells::samples(min, level).filter(|&(_, middle)| {
                self.bounds.intersection(&RegionBounds::octant(middle, level)).is_none()
            }) {
                cells[offset] =
                    if middle.0.y < core_top { MaterialId::ROCK } else { MaterialId::AIR };
            }
        }
        cells
    }
}
