//! Places to build on, so that one test serves every kind of grid.

use nebula_voxel::glam::{DMat3, DQuat};
use nebula_voxel::*;

pub const ROCK: MaterialId = MaterialId::ROCK;
pub const AIR: MaterialId = MaterialId::AIR;

/// A cell of a grid. Coordinates count cells from its low corner.
#[derive(Clone)]
pub struct Site {
    pub grid: Grid,
    base: IVec3,
}

impl std::fmt::Debug for Site {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} m voxels at {:.1}", self.grid.voxel_size(), self.point([0.0; 3]).0)
    }
}

impl Site {
    /// Flat sites: at the origin, at negative coordinates, and just short of a brick's border.
    pub fn flat(voxel_size: f64) -> Vec<Self> {
        let grid = Grid::flat(voxel_size).unwrap();
        let moved = grid.clone().with_origin([0.37, -2.1, 5.53]).unwrap();
        let site = |grid: &Grid, base: [i32; 3]| Self { grid: grid.clone(), base: base.into() };
        vec![site(&grid, [0; 3]), site(&grid, [-48, -16, -33]), site(&moved, [15, 7, -1])]
    }

    /// A level floor whose walls meet at 60° and 120°.
    pub fn sheared(voxel_size: f64) -> Self {
        let edges = DMat3::from_cols(DVec3::X, DVec3::Y, DVec3::new(0.5, 0.0, 0.75f64.sqrt()));
        Self { grid: Grid::sheared(edges * voxel_size).unwrap(), base: IVec3::new(-5, 3, 14) }
    }

    /// Every kind of site.
    pub fn all(voxel_size: f64) -> Vec<Self> {
        Self::flat(voxel_size).into_iter().chain([Self::sheared(voxel_size)]).collect()
    }

    pub fn point(&self, cells: [f64; 3]) -> WorldPoint {
        self.grid.to_world(GridPoint(self.base.as_dvec3() + DVec3::from(cells)))
    }

    /// The point `height` metres over the floor at a place.
    pub fn over(&self, [x, z]: [f64; 2], height: f64) -> WorldPoint {
        let floor = self.point([x, 0.0, z]);
        floor + self.grid.up(floor) * height
    }

    /// Metres over the floor.
    pub fn height(&self, point: WorldPoint) -> f64 {
        self.grid.height(point) - self.grid.height(self.point([0.0; 3]))
    }

    /// The rotation that stands a body upright at a place, with its X along the grid's.
    pub fn frame(&self, [x, z]: [f64; 2]) -> DQuat {
        let here = self.point([x, 0.0, z]);
        let up = self.grid.up(here);
        let along = (self.point([x + 0.01, 0.0, z]) - here).reject_from(up).normalize();
        DQuat::from_mat3(&DMat3::from_cols(along, up, along.cross(up)))
    }

    /// The distance in metres across one cell, between its walls along X and along Z.
    pub fn cell_widths(&self) -> [f64; 2] {
        let [x, z] =
            [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]].map(|step| self.point(step) - self.point([0.0; 3]));
        [x.reject_from(z).length(), z.reject_from(x).length()]
    }

    pub fn fill(&self, terrain: &Terrain, min: [i32; 3], max: [i32; 3], material: MaterialId) {
        terrain
            .apply(&Edit::cells(RegionBounds::new(min, max).translated(self.base), material))
            .unwrap();
    }

    /// A wide floor of rock, `thickness` cells thick.
    pub fn floor(&self, thickness: i32) -> Terrain {
        self.floor_of(thickness, Materials::default())
    }

    pub fn floor_of(&self, thickness: i32, materials: Materials) -> Terrain {
        let terrain = Terrain::builder(self.grid.clone(), ()).materials(materials).build();
        self.fill(&terrain, [-20_000, -thickness, -20_000], [20_000, 0, 20_000], ROCK);
        terrain
    }
}

pub trait Random {
    fn between(&mut self, low: f64, high: f64) -> f64;

    fn vector(&mut self) -> DVec3 {
        [(); 3].map(|()| self.between(-1.0, 1.0)).into()
    }

    fn rotation(&mut self) -> DQuat {
        DQuat::from_scaled_axis(self.vector() * 3.0)
    }
}

impl Random for fastrand::Rng {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.f64()
    }
}
