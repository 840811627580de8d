//! Puts the terrain's dispatcher in front of the one that a world has.

use super::rapier::geometry::{ContactData, ContactManifold, ContactManifoldData};
use super::rapier::parry::query::details::NormalConstraints;
use super::rapier::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, NonlinearRigidMotion,
    PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeDistance,
    ShapeIntersection, Unsupported,
};
use super::rapier::prelude::{NarrowPhase, Pose, Real, Shape, Vector};
use super::shapes::{RayShape, TerrainDispatcher, TerrainShape};

/// Makes sure that the world can collide `terrain`. Rapier ignores pairs that its dispatcher does
/// not know, so without this bodies would fall through in silence.
pub(super) fn install(narrow_phase: &mut NarrowPhase, terrain: &TerrainShape) {
    // The terrain's dispatcher answers for this shape without a look at the ground, and no other knows it.
    let probe = RayShape(terrain.clone());
    let dispatcher = narrow_phase.query_dispatcher();
    if dispatcher.distance(&Pose::IDENTITY, &probe, &probe).is_err() {
        let previous = Previous(narrow_phase.clone());
        narrow_phase.set_query_dispatcher(TerrainDispatcher.chain(previous));
    }
}

/// The dispatcher that the world had. A copy of its narrow phase is Rapier's only way to keep it.
struct Previous(NarrowPhase);

macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*) -> $answer:ty;)*) => {$(
        fn $name(&self, $($argument: $type),*) -> Result<$answer, Unsupported> {
            self.0.query_dispatcher().$name($($argument),*)
        }
    )*};
}

impl QueryDispatcher for Previous {
    forward! {
        intersection_test(pos12: &Pose, g1: &dyn Shape, g2: &dyn Shape) -> ShapeIntersection;
        distance(pos12: &Pose, g1: &dyn Shape, g2: &dyn Shape) -> ShapeDistance;
        contact(pos12: &Pose, g1: &dyn Shape, g2: &dyn Shape, reach: Real) -> Option<Contact>;
        closest_points(pos12: &Pose, g1: &dyn Shape, g2: &dyn Shape, reach: Real) -> ClosestPoints;
        cast_shapes(
            pos12: &Pose, velocity: Vector, g1: &dyn Shape, g2: &dyn Shape, options: ShapeCastOptions
        ) -> Option<ShapeCastHit>;
        cast_shapes_nonlinear(
            motion1: &NonlinearRigidMotion, g1: &dyn Shape,
            motion2: &NonlinearRigidMotion, g2: &dyn Shape,
            start: Real, end: Real, stop_at_penetration: bool
        ) -> Option<ShapeCastHit>;
    }
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Previous {
    forward! {
        contact_manifolds(
            pos12: &Pose, g1: &dyn Shape, g2: &dyn Shape, prediction: Real,
            manifolds: &mut Vec<ContactManifold>, workspace: &mut Option<ContactManifoldsWorkspace>
        ) -> ();
        contact_manifold_convex_convex(
            pos12: &Pose, g1: &dyn Shape, g2: &dyn Shape,
            normals1: Option<&dyn NormalConstraints>, normals2: Option<&dyn NormalConstraints>,
            prediction: Real, manifold: &mut ContactManifold
        ) -> ();
    }
}
