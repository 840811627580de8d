//! One step of a character, as a few casts of its capsule.

use super::rapier::control::CharacterCollision;
use super::rapier::prelude::*;
use super::shapes::convert::narrow_real;
use super::surroundings::{Obstacle, SKIN, Surroundings};
use super::{CharacterSettings, GroundCell};

/// After a hit the capsule backs off by this much, in metres, so that a cast along the surface misses it.
const BACK_OFF: Real = SKIN / 3.0;

/// How far past an edge, in metres, the surface is probed for its slope.
const PROBE_OFFSET: Real = 4.0 * SKIN;

/// How many surfaces one move may slide along.
const MAX_SLIDES: usize = 4;

/// What a character stands on.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "rollback", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Support {
    /// Where, from the middle of the capsule.
    pub offset: Vector,
    /// How far that is above the lowest point of the capsule, as it is on an edge.
    height: Real,
    /// `None` for the terrain.
    pub collider: Option<ColliderHandle>,
    pub cell: Option<GroundCell>,
}

pub(super) struct Moves<'a> {
    pub surroundings: Surroundings<'a>,
    pub settings: &'a CharacterSettings,
    pub up: Vector,
    /// The dynamic bodies that it has walked into.
    pub collisions: Vec<CharacterCollision>,
}

impl Moves<'_> {
    /// Walks by `stride`, and rises or falls by `lift` unless it stands. Returns where it ends, what it
    /// stands on there, and whether something stopped its rise or fall.
    pub fn advance(
        &mut self,
        start: Vector,
        support: Option<Support>,
        stride: Vector,
        lift: Real,
    ) -> (Vector, Option<Support>, bool) {
        let step_height = narrow_real(self.settings.step_height);
        let (mut place, is_blocked) = self.slide(start, stride);
        if let Some(support) = support.filter(|_| lift <= 0.0) {
            let stepped = is_blocked
                .then(|| self.step_up(start, stride, support.height + step_height))
                .flatten();
            let gains = |(end, _): &(Vector, Support)| {
                (*end - place).dot(stride) > BACK_OFF * stride.length() / 2.0
            };
            if let Some((place, support)) = stepped
                .filter(gains)
                .or_else(|| self.land(place, step_height + SKIN))
                .or_else(|| self.skirt(start, place, stride))
            {
                return (place, Some(support), true);
            }
        } else if lift <= 0.0
            && let Some((place, support)) = self.land(place, 2.0 * SKIN - lift)
        {
            return (place, Some(support), true);
        }
        // It slides off whatever is too steep to stand on, unless it is wedged between two such.
        let before = place;
        place = self.move_and_slide(place, self.up * lift, false).0;
        let is_stopped =
            (place - before).dot(self.up) * lift < 0.05 * lift * lift && lift.abs() > SKIN;
        (place, None, is_stopped)
    }

    /// Moves along walls. Returns where it ends, and whether anything fixed was in the way.
    pub fn slide(&mut self, start: Vector, motion: Vector) -> (Vector, bool) {
        self.move_and_slide(start, motion, true)
    }

    fn move_and_slide(
        &mut self,
        mut place: Vector,
        motion: Vector,
        is_level: bool,
    ) -> (Vector, bool) {
        let mut left = motion;
        let mut is_blocked = false;
        let mut last_normal = Vector::ZERO;
        for _ in 0..MAX_SLIDES {
            let (direction, length) = left.normalize_and_length();
            if length < 1e-6 {
                break;
            }
            let Some(obstacle) = self.surroundings.cast(place, direction, length) else {
                return (place + left, is_blocked);
            };
            let hit = obstacle.cast;
            let is_dynamic = self.surroundings.is_dynamic(&obstacle);
            place += direction * hit.time_of_impact;
            left = direction * (length - hit.time_of_impact);
            if let Some(handle) = obstacle.collider.filter(|_| is_dynamic && is_level) {
                let character_pos = Pose::from_parts(place, self.surroundings.rotation);
                // The body is to match the character's speed, however late in the step they meet.
                let translation_remaining = direction * motion.dot(direction);
                self.collisions.push(CharacterCollision {
                    handle,
                    character_pos,
                    translation_applied: motion - left,
                    translation_remaining,
                    hit,
                });
            }
            is_blocked |= !is_dynamic;
            // A walk must not climb what is too steep, so that counts as an upright wall.
            let is_wall = is_level && hit.normal1.dot(self.up).abs() < self.min_ground_cosine();
            let normal = if is_wall {
                hit.normal1.reject_from_normalized(self.up).normalize()
            } else {
                hit.normal1
            };
            place += normal * BACK_OFF;
            left = left.reject_from_normalized(normal);
            if left.dot(last_normal) < 0.0 {
                left = left.project_onto_normalized(normal.cross(last_normal).normalize_or_zero());
            }
            if left.dot(motion) <= 0.0 {
                break;
            }
            last_normal = normal;
        }
        (place, is_blocked)
    }

    /// Goes up, on and down again, to stand no more than `highest` above where its foot was.
    fn step_up(
        &mut self,
        start: Vector,
        stride: Vector,
        highest: Real,
    ) -> Option<(Vector, Support)> {
        let ceiling = self.surroundings.cast(start, self.up, highest);
        let raised =
            ceiling.map_or(highest, |ceiling| (ceiling.cast.time_of_impact - BACK_OFF).max(0.0));
        let collisions = self.collisions.len();
        let over = self.slide(start + self.up * raised, stride).0;
        self.collisions.truncate(collisions);
        let (end, support) = self.land(over, raised + highest)?;
        ((end - start).dot(self.up) + support.height <= highest).then_some((end, support))
    }

    /// Ground that steepens little by little has no wall to stop at. If a stride has `ended` on a slope that is too steep,
    /// and that it was climbing, this goes along the foot of that instead.
    fn skirt(&mut self, start: Vector, ended: Vector, stride: Vector) -> Option<(Vector, Support)> {
        let slope = self.surroundings.cast(ended, -self.up, stride.length() + 2.0 * SKIN)?;
        let downhill = slope.cast.normal1.reject_from_normalized(self.up).try_normalize();
        let downhill = downhill.filter(|downhill| downhill.dot(stride) < 0.0)?;
        let (along, reach) = (
            stride.reject_from_normalized(downhill),
            narrow_real(self.settings.step_height) + SKIN,
        );
        // The foot may curve toward it.
        let land_beside = |veer: Real| {
            let beside = self.slide(start, along + downhill * (veer * along.length())).0;
            self.land(beside, reach)
        };
        [0.02, 0.2, 0.6].into_iter().find_map(land_beside).or_else(|| self.land(start, reach))
    }

    /// Comes down by up to `reach`, if there is something there to stand on.
    fn land(&self, from: Vector, reach: Real) -> Option<(Vector, Support)> {
        let obstacle = self
            .surroundings
            .cast(from, -self.up, reach)
            .filter(|obstacle| self.can_stand_on(obstacle))?;
        let place = from + self.up * (BACK_OFF - obstacle.cast.time_of_impact);
        let point = obstacle.cast.witness1;
        let height = (point - place).dot(self.up)
            + narrow_real(self.settings.half_height + self.settings.radius);
        Some((
            place,
            Support {
                offset: point - place,
                height,
                collider: obstacle.collider,
                cell: self.surroundings.cell(&obstacle),
            },
        ))
    }

    /// An edge meets the capsule at any angle. What counts is the slope of the surface behind it.
    fn can_stand_on(&self, obstacle: &Obstacle) -> bool {
        let (normal, point) = (obstacle.cast.normal1, obstacle.cast.witness1);
        let is_gentle = |normal: Vector| normal.dot(self.up) >= self.min_ground_cosine();
        let behind = -normal.reject_from_normalized(self.up).normalize_or_zero();
        let ray = Ray::new(point + (behind + self.up * 2.0) * PROBE_OFFSET, -self.up);
        is_gentle(normal)
            || normal.dot(self.up) > 0.0
                && self
                    .surroundings
                    .probe(obstacle, &ray, 4.0 * PROBE_OFFSET)
                    .is_some_and(is_gentle)
    }

    /// The least upward part of a normal that can be stood on.
    fn min_ground_cosine(&self) -> Real {
        narrow_real(libm::cos(self.settings.max_slope))
    }
}
