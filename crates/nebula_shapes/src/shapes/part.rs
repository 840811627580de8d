//! One convex shape, placed in the world: a core, and a rounding around it.

use super::any_core::AnyCore;
use super::convert::{wide, wide_real};
use super::parry::shape::{Ball, Capsule, Cuboid};
use super::placement::Placement;

use nebula_voxel::convex::{Convex, OrientedBox, Solid, closest_on_segment};
use nebula_voxel::{DVec3, WorldBox};

/// The most corners of one face that are used.
pub(super) const MAX_CORNERS: usize = 16;

pub(super) use nebula_voxel::convex::Outline;

/// The cores that have closed forms, and all the others.
pub(super) enum Form<'a> {
    Point(DVec3),
    Segment(&'a [DVec3; 2]),
    Box(&'a OrientedBox),
    Other(&'a AnyCore<'a>),
}

/// What is left of a shape when its rounding is taken off.
///
/// Code matches on the form. For the three common cores that is a constant, so each gets a contact
/// path of its own from the one source.
pub(super) trait Core {
    fn form(&self) -> Form<'_>;
}

impl Core for DVec3 {
    #[inline(always)]
    fn form(&self) -> Form<'_> {
        Form::Point(*self)
    }
}

impl Core for [DVec3; 2] {
    #[inline(always)]
    fn form(&self) -> Form<'_> {
        Form::Segment(self)
    }
}

impl Core for OrientedBox {
    #[inline(always)]
    fn form(&self) -> Form<'_> {
        Form::Box(self)
    }
}

#[derive(Clone)]
pub(super) struct Part<C> {
    pub core: C,
    /// How far the surface lies outside the core.
    pub radius: f64,
    pub bounds: WorldBox,
    /// Where curved ground should be truest for it if it is small, in place of its middle.
    pub focus: Option<DVec3>,
}

impl Part<DVec3> {
    #[inline(always)]
    pub fn ball(ball: &Ball, placement: &Placement) -> Self {
        let (core, radius) = (placement.translation, wide_real(ball.radius));
        Self { core, radius, bounds: WorldBox::around(core, DVec3::splat(radius)), focus: None }
    }
}

impl Part<[DVec3; 2]> {
    #[inline(always)]
    pub fn capsule(capsule: &Capsule, placement: &Placement) -> Self {
        let (a, b) =
            (placement.point(wide(capsule.segment.a)), placement.point(wide(capsule.segment.b)));
        let radius = wide_real(capsule.radius);
        Self {
            core: [a, b],
            radius,
            bounds: WorldBox { min: a.min(b), max: a.max(b) }.grown(radius),
            focus: None,
        }
    }
}

impl Part<OrientedBox> {
    #[inline(always)]
    pub fn cuboid(cuboid: &Cuboid, placement: &Placement) -> Self {
        let core =
            OrientedBox::new(placement.translation, &placement.rotation, wide(cuboid.half_extents));
        Self { radius: 0.0, bounds: core.bounds(), core, focus: None }
    }
}

impl<C: Core> Part<C> {
    /// The farthest that a point of the core is from `pivot`, or a little more.
    pub fn reach_from(&self, pivot: DVec3) -> f64 {
        match self.core.form() {
            Form::Point(center) => center.distance(pivot),
            Form::Segment([a, b]) => a.distance(pivot).max(b.distance(pivot)),
            Form::Box(core) => self.bounds.center().distance(pivot) + core.half_extents().length(),
            Form::Other(_) => self.bounds.reach_from(pivot),
        }
    }

    /// A point of its surface with the least value of `direction · p`.
    #[inline(always)]
    pub fn lowest_point(&self, direction: DVec3) -> DVec3 {
        self.lowest_core_point(direction) - direction * self.radius
    }

    /// The same for its core.
    #[inline(always)]
    pub fn lowest_core_point(&self, direction: DVec3) -> DVec3 {
        match self.core.form() {
            Form::Point(center) => center,
            Form::Segment(ends) => ends[usize::from((ends[1] - ends[0]).dot(direction) < 0.0)],
            Form::Box(core) => core.lowest_corner(direction),
            Form::Other(core) => core.lowest_point(direction),
        }
    }

    /// Lends the corners of the core's side that looks against `direction`. A curved side is
    /// outlined around `near`.
    #[inline(always)]
    pub fn with_lowest_side<T>(
        &self,
        direction: DVec3,
        near: Option<DVec3>,
        read: impl FnOnce(&[DVec3]) -> T,
    ) -> T {
        let (point, face, outline);
        read(match self.core.form() {
            Form::Point(center) => {
                point = [center];
                &point
            }
            Form::Segment(ends) => ends,
            Form::Box(core) => {
                face = core.lowest_face(direction);
                &face
            }
            Form::Other(core) => {
                outline = core.lowest_side(direction, near);
                &outline
            }
        })
    }
}

impl<C: Core> Convex for Part<C> {
    #[inline(always)]
    fn bounds(&self) -> WorldBox {
        self.bounds
    }

    #[inline(always)]
    fn lowest(&self, direction: DVec3) -> f64 {
        match self.core.form() {
            Form::Box(core) => core.lowest(direction),
            _ => self.lowest_core_point(direction).dot(direction) - self.radius,
        }
    }
}

impl<C: Core> Solid for Part<C> {
    #[inline(always)]
    fn radius(&self) -> f64 {
        if matches!(self.core.form(), Form::Box(_)) { 0.0 } else { self.radius }
    }

    #[inline(always)]
    fn reach(&self) -> f64 {
        match self.core.form() {
            Form::Point(_) => self.radius,
            Form::Box(core) => core.reach(),
            _ => self.reach_from(self.bounds.center()) + self.radius,
        }
    }

    #[inline(always)]
    fn has_faces(&self) -> bool {
        matches!(self.core.form(), Form::Box(_) | Form::Other(_))
    }

    #[inline(always)]
    fn closest_core_point(&self, point: DVec3) -> DVec3 {
        match self.core.form() {
            Form::Point(center) => center,
            Form::Segment(&[a, b]) => closest_on_segment(point, a, b),
            Form::Box(core) => core.closest_point(point),
            Form::Other(core) => core.closest_point(point, self.bounds.center()),
        }
    }

    #[inline(always)]
    fn lowest_side(&self, direction: DVec3, side: &mut Outline) {
        let near =
            matches!(self.core.form(), Form::Other(_)).then(|| self.lowest_core_point(direction));
        self.with_lowest_side(direction, near, |corners| side.extend(corners.iter().copied()));
    }
}
