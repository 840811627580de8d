//! A bounded cube of cells.

mod builder;
mod frame;

pub use builder::CubeBuilder;
pub use frame::CubeFrame;

use crate::archive::Lease;
use crate::brick::{self, Brick, Mask};
use crate::content::Content;
use crate::octree::{Coverage, Node, Octree};
use crate::window::Voxels;
use crate::{BrickCells, Cell, FaceInfo, MaterialId, RegionBounds, faces};
use std::ops::ControlFlow;
use std::sync::Arc;

/// A cube of cells, stored as a sparse octree.
///
/// Nodes are shared and copied on write, so a clone is free and a uniform region is one node. As a
/// serde value it is compressed and has a checksum.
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
    /// Writes the cells that are not air. It reaches past `bounds` in a cube smaller than a brick.
    tree: Octree,
    bounds: RegionBounds,
    /// What lies outside: under the cube, beside its lower half, beside its upper half, and above
    /// it. All air by default. Faces against any other material are hidden.
    pub border_materials: [MaterialId; 4],
    /// Keeps open the saved world that its nodes are read from.
    lease: Option<Arc<Lease>>,
}

impl Cube {
    /// The deepest cube is 2^`MAX_DEPTH` cells on a side.
    pub const MAX_DEPTH: u8 = crate::region::MAX_DEPTH;

    /// A cube of air, 2^`depth` cells on a side, with its low corner at cell (0, 0, 0).
    ///
    /// # Panics
    /// If `depth` is over [`Self::MAX_DEPTH`].
    pub fn new(depth: u8) -> Self {
        assert!(depth <= Self::MAX_DEPTH, "a cube's depth is at most {}", Self::MAX_DEPTH);
        let from_origin = |level| RegionBounds::octant(Cell::default(), level);
        let tree = Octree::new(Node::Inherit, from_origin(depth.max(brick::LEVEL)));
        Self::of_tree(from_origin(depth), tree)
    }

    fn of_tree(bounds: RegionBounds, tree: Octree) -> Self {
        Self { tree, bounds, border_materials: [MaterialId::AIR; 4], lease: None }
    }

    pub(crate) fn tree(&self) -> &Octree {
        &self.tree
    }

    pub(crate) fn with_root(mut self, root: Node) -> Self {
        self.tree = Octree::new(root, self.tree.span());
        self
    }

    pub(crate) fn with_lease(mut self, lease: Arc<Lease>) -> Self {
        self.lease = Some(lease);
        self
    }

    /// The node that fills part of a cube with a material.
    pub(crate) fn fill_of(material: MaterialId) -> Node {
        if material == MaterialId::AIR { Node::Inherit } else { Node::Uniform(material) }
    }

    /// The cells of the cube.
    pub fn bounds(&self) -> RegionBounds {
        self.bounds
    }

    /// The box around the cells that are not air.
    pub fn extent(&self) -> RegionBounds {
        self.tree.extent()
    }

    /// The number of cells that are not air.
    pub fn count(&self) -> u128 {
        self.tree.root().filled_count(self.tree.level())
    }

    /// Bytes held, with shared nodes counted once.
    pub fn memory_bytes(&self) -> usize {
        self.tree.memory_bytes()
    }

    /// What a cell holds. Outside the cube, that is a border material.
    pub fn get(&self, cell: Cell) -> MaterialId {
        if self.bounds.contains(cell) {
            self.tree.with_leaf(cell, |leaf| leaf.get(cell))
        } else {
            self.border(cell.0.y)
        }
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
            self.tree.paint(&inside, &Self::fill_of(material));
        }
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

    /// The brick from `min` on whose cells are 2^`level` wide, borders included.
    pub(crate) fn downsampled(&self, min: Cell, level: u8) -> BrickCells {
        let mut cells = self.tree.downsampled(min, level).unpack();
        let is_inside = self.bounds.encloses(&RegionBounds::octant(min, level + brick::LEVEL));
        if is_inside || self.border_materials == [MaterialId::AIR; 4] {
            return cells;
        }
        for (offset, middle) in BrickCells::samples(min, level) {
            let octant = RegionBounds::octant(middle, level);
            if cells[offset] == MaterialId::AIR && !self.bounds.encloses(&octant) {
                let is_outside = self.bounds.intersection(&octant).is_none();
                cells[offset] = self.border(if is_outside { octant.min.0.y } else { middle.0.y });
            }
        }
        cells
    }

    /// The one material that fills `region`, if a glance at the tree shows it.
    pub(crate) fn uniform_in(&self, region: &RegionBounds) -> Option<MaterialId> {
        let inside =
            region.intersection(&self.bounds).map(|part| match self.tree.coverage(&part) {
                Coverage::Inherited | Coverage::Dug => Some(MaterialId::AIR),
                Coverage::Uniform(material) => Some(material),
                Coverage::Mixed => None,
            });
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
}

/// A cube has no table of materials, so all but air is solid.
impl Voxels for Cube {
    fn content(&self, region: &RegionBounds) -> Content {
        match self.uniform_in(region) {
            Some(MaterialId::AIR) => Content::AIR,
            Some(id) => Content::Solid(Some(id)),
            None => Content::Mixed,
        }
    }

    fn with_solid<T>(&self, place: &RegionBounds, read: impl FnOnce(&Mask) -> T) -> T {
        if self.bounds.encloses(place) {
            self.tree.with_leaf(place.min, |leaf| read(leaf.filled()))
        } else {
            read(&Brick::pack(&self.downsampled(place.min, 0)).filled)
        }
    }

    fn material(&self, cell: Cell) -> MaterialId {
        self.get(cell)
    }
}
