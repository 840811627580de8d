//! The colliders that need ground around them.

use super::context::UpdateContext;
use super::rapier::data::{Coarena, HasModifiedFlag};
use super::rapier::prelude::*;
use super::shapes::convert::wide_real;
use nebula_voxel::{DVec3, WorldBox};

/// A kinematic shape that is wider than this many metres, and as many voxels, is no character.
const WIDEST_CHARACTER: f64 = 16.0;

/// Keeps track of which colliders are followed, so that those that go are noticed.
#[derive(Debug, Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Followed {
    /// By collider index: the collider that has it, and in which round that was last seen.
    seen: Vec<Option<(ColliderHandle, u64)>>,
    count: usize,
    round: u64,
    /// The colliders without a body that have been seen, and whether each has moved since.
    parentless: Coarena<bool>,
    /// Those that are followed and may have moved, this round.
    pub awake: Vec<ColliderHandle>,
    /// The indices of those that are no longer followed, this round.
    pub gone: Vec<usize>,
}

pub(super) fn index_of(handle: ColliderHandle) -> usize {
    handle.into_raw_parts().0 as usize
}

impl Followed {
    /// Looks over the world, for all that moves or for characters alone.
    #[inline]
    pub fn scan(&mut self, context: &UpdateContext, only_characters: bool) {
        let sets = &*context.sets;
        self.round += 1;
        self.gone.clear();
        self.awake.clear();
        let mut present = 0;
        let mut attached = 0;
        for (_, body) in sets.bodies.iter() {
            attached += body.colliders().len();
            let is_wanted = if only_characters { body.is_kinematic() } else { !body.is_fixed() };
            if !is_wanted || !body.is_enabled() {
                continue;
            }
            for &handle in body.colliders() {
                if !only_characters || may_be_character(context, &sets.colliders[handle]) {
                    self.note(handle, !body.is_sleeping() || body.has_modified_flag());
                    present += 1;
                }
            }
        }
        if sets.colliders.len() > attached + context.handles.len() {
            present += self.scan_parentless(context);
        }
        if present < self.count {
            self.forget_unseen();
            self.count = present;
        }
    }

    /// A character may have no body, and is then told from a prop by being a capsule or having moved.
    /// Returns how many there are.
    fn scan_parentless(&mut self, context: &UpdateContext) -> usize {
        let mut count = 0;
        let colliders = context.sets.colliders.iter();
        for (handle, collider) in colliders.filter(|(_, collider)| collider.parent().is_none()) {
            let had_moved = self.parentless.get(handle.0);
            let has_moved = had_moved.is_some_and(|&moved| moved || collider.has_modified_flag());
            self.parentless.insert(handle.0, has_moved);
            let is_likely = has_moved || collider.shape().shape_type() == ShapeType::Capsule;
            if is_likely && collider.shape().is_convex() && may_be_character(context, collider) {
                self.note(handle, true);
                count += 1;
            }
        }
        count
    }

    fn forget_unseen(&mut self) {
        for (index, slot) in self.seen.iter_mut().enumerate() {
            if slot.take_if(|(_, round)| *round != self.round).is_some() {
                self.gone.push(index);
            }
        }
    }

    fn note(&mut self, handle: ColliderHandle, may_have_moved: bool) {
        if self.seen.len() <= index_of(handle) {
            self.seen.resize(index_of(handle) + 1, None);
        }
        let before = self.seen[index_of(handle)].replace((handle, self.round));
        self.count += usize::from(before.is_none());
        if may_have_moved || before.is_none_or(|(old, _)| old != handle) {
            self.awake.push(handle);
        }
    }
}

fn may_be_character(context: &UpdateContext, collider: &Collider) -> bool {
    let max_width = WIDEST_CHARACTER * context.shape.terrain().grid().voxel_size().max(1.0);
    let width = || wide_real(collider.shape().compute_local_aabb().extents().max_element());
    !collider.is_sensor() && collider.is_enabled() && width() <= max_width
}

/// A box around a collider now, and its velocity, in the terrain's world.
pub(super) fn bounds_and_velocity(
    UpdateContext { sets, frame, .. }: &UpdateContext,
    handle: ColliderHandle,
) -> (WorldBox, DVec3) {
    let collider = &sets.colliders[handle];
    let Some((body, offset)) =
        collider.parent().map(|body| &sets.bodies[body]).zip(collider.position_wrt_parent())
    else {
        return (frame.world_box(collider.shape(), collider.position()), DVec3::ZERO);
    };
    // The collider's own pose lags behind a body that the user has moved.
    let pose =
        if body.has_modified_flag() { body.position() * offset } else { *collider.position() };
    let mut bounds = frame.world_box(collider.shape(), &pose);
    if body.body_type() == RigidBodyType::KinematicPositionBased {
        bounds = bounds.union(&frame.world_box(collider.shape(), &(body.next_position() * offset)));
    }
    (bounds, frame.world_vector(body.linvel()))
}
