//! A model, packed to be pasted and sent.

use crate::octree::Node;
use crate::{BrickCells, Cell, Cube, Error, MaterialId, RegionBounds};
use glam::IVec3;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

/// The most cells in a model's extent, air included.
const MAX_CELLS: f64 = (1 << 28) as f64;

/// The cells of a model's extent, in runs of one material. Cloning it is free.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    size: IVec3,
    /// The number of cells up to the end of each run, with X changing fastest, then Z, then Y.
    runs: Arc<[(u32, MaterialId)]>,
}

fn check_size(size: IVec3) -> Result<u32, Error> {
    let cells = size.as_dvec3().max(glam::DVec3::ONE).element_product();
    let fits = size.min_element() >= 0 && cells <= MAX_CELLS;
    Error::unless(fits, "a model's extent", "at most 2^28 cells", size)?;
    Ok(size.element_product() as u32)
}

impl Stamp {
    /// The cells of `model`.
    ///
    /// # Errors
    /// If its extent has over 2²⁸ cells.
    pub fn new(model: &Cube) -> Result<Self, Error> {
        let extent = model.extent();
        check_size(extent.size())?;
        let (mut runs, mut end) = (Vec::<(u32, MaterialId)>::new(), 0);
        let mut add = |length: i32, material| {
            end += length as u32;
            runs.pop_if(|(_, last)| *last == material);
            runs.push((end, material));
        };
        for Cell(row) in extent.side(crate::Face::NegX).cells() {
            let mut x = row.x;
            while x < extent.max.0.x {
                let next = ((x | (BrickCells::SIDE - 1)) + 1).min(extent.max.0.x);
                model.tree().with_leaf(Cell(row.with_x(x)), |leaf| match leaf {
                    Node::Brick(brick) => {
                        (x..next).for_each(|x| add(1, brick.get(Cell(row.with_x(x)))))
                    }
                    plain => add(next - x, plain.topmost()),
                });
                x = next;
            }
        }
        Ok(Self { size: extent.size(), runs: runs.into() })
    }

    /// Cells along each axis.
    pub fn size(&self) -> IVec3 {
        self.size
    }

    /// A stamp may have come from a network.
    pub(super) fn check(&self) -> Result<(), Error> {
        let end = self.runs.last().map_or(0, |run| run.0);
        let is_whole = check_size(self.size)? == end && self.runs.is_sorted_by_key(|run| run.0);
        Error::unless(is_whole, "a model's runs", "in order and end at its last cell", end)
    }

    /// Gives each stretch along X, within `part` of it, that holds one material other than air: its
    /// row and the range of X. Cells count from its low corner.
    pub(crate) fn visit_runs(
        &self,
        part: &RegionBounds,
        mut visit: impl FnMut(Cell, Range<i32>, MaterialId),
    ) {
        for row in part.side(crate::Face::NegX).cells() {
            let (start, mut x) = ((row.0.y * self.size.z + row.0.z) * self.size.x, row.0.x);
            let first = self.runs.partition_point(|run| run.0 as i32 <= start + x);
            for &(end, material) in &self.runs[first..] {
                let next = (end as i32 - start).min(part.max.0.x);
                if material != MaterialId::AIR {
                    visit(row, x..next, material);
                }
                x = next;
                if x == part.max.0.x {
                    break;
                }
            }
        }
    }

    /// Boxes that between them hold each cell but air once, from its low corner. Materials are
    /// not told apart.
    pub fn boxes(&self) -> Vec<RegionBounds> {
        let mut left = crate::boxes::Bits::new(self.size);
        self.visit_runs(&RegionBounds::new(IVec3::ZERO, self.size), |row, along, _| {
            left.set(row, along)
        });
        left.into_boxes()
    }
}
