//! Reads the samples of the smooth field, at any level, and past the edges of a planet's faces.

use super::Snapshot;
use super::field_brick::{FieldBrick, Samples, sample_of};
use crate::octree::{Coverage, Node};
use crate::{Cell, Density, GridPoint, RegionBounds, brick};
use glam::{DVec3, IVec3};

/// How many cells from a sample the surface can move when it changes. It is 1 within a face of a planet, and a
/// mesh adds its own reach to that.
pub(crate) const FIELD_REACH: i32 = 4;

impl Snapshot {
    /// The samples of the brick around a cell of the grid's columns, each standing for 2^`level` cells on a side.
    #[inline]
    pub(crate) fn field_brick(&self, cell: Cell, level: u8) -> FieldBrick {
        if level > 0 {
            return self.coarse_field_brick(cell, level);
        }
        self.edits().with_leaf(cell, |leaf| match leaf {
            Node::Inherit => self.base().field_brick(cell, 0),
            Node::Uniform(id) => FieldBrick::uniform(*id, self.materials()),
            _ => self.base().edited_field_brick(cell, leaf),
        })
    }

    /// Each coarse cell takes the edit, if there is one, of the true cell in its middle.
    #[inline(never)]
    fn coarse_field_brick(&self, cell: Cell, level: u8) -> FieldBrick {
        let source = self.base().field_brick(cell, level);
        let mut edited = None;
        self.edits().visit_middles(
            &RegionBounds::octant(cell, level + brick::LEVEL),
            level,
            &mut |middle, leaf| {
                let densities = edited.get_or_insert_with(|| source.unpack());
                let fine = sample_of(self.materials().get(leaf.get(middle)), leaf.density(middle));
                let is_far = fine == Density::FULL || fine == Density::EMPTY;
                let scaled =
                    if is_far { fine } else { Density::of(fine.cells() / f64::from(1 << level)) };
                densities[Cell(middle.0 >> level)] = scaled;
            },
        );
        let Some(mut densities) = edited else { return source };
        // An edit reaches only a few true cells into the rock around it. Beside deep samples it would shrink away.
        let one_cell = Density::of(1.0);
        densities.0 = densities.0.map(|density| density.clamp(-one_cell, one_cell));
        FieldBrick::new(densities, source.has_blocks)
    }

    /// Whether all the samples of some cells of the grid are inside, or none is. `None` if that cannot be told
    /// without generating them.
    pub(crate) fn field_content(&self, region: &RegionBounds) -> Option<bool> {
        match self.edits().coverage(region) {
            Coverage::Inherited => self.base().field_content(region),
            Coverage::Uniform(id) => Some(self.materials().get(id).is_smooth()),
            Coverage::Dug => self.base().field_content(region).filter(|&is_inside| !is_inside),
            Coverage::Mixed => None,
        }
    }

    /// The same for the field itself, all through those cells.
    pub(crate) fn is_field_inside(&self, region: &RegionBounds) -> Option<bool> {
        self.common_content(self.grid().reach_of_field(region))
    }

    /// As [`Self::field_content`], for some cells and all within `margin` of them.
    pub(crate) fn field_content_around(&self, region: &RegionBounds, margin: i32) -> Option<bool> {
        self.common_content(self.grid().grown(region, margin))
    }

    fn common_content(&self, regions: impl Iterator<Item = RegionBounds>) -> Option<bool> {
        let mut contents = regions.map(|cells| self.field_content(&cells));
        let first = contents.next()??;
        contents.all(|content| content == Some(first)).then_some(first)
    }

    /// Fills `samples`, with X changing fastest, then Z, then Y, and returns whether there may be blocks among
    /// them. `region` counts cells of `level`, and may reach a few past one of the grid's regions.
    pub(crate) fn read_field(
        &self,
        region: &RegionBounds,
        level: u8,
        samples: &mut [Density],
    ) -> bool {
        let middle = Cell((region.min.0 + region.size() / 2) << level);
        let face = self.grid().region_of(middle);
        let columns = RegionBounds::new(face.min.0 >> level, face.max.0 >> level);
        let own = columns.with_layers(region.min.0.y..region.max.0.y);
        if own.encloses(region) || !self.grid().is_planet() {
            return self.read_bricks(region, region, level, samples);
        }
        let inside = own.intersection(region);
        let mut has_blocks =
            inside.is_some_and(|part| self.read_bricks(region, &part, level, samples));
        let feet = region.with_layers(region.min.0.y..region.min.0.y + 1).cells();
        for foot in feet.filter(|&foot| !own.contains(foot)) {
            has_blocks |= self.read_ghost_column(region, foot, level, samples);
        }
        has_blocks
    }

    #[inline]
    fn read_bricks(
        &self,
        region: &RegionBounds,
        part: &RegionBounds,
        level: u8,
        samples: &mut [Density],
    ) -> bool {
        let mut has_blocks = false;
        for place in part.octants(brick::LEVEL) {
            let brick = self.field_brick(Cell(place.min.0 << level), level);
            has_blocks |= brick.has_blocks;
            let (min, max) = (place.min.0.max(part.min.0), place.max.0.min(part.max.0));
            let width = (max.x - min.x) as usize;
            for y in min.y..max.y {
                for z in min.z..max.z {
                    let first = IVec3::new(min.x, y, z);
                    let row = &mut samples[region.index_of(Cell(first))..][..width];
                    match &brick.samples {
                        Samples::Uniform(density) => row.fill(*density),
                        Samples::Dense(dense) => {
                            row.copy_from_slice(&dense.densities.row_from(first)[..width])
                        }
                    }
                }
            }
        }
        has_blocks
    }

    /// A column that goes on past the edge of a face lies askew to the next face's. Taking that face's own column
    /// would put a kink in every slope, so it is interpolated from the four nearest.
    #[cold]
    fn read_ghost_column(
        &self,
        region: &RegionBounds,
        foot: Cell,
        level: u8,
        samples: &mut [Density],
    ) -> bool {
        let (grid, size) = (self.grid(), f64::from(1 << level));
        let place = grid.to_grid(grid.to_world(GridPoint((foot.center().0 * size).with_y(0.0))));
        let face = grid.region_of(place.cell());
        let among_centers = place.0 / size - 0.5;
        let first =
            GridPoint(among_centers).cell().0.clamp(face.min.0 >> level, (face.max.0 >> level) - 2);
        let four = RegionBounds::new(first, first + 2).with_layers(region.min.0.y..region.max.0.y);
        let mut columns = vec![Density::EMPTY; four.volume()];
        let has_blocks = self.read_bricks(&four, &four, level, &mut columns);

        let DVec3 { x, z, .. } = among_centers - first.as_dvec3();
        let weights = [(1.0 - x) * (1.0 - z), x * (1.0 - z), (1.0 - x) * z, x * z];
        for (layer, y) in columns.as_chunks::<4>().0.iter().zip(0..) {
            let sum =
                layer.iter().zip(weights).map(|(density, weight)| density.cells() * weight).sum();
            samples[region.index_of(foot + IVec3::Y * y)] = Density::of(sum);
        }
        has_blocks
    }

    /// The cell that smooth ground at a point belongs to. The point's own may be air.
    #[doc(hidden)]
    pub fn smooth_cell_near(&self, point: GridPoint) -> Option<Cell> {
        let (grid, face) = (self.grid(), self.grid().region_of(point.cell()));
        let home = RegionBounds::from_cell(face.clamp(point.cell()));
        let near = home.grown(1).intersection(&face)?;
        let mut samples = [Density::EMPTY; 27];
        self.read_bricks(&near, &near, 0, &mut samples);
        let inside = near.cells().zip(samples).filter(|(_, sample)| sample.is_inside());
        let on_face =
            nearest(inside.map(|(cell, _)| (cell, cell.center().0.distance_squared(point.0))));
        on_face.or_else(|| {
            let across = grid.is_on_seam(&home).then(|| grid.reach_of_field(&home))?;
            let inside = across
                .flat_map(|cells| cells.cells())
                .filter(|&cell| self.field_brick(cell, 0).get(cell).is_inside());
            nearest(inside.map(|cell| {
                (cell, (grid.to_world(cell.center()) - grid.to_world(point)).length_squared())
            }))
        })
    }
}

fn nearest(distances: impl Iterator<Item = (Cell, f64)>) -> Option<Cell> {
    distances.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(cell, _)| cell)
}
