//! Tells whether joints have changed since the last step.
//!
//! Rapier queues such changes for its islands, has no getter for the queues, and leaves them out of its serde. A
//! joint that loses its link stops holding once a body of it sleeps. So the sets' `Debug` text is searched.

use super::rapier::prelude::*;

pub(in super::super) fn has_island_events(world: &PhysicsWorld) -> bool {
    let is_queued = |text: String, queue: &str| !text.contains(&format!(" {queue}: []"));
    is_queued(format!("{:?}", world.impulse_joints), "island_events")
        || is_queued(format!("{:?}", world.multibody_joints), "island_chain_events")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_change_is_queued_until_the_next_step() {
        let (mut world, body, _) = super::super::sleeper_on_a_slab();
        let [second, third] = [3.0, 6.0].map(|x| {
            let builder = RigidBodyBuilder::dynamic().translation(Vector::new(x, 1.0, 0.0));
            world.insert(builder, ColliderBuilder::ball(0.5)).0
        });
        let check = |world: &mut PhysicsWorld| {
            assert!(has_island_events(world));
            world.step();
            assert!(!has_island_events(world));
        };
        let rope = world.insert_impulse_joint(body, second, RopeJointBuilder::new(5.0));
        check(&mut world);
        world.impulse_joints.remove(rope, true);
        check(&mut world);
        let hinge = SphericalJointBuilder::new().local_anchor1(Vector::X * 3.0);
        world.insert_multibody_joint(second, third, hinge);
        check(&mut world);
    }
}
