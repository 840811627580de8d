//! What Rapier's own serde loses, shown with no terrain.

use super::*;

fn slab() -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.colliders.insert(cuboid([9.0, 0.5, 9.0]).translation(Vector::Y * -0.5));
    world
}

fn through_bytes(world: &PhysicsWorld) -> PhysicsWorld {
    postcard::from_bytes(&postcard::to_stdvec(world).unwrap()).unwrap()
}

/// Each body's pose and whether it sleeps, and each soft particle's place.
type Frame = (Vec<(Pose, bool)>, Vec<Vector>);

fn go_on(world: &mut PhysicsWorld, steps: usize) -> Vec<Frame> {
    let step = |_| {
        world.step();
        let bodies = world.bodies.iter().map(|(_, body)| (*body.position(), body.is_sleeping()));
        let particles = world.soft_bodies.iter().flat_map(|(_, soft)| soft.particle_positions());
        (bodies.collect(), particles.collect())
    };
    (0..steps).map(step).collect()
}

#[test]
fn a_joint_is_exact_only_after_its_first_step() {
    let is_exact = |steps_with_joint| {
        let mut world = slab();
        let [still, restless] = [(0.0, true), (3.0, false)].map(|(x, can_sleep)| {
            let body = RigidBodyBuilder::dynamic().translation(Vector::new(x, 0.5, 0.0));
            world.insert(body.can_sleep(can_sleep), cuboid([0.5; 3])).0
        });
        world.step();
        world.insert_impulse_joint(still, restless, RopeJointBuilder::new(5.0));
        go_on(&mut world, steps_with_joint);
        go_on(&mut through_bytes(&world), 200) == go_on(&mut world, 200)
    };
    assert_eq!([0, 1].map(is_exact), [false, true]);
}

#[test]
fn a_soft_body_that_is_being_crushed_goes_on_differently() {
    let mut world = slab();
    world.insert_soft_body(SoftBodyBuilder::cuboid(Vector::Y * 0.5, Vector::splat(0.5), 3, 3, 3));
    let press = RigidBodyBuilder::kinematic_velocity_based().translation(Vector::Y * 1.5);
    world.insert(press.linvel(Vector::NEG_Y), cuboid([2.0, 0.5, 2.0]));
    assert!((0..60).any(|_| go_on(&mut through_bytes(&world), 2) != go_on(&mut world, 2)));
}
