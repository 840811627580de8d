//! The surface in and around cells that have block shapes.

use crate::convex::Plane;
use crate::shape::Polygon;
use crate::{Cell, Face, MaterialShape, ShapePart, Snapshot};
use glam::DVec3;

/// What no solid hides of the faces of a shaped cell, in the unit cell.
pub fn exposed_polygons(terrain: &Snapshot, cell: Cell) -> Vec<Polygon> {
    let parts = terrain.solid_shape(cell).map_or(&[][..], MaterialShape::parts);
    let mut exposed = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        for (plane, polygon) in part.faces() {
            let mut pieces = vec![polygon];
            for (other_index, other) in parts.iter().enumerate().filter(|&(at, _)| at != index) {
                pieces = without(pieces, other.planes(), other_index < index);
            }
            if let Some(side) = side_of_cell(&plane) {
                pieces = without_neighbour(terrain, cell, side, pieces);
            }
            exposed.extend(pieces);
        }
    }
    exposed
}

/// What a shaped neighbour leaves of one face of a cube.
pub(super) fn exposed_beside_shape(terrain: &Snapshot, cell: Cell, side: Face) -> Vec<Polygon> {
    let face = ShapePart::whole().faces().nth(side as usize).map(|(_, polygon)| polygon);
    without_neighbour(terrain, cell, side, Vec::from_iter(face))
}

/// The side of the unit cell that a plane lies in.
fn side_of_cell(plane: &Plane) -> Option<Face> {
    let side = Face::toward(plane.normal);
    let offset = if side.is_positive() { 1.0 } else { 0.0 };
    (plane.normal.abs_diff_eq(side.step().as_dvec3(), 1e-9) && (plane.offset - offset).abs() < 1e-9)
        .then_some(side)
}

fn without_neighbour(
    terrain: &Snapshot,
    cell: Cell,
    side: Face,
    mut pieces: Vec<Polygon>,
) -> Vec<Polygon> {
    let Some((next, _)) = terrain.grid().neighbor(cell, side) else { return pieces };
    let Some(shape) = terrain.solid_shape(next) else { return pieces };
    if shape.is_cube() {
        return Vec::new();
    }
    // Across an edge of a planet's cube its axes are turned, and it is taken to hide nothing.
    if next == cell + side.step() {
        for part in shape.parts() {
            let planes = part.planes().map(|plane| moved(plane, side.step().as_dvec3()));
            pieces = without(pieces, &planes, false);
        }
    }
    pieces
}

fn moved(Plane { normal, offset }: Plane, step: DVec3) -> Plane {
    Plane { normal, offset: offset + normal.dot(step) }
}

fn without(pieces: Vec<Polygon>, planes: &[Plane], loses_ties: bool) -> Vec<Polygon> {
    let mut outside = Vec::new();
    for piece in pieces {
        piece.subtract(planes, loses_ties, &mut outside);
    }
    outside
}
