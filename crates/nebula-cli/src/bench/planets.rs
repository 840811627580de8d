//! A flat benchmark scene, and the same scene on Earth.

use super::hills::{HIGHEST, Hills};
use super::race::{Entrant, Role};
use super::scenes::{BLOCKS, Layout};
use nebula_scene::Scene;
use nebula_voxel::glam::{DMat3, DQuat, DVec2};
use nebula_voxel::{
    BrickCells, BrickDensities, Cell, DVec3, Density, Grid, GridPoint, IVec3, MaterialId, Planet,
    RegionBounds, Source, WorldPoint,
};
use std::sync::Arc;

const LAYOUT: Layout = Layout { side: 256, bodies: 500, ..BLOCKS };

pub fn entrants(seed: u32) -> Vec<Entrant> {
    let hills = LAYOUT.hills(seed);
    draped(hills, LAYOUT.scene_on(Arc::new(hills), seed, |x, z| hills.height(x, z)))
}

pub fn smooth_entrants(seed: u32) -> Vec<Entrant> {
    draped(LAYOUT.hills(seed), super::smooth::scene(LAYOUT, seed))
}

fn draped(hills: Hills, flat: Scene) -> Vec<Entrant> {
    let radius = Grid::square_radius(Planet::EARTH.radius, LAYOUT.voxel_size);
    let grid = Grid::planet(radius, LAYOUT.voxel_size).expect("Earth is a valid planet");

    let draped = |direction: DVec3| {
        Draped::new(&grid, direction.normalize() * radius, hills).scene(&grid, flat.clone())
    };
    vec![
        Entrant::ours("flat", Role::Rival, flat.clone()),
        Entrant::ours("face-centre", Role::Ours, draped(DVec3::Y)),
        Entrant::ours("cube-corner", Role::Ours, draped(DVec3::ONE)),
    ]
}

/// The hills, laid around a site on a planet.
#[derive(Clone, Copy)]
struct Draped {
    hills: Hills,
    site: WorldPoint,
    frame: DQuat,
}

impl Draped {
    fn new(grid: &Grid, site: DVec3, hills: Hills) -> Self {
        let up = grid.up(site);
        let along = DVec3::X.reject_from(up).normalize();
        Self {
            hills,
            site: site.into(),
            frame: DQuat::from_mat3(&DMat3::from_cols(along, up, along.cross(up))),
        }
    }

    fn scene(self, grid: &Grid, mut scene: Scene) -> Scene {
        (scene.grid, scene.source) = (grid.clone(), Arc::new(self));
        for body in &mut scene.bodies {
            (body.position, body.rotation) =
                (self.site + self.frame * body.position.0, self.frame * body.rotation);
        }
        for push in &mut scene.pushes {
            [push.velocity, push.spin] =
                [push.velocity, push.spin].map(|vector| Some(self.frame * vector?));
        }
        scene
    }
}

impl Source for Draped {
    fn region(&self, _: &Grid) -> RegionBounds {
        RegionBounds::new([i32::MIN / 2, 0, i32::MIN / 2], [i32::MAX / 2, HIGHEST, i32::MAX / 2])
    }

    fn fill_brick(&self, grid: &Grid, min: Cell, cells: &mut BrickCells) {
        for (column, place) in self.columns(grid, min) {
            let place = place.floor().as_ivec2();
            let top = self.hills.height(place.x, place.y).min(min.0.y + BrickCells::SIDE);
            (min.0.y..top).for_each(|y| cells[Cell(column.0.with_y(y))] = MaterialId::ROCK);
        }
    }

    /// The benchmark makes no meshes, so it asks only for level 0.
    fn sample_smooth(
        &self,
        grid: &Grid,
        min: Cell,
        _: u8,
        cells: &mut BrickCells,
        densities: &mut BrickDensities,
    ) {
        for (column, place) in self.columns(grid, min) {
            let height =
                f64::from(self.hills.exact_height(place.x as f32 - 0.5, place.y as f32 - 0.5));
            for cell in (0..BrickCells::SIDE).map(|y| column + IVec3::Y * y) {
                let depth = height - cell.center().0.y;
                cells[cell] = if depth > 0.0 { MaterialId::ROCK } else { MaterialId::AIR };
                densities[cell] = Density::new(depth).expect("the hills have heights");
            }
        }
    }
}

impl Draped {
    /// The lowest cell of each column of a brick, and where its middle is among the hills' own columns.
    fn columns(&self, grid: &Grid, min: Cell) -> impl Iterator<Item = (Cell, DVec2)> {
        RegionBounds::new(min.0, (min.0 + BrickCells::SIDE).with_y(min.0.y + 1)).cells().map(
            |column| {
                let offset = self.frame.inverse()
                    * (grid.to_world(GridPoint(column.center().0.with_y(0.0))) - self.site);
                (
                    column,
                    DVec2::new(offset.x, offset.z) / grid.voxel_size()
                        + f64::from(self.hills.side / 2),
                )
            },
        )
    }
}
