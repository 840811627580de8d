//! What an edit did.

use super::Edit;
use crate::{BrickCells, Error, MaterialId, RegionBounds, Snapshot, brick};
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// The most bricks that are counted: a cube of 1,024 cells on a side.
const MAX_BRICKS: usize = 1 << 18;

/// What an edit did. It costs nothing until it is asked, and later edits leave it alone.
#[derive(Clone)]
pub struct EditReport {
    pub(crate) before: Snapshot,
    pub(crate) after: Snapshot,
    pub(crate) regions: SmallVec<[RegionBounds; 1]>,
}

impl EditReport {
    /// The edit that puts back the cells that this one changed, and no others. Its own report gives the
    /// edit to redo with.
    pub fn undo(&self) -> Edit {
        Edit::Patch(self.before.patch_since(&self.after))
    }

    /// How many cells of each material were dug out or replaced by another.
    ///
    /// # Errors
    /// If the edit reaches into more than 2¹⁸ bricks. Counting has to generate the cells that the
    /// edit itself could skip.
    pub fn removed(&self) -> Result<BTreeMap<MaterialId, u64>, Error> {
        let mut counts = BTreeMap::new();
        for part in self.changed_bricks()? {
            let [before, after] =
                [&self.before, &self.after].map(|terrain| terrain.brick(part.min));
            let lost = part
                .cells()
                .filter(|&cell| ![MaterialId::AIR, after[cell]].contains(&before[cell]));
            lost.for_each(|cell| *counts.entry(before[cell]).or_default() += 1);
        }
        Ok(counts)
    }

    fn changed_bricks(&self) -> Result<Vec<RegionBounds>, Error> {
        // Regions may overlap, so each brick gets one box.
        let (mut bricks, mut pending) = (BTreeMap::<_, RegionBounds>::new(), self.regions.to_vec());
        while let Some(region) = pending.pop() {
            if self.before.edits().is_same_in(self.after.edits(), &region) {
                continue;
            }
            match region.split_at_multiples(BrickCells::SIDE) {
                Some(halves) => pending.extend(halves),
                None => {
                    let part = bricks.entry((region.min.0 >> brick::LEVEL).to_array()).or_default();
                    *part = part.union(&region);
                }
            }
            if bricks.len() > MAX_BRICKS {
                return Err(Error::TooManyToCount { limit: MAX_BRICKS });
            }
        }
        Ok(bricks.into_values().collect())
    }
}

impl std::fmt::Debug for EditReport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("EditReport").field("regions", &self.regions).finish_non_exhaustive()
    }
}
