//! Finds the faces between solid and open cells.

use crate::content::Content;
use crate::convex::{Block, Plane, SlantedBlock};
use crate::window::{self, Voxels, Window};
use crate::{Face, Grid, GridPoint, MaterialId, RegionBounds};
use std::ops::ControlFlow;

/// An exposed face of one cell, or of a rectangle of cells of one material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FaceInfo {
    /// The solid cells that it belongs to: one thick along the face's axis.
    pub cells: RegionBounds,
    /// Which side of them it is. Its normal points out of the solid.
    pub face: Face,
    /// What the cells hold.
    pub material: MaterialId,
}

impl FaceInfo {
    /// Its corners, counter-clockwise seen from the air.
    pub fn corners(&self) -> [GridPoint; 4] {
        self.face.corners().map(|index| self.cells.corner(index))
    }

    /// The plane that it lies in.
    pub fn plane(&self, grid: &Grid) -> Plane {
        let middle = grid.bounding_box(&self.cells).center();
        SlantedBlock::new(grid, &self.cells, middle).plane(self.face)
    }
}

pub(crate) fn visit<B>(
    voxels: &impl Voxels,
    region: &RegionBounds,
    visitor: &mut impl FnMut(FaceInfo) -> ControlFlow<B>,
) -> ControlFlow<B> {
    visit_sides(voxels, region, &Face::ALL, visitor)
}

fn visit_sides<B>(
    voxels: &impl Voxels,
    region: &RegionBounds,
    sides: &[Face],
    visitor: &mut impl FnMut(FaceInfo) -> ControlFlow<B>,
) -> ControlFlow<B> {
    match (voxels.content(region), sides) {
        (Content::Open(_), _) => return ControlFlow::Continue(()),
        (Content::Solid(material), &[face]) if region.size()[face.axis()] == 1 => {
            match (voxels.content(&region.translated(face.step())), material) {
                (Content::Solid(_), _) => return ControlFlow::Continue(()),
                (Content::Open(_), Some(material)) => {
                    return visitor(FaceInfo { cells: *region, face, material });
                }
                _ => {}
            }
        }
        (Content::Solid(_), _) => {
            return (sides.iter())
                .try_for_each(|&face| visit_sides(voxels, &region.side(face), &[face], visitor));
        }
        (Content::Mixed | Content::Shaped, _) => {}
    }
    if region.size().max_element() + 2 > window::MAX_SIDE {
        region.split().iter().try_for_each(|half| visit_sides(voxels, half, sides, visitor))
    } else {
        visit_cells(voxels, region, sides, visitor)
    }
}

/// Kept out of line so that the window is not in every frame of the recursion.
#[inline(never)]
fn visit_cells<B>(
    voxels: &impl Voxels,
    region: &RegionBounds,
    sides: &[Face],
    visitor: &mut impl FnMut(FaceInfo) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let mut window = Window::default();
    window.load(voxels, &region.grown(1));
    sides.iter().try_for_each(|&face| {
        window.exposed(face).try_for_each(|cell| {
            let cells = RegionBounds::from_cell(cell);
            visitor(FaceInfo { cells, face, material: voxels.material(cell) })
        })
    })
}
