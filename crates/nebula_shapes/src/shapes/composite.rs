//! Regions of ground as one composite shape, which Parry's own dispatcher can collide.

use super::convert::{narrow_box, narrow_real};
use super::edge_normals::EdgeNormals;
use super::parry::bounding_volume::{Aabb, BoundingSphere};
use super::parry::mass_properties::MassProperties;
use super::parry::math::{Pose, Real, Vector};
use super::parry::partitioning::{Bvh, BvhBuildStrategy};
use super::parry::query::details::NormalConstraints;
use super::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use super::parry::shape::{
    CompositeShape, CompositeShapeRef, FeatureId, Shape, ShapeType, TriMesh, TriMeshFlags,
    Triangle, TypedCompositeShape, TypedShape,
};
use super::triangles::{face_to_triangles, mesh, mesh_bytes};
use crate::regions::{RegionCollisionData, RegionId};
use nebula_voxel::{Face, Grid, MergedFace, WorldPoint};
use std::ops::Range;
use std::sync::Arc;

/// Names one triangle of the ground, whichever collider it is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TerrainPartId {
    /// The region that it is in.
    pub region: RegionId,
    /// Twice the index of its face in that region, and one more for the face's second triangle.
    pub triangle: usize,
}

/// The faces that one region has in a collider.
#[derive(Clone, Debug)]
struct RegionFaces {
    data: Arc<RegionCollisionData>,
    faces: Range<usize>,
    /// Parry's id for the first of their triangles.
    start: usize,
}

/// The ground of a cluster of regions, as a Parry shape that needs no custom dispatcher. It has a
/// coarse [`Bvh`] over its regions, and a fine one over their triangles.
///
/// It is a surface, with no inside, and does not follow edits.
#[derive(Clone, Debug)]
pub struct VoxelTerrainCollider {
    members: Vec<RegionFaces>,
    /// Its leaves are indices into `members`.
    coarse: Bvh,
    /// Holds the fine tree.
    mesh: TriMesh,
    /// One over the distance from a planet's centre; 0 on a flat grid.
    curvature: Real,
}

impl VoxelTerrainCollider {
    /// The faces of `regions` that have one [surface](MergedFace::surface), with the shape's own origin
    /// at `anchor`; `None` if there are none.
    pub fn new(
        grid: &Grid,
        regions: &[Arc<RegionCollisionData>],
        surface: u16,
        anchor: WorldPoint,
    ) -> Option<Self> {
        let mut members = Vec::new();
        let mut start = 0;
        for data in regions {
            let first = data.faces.partition_point(|face| face.surface < surface);
            let end = data.faces.partition_point(|face| face.surface <= surface);
            if first < end {
                members.push(RegionFaces { data: data.clone(), faces: first..end, start });
                start += 2 * (end - first);
            }
        }
        let faces = members.iter().flat_map(|member| &member.data.faces[member.faces.clone()]);
        let mesh = mesh(
            faces.map(|face| face_to_triangles(grid, face, anchor)),
            &[],
            TriMeshFlags::empty(),
        )?;
        let middle = members[0].data.id.to_world_box(grid).center();
        let curvature = grid
            .radius()
            .map_or(0.0, |radius| narrow_real(middle.length().max(radius / 2.0).recip()));
        let boxes = members
            .iter()
            .map(|member| narrow_box(&member.data.id.to_world_box(grid).translated(-anchor.0)));
        Some(Self {
            coarse: Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate()),
            members,
            mesh,
            curvature,
        })
    }

    /// Those of its regions that have faces, and may touch a box in its own space.
    pub fn regions_in<'a>(&'a self, within: &'a Aabb) -> impl Iterator<Item = RegionId> + 'a {
        self.coarse.intersect_aabb(within).map(|index| self.members[index as usize].data.id)
    }

    /// The triangle that Parry calls `part`, as in contacts and ray hits.
    pub fn part_id(&self, part: u32) -> Option<TerrainPartId> {
        self.locate(part).map(|(data, triangle)| TerrainPartId { region: data.id, triangle })
    }

    /// What Parry calls a triangle, if it is in this collider.
    pub fn part_index(&self, id: TerrainPartId) -> Option<u32> {
        let member = self.members.iter().find(|member| member.data.id == id.region)?;
        member
            .faces
            .contains(&(id.triangle / 2))
            .then(|| (member.start + id.triangle - 2 * member.faces.start) as u32)
    }

    /// The face that a part is half of.
    pub fn face(&self, part: u32) -> Option<&MergedFace> {
        self.locate(part).map(|(data, triangle)| &data.faces[triangle / 2])
    }

    /// Bytes that it holds, besides the faces that it shares with a cache.
    pub fn memory_bytes(&self) -> usize {
        size_of_val(&*self.members) + self.coarse.total_memory_size() + mesh_bytes(&self.mesh)
    }

    #[inline]
    fn locate(&self, part: u32) -> Option<(&RegionCollisionData, usize)> {
        let part = part as usize;
        let member = &self.members[self.members.partition_point(|member| member.start <= part) - 1];
        (part < self.mesh.num_triangles())
            .then(|| (&*member.data, part - member.start + 2 * member.faces.start))
    }
}

impl CompositeShape for VoxelTerrainCollider {
    fn map_part_at(
        &self,
        part: u32,
        f: &mut dyn FnMut(Option<&Pose>, &dyn Shape, Option<&dyn NormalConstraints>),
    ) {
        self.map_untyped_part_at(part, f);
    }

    fn bvh(&self) -> &Bvh {
        self.mesh.bvh()
    }
}

impl TypedCompositeShape for VoxelTerrainCollider {
    type PartShape = Triangle;
    type PartNormalConstraints = EdgeNormals;

    #[inline]
    fn map_typed_part_at<T>(
        &self,
        part: u32,
        mut f: impl FnMut(Option<&Pose>, &Triangle, Option<&EdgeNormals>) -> T,
    ) -> Option<T> {
        let whole = self.face(part)?;
        let MergedFace { is_edge: [a, b, c, d], face, .. } = *whole;
        let triangle = self.mesh.triangle(part);
        let on_sphere = || {
            if face == Face::PosY { triangle.a.distance(triangle.c) * self.curvature } else { 0.0 }
        };
        let ridge = whole.lean().map_or_else(on_sphere, narrow_real);
        let is_edge = if part.is_multiple_of(2) { [a, b, c, d] } else { [c, d, a, b] };
        let normals = EdgeNormals { triangle, is_edge, ridge };
        Some(f(None, &normals.triangle, Some(&normals)))
    }

    #[inline]
    fn map_untyped_part_at<T>(
        &self,
        part: u32,
        mut f: impl FnMut(Option<&Pose>, &dyn Shape, Option<&dyn NormalConstraints>) -> T,
    ) -> Option<T> {
        self.map_typed_part_at(part, |pose, triangle, normals| {
            f(pose, triangle, normals.map(|normals| normals as _))
        })
    }
}

impl RayCast for VoxelTerrainCollider {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &Ray,
        max_time: Real,
        solid: bool,
    ) -> Option<RayIntersection> {
        self.mesh.cast_local_ray_and_get_normal(ray, max_time, solid)
    }
}

impl PointQuery for VoxelTerrainCollider {
    fn project_local_point(&self, point: Vector, _: bool) -> PointProjection {
        self.project_local_point_and_get_feature(point).0
    }

    fn project_local_point_and_get_feature(&self, point: Vector) -> (PointProjection, FeatureId) {
        let found = CompositeShapeRef(self).project_local_point_and_get_feature(point, Real::MAX);
        let nowhere = (PointProjection::new(false, point), FeatureId::Unknown);
        found.map_or(nowhere, |(part, nearest, feature)| (nearest.with_subshape(part), feature))
    }
}

impl Shape for VoxelTerrainCollider {
    fn compute_local_aabb(&self) -> Aabb {
        self.mesh.local_aabb()
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.mesh.local_bounding_sphere()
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

    /// Rapier's CCD lets bodies slide only on shapes that it knows, and this is the same surface.
    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::TriMesh(&self.mesh)
    }

    fn ccd_thickness(&self) -> Real {
        self.mesh.ccd_thickness()
    }

    fn ccd_angular_thickness(&self) -> Real {
        self.mesh.ccd_angular_thickness()
    }

    fn as_composite_shape(&self) -> Option<&(dyn CompositeShape + Sync)> {
        Some(self)
    }
}
