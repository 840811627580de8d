//! Flat convex polygons, cut by the parts of block shapes.

use super::part::ON_PLANE;
use crate::convex::Plane;
use glam::DVec3;
use smallvec::SmallVec;

/// A flat convex polygon in cells, counter-clockwise seen from the air.
#[derive(Clone, Debug, PartialEq)]
pub struct Polygon(SmallVec<[DVec3; 4]>);

impl Polygon {
    /// Drops corners that repeat. `None` if it has no area.
    pub(super) fn new(corners: impl IntoIterator<Item = DVec3>) -> Option<Self> {
        let is_same = |a: &DVec3, b: &DVec3| a.distance_squared(*b) < ON_PLANE * ON_PLANE;
        let mut corners = SmallVec::<[DVec3; 4]>::from_iter(corners);
        corners.dedup_by(|a, b| is_same(a, b));
        if is_same(corners.first()?, corners.last()?) {
            corners.pop();
        }
        let polygon = Self(corners);
        (polygon.0.len() >= 3 && polygon.doubled_area().length() > ON_PLANE).then_some(polygon)
    }

    /// Its corners.
    pub fn corners(&self) -> &[DVec3] {
        &self.0
    }

    /// Its unit normal, out of the solid.
    pub fn normal(&self) -> DVec3 {
        self.doubled_area().normalize()
    }

    fn doubled_area(&self) -> DVec3 {
        let first = self.0[0];
        self.0[1..].windows(2).map(|side| (side[0] - first).cross(side[1] - first)).sum()
    }

    /// Quadrilaterals that cover it. Both halves of each have an area, so a triangle gets a fourth corner
    /// on one side.
    pub fn quads(&self) -> impl Iterator<Item = [DVec3; 4]> {
        let corners = &self.0;
        (1..corners.len() - 1).step_by(2).map(|index| match corners[index..] {
            [b, c, d, ..] => [corners[0], b, c, d],
            _ => {
                let (b, d) = (corners[index], corners[index + 1]);
                [corners[0], b, b.midpoint(d), d]
            }
        })
    }

    /// Adds to `outside` the pieces of it that are not behind all of `planes`.
    ///
    /// A piece that lies in a plane is behind that if they face each other. If they face the same way, it is
    /// behind only if it `loses_ties`.
    pub(crate) fn subtract(self, planes: &[Plane], loses_ties: bool, outside: &mut Vec<Self>) {
        let (normal, start) = (self.normal(), outside.len());
        let mut inside = self.clone();
        for plane in planes {
            let is_in_plane = inside.0.iter().all(|&point| plane.distance(point).abs() < ON_PLANE);
            if is_in_plane && (loses_ties || normal.dot(plane.normal) < 0.0) {
                continue;
            }
            let behind = inside.where_positive(|point| -plane.distance(point));
            let Some(behind) = behind.filter(|_| !is_in_plane) else {
                // Nothing of it is hidden, so it stays in one piece.
                outside.truncate(start);
                return outside.push(self);
            };
            outside.extend(inside.where_positive(|point| plane.distance(point)));
            inside = behind;
        }
    }

    fn where_positive(&self, height: impl Fn(DVec3) -> f64) -> Option<Self> {
        let mut kept = SmallVec::<[DVec3; 8]>::new();
        let mut from = self.0[self.0.len() - 1];
        for &to in &self.0 {
            let (start, end) = (height(from), height(to));
            if start * end < 0.0 {
                kept.push(from.lerp(to, start / (start - end)));
            }
            if end >= 0.0 {
                kept.push(to);
            }
            from = to;
        }
        Self::new(kept)
    }
}
