//! Any Parry shape, placed in the world, as convex parts.

use super::any_core::{AnyPart, Held};
use super::convert::{narrow, narrow_box, wide, wide_box, wide_real};
use super::parry::bounding_volume::Aabb;
use super::parry::shape::{Cuboid, Shape, TypedShape};
use super::part::Part;
use super::placement::Placement;
use super::separation::Need;
use super::tolerance::FLUSH;
use nebula_voxel::convex::{Block, Convex, Intruder, OrientedBox, Overlap, Solid};
use nebula_voxel::{DVec3, WorldBox};

pub(super) struct Body<'a> {
    pub shape: &'a dyn Shape,
    pub placement: Placement,
    pub bounds: WorldBox,
    /// A box around it in its own space, if it is not convex.
    own_bounds: Option<WorldBox>,
    /// The whole shape, if it is convex.
    pub convex: Option<AnyPart<'a>>,
}

impl<'a> Body<'a> {
    /// `None` for a shape that has no convex parts, such as a half-space or another terrain.
    #[inline]
    pub fn new(shape: &'a dyn Shape, placement: Placement) -> Option<Self> {
        Self::within(shape, placement, None)
    }

    /// The same for a shape whose [`tight_bounds`] are known.
    #[inline]
    pub fn within(
        shape: &'a dyn Shape,
        placement: Placement,
        tight: Option<WorldBox>,
    ) -> Option<Self> {
        let convex = AnyPart::new(Held::Borrowed(shape), placement);
        let (bounds, own_bounds) = match &convex {
            Some(part) => (part.bounds(), None),
            None if has_parts(shape) => {
                let own = tight.unwrap_or_else(|| wide_box(&shape.compute_local_aabb()));
                (placement.bounds(&own), Some(own))
            }
            None => return None,
        };
        Some(Self { shape, placement, bounds, own_bounds, convex })
    }

    /// A box around it in its own space.
    pub fn own_bounds(&self) -> WorldBox {
        self.own_bounds.unwrap_or_else(|| wide_box(&self.shape.compute_local_aabb()))
    }

    /// That box, where the body is.
    pub fn own_box(&self) -> Part<OrientedBox> {
        let own = self.own_bounds();
        let placement =
            Placement { translation: self.placement.point(own.center()), ..self.placement };
        Part::cuboid(&Cuboid::new(narrow(own.size() / 2.0)), &placement)
    }

    /// The same body after a further move.
    pub fn moved(&self, motion: &Placement) -> Self {
        Self::within(self.shape, motion.after(&self.placement), self.own_bounds)
            .expect("it has the same parts")
    }

    /// Half its width where it is narrowest.
    pub fn thickness(&self) -> f64 {
        wide_real(self.shape.ccd_thickness())
    }

    /// Gives each part that may touch `within`, with Parry's id for it.
    #[inline]
    pub fn visit_parts(&self, within: &WorldBox, mut visit: impl FnMut(u32, &AnyPart<'a>)) {
        if let Some(part) = &self.convex {
            visit(0, part);
        } else if let Some(near) = within.intersection(&self.bounds) {
            let local = narrow_box(&self.placement.inverse().bounds(&near).grown(FLUSH));
            decompose(self.shape, &local, &mut |id, shape, inner| {
                let placement = inner.map_or(self.placement, |inner| self.placement.after(&inner));
                let part = AnyPart::new(shape, placement);
                if let Some(part) = part.filter(|part| part.bounds().intersection(within).is_some())
                {
                    visit(id, &part);
                }
            });
        }
    }
}

/// The true bounds of a `Voxels` shape in its own space. Parry's are padded to whole chunks. This reads every voxel.
pub(super) fn tight_bounds(shape: &dyn Shape) -> Option<WorldBox> {
    let voxels = shape.as_voxels()?;
    let mut filled = voxels.voxels().filter(|voxel| !voxel.state.is_empty()).peekable();
    filled.peek()?;
    let centers = WorldBox::enclosing(filled.map(|voxel| wide(voxel.center)));
    Some(WorldBox::around(centers.center(), (centers.size() + wide(voxels.voxel_size())) / 2.0))
}

fn has_parts(shape: &dyn Shape) -> bool {
    shape.as_composite_shape().is_some()
        || matches!(shape.as_typed_shape(), TypedShape::Voxels(_) | TypedShape::HeightField(_))
}

/// Gives the parts of `shape` that may touch a box in its own space, and where each is in it.
fn decompose<'a>(
    shape: &'a dyn Shape,
    within: &Aabb,
    emit: &mut dyn FnMut(u32, Held<'a>, Option<Placement>),
) {
    match shape.as_typed_shape() {
        TypedShape::Compound(compound) => {
            for id in compound.bvh().intersect_aabb(within) {
                let (pose, part) = &compound.shapes()[id as usize];
                emit(id, Held::Borrowed(&**part), Some(Placement::of(pose)));
            }
        }
        TypedShape::Voxels(voxels) => {
            let cell = Cuboid::new(voxels.voxel_size() / 2.0);
            let Some(within) = within.intersection(&voxels.local_aabb()) else { return };
            for voxel in voxels.voxels_intersecting_local_aabb(&within) {
                if !voxel.state.is_empty() {
                    let place = Placement::default().translated(wide(voxel.center));
                    emit(voxel.linear_id.flat_id() as u32, Held::Cuboid(cell), Some(place));
                }
            }
        }
        TypedShape::HeightField(field) => {
            field.map_elements_in_local_aabb(within, &mut |id, triangle| {
                emit(id, Held::Triangle(*triangle), None);
            });
        }
        _ => {
            let Some(composite) = shape.as_composite_shape() else { return };
            for id in composite.bvh().intersect_aabb(within) {
                composite.map_part_at(id, &mut |pose, part, _| {
                    let owned = || Held::Owned(part.clone_dyn().into());
                    let held = part.as_triangle().copied().map_or_else(owned, Held::Triangle);
                    emit(id, held, pose.map(Placement::of));
                });
            }
        }
    }
}

impl Intruder for Body<'_> {
    fn bounds(&self) -> WorldBox {
        self.bounds
    }

    fn gap_to(&self, bounds: &WorldBox, limit: f64) -> f64 {
        let apart = self.bounds.distance(bounds);
        let near = bounds.intersection(&self.bounds.grown(limit + FLUSH));
        let gap = match (&self.convex, near.filter(|_| apart <= limit)) {
            (_, None) => return apart,
            (Some(part), Some(near)) => part.separation(&near, limit, Need::Bound).gap,
            (None, Some(near)) => self.own_box().separation(&near, limit, Need::Bound).gap,
        };
        gap.max(apart)
    }

    fn visit_solids(&self, within: &WorldBox, visit: &mut dyn FnMut(u32, &dyn Solid)) {
        self.visit_parts(within, |id, part| visit(id, part));
    }

    fn overlap(&self, push: DVec3, blocks: &[impl Block], slop: f64) -> Option<Overlap> {
        let pushed;
        let moved = if push == DVec3::ZERO {
            self
        } else {
            pushed = Self::within(self.shape, self.placement.translated(push), self.own_bounds)?;
            &pushed
        };
        blocks.iter().find_map(|block| {
            let mut deepest: Option<Overlap> = None;
            moved.visit_parts(&block.bounding_box(), |_, part| {
                let slop = deepest.map_or(slop, |found| -found.least.gap);
                let least = part.separation(block, -slop, Need::Bound);
                if least.gap < -slop {
                    deepest = Some(Overlap::new(part, &*part.fit(block), least));
                }
            });
            deepest
        })
    }
}
