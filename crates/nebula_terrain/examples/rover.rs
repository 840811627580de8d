//! A ray-cast car on the smooth hills of a seeded Moon.

use nebula_terrain::rapier::control::{DynamicRayCastVehicleController, WheelTuning};
use nebula_terrain::{rapier::prelude::*, *};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let terrain = Terrain::new(Planet::MOON.grid(1.0)?, Seeded::new(7).smooth());
    let start =
        terrain.spawn_point(LatLon::new(0.7, 23.5).to_direction(), 1.8).ok_or("no ground")?;
    let mut world = PhysicsWorld::new();
    let mut stepper = Stepper::new(&mut world, &terrain, Planet::MOON.gravity, start);

    // Its front is its +X, which `upright` turns to the east.
    let body = RigidBodyBuilder::dynamic().pose(stepper.upright(start));
    let (chassis, _) = world.insert(body, ColliderBuilder::cuboid(1.8, 0.3, 0.7).mass(800.0));
    let mut car = DynamicRayCastVehicleController::new(chassis);
    let tuning =
        WheelTuning { suspension_stiffness: 10.0, suspension_damping: 2.0, ..Default::default() };
    for [x, z] in [[1.3, 0.85], [1.3, -0.85], [-1.3, 0.85], [-1.3, -0.85]] {
        let mount = Vector::new(x, -0.1, z);
        car.add_wheel(mount, Vector::NEG_Y, Vector::Z, 0.4, 0.5, &tuning).engine_force = 250.0;
    }

    let dt = world.integration_parameters.dt;
    for _ in 0..600 {
        let PhysicsWorld { broad_phase, narrow_phase, bodies, colliders, .. } = &mut world;
        let filter = QueryFilter::new().exclude_rigid_body(chassis);
        let queries = broad_phase.as_query_pipeline_mut(
            narrow_phase.query_dispatcher(),
            bodies,
            colliders,
            filter,
        );
        car.update_vehicle(dt, queries);
        stepper.step(&mut world)?;
    }
    let end = stepper.position(&world.bodies, chassis).ok_or("the rover is gone")?;
    println!("The rover drove {:.1} m in 10 s.", (end - start).length());
    Ok(())
}
