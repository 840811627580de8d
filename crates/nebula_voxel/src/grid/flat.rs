//! Grids whose cells all have the same edges.

use super::path::{Crossing, RayPath, lanes};
use super::{PARALLEL, cells_between};
use crate::convex::{Convex, SlantedBlock};
use crate::{Cell, Face, GridPoint, RegionBounds, WorldBox};
use arrayvec::ArrayVec;
use glam::{DMat3, DVec3, IVec3};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct FlatGrid {
    pub origin: DVec3,
    pub is_aligned: bool,
    pub edges: DMat3,
    inverse: DMat3,
    /// Of the faces toward +X, +Y and +Z.
    normals: [DVec3; 3],
}

impl FlatGrid {
    pub const CELLS: RegionBounds = RegionBounds::centered(1 << 24);

    pub fn new(edges: DMat3) -> Self {
        let sizes = edges.diagonal();
        let is_aligned = edges == DMat3::from_diagonal(sizes.abs());
        let inverse =
            if is_aligned { DMat3::from_diagonal(sizes.recip()) } else { edges.inverse() };
        let normals = [0, 1, 2].map(|axis| inverse.row(axis) / inverse.row(axis).length());
        Self { origin: DVec3::ZERO, is_aligned, edges, inverse, normals }
    }

    #[inline]
    pub fn to_world(&self, point: DVec3) -> DVec3 {
        self.origin + self.edges * point
    }

    #[inline]
    pub fn to_grid(&self, point: DVec3) -> DVec3 {
        self.inverse * (point - self.origin)
    }

    #[inline]
    pub fn up(&self, _: DVec3) -> DVec3 {
        self.normals[1]
    }

    pub fn height(&self, point: DVec3) -> f64 {
        (point - self.origin).dot(self.normals[1])
    }

    pub fn regions(&self) -> [RegionBounds; 1] {
        [Self::CELLS]
    }

    #[inline]
    pub fn region_of(&self, _: Cell) -> RegionBounds {
        Self::CELLS
    }

    pub fn block(&self, cells: &RegionBounds) -> SlantedBlock {
        let corners = std::array::from_fn(|index| self.to_world(cells.corner(index).0));
        SlantedBlock::of_planes(corners, Face::ALL.map(|face| self.normal(face)))
    }

    pub fn normal(&self, face: Face) -> DVec3 {
        let normal = self.normals[face.axis()];
        if face.is_positive() { normal } else { DVec3::ZERO - normal }
    }

    #[inline]
    pub fn box_between(&self, min: DVec3, max: DVec3) -> WorldBox {
        let (min, max) = self.map_box(&self.edges, min, max);
        WorldBox { min, max }.translated(self.origin)
    }

    #[inline]
    pub fn regions_around(&self, shape: &impl Convex) -> Option<RegionBounds> {
        let WorldBox { min, max } = shape.bounds().translated(-self.origin);
        let (min, max) = self.map_box(&self.inverse, min, max);
        cells_between(min, max, &Self::CELLS)
    }

    /// The bounds of a box after `matrix`.
    #[inline]
    fn map_box(&self, matrix: &DMat3, min: DVec3, max: DVec3) -> (DVec3, DVec3) {
        if self.is_aligned {
            return (min * matrix.diagonal(), max * matrix.diagonal());
        }
        const HUGE: DVec3 = DVec3::splat(1e30);
        let (min, max) = (min.max(-HUGE), max.min(HUGE));
        (0..3).fold((DVec3::ZERO, DVec3::ZERO), |(low, high), axis| {
            let (a, b) = (matrix.col(axis) * min[axis], matrix.col(axis) * max[axis]);
            (low + a.min(b), high + a.max(b))
        })
    }

    pub fn path(&self, origin: DVec3, direction: DVec3) -> FlatPath {
        let (origin, direction) = (self.to_grid(origin), self.inverse * direction);
        let moves = direction.abs().cmpgt(DVec3::splat(direction.abs().max_element() * PARALLEL));
        let direction = DVec3::select(moves, direction, DVec3::ZERO);
        let ahead = IVec3::from(direction.cmpge(DVec3::ZERO));
        FlatPath {
            origin,
            direction,
            ahead,
            base: DVec3::select(moves, origin, DVec3::NEG_INFINITY),
            rate: DVec3::select(moves, direction.recip(), DVec3::ONE),
        }
    }
}

/// A ray in grid coordinates.
pub(super) struct FlatPath {
    origin: DVec3,
    direction: DVec3,
    /// 1 on the axes where it leaves cells by their high side.
    ahead: IVec3,
    /// It meets the planes `p` at `(p - base) * rate`, which is infinite along a still axis.
    base: DVec3,
    rate: DVec3,
}

impl FlatPath {
    /// When it first meets one of three planes, and on which axis.
    #[inline]
    fn first_plane(&self, planes: IVec3) -> (f64, usize) {
        let times = (planes.as_dvec3() - self.base) * self.rate;
        let (time, axis) = if times.x <= times.z { (times.x, 0) } else { (times.z, 2) };
        if times.y < time { (times.y, 1) } else { (time, axis) }
    }

    /// The cell of `region` that it is in at `distance`. Still axes keep the coordinate of `lane`.
    #[inline]
    fn cell_at(&self, distance: f64, region: &RegionBounds, lane: Cell) -> Cell {
        let cell = GridPoint(self.origin + self.direction * distance).cell();
        let still = self.direction.cmpeq(DVec3::ZERO);
        region.clamp(Cell(IVec3::select(still, lane.0, cell.0)))
    }

    #[inline]
    fn cross(&self, cell: Cell, axis: usize, distance: f64) -> Option<Crossing> {
        let face = Face::new(axis, self.ahead[axis] == 1);
        let next = Crossing { distance, cell: cell + face.step(), face: Some(face.opposite()) };
        (distance.is_finite() && FlatGrid::CELLS.contains(next.cell)).then_some(next)
    }

    /// Brings a start from outside the grid to where the ray enters it.
    fn enter(&self, start: Crossing) -> Option<Crossing> {
        let cells = FlatGrid::CELLS;
        if cells.contains(start.cell) {
            return Some(start);
        }
        let still = self.direction.cmpeq(DVec3::ZERO);
        let near = (cells.max.0 - cells.size() * self.ahead).as_dvec3();
        let times = DVec3::select(still, DVec3::NEG_INFINITY, (near - self.base) * self.rate);
        let (distance, axis) = (times.max_element(), times.max_position());
        let (exit, _) = self.first_plane(cells.min.0 + cells.size() * self.ahead);
        let beside = (still & cells.clamp(start.cell).0.cmpne(start.cell.0)).any();
        (!beside && (0.0..=exit).contains(&distance)).then(|| Crossing {
            distance,
            cell: self.cell_at(distance, &cells, start.cell),
            face: Some(Face::new(axis, self.ahead[axis] == 0)),
        })
    }
}

impl RayPath for FlatPath {
    fn starts(&self) -> ArrayVec<Crossing, 4> {
        lanes(self.origin, self.direction, 0.0).filter_map(|start| self.enter(start)).collect()
    }

    #[inline]
    fn leave(&self, region: &RegionBounds, from: &Crossing) -> Option<Crossing> {
        let (distance, axis) = self.first_plane(region.min.0 + region.size() * self.ahead);
        let distance = distance.max(from.distance);
        // Rounding must not take the ray back to a cell that it has left.
        let far = region.clamp(region.min + region.size() * self.ahead).0;
        let ahead = RegionBounds::new(from.cell.0.min(far), from.cell.0.max(far) + 1);
        let side = ahead.side(Face::new(axis, self.ahead[axis] == 1));
        self.cross(self.cell_at(distance, &side, from.cell), axis, distance)
    }

    #[inline]
    fn step(&self, from: &Crossing) -> Option<Crossing> {
        let (distance, axis) = self.first_plane(from.cell.0 + self.ahead);
        self.cross(from.cell, axis, distance.max(from.distance))
    }
}
