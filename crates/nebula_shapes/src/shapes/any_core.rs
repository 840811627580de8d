//! The core of any convex Parry shape.

use super::convert::{narrow, wide, wide_real};
use super::parry::shape::{
    ConvexPolyhedron, Cuboid, PolygonalFeature, Shape, ShapeType, SupportMap, Triangle, TypedShape,
};
use super::part::{Core, Form, MAX_CORNERS, Outline, Part};
use super::placement::Placement;
use crate::gjk::{self, Vertex};
use nebula_voxel::convex::OrientedBox;
use nebula_voxel::{DVec3, WorldBox};
use std::sync::Arc;

/// In metres. Within this, f32 rounds a point by a few micrometres.
const CLOSED_FORM_REACH: f64 = 64.0;

pub(super) type AnyPart<'a> = Part<AnyCore<'a>>;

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
    fn get(&self) -> &dyn Shape {
        match self {
            Self::Borrowed(shape) => *shape,
            Self::Cuboid(cuboid) => cuboid,
            Self::Triangle(triangle) => triangle,
            Self::Owned(shape) => &**shape,
        }
    }
}

#[derive(Clone)]
pub(super) struct AnyCore<'a> {
    shape: Held<'a>,
    placement: Placement,
    closed_form: ClosedForm,
}

#[derive(Clone)]
enum ClosedForm {
    Point(DVec3),
    Segment([DVec3; 2]),
    Box(OrientedBox),
    None,
}

impl Core for AnyCore<'_> {
    #[inline(always)]
    fn form(&self) -> Form<'_> {
        match &self.closed_form {
            ClosedForm::Point(core) => core.form(),
            ClosedForm::Segment(core) => core.form(),
            ClosedForm::Box(core) => core.form(),
            ClosedForm::None => Form::Other(self),
        }
    }
}

impl<'a> AnyPart<'a> {
    /// `None` if the shape is not convex.
    pub fn new(shape: Held<'a>, placement: Placement) -> Option<Self> {
        fn parts<C>(part: Part<C>, wrap: fn(C) -> ClosedForm) -> (ClosedForm, f64, WorldBox) {
            (wrap(part.core), part.radius, part.bounds)
        }
        let (closed_form, radius, bounds) = match shape.get().as_typed_shape() {
            TypedShape::Ball(ball) => parts(Part::ball(ball, &placement), ClosedForm::Point),
            TypedShape::Capsule(capsule) => {
                parts(Part::capsule(capsule, &placement), ClosedForm::Segment)
            }
            TypedShape::Cuboid(cuboid) => parts(Part::cuboid(cuboid, &placement), ClosedForm::Box),
            _ => {
                let (core, radius) = support_map(shape.get())?;
                let ends = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
                let bounds = WorldBox::enclosing(ends.map(|end| support(core, &placement, end)));
                (ClosedForm::None, radius, bounds.grown(radius))
            }
        };
        Some(Self { core: AnyCore { shape, placement, closed_form }, radius, bounds, focus: None })
    }

    /// The same shape after a further move.
    pub fn moved(&self, motion: &Placement) -> Self {
        Self::new(self.core.shape.clone(), motion.after(&self.core.placement))
            .expect("it is still convex")
    }

    /// Half its width where it is narrowest.
    pub fn thickness(&self) -> f64 {
        wide_real(self.core.shape.get().ccd_thickness())
    }
}

impl AnyCore<'_> {
    pub fn lowest_point(&self, direction: DVec3) -> DVec3 {
        support(
            support_map(self.shape.get()).expect("a part is convex").0,
            &self.placement,
            -direction,
        )
    }

    /// Its point that is nearest to `point`. `middle` is a point near its own middle.
    pub fn closest_point(&self, point: DVec3, middle: DVec3) -> DVec3 {
        let round: Option<&dyn Shape> = match self.shape.get().as_typed_shape() {
            TypedShape::Cylinder(cylinder) => Some(cylinder),
            TypedShape::Cone(cone) => Some(cone),
            TypedShape::RoundCylinder(rounded) => Some(&rounded.inner_shape),
            TypedShape::RoundCone(rounded) => Some(&rounded.inner_shape),
            _ => None,
        };
        let local = self.placement.local_point(point);
        // GJK is slow to close in on a curve. Parry has closed forms, but at its precision, which will not do from afar.
        if let Some(round) = round.filter(|_| local.length() < CLOSED_FORM_REACH) {
            let projection = round.project_local_point(narrow(local), true);
            return if projection.is_inside {
                point
            } else {
                self.placement.point(wide(projection.point))
            };
        }
        let lowest = |direction| {
            let own = self.lowest_point(direction);
            Vertex { point: own, offset: own - point }
        };
        gjk::closest(lowest, middle - point, 0.0).map_or(point, |vertex| vertex.point)
    }

    /// The nearest point of the shape's surface, rounding included, and whether `point` is inside.
    pub fn project(&self, point: DVec3) -> (DVec3, bool) {
        let local = narrow(self.placement.local_point(point));
        let projection = self.shape.get().project_local_point(local, false);
        (self.placement.point(wide(projection.point)), projection.is_inside)
    }

    fn hull(&self) -> Option<&ConvexPolyhedron> {
        let shape = self.shape.get();
        let rounded = || shape.as_round_convex_polyhedron().map(|round| &round.inner_shape);
        shape.as_convex_polyhedron().or_else(rounded)
    }

    /// All its corners, if it is a hull.
    pub fn hull_corners(&self) -> impl Iterator<Item = DVec3> {
        let corners = self.hull().map_or(&[][..], ConvexPolyhedron::points);
        corners.iter().map(|&corner| self.placement.point(wide(corner)))
    }

    pub fn lowest_side(&self, direction: DVec3, near: Option<DVec3>) -> Outline {
        let (shape, toward) = (self.shape.get(), self.placement.local_vector(-direction));
        let place = |vertex| self.placement.point(wide(vertex));
        if let Some(hull) = self.hull() {
            hull_face(hull, toward).map(|index| place(hull.points()[index])).collect()
        } else if let Some((core, _)) = shape.as_polygonal_feature_map() {
            let mut feature = PolygonalFeature::default();
            core.local_support_feature(narrow(toward), &mut feature);
            match feature.vertices[..feature.num_vertices] {
                [start, _, _, _] if is_capped(shape) => {
                    let (start, near) =
                        (wide(start), self.placement.local_point(near.unwrap_or(place(start))));
                    let outward = near
                        .with_y(0.0)
                        .try_normalize()
                        .map_or(start, |side| side * start.with_y(0.0).length());
                    rim(outward.with_y(start.y)).map(|point| self.placement.point(point)).collect()
                }
                ref corners => corners.iter().copied().map(place).collect(),
            }
        } else {
            Outline::from_iter([self.lowest_point(direction)])
        }
    }
}

fn is_capped(shape: &dyn Shape) -> bool {
    use ShapeType::{Cone, Cylinder, RoundCone, RoundCylinder};
    matches!(shape.shape_type(), Cylinder | Cone | RoundCylinder | RoundCone)
}

/// The circle around Y through a point. Parry outlines a cap as a square, which misses an edge of
/// the ground that crosses it off its middle.
fn rim(start: DVec3) -> impl Iterator<Item = DVec3> {
    let (sin, cos) = libm::sincos(std::f64::consts::TAU / MAX_CORNERS as f64);
    let turn = move |p: &DVec3| Some(DVec3::new(p.x * cos - p.z * sin, p.y, p.x * sin + p.z * cos));
    std::iter::successors(Some(start), turn).take(MAX_CORNERS)
}

/// The corners, thinned evenly if there are too many, of the face at the hull's farthest vertex
/// that looks most along `toward`. Parry's own feature is the first four corners of a face, on which
/// a hull with a wide face would rock.
fn hull_face(hull: &ConvexPolyhedron, toward: DVec3) -> impl Iterator<Item = usize> {
    let along = |a, b| wide(a).dot(toward).total_cmp(&wide(b).dot(toward));
    let vertices = hull
        .vertices()
        .iter()
        .zip(hull.points())
        .filter(|(vertex, _)| vertex.num_adj_faces_or_edge > 0);
    let faces = vertices.max_by(|a, b| along(*a.1, *b.1)).map_or(&[][..], |(vertex, _)| {
        &hull.faces_adj_to_vertex()[vertex.first_adj_face_or_edge as usize..]
            [..vertex.num_adj_faces_or_edge as usize]
    });
    let face = faces
        .iter()
        .map(|&face| &hull.faces()[face as usize])
        .max_by(|a, b| along(a.normal, b.normal));
    let corners = face.map_or(&[][..], |face| {
        &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..]
            [..face.num_vertices_or_edges as usize]
    });
    let count = corners.len().min(MAX_CORNERS);
    (0..count).map(move |i| corners[i * corners.len() / count] as usize)
}

/// A shape's core and rounding radius.
fn support_map(shape: &dyn Shape) -> Option<(&dyn SupportMap, f64)> {
    match shape.as_polygonal_feature_map() {
        Some((core, radius)) => Some((core, wide_real(radius))),
        None => shape.as_support_map().map(|whole| (whole, 0.0)),
    }
}

fn support(core: &dyn SupportMap, placement: &Placement, direction: DVec3) -> DVec3 {
    placement.point(wide(core.local_support_point(narrow(placement.local_vector(direction)))))
}
