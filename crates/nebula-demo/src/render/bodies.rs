//! The meshes of bodies.

use nebula_terrain::f64::rapier::parry::shape::TypedShape;
use nebula_terrain::f64::rapier::prelude::{Pose, Shape};
use nebula_terrain::mesh::{Mesh, Vertex};

/// Facets round a curved side.
const FACETS: u32 = 20;

/// For a shape of any kind that a scene can hold.
pub fn mesh(shape: &dyn Shape) -> Mesh {
    let mut vertices = Vec::new();
    add(&mut vertices, shape, &Pose::IDENTITY);
    Mesh::new(&vertices, &Vec::from_iter(0..vertices.len() as u32))
}

fn add(vertices: &mut Vec<Vertex>, shape: &dyn Shape, pose: &Pose) {
    let (points, triangles) = match shape.as_typed_shape() {
        TypedShape::Compound(compound) => {
            return compound
                .shapes()
                .iter()
                .for_each(|(inner, part)| add(vertices, &**part, &(pose * inner)));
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
        vertices.extend([a, b, c].map(|point| Vertex {
            position: point.as_vec3().into(),
            normal,
            light: Vertex::FULL_LIGHT,
            uv: [0; 2],
            material: 0,
        }));
    }
}
