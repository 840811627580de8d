//! What a character can run into: the terrain's cells, and every other collider.

use super::GroundCell;
use super::frame::Frame;
use super::moves::Support;
use super::rapier::parry::query::{QueryDispatcher, RayCast, ShapeCastHit, ShapeCastOptions};
use super::rapier::prelude::*;
use super::shapes::{TerrainDispatcher, TerrainShape};
use nebula_voxel::Terrain;

/// A character stops this many metres short of what it meets. It is well over the rounding of f32 at
/// 4 km, so that no cast starts in an overlap.
pub(super) const SKIN: Real = 0.003;

/// In Rapier's coordinates. The first shape of the cast is the obstacle.
#[derive(Clone, Copy)]
pub(super) struct Obstacle {
    pub cast: ShapeCastHit,
    /// `None` for the terrain.
    pub collider: Option<ColliderHandle>,
}

pub(super) struct Surroundings<'a> {
    terrain: TerrainShape,
    frame: Frame,
    others: QueryPipeline<'a>,
    capsule: &'a dyn Shape,
    pub rotation: Rotation,
}

impl<'a> Surroundings<'a> {
    pub fn new(
        terrain: &Terrain,
        frame: Frame,
        others: QueryPipeline<'a>,
        capsule: &'a dyn Shape,
        rotation: Rotation,
    ) -> Self {
        Self {
            terrain: TerrainShape::new(terrain.clone(), frame.origin),
            frame,
            others,
            capsule,
            rotation,
        }
    }

    /// What the capsule meets first, within `reach` metres along a unit vector.
    pub fn cast(&self, from: Vector, direction: Vector, reach: Real) -> Option<Obstacle> {
        let pose = Pose::from_parts(from, self.rotation);
        let ground = &self.frame.pose;
        let options = |reach| ShapeCastOptions {
            max_time_of_impact: reach,
            target_distance: SKIN,
            stop_at_penetration: false,
            compute_impact_geometry_on_penetration: true,
        };
        let along = ground.rotation.inverse() * direction;
        let hit = TerrainDispatcher.cast_shapes(
            &ground.inv_mul(&pose),
            along,
            &self.terrain,
            self.capsule,
            options(reach),
        );
        let hit = hit
            .ok()
            .flatten()
            .map(|hit| Obstacle { cast: hit.transform1_by(ground), collider: None });
        let other = self.others.cast_shape(
            &pose,
            direction,
            self.capsule,
            options(hit.map_or(reach, |hit| hit.cast.time_of_impact)),
        );
        other.map(|(handle, cast)| Obstacle { cast, collider: Some(handle) }).or(hit)
    }

    /// The normal where a short ray meets the obstacle from outside.
    pub fn probe(&self, obstacle: &Obstacle, ray: &Ray, reach: Real) -> Option<Vector> {
        let hit = match obstacle.collider.map(|handle| &self.others.colliders[handle]) {
            Some(other) => {
                other.shape().cast_ray_and_get_normal(other.position(), ray, reach, true)
            }
            None => self.terrain.cast_ray_and_get_normal(&self.frame.pose, ray, reach, true),
        };
        hit.filter(|hit| hit.time_of_impact > 0.0).map(|hit| hit.normal)
    }

    pub fn cell(&self, obstacle: &Obstacle) -> Option<GroundCell> {
        let terrain = obstacle.collider.is_none().then(|| self.terrain.terrain().snapshot())?;
        let ShapeCastHit { witness1, normal1, .. } = obstacle.cast;
        GroundCell::under(&terrain, &self.frame, witness1, normal1)
    }

    fn body(&self, collider: Option<ColliderHandle>) -> Option<&RigidBody> {
        self.others.bodies.get(self.others.colliders.get(collider?)?.parent()?)
    }

    pub fn is_dynamic(&self, obstacle: &Obstacle) -> bool {
        self.body(obstacle.collider).is_some_and(RigidBody::is_dynamic)
    }

    /// How fast a moving platform carries the character.
    pub fn velocity_under(&self, support: &Support, place: Vector) -> Vector {
        let platform = self.body(support.collider).filter(|body| body.is_kinematic());
        platform.map_or(Vector::ZERO, |body| body.velocity_at_point(place + support.offset))
    }

    /// The nearest place that is clear of the terrain, and of what will not give way; `None` if it is
    /// buried too deep.
    pub fn freed(&self, mut place: Vector) -> Option<Vector> {
        let pose = |place| Pose::from_parts(place, self.rotation);
        for (_, other) in
            self.others.intersect_aabb_conservative(self.capsule.compute_aabb(&pose(place)))
        {
            let yields = other.parent().is_some_and(|body| self.others.bodies[body].is_dynamic());
            let overlap = self.others.dispatcher.contact(
                &other.position().inv_mul(&pose(place)),
                other.shape(),
                self.capsule,
                0.0,
            );
            if let (false, Ok(Some(contact))) = (yields, overlap) {
                place += other.rotation() * contact.normal1 * (SKIN - contact.dist);
            }
        }
        let push =
            self.terrain.push_out([(self.frame.pose.inv_mul(&pose(place)), self.capsule)])?;
        Some(place + self.frame.pose.rotation * (push + push.normalize_or_zero() * SKIN))
    }
}
