//! One convex shape, placed in the world.

use super::convert::{narrow, wide, wide_real};
use super::parry::shape::{
    ConvexPolyhedron, Cuboid, PolygonalFeature, Shape, SupportMap, Triangle, TypedShape,
};
use super::placement::Placement;
use arrayvec::ArrayVec;
use nebula_voxel::convex::{Convex, OrientedBox};
use nebula_voxel::{DVec3, WorldBox};
use std::sync::Arc;

/// The most corners of one face that are used. Longer outlines are thinned evenly.
const MAX_CORNERS: usize = 16;

/// A point, a segment or a polygon, with room for four cuts.
pub(super) type Feature = ArrayVec<DVec3, { MAX_CORNERS + 4 }>;

/// A convex shape. Meshes and voxels make theirs on demand, so those cannot be borrowed.
#[derive(Clone)]
pub(super) enum Held<'a> {
    Borrowed(&'a dyn Shape),
    Cuboid(Cuboid),
    Triangle(Triangle),
    Owned(Arc<dyn Shape>),
}

impl Held<'_> {
    #[inline]
    pub fn get(&self) -> &dyn Shape {
        match self {
            Self::Borrowed(shape) => *shape,
            Self::Cuboid(cuboid) => cuboid,
            Self::Triangle(triangle) => triangle,
            Self::Owned(shape) => &**shape,
        }
    }
}

/// What is left of a shape when its rounding is taken off.
#[derive(Clone, Copy)]
pub(super) enum Core {
    Point(DVec3),
    Segment(DVec3, DVec3),
    Box(OrientedBox),
    /// Known through its support map alone.
    Other,
}

#[derive(Clone)]
pub(super) struct Part<'a> {
    pub shape: Held<'a>,
    pub placement: Placement,
    pub core: Core,
    /// How far the surface lies outside the core.
    pub radius: f64,
    bounds: WorldBox,
}

impl<'a> Part<'a> {
    /// `None` if the shape is not convex.
    #[inline]
    pub fn new(shape: Held<'a>, placement: Placement) -> Option<Self> {
        let center = placement.translation;
        let (core, radius, bounds) = match shape.get().as_typed_shape() {
            TypedShape::Ball(ball) => {
                (Core::Point(center), ball.radius, WorldBox { min: center, max: center })
            }
            TypedShape::Capsule(capsule) => {
                let [a, b] =
                    [capsule.segment.a, capsule.segment.b].map(|end| placement.point(wide(end)));
                (Core::Segment(a, b), capsule.radius, WorldBox { min: a.min(b), max: a.max(b) })
            }
            TypedShape::Cuboid(cuboid) => {
                let core = OrientedBox::new(center, &placement.rotation, wide(cuboid.half_extents));
                (Core::Box(core), 0.0, core.bounds())
            }
            _ => {
                let (core, radius) = support_map(shape.get())?;
                let ends = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
                let bounds = WorldBox::enclosing(ends.map(|end| support(core, &placement, end)));
                (Core::Other, radius, bounds)
            }
        };
        let radius = wide_real(radius);
        Some(Self { shape, placement, core, radius, bounds: bounds.grown(radius) })
    }

    /// The same shape after a further move.
    pub fn moved(&self, motion: &Placement) -> Self {
        Self::new(self.shape.clone(), motion.after(&self.placement)).expect("it is still convex")
    }

    /// The farthest that a point of the core is from `pivot`, or a little more.
    pub fn reach_from(&self, pivot: DVec3) -> f64 {
        match &self.core {
            Core::Point(center) => center.distance(pivot),
            Core::Segment(a, b) => a.distance(pivot).max(b.distance(pivot)),
            Core::Box(core) => {
                self.placement.translation.distance(pivot) + core.half_extents().length()
            }
            Core::Other => (self.bounds.max - pivot).max(pivot - self.bounds.min).length(),
        }
    }

    /// A point of its surface with the least value of `direction · p`.
    #[inline]
    pub fn lowest_point(&self, direction: DVec3) -> DVec3 {
        self.lowest_core_point(direction) - direction * self.radius
    }

    /// The same for its core.
    #[inline]
    pub fn lowest_core_point(&self, direction: DVec3) -> DVec3 {
        match &self.core {
            Core::Point(center) => *center,
            Core::Segment(a, b) => *if (a - b).dot(direction) < 0.0 { a } else { b },
            Core::Box(core) => core.lowest_corner(direction),
            Core::Other => support(self.support_map(), &self.placement, -direction),
        }
    }

    /// The core in its own space.
    fn support_map(&self) -> &dyn SupportMap {
        support_map(self.shape.get()).expect("a part is convex").0
    }

    /// Writes the side of the core that looks against `direction`. A curved side is outlined
    /// around `near`.
    #[inline]
    pub fn lowest_feature(&self, direction: DVec3, near: Option<DVec3>, out: &mut Feature) {
        match &self.core {
            Core::Point(center) => out.push(*center),
            Core::Segment(a, b) => out.extend([*a, *b]),
            Core::Box(core) => out.extend(core.lowest_face(direction)),
            Core::Other => self.other_feature(direction, near, out),
        }
    }

    fn other_feature(&self, direction: DVec3, near: Option<DVec3>, out: &mut Feature) {
        let shape = self.shape.get();
        let toward = narrow(self.placement.local_vector(-direction));
        let place = |vertex| self.placement.point(wide(vertex));
        let rounded = || shape.as_round_convex_polyhedron().map(|round| &round.inner_shape);
        if let Some(hull) = shape.as_convex_polyhedron().or_else(rounded) {
            out.extend(hull_face(hull, wide(toward)).map(|index| place(hull.points()[index])));
        } else if let Some((core, _)) = shape.as_polygonal_feature_map() {
            let near = near.unwrap_or_else(|| self.lowest_point(direction));
            let mut feature = PolygonalFeature::default();
            core.local_support_feature_toward(
                toward,
                narrow(self.placement.local_point(near)),
                &mut feature,
            );
            out.extend(feature.vertices[..feature.num_vertices].iter().copied().map(place));
        } else {
            out.push(self.lowest_point(direction));
        }
    }
}

/// The corners of the face that looks most along `toward`. Parry's own feature is the first four
/// corners, on which a hull with a wide face would rock.
fn hull_face(hull: &ConvexPolyhedron, toward: DVec3) -> impl Iterator<Item = usize> {
    let alignment = |normal| wide(normal).dot(toward);
    let face =
        hull.faces().iter().max_by(|a, b| alignment(a.normal).total_cmp(&alignment(b.normal)));
    let corners = face.map_or(&[][..], |face| {
        &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..]
            [..face.num_vertices_or_edges as usize]
    });
    let count = corners.len().min(MAX_CORNERS);
    (0..count).map(move |i| corners[i * corners.len() / count] as usize)
}

/// A shape's core and rounding radius.
fn support_map(shape: &dyn Shape) -> Option<(&dyn SupportMap, super::parry::math::Real)> {
    match shape.as_polygonal_feature_map() {
        Some((core, radius)) => Some((core, radius)),
        None => shape.as_support_map().map(|whole| (whole, 0.0)),
    }
}

fn support(core: &dyn SupportMap, placement: &Placement, direction: DVec3) -> DVec3 {
    placement.point(wide(core.local_support_point(narrow(placement.local_vector(direction)))))
}

impl Convex for Part<'_> {
    #[inline]
    fn bounds(&self) -> WorldBox {
        self.bounds
    }

    #[inline]
    fn lowest(&self, direction: DVec3) -> f64 {
        match &self.core {
            Core::Point(center) => center.dot(direction) - self.radius,
            Core::Box(core) => core.lowest(direction),
            _ => self.lowest_point(direction).dot(direction),
        }
    }
}
