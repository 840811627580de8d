//! Shape casts against smooth ground.

use super::body::Body;
use super::motion::{Hit, Motion, Stop};
use super::parry::query::ShapeCastStatus;
use super::proximity::{Nearest, nearest_smooth};
use super::tolerance::{FLUSH, SLOP, STRAIGHT_HIT, TURNING_HIT};
use nebula_voxel::DVec3;
use nebula_voxel::Snapshot;
use nebula_voxel::smooth::{
    Adjustment, FieldPatch, FieldTouch, Sweep, SweepHit, deepest_touch, visit_touches,
};

/// With a skin of more voxels than this, a cast first looks for ground within it. That may be too much to touch all over.
const WIDE_SKIN: f64 = 16.0;

pub(super) fn cast(terrain: &Snapshot, body: &Body, motion: &Motion, stop: Stop) -> Option<Hit> {
    let skin = stop.distance();
    if skin > WIDE_SKIN * terrain.grid().voxel_size()
        && let Some(nearest) = nearest_smooth(terrain, body, skin)
    {
        let counts = matches!(stop, Stop::Within(_)) || motion.velocity.dot(nearest.normal) < 0.0;
        let status = ShapeCastStatus::PenetratingOrWithinTargetDist;
        return counts.then_some(Hit { time: 0.0, nearest, status });
    }
    let arm = motion.arm_of(body);
    let start = body.bounds.grown(motion.stray(arm) + skin);
    let sweep = Sweep {
        terrain,
        duration: motion.duration,
        speed: motion.velocity.length() + motion.spin.length() * arm + motion.drift,
        bounds: &|from, to| {
            start.translated(motion.velocity * from).swept(motion.velocity * (to - from))
        },
        velocity: &|point, time| {
            motion.velocity + motion.spin.cross(point - motion.pivot - motion.velocity * time)
        },
        touches: &|patch, time, reach, emit| {
            if motion.turns() {
                visit_touches(
                    terrain,
                    patch,
                    &body.moved(&(motion.at)(time)),
                    Adjustment { push: DVec3::ZERO, skin },
                    reach,
                    emit,
                );
            } else {
                visit_touches(
                    terrain,
                    patch,
                    body,
                    Adjustment { push: motion.velocity * time, skin },
                    reach,
                    emit,
                );
            }
        },
    };
    let tolerance = if motion.turns() { TURNING_HIT } else { STRAIGHT_HIT };
    let patch = &mut FieldPatch::default();
    let SweepHit { time, part, touch: FieldTouch { point, normal, gap }, converged } = match stop {
        Stop::Within(_) => sweep.advance(patch, 0.0, tolerance),
        Stop::Approaching(_) => sweep.first_approach(patch, tolerance),
        Stop::Impact => impact(&sweep, patch, body, tolerance),
    }?;
    let status = match (converged, time == 0.0 && gap < 0.0) {
        (false, _) => ShapeCastStatus::OutOfIterations,
        (_, true) => ShapeCastStatus::PenetratingOrWithinTargetDist,
        _ => ShapeCastStatus::Converged,
    };
    Some(Hit {
        time,
        nearest: Nearest { part, normal, gap: gap + skin, on_body: point + normal * skin },
        status,
    })
}

/// As on blocks: a graze passes, and a body that the solver has in hand is stopped only if it would go far in.
fn impact(sweep: &Sweep, patch: &mut FieldPatch, body: &Body, tolerance: f64) -> Option<SweepHit> {
    let thickness = body.thickness();
    let graze = (thickness / 2.0).clamp(FLUSH / 4.0, SLOP);
    match deepest_touch(sweep.terrain, patch, body, DVec3::ZERO, SLOP) {
        Some((_, touch)) => {
            sweep.advance(patch, touch.gap.min(0.0) - graze.max(thickness / 4.0), tolerance)
        }
        None => {
            sweep.advance(patch, -graze, tolerance)?;
            sweep.advance(patch, 0.0, tolerance)
        }
    }
}
