//! How far detail is cut back to keep the meshes within their memory.

use nebula_cubesphere::ChunkAddress;

/// Each of the first cuts leaves this share of the viewers' detail.
const SHARE: f64 = 0.85;

/// After this many, too few chunks are left of each level to save on, and each cut drops a level.
const DETAIL_CUTS: u8 = 20;

#[derive(Default)]
pub(super) struct DetailLimit {
    cuts: u8,
    /// The bytes that were shown once the last cut had taken effect.
    fitted: Option<usize>,
}

impl DetailLimit {
    /// The share of their detail that viewers get.
    pub fn detail(&self) -> f64 {
        libm::pow(SHARE, self.cuts.min(DETAIL_CUTS).into())
    }

    /// How many of the finest levels are left out.
    pub fn levels(&self) -> u8 {
        self.cuts.saturating_sub(DETAIL_CUTS)
    }

    /// Returns whether there was anything left to cut.
    pub fn cut(&mut self) -> bool {
        let has_more = self.levels() < ChunkAddress::MAX_LOD;
        self.cuts += u8::from(has_more);
        self.fitted = None;
        has_more
    }

    /// Takes back a cut, and says so, if the settled meshes have since shrunk and left room for that.
    pub fn relax(&mut self, shown: usize, budget: usize) -> bool {
        let has_room = self.cuts > 0
            && shown < *self.fitted.get_or_insert(shown) / 5 * 4
            && shown < budget / 2;
        self.cuts -= u8::from(has_room);
        has_room
    }
}
