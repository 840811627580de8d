//! An app that steps at 60 frames a second, and the cases that hold on both engines.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_nebula_terrain::nebula_terrain::{Face, Grid, Material, MaterialShape, Materials};
use bevy_nebula_terrain::prelude::*;
use std::time::Duration;

pub struct Rig {
    pub app: App,
    pub terrain: Entity,
    /// On the ground.
    pub start: WorldPoint,
}

pub fn grids() -> [Grid; 3] {
    [Grid::flat(1.0), Grid::planet(2000.0, 1.0), Planet::EARTH.grid(1.0)].map(Result::unwrap)
}

pub const SLAB: MaterialId = MaterialId(2);

pub fn smooth_with_slabs(grid: Grid) -> Terrain {
    let mut materials = Materials::default().smoothed();
    let slab = Material { shape: MaterialShape::slab(Face::NegY), ..Material::default() };
    materials.set(SLAB, slab).unwrap();
    Terrain::builder(grid, Level).materials(materials).build()
}

pub fn earth() -> Grid {
    Planet::EARTH.grid(1.0).unwrap()
}

impl Rig {
    pub fn new<M>(grid: Grid, plugins: impl bevy::app::Plugins<M>) -> Self {
        Self::with_terrain(Terrain::new(grid, Level), (NebulaTerrainPlugin::new(), plugins))
    }

    /// `plugins` must include the terrain's.
    pub fn with_terrain<M>(terrain: Terrain, plugins: impl bevy::app::Plugins<M>) -> Self {
        let mut app = App::new();
        let frame = Duration::from_secs_f64(1.0 / 60.0);
        app.add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default()));
        app.add_plugins(plugins)
            .init_asset::<Mesh>()
            .insert_resource(TimeUpdateStrategy::ManualDuration(frame));
        app.insert_resource(Time::<Fixed>::from_duration(frame));
        let start = terrain.spawn_point([3.0, -1.0, 2.0], 0.0).unwrap();
        let terrain = app.world_mut().spawn(VoxelTerrain::new(terrain).with_origin(start)).id();
        app.finish();
        Self { app, terrain, start }
    }

    pub fn terrain(&self) -> &VoxelTerrain {
        self.app.world().get(self.terrain).unwrap()
    }

    /// Along the ground from the start, and then up.
    pub fn point(&self, along: f64, height: f64) -> WorldPoint {
        let grid = self.terrain().grid();
        let aside = self.start + grid.up_frame(self.start) * bevy::math::DVec3::X * along;
        aside + grid.up(aside) * (height - grid.height(aside))
    }

    pub fn spawn(&mut self, along: f64, height: f64, parts: impl Bundle) -> Entity {
        let place = self.terrain().upright(self.point(along, height));
        self.app.world_mut().spawn((place, parts)).id()
    }

    pub fn teleport(&mut self, entity: Entity, along: f64, height: f64) {
        let place = self.terrain().upright(self.point(along, height));
        self.app.world_mut().entity_mut(entity).insert(place);
    }

    pub fn run(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.app.update());
    }

    /// Runs until the origin has moved, which must be soon.
    #[track_caller]
    pub fn run_until_origin_moves(&mut self) {
        let before = self.terrain().origin();
        for _ in 0..40 {
            self.run(1);
            if self.terrain().origin() != before {
                return;
            }
        }
        panic!("the origin stayed where it was");
    }

    pub fn place(&self, entity: Entity) -> WorldPoint {
        self.terrain()
            .to_world(self.app.world().get::<GlobalTransform>(entity).unwrap().translation())
    }

    #[track_caller]
    pub fn assert_height(&self, entity: Entity, heights: std::ops::Range<f64>) {
        let height = self.terrain().grid().height(self.place(entity));
        assert!(
            heights.contains(&height),
            "{height} on a radius of {:?}",
            self.terrain().grid().radius()
        );
    }

    pub fn fill(&mut self, along: f64, height: f64, radius: f32, material: MaterialId) {
        let center = self.terrain().to_local(self.point(along, height));
        self.app
            .world_mut()
            .run_system_once(move |terrain: TerrainEditor| {
                _ = terrain.fill(center, radius, material).unwrap()
            })
            .unwrap();
    }
}

/// Makes a test of each case for an engine, which is a module with `rig`, `rig_on`, `crate_box` and `sleeps`.
#[allow(unused_macros)]
macro_rules! cases {
    () => {
        #[test]
        fn a_box_rests_with_no_viewer_and_falls_when_dug_under_while_another_sleeps_on() {
            for mut rig in grids().map(rig) {
                let [near, far] = [0.0, 60.0].map(|along| rig.spawn(along, 2.0, crate_box()));
                rig.run(240);
                [near, far].iter().for_each(|&body| rig.assert_height(body, 0.48..0.51));
                assert!(sleeps(&rig, near) && sleeps(&rig, far));
                rig.fill(0.0, 0.0, 4.0, MaterialId::AIR);
                rig.run(3);
                assert!(!sleeps(&rig, near) && sleeps(&rig, far));
                rig.run(200);
                rig.assert_height(near, -3.6..-2.0);
            }
        }

        #[test]
        fn a_box_rests_on_smooth_ground_and_on_a_slab_and_follows_a_dig() {
            for grid in grids() {
                let mut rig = rig_on(smooth_with_slabs(grid));
                let slab = rig.terrain().terrain().grid().to_grid(rig.point(20.0, 0.5)).cell();
                let floor = bevy_nebula_terrain::nebula_terrain::RegionBounds::from_cell(slab)
                    .grown(2)
                    .with_layers(0..1);
                rig.terrain().terrain().apply(&Edit::cells(floor, SLAB)).unwrap();
                let [low, high] = [0.0, 20.0].map(|along| rig.spawn(along, 2.0, crate_box()));
                rig.run(240);
                rig.assert_height(low, 0.48..0.51);
                rig.assert_height(high, 0.98..1.01);
                rig.fill(0.0, 8.3, 9.0, MaterialId::AIR);
                rig.run(200);
                rig.assert_height(low, -0.22..-0.12);
            }
        }

        #[test]
        fn a_box_that_is_built_over_comes_out_and_one_that_loses_its_terrain_falls() {
            for mut rig in grids().map(rig) {
                let body = rig.spawn(0.0, 0.6, crate_box());
                rig.run(60);
                rig.fill(0.0, -18.0, 20.0, MaterialId::ROCK);
                rig.run(240);
                rig.assert_height(body, 1.4..2.6);
                let before = rig.app.world().get::<Transform>(body).unwrap().translation;
                rig.app.world_mut().despawn(rig.terrain);
                rig.run(60);
                assert!(
                    rig.app.world().get::<Transform>(body).unwrap().translation.y < before.y - 4.0
                );
            }
        }

        #[test]
        fn a_dig_under_a_sleeper_that_the_origin_has_left_behind_drops_it() {
            let mut rig = rig(earth());
            let sleeper = rig.spawn(0.0, 0.6, crate_box());
            rig.run(200);
            rig.spawn(2e5, 0.6, crate_box());
            rig.run(200);
            assert!(sleeps(&rig, sleeper));
            rig.fill(0.0, 0.0, 4.0, MaterialId::AIR);
            rig.run(200);
            rig.assert_height(sleeper, -3.6..-2.0);
        }

        #[test]
        fn the_origin_follows_a_far_body_and_then_the_viewer_and_sleepers_stay_as_they_were() {
            let mut rig = rig(Planet::EARTH.grid(1.0).unwrap());
            let (sleeper, prop, viewer) = (
                rig.spawn(0.0, 0.6, crate_box()),
                rig.spawn(5.3, 1.1, ()),
                rig.spawn(0.0, 9e3, coarse_viewer()),
            );
            rig.run(200);
            let before = [sleeper, prop].map(|entity| rig.place(entity));
            let traveller = rig.spawn(2e5, 2.0, crate_box());
            rig.run(20);
            assert!(
                (rig.terrain().origin() - rig.point(2e5, 0.0)).length() < 200.0
                    && sleeps(&rig, sleeper)
            );
            rig.teleport(viewer, 2e5, 10.0);
            rig.run(200);
            rig.assert_height(traveller, 0.48..0.51);

            rig.teleport(viewer, 0.0, 10.0);
            rig.run(40);
            assert!(sleeps(&rig, sleeper) && sleeps(&rig, traveller));
            for (entity, before) in [sleeper, prop].into_iter().zip(before) {
                assert!(
                    (rig.place(entity) - before).length() < 1e-3,
                    "{}",
                    rig.place(entity) - before
                );
            }
            rig.fill(0.0, 0.0, 4.0, MaterialId::AIR);
            rig.run(200);
            rig.assert_height(sleeper, -3.6..-2.0);
        }
    };
}
#[allow(unused_imports)]
pub(crate) use cases;

pub fn coarse_viewer() -> TerrainViewer {
    TerrainViewer { error_pixels: 40.0 }
}
