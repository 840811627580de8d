//! The points where a convex part meets a block.

use super::any_core::AnyCore;
use super::part::{Core, Form, Outline, Part};
use super::tolerance::{ALONGSIDE, COINCIDENT};
use nebula_voxel::convex::{Block, Plane, Separation, closest_on_segment};
use nebula_voxel::{DVec3, Face};

/// The cosine of 25°.
const NEARLY_PARALLEL: f64 = 0.9;

/// Cuts the part's side that faces the block down to the block's face, as seen along the normal.
/// Gives each corner of what is left that is within `reach`: its place on the part's surface, and
/// its gap along the normal.
///
/// Returns whether every corner of the part that is within reach lies over the face.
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
    if block.is_irregular() && !has_area(face.corners().map(|index| block.corner(index))) {
        return false;
    }
    let plane = block.plane(face);
    let slant = if separation.face.is_some() { 1.0 } else { plane.normal.dot(normal).recip() };
    let gap = |point| plane.distance(point) * slant - part.radius;
    let window =
        (block.is_curved() && face == Face::PosY).then(|| part.window(separation.gap)).flatten();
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
            let mut is_whole = separation.face.is_some() && chosen & !mask(side, over_face) == 0;
            let mut outlines;
            if !is_whole {
                let face = face.corners().map(|index| block.corner(index));
                if let (&[a, b], None) = (side, separation.face) {
                    let edge = highest_edge(face, normal);
                    let mut emit_near = |point, gap| {
                        if gap <= reach {
                            emit(point, gap);
                        }
                    };
                    for (end, gap) in along_edge([a, b], edge, normal) {
                        emit_near(end - normal * part.radius, gap - part.radius);
                    }
                    if let Form::Other(core) = part.core.form() {
                        for (point, gap) in around_edge(core, [a, b], edge, normal) {
                            emit_near(point, gap);
                        }
                    }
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
                for corner in core.hull_corners().filter(|&corner| gap(corner) <= reach) {
                    let gap = gap(corner) + window.map_or(0.0, |_| sag(&plane, corner));
                    if !over_face(corner) {
                        is_whole = false;
                    } else if gap <= reach {
                        emit(corner - normal * part.radius, gap);
                    }
                }
            }
            is_whole
        },
    )
}

/// The tip of a wedge stands for a face that has none.
fn has_area([a, b, c, d]: [DVec3; 4]) -> bool {
    (c - a).cross(d - b).length() > COINCIDENT * COINCIDENT
}

#[inline(always)]
fn mask(corners: &[DVec3], test: impl Fn(DVec3) -> bool) -> u32 {
    corners
        .iter()
        .enumerate()
        .fold(0, |bits, (index, &corner)| bits | u32::from(test(corner)) << index)
}

fn highest_edge(face: [DVec3; 4], normal: DVec3) -> [DVec3; 2] {
    let edges = (0..4).map(|index| [face[index], face[(index + 1) % 4]]);
    let height = |[start, end]: &[DVec3; 2]| (start + end).dot(normal);
    edges.max_by(|p, q| height(p).total_cmp(&height(q))).unwrap_or_default()
}

/// Points of a curved side over an edge that runs nearly along it, with their gaps.
///
/// Each stretch of such an edge meets another straight line of a cone's side. One line alone would let the
/// cone rock from end to end.
fn around_edge<'a>(
    core: &'a AnyCore,
    [a, b]: [DVec3; 2],
    [start, end]: [DVec3; 2],
    normal: DVec3,
) -> impl Iterator<Item = (DVec3, f64)> + 'a {
    let is_along = (b - a).normalize().dot((end - start).normalize()).abs() > NEARLY_PARALLEL;
    let shares: &[f64] = if is_along { &[0.1, 0.3, 0.5, 0.7, 0.9] } else { &[] };
    shares.iter().filter_map(move |&share| {
        let on_edge = closest_on_segment(a.lerp(b, share), start, end);
        let (on_surface, is_inside) = core.project(on_edge);
        let (direction, distance) = (on_surface - on_edge).normalize_and_length();
        let sign = if is_inside { -1.0 } else { 1.0 };
        let cosine = if distance < COINCIDENT { 1.0 } else { sign * direction.dot(normal) };
        let gap = sign * distance / cosine;
        (cosine > NEARLY_PARALLEL).then_some((on_edge + normal * gap, gap))
    })
}

/// The ends of the stretch over which a segment lies along an edge, with their gaps. Cutting would
/// keep at most one, since the segment is as much beside the face as over it.
fn along_edge(
    [a, b]: [DVec3; 2],
    [start, end]: [DVec3; 2],
    normal: DVec3,
) -> impl Iterator<Item = (DVec3, f64)> {
    [a, b].into_iter().filter_map(move |tip| {
        let on_edge = closest_on_segment(tip, start, end);
        let point = closest_on_segment(on_edge, a, b);
        let gap = (point - on_edge).dot(normal);
        (on_edge.distance_squared(point - normal * gap) < ALONGSIDE * ALONGSIDE)
            .then_some((point, gap))
    })
}

/// How far the sphere is below the plane of a curved top, under a point.
fn sag(top: &Plane, point: DVec3) -> f64 {
    point.reject_from_normalized(top.normal).length_squared() / (2.0 * top.offset)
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
