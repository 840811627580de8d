//! The meshes of bodies.

use nebula_terrain::f64::rapier::parry::shape::TypedShape;
use nebula_terrain::f64::rapier::prelude::{Pose, Shape};
use nebula_terrain::mesh::{Mesh, Vertex};

/// Facets round a curved side.
const FACETS: u32 = 20;

/// Adds a shape of any kind that a scene can hold.
pub fn add(mesh: &mut Mesh, shape: &dyn Shape, pose: &Pose) {
    let (points, triangles) = match shape.as_typed_shape() {
        TypedShape::Compound(compound) => {
            return compound
                .shapes()
                .iter()
                .for_each(|(inner, part)| add(mesh, &**part, &(pose * inner)));
        }
        TypedShape::Ball(ball) => ball.to_trimesh(FACETS, FACETS / 2),
        TypedShape::Capsule(capsule) => capsule.to_trimesh(FACETS, FACETS / 2),
        TypedShape::Cylinder(cylinder) => cylinder.to_trimesh(FACETS),
        TypedShape::Cone(cone) => cone.to_trimesh(FACETS),
        _ => shape.compute_local_aabb().to_trimesh(),
    };
    for corners in triangles {
        let [a, b, c] = corners.map(|corner| pose * points[corner as usize]);
        let normal =
            ((b - a).cross(c - a).normalize_or_zero() * 127.0).to_array().map(|part| part as i8);
        mesh.indices.extend((0..3).map(|corner| mesh.vertices.len() as u32 + corner));
        mesh.vertices.extend([a, b, c].map(|point| Vertex {
            position: point.as_vec3().into(),
            normal,
            light: Vertex::FULL_LIGHT,
            uv: [0; 2],
            material: 0,
        }));
    }
}
