//! Moves a box through the terrain, sliding along what it meets.

use super::{Phase, TOUCH};
use crate::convex::{Block, Convex, OrientedBox, SlantedBlock};
use crate::smooth::{Adjustment, FieldPatch, Sweep, visit_touches};
use crate::{Snapshot, WorldBox};
use glam::DVec3;

/// How many surfaces one move may slide along.
const MAX_SLIDES: usize = 8;

/// How a box moved.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BoxSweep {
    /// How far it got.
    pub motion: DVec3,
    /// The normals of the surfaces that turned or stopped it, in the order met.
    pub normals: Vec<DVec3>,
}

impl Snapshot {
    /// Moves a box as far as it goes, and slides it along the surfaces that it meets. A box that
    /// starts in the ground may move out of it, but no deeper. One that is [too large](crate::Grid::can_test) stays.
    pub fn sweep_box(&self, bounds: &WorldBox, motion: DVec3) -> BoxSweep {
        let (mut sweep, mut left) =
            (BoxSweep::default(), if self.grid().can_test(bounds) { motion } else { DVec3::ZERO });
        while left.is_finite() && left.length() > TOUCH && sweep.normals.len() < MAX_SLIDES {
            let Some((share, normal)) = self.first_impact(&bounds.translated(sweep.motion), left)
            else {
                sweep.motion += left;
                break;
            };
            sweep.motion += left * share;
            sweep.normals.push(normal);
            left = slide(left * (1.0 - share), &sweep.normals);
        }
        sweep
    }

    /// The share of `motion` after which the box first meets the ground, and the normal there.
    fn first_impact(&self, bounds: &WorldBox, motion: DVec3) -> Option<(f64, DVec3)> {
        let (shape, mut first) = (OrientedBox::from(bounds), None);
        let cost = |part: &WorldBox| part.time_of_entry(bounds, motion);
        super::search(self, &bounds.swept(motion), Phase::Solid, 1.0, cost, |piece| {
            let limit = first.map_or(1.0, |(share, _)| share);
            let block: SlantedBlock = piece.block(self.grid(), bounds.center());
            first = impact(&shape, motion, &block).filter(|hit| hit.0 < limit).or(first);
            first.map_or(1.0, |(share, _)| share)
        });
        let until = first.map_or(1.0, |(share, _)| share);
        self.materials()
            .has_smooth()
            .then(|| self.smooth_impact(bounds, motion, until))
            .flatten()
            .or(first)
    }

    fn smooth_impact(&self, bounds: &WorldBox, motion: DVec3, until: f64) -> Option<(f64, DVec3)> {
        let sweep = Sweep {
            terrain: self,
            duration: until,
            // The length of a finite motion may overflow.
            speed: motion.length().min(motion.abs().element_sum()),
            bounds: &|start, end| bounds.translated(motion * start).swept(motion * (end - start)),
            velocity: &|_, _| motion,
            touches: &|patch, time, reach, emit| {
                visit_touches(
                    self,
                    patch,
                    bounds,
                    Adjustment { push: motion * time, skin: 0.0 },
                    reach,
                    emit,
                );
            },
        };
        let hit = sweep.first_approach(&mut FieldPatch::default(), TOUCH)?;
        Some((hit.time, hit.touch.normal))
    }
}

/// The box overlaps the block at the times when it does so along every separating direction.
fn impact(shape: &OrientedBox, motion: DVec3, block: &impl Block) -> Option<(f64, DVec3)> {
    let (mut entry, mut exit) = (None::<(f64, DVec3)>, f64::INFINITY);
    for normal in shape.separating_directions(block) {
        let (gap, rate) = (shape.lowest(normal) - block.span(normal).1, motion.dot(normal));
        if gap < -TOUCH {
            if rate > 0.0 {
                exit = exit.min((-TOUCH - gap) / rate);
            }
        } else if gap + rate >= -TOUCH {
            return None;
        } else if entry.is_none_or(|(time, _)| gap + rate * time > TOUCH) {
            entry = Some((gap / -rate, normal));
        }
    }
    let Some((time, normal)) = entry else {
        let normal = shape.separation(block, 0.0, 0.0).normal;
        return (motion.dot(normal) < -TOUCH).then_some((0.0, normal));
    };
    (time < exit).then_some((time.max(0.0), normal))
}

/// What is left of `motion` once it goes into none of the surfaces, the last of which is new.
fn slide(motion: DVec3, normals: &[DVec3]) -> DVec3 {
    let Some((&new, earlier)) = normals.split_last() else { return motion };
    let creases = earlier.iter().filter_map(|old| old.cross(new).try_normalize());
    let mut ways = std::iter::once(motion.reject_from_normalized(new))
        .chain(creases.map(|crease| motion.project_onto_normalized(crease)));
    ways.find(|way| earlier.iter().all(|old| way.dot(*old) >= -TOUCH)).unwrap_or_default()
}
