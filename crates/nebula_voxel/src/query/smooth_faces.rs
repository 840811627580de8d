//! The finest mesh of smooth ground, as faces to collide with.

use crate::smooth::Net;
use crate::{Cell, DVec3, Face, IVec3, RegionBounds, Snapshot};

/// Gives each quad of a tile: its cell, its side of that, its corners from the cell's lowest, and its
/// [lean](super::MergedFace::lean).
pub(super) fn visit_smooth_faces(
    terrain: &Snapshot,
    tile: &RegionBounds,
    mut visit: impl FnMut(Cell, Face, [DVec3; 4], f64),
) {
    let grid = terrain.grid();
    // Two faces of a planet place the corners on their seam a little differently, so each laps over the other.
    let face = grid.region_of(tile.min);
    let lap = |is_on_seam: glam::BVec3| {
        if grid.is_planet() { IVec3::from(is_on_seam).with_y(0) } else { IVec3::ZERO }
    };
    let cells = RegionBounds::new(
        tile.min.0 - lap(tile.min.0.cmpeq(face.min.0)),
        tile.max.0 + lap(tile.max.0.cmpeq(face.max.0)),
    );
    let mut net = Net::default();
    net.build(terrain, &cells, 0);
    for quad in &net.quads {
        let cell = tile.clamp(cells.min + IVec3::from(quad.cell.map(i32::from)));
        let corners = quad.corners.map(|index| {
            let vertex = &net.vertices[usize::from(index)];
            (cells.min.0 - cell.0 + IVec3::from(vertex.corner.map(i32::from))).as_dvec3()
                + vertex.offset.as_dvec3()
        });
        let [a, b, c, d] = corners;
        let facets = [(b - a).cross(c - b), (d - c).cross(a - d)].map(DVec3::normalize_or_zero);
        let normals = quad
            .corners
            .map(|index| -net.vertices[usize::from(index)].gradient.as_dvec3().normalize_or_zero());
        let chords =
            normals.into_iter().flat_map(|normal| facets.map(|facet| facet.distance(normal)));
        // The surface's normal at a corner is about halfway to the next facet's.
        visit(cell, quad.face, corners, 2.0 * chords.fold(0.0, f64::max));
    }
}
