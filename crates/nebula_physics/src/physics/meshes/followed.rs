//! The colliders that need ground around them.

use super::Stage;
use super::rapier::data::{Coarena, HasModifiedFlag};
use super::rapier::prelude::*;
use super::shapes::convert::wide_real;
use nebula_voxel::{DVec3, WorldBox};

/// A kinematic shape that is wider than this many metres, and as many voxels, is no character.
const WIDEST_CHARACTER: f64 = 16.0;

/// Keeps track of which colliders are followed, so that those that go are noticed.
#[derive(Debug, Default)]
pub(in super::super) struct Followed {
    /// By collider index: who has that place, and in which round they were last seen.
    seen: Vec<Option<(ColliderHandle, u64)>>,
    count: usize,
    round: u64,
    /// The colliders without a body that have been seen, and whether each has moved since.
    loose: Coarena<bool>,
    /// Those that are followed and may have moved, this round.
    pub awake: Vec<ColliderHandle>,
    /// The indices of those that are no longer followed, this round.
    pub gone: Vec<usize>,
}

pub(in super::super) fn index_of(handle: ColliderHandle) -> usize {
    handle.into_raw_parts().0 as usize
}

impl Followed {
    /// Looks over the world. A character may have no body, and is then told from a prop by being a
    /// capsule or having moved.
    #[inline]
    pub fn survey(&mut self, stage: &Stage, only_characters: bool) {
        let (sets, cell) = (&*stage.sets, stage.shape.terrain().grid().voxel_size());
        let is_character = |collider: &Collider| {
            let width = || wide_real(collider.shape().compute_local_aabb().extents().max_element());
            !collider.is_sensor()
                && collider.is_enabled()
                && width() <= WIDEST_CHARACTER * cell.max(1.0)
        };
        self.round += 1;
        self.gone.clear();
        self.awake.clear();
        let (mut present, mut attached) = (0, 0);
        for (_, body) in sets.bodies.iter() {
            attached += body.colliders().len();
            if if only_characters { body.is_kinematic() } else { !body.is_fixed() }
                && body.is_enabled()
            {
                for &handle in body.colliders() {
                    if !only_characters || is_character(&sets.colliders[handle]) {
                        self.note(handle, !body.is_sleeping() || body.has_modified_flag());
                        present += 1;
                    }
                }
            }
        }
        if sets.colliders.len() > attached + stage.handles.len() {
            for (handle, collider) in
                sets.colliders.iter().filter(|(_, collider)| collider.parent().is_none())
            {
                let has_moved = self
                    .loose
                    .get(handle.0)
                    .is_some_and(|&moved| moved || collider.has_modified_flag());
                self.loose.insert(handle.0, has_moved);
                let is_likely = has_moved || collider.shape().shape_type() == ShapeType::Capsule;
                if is_likely && collider.shape().is_convex() && is_character(collider) {
                    self.note(handle, true);
                    present += 1;
                }
            }
        }
        if present < self.count {
            let (round, places) = (self.round, self.seen.iter_mut().enumerate());
            self.gone.extend(places.filter_map(|(index, place)| {
                place.take_if(|(_, seen)| *seen != round).map(|_| index)
            }));
            self.count = present;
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

/// A box around a collider now, and its velocity, in the terrain's world.
pub(in super::super) fn whereabouts(
    Stage { sets, frame, .. }: &Stage,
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
