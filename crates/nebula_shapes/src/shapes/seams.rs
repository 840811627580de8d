//! Keeps a sharp tip out of the seam between two blocks.
//!
//! Where a tip is thinner than it is deep, its shortest way out of each block is sideways, into the other.
//! Those pushes cancel, and the tip would slide on down the seam.

use super::part::{Core, Part};
use super::tolerance::FLUSH;
use super::touch::Touch;
use nebula_voxel::convex::{Block, Convex, Separation};
use nebula_voxel::{DVec3, Face};

/// The cosine of 155°. Two pushes that are farther apart than that cancel.
const OPPOSED: f64 = -0.9;

/// Turns each push that leads into another block back along the seam, toward the body's `middle`.
#[inline]
pub(super) fn push_out_of_seams<'a, 'b, C: Core + 'a, B: Block>(
    touches: &mut [Touch],
    middle: impl Fn() -> DVec3,
    shapes_of: impl Fn(&Touch) -> (&'a Part<C>, &'b B),
) {
    let mut redirected = Vec::new();
    for (index, touch) in touches.iter().enumerate() {
        let Separation { normal, gap, face, witness } = touch.separation;
        let Some(witness) = witness.filter(|_| gap < 0.0 && face != Some(Face::PosY)) else {
            continue;
        };
        let is_opposed = |other: &&Touch| other.separation.normal.dot(normal) < OPPOSED;
        let mut opposed = touches.iter().filter(is_opposed).peekable();
        if opposed.peek().is_none() {
            continue;
        }
        let back = (middle() - witness).reject_from_normalized(normal).normalize_or_zero();
        // The witness may be on the very lip of the seam.
        let exit = witness + normal * (FLUSH - gap) - back * FLUSH;
        let bars_exit = |(part, block): (&Part<C>, &B)| part.fit(block).closest_point(exit) == exit;
        if opposed.map(&shapes_of).any(bars_exit) {
            let (part, block) = shapes_of(touch);
            redirected.push((index, through_face(part, &*part.fit(block), back)));
        }
    }
    for (index, separation) in redirected {
        touches[index].separation = separation;
    }
}

/// The separation along the face that looks most in `direction`.
fn through_face(part: &Part<impl Core>, block: &impl Block, direction: DVec3) -> Separation {
    let face = block.facing(direction);
    let plane = block.plane(face);
    Separation {
        normal: plane.normal,
        gap: part.lowest(plane.normal) - plane.offset,
        face: Some(face),
        witness: None,
    }
}
