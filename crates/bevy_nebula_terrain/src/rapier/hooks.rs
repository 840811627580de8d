//! The hooks for the steps of an origin move.

use bevy::platform::collections::{HashMap, HashSet};
use bevy_rapier3d::prelude::*;
use nebula_terrain::rapier::pipeline::ModifiableContacts;
use nebula_terrain::rapier::prelude as raw;

/// The app's hooks, as Rapier takes them.
pub(super) struct UserHooks<H>(pub H);

impl<H: BevyPhysicsHooks> raw::PhysicsHooks for UserHooks<H> {
    fn filter_contact_pair(&self, raw: &raw::PairFilterContext) -> Option<SolverFlags> {
        self.0.filter_contact_pair(PairFilterContextView { raw })
    }

    fn filter_intersection_pair(&self, raw: &raw::PairFilterContext) -> bool {
        self.0.filter_intersection_pair(PairFilterContextView { raw })
    }

    fn modify_solver_contacts(&self, raw: &mut raw::ContactModificationContext) {
        self.0.modify_solver_contacts(ContactModificationContextView { raw });
    }
}

type Pair = (raw::ColliderHandle, raw::ColliderHandle);

/// Repeats what the app's hooks decided in the last step, for an app that has not named their type.
/// A pair that they have not seen yet has no contacts until the real step, which follows at once.
#[derive(Default)]
pub(super) struct LastDecisions {
    /// The pairs that passed the filter and were near enough for contacts.
    allowed: HashMap<Pair, SolverFlags>,
    touching: HashSet<Pair>,
}

impl LastDecisions {
    pub fn of(narrow_phase: &raw::NarrowPhase) -> Self {
        let mut decisions = Self::default();
        for pair in narrow_phase.contact_pairs() {
            let key = (pair.collider1, pair.collider2);
            if let Some(manifold) = pair.solver_manifolds().first() {
                decisions.allowed.insert(key, manifold.data.solver_flags);
            }
            if pair.has_any_active_contact() {
                // Two soft bodies have no manifold.
                decisions.allowed.entry(key).or_default();
                decisions.touching.insert(key);
            }
        }
        for (first, second, is_intersecting) in narrow_phase.intersection_pairs() {
            if is_intersecting {
                decisions.touching.insert((first, second));
            }
        }
        decisions
    }
}

impl raw::PhysicsHooks for LastDecisions {
    fn filter_contact_pair(&self, context: &raw::PairFilterContext) -> Option<SolverFlags> {
        self.allowed.get(&(context.collider1, context.collider2)).copied()
    }

    fn filter_intersection_pair(&self, context: &raw::PairFilterContext) -> bool {
        self.touching.contains(&(context.collider1, context.collider2))
    }

    fn modify_solver_contacts(&self, context: &mut raw::ContactModificationContext) {
        if self.touching.contains(&(context.collider1, context.collider2)) {
            return;
        }
        match &mut context.contacts {
            ModifiableContacts::Rigid(manifold) => manifold.solver_contacts.clear(),
            ModifiableContacts::Soft(contacts) => contacts.disable_all(),
        }
    }
}
