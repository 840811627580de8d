//! The mesh of a slab of cells.

use super::{ChunkExtent, Mesher, Quad, shapes};
use crate::mesh::{Draft, UV_AXES};
use crate::{ChunkMesh, MeshKey, Vertex};
use nebula_voxel::{
    Cell, CellBlock, DVec3, Face, Grid, GridPoint, IVec3, Snapshot, Vertical, WorldPoint,
};

const POINTS: usize = CellBlock::SIDE as usize + 1;

/// The light of a corner that none, one, two or three cells shade.
const LIGHTS: [u8; 4] = [Vertex::FULL_LIGHT, 96, 72, 50];

/// Where the corners of a slab's cells are. On every grid, those above each other lie on one line.
struct Lattice {
    /// By Z, then X: the lowest corner from the anchor, and the step to the next.
    columns: Vec<(DVec3, DVec3)>,
}

impl Lattice {
    fn new(grid: &Grid, min: IVec3, level: u8, anchor: WorldPoint) -> Self {
        let [xs, zs] = [min.x, min.z].map(|first| {
            std::array::from_fn::<_, POINTS, _>(|step| f64::from(first + ((step as i32) << level)))
        });
        let column = |Vertical { foot, rise, .. }| {
            (foot - anchor + rise * f64::from(min.y), rise * f64::from(1 << level))
        };
        Self { columns: grid.verticals(xs, zs).map(column).collect() }
    }

    #[inline]
    fn point(&self, [x, y, z]: [u8; 3]) -> DVec3 {
        let (foot, rise) = self.columns[usize::from(z) * POINTS + usize::from(x)];
        foot + rise * f64::from(y)
    }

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
    Mesher { block, merger, draft }: &mut Mesher,
) -> Option<ChunkMesh> {
    if [&block.filled, &block.shaped]
        .iter()
        .all(|mask| mask.as_flattened().iter().all(|&row| row == 0))
    {
        return None;
    }
    let grid = terrain.grid();
    let (min, size) =
        (extent.cells.min.0.with_y(slab << (extent.level + 5)), CellBlock::SIDE << extent.level);
    let middle = (min + size / 2)
        .with_y((min.y + size / 2).clamp(extent.cells.min.0.y, extent.cells.max.0.y));
    let anchor = grid.to_world(GridPoint(middle.as_dvec3()));
    let (lattice, widest) =
        (Lattice::new(grid, min, extent.level, anchor), extent.widest_face(grid, middle.y));
    merger.ground(block, widest, true).iter().for_each(|quad| lattice.add(draft, quad, quad.face));
    // A wall shows only as a sliver between two levels, which should look like the ground above it.
    merger.walls(block, widest).iter().for_each(|quad| lattice.add(draft, quad, Face::PosY));
    if terrain.materials().has_shapes() {
        shapes::add(terrain, block, Cell(min), anchor, draft);
    }
    let ground = draft.finish();
    merger.water(block, widest).iter().for_each(|quad| lattice.add(draft, quad, quad.face));
    ChunkMesh::new(
        MeshKey { address: extent.address, slab: Some(slab) },
        anchor,
        ground,
        draft.finish(),
    )
}
