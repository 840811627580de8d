//! Places to build on, so that one test serves every kind of grid.

use nebula_physics::Strategy;
use nebula_voxel::glam::{DMat3, DQuat};
use nebula_voxel::*;

pub const ROCK: MaterialId = MaterialId::ROCK;
pub const AIR: MaterialId = MaterialId::AIR;

/// A cell of a grid. Coordinates count cells from its low corner.
#[derive(Clone)]
pub struct Site {
    pub grid: Grid,
    pub strategy: Strategy,
    base: IVec3,
}

impl std::fmt::Debug for Site {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            f,
            "{:?} on {} m voxels at {:.1}",
            self.strategy,
            self.grid.voxel_size(),
            self.point([0.0; 3]).0
        )
    }
}

impl Site {
    fn new(grid: Grid, base: IVec3) -> Self {
        Self { grid, strategy: Strategy::Hybrid, base }
    }

    pub fn on(self, strategy: Strategy) -> Self {
        Self { strategy, ..self }
    }

    /// For each strategy that stores triangles: the flat sites, and a corner, an edge and the middle of a
    /// face on each planet. Only the smallest planet fits in one mesh, and has one site.
    pub fn meshed(voxel_size: f64) -> Vec<Self> {
        let planets = Self::planets(voxel_size)
            .into_iter()
            .enumerate()
            .filter(|(index, _)| [0, 4, 11].contains(&(index % 21)));
        let sites =
            Vec::from_iter(Self::flat(voxel_size).into_iter().chain(planets.map(|(_, site)| site)));
        let all = Strategy::ALL[1..]
            .iter()
            .flat_map(|&strategy| sites.iter().map(move |site| site.clone().on(strategy)));
        all.filter(|site| {
            site.strategy != Strategy::Monolithic
                || site.grid.is_aligned()
                || site.base == sites[3].base
        })
        .collect()
    }

    /// This site, or the nearest place that is `reach` cells in from the edges of the cube.
    pub fn inward(self, reach: i32) -> Self {
        let inner = self.face().grown(-reach).with_layers(self.base.y..self.base.y + 1);
        Self { base: inner.clamp(Cell(self.base)).0, ..self }
    }

    /// The place `reach` cells in from the middle of an edge, from which x crosses this site's whole face.
    pub fn before_face(self, reach: i32) -> Self {
        let (min, max) = (self.face().min.0, self.face().max.0);
        Self { base: IVec3::new(min.x + reach, self.base.y, min.z.midpoint(max.z)), ..self }
    }

    /// The cells along x until the face ends.
    pub fn room_ahead(&self) -> i32 {
        self.face().max.0.x - self.base.x
    }

    /// Flat sites: at the origin, at negative coordinates, and just short of a brick's border.
    pub fn flat(voxel_size: f64) -> Vec<Self> {
        let grid = Grid::flat(voxel_size).unwrap();
        let moved = grid.clone().with_origin([0.37, -2.1, 5.53]).unwrap();
        let site = |grid: &Grid, base: [i32; 3]| Self::new(grid.clone(), base.into());
        vec![site(&grid, [0; 3]), site(&grid, [-48, -16, -33]), site(&moved, [15, 7, -1])]
    }

    /// A level floor whose walls meet at 60° and 120°.
    pub fn sheared(voxel_size: f64) -> Self {
        let edges = DMat3::from_cols(DVec3::X, DVec3::Y, DVec3::new(0.5, 0.0, 0.75f64.sqrt()));
        Self::new(Grid::sheared(edges * voxel_size).unwrap(), IVec3::new(-5, 3, 14))
    }

    /// On planets of three sizes: the middle of a face, all 12 edges and all 8 corners of the cube.
    /// Sizes that are past the limit are left out.
    pub fn planets(voxel_size: f64) -> Vec<Self> {
        let grids = [256.0, 5e3, 6371e3]
            .into_iter()
            .filter_map(|radius| Grid::planet(radius, voxel_size).ok());
        let directions = RegionBounds::new([-1; 3], [2; 3]).cells().map(|cell| cell.0.as_dvec3());
        let directions =
            Vec::from_iter(directions.filter(|d| d.length_squared() > 1.5 || *d == DVec3::X));
        grids
            .flat_map(|grid| {
                Vec::from_iter(directions.iter().map(|&direction| Self::toward(&grid, direction)))
            })
            .collect()
    }

    /// The corner of a cell, at a planet's radius, that is nearest to a direction.
    pub fn toward(grid: &Grid, direction: DVec3) -> Self {
        let place = grid.to_grid(direction.normalize() * grid.radius().unwrap());
        Self::new(grid.clone(), place.0.round().as_ivec3())
    }

    /// Flat, sheared and round.
    pub fn all(voxel_size: f64) -> Vec<Self> {
        [Self::flat(voxel_size), vec![Self::sheared(voxel_size)], Self::planets(voxel_size)]
            .concat()
    }

    /// Those of [`Self::all`] that a built thing keeps its shape on. Where a site is on an edge or
    /// a corner of the cube, this is a place `reach` cells in from there.
    pub fn inland(voxel_size: f64, reach: i32) -> Vec<Self> {
        Self::all(voxel_size).into_iter().map(|site| site.inward(reach)).collect()
    }

    /// Those of [`Self::all`], with each corner of the cube moved `reach` cells along one of its
    /// edges. There is no fourth quarter at a corner to lay out coordinates on.
    pub fn off_corners(voxel_size: f64, reach: i32) -> Vec<Self> {
        let along = |mut site: Self| {
            let (min, max) = (site.face().min.0, site.face().max.0);
            if [min.x, max.x].contains(&site.base.x) {
                site.base.z = site.base.z.clamp(min.z + reach, max.z - reach);
            }
            site
        };
        Self::all(voxel_size).into_iter().map(along).collect()
    }

    /// A share of `sites` with some of each kind, for slow tests.
    pub fn some(sites: Vec<Self>) -> impl Iterator<Item = Self> {
        sites
            .into_iter()
            .enumerate()
            .filter(|(index, _)| *index < 4 || index % 5 == 0)
            .map(|(_, site)| site)
    }

    fn face(&self) -> RegionBounds {
        self.grid.regions().find(|cells| cells.grown(1).contains(Cell(self.base))).unwrap()
    }

    /// Past an edge of the cube, coordinates go on over the next face.
    pub fn point(&self, cells: [f64; 3]) -> WorldPoint {
        let (point, face) = (self.base.as_dvec3() + DVec3::from(cells), self.face());
        let edge = point.clamp(face.corner(0).0, face.corner(7).0).with_y(point.y);
        let [on_edge, mirrored] =
            [edge, 2.0 * edge - point].map(|point| self.grid.to_world(GridPoint(point)));
        let beyond = point - edge;
        if beyond == DVec3::ZERO {
            return on_edge;
        }
        let axis = beyond.abs().max_position();
        let wall = self.grid.normal(
            face.clamp(GridPoint(edge).cell()),
            Face::new(axis, beyond[axis] > 0.0),
            on_edge,
        );
        mirrored.0.reflect(wall).into()
    }

    /// The point `height` metres over the floor at a place.
    pub fn over(&self, [x, z]: [f64; 2], height: f64) -> WorldPoint {
        let floor = self.point([x, 0.0, z]);
        floor + self.grid.up(floor) * height
    }

    /// How far the ground that bodies meet may lie under the true one.
    pub fn sag(&self) -> f64 {
        let has_facets = self.strategy != Strategy::Hybrid && self.grid.is_planet();
        if has_facets { 0.01 * self.grid.voxel_size() } else { 0.0 }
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

    /// The plane of a cell's wall.
    pub fn wall(&self, cell: [i32; 3], face: Face) -> convex::Plane {
        let cells = RegionBounds::from_cell(Cell(self.base + IVec3::from(cell)));
        FaceInfo { cells, face, material: ROCK }.plane(&self.grid)
    }

    pub fn fill(&self, terrain: &Terrain, min: [i32; 3], max: [i32; 3], material: MaterialId) {
        let (region, face) = (RegionBounds::new(min, max).translated(self.base), self.face());
        let set = |cells| _ = terrain.apply(&Edit::cells(cells, material)).unwrap();
        region.intersection(&face).into_iter().for_each(set);
        for side in [Face::NegX, Face::PosX, Face::NegZ, Face::PosZ]
            .into_iter()
            .filter(|_| self.grid.is_planet())
        {
            let Some(beyond) = region.intersection(&face.translated(side.step() * face.size()))
            else {
                continue;
            };
            let across = |cell: Cell| {
                let (first, back) = self.grid.neighbor(face.clamp(cell), side).unwrap();
                RegionBounds::from_cell(
                    first + back.step() * (1 - (cell.0 - face.clamp(cell).0).abs().max_element()),
                )
            };
            set(across(beyond.min).union(&across(beyond.clamp(beyond.max))));
        }
    }

    /// A wide floor of rock, `thickness` cells thick.
    pub fn floor(&self, thickness: i32) -> Terrain {
        self.floor_of(thickness, Materials::default())
    }

    pub fn floor_of(&self, thickness: i32, materials: Materials) -> Terrain {
        let terrain = Terrain::builder(self.grid.clone(), ()).materials(materials).build();
        let is_bounded = self.strategy == Strategy::Monolithic && !self.grid.is_planet();
        let plot = RegionBounds::from_cell(Cell(self.base)).grown(320);
        for cells in self.grid.regions().map(|cells| if is_bounded { plot } else { cells }) {
            terrain
                .apply(&Edit::cells(cells.with_layers(self.base.y - thickness..self.base.y), ROCK))
                .unwrap();
        }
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
