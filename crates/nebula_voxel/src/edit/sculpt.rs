//! Edits in a terrain that has smooth ground. They read the cells that they change, since the new density of each
//! depends on the old.

use super::Outcome;
use crate::brick::{self, Brick};
use crate::octree::Node;
use crate::{BrickCells, Cell, Density, Face, MaterialId, RegionBounds, Snapshot};
use glam::{DVec3, IVec3};

/// What a cell holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Voxel {
    pub material: MaterialId,
    pub density: Density,
}

impl Voxel {
    /// With a block placed in it, which keeps the ground as it was. A full density would read as none kept.
    pub fn under_block(self, material: MaterialId) -> Self {
        Self { material, density: self.density.min(Density::NEARLY_FULL) }
    }
}

/// The densities of some cells, and of one more on each side.
pub(super) struct Surroundings {
    cells: RegionBounds,
    samples: Vec<Density>,
}

impl Surroundings {
    pub fn of(terrain: &Snapshot, part: &RegionBounds) -> Self {
        let cells = part.grown(1);
        let mut samples = vec![Density::EMPTY; cells.volume()];
        terrain.read_field(&cells, 0, &mut samples);
        Self { cells, samples }
    }

    #[inline]
    pub fn get(&self, cell: Cell) -> Density {
        self.samples[self.cells.index_of(cell)]
    }

    /// A cell's density as a distance. Where densities are only implied, they leap from full to empty at a surface that is
    /// half a cell away.
    #[inline]
    fn distance_at(&self, cell: Cell) -> Density {
        let density = self.get(cell);
        let leaps = (density == Density::FULL || density == Density::EMPTY)
            && Face::ALL.iter().any(|face| self.get(cell + face.step()) == -density);
        if leaps { Density::of(0.5f64.copysign(density.cells())) } else { density }
    }
}

/// Writes an edit's cells over those of the terrain `before` it.
pub(super) struct Sculptor<'a> {
    pub before: &'a Snapshot,
    pub outcome: Outcome,
}

impl<'a> Sculptor<'a> {
    pub fn new(before: &'a Snapshot) -> Self {
        Self { before, outcome: Outcome::unchanged(before.edits()) }
    }

    /// Gives `change` each cell of `part`, which lies in one brick, with its centre in the world. Only those that
    /// it changes are written.
    #[inline]
    pub fn change_cells(
        &mut self,
        part: &RegionBounds,
        mut change: impl FnMut(Cell, DVec3, Voxel) -> Voxel,
    ) {
        const SIDE: usize = BrickCells::SIDE as usize;
        let place = RegionBounds::octant(part.min, brick::LEVEL);
        let (source, leaf) =
            (self.before.source_brick(place.min), self.before.edits().leaf(place.min));
        let field = self.before.field_brick(place.min, 0);
        let [xs, zs] = [place.min.0.x, place.min.0.z].map(|first| {
            std::array::from_fn::<_, SIDE, _>(|step| f64::from(first) + step as f64 + 0.5)
        });

        let mut unpacked = None;
        for site in self.before.grid().verticals(xs, zs) {
            let foot = site.place.cell().0;
            if !part.contains(Cell(foot.with_y(part.min.0.y))) {
                continue;
            }
            for y in part.min.0.y..part.max.0.y {
                let cell = Cell(foot.with_y(y));
                let old = Voxel {
                    material: leaf.cell_over(cell, Node::get, || source.get(cell)),
                    density: field.get(cell),
                };
                let new = change(cell, site.foot.0 + site.rise * (f64::from(y) + 0.5), old);
                if new != old {
                    let (cells, densities, written) = unpacked.get_or_insert_with(|| {
                        (leaf.unpack(), leaf.unpack_densities(), leaf.written().clone())
                    });
                    cells[cell] = new.material;
                    densities[cell] = new.density;
                    written.set(cell);
                }
            }
        }
        if let Some((cells, densities, written)) = &unpacked {
            let brick = Brick::pack(cells).with_written(written.clone()).with_densities(densities);
            self.outcome.edits.set_brick(&place, Node::of_brick(brick));
        }
    }

    /// Whether a fill only clears one block that stands on the ground, which should then be as it was before that.
    pub fn takes_block_away(&self, cells: &RegionBounds, material: MaterialId) -> bool {
        let (terrain, materials) = (self.before, self.before.materials());
        cells.size() == IVec3::ONE
            && terrain.grid().editable(cells).is_some()
            && !materials.get(material).solid
            && materials.get(terrain.get(cells.min)).is_block()
            && !terrain.field_brick(cells.min, 0).get(cells.min).is_inside()
    }

    /// For cells of one brick.
    pub fn replace_material(&mut self, cells: &RegionBounds, material: MaterialId) {
        self.change_cells(cells, |_, _, old| Voxel { material, ..old });
        self.outcome.regions.push(*cells);
    }

    /// Fills a shape, of which `region` holds all that is in one of the grid's regions, and its surroundings.
    pub fn fill(&mut self, region: &RegionBounds, shape: &impl Depth, material: MaterialId) {
        let range = f64::from(Density::RANGE);
        let mut pending = vec![*region];
        while let Some(part) = pending.pop() {
            let (least, most) = shape.range_in(&part);
            if most <= -range {
                continue;
            }
            if least >= range {
                self.outcome.edits.grow_around(&part);
                self.outcome.edits.paint(&part, &Node::Uniform(material));
            } else if let Some(halves) = part.split_at_multiples(BrickCells::SIDE) {
                pending.extend(halves);
            } else {
                self.fill_cells(&part, shape, material);
            }
        }
        self.outcome.regions.push(*region);
    }

    /// Smooth ground is joined to what is there, and air is cut from it. A block leaves the density alone.
    fn fill_cells(&mut self, part: &RegionBounds, shape: &impl Depth, id: MaterialId) {
        let materials = self.before.materials();
        let material = materials.get(id);
        let (is_smooth, swell) = (material.is_smooth(), shape.swell());
        let around = (!material.is_block()).then(|| Surroundings::of(self.before, part));
        self.change_cells(part, |cell, center, old| {
            let depth = shape.depth(cell, center);
            let is_inside = depth >= -super::shape::TIE;
            let Some(around) = &around else {
                return if is_inside { old.under_block(id) } else { old };
            };
            let known = around.distance_at(cell);
            let joined = match is_smooth {
                true => known.max(Density::of(depth + swell)),
                false => known.min(Density::of(-depth - swell)),
            };
            let density = if joined == known { old.density } else { joined };
            let has_flipped = density.is_inside() != old.density.is_inside();
            let is_replaced = is_inside || has_flipped && !materials.get(old.material).is_block();
            Voxel { material: if is_replaced { id } else { old.material }, density }
        });
    }
}

/// A shape, by how many cells inside it each centre lies. That is negative outside.
pub(super) trait Depth {
    /// For a cell and its centre in the world.
    fn depth(&self, cell: Cell, center: DVec3) -> f64;

    /// Bounds on that over some cells.
    fn range_in(&self, cells: &RegionBounds) -> (f64, f64);

    /// The spline shrinks a round shape by this many cells, so it is made that much larger.
    fn swell(&self) -> f64;
}
