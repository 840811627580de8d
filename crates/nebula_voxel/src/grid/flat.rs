//! Grids whose cells all have the same edges.

use super::cells_between;
use super::flat_path::FlatPath;
use crate::convex::{Block, Convex, SlantedBlock};
use crate::{Cell, Face, RegionBounds, WorldBox};
use glam::{DMat3, DVec3};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct FlatGrid {
    pub origin: DVec3,
    pub is_aligned: bool,
    pub edges: DMat3,
    pub inverse: DMat3,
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

    pub fn block(&self, min: DVec3, max: DVec3) -> SlantedBlock {
        let between = WorldBox { min, max };
        let corners = std::array::from_fn(|index| self.to_world(between.corner(index)));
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
        FlatPath::new(self.to_grid(origin), self.inverse * direction)
    }
}
