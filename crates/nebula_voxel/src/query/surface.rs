//! Where the ground is.

use crate::smooth::is_in_smooth_ground;
use crate::{Cell, IVec3, MaterialId, RayHit, Snapshot, WorldBox, WorldPoint};
use glam::DVec3;

impl Snapshot {
    /// What is at a point. Beside a block shape, in the rest of its cell, there is air. Smooth ground reaches as far
    /// as its surface, whichever cell that is in.
    pub fn material_at(&self, point: impl Into<WorldPoint>) -> MaterialId {
        let (point, materials) = (point.into(), self.materials());
        let place = self.grid().to_grid(point);
        let id = self.get(place.cell());
        let material = materials.get(id);
        if material.is_block() && material.shape.contains(place.0 - place.cell().0.as_dvec3()) {
            return id;
        }
        let is_in_smooth = materials.has_smooth().then(|| is_in_smooth_ground(self, point.0));
        match is_in_smooth {
            Some(Some(true)) => self.smooth_cell_near(place).map_or(id, |cell| self.get(cell)),
            // Outside the grid there is only air, or a planet's core.
            Some(None) => id,
            // The sea reaches down to its bed.
            _ if material.is_smooth() => Some(self.get(place.cell() + IVec3::Y))
                .filter(|&above| !materials.get(above).solid)
                .unwrap_or_default(),
            _ if material.solid => MaterialId::AIR,
            _ => id,
        }
    }

    /// The highest ground above or below `place`, as a ray from the sky meets it.
    pub fn surface(&self, place: impl Into<WorldPoint>) -> Option<RayHit> {
        let (grid, place) = (self.grid(), place.into());
        let up = grid.up(place);
        let from = |height: f64| place + up * (height - grid.height(place));
        let sky = from(f64::from(grid.layers().end + 1) * grid.voxel_size());
        let rough = self.cast_ray(sky, -up, f64::INFINITY)?;
        // A second, short ray is free of the long one's rounding.
        let near = from(grid.height(rough.point) + grid.voxel_size());
        self.cast_ray(near, -up, f64::INFINITY)
    }

    /// The [height](crate::Grid::height) of the highest ground above or below `place`.
    pub fn surface_height(&self, place: impl Into<WorldPoint>) -> Option<f64> {
        self.surface(place).map(|hit| self.grid().height(hit.point))
    }

    /// The solid cell that a point on the ground belongs to, given the normal there. The point may be
    /// a little off, as those of contacts and of facets are.
    pub fn cell_under(&self, point: impl Into<WorldPoint>, normal: DVec3) -> Option<Cell> {
        let (point, size) = (point.into(), self.grid().voxel_size());
        let (u, v) = normal
            .try_normalize()
            .map_or((DVec3::X, DVec3::Z), |normal| normal.any_orthonormal_pair());
        let around = [DVec3::ZERO, u, -u, v, -v, u + v, u - v, v - u, -u - v];
        let probes = [0.001, 0.02, 0.3]
            .into_iter()
            .flat_map(|depth| around.map(|side| (side - normal) * depth * size));
        let mut cells = probes.map(|offset| self.grid().to_grid(point + offset).cell());
        let smooth = || {
            self.materials()
                .has_smooth()
                .then(|| self.smooth_cell_near(self.grid().to_grid(point)))?
        };
        cells.find(|&cell| self.is_solid(cell)).or_else(smooth)
    }

    /// The lowest point over the [surface](Self::surface) at `place` that has no solid within
    /// `radius` metres along any axis: a safe place to put the centre of a body.
    pub fn spawn_point(&self, place: impl Into<WorldPoint>, radius: f64) -> Option<WorldPoint> {
        let ground = self.surface(place).filter(|_| radius >= 0.0 && radius.is_finite())?.point;
        let (up, bounds) = (self.grid().up(ground), WorldBox::around(ground, DVec3::splat(radius)));
        let mut reaches = (0..32)
            .map(|doublings| (radius + self.grid().voxel_size()) * f64::from(2u32.pow(doublings)));
        reaches
            .find_map(|reach| super::clearance(self, &bounds, up, reach, super::TOUCH))
            .map(|lift| ground + up * lift)
    }
}
