//! The cells and materials that Rapier's contacts and hits are on.

use super::WorldCollider;
use super::frame::Frame;
use super::rapier::prelude::*;
use nebula_voxel::{Cell, MaterialId, Snapshot};

/// A solid cell, and what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub struct GroundCell {
    pub cell: Cell,
    pub material: MaterialId,
}

impl GroundCell {
    pub(super) fn under(
        terrain: &Snapshot,
        frame: &Frame,
        point: Vector,
        normal: Vector,
    ) -> Option<Self> {
        let cell = terrain.cell_under(frame.world_point(point), frame.world_vector(normal))?;
        Some(Self { cell, material: terrain.get(cell) })
    }
}

/// A point where a collider meets the terrain, in Rapier's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TerrainContact {
    /// On the ground.
    pub point: Vector,
    /// Out of the ground.
    pub normal: Vector,
    /// Negative for an overlap.
    pub distance: Real,
    /// What the solver pushed with in the last step.
    pub impulse: Real,
    /// The cell that it is on.
    pub cell: Cell,
    /// What that cell holds.
    pub material: MaterialId,
}

pub(super) fn ground_at(
    ground: &(impl WorldCollider + ?Sized),
    colliders: &ColliderSet,
    point: Vector,
    normal: Vector,
) -> Option<GroundCell> {
    let frame = Frame::new(ground.origin(), ground.colliders(), colliders);
    let terrain = ground.terrain().snapshot();
    GroundCell::under(&terrain, &frame, point, normal)
}

pub(super) fn contacts(
    ground: &(impl WorldCollider + ?Sized),
    narrow_phase: &NarrowPhase,
    colliders: &ColliderSet,
    collider: ColliderHandle,
) -> Vec<TerrainContact> {
    let mut found = Vec::new();
    for pair in narrow_phase.contact_pairs_with(collider) {
        let is_second = pair.collider1 == collider;
        let other = if is_second { pair.collider2 } else { pair.collider1 };
        let Some(other) = colliders.get(other).filter(|_| ground.colliders().contains(&other))
        else {
            continue;
        };
        for manifold in pair.solver_manifolds() {
            let normal =
                other.rotation() * if is_second { manifold.local_n2 } else { manifold.local_n1 };
            let used = manifold
                .data
                .solver_contacts
                .iter()
                .map(|used| &manifold.points[used.contact_indices()[0] as usize]);
            found.extend(used.filter_map(|contact| {
                let point =
                    other.position() * if is_second { contact.local_p2 } else { contact.local_p1 };
                let GroundCell { cell, material } = ground_at(ground, colliders, point, normal)?;
                Some(TerrainContact {
                    point,
                    normal,
                    distance: contact.dist,
                    impulse: contact.data.impulse,
                    cell,
                    material,
                })
            }));
        }
    }
    found
}
