//! Shape casts, straight and turning, by conservative advancement.

use super::any_core::AnyPart;
use super::body::Body;
use super::clip::clip;
use super::motion::{Hit, Motion, Stop};
use super::parry::query::ShapeCastStatus;
use super::proximity::{Nearest, nearest_block};
use super::separation::Need;
use super::smooth_cast;
use super::tolerance::{FLUSH, SLOP, STRAIGHT_HIT, TURNING_HIT};
use nebula_voxel::convex::{Block, Separation};
use nebula_voxel::{DVec3, Face, Phase, Snapshot, WorldBox};

/// Only a thin part that spins fast, close to the ground, needs nearly so many.
const MAX_ADVANCES: usize = 256;

/// The length of a stretch of a long cast, in voxels, and how many come before all the rest.
const STRETCH: f64 = 6.0;
const MAX_STRETCHES: u32 = 10;

pub(super) fn cast<B: Block>(
    terrain: &Snapshot,
    body: &Body,
    motion: &Motion,
    stop: Stop,
) -> Option<Hit> {
    let smooth = terrain
        .materials()
        .has_smooth()
        .then(|| smooth_cast::cast(terrain, body, motion, stop))
        .flatten();
    let Some(smooth) = smooth else { return cast_at_blocks::<B>(terrain, body, motion, stop) };
    // CCD judges a graze by the whole motion.
    let duration = if stop == Stop::Impact { motion.duration } else { smooth.time };
    let block = cast_at_blocks::<B>(terrain, body, &Motion { duration, ..*motion }, stop);
    block.filter(|block| block.precedes(&smooth)).or(Some(smooth))
}

fn cast_at_blocks<B: Block>(
    terrain: &Snapshot,
    body: &Body,
    motion: &Motion,
    stop: Stop,
) -> Option<Hit> {
    let hit = first_hit::<B>(terrain, body, motion, stop, 0.0)?;
    if stop != Stop::Impact {
        return Some(hit);
    }
    // A ball that rolls fast rides several millimetres deep, and must not be stopped by the next block of its floor.
    match nearest_block::<B>(terrain, body, 0.0).map(|start| -start.gap) {
        Some(sunk) if sunk > FLUSH => first_hit::<B>(terrain, body, motion, stop, sunk),
        _ => Some(hit),
    }
}

fn first_hit<B: Block>(
    terrain: &Snapshot,
    body: &Body,
    motion: &Motion,
    stop: Stop,
    sunk: f64,
) -> Option<Hit> {
    if let Some(nearest) = Nearest::in_core(terrain, body) {
        let status = ShapeCastStatus::PenetratingOrWithinTargetDist;
        return matches!(stop, Stop::Within(_)).then_some(Hit { time: 0.0, nearest, status });
    }
    let reach = motion.arm_of(body);
    let margin = motion.stray(reach) + stop.distance();
    let (start, travel) = (body.bounds.grown(margin), motion.velocity * motion.duration);
    let entry = |bounds: &WorldBox| bounds.time_of_entry(&start, motion.velocity);
    let mut first = None::<Hit>;
    // A long cast mostly ends early, so its first stretches are searched one by one. CCD judges grazes by
    // whole blocks.
    let stretch = start.size().max_element().max(STRETCH * terrain.grid().voxel_size())
        / motion.velocity.length();
    let stretches = (1..=MAX_STRETCHES).map(|count| f64::from(count) * stretch);
    let ends =
        stretches.take_while(|&end| stop != Stop::Impact && end + stretch / 2.0 < motion.duration);
    let mut begin = 0.0;
    for end in ends.chain([motion.duration]) {
        let within =
            start.translated(motion.velocity * begin).swept(motion.velocity * (end - begin));
        nebula_voxel::query::search(terrain, &within, Phase::Solid, end, entry, |piece| {
            let block: B = piece.block(terrain.grid(), body.bounds.center());
            let (bounds, until) = (block.bounding_box(), |first: &Option<Hit>| {
                first.as_ref().map_or(end, |hit| hit.time)
            });
            if entry(&bounds.grown(FLUSH)) > until(&first) {
                return until(&first);
            }
            body.visit_parts(&bounds.swept(-travel).grown(margin), |id, part| {
                let reach = if body.convex.is_some() { reach } else { motion.arm(part) };
                let sweep =
                    Sweep { id, part, block: &block, motion, reach, sunk, until: until(&first) };
                let hit = sweep.run(stop);
                if hit
                    .as_ref()
                    .is_some_and(|hit| first.as_ref().is_none_or(|old| hit.precedes(old)))
                {
                    first = hit;
                }
            });
            until(&first)
        });
        if first.is_some() {
            break;
        }
        begin = end;
    }
    first
}

impl Hit {
    /// Of hits at one moment the deepest has the true normal; the others are flush edges.
    fn precedes(&self, other: &Self) -> bool {
        (self.time, self.nearest.gap) < (other.time, other.nearest.gap)
    }
}

/// One part moving against one block.
struct Sweep<'a, B> {
    id: u32,
    part: &'a AnyPart<'a>,
    block: &'a B,
    motion: &'a Motion<'a>,
    /// How far the part's core reaches from the axis of the spin.
    reach: f64,
    /// How deep the body starts in the ground.
    sunk: f64,
    until: f64,
}

/// The part at one time.
#[derive(Clone, Copy)]
struct Stage {
    time: f64,
    separation: Separation,
    converged: bool,
}

impl<B: Block> Sweep<'_, B> {
    #[inline]
    fn run(&self, stop: Stop) -> Option<Hit> {
        let (target, need) = match stop {
            Stop::Within(gap) | Stop::Approaching(gap) if gap > 0.0 => (gap, Need::Distance),
            _ => (0.0, Need::Bound),
        };
        let separation = self.part.separation(self.block, self.limit(0.0, target), need);
        let (start, gap) = (Stage { time: 0.0, separation, converged: true }, separation.gap);
        let found = match stop {
            Stop::Approaching(_) if self.closing_speed(separation.normal) <= 0.0 => None,
            Stop::Within(_) | Stop::Approaching(_) => self.advance(start, target, need),
            Stop::Impact if gap > SLOP => {
                let touch = self.advance(start, 0.0, need);
                touch.filter(|&touch| self.advance(touch, -self.graze(), need).is_some())
            }
            Stop::Impact => {
                // The solver has this block in hand. Step in only if the part swings far into it.
                let far = self.graze().max(self.part.thickness() / 4.0);
                self.advance(start, gap.min(0.0) - far, need)
            }
        };
        found.map(|stage| self.describe(&stage, target))
    }

    /// The deepest overlap that CCD lets pass. Where two blocks abut, a part that is any thinner could go
    /// down between them.
    fn graze(&self) -> f64 {
        (self.part.thickness() / 2.0).clamp(FLUSH / 4.0, SLOP + self.sunk)
    }

    /// A gap over this, along any direction, is as good as the widest.
    #[inline]
    fn limit(&self, time: f64, target: f64) -> f64 {
        // A straight cast gets past each direction in one step. A turning one only creeps up on
        // it, so it takes the widest unless the gap is out of reach altogether.
        let Motion { spin, drift, .. } = self.motion;
        let turning = (spin.length() * self.reach + drift) * (self.until - time);
        target + SLOP + turning
    }

    /// The fastest that a gap along `normal` can close.
    #[inline]
    fn closing_speed(&self, normal: DVec3) -> f64 {
        let Motion { velocity, spin, drift, .. } = self.motion;
        spin.cross(normal).length() * self.reach + drift - velocity.dot(normal)
    }

    /// A planet's ceiling curves down from its plane, toward a part that moves along it. This is
    /// the mean closing speed over `room` with that counted in.
    #[inline]
    fn with_sag(&self, speed: f64, room: f64, separation: &Separation) -> f64 {
        let radius = -self.block.plane(Face::NegY).offset;
        if !(self.block.is_curved() && separation.face == Some(Face::NegY) && room < radius / 4.0) {
            return speed;
        }
        let along = self.motion.velocity.reject_from_normalized(separation.normal);
        speed.midpoint((speed * speed + 2.0 * room * along.length_squared() / radius).sqrt())
    }

    /// Moves on to when the gap first falls to `target`.
    #[inline]
    fn advance(&self, mut stage: Stage, target: f64, need: Need) -> Option<Stage> {
        let near_enough = if self.motion.turns() { TURNING_HIT } else { STRAIGHT_HIT };
        for _ in 0..MAX_ADVANCES {
            let (room, speed) =
                (stage.separation.gap - target, self.closing_speed(stage.separation.normal));
            if room <= 0.0 || (room <= near_enough && speed > 0.0) {
                return Some(stage);
            }
            // Stopping just short keeps the normal well defined.
            let room = room - near_enough / 2.0;
            let speed = self.with_sag(speed, room, &stage.separation);
            stage.time += room / speed;
            if !(speed > 0.0 && stage.time <= self.until) {
                return None;
            }
            let moved = self.part.moved(&(self.motion.at)(stage.time));
            stage.separation = moved.separation(self.block, self.limit(stage.time, target), need);
        }
        Some(Stage { converged: false, ..stage })
    }

    fn describe(&self, stage: &Stage, target: f64) -> Hit {
        let Separation { normal, gap, witness, .. } = stage.separation;
        let on_body = witness.unwrap_or_else(|| {
            let part = self.part.moved(&(self.motion.at)(stage.time));
            let mut best = (f64::INFINITY, self.block.closest_point(part.lowest_point(normal)));
            let block = &*part.fit(self.block);
            clip(&part, block, &stage.separation, f64::INFINITY, |point, gap| {
                if gap < best.0 {
                    best = (gap, point);
                }
            });
            let is_lost = best.0 > gap + FLUSH;
            is_lost.then(|| part.find_witness(block, &stage.separation)).flatten().unwrap_or(best.1)
        });
        let status = match stage {
            Stage { converged: false, .. } => ShapeCastStatus::OutOfIterations,
            Stage { time: 0.0, .. } if gap < target => {
                ShapeCastStatus::PenetratingOrWithinTargetDist
            }
            _ => ShapeCastStatus::Converged,
        };
        Hit { time: stage.time, nearest: Nearest { part: self.id, normal, gap, on_body }, status }
    }
}
