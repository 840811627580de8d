//! The terrain as one shape, with its ray and point queries.

use super::body::{Body, tight_bounds};
use super::buried::{self, Allowance, Burial};
use super::convert::{narrow, narrow_box, narrow_real, wide, wide_real};
use super::parry::bounding_volume::{Aabb, BoundingSphere, BoundingVolume};
use super::parry::mass_properties::MassProperties;
use super::parry::math::{Pose, Real, Vector};
use super::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use super::parry::shape::{CompositeShape, FeatureId, Shape, ShapeType, TypedShape};
use super::placement::Placement;
use super::tolerance::SURFACE_OVERLAP;
use super::{VoxelTerrainCollider, on_blocks, proximity};
use crate::areas::{Area, AreaMap};
use crate::ledger::{Account, Ledger};
use crate::rescue::{Rescues, ShapeKey};
use nebula_voxel::{DVec3, Phase, Terrain, WorldPoint};
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// With this lever arm, in metres, Rapier reuses contacts until a body turns by a tenth of a degree:
/// while it rests or slides, but not while it rolls, when stale contacts would make it bob.
const REUSE_ARM: Real = 30.0;

/// What a shape answers.
#[derive(Clone, Debug)]
enum Role {
    /// Every query, and the contacts that are no area's.
    Primary,
    /// Contacts on its own cells.
    Area(Arc<Area>),
    RaysAndPoints,
    Footing(Arc<VoxelTerrainCollider>),
}

/// A whole terrain as a shape. It follows the terrain's edits and stores no geometry.
///
/// Rays and point queries work on their own. Everything that involves a second shape needs the
/// [`TerrainDispatcher`](super::TerrainDispatcher).
#[derive(Clone, Debug)]
pub struct TerrainShape {
    terrain: Terrain,
    origin: WorldPoint,
    role: Role,
    is_first_in_pairs: bool,
    pair_bytes: Ledger,
    has_met_untestable: Arc<AtomicBool>,
    areas: Arc<AreaMap>,
    rescues: Arc<Rescues>,
}

impl TerrainShape {
    /// The shape whose own origin lies at `origin` in the terrain's world.
    pub fn new(terrain: Terrain, origin: WorldPoint) -> Self {
        Self {
            terrain,
            origin,
            role: Role::Primary,
            is_first_in_pairs: false,
            pair_bytes: Ledger::default(),
            has_met_untestable: Arc::default(),
            areas: Arc::default(),
            rescues: Arc::default(),
        }
    }

    /// This shape, letting Rapier reuse the contacts of resting bodies. That is right only for a
    /// collider that is first in all its pairs, as one with the lowest index is.
    ///
    /// Its `compute_local_aabb` is a small box; `compute_aabb` is true. Rapier reads the former only
    /// as a lever arm when it decides whether a pair has moved enough to need new contacts, and an
    /// arm as long as the world makes the slightest tremor count. The second of a pair needs its
    /// true arm, since it is what turns.
    #[doc(hidden)]
    pub fn first_in_pairs(&self) -> Self {
        Self { is_first_in_pairs: true, ..self.clone() }
    }

    /// The shape that makes the contacts on one of its [areas](Self::areas), with its origin at `anchor`.
    #[doc(hidden)]
    pub fn area(&self, area: Arc<Area>, anchor: WorldPoint) -> Self {
        Self { role: Role::Area(area), origin: anchor, is_first_in_pairs: false, ..self.clone() }
    }

    /// Which cells this shape, and its clones, leave to areas.
    #[doc(hidden)]
    #[inline]
    pub fn areas(&self) -> &Arc<AreaMap> {
        &self.areas
    }

    /// The shapes that this one, and its clones, have found buried.
    #[doc(hidden)]
    #[inline]
    pub fn rescues(&self) -> &Rescues {
        &self.rescues
    }

    /// What a shape at a pose in this one's space is known by in [`Self::rescues`].
    #[doc(hidden)]
    pub fn key_of(&self, shape: &dyn Shape, pose: &Pose) -> ShapeKey {
        key(shape, self.origin.0 + wide(pose.translation))
    }

    /// The push that is planned for a buried shape.
    #[inline]
    pub(super) fn way_out(&self, shape: &dyn Shape, placement: &Placement) -> Option<DVec3> {
        self.rescues.plan_for(key(shape, placement.translation))
    }

    pub(super) fn report_buried(&self, body: &Body) {
        self.rescues.report(key(body.shape, body.placement.translation), body.bounds);
    }

    /// This shape, answering rays and point queries and nothing else, with or without the dispatcher.
    #[doc(hidden)]
    pub fn for_rays_and_points(&self) -> Self {
        Self { role: Role::RaysAndPoints, ..self.clone() }
    }

    /// A shape that is `ground` to Parry's own dispatcher, and nothing to the terrain's or to any ray.
    ///
    /// Rapier's character controller tests for ground with Parry's dispatcher, whichever the world has.
    /// This gives that test something to find, and changes no contact, event or query.
    #[doc(hidden)]
    pub fn footing(&self, ground: VoxelTerrainCollider) -> Self {
        Self { role: Role::Footing(Arc::new(ground)), is_first_in_pairs: false, ..self.clone() }
    }

    /// The terrain that it stands for.
    #[inline]
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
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
        buried::push_out(&self.terrain.view(), &&bodies[..], Allowance::of_all(&bodies)).map(narrow)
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
        let terrain = self.terrain.view();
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
        self.has_met_untestable.swap(false, Ordering::Relaxed)
    }

    pub(super) fn note_untestable(&self) {
        self.has_met_untestable.store(true, Ordering::Relaxed);
    }

    pub(super) fn new_account(&self) -> Account {
        Account::new(&self.pair_bytes)
    }

    fn bounds(&self) -> Aabb {
        let bounds = match &self.role {
            Role::Footing(ground) => return ground.compute_local_aabb(),
            Role::Area(area) => area.bounds().grown(SURFACE_OVERLAP),
            // An edit may put ground anywhere in the grid.
            Role::Primary | Role::RaysAndPoints => self.terrain.grid().bounds(),
        };
        narrow_box(&bounds.translated(-self.origin.0))
    }

    #[inline]
    pub(super) fn is_primary(&self) -> bool {
        matches!(self.role, Role::Primary)
    }

    /// The cells that it makes contacts on, if it makes any.
    #[inline]
    pub(super) fn own_area(&self) -> Option<&Area> {
        match &self.role {
            Role::Primary => Some(&self.areas.root),
            Role::Area(area) => Some(area),
            Role::RaysAndPoints | Role::Footing(_) => None,
        }
    }

    /// Whether it stands for the whole terrain, and not for a part of it.
    #[doc(hidden)]
    pub fn is_whole(&self) -> bool {
        matches!(self.role, Role::Primary | Role::RaysAndPoints)
    }
}

fn key(shape: &dyn Shape, position: DVec3) -> ShapeKey {
    ShapeKey { address: std::ptr::from_ref(shape).addr(), position }
}

impl RayCast for TerrainShape {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &Ray,
        max_time: Real,
        solid: bool,
    ) -> Option<RayIntersection> {
        if !self.is_whole() {
            return None;
        }
        let (terrain, origin, direction) =
            (self.terrain.view(), self.origin + wide(ray.origin), wide(ray.dir));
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
        if !self.is_whole() {
            return None;
        }
        let (terrain, place) = (self.terrain.view(), self.origin.0 + wide(point));
        let project = |phase| {
            on_blocks!(
                terrain.grid(),
                proximity::project(&terrain, place, phase, wide_real(max_distance))
            )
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
        let nowhere =
            || PointProjection::new(self.contains_local_point(point), Vector::splat(Real::MAX));
        self.project_local_point_with_max_dist(point, solid, Real::MAX).unwrap_or_else(nowhere)
    }

    fn project_local_point_and_get_feature(&self, point: Vector) -> (PointProjection, FeatureId) {
        // This is how Parry's own dispatcher would make contacts with balls.
        if !self.is_primary() {
            return (PointProjection::new(false, Vector::splat(Real::MAX)), FeatureId::Unknown);
        }
        (self.project_local_point(point, false), FeatureId::Unknown)
    }

    fn contains_local_point(&self, point: Vector) -> bool {
        self.project_local_point_with_max_dist(point, true, 0.0).is_some()
    }
}

impl Shape for TerrainShape {
    fn compute_local_aabb(&self) -> Aabb {
        let arm = Aabb::new(Vector::ZERO, Vector::X * REUSE_ARM);
        match self.role {
            _ if self.is_first_in_pairs => arm,
            Role::Area(_) => self.bounds().merged(&arm),
            _ => self.bounds(),
        }
    }

    fn compute_aabb(&self, pose: &Pose) -> Aabb {
        self.bounds().transform_by(pose)
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.bounds().bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, scale: Vector, _: u32) -> Option<Box<dyn Shape>> {
        (scale == Vector::ONE).then(|| self.clone_dyn())
    }

    fn mass_properties(&self, _: Real) -> MassProperties {
        MassProperties::default()
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn as_composite_shape(&self) -> Option<&(dyn CompositeShape + Sync)> {
        if let Role::Footing(ground) = &self.role { Some(&**ground) } else { None }
    }

    fn ccd_thickness(&self) -> Real {
        narrow_real(self.terrain.grid().voxel_size() / 2.0)
    }

    fn ccd_angular_thickness(&self) -> Real {
        narrow_real(std::f64::consts::FRAC_PI_2)
    }
}
