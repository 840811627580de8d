//! Contacts between a body and the blocks around it.
//!
//! Each block is tested as a convex solid of its own. Alone, that would trip a sliding body on the
//! edge of any block that is flush with the ground it is on. The cure is one rule: touches are
//! taken deepest first, and a block that lies behind the plane of an earlier touch takes that
//! plane's normal. A body that is held clear of the plane is clear of the block too, so nothing is
//! lost, and the rule needs no knowledge of the grid.

use super::body::Body;
use super::buried::{Allowance, Sinking, is_soft};
use super::cage::Cage;
use super::clip::clip;
use super::manifolds::Contacts;
use super::neighbourhood::{Neighbour, Neighbourhood, Reading, owns_contact};
use super::parry::query::Unsupported;
use super::parry::shape::{Shape, TypedShape};
use super::part::{Core, Form, Part};
use super::placement::Placement;
use super::separation::Need;
use super::terrain_shape::TerrainShape;
use super::tolerance::FLUSH;
use crate::areas::{Area, Share};
use nebula_voxel::convex::{Block, Convex, Plane, Separation};
use nebula_voxel::{DVec3, Face, WorldBox};
use smallvec::SmallVec;

/// A body and a terrain, and how near they must be for a contact.
pub(super) struct Encounter<'a> {
    pub terrain: &'a TerrainShape,
    /// The cells of the terrain that this pair is for.
    pub area: &'a Area,
    pub shape: &'a dyn Shape,
    /// Its [tight bounds](super::body::tight_bounds).
    pub tight_bounds: Option<&'a WorldBox>,
    pub placement: &'a Placement,
    pub prediction: f64,
    /// How far the body has moved since its contacts were last made.
    pub travel: DVec3,
}

impl Encounter<'_> {
    /// Where curved ground should be truest for a small part: half a step ahead of it. The part then
    /// slides round a polygon that hugs the curve, and not off along a tangent.
    #[inline]
    fn focus(&self, part: &Part<impl Core>) -> DVec3 {
        let is_teleport =
            self.travel.length_squared() * 4e4 > self.placement.translation.length_squared();
        part.bounds.center() + if is_teleport { DVec3::ZERO } else { self.travel / 2.0 }
    }

    /// # Panics
    /// If the shape has no convex parts.
    pub fn body(&self) -> Body<'_> {
        self.try_body().expect("the shape was checked")
    }

    fn try_body(&self) -> Option<Body<'_>> {
        Body::within(self.shape, *self.placement, self.tight_bounds.copied())
    }
}

/// A part of the body within the prediction distance of a block.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub separation: Separation,
    /// An index into the parts that touch.
    part: usize,
    /// An index into the neighbours.
    neighbour: usize,
    /// Whether it kept its own normal, so that later touches may take it.
    leads: bool,
    /// If it leads, how far its block reaches along that normal.
    level: f64,
    /// Whether the part is wholly over the block, so that nothing behind it can add a point.
    carries: bool,
}

impl Touch {
    #[inline(always)]
    fn new(part: usize, neighbour: usize, separation: Separation) -> Self {
        Self { separation, part, neighbour, leads: false, level: 0.0, carries: false }
    }
}

/// What one pair of body and terrain keeps between steps.
#[derive(Clone)]
pub(super) struct Pair<B> {
    allowance: Allowance,
    sinking: Sinking,
    /// While the body is buried.
    cage: Option<Box<Cage>>,
    neighbourhood: Neighbourhood<B>,
}

impl<B: Block> Pair<B> {
    pub fn new(Encounter { terrain, shape, .. }: &Encounter) -> Self {
        let neighbourhood = Neighbourhood::new(terrain.new_account());
        Self {
            allowance: Allowance::of(*shape),
            sinking: Sinking::default(),
            cage: None,
            neighbourhood,
        }
    }

    /// Finds the points of the body that are within the prediction distance of the terrain.
    #[inline(always)]
    pub fn collide(
        &mut self,
        encounter: &Encounter,
        contacts: &mut impl Contacts,
    ) -> Result<(), Unsupported> {
        let placement = encounter.placement;
        match encounter.shape.as_typed_shape() {
            TypedShape::Ball(ball) => {
                self.collide_convex(encounter, Part::ball(ball, placement), contacts)
            }
            TypedShape::Capsule(capsule) => {
                self.collide_convex(encounter, Part::capsule(capsule, placement), contacts)
            }
            TypedShape::Cuboid(cuboid) => {
                self.collide_convex(encounter, Part::cuboid(cuboid, placement), contacts)
            }
            _ => return self.collide_any(encounter, contacts),
        }
        Ok(())
    }

    #[inline(always)]
    fn collide_convex(
        &mut self,
        encounter: &Encounter,
        mut part: Part<impl Core>,
        contacts: &mut impl Contacts,
    ) {
        let radius = || part.reach_from(part.bounds.center()) + part.radius;
        let reading =
            self.neighbourhood.follow(encounter, &part.bounds, radius, self.cage.is_some());
        if reading == Reading::Kept
            && self.neighbourhood.share == Share::Nothing
            && self.cage.is_none()
        {
            return;
        }
        if self.neighbourhood.neighbours.iter().any(|neighbour| neighbour.block.is_curved()) {
            part.focus = Some(encounter.focus(&part));
        }
        let part = &part;
        let (mut touches, prediction) = (SmallVec::<[Touch; 32]>::new(), encounter.prediction);
        for (index, neighbour) in self.neighbourhood.neighbours.iter_mut().enumerate() {
            let Neighbour { block, fence, .. } = neighbour;
            if part.lowest(fence.normal) - fence.offset <= prediction {
                let separation = part.separation(block, prediction, Need::Contact);
                // No plane has a curved ceiling behind it.
                let is_ceiling =
                    block.is_curved() && separation.normal.dot(part.bounds.center()) < 0.0;
                let offset =
                    if is_ceiling { f64::INFINITY } else { block.span(separation.normal).1 };
                *fence = Plane { normal: separation.normal, offset };
                if separation.gap <= prediction {
                    touches.push(Touch::new(0, index, separation));
                }
            }
        }
        self.resolve(encounter, reading, &mut touches, |_| (0, part), contacts);
    }

    #[inline(never)]
    fn collide_any(
        &mut self,
        encounter: &Encounter,
        contacts: &mut impl Contacts,
    ) -> Result<(), Unsupported> {
        let body = encounter.try_body().ok_or(Unsupported)?;
        if let Some(part) = body.convex {
            self.collide_convex(encounter, part, contacts);
            return Ok(());
        }
        let is_soft = is_soft(body.shape);
        if is_soft {
            contacts.keep_parts_apart();
        }
        // The parts under the middle of a rigid body share one plane, on which it lies still.
        let shared = (!is_soft).then(|| encounter.focus(&body.own_box()));
        let radius = || body.bounds.size().length() / 2.0;
        let reading =
            self.neighbourhood.follow(encounter, &body.bounds, radius, self.cage.is_some());
        let (mut touches, mut parts, prediction) = (Vec::new(), Vec::new(), encounter.prediction);
        for (index, Neighbour { block, .. }) in self.neighbourhood.neighbours.iter().enumerate() {
            body.visit_parts(&block.bounding_box().grown(prediction), |id, part| {
                let part =
                    Part { focus: shared.filter(|&focus| part.is_near(focus)), ..part.clone() };
                let separation = part.separation(block, prediction, Need::Contact);
                if separation.gap <= prediction {
                    touches.push(Touch::new(parts.len(), index, separation));
                    parts.push((id, part));
                }
            });
        }
        self.resolve(
            encounter,
            reading,
            &mut touches,
            |index| (parts[index].0, &parts[index].1),
            contacts,
        );
        Ok(())
    }

    /// Turns touches into contacts. `part_of` gives a touch's part, with Parry's id for it.
    #[inline(always)]
    fn resolve<'a, C: Core + 'a>(
        &mut self,
        encounter: &Encounter,
        reading: Reading,
        touches: &mut [Touch],
        part_of: impl Fn(usize) -> (u32, &'a Part<C>),
        contacts: &mut impl Contacts,
    ) {
        if touches.len() > 1 {
            // A floor leads before an edge that is only as deep as a flush one might be.
            let rank = |Touch { separation, .. }: &Touch| {
                separation.gap - if separation.face == Some(Face::PosY) { FLUSH } else { 0.0 }
            };
            touches.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        }
        let overlap = touches.first().map_or(0.0, |deepest| -deepest.separation.gap);
        let is_deep = overlap > self.allowance.slop(false);
        self.sinking.note(if is_deep { overlap } else { 0.0 });
        let is_in_doubt = is_deep
            || reading == Reading::Arrived
            || self.cage.is_some()
            || self.neighbourhood.is_below_cells;
        if is_in_doubt && self.hold_if_buried(encounter, reading, overlap, contacts) {
            return;
        }
        let Neighbourhood { share, ref own_cells, ref mut neighbours, .. } = self.neighbourhood;
        if share == Share::Nothing {
            // They were read only to tell if the body is buried.
            return neighbours.clear();
        }
        for index in 0..touches.len() {
            if let (earlier, [touch, ..]) = touches.split_at_mut(index) {
                let neighbour = &neighbours[touch.neighbour];
                let part = part_of(touch.part);
                let is_own = |point, normal| {
                    share == Share::All
                        || owns_contact(
                            encounter,
                            own_cells.as_ref(),
                            &neighbour.cells,
                            point,
                            normal,
                        )
                };
                add_points(
                    encounter.prediction,
                    touch,
                    earlier,
                    part,
                    &neighbour.block,
                    is_own,
                    contacts,
                );
            }
        }
    }

    /// If the body is buried, gives it the contacts of a cage and returns true.
    #[inline(never)]
    fn hold_if_buried(
        &mut self,
        encounter: &Encounter,
        reading: Reading,
        overlap: f64,
        contacts: &mut impl Contacts,
    ) -> bool {
        let Encounter { terrain, shape, placement, .. } = *encounter;
        let is_held = self.cage.as_mut().is_some_and(|cage| cage.follow(placement));
        if !is_held || reading != Reading::Kept || is_soft(shape) {
            // An area's pair is new whenever a body comes onto it, so it cannot tell an arrival.
            let is_new_here = reading == Reading::Arrived || self.cage.is_some();
            let is_placed = is_new_here && terrain.is_primary() && !is_soft(shape);
            let mut push = terrain.way_out(shape, placement);
            if push.is_none() && self.is_buried(encounter, overlap, is_placed) {
                terrain.report_buried(&encounter.body());
                push = Some(DVec3::ZERO);
            }
            self.cage = push.map(|push| Box::new(Cage::new(placement, push)));
        }
        // The solver takes only contacts on a soft body's own triangles, so `update` moves that itself.
        if let Some(cage) = self.cage.as_ref().filter(|_| !is_soft(shape)) {
            cage.add_contacts(&encounter.body(), contacts);
        }
        self.cage.is_some()
    }

    /// Whether contacts would not free the body, given its deepest `overlap`.
    fn is_buried(&self, encounter: &Encounter, overlap: f64, is_placed: bool) -> bool {
        let slop = self.allowance.slop(is_placed);
        if overlap <= slop {
            return self.neighbourhood.is_below_cells;
        }
        // In a corner, three overlaps add up.
        let reach = overlap * 3f64.sqrt();
        let reach = if is_placed { reach.min(self.allowance.reach()) } else { reach };
        let terrain = encounter.terrain.terrain().view();
        self.sinking.is_persistent()
            || nebula_voxel::query::simple_push(&terrain, &encounter.body(), reach, slop).is_none()
    }
}

/// Adds the points of one touch, after those of all deeper ones. `is_own` says if a point on the ground,
/// with its normal, is this pair's.
#[inline(always)]
fn add_points(
    prediction: f64,
    touch: &mut Touch,
    earlier: &[Touch],
    (id, part): (u32, &Part<impl Core>),
    block: &impl Block,
    is_own: impl Fn(DVec3, DVec3) -> bool,
    contacts: &mut impl Contacts,
) {
    let fitted = part.fit(block);
    let block = &*fitted;
    // How much farther this block is from the part than a lead's is, along the lead's normal.
    let setback = |Touch { separation, .. }: &Touch| {
        part.lowest(separation.normal) - block.span(separation.normal).1 - separation.gap
    };
    let lead = earlier.iter().find(|lead| lead.leads && setback(lead) >= -FLUSH);
    // The flat tops that stand for one curved floor differ by a little, which would tip the part.
    // That is evened out by degrees, or the part would rattle at the threshold.
    let step = lead.filter(|_| block.is_curved()).map_or(0.0, |lead| {
        let drop = lead.level - block.span(lead.separation.normal).1;
        drop.min(2.0 * FLUSH - drop).max(0.0)
    });
    let separation = &mut touch.separation;
    match lead {
        None => {
            (touch.leads, touch.level) = (true, part.lowest(separation.normal) - separation.gap)
        }
        Some(lead) if lead.carries && lead.part == touch.part => return,
        Some(lead) if lead.separation.normal.dot(separation.normal) > 0.9999 => {}
        Some(lead) => {
            (separation.normal, separation.face, separation.witness) =
                (lead.separation.normal, None, None)
        }
    }
    let (normal, mut least) =
        (lead.map_or(separation.normal, |lead| lead.separation.normal), f64::INFINITY);
    let is_under = separation.face == Some(Face::NegY);
    let mut add = |point: DVec3, gap: f64| {
        let gap = is_under.then(|| block.ceiling_gap(point)).flatten().unwrap_or(gap - step);
        if is_own(point - normal * gap, normal) {
            contacts.add(id, normal, point, gap);
        }
    };
    // A ball has its witness and nothing more.
    touch.carries = matches!(part.core.form(), Form::Point(_))
        || clip(
            part,
            block,
            separation,
            prediction,
            #[inline(always)]
            |point, gap| {
                least = if gap < least { gap } else { least };
                add(point, gap);
            },
        );
    // Cutting loses the nearest point of a curved side, and one that lies just on the cut.
    if let Some(witness) = separation.witness.filter(|_| separation.gap < least - FLUSH) {
        add(witness, separation.gap);
    }
}
