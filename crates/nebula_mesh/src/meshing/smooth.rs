//! The smooth ground in a slab of cells.

use super::lattice::{Lattice, normal_of};
use crate::mesh::Draft;
use crate::{Blend, Vertex};
use nebula_voxel::smooth::Net;
use nebula_voxel::{CellBlock, Face, IVec3, MaterialId, Materials, RegionBounds, take_rectangles};

const SIDE: i32 = CellBlock::SIDE;

/// A cell this far under the surface, in cells, adds nothing to its look. So soil does not show through grass on a
/// slope.
const HIDDEN_DEPTH: f64 = 1.2;

/// Adds the surface of a net, and walls that close its four sides. No wall spans more than `widest` cells.
pub(super) fn add(
    net: &mut Net,
    block: &CellBlock,
    materials: &Materials,
    lattice: &Lattice,
    widest: u32,
    mesh: &mut Draft,
) {
    let mut walls = Walls::default();
    for side in [Face::NegX, Face::PosX, Face::NegZ, Face::PosZ] {
        walls.add_side(net, side, widest);
    }
    let sole_material = block.sole_solid();
    let blend_at =
        |corner| sole_material.map_or_else(|| blend(net, block, materials, corner), Blend::of);
    let on_surface = net.vertices.iter().map(|vertex| {
        let edges = lattice.edges(vertex.corner);
        (vertex.corner, edges * vertex.offset.as_dvec3(), normal_of(&edges, vertex.gradient))
    });
    // A wall shows only as a sliver between two levels, which should look like the ground above it.
    let in_walls = walls
        .corners
        .iter()
        .map(|&corner| (corner, Default::default(), lattice.edges(corner).y_axis.normalize()));
    for (corner, offset, normal) in on_surface.chain(in_walls) {
        let blend = blend_at(corner);
        mesh.blends.push(blend);
        mesh.vertices.push(Vertex {
            position: (lattice.point(corner) + offset).as_vec3().into(),
            normal: Vertex::pack_normal(normal),
            light: Vertex::FULL_LIGHT,
            uv: [0; 2],
            material: blend.materials[0],
        });
    }
    let index_of = |corner| match corner {
        WallCorner::OnSurface(index) => u32::from(index),
        WallCorner::InGround(index) => (net.vertices.len() + index) as u32,
    };
    let quads = net.quads.iter().map(|quad| quad.corners.map(u32::from));
    for [a, b, c, d] in quads.chain(walls.quads.iter().map(|quad| quad.map(index_of))) {
        mesh.indices.extend([a, b, c, c, d, a]);
    }
}

/// Of the smooth cells around a corner. A block that is set in the ground does not stain it.
fn blend(net: &Net, block: &CellBlock, materials: &Materials, corner: [u8; 3]) -> Blend {
    let smooth_at = |cell| block.solid_material(cell).filter(|&id| materials.get(id).is_smooth());
    let corner = IVec3::from(corner.map(i32::from));
    let inside =
        RegionBounds::new(corner - 1, corner + 1).cells().filter(|cell| net.is_inside(cell.0));
    let shares = inside.filter_map(|cell| {
        let nearness = (HIDDEN_DEPTH - net.density(cell.0).cells()).max(0.01);
        Some((smooth_at(cell.0)?, nearness))
    });
    // The field can bulge into a cell of air, and then the ground is a cell farther down.
    let below = || (1..4).find_map(|depth| smooth_at(corner - IVec3::Y * depth));
    Blend::mixed(shares).unwrap_or_else(|| Blend::of(below().unwrap_or(MaterialId::ROCK)))
}

#[derive(Clone, Copy)]
enum WallCorner {
    /// An index into the net's vertices.
    OnSurface(u16),
    /// An index into the walls' own corners.
    InGround(usize),
}

/// The faces on the sides of a slab that the ground beyond them hides. Where they meet the surface they share its
/// vertices, and elsewhere they merge.
#[derive(Default)]
struct Walls {
    corners: Vec<[u8; 3]>,
    quads: Vec<[WallCorner; 4]>,
}

impl Walls {
    fn add_side(&mut self, net: &mut Net, side: Face, widest: u32) {
        let cell_at = |y: i32, along: i32| {
            let plane = if side.is_positive() { SIDE - 1 } else { 0 };
            if side.axis() == 0 { IVec3::new(plane, y, along) } else { IVec3::new(along, y, plane) }
        };
        // By Y, with a bit for each cell along the side. Both count from −1.
        let hidden: [u64; SIDE as usize + 2] = std::array::from_fn(|row| {
            let cell = cell_at(row as i32 - 1, -1);
            net.inside_along(cell, side) & net.inside_along(cell + side.step(), side)
        });
        let mut plain = [0; SIDE as usize];
        for (rows, y) in hidden.windows(3).zip(0..) {
            let deep = rows[0] & rows[1] & rows[2];
            plain[y as usize] = (deep & deep >> 1 & deep >> 2) as u32;
            for along in super::quads::set_bits((rows[1] >> 1) as u32 & !plain[y as usize]) {
                self.add_quad(net, side, cell_at(y, along as i32), IVec3::ONE);
            }
        }
        take_rectangles(&mut plain, [u32::MAX, widest], |[y, along], [tall, wide]| {
            let first = cell_at(y as i32, along as i32);
            let last = cell_at((y + tall - 1) as i32, (along + wide - 1) as i32);
            self.add_quad(net, side, first, last - first + 1);
        });
    }

    fn add_quad(&mut self, net: &mut Net, side: Face, min: IVec3, size: IVec3) {
        let quad = side.corners().map(|index| {
            let corner = RegionBounds::new(min, min + size).corner(index).cell().0;
            net.vertex(corner).map_or_else(
                || {
                    self.corners.push(corner.to_array().map(|part| part as u8));
                    WallCorner::InGround(self.corners.len() - 1)
                },
                WallCorner::OnSurface,
            )
        });
        self.quads.push(quad);
    }
}

/// Makes water of the smooth cells in which its surface runs up to a shore. `sea` is the layer just under the sea's
/// surface, if there is a sea.
pub(super) fn wet_shores(net: &Net, block: &mut CellBlock, sea: Option<i32>) {
    let is_wet = |cell: IVec3| {
        let is_under_sea =
            Some(cell.y) == sea && net.is_inside(cell) && net.density(cell).cells() < 0.49;
        is_under_sea || block.material(cell) == MaterialId::WATER
    };
    let mut shore = Vec::new();
    for (y, z) in (0..SIDE).flat_map(|y| (0..SIDE).map(move |z| (y, z))) {
        let (layer, row) = (y as usize + 1, z as usize + 1);
        let is_water = |row: usize| {
            block.filled[layer][row] != block.solid[layer][row] | block.smooth[layer][row]
        };
        if Some(y) == sea || (row - 1..=row + 1).any(is_water) {
            let tops = (block.smooth[layer][row] & !block.filled[layer + 1][row]) >> 1;
            let cells = super::quads::set_bits(tops as u32).map(|x| IVec3::new(x as i32, y, z));
            let around =
                |cell: IVec3| RegionBounds::new(cell - 1, cell + 2).with_layers(y..y + 1).cells();
            shore.extend(cells.filter(|&cell| around(cell).any(|near| is_wet(near.0))));
        }
    }
    for cell in shore {
        let [x, y, z] = cell.to_array().map(|part| part as usize);
        block.cells[y][z][x] = MaterialId::WATER;
        block.smooth[y + 1][z + 1] &= !(2 << x);
    }
}
