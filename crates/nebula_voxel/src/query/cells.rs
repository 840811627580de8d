//! Questions about the cells and faces of a region.

use crate::window::Window;
use crate::{Cell, Face, FaceInfo, Layer, MaterialId, RegionBounds, Snapshot, brick, faces};
use std::ops::ControlFlow;

impl Snapshot {
    /// Gives each face between a solid cell of `region` and an open one once, until the visitor
    /// breaks. A cell with a block shape counts as a cube here, and smooth ground as open.
    pub fn visit_faces_in_region<B>(
        &self,
        region: &RegionBounds,
        mut visit: impl FnMut(FaceInfo) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.grid().clip(region).try_for_each(|part| faces::visit(self, &part, &mut visit))
    }
}

/// Whether the ground in `region` may differ between two snapshots of one terrain. For blocks that is exact.
pub fn differs_in(terrain: &Snapshot, other: &Snapshot, region: &RegionBounds) -> bool {
    let has_other_material = |cell| terrain.get(cell) != other.get(cell);
    if !terrain.materials().has_smooth() {
        return any_edited(terrain, other, region, has_other_material);
    }
    let differs = |cell| terrain.density(cell) != other.density(cell) || has_other_material(cell);
    terrain.grid().reach_of_field(region).any(|cells| any_edited(terrain, other, &cells, differs))
}

fn any_edited(
    terrain: &Snapshot,
    other: &Snapshot,
    region: &RegionBounds,
    test: impl Fn(Cell) -> bool,
) -> bool {
    let parts = region.octants(brick::LEVEL).filter_map(|place| place.intersection(region));
    let edited = parts.filter(|part| !terrain.edits().is_same_in(other.edits(), part));
    edited.flat_map(|part| part.cells()).any(test)
}

/// Whether a material other than air that passes `test` is in the brick around a cell of the grid.
pub fn brick_may_hold(terrain: &Snapshot, cell: Cell, test: impl Fn(MaterialId) -> bool) -> bool {
    terrain.resolve(cell, 0, Layer::All).palette().iter().any(|&id| test(id))
}

/// Gives each solid cell of the brick at `place` that may show, at least once. Any smooth one may.
pub fn visit_exposed_cells(
    terrain: &Snapshot,
    place: &RegionBounds,
    mut visit: impl FnMut(Cell, MaterialId),
) {
    let mut window = Window::default();
    for part in terrain.grid().clip(place) {
        let brick = terrain.resolve(part.min, 0, Layer::All);
        if terrain.materials().has_smooth() {
            let smooth = brick.mask_where(|id| terrain.materials().get(id).is_smooth());
            let cells = part.cells().filter(|&cell| smooth.get(cell));
            cells.for_each(|cell| visit(cell, brick.get(cell)));
        }
        window.load(terrain, &part.grown(1));
        if terrain.materials().has_shapes() {
            let mut shaped = Window::default();
            terrain.load_shaped(&part.grown(1), &mut shaped);
            window.subtract(&shaped);
            let inside = shaped.cells().filter(|&cell| part.contains(cell));
            inside.for_each(|cell| visit(cell, brick.get(cell)));
        }
        for face in Face::ALL {
            window.exposed(face).for_each(|cell| visit(cell, brick.get(cell)));
        }
    }
}
