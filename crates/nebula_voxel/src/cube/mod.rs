//! The sparse octree.

mod branch;
mod builder;
mod node;
mod paint;
mod summary;

pub(crate) use branch::Branch;
pub use builder::CubeBuilder;
pub(crate) use node::{Identity, Node};
pub(crate) use paint::Stencil;

use crate::brick::{self, Brick, Mask};
use crate::window::{Content, Voxels};
use crate::{BrickCells, Cell, FaceInfo, MaterialId, RegionBounds, faces};
use glam::IVec3;
use std::ops::ControlFlow;

/// A cube of cells, stored as a sparse octree.
///
/// Nodes are shared and copied on write, so a clone is free and a uniform region is one node.
///
/// ```
/// use nebula_voxel::{Cell, Cube, MaterialId, RegionBounds};
///
/// let mut cube = Cube::new(20);
/// cube.fill(&RegionBounds::new([0, 0, 0], [1 << 20, 3, 1 << 20]), MaterialId::ROCK);
/// let before = cube.clone();
/// cube.set(Cell::new(5, 2, 5), MaterialId::AIR);
/// assert_eq!(before.count() - cube.count(), 1);
/// ```
#[derive(Clone, Debug)]
pub struct Cube {
    /// Air wherever it reaches past `bounds`, as it does in a cube smaller than a brick.
    root: Node,
    /// The cells that `root` spans: a power of two on a side, starting on a brick.
    span: RegionBounds,
    bounds: RegionBounds,
    /// What lies outside: under the cube, beside its lower half, beside its upper half, and above
    /// it. All air by default. Faces against any other material are hidden.
    pub border_materials: [MaterialId; 4],
}

impl Cube {
    /// The deepest cube is 2^`MAX_DEPTH` cells on a side.
    pub const MAX_DEPTH: u8 = 29;

    /// A cube of air, 2^`depth` cells on a side, with its low corner at cell (0, 0, 0).
    ///
    /// # Panics
    /// If `depth` is over [`Self::MAX_DEPTH`].
    pub fn new(depth: u8) -> Self {
        assert!(depth <= Self::MAX_DEPTH, "a cube's depth is at most {}", Self::MAX_DEPTH);
        let from_origin = |level| RegionBounds::octant(Cell::default(), level);
        Self::of_air(from_origin(depth.max(brick::LEVEL)), from_origin(depth))
    }

    fn of_air(span: RegionBounds, bounds: RegionBounds) -> Self {
        Self { root: Node::AIR, span, bounds, border_materials: [MaterialId::AIR; 4] }
    }

    /// The smallest cube of air with its middle at the origin.
    pub(crate) fn centered() -> Self {
        let span = RegionBounds::centered(BrickCells::SIDE);
        Self::of_air(span, span)
    }

    /// Its widest node, and that node's level.
    pub(crate) fn root(&self) -> (&Node, u8) {
        (&self.root, self.span.size().x.ilog2() as u8)
    }

    pub(crate) fn with_root(self, root: Node) -> Self {
        Self { root, ..self }
    }

    /// Replaces a brick of a [centred](Self::centered) cube, which grows to hold it.
    pub(crate) fn set_brick(&mut self, place: &RegionBounds, leaf: Node) {
        self.grow_around(place);
        self.root = self.root.with_brick(&self.span, place, leaf);
    }

    /// Whether a glance shows that `other` has the same cells in `region`.
    pub(crate) fn is_same_in(&self, other: &Self, region: &RegionBounds) -> bool {
        let spread = (region.min.0 ^ (region.max.0 - 1)).as_uvec3().max_element();
        let level = (32 - spread.leading_zeros() as u8).max(brick::LEVEL);
        let identity = |cube: &Self| match cube.span.intersection(region) {
            None => Some(Node::AIR.identity()),
            Some(_) if 2 << u64::from(level) > i64::from(cube.span.size().x) => None,
            Some(_) => Some(cube.descend(region.min, level).0.identity()),
        };
        identity(self).is_some_and(|own| Some(own) == identity(other))
    }

    /// Doubles a [centred](Self::centered) cube until it encloses `region`.
    pub(crate) fn grow_around(&mut self, region: &RegionBounds) {
        while !self.span.encloses(region) {
            self.root = self.root.doubled(&self.span);
            self.span = RegionBounds::centered(self.span.max.0.x * 2);
            self.bounds = self.span;
        }
    }

    /// The cells of the cube.
    pub fn bounds(&self) -> RegionBounds {
        self.bounds
    }

    /// The box around the cells that are not air.
    pub fn extent(&self) -> RegionBounds {
        self.root.extent(self.span.size().x).translated(self.span.min.0)
    }

    /// A box around the cells of `columns` that are not air, to within a small share of their width.
    pub(crate) fn rough_extent_in(&self, columns: &RegionBounds) -> RegionBounds {
        self.root.rough_extent_in(&self.span, columns, columns.size().x / 8)
    }

    /// The number of cells that are not air.
    pub fn count(&self) -> u128 {
        self.root.count(&self.span)
    }

    /// Bytes held, with shared nodes counted once.
    pub fn memory_bytes(&self) -> usize {
        self.root.memory_bytes(&mut Default::default())
    }

    /// What a cell holds. Outside the cube, that is a border material.
    pub fn get(&self, cell: Cell) -> MaterialId {
        if self.bounds.contains(cell) { self.leaf(cell).get(cell) } else { self.border(cell.0.y) }
    }

    /// Sets one cell, if it is inside the cube.
    pub fn set(&mut self, cell: Cell, material: MaterialId) {
        if self.bounds.contains(cell) {
            self.fill(&RegionBounds::from_cell(cell), material);
        }
    }

    /// Sets the cells of `region` that are inside the cube. Its size does not matter to the cost.
    pub fn fill(&mut self, region: &RegionBounds, material: MaterialId) {
        if let Some(inside) = region.intersection(&self.bounds) {
            self.paint(&inside, material);
        }
    }

    pub(crate) fn paint(&mut self, stencil: &impl Stencil, material: MaterialId) {
        self.root = paint::paint(&self.root, &self.span, stencil, material);
    }

    /// Gives each face between a material and air once, until the visitor breaks.
    pub fn visit_faces<B>(&self, visit: impl FnMut(FaceInfo) -> ControlFlow<B>) -> ControlFlow<B> {
        self.visit_faces_in_region(&self.bounds, visit)
    }

    /// As [`Self::visit_faces`], for the cells of `region` alone.
    pub fn visit_faces_in_region<B>(
        &self,
        region: &RegionBounds,
        mut visit: impl FnMut(FaceInfo) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let inside = region.intersection(&self.bounds);
        inside.map_or(ControlFlow::Continue(()), |inside| faces::visit(self, &inside, &mut visit))
    }

    /// The brick or uniform node that holds `cell`; air outside the cube.
    #[inline]
    pub(crate) fn leaf(&self, cell: Cell) -> &Node {
        if self.span.contains(cell) { self.descend(cell, brick::LEVEL).0 } else { &Node::AIR }
    }

    /// For a [centred](Self::centered) cube: the one material of an octant around `cell`, and that octant's
    /// level; `None` in a brick of several.
    #[inline]
    pub(crate) fn plain_around(&self, cell: Cell) -> Option<(MaterialId, u8)> {
        if let Node::Uniform(MaterialId::AIR) = self.root {
            return Some((MaterialId::AIR, Self::MAX_DEPTH));
        }
        if !self.span.contains(cell) {
            return Some((MaterialId::AIR, crate::terrain::distance_level(cell)));
        }
        match self.descend(cell, brick::LEVEL) {
            // The root itself is no octant, since it lies across the origin.
            (Node::Uniform(material), level) => Some((*material, level.min(self.root().1 - 1))),
            _ => None,
        }
    }

    /// The node of `level` that holds `cell`, or a leaf above it, and that node's level.
    #[inline]
    fn descend(&self, cell: Cell, level: u8) -> (&Node, u8) {
        let offset = cell.0 - self.span.min.0;
        let (mut node, mut at) = self.root();
        while let Node::Branch(branch) = node
            && at > level
        {
            at -= 1;
            let side = (offset >> at) & 1;
            node = &branch.children()[side.dot(IVec3::new(1, 2, 4)) as usize];
        }
        (node, at)
    }

    /// The one material that fills `region`, if a glance at the tree shows it.
    pub(crate) fn uniform_in(&self, region: &RegionBounds) -> Option<MaterialId> {
        let inside = region
            .intersection(&self.bounds)
            .map(|part| self.root.uniform_in(&self.span, &part, part.size().max_element() / 2));
        if self.bounds.encloses(region) {
            return inside.flatten();
        }
        let layers = self.border_layer(region.min.0.y)..=self.border_layer(region.max.0.y - 1);
        let outside = self.border_materials[layers].iter().copied().map(Some);
        outside.chain(inside).reduce(|a, b| a.filter(|_| a == b)).flatten()
    }

    fn border(&self, y: i32) -> MaterialId {
        self.border_materials[self.border_layer(y)]
    }

    fn border_layer(&self, y: i32) -> usize {
        let (bottom, top) = (self.bounds.min.0.y, self.bounds.max.0.y);
        [bottom, bottom.midpoint(top), top].iter().filter(|&&start| y >= start).count()
    }

    /// The cells of the brick at `place`, borders included.
    pub(crate) fn unpack(&self, place: &RegionBounds) -> BrickCells {
        let mut cells = self.leaf(place.min).unpack();
        if !self.bounds.encloses(place) {
            for cell in place.cells().filter(|&cell| !self.bounds.contains(cell)) {
                cells[cell] = self.border(cell.0.y);
            }
        }
        cells
    }
}

/// A cube has no table of materials, so all but air is solid.
impl Voxels for Cube {
    fn content(&self, region: &RegionBounds) -> Content {
        self.uniform_in(region).map_or(Content::Mixed, |id| Content::of(id, id != MaterialId::AIR))
    }

    fn with_solid<T>(&self, place: &RegionBounds, read: impl FnOnce(&Mask) -> T) -> T {
        if self.bounds.encloses(place) {
            read(self.leaf(place.min).filled())
        } else {
            read(&Brick::pack(&self.unpack(place)).filled)
        }
    }

    fn material(&self, cell: Cell) -> MaterialId {
        self.get(cell)
    }
}
