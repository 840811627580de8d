//! The mesh of a far chunk, through the true heights of its source.

use super::ChunkExtent;
use crate::mesh::Draft;
use crate::{ChunkMesh, MeshKey, Vertex};
use nebula_voxel::{
    Column, DVec3, Face, GridPoint, MaterialId, RegionBounds, Relief, Snapshot, WorldPoint, query,
    take_rectangles,
};

/// Points along a side. The outermost lie past the chunk, and give its border the normals that its
/// neighbours have there.
const POINTS: usize = 35;

#[derive(Clone, Copy)]
struct Point {
    column: Column,
    /// The bottom of layer 0, from the anchor, and the step from one layer to the next.
    foot: DVec3,
    rise: DVec3,
}

impl Point {
    fn at(&self, height: f64) -> DVec3 {
        self.foot + self.rise * height
    }

    fn ground(&self) -> DVec3 {
        self.at(self.column.ground)
    }
}

struct Field {
    points: Vec<Point>,
    /// How many cells there are along X and Z. A bounded source may end within the chunk.
    cells: [usize; 2],
}

impl Field {
    /// Counted from the chunk's own first corner.
    fn point(&self, [x, z]: [usize; 2]) -> &Point {
        &self.points[(z + 1) * POINTS + x + 1]
    }

    fn vertex(&self, [x, z]: [usize; 2], cell_size: f64) -> Vertex {
        let (point, index) = (self.point([x, z]), (z + 1) * POINTS + x + 1);
        let [west, east, north, south] =
            [index - 1, index + 1, index - POINTS, index + POINTS].map(|index| &self.points[index]);
        let normal = (south.ground() - north.ground())
            .cross(east.ground() - west.ground())
            .normalize_or(point.rise.normalize());
        // Hollows see less of the sky.
        let hollow = [west, east, north, south]
            .iter()
            .map(|near| near.column.ground - point.column.ground)
            .sum::<f64>()
            / cell_size;
        Vertex {
            position: point.ground().as_vec3().into(),
            normal: Vertex::pack_normal(normal),
            light: (f64::from(Vertex::FULL_LIGHT) * (1.0 - 0.3 * hollow).clamp(0.5, 1.0)) as u8,
            uv: [x as u8, z as u8],
            material: point.column.cover.0,
        }
    }

    /// Cuts a quad along its more level diagonal, so that ridges and valleys keep their lines.
    fn triangles(&self, corners: [[usize; 2]; 4]) -> [usize; 6] {
        let [a, b, c, d] = corners.map(|corner| self.point(corner).column.ground);
        if (a - c).abs() <= (b - d).abs() { [0, 1, 2, 2, 3, 0] } else { [1, 2, 3, 3, 0, 1] }
    }

    fn add_ground(&self, mesh: &mut Draft, cell_size: f64) {
        let [wide, deep] = self.cells;
        mesh.vertices.extend(
            (0..=deep).flat_map(|z| (0..=wide).map(move |x| self.vertex([x, z], cell_size))),
        );
        for (x, z) in (0..deep).flat_map(|z| (0..wide).map(move |x| (x, z))) {
            let corners = [[x, z], [x, z + 1], [x + 1, z + 1], [x + 1, z]];
            let order = self.triangles(corners);
            mesh.indices.extend(
                order.map(|corner| (corners[corner][1] * (wide + 1) + corners[corner][0]) as u32),
            );
        }
    }

    /// Hangs a wall from one side down to the layer `bottom`.
    fn add_wall(&self, mesh: &mut Draft, side: Face, bottom: f64) {
        let ([wide, deep], count) = (self.cells, self.cells[usize::from(side.axis() == 0)]);
        let mut last_top = None;
        for step in 0..=count {
            let [x, z] = match side {
                Face::NegX => [0, step],
                Face::PosZ => [step, deep],
                Face::PosX => [wide, deep - step],
                _ => [wide - step, 0],
            };
            let (top, point) = (z * (wide + 1) + x, self.point([x, z]));
            let position = point.at(bottom.min(point.column.ground)).as_vec3().into();
            if let Some(last_top) = last_top.replace(top) {
                let foot = mesh.vertices.len();
                mesh.indices.extend(
                    [last_top, foot - 1, foot, foot, top, last_top].map(|index| index as u32),
                );
            }
            mesh.vertices.push(Vertex { position, ..mesh.vertices[top] });
        }
    }

    /// The sea over every cell that has a corner under it. The ground itself draws the coast.
    fn add_water(&self, mesh: &mut Draft, widest: u32) {
        let (mut wet, mut level) = ([0; 32], 0.0);
        for (x, z) in (0..self.cells[1]).flat_map(|z| (0..self.cells[0]).map(move |x| (x, z))) {
            let columns = [[x, z], [x, z + 1], [x + 1, z + 1], [x + 1, z]]
                .map(|corner| self.point(corner).column);
            if let Some(sea) =
                columns.iter().find_map(|column| column.sea.filter(|&sea| sea > column.ground))
            {
                wet[z] |= 1 << x;
                level = sea;
            }
        }
        let mut known = [[None; 33]; 33];
        take_rectangles(&mut wet, [widest; 2], |first, size| {
            let ([z, x], [deep, wide]) =
                (first.map(|cell| cell as usize), size.map(|cells| cells as usize));
            let quad = [[x, z], [x, z + deep], [x + wide, z + deep], [x + wide, z]];
            let corners = quad.map(|[x, z]| {
                *known[z][x].get_or_insert_with(|| {
                    let point = self.point([x, z]);
                    let (position, normal) = (
                        point.at(level).as_vec3().into(),
                        Vertex::pack_normal(point.rise.normalize()),
                    );
                    mesh.vertices.push(Vertex {
                        position,
                        normal,
                        light: Vertex::FULL_LIGHT,
                        uv: [x as u8, z as u8],
                        material: MaterialId::WATER.0,
                    });
                    mesh.vertices.len() as u32 - 1
                })
            });
            // From orbit a quad sags by more than a shallow sea is deep, so it has to fold as the ground does.
            mesh.indices.extend(self.triangles(quad).map(|corner| corners[corner]));
        });
    }
}

/// `region` holds the source's cells, and `column` gives their relief.
pub(super) fn mesh(
    terrain: &Snapshot,
    extent: &ChunkExtent,
    region: &RegionBounds,
    mut column: Relief,
    draft: &mut Draft,
) -> Option<ChunkMesh> {
    let (grid, size, own) = (terrain.grid(), 1 << extent.level, extent.cells.intersection(region)?);
    let (first, last) = (own.min.0 >> extent.level << extent.level, own.max.0);
    let cells = [0, 2].map(|axis| ((last[axis] - first[axis] + size - 1) >> extent.level) as usize);
    let middle = own.corner(0).0.midpoint(own.corner(7).0);
    let anchor: WorldPoint =
        grid.to_world(GridPoint(middle.with_y(column(&grid.vertical(GridPoint(middle))).ground)));
    let place = |axis: usize, step: usize| {
        f64::from(
            (first[axis] + (step as i32 - 1) * size).clamp(region.min.0[axis], region.max.0[axis]),
        )
    };
    let [xs, zs] = [0, 2].map(|axis| std::array::from_fn::<_, POINTS, _>(|step| place(axis, step)));
    let points = grid.verticals(xs, zs).map(|site| Point {
        column: column(&site),
        foot: site.foot - anchor,
        rise: site.rise,
    });
    let field = Field { points: points.collect(), cells };

    // The walls reach under all that a neighbour can show, caves included.
    let near = grid
        .grown(&own, extent.margin())
        .filter_map(|columns| query::surface_region(terrain, &columns));
    let lowest = field
        .points
        .iter()
        .map(|point| point.column.ground)
        .chain(near.map(|cells| f64::from(cells.min.0.y)));
    let floor = f64::from(region.min.0.y);
    field.add_ground(draft, f64::from(size));
    let bottom = (lowest.fold(f64::INFINITY, f64::min) - f64::from(size)).max(floor);
    for side in [Face::NegX, Face::PosZ, Face::PosX, Face::NegZ] {
        let is_end = region.intersection(&own.side(side).translated(side.step())).is_none();
        field.add_wall(draft, side, if is_end { floor } else { bottom });
    }
    let ground = draft.finish();
    field.add_water(draft, extent.widest_face(grid, 0));
    ChunkMesh::new(MeshKey { address: extent.address, slab: None }, anchor, ground, draft.finish())
}
