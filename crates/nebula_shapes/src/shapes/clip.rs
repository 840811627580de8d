//! The points where a convex part meets a block.

use super::part::{Core, Form, Outline, Part};
use super::tolerance::ALONGSIDE;
use nebula_voxel::convex::{Block, Plane, Separation, closest_on_segment};
use nebula_voxel::{DVec3, Face};

/// Cuts the part's side that faces the block down to the block's face, as seen along the normal.
/// Gives each corner of what is left that is within `reach`: its place on the part's surface, and
/// its gap along the normal.
///
/// Returns whether every corner of the side that is within reach lies over the face.
#[inline(always)]
pub(super) fn clip(
    part: &Part<impl Core>,
    block: &impl Block,
    separation: &Separation,
    reach: f64,
    mut emit: impl FnMut(DVec3, f64),
) -> bool {
    let normal = separation.normal;
    let face = separation.face.unwrap_or_else(|| block.facing(normal));
    let plane = block.plane(face);
    let slant = if separation.face.is_some() { 1.0 } else { plane.normal.dot(normal).recip() };
    let gap = |point| plane.distance(point) * slant - part.radius;
    let window = (block.is_curved() && face == Face::PosY).then(|| part.window()).flatten();
    let is_in_window = |point: DVec3| {
        window.is_none_or(|reach| point.reject_from_normalized(plane.normal).length() <= reach)
    };
    part.with_lowest_side(
        normal,
        separation.witness,
        #[inline(always)]
        |side| {
            let mut windowed;
            let mut side = side;
            if let Some(half_width) = window {
                windowed = [Outline::new(), Outline::new()];
                side = cut_to_window(side, &plane, half_width, &mut windowed);
            }
            // Sets of corners are bit masks, because no processor could predict a branch on each.
            let within_reach = |corners: &[DVec3]| mask(corners, |corner| gap(corner) <= reach);
            let (mut corners, mut chosen) = (side, within_reach(side));
            let over_face =
                |corner| block.is_nearest(face, corner, plane.distance(corner).max(0.0));
            let is_whole = separation.face.is_some() && chosen & !mask(side, over_face) == 0;
            let mut outlines;
            if !is_whole {
                let face = face.corners().map(|index| block.corner(index));
                if let (&[a, b], None) = (side, separation.face) {
                    let ends = along_edge([a, b], face, normal)
                        .map(|(end, gap)| (end - normal * part.radius, gap - part.radius));
                    ends.filter(|(_, gap)| *gap <= reach).for_each(|(end, gap)| emit(end, gap));
                }
                outlines = [Outline::new(), Outline::new()];
                corners = cut_to_face(side, face, normal, &mut outlines);
                chosen = within_reach(corners);
            }
            while chosen != 0 {
                let corner = corners[chosen.trailing_zeros() as usize];
                emit(corner - normal * part.radius, gap(corner));
                chosen &= chosen - 1;
            }
            // A hull may have faces so narrow that it rolls onto the next within a step.
            if let (Form::Other(core), Some(_)) = (part.core.form(), separation.face) {
                let is_near = |&corner: &DVec3| {
                    gap(corner) <= reach && is_in_window(corner) && over_face(corner)
                };
                for corner in core.hull_corners().filter(is_near) {
                    emit(corner - normal * part.radius, gap(corner));
                }
            }
            is_whole
        },
    )
}

#[inline(always)]
fn mask(corners: &[DVec3], test: impl Fn(DVec3) -> bool) -> u32 {
    corners
        .iter()
        .enumerate()
        .fold(0, |bits, (index, &corner)| bits | u32::from(test(corner)) << index)
}

/// The ends of the stretch over which a segment lies along the face's highest edge, with their
/// gaps. Cutting would keep at most one, since the segment is as much beside the face as over it.
fn along_edge(
    [a, b]: [DVec3; 2],
    face: [DVec3; 4],
    normal: DVec3,
) -> impl Iterator<Item = (DVec3, f64)> {
    let edges = (0..4).map(|index| (face[index], face[(index + 1) % 4]));
    let highest = edges.max_by(|p, q| (p.0 + p.1).dot(normal).total_cmp(&(q.0 + q.1).dot(normal)));
    let (start, end) = highest.unwrap_or_default();

    [a, b].into_iter().filter_map(move |tip| {
        let on_edge = closest_on_segment(tip, start, end);
        let point = closest_on_segment(on_edge, a, b);
        let gap = (point - on_edge).dot(normal);
        (on_edge.distance_squared(point - normal * gap) < ALONGSIDE * ALONGSIDE)
            .then_some((point, gap))
    })
}

/// The part of `side` over a square around the focus of a curved top, or all of it if none is.
#[cold]
fn cut_to_window<'a>(
    side: &'a [DVec3],
    top: &Plane,
    half_width: f64,
    outlines: &'a mut [Outline; 2],
) -> &'a [DVec3] {
    let (u, v) = top.normal.any_orthonormal_pair();
    let square = [u + v, v - u, -u - v, u - v].map(|corner| corner * half_width);
    let inside = cut_to_face(side, square, u.cross(v), outlines);
    if inside.is_empty() { side } else { inside }
}

fn cut_to_face<'a>(
    side: &[DVec3],
    face: [DVec3; 4],
    normal: DVec3,
    [outline, spare]: &'a mut [Outline; 2],
) -> &'a [DVec3] {
    let (mut outline, mut spare) = (outline, spare);
    outline.extend(side.iter().copied());
    for index in 0..4 {
        let (start, end) = (face[index], face[(index + 1) % 4]);
        let outward = (end - start).cross(normal);
        let beyond = |point: DVec3| (point - start).dot(outward);
        if mask(outline, |point| beyond(point) > 0.0) != 0 {
            cut(outline, beyond, spare);
            std::mem::swap(&mut outline, &mut spare);
        }
    }
    outline
}

/// Writes the part of `outline` where `beyond` is not positive.
#[inline(always)]
fn cut(outline: &[DVec3], beyond: impl Fn(DVec3) -> f64, kept: &mut Outline) {
    kept.clear();
    // A segment has one side, not two.
    let first = if outline.len() > 2 { outline.last() } else { outline.first() };
    let Some(mut from) = first.map(|&point| (point, beyond(point))) else { return };
    for to in outline.iter().map(|&point| (point, beyond(point))) {
        // Only rounding in a sliver can overfill the outline, and then a corner is no loss.
        if from.1 * to.1 < 0.0 {
            let _ = kept.try_push(from.0 + (to.0 - from.0) * (from.1 / (from.1 - to.1)));
        }
        if to.1 <= 0.0 {
            let _ = kept.try_push(to.0);
        }
        from = to;
    }
}
