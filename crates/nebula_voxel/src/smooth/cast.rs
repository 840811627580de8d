//! When a moving shape first meets smooth ground.

use super::tiles::field_in;
use super::{FieldPatch, FieldTouch, ON_SURFACE};
use crate::{Snapshot, WorldBox};
use glam::DVec3;

/// The longest step, in voxels. Over that the field is near enough to its tangent.
const STEP: f64 = 0.5;

/// A stretch of this many voxels or more is passed over at once if it is known to be clear.
const STRETCH: f64 = 4.0;

/// Only a shape that skims the ground for kilometres needs so many.
const MAX_STEPS: usize = 1 << 16;

/// Densities are rounded, so a motion at less than this angle to the surface, in radians, runs along it.
const GRAZING: f64 = 1e-3;

/// How much deeper a shape that slides along the surface may go, in metres.
const SLIDING_DEPTH: f64 = 1e-3;

/// Takes touches, each with the id of its part.
type Emit<'a> = &'a mut dyn FnMut(u32, FieldTouch);

/// A shape that moves from time 0.
pub struct Sweep<'a> {
    /// What it moves through.
    pub terrain: &'a Snapshot,
    /// When it stops.
    pub duration: f64,
    /// A bound on the speed of any of its points.
    pub speed: f64,
    /// A box around it all through a stretch of time.
    pub bounds: &'a dyn Fn(f64, f64) -> WorldBox,
    /// The velocity of its point that is at a place at a time.
    pub velocity: &'a dyn Fn(DVec3, f64) -> DVec3,
    /// As [`visit_touches`](super::visit_touches), at a time and within a reach.
    pub touches: &'a dyn Fn(&mut FieldPatch, f64, f64, Emit),
}

/// Where a sweep stopped.
#[derive(Clone, Copy, Debug)]
pub struct SweepHit {
    /// When.
    pub time: f64,
    /// The id of the part that touches.
    pub part: u32,
    /// The deepest touch then.
    pub touch: FieldTouch,
    /// Whether that is at the depth that was asked for. If not, the sweep gave up.
    pub converged: bool,
}

/// The shape at one time.
struct Stage {
    deepest: Option<(u32, FieldTouch)>,
    /// How long the soonest touch would take to reach the target gap, if the ground were flat.
    wait: f64,
}

impl Sweep<'_> {
    /// How fast a touch's gap closes.
    pub fn closing_speed(&self, touch: &FieldTouch, time: f64) -> f64 {
        -(self.velocity)(touch.point, time).dot(touch.normal)
    }

    /// The first time at which it touches the ground and is coming closer.
    ///
    /// Any slide along a hollow comes closer at once. So a shape that starts on the ground is let sink a little.
    pub fn first_approach(&self, patch: &mut FieldPatch, tolerance: f64) -> Option<SweepHit> {
        let tolerance = self.coarsened(tolerance);
        let mut deepest = f64::INFINITY;
        let mut hit = None::<SweepHit>;
        (self.touches)(patch, 0.0, 2.0 * tolerance, &mut |part, touch| {
            deepest = deepest.min(touch.gap);
            let is_closing = self.closing_speed(&touch, 0.0) > GRAZING * self.speed;
            if is_closing && hit.is_none_or(|known| touch.gap < known.touch.gap) {
                hit = Some(SweepHit { time: 0.0, part, touch, converged: true });
            }
        });
        let target =
            if deepest.is_finite() { deepest - SLIDING_DEPTH.max(4.0 * tolerance) } else { 0.0 };
        hit.or_else(|| self.advance(patch, target, tolerance))
    }

    fn coarsened(&self, tolerance: f64) -> f64 {
        tolerance.max(2.0 * ON_SURFACE * self.terrain.grid().voxel_size())
    }

    /// The first time at which its gap is `target` or less, to within `tolerance` metres. That gap is not positive.
    pub fn advance(&self, patch: &mut FieldPatch, target: f64, tolerance: f64) -> Option<SweepHit> {
        let voxel_size = self.terrain.grid().voxel_size();
        let tolerance = self.coarsened(tolerance);
        let (mut time, mut clear_time) = (0.0, 0.0);
        // A time at which it is too deep, and the end of the stretch that it is being stepped through.
        let (mut late_time, mut stretch_end) = (f64::INFINITY, 0.0);
        let mut last = None;
        for _ in (0..MAX_STEPS).take_while(|_| self.speed.is_finite()) {
            if time >= stretch_end && late_time.is_infinite() {
                (time, stretch_end) = self.next_stretch(time)?;
            }
            let step_time = (STEP * voxel_size / self.speed).min(self.duration - time);
            let Stage { deepest, wait } =
                self.stage(patch, time, step_time * self.speed + tolerance, target);
            let room = deepest.map_or(f64::INFINITY, |(_, touch)| touch.gap - target);
            last = deepest
                .map(|(part, touch)| SweepHit { time, part, touch, converged: true })
                .or(last);
            let is_cornered = (late_time - clear_time) * self.speed < tolerance;
            if room.abs() <= tolerance || room < 0.0 && time == 0.0 || is_cornered {
                return last;
            }
            let mut next = time + wait.min(step_time);
            if let Some((_, touch)) = deepest.filter(|_| room < 0.0) {
                late_time = time;
                next = time + room / self.closing_speed(&touch, time);
            } else if time >= self.duration || self.speed == 0.0 {
                return None;
            } else {
                clear_time = time;
            }
            let is_between = clear_time < next && next < late_time;
            time = if is_between || late_time.is_infinite() {
                next.min(self.duration)
            } else {
                clear_time.midpoint(late_time)
            };
        }
        Some(self.give_up(if late_time.is_finite() { clear_time } else { time }))
    }

    /// Stops where it has got to, as if at a wall.
    fn give_up(&self, time: f64) -> SweepHit {
        let point = (self.bounds)(time, time).center();
        let normal = (-(self.velocity)(point, time)).normalize_or(self.terrain.grid().up(point));
        SweepHit { time, part: 0, touch: FieldTouch { point, normal, gap: 0.0 }, converged: false }
    }

    fn stage(&self, patch: &mut FieldPatch, time: f64, reach: f64, target: f64) -> Stage {
        let mut stage = Stage { deepest: None, wait: f64::INFINITY };
        (self.touches)(patch, time, reach, &mut |part, touch| {
            if stage.deepest.is_none_or(|(_, deepest)| touch.gap < deepest.gap) {
                stage.deepest = Some((part, touch));
            }
            let closing = self.closing_speed(&touch, time);
            if closing > 0.0 {
                stage.wait = stage.wait.min((touch.gap - target) / closing);
            }
        });
        stage
    }

    /// The next stretch of time that is not known to be clear, if there is one. Its trial length doubles while the
    /// way is clear, and halves while it is not.
    fn next_stretch(&self, mut start: f64) -> Option<(f64, f64)> {
        let shortest = STRETCH * self.terrain.grid().voxel_size() / self.speed;
        if self.duration - start <= shortest {
            return Some((start, f64::INFINITY));
        }
        let mut length = shortest;
        while start < self.duration {
            let end = (start + length).min(self.duration);
            if end == start {
                // So far out, rounding swallows a short stretch.
                return Some((start, end));
            } else if field_in(self.terrain, &(self.bounds)(start, end)) == Some(false) {
                start = end;
                length *= 2.0;
            } else if length > shortest {
                length /= 2.0;
            } else {
                return Some((start, end));
            }
        }
        None
    }
}
