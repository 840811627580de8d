//! The terrain as one shape, with its ray and point queries.

use super::body::{Body, tight_bounds};
use super::buried::{self, Allowance, Burial};
use super::convert::{narrow, narrow_box, narrow_real, wide, wide_real};
use super::ground_shape::{fixed_custom_shape, nowhere};
use super::parry::bounding_volume::Aabb;
use super::parry::math::{Pose, Real, Vector};
use super::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use super::parry::shape::{FeatureId, Shape};
use super::placement::Placement;
use super::{on_blocks, proximity};
use crate::areas::AreaMap;
use crate::ledger::ByteCounter;
use crate::rescue::{Rescues, ShapeKey};
use nebula_voxel::{DVec3, Phase, Terrain, Timeline, WorldPoint};
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A whole terrain as a shape. It follows the terrain's edits and stores no geometry.
///
/// Rays and point queries work on their own. Everything that involves a second shape needs the
/// [`TerrainDispatcher`](super::TerrainDispatcher).
#[derive(Clone, Debug)]
pub struct TerrainShape {
    timeline: Timeline,
    origin: WorldPoint,
    /// What `compute_local_aabb` gives in place of its true bounds.
    false_local_aabb: Option<Aabb>,
    pair_bytes: ByteCounter,
    shared: Arc<SharedState>,
}

/// What the contacts of a [`TerrainShape`] and its clones share with the world's `update`.
#[derive(Debug, Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct SharedState {
    areas: AreaMap,
    rescues: Rescues,
    has_met_untestable: AtomicBool,
}

impl TerrainShape {
    /// The shape whose own origin lies at `origin` in the terrain's world.
    pub fn new(terrain: Terrain, origin: WorldPoint) -> Self {
        Self {
            timeline: Timeline::new(terrain),
            origin,
            false_local_aabb: None,
            pair_bytes: ByteCounter::default(),
            shared: Arc::default(),
        }
    }

    /// This shape, with `aabb` for its `compute_local_aabb`. Its `compute_aabb` stays true.
    #[doc(hidden)]
    pub fn with_false_local_aabb(&self, aabb: Aabb) -> Self {
        Self { false_local_aabb: Some(aabb), ..self.clone() }
    }

    /// What a checkpoint must keep of it, besides its timeline and origin.
    #[doc(hidden)]
    pub fn shared_state(&self) -> &SharedState {
        &self.shared
    }

    /// The shape that a checkpoint had.
    #[doc(hidden)]
    pub fn restored(&self, timeline: Timeline, origin: WorldPoint, shared: SharedState) -> Self {
        Self { timeline, origin, shared: Arc::new(shared), ..self.clone() }
    }

    /// The revisions that its contacts go by.
    #[doc(hidden)]
    #[inline]
    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    /// Which cells this shape, and its clones, leave to areas.
    #[doc(hidden)]
    #[inline]
    pub fn areas(&self) -> &AreaMap {
        &self.shared.areas
    }

    /// The shapes that this one, and its clones, have found buried.
    #[doc(hidden)]
    #[inline]
    pub fn rescues(&self) -> &Rescues {
        &self.shared.rescues
    }

    /// What a shape at a pose in this one's space is known by in [`Self::rescues`].
    #[doc(hidden)]
    pub fn key_of(&self, shape: &dyn Shape, pose: &Pose) -> ShapeKey {
        key(shape, self.origin.0 + wide(pose.translation))
    }

    /// The push that is planned for a buried shape.
    #[inline]
    pub(super) fn way_out(&self, shape: &dyn Shape, placement: &Placement) -> Option<DVec3> {
        self.rescues().plan_for(|| key(shape, placement.translation))
    }

    pub(super) fn report_buried(&self, body: &Body) {
        self.rescues().report(key(body.shape, body.placement.translation), body.bounds);
    }

    /// The terrain that it stands for.
    #[inline]
    pub fn terrain(&self) -> &Terrain {
        self.timeline.terrain()
    }

    /// Where its own origin is in the terrain's world.
    #[inline]
    pub fn origin(&self) -> WorldPoint {
        self.origin
    }

    /// This shape with its own origin somewhere else.
    pub fn with_origin(&self, origin: WorldPoint) -> Self {
        Self { origin, ..self.clone() }
    }

    /// The push that would free some shapes that move as one, each at its pose in this shape's
    /// space: zero if they are free, and `None` if they are buried too deep. Buried shapes are sent
    /// the way that contacts would send them.
    pub fn push_out<'a>(
        &self,
        shapes: impl IntoIterator<Item = (Pose, &'a dyn Shape)>,
    ) -> Option<Vector> {
        let bodies = self.bodies(shapes);
        if bodies.is_empty() {
            return Some(Vector::ZERO);
        }
        buried::push_out(&self.terrain().view(), &&bodies[..], Allowance::of_all(&bodies))
            .map(narrow)
    }

    /// Whether such shapes are too deep in the ground for its triangles to push them out. Triangles have
    /// no inside, so a host that uses them should move a buried body at once. `is_edited` says that the
    /// ground around them has just changed, which makes a slight wedge count.
    pub fn burial<'a>(
        &self,
        shapes: impl IntoIterator<Item = (Pose, &'a dyn Shape)>,
        is_edited: bool,
    ) -> Burial {
        let bodies = self.bodies(shapes);
        let terrain = self.terrain().view();
        let can_test = |body: &Body| terrain.grid().can_test(&body.bounds);
        if bodies.is_empty() || !bodies.iter().all(can_test) {
            return Burial::Free;
        }
        let allowance = Allowance::of_all(&bodies);
        let bodies = &&bodies[..];
        if nebula_voxel::query::simple_push(
            &terrain,
            bodies,
            allowance.reach(),
            allowance.slop(is_edited),
        )
        .is_some()
        {
            return Burial::Free;
        }
        let push = buried::push_out(&terrain, bodies, allowance);
        push.map_or(Burial::Trapped, |push| Burial::Escape(narrow(push)))
    }

    fn bodies<'a>(
        &self,
        shapes: impl IntoIterator<Item = (Pose, &'a dyn Shape)>,
    ) -> SmallVec<[Body<'a>; 1]> {
        let place = |(pose, shape)| {
            Body::within(shape, Placement::of(&pose).translated(self.origin.0), tight_bounds(shape))
        };
        shapes.into_iter().filter_map(place).collect()
    }

    /// Bytes that the pairs with this shape, or a clone of it, keep between steps.
    #[doc(hidden)]
    pub fn pair_bytes(&self) -> usize {
        self.pair_bytes.total()
    }

    /// Whether, since the last call, this shape or a clone of it has made no contacts for a body because that is
    /// [too large](nebula_voxel::Grid::can_test).
    #[doc(hidden)]
    pub fn take_untestable(&self) -> bool {
        self.shared.has_met_untestable.swap(false, Ordering::Relaxed)
    }

    pub(super) fn note_untestable(&self) {
        self.shared.has_met_untestable.store(true, Ordering::Relaxed);
    }

    pub(super) fn pair_byte_counter(&self) -> &ByteCounter {
        &self.pair_bytes
    }

    /// An edit may put ground anywhere in the grid.
    pub(super) fn bounds(&self) -> Aabb {
        narrow_box(&self.terrain().grid().bounds().translated(-self.origin.0))
    }
}

/// It leaves out the shape's address, which a checkpoint changes, and the bounds of a shape that deforms.
fn key(shape: &dyn Shape, position: DVec3) -> ShapeKey {
    let size = (!buried::is_soft(shape)).then(|| wide(shape.compute_local_aabb().extents()));
    ShapeKey { kind: (shape.shape_type() as u8, size), position }
}

impl RayCast for TerrainShape {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &Ray,
        max_time: Real,
        solid: bool,
    ) -> Option<RayIntersection> {
        let terrain = self.terrain().view();
        let origin = self.origin + wide(ray.origin);
        let direction = wide(ray.dir);
        let speed = direction.length();
        let cast = |phase| {
            nebula_voxel::query::trace_ray(
                &terrain,
                phase,
                origin,
                direction,
                wide_real(max_time) * speed,
            )
        };
        let mut hit = cast(Phase::Solid)?;
        if hit.face.is_none() && !solid {
            hit = cast(Phase::Open)?;
        }
        let feature = hit.face.map_or(FeatureId::Unknown, |face| FeatureId::Face(face as u32));
        Some(RayIntersection::new(narrow_real(hit.distance / speed), narrow(hit.normal), feature))
    }
}

impl PointQuery for TerrainShape {
    fn project_local_point_with_max_dist(
        &self,
        point: Vector,
        solid: bool,
        max_distance: Real,
    ) -> Option<PointProjection> {
        let (terrain, place) = (self.terrain().view(), self.origin.0 + wide(point));
        let project = |phase| {
            on_blocks!(terrain, proximity::project(&terrain, place, phase, wide_real(max_distance)))
        };
        let nearest = project(Phase::Solid)?;
        let is_inside = nearest == place;
        let projected = match (is_inside, solid) {
            (true, true) => point,
            (true, false) => narrow(project(Phase::Open)? - self.origin.0),
            (false, _) => narrow(nearest - self.origin.0),
        };
        Some(PointProjection::new(is_inside, projected))
    }

    /// With no surface anywhere, the point is as far off as a point can be.
    fn project_local_point(&self, point: Vector, solid: bool) -> PointProjection {
        let nearest = self.project_local_point_with_max_dist(point, solid, Real::MAX);
        nearest.unwrap_or_else(|| nowhere(self.contains_local_point(point)))
    }

    fn project_local_point_and_get_feature(&self, point: Vector) -> (PointProjection, FeatureId) {
        (self.project_local_point(point, false), FeatureId::Unknown)
    }

    fn contains_local_point(&self, point: Vector) -> bool {
        self.project_local_point_with_max_dist(point, true, 0.0).is_some()
    }
}

impl Shape for TerrainShape {
    fixed_custom_shape!();

    fn compute_local_aabb(&self) -> Aabb {
        self.false_local_aabb.unwrap_or_else(|| self.bounds())
    }

    fn ccd_thickness(&self) -> Real {
        narrow_real(self.terrain().grid().voxel_size() / 2.0)
    }
}
