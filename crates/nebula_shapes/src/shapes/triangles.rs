//! Faces as triangles, and as Parry's own meshes.

use super::convert::narrow;
use super::parry::math::Vector;
use super::parry::shape::{TriMesh, TriMeshFlags, Triangle};
use foldhash::HashSet;
use nebula_voxel::{Face, Grid, GridPoint, MergedFace, WorldPoint};

/// How far a flange reaches from its edge, in cells.
const FLANGE: f64 = 0.1;

/// The same under a piece of a block shape, which may be as thin as a pane.
const PIECE_FLANGE: f64 = 0.03;

/// How far faces lap over their seams, in cells. Parry meets a ball or a tip only where it lies over a
/// triangle, which exactly on a seam may be on neither side. Between the facets of a planet that gap is
/// wider than rounding.
const FLAT_LAP: f64 = 1.0 / 2048.0;
const ROUND_LAP: f64 = 0.01;

/// The two triangles of a face, relative to `anchor`, counter-clockwise seen from the air. They
/// start at its corners 0 and 2, and end on its diagonal. Its sides that are not edges lap over
/// their neighbours by up to 1% of a cell.
pub fn face_to_triangles(grid: &Grid, face: &MergedFace, anchor: WorldPoint) -> [Triangle; 2] {
    let [a, b, c, d] = corners(grid, face).map(|corner| vertex(grid, corner, anchor));
    [Triangle::new(a, b, c), Triangle::new(c, d, a)]
}

fn corners(grid: &Grid, face: &MergedFace) -> [GridPoint; 4] {
    let mut corners = face.corners();
    if face.lean().is_some() {
        return corners;
    }
    let lap = if grid.is_planet() { ROUND_LAP } else { FLAT_LAP };
    for side in (0..4).filter(|&side| !face.is_edge[side]) {
        let outward = face.outward(side) * lap;
        [side, (side + 1) % 4].into_iter().for_each(|end| corners[end].0 += outward);
    }
    corners
}

fn vertex(grid: &Grid, point: GridPoint, anchor: WorldPoint) -> Vector {
    narrow(grid.to_world(point) - anchor)
}

/// A mesh whose triangles 2n and 2n + 1 are those of face n, and then come the `flanges`.
///
/// It is oriented, or CCD would stop a sliding body at each triangle ahead of it.
pub(super) fn mesh(
    faces: impl Iterator<Item = [Triangle; 2]>,
    flanges: &[[Vector; 3]],
    flags: TriMeshFlags,
) -> Option<TriMesh> {
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for [first, second] in faces {
        indices.extend(
            [[0, 1, 2], [2, 3, 0]]
                .map(|corners| corners.map(|corner| vertices.len() as u32 + corner)),
        );
        vertices.extend([first.a, first.b, second.a, second.b]);
    }
    for flange in flanges {
        indices.push([0, 1, 2].map(|corner| vertices.len() as u32 + corner));
        vertices.extend(flange);
    }
    TriMesh::with_flags(vertices, indices, flags | TriMeshFlags::ORIENTED).ok()
}

/// A stock mesh of the faces, relative to `anchor`, with its internal edges fixed; `None` if there
/// are no faces.
///
/// Parry takes a side for a real edge only if two triangles share both its ends, and lets a ball sink
/// through any other. Merged faces often do not, so such a side gets a flange: a thin triangle that
/// lies in the next face.
pub fn stock_mesh(grid: &Grid, faces: &[&MergedFace], anchor: WorldPoint) -> Option<TriMesh> {
    let key = |ends: [GridPoint; 2]| ends.map(|end| end.0.to_array().map(f64::to_bits));
    // Of the two faces at an edge, one is enough. It is a wall.
    let owns_flange = |own: Face, next: Face| own.axis() == 0 || next.axis() == 1;
    let mut flanged = Vec::new();
    let mut other_sides = HashSet::default();
    for face in faces.iter().filter(|face| face.is_whole()) {
        let corners = corners(grid, face);
        for side in (0..4).filter(|&side| face.is_edge[side]) {
            let (from, to) = (corners[side], corners[(side + 1) % 4]);
            if owns_flange(face.face, face.side(side)) {
                flanged.push((face.face, [to, from]));
            } else {
                other_sides.insert(key([from, to]));
            }
        }
    }
    flanged.retain(|(_, ends)| !other_sides.contains(&key(*ends)));
    let mut flanges = Vec::from_iter(flanged.into_iter().map(|(own, [to, from])| {
        let inward = GridPoint(from.0 - own.step().as_dvec3() * FLANGE);
        [to, from, inward].map(|point| vertex(grid, point, anchor))
    }));
    for piece in faces.iter().filter(|face| !face.is_whole()) {
        flanges.extend(
            piece_flanges(grid, piece)
                .map(|flange| flange.map(|point| vertex(grid, point, anchor))),
        );
    }
    let triangles = faces.iter().map(|face| face_to_triangles(grid, face, anchor));
    mesh(triangles, &flanges, TriMeshFlags::FIX_INTERNAL_EDGES)
}

/// One for each edge of a piece of a block shape. They lean in under it, so that none sticks out of a wedge.
fn piece_flanges(grid: &Grid, piece: &MergedFace) -> impl Iterator<Item = [GridPoint; 3]> {
    let corners = corners(grid, piece);
    (0..4).filter(|&side| piece.is_edge[side]).map(move |side| {
        let (from, to) = (corners[side], corners[(side + 1) % 4]);
        let outward = piece.outward(side);
        let normal = outward.cross(to.0 - from.0).normalize();
        let inward = -(normal + outward * 1.2) * PIECE_FLANGE;
        [to, from, GridPoint(from.0.midpoint(to.0) + inward)]
    })
}

/// Bytes that a mesh holds.
pub fn mesh_bytes(mesh: &TriMesh) -> usize {
    let normals = mesh.pseudo_normals().map_or(0, |normals| {
        size_of_val(&*normals.vertices_pseudo_normal) + size_of_val(&*normals.edges_pseudo_normal)
    });
    size_of::<TriMesh>()
        + size_of_val(mesh.vertices())
        + size_of_val(mesh.indices())
        + mesh.bvh().heap_memory_size()
        + normals
}
