//! Answers Parry's questions about pairs that have a terrain in them.

use super::body::{Body, tight_bounds};
use super::cast::{self, Hit, Motion, Stop};
use super::contacts::{Encounter, Pair};
use super::convert::{narrow, narrow_real, wide, wide_real};
use super::manifolds::{Frames, ManifoldWriter};
use super::parry::math::{Pose, Real, Vector};
use super::parry::query::details::NormalConstraints;
use super::parry::query::{
    ClosestPoints, Contact, ContactManifold, ContactManifoldsWorkspace, NonlinearRigidMotion,
    PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit, ShapeCastOptions, ShapeDistance,
    ShapeIntersection, TypedWorkspaceData, Unsupported, WorkspaceData,
};
use super::parry::shape::Shape;
use super::placement::Placement;
use super::proximity::{self, Nearest};
use super::rigid_motion::RigidMotion;
use super::tolerance::SLOP;
use super::{TerrainShape, on_blocks};
use nebula_voxel::convex::Block;
use nebula_voxel::{DVec3, Snapshot, WorldBox};

/// Handles every pair of a [`TerrainShape`] and a shape with convex parts, in either order, and
/// answers `Unsupported` for all others. Chain it before the dispatcher that handles those.
#[derive(Clone, Copy, Debug, Default)]
pub struct TerrainDispatcher;

/// A pair, sorted into terrain and body.
struct Meeting<'a> {
    shape: &'a TerrainShape,
    body: Body<'a>,
    body_first: bool,
}

/// The terrain, the other shape, and whether the other is first.
#[inline]
fn sort<'a>(
    g1: &'a dyn Shape,
    g2: &'a dyn Shape,
) -> Result<(&'a TerrainShape, &'a dyn Shape, bool), Unsupported> {
    match g1.as_shape() {
        Some(terrain) => Ok((terrain, g2, false)),
        None => Ok((g2.as_shape().ok_or(Unsupported)?, g1, true)),
    }
}

impl<'a> Meeting<'a> {
    #[inline]
    fn new(pos12: &Pose, g1: &'a dyn Shape, g2: &'a dyn Shape) -> Result<Self, Unsupported> {
        let (shape, other, body_first) = sort(g1, g2)?;
        let body = Body::new(other, Placement::of_body(pos12, body_first, shape.origin().0))
            .ok_or(Unsupported)?;
        Ok(Self { shape, body, body_first })
    }

    /// `None` if another shape answers for it, or the body is too large to test.
    fn terrain(&self) -> Option<impl std::ops::Deref<Target = Snapshot>> {
        let terrain = self.shape.terrain();
        (self.shape.is_primary() && terrain.grid().can_test(&self.body.bounds))
            .then(|| terrain.view())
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
        let nearest = on_blocks!(
            terrain.grid(),
            proximity::nearest(&terrain, &self.body, wide_real(max_gap))
        )?;
        Some(self.contact(&nearest, &self.body.placement))
    }

    fn cast(&self, motion: &Motion, stop: Stop, start_time: Real) -> Option<ShapeCastHit> {
        let is_valid = motion.duration >= 0.0 && (motion.velocity + motion.spin).is_finite();
        let terrain = is_valid.then(|| self.terrain())??;
        let Hit { time, nearest, status } =
            on_blocks!(terrain.grid(), cast::cast(&terrain, &self.body, motion, stop))?;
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
        let meeting = Meeting::new(pos12, g1, g2)?;
        let part = meeting.terrain().and_then(|terrain| {
            on_blocks!(terrain.grid(), proximity::overlapping_part(&terrain, &meeting.body))
        });
        let found = ShapeIntersection::new(part.is_some()).with_subshapes(0, part.unwrap_or(0));
        Ok(if meeting.body_first { found.swapped() } else { found })
    }

    fn distance(
        &self,
        pos12: &Pose,
        g1: &dyn Shape,
        g2: &dyn Shape,
    ) -> Result<ShapeDistance, Unsupported> {
        Ok(match Meeting::new(pos12, g1, g2)?.nearest(Real::MAX) {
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
        Ok(Meeting::new(pos12, g1, g2)?.nearest(prediction))
    }

    fn closest_points(
        &self,
        pos12: &Pose,
        g1: &dyn Shape,
        g2: &dyn Shape,
        max_distance: Real,
    ) -> Result<ClosestPoints, Unsupported> {
        Ok(match Meeting::new(pos12, g1, g2)?.nearest(max_distance) {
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
        let meeting = Meeting::new(pos12, g1, g2)?;
        let placement = meeting.body.placement;
        let velocity = if meeting.body_first {
            placement.rotation * -wide(velocity12)
        } else {
            wide(velocity12)
        };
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
        Ok(meeting.cast(&motion, stop, 0.0))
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
        let (shape, other, body_first) = sort(g1, g2)?;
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
        Ok(Meeting { shape, body, body_first }.cast(&motion, stop, start_time))
    }
}

/// Rapier needs a pair with several manifolds to have a workspace, or its solver graph goes stale.
#[derive(Clone)]
struct Workspace<B> {
    /// Where the body was when the manifolds were written.
    placement: Placement,
    tight_bounds: Option<Box<WorldBox>>,
    pair: Pair<B>,
}

impl<B: Block> WorkspaceData for Workspace<B> {
    fn as_typed_workspace_data(&self) -> TypedWorkspaceData<'_> {
        TypedWorkspaceData::Custom
    }

    fn clone_dyn(&self) -> Box<dyn WorkspaceData> {
        Box::new(self.clone())
    }
}

/// Where a body will be after the next step, if it is only rocking gently.
///
/// Rapier holds each normal for a whole step. So on a round body that lies across two edges, the normals lag
/// behind the motion, and that drives the rocking on for ever. Normals from a step ahead damp it.
#[inline]
fn rocking_forecast(last: &Placement, now: &Placement) -> Option<Placement> {
    const MAX_TURN: f64 = 0.02;
    let is_gentle = now.translation.distance_squared(last.translation) < SLOP * SLOP
        && now.rotation.abs_diff_eq(last.rotation, MAX_TURN);
    is_gentle.then(|| Placement {
        rotation: now.rotation * last.rotation.transpose() * now.rotation,
        translation: 2.0 * now.translation - last.translation,
    })
}

#[inline]
fn update_manifolds<B: Block, M: Default, C: Default + Copy>(
    encounter: Encounter,
    body_first: bool,
    manifolds: &mut Vec<ContactManifold<M, C>>,
    slot: &mut Option<ContactManifoldsWorkspace>,
) -> Result<(), Unsupported> {
    let Encounter { terrain, shape, placement, .. } = encounter;
    let Some(workspace) = slot.as_mut().and_then(|slot| slot.0.downcast_mut::<Workspace<B>>())
    else {
        let tight_bounds = tight_bounds(shape).map(Box::new);
        *slot = Some(
            Workspace::<B> { placement: *placement, tight_bounds, pair: Pair::new(&encounter) }
                .into(),
        );
        return update_manifolds::<B, M, C>(encounter, body_first, manifolds, slot);
    };
    let last = std::mem::replace(&mut workspace.placement, *placement);
    let travel = placement.translation - last.translation;
    let forecast = (manifolds.len() > 1).then(|| rocking_forecast(&last, placement)).flatten();
    let encounter = Encounter {
        placement: forecast.as_ref().unwrap_or(placement),
        travel,
        tight_bounds: workspace.tight_bounds.as_deref(),
        ..encounter
    };
    let frames = Frames {
        origin: terrain.origin().0,
        body: placement,
        forecast: forecast.as_ref(),
        body_first,
    };
    let mut writer = ManifoldWriter::new(manifolds, frames, travel);
    let result = workspace.pair.collide(&encounter, &mut writer);
    writer.finish();
    result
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
        let (terrain, shape, body_first) = sort(g1, g2)?;
        let Some(area) = terrain.own_area() else { return Ok(()) };
        let placement = &Placement::of_body(pos12, body_first, terrain.origin().0);
        let encounter = Encounter {
            tight_bounds: None,
            terrain,
            area,
            shape,
            placement,
            travel: DVec3::ZERO,
            prediction: wide_real(prediction),
        };
        on_blocks!(
            terrain.terrain().grid(),
            update_manifolds < M,
            C > (encounter, body_first, manifolds, workspace)
        )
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
