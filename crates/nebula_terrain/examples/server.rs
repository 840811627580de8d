//! A headless server with two physics worlds on one planet, each on its own thread. One client replays its
//! edits, and another joins late.

use nebula_terrain::{rapier::prelude::*, *};

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn moon() -> Outcome<Terrain> {
    Ok(Terrain::new(Planet::MOON.grid(1.0)?, Seeded::new(1)))
}

/// Digs under a box, lets it fall, and returns the edit as it would go over the network.
fn zone(terrain: &Terrain, place: LatLon) -> Outcome<String> {
    let start = terrain.spawn_point(place.to_direction(), 1.0).ok_or("no ground")?;
    let mut world = PhysicsWorld::new();
    let mut stepper = Stepper::new(&mut world, terrain, Planet::MOON.gravity, start);
    let body = RigidBodyBuilder::dynamic().pose(stepper.upright(start));
    let (body, _) = world.insert(body, ColliderBuilder::cuboid(0.4, 0.4, 0.4));

    let dig = Edit::sphere(start, 6.0, MaterialId::AIR);
    terrain.apply(&dig)?;
    for _ in 0..600 {
        stepper.step(&mut world)?;
    }
    let end = stepper.position(&world.bodies, body).ok_or("no body")?;
    println!("at {place:?} the box fell {:.1} m", (end - start).length());
    Ok(serde_json::to_string(&dig)?)
}

fn main() -> Outcome<()> {
    let (server, client) = (moon()?, moon()?);
    let places = [LatLon::new(10.0, 20.0), LatLon::new(-40.0, 170.0)];
    let zones = places.map(|place| {
        let terrain = server.clone();
        std::thread::spawn(move || zone(&terrain, place))
    });
    for (zone, place) in zones.into_iter().zip(places) {
        client.apply(&serde_json::from_str(&zone.join().expect("a zone does not panic")?)?)?;
        assert_eq!(
            client.surface_height(place.to_direction()),
            server.surface_height(place.to_direction())
        );
    }
    join_late(&server)
}

/// A new client gets the edits so far as one patch, and from then on only what differs.
fn join_late(server: &Terrain) -> Outcome<()> {
    let client = moon()?;
    let at_join = server.snapshot();
    let welcome = at_join.patch().to_bytes();
    client.apply_patch(&Patch::from_bytes(&welcome)?)?;

    let place = server.spawn_point(DVec3::Y, 0.0).ok_or("no ground")?;
    server.apply(&Edit::sphere(place, 2.0, MaterialId::AIR))?;
    let update = server.snapshot().patch_since(&at_join).to_bytes();
    client.apply_patch(&Patch::from_bytes(&update)?)?;

    let everywhere = RegionBounds::EVERYWHERE;
    assert_eq!(client.snapshot().hash_of(&everywhere), server.snapshot().hash_of(&everywhere));
    println!(
        "a late client joined with {} bytes, and caught up with {}",
        welcome.len(),
        update.len()
    );
    Ok(())
}
