//! Exposed faces, merged into rectangles for collision.

use crate::content::Content;
use crate::window::{Voxels, Window};
use crate::{Cell, Face, GridPoint, RegionBounds, Snapshot, Surface};
use glam::IVec3;
use std::ops::ControlFlow;

/// How far a facet may lie from the sphere that it stands for, in cells.
const MAX_SAG: f64 = 0.01;

/// A rectangle of exposed faces with one friction and restitution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MergedFace {
    /// The solid cells that it belongs to: one thick along the face's axis.
    pub cells: RegionBounds,
    /// Which side of them it is.
    pub face: Face,
    /// An index into [`Materials::surfaces`](crate::Materials::surfaces).
    pub surface: u16,
    /// Whether the ground falls away past the side from each corner to the next. Along no side does
    /// it both fall away and run on level.
    pub is_edge: [bool; 4],
}

impl MergedFace {
    /// Faces merge within cubes of this many cells on a side.
    pub const TILE: i32 = 32;

    /// Its corners, counter-clockwise seen from the air.
    pub fn corners(&self) -> [GridPoint; 4] {
        self.face.corners().map(|index| self.cells.corner(index))
    }

    /// The way out over the side from a corner to the next.
    pub fn side(&self, corner: usize) -> Face {
        let [from, to] = [corner, (corner + 1) % 4].map(|index| self.face.corners()[index]);
        let axis = 3 - self.face.axis() - (from ^ to).trailing_zeros() as usize;
        Face::new(axis, from >> axis & 1 == 1)
    }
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
    let mut pending = Vec::from_iter(terrain.grid().clip(region));
    while let Some(part) = pending.pop() {
        let is_covered = |face: &Face| is_solid(part.side(*face).translated(face.step()));
        match (terrain.content(&part), part.split_at_multiples(MergedFace::TILE)) {
            (Content::Open(_), _) => {}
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
    let (mut exposed, mut planes) = (Vec::new(), [[0; SIDE]; SIDE]);
    for face in Face::ALL {
        exposed.clear();
        exposed.extend(window.exposed(face).map(|cell| (surface_of(cell), cell.0 - tile.min.0)));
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
                    let cells = RegionBounds::new(min, min + size).translated(tile.min.0);
                    let whole =
                        MergedFace { cells, face, surface: group[0].0, is_edge: [false; 4] };
                    add_with_edges(&window, whole, faces);
                });
            }
        }
    }
}

/// Finds which sides of a face are edges, and cuts it wherever a side is so only in part.
fn add_with_edges(window: &Window, mut whole: MergedFace, faces: &mut Vec<MergedFace>) {
    for corner in 0..4 {
        let side = whole.side(corner);
        let beyond = whole.cells.side(side).translated(side.step());
        // Where a wall rises from the side, nothing can come near it from beyond.
        let is_bare = |cell: &Cell| !window.get(*cell) || !window.get(*cell + whole.face.step());
        let mut drops = beyond.cells().filter(is_bare).map(|cell| (cell, !window.get(cell)));
        let is_edge = drops.next().is_some_and(|(_, drops)| drops);
        if let Some((cut, _)) = drops.find(|(_, drops)| *drops != is_edge) {
            let axis = 3 - whole.face.axis() - side.axis();
            let [mut low, mut high] = [whole; 2];
            low.cells.max.0[axis] = cut.0[axis];
            high.cells.min.0[axis] = cut.0[axis];
            return [low, high].into_iter().for_each(|half| add_with_edges(window, half, faces));
        }
        whole.is_edge[corner] = is_edge;
    }
    faces.push(whole);
}
