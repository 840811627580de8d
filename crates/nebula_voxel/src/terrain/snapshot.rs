//! A terrain at one moment: the source's cells seen through the edits.

use super::atlas::{Scout, Sight};
use super::base::Base;
use super::layers::{Layers, overlay_cell};
use super::{Revision, Terrain, TerrainBuilder};
use crate::archive::Archive;
use crate::brick::{self, Mask};
use crate::cube::Node;
use crate::edit::Stroke;
use crate::window::{Content, Voxels, Window};
use crate::{
    BrickCells, Cell, Face, FaceInfo, Grid, MaterialId, Materials, RegionBounds, Source,
    WorldPoint, faces,
};
use std::ops::ControlFlow;
use std::sync::Arc;

/// A terrain at one moment. Later edits leave it alone, and cloning it is free.
#[derive(Clone)]
pub struct Snapshot(Arc<State>);

#[derive(Clone)]
pub(super) struct State {
    pub base: Arc<Base>,
    revision: Revision,
    pub edits: Layers,
}

impl State {
    /// What shows of a region in which the source has `below`.
    #[inline]
    fn overlay(&self, region: &RegionBounds, below: impl FnOnce() -> Content) -> Content {
        if self.revision == Revision::default() {
            return below();
        }
        match self.edits.built.uniform_in(region) {
            None => Content::Mixed,
            Some(MaterialId::AIR) => match self.edits.cleared.uniform_in(region) {
                Some(MaterialId::AIR) => below(),
                None if below() != Content::Open => Content::Mixed,
                _ => Content::Open,
            },
            Some(material) => Content::of(material, self.base.materials.get(material).solid),
        }
    }
}

impl Snapshot {
    /// Only a terrain with no edits is at revision 0.
    pub(super) fn first(base: Arc<Base>, edits: Layers) -> Self {
        let is_edited = edits.built.count() > 0 || edits.cleared.count() > 0;
        Self(Arc::new(State { base, revision: Revision(is_edited.into()), edits }))
    }

    pub(crate) fn edits(&self) -> (&Layers, Option<&Arc<Archive>>) {
        (&self.0.edits, self.0.base.archive.as_ref())
    }

    /// What the cells hold before any edit.
    pub fn source(&self) -> &Arc<dyn Source> {
        &self.0.base.source
    }

    /// Starts another terrain from this moment, with the same grid, source, materials and edits. The two
    /// share memory, and an edit to one leaves the other alone.
    pub fn to_builder(&self) -> TerrainBuilder {
        let builder = Terrain::builder(self.grid().clone(), self.source().clone())
            .materials(self.materials().clone());
        builder.with_edits(self.0.edits.clone(), self.0.base.archive.clone())
    }

    pub(super) fn paint(&mut self, stroke: &Stroke) {
        let state = Arc::make_mut(&mut self.0);
        state.edits.apply(stroke, &state.base.materials);
        state.revision.0 += 1;
    }

    /// Whether a glance shows that `other` has the same edits in `region`.
    pub(crate) fn has_same_edits(&self, other: &Self, region: &RegionBounds) -> bool {
        let (own, other) = (&self.0.edits, &other.0.edits);
        own.built.is_same_in(&other.built, region) && own.cleared.is_same_in(&other.cleared, region)
    }

    /// Whether any cell of `region` holds another material in `other`, a snapshot of the same terrain.
    #[doc(hidden)]
    pub fn differs_in(&self, other: &Self, region: &RegionBounds) -> bool {
        let parts = region.octants(brick::LEVEL).filter_map(|place| place.intersection(region));
        let edited = parts.filter(|part| !self.has_same_edits(other, part));
        edited.flat_map(|part| part.cells()).any(|cell| self.get(cell) != other.get(cell))
    }

    /// Where the cells are.
    #[inline]
    pub fn grid(&self) -> &Grid {
        &self.0.base.grid
    }

    /// What the material ids stand for.
    #[inline]
    pub fn materials(&self) -> &Materials {
        &self.0.base.materials
    }

    /// The revision of the terrain that this shows.
    pub fn revision(&self) -> Revision {
        self.0.revision
    }

    /// What a cell holds. Outside the grid there is air, or the core of a planet.
    pub fn get(&self, cell: Cell) -> MaterialId {
        if !self.grid().contains(cell) {
            let is_core = self.grid().is_planet() && cell.0.y < self.grid().layers().start;
            return if is_core { MaterialId::ROCK } else { MaterialId::AIR };
        }
        let State { base, edits: Layers { built, cleared }, .. } = &*self.0;
        overlay_cell(built.get(cell), cleared.get(cell), || base.brick(cell).cells.get(cell))
    }

    /// Whether things collide with a cell.
    pub fn is_solid(&self, cell: Cell) -> bool {
        self.materials().get(self.get(cell)).solid
    }

    /// What is at a point.
    pub fn material_at(&self, point: impl Into<WorldPoint>) -> MaterialId {
        self.get(self.grid().to_grid(point).cell())
    }

    /// The brick around a cell of the grid.
    pub fn brick(&self, cell: Cell) -> BrickCells {
        let State { base, edits: Layers { built, cleared }, .. } = &*self.0;
        let mut cells = base.brick(cell).cells.unpack();
        let (built, cleared) = (built.leaf(cell), cleared.leaf(cell));
        cleared.filled().for_each(|cell| cells[cell] = MaterialId::AIR);
        built.filled().for_each(|cell| cells[cell] = built.get(cell));
        cells
    }

    /// Whether a material that passes `test` may be in the brick around a cell of the grid.
    #[doc(hidden)]
    pub fn brick_may_hold(&self, cell: Cell, test: impl Fn(MaterialId) -> bool) -> bool {
        let State { base, edits, .. } = &*self.0;
        let holds = |leaf: &Node| leaf.palette().iter().any(|&id| test(id));
        holds(edits.built.leaf(cell)) || holds(&base.brick(cell).cells)
    }

    /// Gives each solid cell of the brick at `place` that has an open neighbour, once for each.
    #[doc(hidden)]
    pub fn visit_exposed_cells(
        &self,
        place: &RegionBounds,
        mut visit: impl FnMut(Cell, MaterialId),
    ) {
        let mut window = Window::default();
        for part in self.grid().clip(place) {
            let materials = self.brick(part.min);
            window.load(self, &part.grown(1));
            for face in Face::ALL {
                window.exposed(face).for_each(|cell| visit(cell, materials[cell]));
            }
        }
    }

    /// Boxes that between them hold every cell that is not air, and may hold more.
    pub fn extent(&self) -> impl Iterator<Item = RegionBounds> {
        let (built, layers) = (self.0.edits.built.extent(), self.grid().layers());
        let core = RegionBounds::EVERYWHERE.with_layers(layers.start - 1..layers.start);
        self.grid().regions().filter_map(move |face| {
            let parts = [self.0.base.bounds, built, core]
                .into_iter()
                .filter_map(|part| part.intersection(&face));
            parts.reduce(|a, b| a.union(&b))
        })
    }

    pub(super) fn state(&self) -> &State {
        &self.0
    }

    /// The part of some columns, of one of the grid's [regions](Grid::regions), that holds all of
    /// their surface, with some to spare. It is cheap to find, however wide they are.
    #[doc(hidden)]
    pub fn surface_region(&self, columns: &RegionBounds) -> Option<RegionBounds> {
        let State { base, edits: Layers { built, cleared }, .. } = &*self.0;
        // A dig that ends on their border bares a wall inside them.
        let near = self.grid().grown(columns, 1);
        let edits = near
            .flat_map(|near| [built, cleared].map(|layer| layer.rough_extent_in(&near).grown(1)));
        let edits = edits.filter(|extent| extent.size().min_element() > 2);
        let all = edits.fold(columns.with_layers(base.surface_layers(columns)), |all, extent| {
            all.union(&extent)
        });
        columns.with_layers(all.min.0.y..all.max.0.y).intersection(columns)
    }

    /// Gives each face between a solid cell of `region` and an open one once, until the visitor
    /// breaks.
    pub fn visit_faces_in_region<B>(
        &self,
        region: &RegionBounds,
        mut visit: impl FnMut(FaceInfo) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.grid().clip(region).try_for_each(|part| faces::visit(self, &part, &mut visit))
    }

    /// Lends a lookout for one query.
    #[inline]
    pub(crate) fn looking<T>(&self, query: impl FnOnce(Lookout) -> T) -> T {
        let edits = (self.0.revision != Revision::default()).then_some(&self.0.edits);
        self.0.base.scouting(|scout| query(Lookout { scout, edits, materials: self.materials() }))
    }
}

/// Sees the source through the edits.
pub(crate) struct Lookout<'a> {
    scout: Scout<'a>,
    edits: Option<&'a Layers>,
    materials: &'a Materials,
}

impl<'a> Lookout<'a> {
    /// For a cell of the grid.
    #[inline(always)]
    pub fn look(&mut self, cell: Cell) -> Sight<'a> {
        match self.edits {
            None => self.scout.look(cell),
            Some(edits) => self.look_through(edits, cell),
        }
    }

    #[inline(never)]
    fn look_through(&mut self, Layers { built, cleared }: &Layers, cell: Cell) -> Sight<'a> {
        let Some((material, level)) = built.plain_around(cell) else { return Sight::Unknown };
        if material != MaterialId::AIR {
            return Sight::Plain { is_solid: self.materials.get(material).solid, level };
        }
        let Some((mark, other)) = cleared.plain_around(cell) else { return Sight::Unknown };
        let widest = level.min(other);
        match if mark == MaterialId::AIR {
            self.scout.look(cell)
        } else {
            Sight::Plain { is_solid: false, level }
        } {
            Sight::Plain { is_solid, level } => Sight::Plain { is_solid, level: level.min(widest) },
            sight => sight,
        }
    }
}

/// Face visits look one cell past the grid, where a planet goes on across the edge of the cube.
impl Snapshot {
    /// The cell that stands just outside `cells` at `cell`.
    fn beyond(&self, cells: &RegionBounds, cell: Cell) -> Cell {
        let inside = cells.clamp(cell);
        let face = Face::ALL.into_iter().find(|face| inside + face.step() == cell);
        face.and_then(|face| self.grid().neighbor(inside, face)).map_or(cell, |(next, _)| next)
    }

    #[cold]
    fn content_beside(&self, cells: &RegionBounds, region: &RegionBounds) -> Content {
        if region.max.0.y <= self.grid().layers().start {
            return Content::Solid(Some(MaterialId::ROCK));
        }
        let [a, b] =
            [region.min, region.clamp(region.max)].map(|corner| self.beyond(cells, corner));
        let across = RegionBounds::from_cell(a).union(&RegionBounds::from_cell(b));
        if self.grid().region_of(a).encloses(&across) {
            self.content(&across)
        } else {
            Content::Mixed
        }
    }

    #[cold]
    fn solid_beside(&self, cells: &RegionBounds, place: &RegionBounds) -> Mask {
        let mut apron = BrickCells::filled(MaterialId::AIR);
        for cell in cells.grown(1).intersection(place).iter().flat_map(RegionBounds::cells) {
            apron[cell] = self.get(self.beyond(cells, cell));
        }
        Node::leaf(&apron).solid(self.materials()).into_owned()
    }
}

impl Voxels for Snapshot {
    fn content(&self, region: &RegionBounds) -> Content {
        let cells = self.grid().region_of(region.min);
        if cells.encloses(region) {
            self.0.overlay(region, || self.0.base.content(region))
        } else if !self.grid().is_planet() || region.min.0.y >= cells.max.0.y {
            Content::Open
        } else {
            self.content_beside(&cells, region)
        }
    }

    #[inline]
    fn with_solid<T>(&self, place: &RegionBounds, read: impl FnOnce(&Mask) -> T) -> T {
        let State { base, edits: Layers { built, cleared }, .. } = &*self.0;
        let cells = self.grid().region_of(place.min);
        if cells.intersection(place).is_none() {
            return read(&self.solid_beside(&cells, place));
        }
        let is_edited = self.0.revision != Revision::default();
        let (built, cleared) = if is_edited {
            (built.leaf(place.min), cleared.leaf(place.min))
        } else {
            (&Node::AIR, &Node::AIR)
        };
        let over = |source: &Mask| match (built, cleared) {
            (Node::Uniform(MaterialId::AIR), Node::Uniform(MaterialId::AIR)) => read(source),
            _ => {
                let hidden = cleared.filled().edited(Mask::EMPTY, built.filled());
                read(&source.edited(&hidden, &built.solid(&base.materials)))
            }
        };
        base.scouting(|mut scout| match scout.look(place.min) {
            Sight::Plain { is_solid, .. } => over(if is_solid { Mask::FULL } else { Mask::EMPTY }),
            Sight::Brick(solids) => over(&solids.cells),
            Sight::Unknown => over(base.brick(place.min).solid()),
        })
    }

    fn material(&self, cell: Cell) -> MaterialId {
        self.get(cell)
    }
}
