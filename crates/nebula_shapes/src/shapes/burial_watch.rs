//! Notices, from a pair's contacts, that its body is buried.

use super::buried::{Allowance, is_soft};
use super::cage::Cage;
use super::contact_input::ContactInput;
use super::manifolds::Contacts;
use super::neighbourhood::Reading;
use super::parry::shape::Shape;
use super::tolerance::FLUSH;
use nebula_voxel::DVec3;
use nebula_voxel::query::simple_push;

/// What a step's contacts show of a body.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    /// The deepest, in metres.
    pub overlap: f64,
    pub reading: Reading,
    /// Whether it is deep in a planet's core, where there are no blocks.
    pub is_below_cells: bool,
}

#[derive(Clone)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct BurialWatch {
    allowance: Allowance,
    sinking: Sinking,
    /// While the body is buried.
    cage: Option<Box<Cage>>,
}

impl BurialWatch {
    pub fn new(shape: &dyn Shape) -> Self {
        Self { allowance: Allowance::of(shape), sinking: Sinking::default(), cage: None }
    }

    /// Whether the body was buried at the last update.
    #[inline(always)]
    pub fn is_buried(&self) -> bool {
        self.cage.is_some()
    }

    /// If the body is buried, gives it the contacts of a cage and returns true.
    #[inline(always)]
    pub fn update(
        &mut self,
        input: &ContactInput,
        evidence: Evidence,
        contacts: &mut impl Contacts,
    ) -> bool {
        let is_deep = evidence.overlap > self.allowance.slop(false);
        self.sinking.note(if is_deep { evidence.overlap } else { 0.0 });
        let is_in_doubt = is_deep
            || evidence.reading == Reading::Arrived
            || evidence.is_below_cells
            || self.is_buried();
        is_in_doubt && self.hold_if_buried(input, evidence, contacts)
    }

    #[inline(never)]
    fn hold_if_buried(
        &mut self,
        input: &ContactInput,
        evidence: Evidence,
        contacts: &mut impl Contacts,
    ) -> bool {
        let ContactInput { terrain, shape, placement, .. } = *input;
        let is_held = self.cage.as_mut().is_some_and(|cage| cage.follow(placement));
        if !is_held || evidence.reading != Reading::Kept || is_soft(shape) {
            let mut push = terrain.way_out(shape, placement);
            if push.is_none() && self.is_beyond_contacts(input, evidence) {
                terrain.report_buried(&input.body());
                push = Some(DVec3::ZERO);
            }
            self.cage = push.map(|push| Box::new(Cage::new(placement, push)));
        }
        // The solver takes only contacts on a soft body's own triangles, so `update` moves that itself.
        if let Some(cage) = self.cage.as_ref().filter(|_| !is_soft(shape)) {
            cage.add_contacts(&input.body(), contacts);
        }
        self.is_buried()
    }

    /// Whether contacts would not free the body.
    fn is_beyond_contacts(&self, input: &ContactInput, evidence: Evidence) -> bool {
        // An area's pair is new whenever a body comes onto it, so it cannot tell an arrival.
        let is_new_here = evidence.reading == Reading::Arrived || self.is_buried();
        let is_placed = is_new_here && input.area.is_root() && !is_soft(input.shape);
        let slop = self.allowance.slop(is_placed);
        if evidence.overlap <= slop {
            return evidence.is_below_cells;
        }
        // In a corner, three overlaps add up.
        let reach = evidence.overlap * 3f64.sqrt();
        let reach = if is_placed { reach.min(self.allowance.reach()) } else { reach };
        let terrain = input.terrain.terrain().view();
        self.sinking.is_persistent() || simple_push(&terrain, &input.body(), reach, slop).is_none()
    }
}

/// Watches an overlap that is past a body's allowance. The solver can lose a thin body that spins fast,
/// since a push on it only turns it.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
struct Sinking {
    overlap: f64,
    /// Steps in a row in which it has grown.
    steps: u8,
    /// Steps in a row in which there has been any.
    age: u8,
}

impl Sinking {
    /// A hard landing is over in fewer steps.
    const STEADY: u8 = 5;

    /// Contacts that have not ended an overlap in this many steps never will.
    const STUCK: u8 = 60;

    #[inline]
    fn note(&mut self, overlap: f64) {
        let has_grown = overlap > self.overlap + FLUSH / 2.0;
        self.steps = if has_grown { self.steps.saturating_add(1) } else { 0 };
        self.age = if overlap > 0.0 { self.age.saturating_add(1) } else { 0 };
        self.overlap = overlap;
    }

    /// Whether contacts are failing to end it.
    fn is_persistent(&self) -> bool {
        self.steps >= Self::STEADY || self.age >= Self::STUCK
    }
}
