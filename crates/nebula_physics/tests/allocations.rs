//! A steady step allocates nothing for the terrain.

use nebula_physics::f32::rapier::prelude::*;
use nebula_physics::f32::{HybridOctreeCollider, WorldCollider};
use nebula_voxel::{Grid, Level, Terrain};

/// The allocations in 60 steps of bodies that slide, once they have been over the same ground before.
fn allocations(mut ground: Option<HybridOctreeCollider>) -> u64 {
    let mut world = PhysicsWorld::new();
    match &mut ground {
        Some(ground) => ground.init(&mut world).unwrap(),
        None => _ = world.colliders.insert(ColliderBuilder::new(SharedShape::halfspace(Vector::Y))),
    }
    for (shape, z) in [
        SharedShape::ball(0.5),
        SharedShape::cuboid(0.5, 0.5, 0.5),
        SharedShape::capsule_x(0.5, 0.5),
    ]
    .into_iter()
    .zip(0..)
    {
        let body = RigidBodyBuilder::dynamic().translation(Vector::new(0.0, 0.5, 3.0 * z as f32));
        world.insert(
            body,
            ColliderBuilder::new(shape)
                .friction(0.0)
                .friction_combine_rule(CoefficientCombineRule::Min),
        );
    }
    let counts = [2.0, -2.0, 2.0, -2.0].map(|speed| {
        world.bodies.iter_mut().for_each(|(_, body)| body.set_linvel(Vector::X * speed, true));
        let step = |_| {
            ground.iter_mut().for_each(|ground| ground.update(&mut world).unwrap());
            world.step();
        };
        allocation_counter::measure(|| (0..60).for_each(step)).count_total
    });
    counts[3]
}

#[test]
fn a_steady_step_allocates_no_more_than_on_a_bare_plane() {
    let terrain = Terrain::new(Grid::flat(0.1).unwrap(), Level);
    let [ours, plane] = [Some(HybridOctreeCollider::new(&terrain)), None].map(allocations);
    assert!(ours <= plane, "{ours} against {plane}");
}
