use super::physics::{ColliderSettings, collider_for};
use super::prelude::*;
use nebula_physics::{ChunkedConfig, PhysicsConfig};
use nebula_voxel::{Cell, Grid, Level};

const STREAMED: [Strategy; 2] = [Strategy::Composite, Strategy::Chunked];

fn config(strategy: Strategy, chunked: ChunkedConfig) -> PhysicsConfig {
    PhysicsConfig { world_collision_strategy: strategy, chunked, ..Default::default() }
}

fn rig(terrain: &Terrain, config: &PhysicsConfig) -> Rig {
    let mut rig = Rig::new(&Site::flat(1.0)[0], terrain);
    rig.stepper.switch(&mut rig.world, config, ColliderSettings::default()).unwrap();
    rig
}

fn level() -> Terrain {
    Terrain::new(Grid::flat(1.0).unwrap(), Level)
}

fn add_ball(rig: &mut Rig, position: [f64; 3]) -> RigidBodyHandle {
    rig.add(RigidBodyBuilder::dynamic(), ball(0.5), (position.into(), DQuat::IDENTITY))
}

#[test]
fn chunk_size_load_radius_and_unload_delay_are_honoured() {
    for strategy in STREAMED {
        let chunked = ChunkedConfig {
            chunk_size: Some(10.0),
            load_radius: Some(11.0),
            unload_delay: 7,
            ..Default::default()
        };
        let mut rig = rig(&level(), &config(strategy, chunked));
        let bodies =
            [[5.0, 0.5, 5.0], [2005.0, 0.5, 5.0]].map(|position| add_ball(&mut rig, position));
        rig.step(1);
        let faces = |rig: &Rig| rig.stepper.ground().metrics().total_faces;
        let regions = rig.stepper.ground().active_regions();
        assert!(regions.iter().all(|id| id.to_region_bounds().size().to_array() == [10; 3]));
        assert!(regions.iter().any(|id| id.to_region_bounds().contains(Cell::new(-10, -12, 19))));
        // Three chunks by three under each, and nothing between them. A chunk at 2,000 m spans two tiles.
        assert_eq!((regions.len(), faces(&rig)), (2 * 36, 9 + 12), "{strategy:?}");
        rig.world.remove_body(bodies[1]);
        rig.step(7);
        assert_eq!(faces(&rig), 21);
        rig.step(1);
        let metrics = rig.stepper.ground().metrics();
        assert_eq!((metrics.total_faces, metrics.chunks_loaded), (9, 2 * metrics.chunks_unloaded));
        assert_eq!(rig.world.colliders.len(), rig.stepper.ground().colliders().len() + 1);
    }
}

#[test]
fn a_passing_body_wakes_no_sleeper_and_leaves_no_ground_behind() {
    for strategy in STREAMED {
        let mut rig = rig(&level(), &config(strategy, ChunkedConfig::default()));
        let sleepers = [0.0, 23.0, 41.0].map(|x| add_ball(&mut rig, [x, 0.5, 9.0]));
        rig.step(60);
        let before = rig.stepper.ground().metrics().total_faces;
        let start = (WorldPoint::new(-80.0, 0.5, 14.0), DQuat::IDENTITY);
        let passer = rig.add(moving(DVec3::new(20.0, 0.0, 0.5)), frictionless(ball(0.5)), start);
        for step in 0..900 {
            if step == 600 {
                assert!((rig.position(passer).0.y - 0.5).abs() < 0.002);
                rig.world.remove_body(passer);
            }
            rig.step(1);
            assert!(sleepers.iter().all(|&body| rig.sleeps(body)), "{strategy:?}, step {step}");
        }
        assert!(rig.stepper.ground().metrics().total_faces <= before + 4, "{strategy:?}");
    }
}

#[test]
fn neither_the_cache_nor_the_workers_change_a_result() {
    for strategy in STREAMED {
        let outcome = |cache_bytes| {
            let (terrain, mut rng) =
                (Terrain::new(Grid::flat(1.0).unwrap(), Seeded::new(3)), Rng::with_seed(1));
            let mut rig = rig(
                &terrain,
                &config(
                    strategy,
                    ChunkedConfig { cache_bytes, unload_delay: 3, ..Default::default() },
                ),
            );
            let throw = |kind| {
                let start = terrain.spawn_point(rng.vector() * 40.0, 1.0).unwrap();
                rig.add(
                    moving(rng.vector() * 25.0),
                    usual_shape(kind, 0.5),
                    (start, DQuat::IDENTITY),
                )
            };
            let bodies = Vec::from_iter((0..12).map(throw));
            for step in 0..240 {
                let ahead = rig.position(bodies[step % 12]) + rig.velocity(bodies[step % 12]) * 0.6;
                terrain.apply(&Edit::sphere(ahead, 2.0, [AIR, ROCK][step / 12 % 2])).unwrap();
                rig.step(1);
            }
            assert!(
                bodies.iter().all(|&body| terrain.material_at(rig.position(body)) == AIR),
                "{strategy:?}"
            );
            Vec::from_iter(bodies.iter().map(|&body| rig.position(body)))
        };
        assert_eq!(outcome(0), outcome(1 << 30));
    }
}

#[test]
fn the_mesh_strategies_install_no_dispatcher_and_composite_rays_see_everything() {
    for site in Site::meshed(1.0).into_iter().filter(|site| site.grid.is_aligned()) {
        let mut rig = Rig::new(&site, &site.floor(2));
        rig.place(&site, ball(0.5), [0.0; 2], 0.5);
        rig.step(1);
        let lazy =
            super::physics::shapes::TerrainShape::new(rig.terrain.clone(), WorldPoint::default());
        assert!(
            rig.world
                .narrow_phase
                .query_dispatcher()
                .distance(&Pose::IDENTITY, &lazy, &Cuboid::new(Vector::ONE))
                .is_err()
        );
        let ray = Ray::new(rig.local(site.over([200.3, 0.0], 5.0)), Vector::NEG_Y);
        let hit = rig.world.cast_ray(&ray, 9.0, true, QueryFilter::new());
        assert_eq!(hit.is_some(), site.strategy != Strategy::Chunked, "{site:?}");
    }
}

#[test]
fn the_strategy_can_change_while_bodies_rest() {
    let site = Site::flat(1.0).remove(1).on(Strategy::Monolithic);
    let mut rig = Rig::new(&site, &site.floor(2));
    let body = rig.place(&site, cuboid([0.5; 3]), [0.0; 2], 0.5);
    for strategy in Strategy::ALL.into_iter().cycle().take(9) {
        rig.stepper
            .switch(
                &mut rig.world,
                &config(strategy, ChunkedConfig::default()),
                ColliderSettings::default(),
            )
            .unwrap();
        rig.step(45);
        assert!(
            (site.height(rig.position(body)) - 0.5).abs() < 0.002 && rig.sleeps(body),
            "{strategy:?}"
        );
        assert_eq!(rig.stepper.ground().metrics().strategy_name, strategy.name());
        assert_eq!(rig.world.colliders.len(), rig.stepper.ground().colliders().len() + 1);
    }
}

#[test]
fn the_meshes_follow_the_origin_and_go_into_a_new_world() {
    for site in Site::meshed(1.0).into_iter().step_by(2) {
        let mut rig = Rig::new(&site, &site.floor(2));
        for _ in 0..2 {
            let pose = (site.over([0.0; 2], 0.6), DQuat::IDENTITY);
            let body = rig.add(RigidBodyBuilder::dynamic().lock_rotations(), ball(0.5), pose);
            rig.step(90);
            let (rest, to) =
                (rig.position(body), rig.stepper.origin() + DVec3::new(70.0, -9.0, 33.0));
            rig.stepper.move_origin(&mut rig.world, to, PhysicsWorld::step);
            rig.step(1);
            assert!(rig.sleeps(body), "{site:?}");
            rig.world.wake_up(body, true);
            rig.step(30);
            assert!(
                (rig.position(body) - rest).length() < 0.001
                    && (site.height(rest) - 0.5).abs() < 0.011,
                "{site:?}"
            );
            rig.world = PhysicsWorld::new();
        }
    }
}

#[test]
fn what_a_strategy_cannot_hold_is_refused_with_its_cause() {
    let refusal = |config: PhysicsConfig| {
        collider_for(&level(), &config, ColliderSettings::default()).err().unwrap().to_string()
    };
    for (chunk_size, load_radius, cause) in [
        (0.0, 1.0, "chunk_size"),
        (1e9, 1.0, "chunk_size"),
        (f64::NAN, 1.0, "chunk_size"),
        (4.0, -1.0, "load_radius"),
        (4.0, 1e3, "load_radius"),
    ] {
        let chunked = ChunkedConfig {
            chunk_size: Some(chunk_size),
            load_radius: Some(load_radius),
            ..Default::default()
        };
        assert!(refusal(config(Strategy::Chunked, chunked)).starts_with(cause));
    }
    let mut shallow = config(Strategy::Composite, ChunkedConfig::default());
    shallow.composite.region_depth = Some(3);
    assert!(refusal(shallow).contains("from 15 to 25"));

    let mut rig = rig(&level(), &config(Strategy::Chunked, ChunkedConfig::default()));
    let whole = config(Strategy::Monolithic, ChunkedConfig::default());
    let error =
        rig.stepper.switch(&mut rig.world, &whole, ColliderSettings::default()).unwrap_err();
    assert!(
        matches!(error, PhysicsError::TooLargeForOneMesh { .. }) && rig.world.colliders.len() == 1
    );
    rig.add(RigidBodyBuilder::dynamic(), ball(3000.0), (WorldPoint::default(), DQuat::IDENTITY));
    assert!(matches!(rig.stepper.step(&mut rig.world), Err(PhysicsError::TooManyChunks { .. })));
}
