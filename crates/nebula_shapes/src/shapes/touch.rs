//! Turns the touches of a body with single blocks into contact points.
//!
//! Each block is tested as a convex solid of its own. Alone, that would trip a sliding body on the
//! edge of any block that is flush with the ground it is on. The cure is one rule: touches are
//! taken deepest first, and a block that lies behind the plane of an earlier touch takes that
//! plane's normal. A body that is held clear of the plane is clear of the block too, so nothing is
//! lost, and the rule needs no knowledge of the grid.

use super::clip::clip;
use super::manifolds::Contacts;
use super::part::{Core, Form, Part};
use super::tolerance::{FLUSH, SLOP};
use nebula_voxel::convex::{Block, Convex, Separation};
use nebula_voxel::{DVec3, Face};

/// The cosine of 0.8°. Normals that are nearer than that meet the same face of a block.
const PARALLEL: f64 = 0.9999;

/// A part of the body within the prediction distance of a block.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub separation: Separation,
    /// An index into the parts that touch.
    pub part: usize,
    /// An index into the neighbours.
    pub neighbour: usize,
    /// Whether it kept its own normal, so that later touches may take it.
    owns_normal: bool,
    /// If it owns its normal, how far its block reaches along that.
    plane_offset: f64,
    /// Whether the part is wholly over the block, so that nothing behind it can add a point.
    fully_supported: bool,
}

impl Touch {
    #[inline(always)]
    pub fn new(part: usize, neighbour: usize, separation: Separation) -> Self {
        Self {
            separation,
            part,
            neighbour,
            owns_normal: false,
            plane_offset: 0.0,
            fully_supported: false,
        }
    }

    /// Whether another block is behind this touch's plane, as seen from a part.
    #[inline(always)]
    fn covers(&self, part: &Part<impl Core>, block: &impl Block) -> bool {
        let Separation { normal, gap, .. } = self.separation;
        self.owns_normal && part.lowest(normal) - block.span(normal).1 - gap >= -FLUSH
    }

    /// How far to raise a block that this touch covers.
    ///
    /// The flat tops that stand for one curved floor differ by a little, which would tip the part.
    /// That is evened out by degrees, or the part would rattle at the threshold.
    #[inline(always)]
    fn rise_of(&self, block: &impl Block) -> f64 {
        if !block.is_curved() {
            return 0.0;
        }
        let drop = self.plane_offset - block.span(self.separation.normal).1;
        drop.min(2.0 * FLUSH - drop).max(0.0)
    }

    #[inline(always)]
    fn take_normal(&mut self, normal: DVec3) {
        if normal.dot(self.separation.normal) <= PARALLEL {
            self.separation = Separation { normal, face: None, witness: None, ..self.separation };
        }
    }
}

/// Puts the deepest first. A floor comes before an edge that is only as deep as a flush one might be, and a slope
/// wins a tie with the cube under it.
#[inline(always)]
pub(super) fn sort_by_depth(touches: &mut [Touch], is_slope: impl Fn(&Touch) -> bool) {
    let rank = |touch: &Touch| {
        let Separation { gap, face, .. } = touch.separation;
        let as_floor = if face == Some(Face::PosY) { FLUSH } else { 0.0 };
        let as_slope = if is_slope(touch) { FLUSH / 100.0 } else { 0.0 };
        gap - as_floor - as_slope
    };
    if touches.len() > 1 {
        touches.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    }
}

/// Adds the points of one touch, after those of all deeper ones. `is_own` says if a point on the ground,
/// with its normal, is this pair's.
#[inline(always)]
pub(super) fn add_points(
    prediction: f64,
    touch: &mut Touch,
    deeper: &[Touch],
    (id, part): (u32, &Part<impl Core>),
    block: &impl Block,
    is_own: impl Fn(DVec3, DVec3) -> bool,
    contacts: &mut impl Contacts,
) {
    let fitted = part.fit(block);
    let block = &*fitted;

    let (normal, rise) = match deeper.iter().find(|other| other.covers(part, block)) {
        Some(cover) if cover.fully_supported && cover.part == touch.part => return,
        Some(cover) => {
            touch.take_normal(cover.separation.normal);
            (cover.separation.normal, cover.rise_of(block))
        }
        None => {
            touch.owns_normal = true;
            touch.plane_offset = part.lowest(touch.separation.normal) - touch.separation.gap;
            (touch.separation.normal, 0.0)
        }
    };

    let separation = &touch.separation;
    let is_ceiling = separation.face == Some(Face::NegY);
    let mut add = |point: DVec3, gap: f64| {
        let gap = is_ceiling.then(|| block.ceiling_gap(point)).flatten().unwrap_or(gap - rise);
        if is_own(point - normal * gap, normal) {
            contacts.add(id, normal, point, gap);
        }
    };

    // A ball has its witness and nothing more.
    let is_ball = matches!(part.core.form(), Form::Point(_));
    let mut least_gap = f64::INFINITY;
    touch.fully_supported = is_ball
        || clip(
            part,
            block,
            separation,
            prediction,
            #[inline(always)]
            |point, gap| {
                least_gap = if gap < least_gap { gap } else { least_gap };
                add(point, gap);
            },
        );

    // Clipping can lose the nearest point: on a curved side, just on the cut, or on a face that was not chosen.
    let is_lost = separation.gap < least_gap - FLUSH;
    let needs_search = touch.owns_normal && separation.gap < SLOP;
    if is_lost && let Some(witness) = witness(part, block, separation, needs_search) {
        add(witness, separation.gap);
    }
}

/// The part's point that is nearest to the block, if that is known or worth a search.
#[inline(always)]
fn witness(
    part: &Part<impl Core>,
    block: &impl Block,
    separation: &Separation,
    needs_search: bool,
) -> Option<DVec3> {
    if block.is_curved() && separation.face == Some(Face::PosY) && !part.is_small() {
        let over_focus = part.point_over_focus(separation.normal);
        if over_focus.is_some() {
            return over_focus;
        }
    }
    separation.witness.or_else(|| needs_search.then(|| part.find_witness(block, separation))?)
}
