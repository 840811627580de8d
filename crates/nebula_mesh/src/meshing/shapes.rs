//! The faces of the cells that have block shapes.

use super::quads::set_bits;
use crate::Vertex;
use crate::mesh::{Draft, UV_AXES};
use nebula_voxel::query::exposed_polygons;
use nebula_voxel::{Cell, CellBlock, DVec3, GridPoint, IVec3, Snapshot, WorldPoint};

/// Adds those of the block whose lowest cell is `min`.
pub(super) fn add(
    terrain: &Snapshot,
    block: &CellBlock,
    min: Cell,
    anchor: WorldPoint,
    mesh: &mut Draft,
) {
    for offset in shaped_cells(block) {
        let cell = min + offset;
        let material = terrain.get(cell).0;
        let place =
            |corner: DVec3| terrain.grid().to_world(GridPoint(cell.0.as_dvec3() + corner)) - anchor;
        for polygon in exposed_polygons(terrain, cell) {
            let [u, v] = UV_AXES[polygon.normal().abs().max_position()];
            for corners in polygon.quads() {
                let [a, b, c, d] = corners.map(place);
                let normal = Vertex::pack_normal((c - a).cross(d - b).normalize());
                mesh.push_quad(corners.map(|corner| {
                    let in_block = (offset.as_dvec3() + corner).round();
                    Vertex {
                        position: place(corner).as_vec3().into(),
                        normal,
                        light: Vertex::FULL_LIGHT,
                        uv: [in_block[u] as u8, in_block[v] as u8],
                        material,
                    }
                }));
            }
        }
    }
}

/// As offsets in the block, whose masks count from −1.
fn shaped_cells(block: &CellBlock) -> impl Iterator<Item = IVec3> {
    let side = 0..CellBlock::SIDE;
    let rows = side.clone().flat_map(move |y| side.clone().map(move |z| (y, z)));
    rows.flat_map(|(y, z)| {
        let bits = (block.shaped[y as usize + 1][z as usize + 1] >> 1) as u32;
        set_bits(bits).map(move |x| IVec3::new(x as i32, y, z))
    })
}
