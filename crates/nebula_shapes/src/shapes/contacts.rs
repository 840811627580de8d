//! Contacts between a body and the blocks around it.
//!
//! Each block is tested as a convex solid of its own. Alone, that would trip a sliding body on the
//! edge of any block that is flush with the ground it is on. The cure is one rule: touches are
//! taken deepest first, and a block that lies behind the plane of an earlier touch takes that
//! plane's normal. A body that is held clear of the plane is clear of the block too, so nothing is
//! lost, and the rule needs no knowledge of the grid.

use super::body::Body;
use super::buried::{Burial, is_buried};
use super::clip::clip;
use super::manifolds::Contacts;
use super::neighbourhood::{Neighbour, Neighbourhood};
use super::parry::query::Unsupported;
use super::parry::shape::{Shape, TypedShape};
use super::part::{Core, Form, Part};
use super::placement::Placement;
use super::separation::Need;
use super::terrain_shape::TerrainShape;
use super::tolerance::{FLUSH, LEAST_BURIAL};
use nebula_voxel::convex::{Block, Convex, Plane, Separation};
use nebula_voxel::{DVec3, Face};
use smallvec::SmallVec;

/// A normal that tilts less than this, in radians, is more that of a top than of an edge.
const LEVEL: f64 = 0.01;

/// A body and a terrain, and how near they must be for a contact.
pub(super) struct Encounter<'a> {
    pub terrain: &'a TerrainShape,
    pub shape: &'a dyn Shape,
    pub placement: &'a Placement,
    pub prediction: f64,
    /// How far the body has moved since its contacts were last made.
    pub travel: DVec3,
}

impl Encounter<'_> {
    /// Where curved ground should be truest for a part: half a step ahead of it. The part then
    /// slides round a polygon that hugs the curve, and not off along a tangent.
    #[inline]
    fn focus(&self, part: &Part<impl Core>) -> DVec3 {
        let is_teleport =
            self.travel.length_squared() * 4e4 > self.placement.translation.length_squared();
        part.own_focus() + if is_teleport { DVec3::ZERO } else { self.travel / 2.0 }
    }

    /// # Panics
    /// If the shape has no convex parts.
    pub fn body(&self) -> Body<'_> {
        Body::new(self.shape, *self.placement).expect("the shape was checked")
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
    burial: Option<Box<Burial>>,
    neighbourhood: Neighbourhood<B>,
}

impl<B: Block> Pair<B> {
    pub fn new(terrain: &TerrainShape) -> Self {
        Self { burial: None, neighbourhood: Neighbourhood::new(terrain.new_account()) }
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
        let is_new = self.neighbourhood.follow(encounter, &part.bounds, radius);
        if self.neighbourhood.neighbours.iter().any(|neighbour| neighbour.block.is_curved()) {
            part.focus = Some(encounter.focus(&part));
        }
        let part = &part;
        let (mut touches, prediction) = (SmallVec::<[Touch; 32]>::new(), encounter.prediction);
        for (index, neighbour) in self.neighbourhood.neighbours.iter_mut().enumerate() {
            let Neighbour { block, fence, .. } = neighbour;
            if part.lowest(fence.normal) - fence.offset <= prediction {
                let separation = part.separation(block, prediction, Need::Contact);
                *fence =
                    Plane { normal: separation.normal, offset: block.span(separation.normal).1 };
                if separation.gap <= prediction {
                    touches.push(Touch::new(0, index, separation));
                }
            }
        }
        self.resolve(encounter, is_new, &mut touches, |_| (0, part), contacts);
    }

    #[inline(never)]
    fn collide_any(
        &mut self,
        encounter: &Encounter,
        contacts: &mut impl Contacts,
    ) -> Result<(), Unsupported> {
        let body = Body::new(encounter.shape, *encounter.placement).ok_or(Unsupported)?;
        if let Some(part) = body.convex {
            self.collide_convex(encounter, part, contacts);
            return Ok(());
        }
        let is_soft = body.shape.as_composite_shape().is_some_and(|shape| shape.is_deformable());
        if is_soft {
            contacts.keep_parts_apart();
        }
        let focus = (!is_soft).then(|| encounter.focus(&body.own_box()));
        let is_new = self
            .neighbourhood
            .follow(encounter, &body.bounds, || body.bounds.size().length() / 2.0);
        let (mut touches, mut parts, prediction) = (Vec::new(), Vec::new(), encounter.prediction);
        for (index, Neighbour { block, .. }) in self.neighbourhood.neighbours.iter().enumerate() {
            body.visit_parts(&block.bounding_box().grown(prediction), |id, part| {
                let part = Part { focus, ..part.clone() };
                let separation = part.separation(block, prediction, Need::Contact);
                if separation.gap <= prediction {
                    touches.push(Touch::new(parts.len(), index, separation));
                    parts.push((id, part));
                }
            });
        }
        self.resolve(
            encounter,
            is_new,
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
        is_new: bool,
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
        let neighbours = &self.neighbourhood.neighbours[..];
        let is_engulfed = |touch: &Touch| {
            let center = part_of(touch.part).1.bounds.center();
            neighbours[touch.neighbour].block.closest_point(center) == center
        };
        if self.neighbourhood.is_below_cells
            || touches.first().is_some_and(|deepest| deepest.separation.gap < -LEAST_BURIAL)
                && is_buried(encounter.shape, self.burial.is_some(), touches, is_engulfed)
        {
            return self.hold_buried(encounter, is_new, contacts);
        }
        self.burial = None;
        for index in 0..touches.len() {
            if let (earlier, [touch, ..]) = touches.split_at_mut(index) {
                let (id, part) = part_of(touch.part);
                add_points(
                    encounter,
                    touch,
                    earlier,
                    (id, part),
                    &neighbours[touch.neighbour],
                    contacts,
                );
            }
        }
    }

    #[cold]
    fn hold_buried(&mut self, encounter: &Encounter, is_new: bool, contacts: &mut impl Contacts) {
        let (body, terrain) = (encounter.body(), encounter.terrain);
        self.burial.take_if(|burial| is_new || !burial.follows(&body));
        let burial = self
            .burial
            .get_or_insert_with(|| Burial::new(&terrain.terrain().snapshot(), &body).into());
        if terrain.is_primary() {
            burial.contacts(&body, contacts);
        }
    }
}

/// Adds the points of one touch, after those of all deeper ones.
#[inline(always)]
fn add_points(
    Encounter { terrain, prediction, .. }: &Encounter,
    touch: &mut Touch,
    earlier: &[Touch],
    (id, part): (u32, &Part<impl Core>),
    Neighbour { block, cells, .. }: &Neighbour<impl Block>,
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
    // Under a part the flat top is what holds it level. Only edges are brought down to the curve,
    // and by degrees, or a part that lies almost level would rattle between the two.
    let is_on_top = !block.is_curved() || separation.face == Some(Face::PosY) || !touch.leads;
    let tilt = || normal.cross(block.plane(Face::PosY).normal).length();
    let edginess = if is_on_top { 0.0 } else { (tilt() / LEVEL).min(1.0) };
    let mut add = |point: DVec3, gap: f64| {
        let gap = if is_on_top {
            gap - step
        } else {
            gap + edginess * block.excess(point - normal * gap).dot(normal).max(0.0)
        };
        if terrain.feels(cells, point - normal * gap, normal) {
            contacts.add(id, normal, point, gap);
        }
    };
    // A ball has its witness and nothing more.
    touch.carries = matches!(part.core.form(), Form::Point(_))
        || clip(
            part,
            block,
            separation,
            *prediction,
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
