//! The samples that shape the surface in one brick, kept where a ray finds them with no look-up.

use crate::{BrickCells, Cell, Density};

/// A brick's cells, and one more on each side.
pub(super) const PADDED: usize = BrickCells::SIDE as usize + 2;

const LAYER: usize = PADDED * PADDED;

/// Some layers of a padded brick. The default has none.
#[derive(Default)]
pub(crate) struct Shell {
    /// With X changing fastest, then Z, then Y, and one to spare.
    samples: Box<[Density]>,
    first_layer: usize,
    /// Whether there may be blocks in or beside the brick.
    pub has_blocks: bool,
}

impl Shell {
    /// Keeps the layers around those in which the sign changes.
    pub(super) fn new(padded: &[Density; LAYER * PADDED], has_blocks: bool) -> Self {
        let (layers, _) = padded.as_chunks::<LAYER>();
        let inside_counts = Vec::from_iter(
            layers.iter().map(|layer| layer.iter().filter(|sample| sample.is_inside()).count()),
        );
        let is_mixed = |three: &[usize]| !(three.iter().sum::<usize>()).is_multiple_of(3 * LAYER);
        let mixed = || inside_counts.windows(3);
        let kept = mixed()
            .position(is_mixed)
            .zip(mixed().rposition(is_mixed))
            .map_or(0..0, |(first, last)| first..last + 3);
        let samples = [layers[kept.clone()].as_flattened(), &[Density::EMPTY]].concat().into();
        Self { samples, first_layer: kept.start, has_blocks }
    }

    pub(super) fn memory_bytes(&self) -> usize {
        size_of_val(&*self.samples)
    }

    /// As [`crate::spline::evaluate`] takes them, if they were kept.
    #[inline(always)]
    pub fn rows_around(&self, cell: Cell) -> Option<[[[Density; 4]; 3]; 3]> {
        let offset = (cell.0 & (BrickCells::SIDE - 1)).as_usizevec3();
        let first = offset.y.checked_sub(self.first_layer)? * LAYER + offset.z * PADDED + offset.x;
        let samples: &[Density; 2 * LAYER + 2 * PADDED + 4] =
            self.samples.get(first..)?.first_chunk()?;
        let row = |start: usize| std::array::from_fn(|x| samples[start + x]);
        let layer = |start: usize| [row(start), row(start + PADDED), row(start + 2 * PADDED)];
        Some([layer(0), layer(LAYER), layer(2 * LAYER)])
    }
}
