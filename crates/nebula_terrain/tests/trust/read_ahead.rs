//! Saved edits are read before a body gets to them.

use nebula_terrain::{io::WorldFile, rapier::prelude::*, *};
use std::time::{Duration, Instant};

#[test]
fn the_edits_that_a_body_is_heading_for_are_read_on_another_thread() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("home.nebula");
    let built = Terrain::new(Grid::flat(1.0).unwrap(), ());
    for x in 200..400 {
        built.apply(&Edit::cell(Cell::new(x, 8, 8), MaterialId::ROCK)).unwrap();
    }
    WorldFile::create(&path).unwrap().save(&built.snapshot()).unwrap();

    // It flies for 0.6 s, which at this speed leaves it 20 m short of them.
    let after_flight = |speed: f32| {
        let terrain = WorldFile::open_read_only(&path).unwrap().terrain().unwrap();
        let mut world = PhysicsWorld::new();
        let mut stepper = Stepper::new(&mut world, &terrain, 0.0, [0.0; 3]);
        let body = RigidBodyBuilder::dynamic().translation(Vector::splat(8.0) - Vector::X * 8.0);
        world.insert(body.linvel(Vector::X * speed), ColliderBuilder::ball(0.5));
        for _ in 0..36 {
            stepper.step(&mut world).unwrap();
        }
        terrain
    };
    let [toward, away] = [300.0, -300.0].map(after_flight);
    let before = away.cache_bytes();
    away.snapshot().patch().to_bytes();
    let unread = away.cache_bytes() - before;
    assert!(unread > 0);
    let start = Instant::now();
    while toward.cache_bytes() + unread / 2 < away.cache_bytes() {
        assert!(start.elapsed() < Duration::from_secs(20));
        std::thread::yield_now();
    }
}
