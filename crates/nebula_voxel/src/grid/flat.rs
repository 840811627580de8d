//! Grids whose cells all have the same edges.

use super::{Crossing, RayPath};
use crate::{Cell, Face, GridPoint, RegionBounds, WorldBox};
use arrayvec::ArrayVec;
use glam::{DMat3, DVec3, IVec3};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FlatGrid {
    pub origin: DVec3,
    pub is_aligned: bool,
    edges: DMat3,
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
    pub fn region_around(&self, bounds: &WorldBox) -> Option<RegionBounds> {
        let WorldBox { min, max } = bounds.translated(-self.origin);
        let (min, max) = self.map_box(&self.inverse, min, max);
        let (first, last) = (GridPoint(min - ON_PLANE).cell(), GridPoint(max + ON_PLANE).cell());
        let region = RegionBounds::new(first.0, last.0 + 1);
        region.intersection(&Self::CELLS).filter(|_| min.cmple(max).all())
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
        let moves = direction.abs().cmpgt(DVec3::splat(direction.abs().max_element() * 1e-12));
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

/// A point this close to a plane of the grid, in cells, lies in it. This absorbs the rounding of
/// sizes such as 0.1.
const ON_PLANE: f64 = 1e-8;

/// A ray in grid coordinates.
pub(crate) struct FlatPath {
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
        let low = GridPoint(self.origin - ON_PLANE).cell().0;
        let high = GridPoint(self.origin + ON_PLANE).cell().0;
        let (on_plane, moves) = (low.cmpne(high), self.direction.cmpne(DVec3::ZERO));
        let cell = low + (high - low) * self.ahead;
        let entry = [1, 0, 2].into_iter().find(|&axis| (on_plane & moves).test(axis));
        let face = entry.map(|axis| Face::new(axis, self.ahead[axis] == 0));
        let lanes = RegionBounds::new(IVec3::select(moves, cell, low), cell + 1);
        let starts = lanes.cells().map(|cell| Crossing { distance: 0.0, cell, face });
        starts.filter_map(|start| self.enter(start)).take(4).collect()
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
