//! Answers Parry's questions about pairs that have a terrain in them.

use super::body::Body;
use super::cast;
use super::convert::{narrow, narrow_real, wide, wide_real};
use super::motion::{Hit, Motion, Stop};
use super::pair_cache::{ContactPair, update_manifolds};
use super::parry::math::{Pose, Real, Vector};
use super::parry::query::details::NormalConstraints;
use super::parry::query::{
    ClosestPoints, Contact, ContactManifold, ContactManifoldsWorkspace, NonlinearRigidMotion,
    PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeDistance,
    ShapeIntersection, Unsupported,
};
use super::parry::shape::Shape;
use super::placement::Placement;
use super::proximity::{self, Nearest};
use super::rigid_motion::RigidMotion;
use super::{GroundShape, TerrainShape, on_blocks};
use nebula_voxel::{DVec3, Snapshot};

/// Handles every pair of a [`TerrainShape`] and a shape with convex parts, in either order, and
/// answers `Unsupported` for all others. Chain it before the dispatcher that handles those.
#[derive(Clone, Copy, Debug, Default)]
pub struct TerrainDispatcher;

/// A pair, sorted into terrain and body.
struct QueryPair<'a> {
    shape: &'a TerrainShape,
    body: Body<'a>,
    body_first: bool,
}

/// The ground, the other shape, and whether the other is first.
#[inline]
fn sort<'a>(
    g1: &'a dyn Shape,
    g2: &'a dyn Shape,
) -> Result<(GroundShape<'a>, &'a dyn Shape, bool), Unsupported> {
    match GroundShape::of(g1) {
        Some(ground) => Ok((ground, g2, false)),
        None => Ok((GroundShape::of(g2).ok_or(Unsupported)?, g1, true)),
    }
}

impl<'a> QueryPair<'a> {
    /// `None` if the ground is a shape that leaves queries to another.
    #[inline]
    fn new(
        pos12: &Pose,
        g1: &'a dyn Shape,
        g2: &'a dyn Shape,
    ) -> Result<Option<Self>, Unsupported> {
        let (GroundShape::Whole(shape), other, body_first) = sort(g1, g2)? else { return Ok(None) };
        let placement = Placement::of_body(pos12, body_first, shape.origin().0);
        let body = Body::new(other, placement).ok_or(Unsupported)?;
        Ok(Some(Self { shape, body, body_first }))
    }

    /// `None` if the body is too large to test.
    fn terrain(&self) -> Option<impl std::ops::Deref<Target = Snapshot>> {
        let terrain = self.shape.terrain();
        terrain.grid().can_test(&self.body.bounds).then(|| terrain.view())
    }

    /// `nearest` in the spaces and the order of the two shapes, with the body at `placement`.
    fn contact(&self, nearest: &Nearest, placement: &Placement) -> Contact {
        let contact = Contact::new(
            narrow(nearest.on_terrain() - self.shape.origin().0),
            narrow(placement.local_point(nearest.on_body)),
            narrow(nearest.normal),
            narrow(placement.local_vector(-nearest.normal)),
            narrow_real(nearest.gap),
        );
        let contact = contact.with_subshapes(0, nearest.part);
        if self.body_first { contact.flipped() } else { contact }
    }

    fn nearest(&self, max_gap: Real) -> Option<Contact> {
        let terrain = self.terrain()?;
        let nearest =
            on_blocks!(terrain, proximity::nearest(&terrain, &self.body, wide_real(max_gap)))?;
        Some(self.contact(&nearest, &self.body.placement))
    }

    fn cast(&self, motion: &Motion, stop: Stop, start_time: Real) -> Option<ShapeCastHit> {
        let is_valid = motion.duration >= 0.0 && (motion.velocity + motion.spin).is_finite();
        let terrain = is_valid.then(|| self.terrain())??;
        let Hit { time, nearest, status } =
            on_blocks!(terrain, cast::cast(&terrain, &self.body, motion, stop))?;
        let contact = self.contact(&nearest, &(motion.at)(time).after(&self.body.placement));
        Some(ShapeCastHit {
            time_of_impact: start_time + narrow_real(time),
            witness1: contact.point1,
            witness2: contact.point2,
            normal1: contact.normal1,
            normal2: contact.normal2,
            status,
            subshape1: contact.subshape1,
            subshape2: contact.subshape2,
        })
    }
}

/// A time that is long enough for any cast, and safe to multiply by.
fn duration(time: Real) -> f64 {
    wide_real(time).clamp(-1.0, 1e30)
}

impl QueryDispatcher for TerrainDispatcher {
    fn intersection_test(
        &self,
        pos12: &Pose,
        g1: &dyn Shape,
        g2: &dyn Shape,
    ) -> Result<ShapeIntersection, Unsupported> {
        let Some(pair) = QueryPair::new(pos12, g1, g2)? else {
            return Ok(ShapeIntersection::new(false));
        };
        let part = pair.terrain().and_then(|terrain| {
            on_blocks!(terrain, proximity::overlapping_part(&terrain, &pair.body))
        });
        let found = ShapeIntersection::new(part.is_some()).with_subshapes(0, part.unwrap_or(0));
        Ok(if pair.body_first { found.swapped() } else { found })
    }

    fn distance(
        &self,
        pos12: &Pose,
        g1: &dyn Shape,
        g2: &dyn Shape,
    ) -> Result<ShapeDistance, Unsupported> {
        Ok(match QueryPair::new(pos12, g1, g2)?.and_then(|pair| pair.nearest(Real::MAX)) {
            Some(found) => ShapeDistance::new(found.dist.max(0.0))
                .with_subshapes(found.subshape1, found.subshape2),
            None => ShapeDistance::new(Real::MAX),
        })
    }

    fn contact(
        &self,
        pos12: &Pose,
        g1: &dyn Shape,
        g2: &dyn Shape,
        prediction: Real,
    ) -> Result<Option<Contact>, Unsupported> {
        Ok(QueryPair::new(pos12, g1, g2)?.and_then(|pair| pair.nearest(prediction)))
    }

    fn closest_points(
        &self,
        pos12: &Pose,
        g1: &dyn Shape,
        g2: &dyn Shape,
        max_distance: Real,
    ) -> Result<ClosestPoints, Unsupported> {
        Ok(match QueryPair::new(pos12, g1, g2)?.and_then(|pair| pair.nearest(max_distance)) {
            Some(found) if found.dist > 0.0 => {
                ClosestPoints::WithinMargin(found.point1, found.point2)
            }
            Some(_) => ClosestPoints::Intersecting,
            None => ClosestPoints::Disjoint,
        })
    }

    fn cast_shapes(
        &self,
        pos12: &Pose,
        velocity12: Vector,
        g1: &dyn Shape,
        g2: &dyn Shape,
        options: ShapeCastOptions,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        let Some(pair) = QueryPair::new(pos12, g1, g2)? else { return Ok(None) };
        let placement = pair.body.placement;
        let velocity =
            if pair.body_first { placement.rotation * -wide(velocity12) } else { wide(velocity12) };
        let motion = Motion {
            at: &|time| Placement::default().translated(velocity * time),
            duration: duration(options.max_time_of_impact),
            pivot: placement.translation,
            velocity,
            spin: DVec3::ZERO,
            drift: 0.0,
        };
        let gap = wide_real(options.target_distance).max(0.0);
        let stop =
            if options.stop_at_penetration { Stop::Within(gap) } else { Stop::Approaching(gap) };
        Ok(pair.cast(&motion, stop, 0.0))
    }

    fn cast_shapes_nonlinear(
        &self,
        motion1: &NonlinearRigidMotion,
        g1: &dyn Shape,
        motion2: &NonlinearRigidMotion,
        g2: &dyn Shape,
        start_time: Real,
        end_time: Real,
        stop_at_penetration: bool,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        let (GroundShape::Whole(shape), other, body_first) = sort(g1, g2)? else { return Ok(None) };
        let (ground, mover) = if body_first { (motion2, motion1) } else { (motion1, motion2) };
        let [ground, mover] = [ground, mover].map(|motion| RigidMotion::new(motion, start_time));
        let to_world = ground.start.inverse().translated(shape.origin().0);
        let body = Body::new(other, to_world.after(&mover.start)).ok_or(Unsupported)?;
        let duration = duration(end_time - start_time);
        let [ground, mover] = [ground, mover].map(|motion| motion.seen_through(&to_world));
        let motion = Motion {
            at: &|time| ground.at(time).inverse().after(&mover.at(time)),
            duration,
            pivot: mover.pivot,
            velocity: mover.velocity - ground.velocity,
            spin: mover.spin,
            drift: ground.drift_of(&mover, &body.bounds, duration),
        };
        let stop = if stop_at_penetration { Stop::Within(0.0) } else { Stop::Impact };
        if stop == Stop::Impact && shape.way_out(other, &body.placement).is_some() {
            // A buried body has to pass through rock to get out.
            return Ok(None);
        }
        Ok(QueryPair { shape, body, body_first }.cast(&motion, stop, start_time))
    }
}

impl<M: Default, C: Default + Copy> PersistentQueryDispatcher<M, C> for TerrainDispatcher {
    fn contact_manifolds(
        &self,
        pos12: &Pose,
        g1: &dyn Shape,
        g2: &dyn Shape,
        prediction: Real,
        manifolds: &mut Vec<ContactManifold<M, C>>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let (ground, shape, body_first) = sort(g1, g2)?;
        let (terrain, area) = match ground {
            GroundShape::Whole(terrain) => (terrain, &terrain.areas().root),
            GroundShape::Area(part) => (&part.terrain, &*part.area),
            GroundShape::Rays(_) | GroundShape::Footing(_) => return Ok(()),
        };
        let pair = ContactPair { terrain, area, shape, pos12, body_first };
        update_manifolds(pair, prediction, manifolds, workspace)
    }

    fn contact_manifold_convex_convex(
        &self,
        _: &Pose,
        _: &dyn Shape,
        _: &dyn Shape,
        _: Option<&dyn NormalConstraints>,
        _: Option<&dyn NormalConstraints>,
        _: Real,
        _: &mut ContactManifold<M, C>,
    ) -> Result<(), Unsupported> {
        Err(Unsupported)
    }
}
