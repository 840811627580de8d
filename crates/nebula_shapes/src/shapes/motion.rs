//! What a shape cast is given, and what it finds.

use super::body::Body;
use super::parry::query::ShapeCastStatus;
use super::part::{Core, Part};
use super::placement::Placement;
use super::proximity::Nearest;
use nebula_voxel::DVec3;

/// How a body moves through the terrain's space, from time 0.
pub(super) struct Motion<'a> {
    /// Takes the body from where it starts to where it is at a time.
    pub at: &'a dyn Fn(f64) -> Placement,
    pub duration: f64,
    /// Where the point that it turns about starts.
    pub pivot: DVec3,
    pub velocity: DVec3,
    pub spin: DVec3,
    /// A bound on any speed that `velocity` and `spin` leave out.
    pub drift: f64,
}

/// What counts as a hit.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    /// Being within this distance, at the start too.
    Within(f64),
    /// Being within this distance and coming closer.
    Approaching(f64),
    /// A blow that contacts would not handle: for CCD, which must let bodies slide and roll.
    Impact,
}

impl Stop {
    /// How far from the ground it stops.
    pub fn distance(self) -> f64 {
        if let Self::Within(gap) | Self::Approaching(gap) = self { gap } else { 0.0 }
    }
}

pub(super) struct Hit {
    pub time: f64,
    pub nearest: Nearest,
    pub status: ShapeCastStatus,
}

impl Motion<'_> {
    pub fn turns(&self) -> bool {
        self.spin != DVec3::ZERO || self.drift > 0.0
    }

    /// A bound on how far a part's core reaches from the axis that it turns about.
    pub fn arm(&self, part: &Part<impl Core>) -> f64 {
        let Some(axis) = self.spin.try_normalize() else { return 0.0 };
        let (u, v) = axis.any_orthonormal_pair();
        let extent = |side: DVec3| {
            let ends =
                [side, -side].map(|direction| part.lowest_core_point(direction) - self.pivot);
            ends[0].dot(side).abs().max(ends[1].dot(side).abs())
        };
        let (along_u, along_v) = (extent(u), extent(v));
        (along_u * along_u + along_v * along_v).sqrt().min(part.reach_from(self.pivot))
    }

    /// The same for a whole body.
    pub fn arm_of(&self, body: &Body) -> f64 {
        match &body.convex {
            Some(part) => self.arm(part),
            None => self.arm(&body.own_box()),
        }
    }

    /// How far a point `reach` from the axis can stray from a straight line.
    pub fn stray(&self, reach: f64) -> f64 {
        (self.spin.length() * self.duration).min(2.0) * reach + self.drift * self.duration
    }
}
