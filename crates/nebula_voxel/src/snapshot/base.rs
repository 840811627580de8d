//! The terrain before any edit. It never changes, so its cache is never invalidated.

use super::field_brick::FieldBrick;
use super::occupancy::{OccupancyTree, SourceCursor};
use crate::archive::{Archive, Lease};
use crate::brick::{self, Mask};
use crate::content::Content;
use crate::octree::Node;
use crate::{
    BrickCells, BrickDensities, Cell, Density, Grid, MaterialId, Materials, RegionBounds, Relief,
    Source, Survey,
};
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
    /// As a key of the cache: what the entry holds.
    entry: EntryKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum EntryKind {
    /// A brick's true cells, or just the content of a wider octant.
    Plain,
    /// A wider octant as one brick.
    Sampled,
    /// A brick's field under the leaf of edits that was last asked about, which is kept as its cells.
    Edited,
}

impl Octant {
    #[inline]
    pub fn around(cell: Cell, level: u8) -> Self {
        Self { min: RegionBounds::octant(cell, level).min, level, entry: EntryKind::Plain }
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
    /// Only in a terrain that has a smooth material.
    field: FieldBrick,
}

impl Generated {
    const AIR: Self = Self::summary(Content::AIR);

    /// An entry for an octant above brick level, which holds no cells.
    const fn summary(content: Content) -> Self {
        Self { cells: Node::Inherit, solid: None, shaped: None, content, field: FieldBrick::AIR }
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
        (slot + cells + masks + entry.field.memory_bytes()) as u64
    }
}

/// Saved nodes have this share of the budget, in a terrain that has any. Generated bricks have what they and the
/// occupancy trees leave.
const BUDGET_DIVISOR: usize = 4;

/// For the occupancy trees of blocks and of smooth ground. The second keeps samples too.
fn tree_budgets(budget: usize, materials: &Materials) -> (usize, usize) {
    if materials.has_smooth() { (budget / 16, budget / 3) } else { (budget / 4, 0) }
}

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
    /// As that, for the cells that smooth ground or a block may reach into.
    field_occupancy: Option<ArcSwap<OccupancyTree>>,
    /// Dropped after `source`, whose nodes it would otherwise read back before it closes their file.
    pub backing: Backing,
}

impl Base {
    pub fn new(settings: BaseSettings) -> Self {
        let BaseSettings { grid, materials, source, cache_bytes: budget, backing } = settings;
        let (block_budget, field_budget) = tree_budgets(budget, &materials);
        let brick_budget = budget - block_budget - field_budget;
        let cache =
            Cache::with_weighter(brick_budget / size_of::<Mask>(), brick_budget as u64, Bytes);
        let bounds = grid.editable(&source.region(&grid)).unwrap_or_default();
        // A planet has a core besides.
        let covered = if grid.is_planet() { RegionBounds::EVERYWHERE } else { bounds };
        let tree = |cells, budget| ArcSwap::from_pointee(OccupancyTree::new(&cells, budget));
        let occupancy = tree(covered, block_budget);
        let field_occupancy = materials.has_smooth().then(|| tree(covered.grown(1), field_budget));
        let base = Self {
            grid,
            materials,
            source,
            bounds,
            budget,
            cache,
            occupancy,
            field_occupancy,
            backing,
        };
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
        let (block_budget, field_budget) = tree_budgets(self.budget, &self.materials);
        self.cache.set_capacity((self.budget - block_budget - field_budget - share) as u64);
    }

    pub fn cache_bytes(&self) -> usize {
        let saved = self.archive().map_or(0, |archive| archive.memory_bytes());
        let trees = self.field_occupancy.iter().chain([&self.occupancy]);
        self.cache.weight() as usize + trees.map(|tree| tree.load().bytes()).sum::<usize>() + saved
    }

    /// Lends a cursor for one query.
    #[inline]
    pub(super) fn with_cursor<T>(&self, query: impl FnOnce(SourceCursor) -> T) -> T {
        OccupancyTree::lend(&self.occupancy, |tree| query(SourceCursor::new(self, tree)))
    }

    /// `None` unless it has a smooth material.
    #[inline]
    pub(super) fn field_occupancy(&self) -> Option<&ArcSwap<OccupancyTree>> {
        self.field_occupancy.as_ref()
    }

    /// For cells of the grid.
    pub(super) fn content(&self, region: &RegionBounds) -> Content {
        let layers = self.grid.layers();
        match region.with_layers(layers).intersection(region) {
            None => self.core_content(),
            Some(above_core) => match self.source_content(&above_core) {
                content if above_core == *region => content,
                Content::Open(id) if self.has_smooth_core() => {
                    Content::Open(id.filter(|&id| id == MaterialId::ROCK))
                }
                _ if self.has_smooth_core() => Content::Mixed,
                Content::Solid(_) => Content::Solid(None),
                Content::Shaped => Content::Shaped,
                _ => Content::Mixed,
            },
        }
    }

    fn has_smooth_core(&self) -> bool {
        self.materials.get(MaterialId::ROCK).is_smooth()
    }

    fn core_content(&self) -> Content {
        let rock = Some(MaterialId::ROCK);
        if self.has_smooth_core() { Content::Open(rock) } else { Content::Solid(rock) }
    }

    /// For cells of the grid: whether they are all smooth, or none is.
    pub(super) fn field_content(&self, region: &RegionBounds) -> Option<bool> {
        let Some(above_core) = self.grid.editable(region) else {
            return Some(self.has_smooth_core());
        };
        let is_smooth = |id: &MaterialId| self.materials.get(*id).is_smooth();
        let inside = self.bounds.intersection(&above_core);
        let found = match inside.map(|inside| self.source.survey(&self.grid, &inside)) {
            None => false,
            Some(Survey::Uniform(id)) => is_smooth(&id),
            Some(Survey::Among(ids)) if ids.iter().all(is_smooth) => true,
            Some(Survey::Among(ids)) if !ids.iter().any(is_smooth) => false,
            Some(_) => return None,
        };
        let suits_air = !found || inside == Some(above_core);
        let suits_core = above_core == *region || found == self.has_smooth_core();
        (suits_air && suits_core).then_some(found)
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
        let is_solid = |id: &MaterialId| self.materials.get(*id).is_block();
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
        self.under_grid(cell, level).map_or_else(|| self.sampled(cell, level).cells, Node::Uniform)
    }

    /// As [`Self::coarse_brick`], for the samples of the smooth field.
    #[inline]
    pub(super) fn field_brick(&self, cell: Cell, level: u8) -> FieldBrick {
        match self.under_grid(cell, level) {
            Some(material) => FieldBrick::uniform(material, &self.materials),
            None => self.sampled(cell, level).field,
        }
    }

    /// The same for a brick of true cells, under a leaf of edits.
    #[inline(never)]
    pub(super) fn edited_field_brick(&self, cell: Cell, leaf: &Node) -> FieldBrick {
        let key = Octant { entry: EntryKind::Edited, ..Octant::around(cell, brick::LEVEL) };
        if let Some(kept) = self.cache.get(&key).filter(|kept| kept.cells.is_same(leaf)) {
            return kept.field;
        }
        let field = self.field_brick(cell, 0).under(leaf, &self.materials);
        self.cache
            .insert(key, Generated { cells: leaf.clone(), field: field.clone(), ..Generated::AIR });
        field
    }

    /// What fills a brick that lies wholly under the grid's layers.
    #[inline]
    fn under_grid(&self, cell: Cell, level: u8) -> Option<MaterialId> {
        let cells = RegionBounds::octant(cell, level + brick::LEVEL);
        let bottom = self.grid.layers().start;
        (cells.max.0.y <= bottom).then(|| {
            // Ground that goes down to the end of a flat grid is given no underside.
            let lowest = match self.source_content(&cells.with_layers(bottom..bottom + 1)) {
                Content::Open(Some(material)) | Content::Solid(Some(material)) => material,
                Content::Shaped => MaterialId::ROCK,
                _ => MaterialId::AIR,
            };
            self.grid.radius().map_or(lowest, |_| MaterialId::ROCK)
        })
    }

    #[inline]
    fn sampled(&self, cell: Cell, level: u8) -> Generated {
        let entry = if level > 0 { EntryKind::Sampled } else { EntryKind::Plain };
        let octant = Octant { entry, ..Octant::around(cell, level + brick::LEVEL) };
        self.cached(octant, |_| self.generate(&octant.cells(), level))
    }

    /// How far from the source's cells, in true cells, the air in an octant has densities.
    #[inline]
    fn density_reach(&self, octant_level: u8) -> i32 {
        if self.materials.has_smooth() {
            Density::RANGE << (octant_level - brick::LEVEL)
        } else {
            0
        }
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
        let near = self.bounds.grown(self.density_reach(octant.level));
        let Some(inside) =
            inside.filter(|cells| has_core(cells) || near.intersection(cells).is_some())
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
        let (cells, field) = match self.uniform_around(place, level) {
            Some(material) => {
                (Node::Uniform(material), FieldBrick::uniform(material, &self.materials))
            }
            None if self.materials.has_smooth() => self.sample_smooth(place, level),
            None => (self.sample(place, level), FieldBrick::AIR),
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
        Generated { cells, solid, shaped, content, field }
    }

    /// The one material that a survey finds in a brick, and as far around it as densities reach.
    fn uniform_around(&self, place: &RegionBounds, level: u8) -> Option<MaterialId> {
        let survey = |cells: RegionBounds| match self
            .bounds
            .encloses(&cells)
            .then(|| self.source.survey(&self.grid, &cells))
        {
            Some(Survey::Uniform(material)) => Some(material),
            _ => None,
        };
        match self.density_reach(level + brick::LEVEL) {
            0 => survey(*place),
            reach => {
                self.grid.grown(place, reach).map(survey).reduce(|a, b| a.filter(|_| a == b))?
            }
        }
    }

    /// The 16³ octants of `level` in `place`, each as one cell.
    fn sample(&self, place: &RegionBounds, level: u8) -> Node {
        let mut cells = BrickCells::filled(MaterialId::AIR);
        if self.bounds.intersection(place).is_some() {
            crate::source::read(&*self.source, &self.grid, place.min, level, &mut cells);
        }
        self.visit_outside(place, level, |offset, material| cells[offset] = material);
        Node::leaf(&cells)
    }

    fn sample_smooth(&self, place: &RegionBounds, level: u8) -> (Node, FieldBrick) {
        let mut cells = BrickCells::filled(MaterialId::AIR);
        let mut densities = BrickDensities::filled(Density::EMPTY);
        self.source.sample_smooth(&self.grid, place.min, level, &mut cells, &mut densities);
        self.visit_outside(place, level, |offset, material| {
            cells[offset] = material;
            if material != MaterialId::AIR {
                densities[offset] = Density::FULL;
            }
        });
        let cells = Node::leaf(&cells);
        let field = FieldBrick::generated(&cells, densities, &self.materials);
        (cells, field)
    }

    /// Gives each cell of a brick that the source does not fill, with what is there: air, or a planet's core.
    fn visit_outside(
        &self,
        place: &RegionBounds,
        level: u8,
        mut visit: impl FnMut(Cell, MaterialId),
    ) {
        if self.bounds.encloses(place) {
            return;
        }
        let core_top = self.grid.radius().map_or(i32::MIN, |_| self.grid.layers().start);
        for (offset, middle) in BrickCells::samples(place.min, level) {
            if self.bounds.intersection(&RegionBounds::octant(middle, level)).is_none() {
                visit(
                    offset,
                    if middle.0.y < core_top { MaterialId::ROCK } else { MaterialId::AIR },
                );
            }
        }
    }
}
