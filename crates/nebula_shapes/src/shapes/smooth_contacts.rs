//! The contacts of a body with smooth ground.

use super::contact_input::ContactInput;
use super::manifolds::Contacts;
use super::part::{Core, Part};
use super::tolerance::{FLUSH, SLOP};
use nebula_voxel::convex::{Block, Convex};
use nebula_voxel::smooth::{Adjustment, FieldPatch, FieldTouch, visit_touches};
use nebula_voxel::{DVec3, Snapshot, WorldBox};
use smallvec::SmallVec;

/// The cosine of 5°. Rapier gives contacts whose normals are nearer than that one normal.
const SAME_NORMAL: f64 = 0.996;

/// A box stands on its corners if the ground bulges between them by less than this, in metres. On so flat a summit it
/// would rock faster than a step can follow.
const FLAT: f64 = 1.5 * FLUSH;

/// A body's touches, each with the id of its part.
pub(super) type FieldTouches = SmallVec<[(u32, FieldTouch); 8]>;

/// The field around one body, kept from step to step.
#[derive(Clone, Default)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct SmoothGround {
    patch: FieldPatch,
    /// Whether the patch holds all that the body can reach. A wider body reads the field afresh on each step.
    is_whole: bool,
}

impl SmoothGround {
    /// Reads the field within a body's fat bounds, and returns whether there may be blocks there.
    pub fn read(&mut self, terrain: &Snapshot, fat: &impl Convex) -> bool {
        self.is_whole = fat.bounds().size().max_element()
            <= FieldPatch::MAX_WIDTH * terrain.grid().voxel_size();
        if self.is_whole {
            self.patch.load(terrain, fat);
        }
        !self.is_whole || self.patch.has_blocks()
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.patch.memory_bytes()
    }

    #[inline(always)]
    pub fn touch_convex(
        &self,
        input: &ContactInput,
        part: &Part<impl Core>,
        touches: &mut FieldTouches,
    ) {
        if self.is_whole {
            self.patch.touches(part, &part.bounds, input.prediction, FLAT, |touch| {
                touches.push((0, touch))
            });
        } else {
            self.touch_any(input, touches);
        }
    }

    #[inline(never)]
    pub fn touch_any(&self, input: &ContactInput, touches: &mut FieldTouches) {
        let body = input.body();
        if !self.is_whole {
            let (terrain, patch) = (input.terrain.terrain().view(), &mut FieldPatch::default());
            if terrain.grid().can_test(&body.bounds) {
                visit_touches(
                    &terrain,
                    patch,
                    &body,
                    Adjustment::default(),
                    input.prediction,
                    |id, touch| touches.push((id, touch)),
                );
            }
        } else if self.patch.has_ground() {
            body.visit_parts(&body.bounds, |id, part| {
                self.patch.touches(part, &part.bounds, input.prediction, FLAT, |touch| {
                    touches.push((id, touch))
                });
            });
        }
    }

    /// Whether a block stands no higher than the smooth ground at a point of its surface. The ground then holds
    /// the body there, and the block's edge could only trip it.
    #[inline(never)]
    pub fn hides(&self, input: &ContactInput, block: &impl Block, point: DVec3) -> bool {
        const LOOK_UP: f64 = 4.0 * SLOP;
        let mut own = FieldPatch::default();
        if !self.is_whole {
            own.load(
                &input.terrain.terrain().view(),
                &WorldBox::around(point, DVec3::splat(LOOK_UP)),
            );
        }
        let patch = if self.is_whole { &self.patch } else { &own };
        let crest =
            patch.probe(point).map(|ground| block.closest_point(point + ground.normal * LOOK_UP));
        crest.and_then(|crest| patch.probe(crest)).is_some_and(|ground| ground.gap < 1.5 * FLUSH)
    }
}

/// Adds the touches for which `is_own` holds, given the point on the ground and the normal.
///
/// A manifold has one normal. Any one touch's would push a body in a hollow to the side, so it gets their mean.
#[inline(always)]
pub(super) fn add_touches(
    touches: &mut FieldTouches,
    is_own: impl Fn(DVec3, DVec3) -> bool,
    contacts: &mut impl Contacts,
) {
    let mut left = &mut touches[..];
    while let Some(&(_, first)) = left.first() {
        let (mut count, mut sum) = (0, DVec3::ZERO);
        for index in 0..left.len() {
            if index == 0 || left[index].1.normal.dot(first.normal) >= SAME_NORMAL {
                sum += left[index].1.normal;
                left.swap(count, index);
                count += 1;
            }
        }
        let normal = if count > 1 { sum.normalize() } else { sum };
        let (alike, rest) = left.split_at_mut(count);
        for &(id, FieldTouch { point, gap, .. }) in &*alike {
            if is_own(point - normal * gap, normal) {
                contacts.add(id, normal, point, gap);
            }
        }
        left = rest;
    }
}
