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
use super::manifolds::ContactSet;
use super::neighbourhood::{Neighbour, Neighbourhood};
use super::part::{Core, Part};
use super::separation::Need;
use super::terrain_shape::TerrainShape;
use super::tolerance::{FLUSH, LEAST_BURIAL};
use nebula_voxel::DVec3;
use nebula_voxel::convex::{Block, Convex, Plane, Separation};
use smallvec::SmallVec;

/// A part of the body within the prediction distance of a block.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// An index into the parts that touch.
    pub part: usize,
    /// An index into the neighbours.
    pub neighbour: usize,
    pub separation: Separation,
}

/// The plane of a touch that kept its own normal.
struct Lead {
    normal: DVec3,
    gap: f64,
    /// The part, if all of its side lies over the block, so that nothing behind can add a point.
    carries: Option<usize>,
}

/// What one pair of body and terrain keeps between steps.
#[derive(Clone)]
pub(super) struct Pair<B> {
    neighbourhood: Neighbourhood<B>,
    burial: Option<Box<Burial>>,
}

impl<B: Block> Pair<B> {
    pub fn new(shape: &TerrainShape) -> Self {
        Self { neighbourhood: Neighbourhood::new(shape.new_account()), burial: None }
    }

    /// Adds to `contacts` the points of the body within `prediction` of the terrain.
    #[inline]
    pub fn collide(
        &mut self,
        shape: &TerrainShape,
        body: &Body,
        prediction: f64,
        contacts: &mut ContactSet,
    ) {
        let is_new = self.neighbourhood.follow(shape.terrain(), body, prediction);
        let mut touches = SmallVec::<[Touch; 8]>::new();
        let mut parts = Vec::new();
        for (index, neighbour) in self.neighbourhood.neighbours.iter_mut().enumerate() {
            let mut touch =
                |part, separation| touches.push(Touch { part, neighbour: index, separation });
            if let Some(part) = &body.convex {
                neighbour.touch(part, prediction).into_iter().for_each(|found| touch(0, found));
                continue;
            }
            body.visit_parts(&neighbour.block.bounding_box().grown(prediction), |id, part| {
                let separation = part.separation(&neighbour.block, prediction, Need::Contact);
                if separation.gap <= prediction {
                    touch(parts.len(), separation);
                    parts.push((id, part.clone()));
                }
            });
        }
        if touches.len() > 1 {
            touches.sort_by(|a, b| a.separation.gap.total_cmp(&b.separation.gap));
        }
        let part_of = |touch: &Touch| match &body.convex {
            Some(part) => (0, part),
            None => (parts[touch.part].0, &parts[touch.part].1),
        };
        let neighbours = &self.neighbourhood.neighbours[..];
        if touches.first().is_some_and(|deepest| deepest.separation.gap < -LEAST_BURIAL) {
            let is_engulfed = |touch: &Touch| {
                let center = part_of(touch).1.bounds().center();
                neighbours[touch.neighbour].block.closest_point(center) == center
            };
            if is_buried(body, self.burial.is_some(), &touches, is_engulfed) {
                self.burial.take_if(|burial| is_new || !burial.follows(body));
                let burial = self
                    .burial
                    .get_or_insert_with(|| Burial::new(&shape.terrain().snapshot(), body).into());
                if shape.is_primary() {
                    burial.contacts(body, contacts);
                }
                return;
            }
        }
        self.burial = None;
        let mut gather = Gather { shape, prediction, leads: SmallVec::new(), contacts };
        for touch in &touches {
            let (id, part) = part_of(touch);
            gather.add(touch, id, part, &neighbours[touch.neighbour]);
        }
    }
}

impl<B: Block> Neighbour<B> {
    #[inline]
    fn touch(&mut self, part: &Part, prediction: f64) -> Option<Separation> {
        if part.lowest(self.fence.normal) - self.fence.offset > prediction {
            return None;
        }
        let separation = part.separation(&self.block, prediction, Need::Contact);
        self.fence =
            Plane { normal: separation.normal, offset: self.block.span(separation.normal).1 };
        (separation.gap <= prediction).then_some(separation)
    }
}

/// Turns touches, deepest first, into contact points.
struct Gather<'a> {
    shape: &'a TerrainShape,
    prediction: f64,
    leads: SmallVec<[Lead; 8]>,
    contacts: &'a mut ContactSet,
}

impl Gather<'_> {
    #[inline]
    fn add(&mut self, touch: &Touch, id: u32, part: &Part, neighbour: &Neighbour<impl Block>) {
        let (block, mut separation) = (&neighbour.block, touch.separation);
        let gap_along = |normal| part.lowest(normal) - block.span(normal).1;
        let lead = self.leads.iter().find(|lead| gap_along(lead.normal) >= lead.gap - FLUSH);
        if let Some(lead) = lead {
            if lead.carries == Some(touch.part) {
                return;
            }
            if lead.normal.dot(separation.normal) < 0.9999 {
                separation =
                    Separation { normal: lead.normal, face: None, witness: None, ..separation };
            }
        }
        let (leads_itself, normal) = (lead.is_none(), separation.normal);
        let mut least = f64::INFINITY;
        let mut emit = |point: DVec3, gap: f64| {
            if gap <= self.prediction
                && self.shape.feels(&neighbour.cells, point - normal * gap, normal)
            {
                self.contacts.add(id, normal, point, gap);
            }
        };
        // A ball has its witness and nothing more.
        let is_whole = matches!(part.core, Core::Point(_))
            || clip(part, block, &separation, |point, gap| {
                least = least.min(gap);
                emit(point, gap);
            });
        // Cutting loses the nearest point of a curved side, and one that lies just on the cut.
        if let Some(witness) = separation.witness.filter(|_| separation.gap < least - FLUSH) {
            emit(witness, separation.gap);
        }
        if leads_itself {
            self.leads.push(Lead {
                normal,
                gap: separation.gap,
                carries: is_whole.then_some(touch.part),
            });
        }
    }
}
