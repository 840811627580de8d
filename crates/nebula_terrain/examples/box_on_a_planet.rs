//! Lands a box on an Earth of 1 m voxels.

use nebula_terrain::{prelude::*, rapier::prelude::*};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let terrain = Terrain::new(Planet::EARTH.grid(1.0)?, Seeded::new(7));
    let start =
        terrain.spawn_point(LatLon::new(30.0, 70.0).to_direction(), 1.0).ok_or("no ground")?;

    let mut world = PhysicsWorld::new();
    let mut stepper = Stepper::new(&mut world, &terrain, Planet::EARTH.gravity, start);
    let body = RigidBodyBuilder::dynamic().pose(stepper.upright(start));
    let (body, _) = world.insert(body, ColliderBuilder::cuboid(0.5, 0.5, 0.5));
    while !world.bodies[body].is_sleeping() {
        stepper.step(&mut world)?;
    }
    let place = stepper.position(&world.bodies, body).ok_or("no body")?;
    println!("at rest {:.2} m above sea level", terrain.grid().height(place));
    Ok(())
}
