//! The terrain before any edit. It never changes, so its cache is never invalidated.

use super::occupancy::{OccupancyTree, SourceCursor};
use crate::archive::{Archive, Lease};
use crate::brick::{self, Mask};
use crate::content::Content;
use crate::octree::Node;
use crate::{BrickCells, Cell, Grid, MaterialId, Materials, RegionBounds, Relief, Source, Survey};
use arc_swap::{ArcSwap, ArcSwapOption};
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
    /// Those of them that have block shapes, if there are any.
    shaped: Option<Arc<Mask>>,
    content: Content,
}

impl Generated {
    const AIR: Self = Self::summary(Content::AIR);

    /// An entry for an octant above brick level, which holds no cells.
    const fn summary(content: Content) -> Self {
        Self { cells: Node::Inherit, solid: None, shaped: None, content }
    }

    #[inline]
    pub fn solid(&self) -> &Mask {
        match self.content {
            Content::Open(_) => Mask::EMPTY,
            _ => self.solid.as_deref().unwrap_or(self.cells.filled()),
        }
    }

    #[inline]
    pub fn shaped(&self) -> &Mask {
        self.shaped.as_deref().unwrap_or(Mask::EMPTY)
    }
}

#[derive(Clone)]
struct Bytes;

impl Weighter<Octant, Generated> for Bytes {
    fn weight(&self, _: &Octant, entry: &Generated) -> u64 {
        // The entry itself, and about as much again for the cache's tables.
        let slot = 2 * size_of::<(Octant, Generated)>();
        let cells = if let Node::Brick(brick) = &entry.cells { brick.memory_bytes() } else { 0 };
        let masks = entry.solid.iter().chain(&entry.shaped).count() * size_of::<Mask>();
        (slot + cells + masks) as u64
    }
}

/// The occupancy tree has this share of the budget. So do saved nodes, in a terrain that has any, and
/// generated bricks have the rest.
const BUDGET_DIVISOR: usize = 4;

/// The saved world that a terrain's nodes are read from. Terrains that share nodes share it.
#[derive(Clone, Default)]
pub(crate) struct Backing {
    archive: Arc<ArcSwapOption<Archive>>,
    /// Only if the terrain was opened from it.
    lease: Option<Arc<Lease>>,
}

impl Backing {
    pub fn opened(lease: &Arc<Lease>) -> Self {
        let archive = Arc::new(ArcSwapOption::new(Some(lease.archive().clone())));
        Self { archive, lease: Some(lease.clone()) }
    }
}

pub(crate) struct BaseSettings {
    pub grid: Grid,
    pub materials: Materials,
    pub source: Arc<dyn Source>,
    pub cache_bytes: usize,
    pub backing: Backing,
}

pub(crate) struct Base {
    pub grid: Grid,
    pub materials: Materials,
    pub source: Arc<dyn Source>,
    /// The cells that the source fills.
    pub bounds: RegionBounds,
    /// In bytes.
    pub budget: usize,
    cache: Cache<Octant, Generated, Bytes>,
    occupancy: ArcSwap<OccupancyTree>,
    /// Dropped after `source`, whose nodes it would otherwise read back before it closes their file.
    pub backing: Backing,
}

impl Base {
    pub fn new(settings: BaseSettings) -> Self {
        let BaseSettings { grid, materials, source, cache_bytes: budget, backing } = settings;
        let occupancy_budget = budget / BUDGET_DIVISOR;
        let brick_budget = budget - occupancy_budget;
        let cache =
            Cache::with_weighter(brick_budget / size_of::<Mask>(), brick_budget as u64, Bytes);
        let bounds = grid.editable(&source.region(&grid)).unwrap_or_default();
        // A planet has a core besides.
        let covered = if grid.is_planet() { RegionBounds::EVERYWHERE } else { bounds };
        let occupancy = ArcSwap::from_pointee(OccupancyTree::new(&covered, occupancy_budget));
        let base = Self { grid, materials, source, bounds, budget, cache, occupancy, backing };
        if let Some(lease) = &base.backing.lease {
            base.share_budget_with(lease.archive());
        }
        base
    }

    #[inline]
    pub fn has_only_boxes(&self) -> bool {
        self.grid.is_aligned() && !self.materials.has_slopes()
    }

    pub fn archive(&self) -> Option<Arc<Archive>> {
        self.backing.archive.load_full()
    }

    pub fn set_archive(&self, archive: &Arc<Archive>) {
        self.backing.archive.store(Some(archive.clone()));
    }

    /// Lets saved nodes be evicted, and makes room for those that stay.
    pub fn share_budget_with(&self, archive: &Archive) {
        let share = self.budget / BUDGET_DIVISOR;
        archive.set_budget(share);
        self.cache.set_capacity((self.budget - 2 * share) as u64);
    }

    pub fn cache_bytes(&self) -> usize {
        let saved = self.archive().map_or(0, |archive| archive.memory_bytes());
        self.cache.weight() as usize + self.occupancy.load().bytes() + saved
    }

    /// Lends a cursor for one query.
    #[inline]
    pub(super) fn with_cursor<T>(&self, query: impl FnOnce(SourceCursor) -> T) -> T {
        let tree = self.occupancy.load();
        let answer = query(SourceCursor::new(self, &tree));
        if tree.is_full() {
            self.occupancy.compare_and_swap(&tree, Arc::new(tree.emptied()));
        }
        answer
    }

    /// For cells of the grid.
    pub(super) fn content(&self, region: &RegionBounds) -> Content {
        let layers = self.grid.layers();
        match region.with_layers(layers).intersection(region) {
            None => Content::Solid(Some(MaterialId::ROCK)),
            Some(above_core) => match self.source_content(&above_core) {
                content if above_core == *region => content,
                Content::Solid(_) => Content::Solid(None),
                Content::Shaped => Content::Shaped,
                _ => Content::Mixed,
            },
        }
    }

    /// The layers that hold the surface in some columns of the grid.
    pub(super) fn surface_layers(&self, columns: &RegionBounds) -> Range<i32> {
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
        let Some(inside) = self.bounds.intersection(region) else { return Content::AIR };
        let is_solid = |id: &MaterialId| self.materials.get(*id).solid;
        let is_cube = |id: &MaterialId| is_solid(id) && !self.materials.is_shaped(*id);
        let content = match self.source.survey(&self.grid, &inside) {
            Survey::Uniform(id) => Content::of(id, &self.materials),
            Survey::Among(ids) if !ids.iter().any(is_solid) => Content::Open(None),
            Survey::Among(ids) if ids.iter().all(is_cube) => Content::Solid(None),
            Survey::Among(ids) if ids.iter().all(is_solid) => Content::Shaped,
            _ => Content::Mixed,
        };
        // Outside the source's bounds there is air.
        match content {
            _ if inside == *region || content == Content::AIR => content,
            Content::Open(_) => Content::Open(None),
            _ => Content::Mixed,
        }
    }

    /// As [`Self::content`], remembered, for an octant above brick level.
    #[inline]
    pub(super) fn octant_content(&self, octant: Octant) -> Content {
        self.cached(octant, |region| Generated::summary(self.content(region))).content
    }

    /// The brick that holds `cell`.
    #[inline]
    pub(super) fn brick(&self, cell: Cell) -> Generated {
        let octant = Octant::around(cell, brick::LEVEL);
        self.cached(octant, |_| self.generate(&octant.cells(), 0))
    }

    /// The same with each cell standing for 2^`level` on a side, for any cell of the grid's columns.
    pub(super) fn coarse_brick(&self, cell: Cell, level: u8) -> Node {
        let octant = Octant { is_sampled: level > 0, ..Octant::around(cell, level + brick::LEVEL) };
        let cells = octant.cells();
        let bottom = self.grid.layers().start;
        if cells.max.0.y <= bottom {
            // Ground that goes down to the end of a flat grid is given no underside.
            let lowest = match self.source_content(&cells.with_layers(bottom..bottom + 1)) {
                Content::Open(Some(material)) | Content::Solid(Some(material)) => material,
                Content::Shaped => MaterialId::ROCK,
                _ => MaterialId::AIR,
            };
            return Node::Uniform(self.grid.radius().map_or(lowest, |_| MaterialId::ROCK));
        }
        self.cached(octant, |_| self.generate(&octant.cells(), level)).cells
    }

    pub(super) fn relief(&self, level: u8) -> Option<Relief<'_>> {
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
            (_, solid) if *solid == *Mask::EMPTY => (None, Content::Open(None)),
            (Node::Uniform(material), _) => (None, Content::of(*material, &self.materials)),
            (_, Cow::Owned(solid)) => (Some(Arc::new(solid)), Content::Mixed),
            (_, Cow::Borrowed(_)) => (None, Content::Mixed),
        };
        let has_shapes = level == 0 && self.materials.has_shapes();
        let shaped = has_shapes.then(|| cells.mask_where(|id| self.materials.is_shaped(id)));
        let shaped =
            shaped.filter(|mask| **mask != *Mask::EMPTY).map(Cow::into_owned).map(Arc::new);
        Generated { cells, solid, shaped, content }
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
