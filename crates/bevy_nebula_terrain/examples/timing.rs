//! Times whole frames of apps with no window: bodies on each engine, digs, and a flying viewer.

use avian3d::prelude as avian;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_nebula_terrain::nebula_terrain::{DVec3, Grid};
use bevy_nebula_terrain::prelude::*;
use bevy_rapier3d::prelude as rapier;
use std::time::{Duration, Instant};

const FRAME: Duration = Duration::from_nanos(16_666_667);

/// The bodies stand in a square this many wide.
const SIDE: usize = 32;

struct Bench {
    app: App,
    terrain: Terrain,
    start: WorldPoint,
}

impl Bench {
    fn new<M>(grid: &Grid, engine: impl bevy::app::Plugins<M>) -> Self {
        let (mut app, terrain) = (App::new(), Terrain::new(grid.clone(), Seeded::new(7)));
        app.add_plugins((
            MinimalPlugins,
            TransformPlugin,
            AssetPlugin::default(),
            NebulaTerrainPlugin::new(),
        ));
        app.add_plugins(engine)
            .init_asset::<Mesh>()
            .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
        let start = terrain
            .spawn_point(LatLon::new(30.0, 70.0).to_direction(), 0.0)
            .expect("there is ground");
        app.insert_resource(Time::<Fixed>::from_duration(FRAME));
        app.world_mut().spawn(VoxelTerrain::new(terrain.clone()).with_origin(start));
        app.finish();
        Self { app, terrain, start }
    }

    /// One of a square of places 4 m apart.
    fn place(&self, index: usize, clearance: f64) -> WorldPoint {
        let offset = DVec3::new((index % SIDE) as f64, 0.0, (index / SIDE) as f64) * 4.0;
        let near = self.start + self.terrain.grid().up_frame(self.start) * offset;
        self.terrain.spawn_point(near, clearance).expect("there is ground")
    }

    fn time(&mut self, name: &str, mut prepare: impl FnMut(&mut Self, usize)) {
        let mut times = Vec::from_iter((0..600).map(|frame| {
            prepare(self, frame);
            let start = Instant::now();
            self.app.update();
            start.elapsed()
        }));
        times.sort();
        println!("  {name:<24}median {:>8.2?}, 99th percentile {:>8.2?}", times[300], times[594]);
    }

    fn bodies(mut self, engine: &str, body: impl Bundle + Clone) {
        for index in 0..SIDE * SIDE {
            let place =
                Transform::from_translation((self.place(index, 1.5) - self.start).as_vec3());
            self.app.world_mut().spawn((place, body.clone()));
        }
        self.time(engine, |_, _| {});
        self.time(&format!("{engine}, digging"), |bench, frame| {
            let dig = Edit::sphere(bench.place(frame, 0.0), 2.0, MaterialId::AIR);
            bench.terrain.apply(&dig).expect("the dig is small");
        });
    }

    /// At 30 m/s, in real time, so that the workers get their share.
    fn viewer(mut self) {
        let eye = self.app.world_mut().spawn((TerrainViewer::default(), Transform::default())).id();
        let level = self.terrain.grid().up_frame(self.start).as_quat();
        self.time("a flying viewer", |bench, frame| {
            let step = if frame == 0 { Vec3::Y * 50.0 } else { Vec3::X * 0.5 };
            bench.app.world_mut().get_mut::<Transform>(eye).expect("it was spawned").translation +=
                level * step;
            std::thread::sleep(FRAME);
        });
    }
}

fn main() -> Result {
    for (name, grid) in [("flat", Grid::flat(1.0)?), ("Earth", Planet::EARTH.grid(1.0)?)] {
        println!("{name}");
        let body = (
            rapier::RigidBody::Dynamic,
            rapier::Collider::cuboid(0.5, 0.5, 0.5),
            rapier::Sleeping::disabled(),
        );
        Bench::new(&grid, rapier::RapierPhysicsPlugin::<()>::default())
            .bodies("bevy_rapier3d", body);
        let body = (
            avian::RigidBody::Dynamic,
            avian::Collider::cuboid(1.0, 1.0, 1.0),
            avian::SleepingDisabled,
        );
        Bench::new(&grid, avian::PhysicsPlugins::default()).bodies("Avian", body);
        Bench::new(&grid, ()).viewer();
    }
    Ok(())
}
