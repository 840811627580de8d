//! The terrain as one shape, with its ray and point queries.

use super::body::{Body, thickness};
use super::buried::{burial_depth, escape};
use super::convert::{narrow, narrow_box, narrow_real, wide, wide_real};
use super::parry::bounding_volume::{Aabb, BoundingSphere};
use super::parry::mass_properties::MassProperties;
use super::parry::math::{Pose, Real, Vector};
use super::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use super::parry::shape::{CompositeShape, FeatureId, Shape, ShapeType, TypedShape};
use super::placement::Placement;
use super::tolerance::{COINCIDENT, FLUSH, SURFACE_OVERLAP};
use super::{VoxelTerrainCollider, on_blocks, proximity};
use crate::ledger::{Account, Ledger};
use nebula_voxel::{DVec3, Phase, RegionBounds, Surface, Terrain, WorldPoint};
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// With this lever arm, in metres, Rapier reuses contacts until a body turns by a tenth of a degree:
/// while it rests or slides, but not while it rolls, when stale contacts would make it bob.
const REUSE_ARM: Real = 30.0;

/// What a shape answers.
#[derive(Clone, Debug)]
enum Role {
    /// Contacts on its own surface, and every query.
    Primary,
    /// Contacts on its own surface.
    Secondary,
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
    /// If set, it makes contacts only on materials with this surface.
    surface: Option<Surface>,
    role: Role,
    is_first_in_pairs: bool,
    pair_bytes: Ledger,
    has_met_untestable: Arc<AtomicBool>,
}

impl TerrainShape {
    /// The shape whose own origin lies at `origin` in the terrain's world.
    pub fn new(terrain: Terrain, origin: WorldPoint) -> Self {
        Self {
            terrain,
            origin,
            surface: None,
            role: Role::Primary,
            is_first_in_pairs: false,
            pair_bytes: Ledger::default(),
            has_met_untestable: Arc::default(),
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

    /// One shape for each surface among the solid materials.
    ///
    /// A collider has one friction and restitution, so each shape makes only the contacts on its
    /// own materials. The first also answers every query, for all of them.
    #[doc(hidden)]
    pub fn by_surface(&self) -> Vec<(Surface, Self)> {
        let surfaces = self.terrain.materials().surfaces();
        let shape = |(index, &surface)| {
            let role = if index == 0 { Role::Primary } else { Role::Secondary };
            let only = (surfaces.len() > 1).then_some(surface);
            (surface, Self { surface: only, role, ..self.clone() })
        };
        surfaces.iter().enumerate().map(shape).collect()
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
        let place =
            |(pose, shape)| Body::new(shape, Placement::of(&pose).translated(self.origin.0));
        let bodies: SmallVec<[Body; 1]> = shapes.into_iter().filter_map(place).collect();
        let Some(thickness) = bodies.iter().map(|body| thickness(body.shape)).reduce(f64::max)
        else {
            return Some(Vector::ZERO);
        };
        let (terrain, bodies) = (self.terrain.view(), &&bodies[..]);
        let shallow = terrain.shortest_push(bodies, burial_depth(thickness), COINCIDENT);
        shallow.or_else(|| escape(&terrain, bodies, thickness)).map(narrow)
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

    /// The whole grid, since an edit may put ground anywhere in it.
    fn bounds(&self) -> Aabb {
        if let Role::Footing(ground) = &self.role {
            return ground.compute_local_aabb();
        }
        narrow_box(&self.terrain.grid().bounds().translated(-self.origin.0))
    }

    #[inline]
    pub(super) fn is_primary(&self) -> bool {
        matches!(self.role, Role::Primary)
    }

    #[inline]
    pub(super) fn makes_contacts(&self) -> bool {
        matches!(self.role, Role::Primary | Role::Secondary)
    }

    fn answers_rays_and_points(&self) -> bool {
        matches!(self.role, Role::Primary | Role::RaysAndPoints)
    }

    /// Whether a contact at this point on `cells` is this shape's to make.
    #[inline]
    pub(super) fn feels(&self, cells: &RegionBounds, point: DVec3, normal: DVec3) -> bool {
        self.surface.is_none_or(|surface| self.has_near(surface, cells, point, normal))
    }

    fn has_near(
        &self,
        surface: Surface,
        cells: &RegionBounds,
        point: DVec3,
        normal: DVec3,
    ) -> bool {
        let (terrain, (u, v)) = (self.terrain.view(), normal.any_orthonormal_pair());
        let cell_at = |point: DVec3| terrain.grid().to_grid(point).cell();
        let (own, under) = (cells.clamp(cell_at(point)), point - normal * FLUSH);
        let around =
            [u + v, u - v, v - u, -u - v].map(|side| cell_at(under + side * SURFACE_OVERLAP));
        let mut materials = [own]
            .into_iter()
            .chain(around.into_iter().filter(|&cell| cell != own))
            .map(|cell| terrain.materials().get(terrain.get(cell)));
        materials.any(|material| material.solid && surface == material.into())
    }
}

impl RayCast for TerrainShape {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &Ray,
        max_time: Real,
        solid: bool,
    ) -> Option<RayIntersection> {
        if !self.answers_rays_and_points() {
            return None;
        }
        let (terrain, origin, direction) =
            (self.terrain.view(), self.origin + wide(ray.origin), wide(ray.dir));
        let speed = direction.length();
        let cast = |phase| terrain.trace_ray(phase, origin, direction, wide_real(max_time) * speed);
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
        if !self.answers_rays_and_points() {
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
        if self.is_first_in_pairs {
            Aabb::new(Vector::ZERO, Vector::X * REUSE_ARM)
        } else {
            self.bounds()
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
