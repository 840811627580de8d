//! Finds which blocks a body touches, and makes their contacts.

use super::burial_watch::{BurialWatch, Evidence};
use super::buried::is_soft;
use super::contact_input::ContactInput;
use super::manifolds::Contacts;
use super::neighbourhood::{Neighbour, Neighbourhood, Reading, owns_contact};
use super::parry::query::Unsupported;
use super::parry::shape::TypedShape;
use super::part::{Core, Form, Part};
use super::seams::push_out_of_seams;
use super::separation::Need;
use super::smooth_contacts::{FieldTouches, add_touches};
use super::touch::{Touch, add_points, sort_by_depth};
use crate::areas::Share;
use nebula_voxel::convex::{Block, Convex, Plane};
use smallvec::SmallVec;

/// What one step's contacts leave for the next.
#[derive(Clone)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct ContactState<B> {
    burial: BurialWatch,
    neighbourhood: Neighbourhood<B>,
}

impl<B: Block> ContactState<B> {
    pub fn new(ContactInput { shape, .. }: &ContactInput) -> Self {
        Self { burial: BurialWatch::new(*shape), neighbourhood: Neighbourhood::new() }
    }

    /// Finds the points of the body that are within the prediction distance of the terrain.
    #[inline(always)]
    pub fn collide(
        &mut self,
        input: &ContactInput,
        contacts: &mut impl Contacts,
    ) -> Result<(), Unsupported> {
        let placement = input.placement;
        match input.shape.as_typed_shape() {
            TypedShape::Ball(ball) => {
                self.collide_convex(input, Part::ball(ball, placement), contacts)
            }
            TypedShape::Capsule(capsule) => {
                self.collide_convex(input, Part::capsule(capsule, placement), contacts)
            }
            TypedShape::Cuboid(cuboid) => {
                self.collide_convex(input, Part::cuboid(cuboid, placement), contacts)
            }
            _ => return self.collide_any(input, contacts),
        }
        Ok(())
    }

    #[inline(always)]
    fn collide_convex(
        &mut self,
        input: &ContactInput,
        mut part: Part<impl Core>,
        contacts: &mut impl Contacts,
    ) {
        let radius = || part.reach_from(part.bounds.center()) + part.radius;
        let reading =
            self.neighbourhood.follow(input, &part.bounds, radius, self.burial.is_buried());
        if reading == Reading::Kept
            && self.neighbourhood.share == Share::Nothing
            && !self.burial.is_buried()
        {
            return;
        }
        if self.neighbourhood.neighbours.iter().any(|neighbour| neighbour.block.is_curved()) {
            part.focus = Some(input.focus(&part));
        }
        let part = &part;
        let prediction = input.prediction;
        let need = self.need();
        let mut touches = SmallVec::<[Touch; 32]>::new();
        for (index, neighbour) in self.neighbourhood.neighbours.iter_mut().enumerate() {
            let Neighbour { block, separating_plane, .. } = neighbour;
            if part.lowest(separating_plane.normal) - separating_plane.offset <= prediction {
                let separation = part.separation(block, prediction, need);
                // No plane has a curved ceiling behind it.
                let is_ceiling =
                    block.is_curved() && separation.normal.dot(part.bounds.center()) < 0.0;
                let offset =
                    if is_ceiling { f64::INFINITY } else { block.span(separation.normal).1 };
                *separating_plane = Plane { normal: separation.normal, offset };
                if separation.gap <= prediction {
                    touches.push(Touch::new(0, index, separation));
                }
            }
        }
        let mut on_smooth = FieldTouches::new();
        if let Some(smooth) = &self.neighbourhood.smooth {
            smooth.touch_convex(input, part, &mut on_smooth);
        }
        self.resolve(input, reading, &mut touches, &mut on_smooth, |_| (0, part), contacts);
    }

    #[inline(never)]
    fn collide_any(
        &mut self,
        input: &ContactInput,
        contacts: &mut impl Contacts,
    ) -> Result<(), Unsupported> {
        let body = input.try_body().ok_or(Unsupported)?;
        if let Some(part) = body.convex {
            self.collide_convex(input, part, contacts);
            return Ok(());
        }
        let is_soft = is_soft(body.shape);
        if is_soft {
            contacts.keep_parts_apart();
        }
        // The parts under the middle of a rigid body share one plane, on which it lies still.
        let shared = (!is_soft).then(|| input.focus(&body.own_box()));
        let radius = || body.bounds.size().length() / 2.0;
        let reading =
            self.neighbourhood.follow(input, &body.bounds, radius, self.burial.is_buried());
        let prediction = input.prediction;
        let need = self.need();
        let mut touches = Vec::new();
        let mut parts = Vec::new();
        for (index, Neighbour { block, .. }) in self.neighbourhood.neighbours.iter().enumerate() {
            body.visit_parts(&block.bounding_box().grown(prediction), |id, part| {
                let part =
                    Part { focus: shared.filter(|&focus| part.is_near(focus)), ..part.clone() };
                let separation = part.separation(block, prediction, need);
                if separation.gap <= prediction {
                    touches.push(Touch::new(parts.len(), index, separation));
                    parts.push((id, part));
                }
            });
        }
        let mut on_smooth = FieldTouches::new();
        if let Some(smooth) = &self.neighbourhood.smooth {
            smooth.touch_any(input, &mut on_smooth);
        }
        self.resolve(
            input,
            reading,
            &mut touches,
            &mut on_smooth,
            |index| (parts[index].0, &parts[index].1),
            contacts,
        );
        Ok(())
    }

    #[inline(always)]
    fn need(&self) -> Need {
        let mut neighbours = self.neighbourhood.neighbours.iter();
        if neighbours.any(|near| near.block.is_irregular()) {
            Need::ContactOnSlopes
        } else {
            Need::Contact
        }
    }

    /// Turns touches into contacts. `part_of` gives a touch's part, with Parry's id for it.
    #[inline(always)]
    fn resolve<'a, C: Core + 'a>(
        &mut self,
        input: &ContactInput,
        reading: Reading,
        touches: &mut [Touch],
        on_smooth: &mut FieldTouches,
        part_of: impl Fn(usize) -> (u32, &'a Part<C>),
        contacts: &mut impl Contacts,
    ) {
        let may_be_sharp =
            |touch: &Touch| matches!(part_of(touch.part).1.core.form(), Form::Other(_));
        if touches.len() > 1 && touches.iter().any(may_be_sharp) {
            let neighbours = &self.neighbourhood.neighbours;
            let shapes_of =
                |touch: &Touch| (part_of(touch.part).1, &neighbours[touch.neighbour].block);
            push_out_of_seams(touches, || input.body().bounds.center(), shapes_of);
        }
        sort_by_depth(touches, |touch| {
            self.neighbourhood.neighbours[touch.neighbour].block.is_irregular()
        });
        let in_blocks = touches.first().map_or(0.0, |deepest| -deepest.separation.gap);
        let evidence = Evidence {
            overlap: on_smooth
                .iter()
                .fold(in_blocks, |deepest, (_, touch)| deepest.max(-touch.gap)),
            reading,
            is_below_cells: self.neighbourhood.is_below_cells,
        };
        if self.burial.update(input, evidence, contacts) {
            return;
        }
        let Neighbourhood { share, ref own_cells, ref mut neighbours, ref mut smooth, .. } =
            self.neighbourhood;
        if share == Share::Nothing {
            // They were read only to tell if the body is buried.
            *smooth = None;
            return neighbours.clear();
        }
        let owns = |cells, point, normal| {
            share == Share::All || owns_contact(input, own_cells.as_ref(), cells, point, normal)
        };
        add_touches(on_smooth, |point, normal| owns(None, point, normal), contacts);
        let smooth = smooth.as_deref().filter(|_| !on_smooth.is_empty());
        for index in 0..touches.len() {
            let (deeper, [touch, ..]) = touches.split_at_mut(index) else { break };
            let Neighbour { block, cells, .. } = &neighbours[touch.neighbour];
            let is_own = |point, normal| {
                owns(Some(cells), point, normal)
                    && !smooth.is_some_and(|smooth| smooth.hides(input, block, point))
            };
            let part = part_of(touch.part);
            add_points(input.prediction, touch, deeper, part, block, is_own, contacts);
        }
    }
}
