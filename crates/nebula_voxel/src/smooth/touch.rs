//! The points at which a convex solid touches smooth ground.
//!
//! Every point of a solid has to stay out of the ground, so any of them makes a true contact with the field's normal
//! there. The work is to find the few that matter: the deepest, and the corners of the side that it rests on.

use super::descent::{Spot, descend, minima};
use super::{FieldPatch, Probe};
use crate::WorldBox;
use crate::convex::{MAX_OUTLINE, Outline, Solid};
use arrayvec::ArrayVec;
use glam::DVec3;

/// Ground is gentle under a solid if its normal turns by less than this from the solid's middle to its side, in
/// radians. One normal then tells which side is the lowest.
const GENTLE_TURN: f64 = 0.6;

/// The cosine of 10°. Normals that are nearer than that meet the same side of a solid.
const SAME_SIDE: f64 = 0.985;

/// A depth that is not worth searching for, in metres.
const NEGLIGIBLE: f64 = 1e-4;

/// A point is settled once it would move by less than this many voxels.
const SETTLED: f64 = 0.03;

/// A point of a solid that is near smooth ground, or in it.
#[derive(Clone, Copy, Debug)]
pub struct FieldTouch {
    /// On the solid.
    pub point: DVec3,
    /// Out of the ground.
    pub normal: DVec3,
    /// In metres, and negative in the ground.
    pub gap: f64,
}

/// A point of a solid's core, with the field where its rounding comes nearest to the ground.
#[derive(Clone, Copy)]
pub(super) struct Foot {
    pub core: DVec3,
    pub probe: Probe,
}

impl Foot {
    #[inline(always)]
    pub fn to_touch(self, radius: f64) -> FieldTouch {
        let Probe { normal, gap, .. } = self.probe;
        FieldTouch { point: self.core - normal * radius, normal, gap }
    }
}

impl FieldPatch {
    /// Gives the points of a solid that are within `reach` of the ground. It looks for them only in `within`.
    ///
    /// Gentle ground that bulges up between a solid's corners by less than `sag` metres is taken as flat.
    #[inline]
    pub fn touches(
        &self,
        solid: &impl Solid,
        within: &WorldBox,
        reach: f64,
        sag: f64,
        emit: impl FnMut(FieldTouch),
    ) {
        if !self.has_ground() {
            return;
        }
        let mut finder = Finder {
            patch: self,
            solid,
            radius: solid.radius(),
            reach,
            sag: sag.max(NEGLIGIBLE),
            emit,
        };
        let (bounds, size) = (solid.bounds(), solid.reach());
        let is_gentle = self.curvature() * size < GENTLE_TURN && size < 2.0 * self.voxel_size();
        match (is_gentle && within.contains(&bounds)).then(|| self.probe(bounds.center())).flatten()
        {
            Some(middle) if middle.value < 0.0 && self.is_far(&middle, size + reach) => {}
            Some(middle) => finder.on_gentle_ground(middle),
            None => finder.on_any_ground(within),
        }
    }

    /// The foot of a core point, given a normal to start from.
    #[inline(always)]
    pub(super) fn foot(&self, core: DVec3, radius: f64, mut normal: DVec3) -> Option<Foot> {
        const MAX_ROUNDS: usize = 4;
        let settled = SETTLED * self.voxel_size();
        let mut rounds = 0;
        loop {
            let mut probe = self.probe(core - normal * radius)?;
            let shift = (normal - probe.normal) * radius;
            rounds += 1;
            if shift.length_squared() < settled * settled || rounds == MAX_ROUNDS {
                probe.gap += shift.dot(probe.normal);
                return Some(Foot { core, probe });
            }
            normal = probe.normal;
        }
    }
}

struct Finder<'a, S, F> {
    patch: &'a FieldPatch,
    solid: &'a S,
    radius: f64,
    reach: f64,
    sag: f64,
    emit: F,
}

impl<S: Solid, F: FnMut(FieldTouch)> Finder<'_, S, F> {
    #[inline(always)]
    fn add(&mut self, foot: Foot) {
        if foot.probe.gap <= self.reach {
            (self.emit)(foot.to_touch(self.radius));
        }
    }

    #[inline(always)]
    fn on_gentle_ground(&mut self, middle: Probe) {
        let mut side = Outline::new();
        self.solid.lowest_side(middle.normal, &mut side);
        let mut corners = ArrayVec::<Foot, MAX_OUTLINE>::new();
        for &corner in &side {
            corners.extend(self.patch.foot(corner, self.radius, middle.normal));
        }
        let Some(mut lowest) = corners.first().copied() else { return };
        let mut add = |finder: &mut Self, foot: Foot| {
            finder.add(foot);
            if foot.probe.gap < lowest.probe.gap {
                lowest = foot;
            }
        };
        for (index, &corner) in corners.iter().enumerate() {
            add(self, corner);
            if let Some(next) = next_corner(&corners, index)
                && let Some(between) = self.lowest_between(&corner, next, self.sag)
            {
                add(self, between);
            }
        }
        // The ground may bulge into the middle of a face, or a curved side may have a lower point.
        let bulge = self.patch.curvature() * self.solid.reach().powi(2);
        if self.solid.has_faces() && lowest.probe.gap < self.reach + bulge {
            let start = Spot { point: lowest.to_touch(self.radius).point, probe: lowest.probe };
            if let Some(spot) = descend(self.patch, self.solid, start, |_| false)
                && spot.probe.gap < lowest.probe.gap - self.sag
            {
                self.add(spot.to_foot(self.solid));
            }
        }
    }

    #[inline(never)]
    fn on_any_ground(&mut self, within: &WorldBox) {
        let Some(within) = within.intersection(&self.solid.bounds()) else { return };
        let mut normals = ArrayVec::<DVec3, 8>::new();
        for foot in minima(self.patch, self.solid, &within, self.reach) {
            self.add(foot);
            let is_new = |normal: &DVec3| normal.dot(foot.probe.normal) < SAME_SIDE;
            if foot.probe.gap <= self.reach && normals.iter().all(is_new) {
                _ = normals.try_push(foot.probe.normal);
            }
        }
        let mut side = Outline::new();
        for normal in normals {
            side.clear();
            self.solid.lowest_side(normal, &mut side);
            for index in 0..side.len() {
                let edge = next_corner(&side, index)
                    .and_then(|&next| clipped([side[index], next], &within.grown(self.radius)));
                let ends =
                    edge.map(|ends| ends.map(|end| self.patch.foot(end, self.radius, normal)));
                if let Some([Some(start), Some(end)]) = ends {
                    self.add(start);
                    self.along(&start, &end);
                    self.add(end);
                }
            }
        }
    }

    /// Adds the lowest points strictly within an edge of any length.
    fn along(&mut self, start: &Foot, end: &Foot) {
        let length = start.core.distance(end.core);
        let is_clear = |foot: &Foot| {
            foot.probe.value < 0.0 && self.patch.is_far(&foot.probe, length / 2.0 + self.reach)
        };
        if is_clear(start) && is_clear(end) {
            return;
        }
        if length <= self.patch.bump_spacing() * self.patch.voxel_size() {
            self.lowest_between(start, end, 0.0).into_iter().for_each(|foot| self.add(foot));
        } else if let Some(middle) =
            self.patch.foot(start.core.midpoint(end.core), self.radius, start.probe.normal)
        {
            self.along(start, &middle);
            self.along(&middle, end);
        }
    }

    /// The lowest point strictly between two, if it is within reach and over `sag` deeper than both.
    #[inline(always)]
    fn lowest_between(&self, start: &Foot, end: &Foot, sag: f64) -> Option<Foot> {
        let edge = end.core - start.core;
        let (down, up) = (start.probe.normal.dot(edge), end.probe.normal.dot(edge));
        let bulges = down < -NEGLIGIBLE && up > NEGLIGIBLE;
        // The tangents at the two ends lie under the curve between them.
        let least_gap = || (start.probe.gap * up - end.probe.gap * down + down * up) / (up - down);
        let wanted = self.reach.min(start.probe.gap.min(end.probe.gap) - sag);
        let found = (bulges && least_gap() <= wanted).then(|| self.search_between(*start, *end))?;
        found.filter(|foot| foot.probe.gap <= wanted)
    }

    #[inline(never)]
    fn search_between(&self, mut start: Foot, mut end: Foot) -> Option<Foot> {
        const MAX_ROUNDS: usize = 5;
        let direction = (end.core - start.core).normalize();
        let slope = |foot: &Foot| foot.probe.normal.dot(direction);
        let mut lowest = None;
        for _ in 0..MAX_ROUNDS {
            let (down, up) = (slope(&start), slope(&end));
            let share = down / (down - up);
            let normal =
                start.probe.normal.lerp(end.probe.normal, share).normalize_or(start.probe.normal);
            let found = self.patch.foot(start.core.lerp(end.core, share), self.radius, normal)?;
            lowest = Some(found);
            let curvature = (up - down) / start.core.distance(end.core);
            if slope(&found).powi(2) < 2.0 * curvature * NEGLIGIBLE {
                break;
            }
            *(if slope(&found) < 0.0 { &mut start } else { &mut end }) = found;
        }
        lowest
    }
}

/// The other end of the edge that starts at a corner. A point has no edge, and a segment has one.
#[inline(always)]
fn next_corner<T>(corners: &[T], index: usize) -> Option<&T> {
    corners.get(index + 1).or(corners.first().filter(|_| corners.len() > 2))
}

/// The part of a segment that lies in a box.
fn clipped([start, end]: [DVec3; 2], bounds: &WorldBox) -> Option<[DVec3; 2]> {
    let entry = |from: DVec3, to: DVec3| {
        let share = bounds.time_of_entry(&WorldBox::new(from, from), to - from);
        (share <= 1.0).then(|| from.lerp(to, share))
    };
    Some([entry(start, end)?, entry(end, start)?])
}
