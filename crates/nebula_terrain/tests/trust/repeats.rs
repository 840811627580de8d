//! A run depends on its inputs alone.

use nebula_terrain::mesh::{Streamer, Viewer};
use nebula_terrain::{rapier::prelude::*, *};

#[derive(Clone, Copy, Debug)]
struct Conditions {
    threads: usize,
    cache_bytes: usize,
    is_warm: bool,
    has_viewer: bool,
}

const PLAIN: Conditions =
    Conditions { threads: 1, cache_bytes: 64 << 20, is_warm: false, has_viewer: false };

/// Drops bodies, digs and builds among them, and gives a digest of where they end.
fn run(grid: &Grid, strategy: Strategy, conditions: Conditions) -> u32 {
    let terrain =
        Terrain::builder(grid.clone(), Seeded::new(3)).cache_bytes(conditions.cache_bytes).build();
    let middle = terrain.spawn_point([40.0, 30.0, 20.0], 0.0).unwrap();
    let near = |index: u32, height| {
        let offset = DVec3::new(f64::from(index % 7) - 3.0, 0.0, f64::from(index / 7) - 3.0) * 2.5;
        terrain
            .snapshot()
            .to_builder()
            .build()
            .spawn_point(middle + grid.up_frame(middle) * offset, height)
            .unwrap()
    };
    if conditions.is_warm {
        nebula_voxel::query::visit_solid_boxes(
            &terrain.snapshot(),
            &WorldBox::around(middle, DVec3::splat(60.0)),
            |_| {},
        );
    }
    let (mut world, mut streamer) =
        (PhysicsWorld::new(), conditions.has_viewer.then(|| Streamer::new(&terrain)));
    let config = PhysicsConfig { world_collision_strategy: strategy, ..Default::default() };
    let ground =
        collider_for(&terrain, &config, ColliderSettings { origin: middle, ..Default::default() })
            .unwrap();
    let mut stepper = Stepper::on(&mut world, ground, -9.81).unwrap();
    for index in 0..49 {
        let shape = [
            SharedShape::ball(0.5),
            SharedShape::cuboid(0.5, 0.4, 0.3),
            SharedShape::capsule_x(0.4, 0.3),
        ][index as usize % 3]
            .clone();
        let body = RigidBodyBuilder::dynamic()
            .pose(stepper.upright(near(index, 1.5)))
            .linvel(Vector::X * (index % 9) as f32);
        world.insert(body, ColliderBuilder::new(shape));
    }
    for step in 0..300 {
        if step % 20 == 19 {
            terrain
                .apply(&Edit::sphere(
                    near(step % 49, 0.0),
                    3.0,
                    MaterialId(u16::from(step % 3 == 0)),
                ))
                .unwrap();
        }
        streamer
            .iter_mut()
            .for_each(|streamer| _ = streamer.update(&[Viewer::new(middle, 1.0, 200.0)]));
        stepper.step(&mut world).unwrap();
    }
    let numbers = world
        .bodies
        .iter()
        .flat_map(|(_, body)| [body.translation(), body.linvel(), body.angvel()])
        .flat_map(|vector| vector.to_array());
    crc32fast::hash(&Vec::from_iter(numbers.flat_map(f32::to_le_bytes)))
}

#[test]
fn threads_caches_and_viewers_change_nothing() {
    let others = [
        Conditions { threads: 2, ..PLAIN },
        Conditions { threads: 8, is_warm: true, ..PLAIN },
        Conditions { cache_bytes: 20_000, ..PLAIN },
        Conditions { threads: 2, has_viewer: true, ..PLAIN },
    ];
    let hashes = [Grid::flat(1.0), Planet::EARTH.grid(1.0)].map(|grid| {
        [Strategy::Hybrid, Strategy::Composite].map(|strategy| {
            let under = |conditions: Conditions| {
                let pool = rayon::ThreadPoolBuilder::new()
                    .num_threads(conditions.threads)
                    .build()
                    .unwrap();
                pool.install(|| run(grid.as_ref().unwrap(), strategy, conditions))
            };
            let plain = under(PLAIN);
            others
                .into_iter()
                .for_each(|other| assert_eq!(under(other), plain, "{strategy:?} {other:?}"));
            plain
        })
    });
    // Rapier's own arithmetic differs between platforms. A change to contacts may change these, on purpose.
    if cfg!(all(target_arch = "x86_64", target_os = "linux", not(feature = "enhanced-determinism")))
    {
        assert_eq!(hashes, [[1863337292, 2277898932], [3291523240, 3660738947]]);
    }
}
