//! Gives everything in a world its place from a new origin.

use super::RapierSets;
use super::rapier::prelude::*;
use super::shape_matching_targets;
use super::shapes::convert::{narrow, wide, wide_rotation};
use super::shapes::{GroundShape, RayShape, TerrainShape};
use foldhash::{HashMap, HashSet};
use nebula_voxel::{DVec3, ExactPlaces, OriginMove, WorldPoint};

/// What has a place in Rapier's coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
enum PlaceKey {
    Body(RigidBodyHandle),
    /// One that has no parent.
    Collider(ColliderHandle),
    Particle(SoftBodyHandle, usize),
    /// Of a soft body's cluster: its shape-matching target in the last step, as 0, and in the next.
    Target(SoftBodyHandle, u32, usize),
}

#[derive(Debug, Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Places(ExactPlaces<PlaceKey>);

impl Places {
    pub fn position(
        &self,
        handle: RigidBodyHandle,
        body: &RigidBody,
        origin: WorldPoint,
    ) -> WorldPoint {
        self.0.get(PlaceKey::Body(handle), wide(body.translation()), origin)
    }

    /// Moves all but the colliders of `ground`. `parameters` are those of a real step.
    pub fn shift(
        &mut self,
        sets: &mut RapierSets,
        ground: &[ColliderHandle],
        moved: OriginMove,
        parameters: &IntegrationParameters,
    ) {
        let targets = targets(sets.soft_bodies);
        let mut keyed_places = keyed_places(sets, ground);
        keyed_places.extend(targets.iter().map(|&(key, pose)| (key, wide(pose.translation))));
        let mut targets = HashMap::from_iter(targets);
        for (key, place) in
            self.0.shift(keyed_places.into_iter(), moved, |place| wide(narrow(place)))
        {
            let place = narrow(place);
            match key {
                PlaceKey::Body(handle) => move_body(&mut sets.bodies[handle], place),
                PlaceKey::Collider(handle) => {
                    move_collider(&mut sets.colliders[handle], place, moved)
                }
                PlaceKey::Particle(handle, index) => {
                    move_particle(&mut sets.soft_bodies[handle], index, place)
                }
                PlaceKey::Target(..) => {
                    _ = targets.entry(key).and_modify(|pose| pose.translation = place)
                }
            }
        }
        // Rapier takes the targets that it finds here for those of the last step.
        set_targets(sets.soft_bodies, &targets, 0);
        move_proxies(sets, parameters);
        set_targets(sets.soft_bodies, &targets, 1);
    }
}

fn keyed_places(sets: &RapierSets, ground: &[ColliderHandle]) -> Vec<(PlaceKey, DVec3)> {
    let mut keyed_places = Vec::new();
    for (handle, body) in sets.bodies.iter() {
        keyed_places.push((PlaceKey::Body(handle), wide(body.translation())));
    }
    let ground = HashSet::from_iter(ground);
    for (handle, collider) in sets.colliders.iter() {
        if collider.parent().is_none() && !ground.contains(&handle) {
            keyed_places.push((PlaceKey::Collider(handle), wide(collider.translation())));
        }
    }
    for (handle, body) in sets.soft_bodies.iter() {
        let places = body.particle_positions().enumerate();
        keyed_places
            .extend(places.map(|(index, place)| (PlaceKey::Particle(handle, index), wide(place))));
    }
    keyed_places
}

fn targets(soft_bodies: &SoftBodySet) -> Vec<(PlaceKey, Pose)> {
    let mut targets = Vec::new();
    for (handle, body) in soft_bodies.iter() {
        for (index, cluster) in body.live_clusters() {
            for (when, target) in shape_matching_targets(cluster).into_iter().enumerate() {
                targets.extend(target.map(|pose| (PlaceKey::Target(handle, index, when), pose)));
            }
        }
    }
    targets
}

fn set_targets(soft_bodies: &mut SoftBodySet, targets: &HashMap<PlaceKey, Pose>, when: usize) {
    for &key in targets.keys() {
        if let PlaceKey::Target(handle, index, _) = key
            && let Some(cluster) = soft_bodies[handle].cluster_mut(index)
        {
            cluster.set_shape_matching_target(
                targets.get(&PlaceKey::Target(handle, index, when)).copied(),
            );
        }
    }
}

fn move_body(body: &mut RigidBody, place: Vector) {
    let to_next = body.next_position().translation - body.translation();
    body.set_translation(place, false);
    body.set_next_kinematic_translation(place + to_next);
}

/// Another terrain stays where it is and gets a new origin of its own. From a far pose, f32 would round
/// every contact on it.
fn move_collider(collider: &mut Collider, place: Vector, moved: OriginMove) {
    let shift = wide_rotation(collider.rotation()).inverse() * moved.shift();
    let shifted = |terrain: &TerrainShape| terrain.with_origin(terrain.origin() + shift);
    let shape = match GroundShape::of(collider.shape()) {
        Some(GroundShape::Whole(terrain)) => SharedShape::new(shifted(terrain)),
        Some(GroundShape::Rays(RayShape(terrain))) => SharedShape::new(RayShape(shifted(terrain))),
        _ => return collider.set_translation(place),
    };
    collider.set_shape(shape);
}

fn move_particle(body: &mut SoftBody, index: usize, place: Vector) {
    let particle = &body.particles()[index];
    let to_target = particle.kinematic_target().map(|target| target - particle.position());
    body.set_particle_position(index, place);
    if let Some(to_target) = to_target {
        body.set_particle_kinematic_target(index, place + to_target);
    }
}

/// Brings the rigid proxies of soft bodies to their particles. Rapier does that only for those that are
/// awake and enabled, and only after a real step.
fn move_proxies(sets: &mut RapierSets, parameters: &IntegrationParameters) {
    let roots = sets.soft_bodies.iter().map(|(_, body)| body.root_body());
    let roots = Vec::from_iter(roots.map(|root| (root, sets.bodies[root].is_enabled())));
    for &(root, _) in &roots {
        sets.bodies[root].wake_up(false);
        sets.bodies[root].set_enabled(true);
    }
    sets.soft_bodies.sync_particle_positions(
        sets.bodies,
        sets.colliders,
        parameters,
        &mut Vec::new(),
    );
    for (root, is_enabled) in roots {
        sets.bodies[root].set_enabled(is_enabled);
    }
}
