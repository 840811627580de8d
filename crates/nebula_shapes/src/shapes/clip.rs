//! The points where a convex part meets a block.

use super::part::{Feature, Part};
use nebula_voxel::DVec3;
use nebula_voxel::convex::{Block, Separation};

/// Cuts the part's side that faces the block down to the block's face, as seen along the normal.
/// Gives each corner of what is left, on the part's surface, with its gap along the normal.
///
/// Returns whether nothing had to be cut.
#[inline]
pub(super) fn clip(
    part: &Part,
    block: &impl Block,
    separation: &Separation,
    mut emit: impl FnMut(DVec3, f64),
) -> bool {
    let normal = separation.normal;
    let face = separation.face.unwrap_or_else(|| block.facing(normal));
    let (mut outline, mut spare) = (&mut Feature::new(), &mut Feature::new());
    part.lowest_feature(normal, separation.witness, outline);
    let corners = face.corners().map(|index| block.corner(index));
    let mut is_whole = true;
    for (start, end) in [(0, 1), (1, 2), (2, 3), (3, 0)].map(|(a, b)| (corners[a], corners[b])) {
        let outward = (end - start).cross(normal);
        let beyond = |point: DVec3| (point - start).dot(outward);
        if outline.iter().fold(false, |any, &point| any | (beyond(point) > 0.0)) {
            is_whole = false;
            cut(outline, beyond, spare);
            std::mem::swap(&mut outline, &mut spare);
        }
    }
    let plane = block.plane(face);
    let slant = plane.normal.dot(normal).recip();
    for &point in outline.iter() {
        emit(point - normal * part.radius, plane.distance(point) * slant - part.radius);
    }
    is_whole
}

/// Writes the part of `outline` where `beyond` is not positive.
#[inline]
fn cut(outline: &Feature, beyond: impl Fn(DVec3) -> f64, kept: &mut Feature) {
    kept.clear();
    // A segment has one side, not two.
    let first = if outline.len() > 2 { outline.last() } else { outline.first() };
    let Some(mut from) = first.map(|&point| (point, beyond(point))) else { return };
    for to in outline.iter().map(|&point| (point, beyond(point))) {
        // Only rounding in a sliver can overfill the outline, and then a corner is no loss.
        if (from.1 > 0.0) != (to.1 > 0.0) {
            let _ = kept.try_push(from.0 + (to.0 - from.0) * (from.1 / (from.1 - to.1)));
        }
        if to.1 <= 0.0 {
            let _ = kept.try_push(to.0);
        }
        from = to;
    }
}
