//! A false local AABB, so that Rapier reuses the contacts of resting bodies.
//!
//! Rapier reads `compute_local_aabb` only as a lever arm, when it decides whether a pair has moved enough to need
//! new contacts. An arm as long as the world makes the slightest tremor count.

use super::rapier::prelude::*;
use super::shapes::TerrainShape;

/// With an arm of 30 m, Rapier reuses contacts until a body turns by a tenth of a degree: while it rests or
/// slides, but not while it rolls, when stale contacts would make it bob.
pub(in super::super) const LEVER_ARM: Aabb =
    Aabb { mins: Vector::ZERO, maxs: Vector::new(30.0, 0.0, 0.0) };

/// The shape for the collider `handle`. The second of a pair needs its true arm, since it is what turns. Rapier
/// orders each pair by index, so only the collider with the lowest gets the short one.
pub(in super::super) fn with_lever_arm(
    terrain: &TerrainShape,
    handle: ColliderHandle,
) -> TerrainShape {
    let is_first_in_pairs = handle.into_raw_parts().0 == 0;
    if is_first_in_pairs { terrain.with_false_local_aabb(LEVER_ARM) } else { terrain.clone() }
}

#[cfg(test)]
mod tests {
    use super::super::shapes::TerrainDispatcher;
    use super::*;
    use nebula_voxel::{Grid, Level, Terrain, WorldPoint};

    /// Whether a box far outside the false AABB keeps its contact points through a turn of 0.01°.
    fn reuses_contacts(has_short_arm: bool) -> bool {
        let terrain = Terrain::new(Grid::flat(1.0).unwrap(), Level);
        let terrain = TerrainShape::new(terrain, WorldPoint::default());
        let mut world = PhysicsWorld::new();
        world.narrow_phase.set_query_dispatcher(TerrainDispatcher);
        let ground =
            world.colliders.insert(ColliderBuilder::new(SharedShape::new(terrain.clone())));
        if has_short_arm {
            world.colliders[ground].set_shape(SharedShape::new(with_lever_arm(&terrain, ground)));
        }
        let body = RigidBodyBuilder::dynamic().translation(Vector::new(-100.0, 0.5, 0.0));
        let (body, collider) = world.insert(body, ColliderBuilder::cuboid(0.5, 0.5, 0.5));
        let mut point_after_step = |turn: Real| {
            world.bodies[body].set_rotation(Rotation::from_rotation_y(turn), true);
            world.step();
            let pair = world.narrow_phase.contact_pair(ground, collider).unwrap();
            assert_eq!(pair.collider1, ground);
            pair.manifolds()[0].points[0].local_p1
        };
        point_after_step(0.0) == point_after_step(2e-4)
    }

    #[test]
    fn rapier_reuses_contacts_only_with_the_short_arm() {
        assert!(reuses_contacts(true));
        assert!(!reuses_contacts(false));
    }
}
