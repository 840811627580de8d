//! The cells of one mesh, at any level, with what lies just around them.

use crate::brick::{self, Mask};
use crate::content::Content;
use crate::grid::Fold;
use crate::octree::Node;
use crate::window::Window;
use crate::{BrickCells, Cell, Layer, MaterialId, Materials, RegionBounds, Snapshot};
use glam::IVec3;

const SIDE: usize = CellBlock::SIDE as usize;
const PADDED: usize = SIDE + 2;

/// A cube of 32³ cells, and masks that reach one cell past it. Keep one and read into it again.
#[derive(Clone)]
pub struct CellBlock {
    /// By Y, then Z, then X. A cell that is not in [`Self::filled`] may hold anything.
    pub cells: Box<[[[MaterialId; SIDE]; SIDE]; SIDE]>,
    /// The cubes that things collide with: by Y, then Z, with a bit for each X. All three count from
    /// −1.
    pub solid: Box<[[u64; PADDED]; PADDED]>,
    /// The same for the cells that are not air.
    pub filled: Box<[[u64; PADDED]; PADDED]>,
    /// The same for the cells that have block shapes, which are then in neither of those. At a coarser level
    /// than 0 they are cubes.
    pub shaped: Box<[[u64; PADDED]; PADDED]>,
    /// The same for the smooth cells, which are filled but not in [`Self::solid`].
    pub smooth: Box<[[u64; PADDED]; PADDED]>,
    /// With smooth ground: the 4³ bricks that hold its cells and those around them, in the order of cells.
    bricks: Vec<Node>,
    /// The solid materials in those.
    solids: Vec<MaterialId>,
}

impl Default for CellBlock {
    fn default() -> Self {
        let mask = Box::new([[0; PADDED]; PADDED]);
        Self {
            cells: Box::new([[[MaterialId::AIR; SIDE]; SIDE]; SIDE]),
            solid: mask.clone(),
            shaped: mask.clone(),
            smooth: mask.clone(),
            bricks: Vec::new(),
            solids: Vec::new(),
            filled: mask,
        }
    }
}

impl CellBlock {
    /// Cells along each side.
    pub const SIDE: i32 = 32;

    /// The bricks that it reaches into, from its own lowest.
    const BRICKS: RegionBounds =
        RegionBounds { min: Cell::new(-1, -1, -1), max: Cell::new(3, 3, 3) };

    /// In a terrain with smooth ground: what a cell holds, from its lowest. It may be a few past the block's own.
    #[inline]
    pub fn material(&self, cell: IVec3) -> MaterialId {
        self.bricks[Self::BRICKS.index_of(Cell(cell >> brick::LEVEL))].get(Cell(cell))
    }

    /// The same, if that is solid.
    #[inline]
    pub fn solid_material(&self, cell: IVec3) -> Option<MaterialId> {
        Some(self.material(cell)).filter(|id| self.solids.contains(id))
    }

    /// The one solid material in and around it, if there is just one.
    pub fn sole_solid(&self) -> Option<MaterialId> {
        if let [only] = self.solids[..] { Some(only) } else { None }
    }

    fn keep(&mut self, start: IVec3, brick: &Node, materials: &Materials) {
        self.bricks[Self::BRICKS.index_of(Cell(start >> brick::LEVEL))] = brick.clone();
        for id in brick.palette() {
            if materials.get(*id).solid && !self.solids.contains(id) {
                self.solids.push(*id);
            }
        }
    }

    /// Takes in a brick that starts at an offset from its own low corner.
    fn copy(&mut self, start: IVec3, brick: &Node, solid: &Mask, smooth: Option<&Mask>) {
        let padded = RegionBounds::new([-1; 3], [Self::SIDE + 1; 3]);
        let Some(part) = RegionBounds::new(start, start + BrickCells::SIDE).intersection(&padded)
        else {
            return;
        };
        let place = |bits: u16| (u64::from(bits) << (start.x + 17) >> 16) & ((1 << PADDED) - 1);
        let masks = [(&mut self.solid, solid), (&mut self.filled, brick.filled())];
        for (own, mask) in masks.into_iter().chain(smooth.map(|smooth| (&mut self.smooth, smooth)))
        {
            for y in part.min.0.y..part.max.0.y {
                let rows = &mut own[(y + 1) as usize]
                    [(part.min.0.z + 1) as usize..(part.max.0.z + 1) as usize];
                rows.iter_mut()
                    .zip(&mask.layer(y)[(part.min.0.z - start.z) as usize..])
                    .for_each(|(row, &bits)| *row |= place(bits));
            }
        }
        if part.size() == IVec3::splat(BrickCells::SIDE) {
            let mut cells = brick.unpack();
            for Cell(row) in part.side(crate::Face::NegX).cells() {
                self.cells[row.y as usize][row.z as usize][row.x as usize..][..16]
                    .copy_from_slice(cells.row_mut(row.y, row.z));
            }
        }
    }
}

/// Reads the block that starts at `min`, in which each cell stands for 2^`level` on a side. `min` is
/// a multiple of 16 such cells. On a planet the masks go on over the edges of the cube.
pub fn read_block(terrain: &Snapshot, min: Cell, level: u8, layer: Layer, block: &mut CellBlock) {
    block.solid.as_flattened_mut().fill(0);
    block.filled.as_flattened_mut().fill(0);
    let materials = terrain.materials();
    if materials.has_smooth() || !block.bricks.is_empty() {
        block.smooth.as_flattened_mut().fill(0);
        block.solids.clear();
        block.bricks = vec![
            Node::Inherit;
            if materials.has_smooth() { CellBlock::BRICKS.volume() } else { 0 }
        ];
    }
    let padded = RegionBounds::new(min.0, min.0 + (CellBlock::SIDE << level)).grown(1 << level);
    let face = terrain.grid().region_of(min);
    for Fold { cells: columns, turn } in terrain.grid().unfold(min, &padded.with_layers(0..1)) {
        let cells = columns.with_layers(padded.min.0.y..padded.max.0.y);
        for place in cells.octants(level + brick::LEVEL) {
            let brick = terrain.resolve(place.min, level, layer);
            let Some(part) = place.intersection(&cells).filter(|_| !brick.palette().is_empty())
            else {
                continue;
            };
            let solid = brick.solid(materials);
            let smooth = materials
                .has_smooth()
                .then(|| brick.mask_where(|id| materials.get(id).is_smooth()));
            if face.encloses(&columns) {
                let start = (place.min.0 - min.0) >> level;
                block.copy(start, &brick, &solid, smooth.as_deref());
                if materials.has_smooth() {
                    block.keep(start, &brick, materials);
                }
                continue;
            }
            // The brick lies over an edge of the cube, and is turned.
            let in_brick = part.translated(-place.min.0);
            for offset in
                RegionBounds::new(in_brick.min.0 >> level, in_brick.max.0 >> level).cells()
            {
                let unfolded = turn.inverse().cell(place.min + (offset.0 << level));
                let IVec3 { x, y, z } = ((unfolded.0 - min.0) >> level) + 1;
                block.solid[y as usize][z as usize] |= u64::from(solid.get(offset)) << x;
                block.filled[y as usize][z as usize] |= u64::from(brick.filled().get(offset)) << x;
                block.smooth[y as usize][z as usize] |=
                    u64::from(smooth.as_ref().is_some_and(|smooth| smooth.get(offset))) << x;
            }
        }
    }
    block.shaped.as_flattened_mut().fill(0);
    if level == 0 && terrain.materials().has_shapes() {
        set_shaped_apart(terrain, &padded, block);
    }
}

#[inline(never)]
fn set_shaped_apart(terrain: &Snapshot, padded: &RegionBounds, block: &mut CellBlock) {
    let mut shaped = Window::default();
    terrain.load_shaped(padded, &mut shaped);
    for cell in shaped.cells() {
        let offset = (cell.0 - padded.min.0).as_uvec3();
        let (y, z) = (offset.y as usize, offset.z as usize);
        block.shaped[y][z] |= 1 << offset.x;
        block.solid[y][z] &= !(1 << offset.x);
        block.filled[y][z] &= !(1 << offset.x);
    }
}

/// Whether it can be told without generating them that some cells have no face of any material, solid or
/// not, within `margin` cells of them.
pub fn is_featureless(terrain: &Snapshot, cells: &RegionBounds, margin: i32, layer: Layer) -> bool {
    let field = match layer {
        Layer::All if terrain.materials().has_smooth() => {
            terrain.field_content_around(cells, margin)
        }
        _ => Some(false),
    };
    if field != Some(false) {
        return field.is_some();
    }
    let own = terrain.classify(cells, layer);
    if own == Content::AIR {
        return true;
    }
    let grid = terrain.grid();
    let is_under_top = cells.max.0.y + margin <= grid.layers().end;
    let columns = cells.grown(margin).with_layers(0..1);
    let is_within_sides = grid.is_planet() || grid.region_of(cells.min).encloses(&columns);
    let is_alike = |near: RegionBounds| match (own, terrain.classify(&near, layer)) {
        (Content::Open(Some(_)), other) => other == own,
        // Ground that is all block shapes has gaps without end, and only those near its surface can show.
        (_, other) => matches!(other, Content::Solid(_) | Content::Shaped),
    };
    is_under_top && is_within_sides && grid.grown(cells, margin).all(is_alike)
}

/// Whether edits have written the middle of any cell of `level` in some columns.
pub fn shows_edits(terrain: &Snapshot, columns: &RegionBounds, level: u8) -> bool {
    let mut is_shown = false;
    terrain.edits().visit_middles(columns, level, &mut |_, _| is_shown = true);
    is_shown
}
