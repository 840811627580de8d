//! Exposed faces, merged into rectangles for collision.

use super::shape_faces::{exposed_beside_shape, exposed_polygons};
use super::smooth_faces::visit_smooth_faces;
use crate::content::Content;
use crate::shape::Polygon;
use crate::snapshot::FIELD_REACH;
use crate::window::{Voxels, Window};
use crate::{Cell, Face, GridPoint, RegionBounds, Snapshot, Surface};
use glam::{DVec3, IVec3};
use std::num::NonZeroU8;
use std::ops::ControlFlow;
use std::sync::Arc;

/// How far a facet may lie from the sphere that it stands for, in cells.
const MAX_SAG: f64 = 0.01;

/// Ground that is this far under a face's plane, just past its side, runs on level with it. In cells.
const PROBE_DEPTH: f64 = 1.0 / 1024.0;
const PROBE_REACH: f64 = 1.0 / 128.0;

/// A rectangle of exposed faces with one friction and restitution, or a piece of one cell's surface.
#[derive(Clone, Debug, PartialEq)]
pub struct MergedFace {
    /// The solid cells that it belongs to: one thick along the face's axis.
    pub cells: RegionBounds,
    /// Which side of them it is, or looks to most.
    pub face: Face,
    /// An index into [`Materials::surfaces`](crate::Materials::surfaces).
    pub surface: u16,
    /// Whether the ground falls away past the side from each corner to the next. Along no side does
    /// it both fall away and run on level.
    pub is_edge: [bool; 4],
    /// On smooth ground: [`Self::lean`], in hundredths.
    lean: Option<NonZeroU8>,
    /// In or beside a block shape, or on smooth ground: its corners from the lowest of its one cell.
    piece: Option<Arc<[DVec3; 4]>>,
}

impl MergedFace {
    /// Faces merge within cubes of this many cells on a side.
    pub const TILE: i32 = 32;

    /// Its corners, counter-clockwise seen from the air.
    pub fn corners(&self) -> [GridPoint; 4] {
        match &self.piece {
            None => self.face.corners().map(|index| self.cells.corner(index)),
            Some(piece) => piece.map(|corner| GridPoint(self.cells.corner(0).0 + corner)),
        }
    }

    /// If it is a quad of smooth ground: about the most, in radians, that its triangles turn to meet the next. Such a
    /// quad need not be flat, and shares its corners with its neighbours.
    pub fn lean(&self) -> Option<f64> {
        self.lean.map(|hundredths| f64::from(hundredths.get()) / 100.0)
    }

    /// Whether it is made of whole faces of cubes.
    pub fn is_whole(&self) -> bool {
        self.piece.is_none()
    }

    /// The unit direction of the grid, in its plane, that leads out over the side from a corner to the next.
    pub fn outward(&self, corner: usize) -> DVec3 {
        match &self.piece {
            None => self.side(corner).step().as_dvec3(),
            Some(piece) => outward(piece, corner),
        }
    }

    /// The same as a face of the cells, if it [is whole](Self::is_whole).
    pub fn side(&self, corner: usize) -> Face {
        let [from, to] = [corner, (corner + 1) % 4].map(|index| self.face.corners()[index]);
        let axis = 3 - self.face.axis() - (from ^ to).trailing_zeros() as usize;
        Face::new(axis, from >> axis & 1 == 1)
    }
}

fn normal([a, b, c, d]: &[DVec3; 4]) -> DVec3 {
    (c - a).cross(d - b).normalize()
}

fn outward(corners: &[DVec3; 4], side: usize) -> DVec3 {
    (corners[(side + 1) % 4] - corners[side]).cross(normal(corners)).normalize()
}

/// Whether the ground falls away past a point on the side of a face.
fn falls_away(terrain: &Snapshot, point: DVec3, outward: DVec3, normal: DVec3) -> bool {
    !terrain.is_solid_at(GridPoint(point + outward * PROBE_REACH - normal * PROBE_DEPTH))
}

/// Covers the set bits with rectangles that do not overlap, and clears them. Gives the first row and
/// bit of each, and its size in rows and bits, which is at most `most`.
#[inline]
pub fn take_rectangles(rows: &mut [u32], most: [u32; 2], mut emit: impl FnMut([u32; 2], [u32; 2])) {
    for first in 0..rows.len() {
        while rows[first] != 0 {
            let start = rows[first].trailing_zeros();
            let width = (rows[first] >> start).trailing_ones().min(most[1]);
            let run = (u32::MAX >> (32 - width)) << start;
            let covered = rows[first..]
                .iter_mut()
                .take(most[0] as usize)
                .take_while(|bits| **bits & run == run);
            emit([first as u32, start], [covered.map(|bits| *bits ^= run).count() as u32, width]);
        }
    }
}

impl Snapshot {
    /// The exposed faces of the solid cells of `region`, each in one rectangle. On a planet they
    /// merge only while they sag under 1% of a voxel.
    pub fn merged_faces(&self, region: &RegionBounds) -> Vec<MergedFace> {
        let mut faces = Vec::new();
        let _: ControlFlow<()> = visit_surface_tiles(self, region, |tile| {
            merge_tile(self, &tile, &mut faces);
            ControlFlow::Continue(())
        });
        faces
    }
}

/// Gives the parts of `region` that may have an exposed face, until the visitor breaks. None is
/// over [`MergedFace::TILE`] cells on a side, or crosses a multiple of that.
pub fn visit_surface_tiles<B>(
    terrain: &Snapshot,
    region: &RegionBounds,
    mut visit: impl FnMut(RegionBounds) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let is_solid = |cells: RegionBounds| matches!(terrain.content(&cells), Content::Solid(_));
    let may_be_smooth = |cells: &RegionBounds| {
        terrain.materials().has_smooth()
            && terrain.field_content_around(cells, FIELD_REACH).is_none()
    };
    let mut pending = Vec::from_iter(terrain.grid().clip(region));
    while let Some(part) = pending.pop() {
        let is_covered = |face: &Face| is_solid(part.side(*face).translated(face.step()));
        match (terrain.content(&part), part.split_at_multiples(MergedFace::TILE)) {
            (Content::Open(_), _) if !may_be_smooth(&part) => {}
            (Content::Solid(_), _) if Face::ALL.iter().all(is_covered) => {}
            (_, Some(halves)) => pending.extend(halves),
            (_, None) => visit(part)?,
        }
    }
    ControlFlow::Continue(())
}

#[inline(never)]
fn merge_tile(terrain: &Snapshot, tile: &RegionBounds, faces: &mut Vec<MergedFace>) {
    const SIDE: usize = MergedFace::TILE as usize;
    let mut window = Window::default();
    window.load(terrain, &tile.grown(1));
    let (surfaces, widest) =
        (terrain.materials().surfaces(), terrain.grid().widest_facet(tile.max.0.y, MAX_SAG));
    let surface_of = |cell| {
        let own = || Surface::from(terrain.materials().get(terrain.get(cell)));
        if surfaces.len() == 1 {
            0
        } else {
            surfaces.iter().position(|other| *other == own()).unwrap_or(0) as u16
        }
    };
    if terrain.materials().has_smooth() {
        visit_smooth_faces(terrain, tile, |cell, face, corners, lean| {
            let ground =
                (surfaces.len() > 1).then(|| terrain.smooth_cell_near(cell.center())).flatten();
            faces.push(MergedFace {
                cells: RegionBounds::from_cell(cell),
                face,
                surface: surface_of(ground.unwrap_or(cell)),
                is_edge: [false; 4],
                lean: NonZeroU8::new((lean * 100.0 + 1.0) as u8),
                piece: Some(Arc::new(corners)),
            });
        });
    }
    let mut shaped = None;
    if terrain.materials().has_shapes() {
        let shaped = shaped.insert(Box::<Window>::default());
        terrain.load_shaped(&tile.grown(1), shaped);
        add_pieces(terrain, tile, [&window, shaped], surface_of, faces);
    }
    let cells = TileCells { terrain, solid: &window, shaped: shaped.as_deref() };
    let (mut exposed, mut planes) = (Vec::new(), [[0; SIDE]; SIDE]);
    for face in Face::ALL {
        exposed.clear();
        let cubes = window.exposed(face).filter(|&cell| !cells.is_shaped(cell));
        exposed.extend(cubes.map(|cell| (surface_of(cell), cell.0 - tile.min.0)));
        exposed.sort_by_key(|(surface, _)| *surface);
        // Walls merge upward first, so that their tops are whole edges.
        let (axis, [row_axis, bit_axis]) = (face.axis(), [[2, 1], [2, 0], [0, 1]][face.axis()]);
        let most = [widest, if bit_axis == 1 { u32::MAX } else { widest }];
        for group in exposed.chunk_by(|a, b| a.0 == b.0) {
            for (_, offset) in group {
                planes[offset[axis] as usize][offset[row_axis] as usize] |= 1 << offset[bit_axis];
            }
            for (rows, layer) in planes.iter_mut().zip(0..tile.size()[axis]) {
                take_rectangles(rows, most, |[row, bit], [rows, bits]| {
                    let (mut min, mut size) = (IVec3::splat(layer), IVec3::ONE);
                    min[row_axis] = row as i32;
                    min[bit_axis] = bit as i32;
                    size[row_axis] = rows as i32;
                    size[bit_axis] = bits as i32;
                    let whole = MergedFace {
                        cells: RegionBounds::new(min, min + size).translated(tile.min.0),
                        face,
                        surface: group[0].0,
                        is_edge: [false; 4],
                        lean: None,
                        piece: None,
                    };
                    add_with_edges(&cells, whole, faces);
                });
            }
        }
    }
}

/// Adds the surface of a tile's shaped cells, and of the cubes that look into any.
fn add_pieces(
    terrain: &Snapshot,
    tile: &RegionBounds,
    [solid, shaped]: [&Window; 2],
    surface_of: impl Fn(Cell) -> u16,
    faces: &mut Vec<MergedFace>,
) {
    let mut add = |cell: Cell, polygons: Vec<Polygon>| {
        for piece in polygons.iter().flat_map(Polygon::quads) {
            let is_edge = std::array::from_fn(|side| {
                let middle = cell.0.as_dvec3() + piece[side].midpoint(piece[(side + 1) % 4]);
                falls_away(terrain, middle, outward(&piece, side), normal(&piece))
            });
            faces.push(MergedFace {
                cells: RegionBounds::from_cell(cell),
                face: Face::toward(normal(&piece)),
                surface: surface_of(cell),
                is_edge,
                lean: None,
                piece: Some(Arc::new(piece)),
            });
        }
    };
    for cell in shaped.cells() {
        if tile.contains(cell) {
            add(cell, exposed_polygons(terrain, cell));
        }
        for side in Face::ALL {
            let next = cell + side.step();
            if tile.contains(next) && solid.get(next) && !shaped.get(next) {
                add(next, exposed_beside_shape(terrain, next, side.opposite()));
            }
        }
    }
}

/// The cells of a tile and those around it.
struct TileCells<'a> {
    terrain: &'a Snapshot,
    solid: &'a Window,
    shaped: Option<&'a Window>,
}

impl TileCells<'_> {
    #[inline]
    fn is_shaped(&self, cell: Cell) -> bool {
        self.shaped.is_some_and(|shaped| shaped.get(cell))
    }

    /// Whether a cell past one `side` of a cube's `face` is lower than that.
    #[inline]
    fn is_lower(&self, cell: Cell, face: Face, side: Face) -> bool {
        if !self.is_shaped(cell) {
            return !self.solid.get(cell);
        }
        let [normal, outward] = [face, side].map(|face| face.step().as_dvec3());
        let on_side = cell.0.as_dvec3() + 0.5 + (normal - outward) / 2.0;
        falls_away(self.terrain, on_side, outward, normal)
    }
}

/// Finds which sides of a face are edges, and cuts it wherever a side is so only in part.
fn add_with_edges(cells: &TileCells, mut whole: MergedFace, faces: &mut Vec<MergedFace>) {
    let window = cells.solid;
    for corner in 0..4 {
        let side = whole.side(corner);
        let beyond = whole.cells.side(side).translated(side.step());
        // Where a wall rises from the side, nothing can come near it from beyond.
        let is_bare = |cell: &Cell| !window.get(*cell) || !window.get(*cell + whole.face.step());
        let mut drops = beyond
            .cells()
            .filter(is_bare)
            .map(|cell| (cell, cells.is_lower(cell, whole.face, side)));
        let is_edge = drops.next().is_some_and(|(_, drops)| drops);
        if let Some((cut, _)) = drops.find(|(_, drops)| *drops != is_edge) {
            let axis = 3 - whole.face.axis() - side.axis();
            let [mut low, mut high] = [whole.clone(), whole.clone()];
            low.cells.max.0[axis] = cut.0[axis];
            high.cells.min.0[axis] = cut.0[axis];
            return [low, high].into_iter().for_each(|half| add_with_edges(cells, half, faces));
        }
        whole.is_edge[corner] = is_edge;
    }
    faces.push(whole);
}
