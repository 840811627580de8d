//! A Rapier loop with its sets held apart, which adopts the terrain in the two places marked "new".

use nebula_terrain::{rapier::prelude::*, *};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut gravity, mut parameters) = (Vector::Y * -9.81, IntegrationParameters::default());
    let (mut bodies, mut colliders, mut soft_bodies) =
        (RigidBodySet::new(), ColliderSet::new(), SoftBodySet::new());
    let (mut islands, mut broad_phase, mut narrow_phase) =
        (IslandManager::new(), DefaultBroadPhase::new(), NarrowPhase::new());
    let (mut impulse_joints, mut multibody_joints) =
        (ImpulseJointSet::new(), MultibodyJointSet::new());
    let (mut pipeline, mut ccd_solver) = (PhysicsPipeline::new(), CCDSolver::new());

    let ball = bodies.insert(RigidBodyBuilder::dynamic().translation(Vector::Y * 5.0));
    colliders.insert_with_parent(ColliderBuilder::ball(0.5), ball, &mut bodies);

    // New: the ground.
    let mut ground = HybridOctreeCollider::new(&Terrain::new(Grid::flat(1.0)?, Level));

    for _ in 0..180 {
        // New: one call before each step.
        ground.update(&mut RapierSets {
            gravity: &mut gravity,
            integration_parameters: &mut parameters,
            bodies: &mut bodies,
            colliders: &mut colliders,
            soft_bodies: &mut soft_bodies,
            islands: &mut islands,
            broad_phase: &mut broad_phase,
            narrow_phase: &mut narrow_phase,
        })?;
        pipeline.step(
            gravity,
            &parameters,
            &mut islands,
            &mut broad_phase,
            &mut narrow_phase,
            &mut bodies,
            &mut colliders,
            &mut impulse_joints,
            &mut multibody_joints,
            &mut soft_bodies,
            &mut ccd_solver,
            &(),
            &(),
        );
    }
    println!("the ball rests at a height of {:.3} m", bodies[ball].translation().y);
    Ok(())
}
