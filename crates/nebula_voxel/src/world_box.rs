//! Boxes along the world's axes.

use crate::WorldPoint;
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// A box along the world's axes, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WorldBox {
    /// The low corner.
    pub min: DVec3,
    /// The high corner.
    pub max: DVec3,
}

impl FromIterator<Self> for WorldBox {
    /// The smallest box that holds them all.
    fn from_iter<I: IntoIterator<Item = Self>>(boxes: I) -> Self {
        boxes.into_iter().fold(Self::EMPTY, |all, one| all.union(&one))
    }
}

impl WorldBox {
    /// Holds nothing, and adds nothing to a union.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The box between two corners.
    pub fn new(min: impl Into<WorldPoint>, max: impl Into<WorldPoint>) -> Self {
        Self { min: min.into().0, max: max.into().0 }
    }

    /// The box that reaches `half_extents` to each side of `center`.
    #[inline]
    pub fn around(center: impl Into<WorldPoint>, half_extents: DVec3) -> Self {
        let center = center.into().0;
        Self { min: center - half_extents, max: center + half_extents }
    }

    /// The smallest box that holds all the points.
    pub fn enclosing(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().map(|point| Self { min: point, max: point }).collect()
    }

    /// The middle of the box.
    #[inline]
    pub fn center(&self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    /// The length of each side.
    #[inline]
    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }

    /// The box with every side moved out by `margin`.
    #[inline]
    pub fn grown(&self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The box moved by `displacement`.
    #[inline]
    pub fn translated(&self, displacement: DVec3) -> Self {
        Self { min: self.min + displacement, max: self.max + displacement }
    }

    /// The smallest box that holds this one all along a move.
    #[inline]
    pub fn swept(&self, displacement: DVec3) -> Self {
        self.union(&self.translated(displacement))
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The part that lies in both, if they overlap or touch.
    #[inline]
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        min.cmple(max).all().then_some(Self { min, max })
    }

    /// Whether `other` lies wholly inside.
    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    /// The distance from `point` to the farthest corner.
    #[inline]
    pub fn reach_from(&self, point: DVec3) -> f64 {
        (self.max - point).max(point - self.min).length()
    }

    /// When a box that moves at `velocity` first touches this one; infinite if it never does.
    pub fn time_of_entry(&self, mover: &Self, velocity: DVec3) -> f64 {
        let (low, high) = (self.min - mover.max, self.max - mover.min);
        let (mut entry, mut exit) = (0.0, f64::INFINITY);
        for axis in 0..3 {
            if velocity[axis] != 0.0 {
                let (a, b) = (low[axis] / velocity[axis], high[axis] / velocity[axis]);
                entry = a.min(b).max(entry);
                exit = a.max(b).min(exit);
            } else if low[axis] > 0.0 || high[axis] < 0.0 {
                return f64::INFINITY;
            }
        }
        if entry <= exit { entry } else { f64::INFINITY }
    }

    /// The shortest distance between the two boxes; 0 if they overlap.
    #[inline]
    pub fn distance(&self, other: &Self) -> f64 {
        (self.min - other.max).max(other.min - self.max).max(DVec3::ZERO).length()
    }
}
