//! The mesh of a slab of cells.

use super::lattice::Lattice;
use super::{ChunkExtent, Mesher, Quad, shapes, smooth};
use crate::mesh::{Draft, UV_AXES};
use crate::{ChunkMesh, MeshKey, Vertex};
use nebula_voxel::{Cell, CellBlock, Face, GridPoint, Layer, RegionBounds, Snapshot, query};

/// The light of a corner that none, one, two or three cells shade.
const LIGHTS: [u8; 4] = [Vertex::FULL_LIGHT, 96, 72, 50];

impl Lattice {
    /// `lit_as` is the face whose normal it gets.
    #[inline]
    fn add(&self, mesh: &mut Draft, quad: &Quad, lit_as: Face) {
        let corner = |index: usize| {
            [0, 1, 2].map(|axis| quad.min[axis] + quad.size[axis] * (index >> axis & 1) as u8)
        };
        let (corners, [a, b, c, d]) = (
            quad.face.corners().map(corner),
            lit_as.corners().map(|index| self.point(corner(index))),
        );
        let normal = Vertex::pack_normal((c - a).cross(d - b).normalize());
        let [u, v] = UV_AXES[quad.face.axis()];
        mesh.push_quad(std::array::from_fn(|index| Vertex {
            position: self.point(corners[index]).as_vec3().into(),
            normal,
            light: LIGHTS[usize::from(quad.shade >> (2 * index) & 3)],
            uv: [corners[index][u], corners[index][v]],
            material: quad.material.0,
        }));
    }
}

pub(super) fn mesh(
    terrain: &Snapshot,
    extent: &ChunkExtent,
    slab: i32,
    layer: Layer,
    Mesher { block, merger, net, draft }: &mut Mesher,
) -> Option<ChunkMesh> {
    let grid = terrain.grid();
    let (min, size) =
        (extent.cells.min.0.with_y(slab << (extent.level + 5)), CellBlock::SIDE << extent.level);
    query::read_block(terrain, Cell(min), extent.level, layer, block);
    if [&block.filled, &block.shaped]
        .iter()
        .all(|mask| mask.as_flattened().iter().all(|&row| row == 0))
    {
        return None;
    }
    let middle = (min + size / 2)
        .with_y((min.y + size / 2).clamp(extent.cells.min.0.y, extent.cells.max.0.y));
    let anchor = grid.to_world(GridPoint(middle.as_dvec3()));
    let (lattice, widest) =
        (Lattice::new(grid, min, extent.level, anchor), extent.widest_face(grid, middle.y));
    let has_smooth = terrain.materials().has_smooth() && layer == Layer::All;
    if has_smooth {
        let first = min >> extent.level;
        net.build(terrain, &RegionBounds::new(first, first + CellBlock::SIDE), extent.level);
        smooth::add(net, block, terrain.materials(), &lattice, widest, draft);
    }
    merger.ground(block, widest, true).iter().for_each(|quad| lattice.add(draft, quad, quad.face));
    // A wall shows only as a sliver between two levels, which should look like the ground above it.
    merger.walls(block, widest).iter().for_each(|quad| lattice.add(draft, quad, Face::PosY));
    if terrain.materials().has_shapes() {
        shapes::add(terrain, block, Cell(min), anchor, draft);
    }
    let ground = draft.finish();
    if has_smooth {
        smooth::wet_shores(net, block, sea_layer(terrain, Cell(min), extent.level));
    }
    merger.water(block, widest).iter().for_each(|quad| lattice.add(draft, quad, quad.face));
    ChunkMesh::new(
        MeshKey { address: extent.address, slab: Some(slab) },
        anchor,
        ground,
        draft.finish(),
    )
}

/// The last layer under the source's sea, in the cells of a slab that starts at `min`.
fn sea_layer(terrain: &Snapshot, min: Cell, level: u8) -> Option<i32> {
    let (_, mut column) = terrain.relief(level)?;
    let sea = column(&terrain.grid().vertical(min.center())).sea?;
    Some(((sea - f64::from(min.0.y)) / f64::from(1 << level)).round() as i32 - 1)
}
