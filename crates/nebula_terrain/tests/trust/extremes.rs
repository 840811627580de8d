//! Numbers that make no sense, and sources that panic. A fault here shows as a panic or as a test that never ends.

use nebula_terrain::mesh::{Selection, Streamer, Viewer};
use nebula_terrain::rapier::parry::query::ShapeCastOptions;
use nebula_terrain::{rapier::prelude::*, *};
use std::panic::{AssertUnwindSafe, catch_unwind};

const ODD: [f64; 7] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300, -1e30, 1e9, 1e-300];

fn worlds() -> [(Terrain, WorldPoint); 4] {
    let (flat, earth) = (Grid::flat(1.0).unwrap(), Planet::EARTH.grid(1.0).unwrap());
    let terrains = [
        Terrain::new(flat.clone(), Seeded::new(1)),
        Terrain::new(flat, Level),
        Terrain::new(earth.clone(), Seeded::new(1)),
        Terrain::new(earth, Level),
    ];
    terrains.map(|terrain| (terrain.clone(), terrain.spawn_point([5.0, 3.0, 1.0], 2.0).unwrap()))
}

/// A sane vector with one odd part, or with three.
fn spoiled(sane: DVec3) -> impl Iterator<Item = DVec3> {
    ODD.into_iter().flat_map(move |odd| [sane.with_x(odd), sane.with_y(odd), DVec3::splat(odd)])
}

#[test]
fn the_terrains_own_queries_and_edits_return() {
    for (terrain, ground) in worlds() {
        let (unit, down) = (WorldBox::around(ground, DVec3::ONE), -terrain.grid().up(ground));
        for place in spoiled(ground.0) {
            let hit = terrain.cast_ray(place, down, f64::INFINITY);
            assert!(hit.is_none_or(|hit| hit.distance.is_finite() && place.is_finite()));
            _ = (
                terrain.material_at(place),
                terrain.surface_height(place),
                terrain.spawn_point(place, 1.0),
            );
            _ = terrain.push_out_box(&WorldBox::around(place, DVec3::ONE));
            _ = terrain.sweep_box(&WorldBox::around(place, DVec3::ONE), down);
            _ = Selection::new(&terrain).update(&[Viewer::new(place, 1.0, 100.0)]).loads.len();
        }
        for vector in spoiled(down) {
            _ = terrain.cast_ray(ground, vector, f64::INFINITY);
            _ = terrain.sweep_box(&unit, vector);
            _ = terrain.push_out_box(&WorldBox::around(ground, vector.abs()));
            _ = terrain.sweep_box(&WorldBox::around(ground, vector.abs()), down);
        }
        for odd in ODD {
            _ = (terrain.cast_ray(ground, down, odd), terrain.spawn_point(ground, odd));
            let edits = [
                Edit::sphere(ground, odd, MaterialId::AIR),
                Edit::capsule(ground, ground + DVec3::X * odd, 1.0, MaterialId::AIR),
            ];
            for edit in edits.into_iter().chain([Edit::cuboid(
                ground,
                ground + DVec3::splat(odd),
                MaterialId::AIR,
            )]) {
                assert!(
                    terrain.snapshot().to_builder().build().apply(&edit).is_err()
                        || odd.is_finite()
                );
            }
        }
    }
}

#[test]
fn rapiers_queries_return() {
    for (terrain, ground) in worlds() {
        let mut world = PhysicsWorld::new();
        Stepper::new(&mut world, &terrain, -9.81, ground).step(&mut world).unwrap();
        let (queries, ball, down) =
            (world.query_pipeline(), Ball::new(0.5), -terrain.grid().up(ground).as_vec3());
        let cast = |from: Vector, way: Vector, shape: &dyn Shape| {
            queries.cast_shape(
                &Pose::from_translation(from),
                way,
                shape,
                ShapeCastOptions::default(),
            )
        };
        assert!(cast(Vector::ZERO, down, &ball).is_some());
        for odd in spoiled(DVec3::ONE).map(|odd| odd.as_vec3()) {
            _ = (
                queries.cast_ray(&Ray::new(odd, down), Real::MAX, true),
                queries.cast_ray(&Ray::new(Vector::ZERO, odd), Real::MAX, false),
            );
            _ = cast(odd, down, &ball);
            _ = cast(Vector::ZERO, odd, &ball);
            _ = cast(Vector::ZERO, down, &Cuboid::new(odd.abs()));
            _ = queries.project_point(odd, Real::MAX, true);
            _ = queries.intersect_shape(Pose::IDENTITY, &Cuboid::new(odd.abs())).count();
        }
    }
}

#[test]
fn a_step_with_an_odd_body_returns_and_the_terrain_recovers() {
    let strategies = [Strategy::Hybrid, Strategy::Composite, Strategy::Chunked];
    for (terrain, ground) in worlds() {
        for (strategy, odd, kind) in strategies.into_iter().flat_map(|strategy| {
            ODD.into_iter()
                .flat_map(move |odd| (0..3).map(move |kind| (strategy, odd as f32, kind)))
        }) {
            let (mut world, config) = (
                PhysicsWorld::new(),
                PhysicsConfig { world_collision_strategy: strategy, ..Default::default() },
            );
            let mut collider = collider_for(
                &terrain,
                &config,
                ColliderSettings { origin: ground, ..Default::default() },
            )
            .unwrap();
            let pick = |which, sane| if kind == which { odd } else { sane };
            let body = RigidBodyBuilder::dynamic()
                .translation(Vector::X * pick(0, 0.0))
                .linvel(Vector::Y * pick(1, 0.0));
            let body = world.insert(body, ColliderBuilder::ball(pick(2, 0.5).abs()).mass(1.0)).0;
            for _ in 0..2 {
                _ = collider.update(&mut world);
                world.step();
            }
            _ = collider.resolve_collision(&world.bodies[body], &world.colliders);
            world.remove_body(body);
            _ = collider.update(&mut world);
            assert_eq!(collider.update(&mut world), Ok(()));
        }
    }
}

/// A floor that panics past X = 100.
struct Faulty;

impl Source for Faulty {
    fn region(&self, _: &Grid) -> RegionBounds {
        RegionBounds::new([0, -4, 0], [400, 0, 64])
    }

    fn fill_brick(&self, _: &Grid, min: Cell, cells: &mut BrickCells) {
        assert!(min.0.x < 100, "the source's own fault");
        *cells = BrickCells::filled(MaterialId::ROCK);
    }
}

#[test]
fn a_panic_in_a_source_reaches_the_caller_and_the_terrain_goes_on_working() {
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Faulty);
    let surfaces = |work: &mut dyn FnMut()| {
        let panic = catch_unwind(AssertUnwindSafe(work)).unwrap_err();
        assert_eq!(panic.downcast_ref::<&str>(), Some(&"the source's own fault"));
        assert_eq!(terrain.surface_height([5.0, 0.0, 5.0]), Some(0.0));
        terrain.apply(&Edit::cell(Cell::new(0, 9, 0), MaterialId::ROCK)).unwrap();
    };
    let mut streamer = Streamer::new(&terrain);
    surfaces(&mut || {
        while !streamer.is_settled() {
            _ = streamer.update(&[Viewer::new([0.0; 3], 1.0, 500.0)])
        }
    });
    for strategy in [Strategy::Hybrid, Strategy::Composite] {
        let (mut world, config) = (
            PhysicsWorld::new(),
            PhysicsConfig { world_collision_strategy: strategy, ..Default::default() },
        );
        let mut ground = collider_for(&terrain, &config, ColliderSettings::default()).unwrap();
        let body = RigidBodyBuilder::dynamic()
            .translation(Vector::new(9.0, 0.5, 9.0))
            .linvel(Vector::X * 50.0);
        world.insert(body, ColliderBuilder::ball(0.5));
        surfaces(&mut || {
            (0..600).for_each(|_| ground.update(&mut world).map(|()| world.step()).unwrap())
        });
    }
}
