//! The map between cells and space. Nothing outside this module knows what shape a cell has.

mod flat;

pub(crate) use flat::FlatGrid;

use crate::error::{Error, require_finite};
use crate::{Cell, Face, GridPoint, RegionBounds, WorldBox, WorldPoint};
use arrayvec::ArrayVec;
use glam::{DMat3, DQuat, DVec3};

/// Places cells in the world.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    voxel_size: f64,
    flat: FlatGrid,
}

impl Grid {
    /// Cubic cells, `voxel_size` metres wide, that reach 2²⁴ cells to each side of the origin.
    ///
    /// # Errors
    /// If `voxel_size` is not from 0.001 to 1,000.
    pub fn flat(voxel_size: f64) -> Result<Self, Error> {
        check_voxel_size(voxel_size)?;
        Self::sheared(DMat3::from_diagonal(DVec3::splat(voxel_size)))
    }

    /// A flat grid whose cells have the columns of `edges` as their X, Y and Z edges.
    ///
    /// # Errors
    /// If the edges are not right-handed, lie almost in a plane, or have lengths that
    /// [`Self::flat`] would refuse.
    pub fn sheared(edges: DMat3) -> Result<Self, Error> {
        let lengths = [0, 1, 2].map(|axis| edges.col(axis).length());
        lengths.into_iter().try_for_each(check_voxel_size)?;
        let fullness = edges.determinant() / lengths.iter().product::<f64>();
        Error::unless(
            fullness >= 0.1,
            "a grid's edges",
            "right-handed and not almost flat",
            edges,
        )?;
        Ok(Self { voxel_size: lengths[1], flat: FlatGrid::new(edges) })
    }

    /// Moves the grid so that the low corner of cell (0, 0, 0) is at `origin`.
    ///
    /// # Errors
    /// If `origin` is not finite.
    pub fn with_origin(mut self, origin: impl Into<WorldPoint>) -> Result<Self, Error> {
        self.flat.origin = origin.into().0;
        require_finite("a grid's origin", self.flat.origin)?;
        Ok(self)
    }

    /// The height of a cell in metres.
    #[inline]
    pub fn voxel_size(&self) -> f64 {
        self.voxel_size
    }

    /// Whether every box of cells is a box along the world's axes.
    #[inline]
    pub fn is_aligned(&self) -> bool {
        self.flat.is_aligned
    }

    /// Where a point of the grid is in the world.
    #[inline]
    pub fn to_world(&self, point: GridPoint) -> WorldPoint {
        WorldPoint(self.flat.to_world(point.0))
    }

    /// Where a point of the world is in the grid.
    #[inline]
    pub fn to_grid(&self, point: impl Into<WorldPoint>) -> GridPoint {
        GridPoint(self.flat.to_grid(point.into().0))
    }

    /// The direction away from the ground at a point.
    pub fn up(&self, _point: impl Into<WorldPoint>) -> DVec3 {
        self.flat.normal(Face::PosY)
    }

    /// The rotation that stands a body upright at a point: it turns +Y into [`Self::up`].
    pub fn up_frame(&self, point: impl Into<WorldPoint>) -> DQuat {
        DQuat::from_rotation_arc(DVec3::Y, self.up(point))
    }

    /// The distance of a point above the bottom of layer 0, in metres along [`Self::up`].
    pub fn height(&self, point: impl Into<WorldPoint>) -> f64 {
        (point.into().0 - self.flat.origin).dot(self.flat.normal(Face::PosY))
    }

    /// Whether the grid has this cell.
    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        FlatGrid::CELLS.contains(cell)
    }

    /// The Y coordinates of its cells.
    pub fn layers(&self) -> std::ops::Range<i32> {
        FlatGrid::CELLS.min.0.y..FlatGrid::CELLS.max.0.y
    }

    /// A box around the whole grid.
    pub fn bounds(&self) -> WorldBox {
        self.bounding_box(&FlatGrid::CELLS)
    }

    /// A box around these cells.
    #[inline]
    pub fn bounding_box(&self, cells: &RegionBounds) -> WorldBox {
        self.box_between(cells.corner(0), cells.corner(7))
    }

    /// A box around the points of the grid between two corners.
    #[inline]
    pub(crate) fn box_between(&self, min: GridPoint, max: GridPoint) -> WorldBox {
        self.flat.box_between(min.0, max.0)
    }

    /// Boxes of cells that between them hold every cell that touches `bounds`.
    #[inline]
    pub fn regions_around(&self, bounds: &WorldBox) -> ArrayVec<RegionBounds, 6> {
        self.flat.region_around(bounds).into_iter().collect()
    }

    /// The parts of `region` that the grid has.
    pub(crate) fn clip(&self, region: &RegionBounds) -> impl Iterator<Item = RegionBounds> {
        region.intersection(&FlatGrid::CELLS).into_iter()
    }

    /// Where a source should read its noise for a point of the grid. Distances there are true, and
    /// moving the grid does not change it.
    #[inline]
    pub(crate) fn source_point(&self, point: GridPoint) -> DVec3 {
        point.0 * self.voxel_size
    }

    /// The normal of a cell's face at a point on it.
    pub fn normal(&self, _cell: Cell, face: Face, _point: impl Into<WorldPoint>) -> DVec3 {
        self.flat.normal(face)
    }

    /// The corners and outward face normals of a convex solid that matches `cells` near `focus`.
    pub(crate) fn hexahedron(
        &self,
        cells: &RegionBounds,
        _focus: DVec3,
    ) -> ([DVec3; 8], [DVec3; 6]) {
        let corners = std::array::from_fn(|index| self.to_world(cells.corner(index)).0);
        (corners, Face::ALL.map(|face| self.flat.normal(face)))
    }

    /// Hands `tracer` the way that a ray takes through the cells.
    pub(crate) fn trace<T: Tracer>(&self, origin: DVec3, direction: DVec3, tracer: T) -> T::Output {
        tracer.follow(&self.flat.path(origin, direction))
    }
}

fn check_voxel_size(size: f64) -> Result<(), Error> {
    Error::unless((0.001..=1000.0).contains(&size), "voxel_size", "from 0.001 to 1000 metres", size)
}

/// Work on a ray that is compiled for each kind of grid.
pub(crate) trait Tracer {
    type Output;
    fn follow(self, path: &impl RayPath) -> Self::Output;
}

/// Where a ray is in a cell. `distance` counts lengths of the ray's direction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    pub distance: f64,
    pub cell: Cell,
    /// The face that it came in by, or `None` if it starts inside.
    pub face: Option<Face>,
}

/// The way that a ray takes through a grid.
pub(crate) trait RayPath {
    /// The first cell. A ray that runs in the plane between two cells has one for each side.
    fn starts(&self) -> ArrayVec<Crossing, 4>;

    /// The first cell after `region`, which holds the cell of `from`; `None` past the grid's end.
    fn leave(&self, region: &RegionBounds, from: &Crossing) -> Option<Crossing>;

    /// As [`Self::leave`], for the cell of `from` alone.
    fn step(&self, from: &Crossing) -> Option<Crossing>;
}
