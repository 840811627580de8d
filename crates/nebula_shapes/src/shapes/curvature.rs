//! Where a planet's curved blocks are made flat for one part.
//!
//! A block's top is the plane that touches its sphere at a focus. Under a small part, one plane below its
//! middle is true enough everywhere. A long part has its focus where it comes nearest to each block, and
//! meets the plane only in a window around that.

use super::part::{Core, Part};
use super::tolerance::FLUSH;
use crate::gjk::{self, Vertex};
use nebula_voxel::DVec3;
use nebula_voxel::convex::{Block, Fit, Solid};
use std::borrow::Cow;

/// The sphere falls at most this far below the plane under a small part, in metres.
const SMALL_SAG: f64 = 2.0 * FLUSH;

/// The same at the sides of a window. A long part rests at any tilt that leaves its centre of mass over the
/// window, so this is also how far that may lie too high. With a narrower one it would rock for longer.
const WINDOW_SAG: f64 = FLUSH / 2.0;

/// A long part is lifted by this many metres to find where it is nearest to a block that it may overlap.
const LIFT: f64 = 0.25;

/// How far from its focus a plane is `sag` above a sphere.
fn reach_at(sag: f64, radius: f64) -> f64 {
    (2.0 * sag * radius).sqrt()
}

impl<C: Core> Part<C> {
    /// `block`, made truest where this part can meet it.
    #[inline(always)]
    pub fn fit<'b, B: Block>(&self, block: &'b B) -> Cow<'b, B> {
        block.fitted(|bottom| {
            let middle = self.bounds.center();
            if middle.length_squared() < bottom * bottom {
                Fit { focus: middle, ceiling_drop: self.ceiling_drop() }
            } else if self.is_small() {
                Fit { focus: self.focus.unwrap_or(middle), ceiling_drop: 0.0 }
            } else {
                Fit { focus: self.focus_on(block), ceiling_drop: 0.0 }
            }
        })
    }

    /// Whether one plane stands for a planet's curve all under it.
    #[inline]
    pub fn is_small(&self) -> bool {
        let middle = self.bounds.center();
        self.reach_from(middle).powi(4) < (2.0 * SMALL_SAG).powi(2) * middle.length_squared()
    }

    /// Whether the plane under another point stands for the curve under its middle.
    pub fn is_near(&self, focus: DVec3) -> bool {
        let (up, radius) = focus.normalize_and_length();
        self.bounds.center().reject_from_normalized(up).length() < reach_at(SMALL_SAG, radius)
    }

    /// Half the width of the window in which it meets a curved top, unless it is small. It widens with the
    /// overlap, or a hard push on one side would only rock the part over to the other.
    #[inline]
    pub fn window(&self, gap: f64) -> Option<f64> {
        let sag = WINDOW_SAG.max(-gap / 2.0);
        (!self.is_small()).then(|| reach_at(sag, self.bounds.center().length()))
    }

    /// A long part's deepest point, if that is the focus of a top with this normal. Its lowest corner along the
    /// normal may be as deep, but is far off, where the sphere has fallen away.
    #[cold]
    pub fn point_over_focus(&self, normal: DVec3) -> Option<DVec3> {
        let deepest = self.closest_core_point(DVec3::ZERO);
        let is_over = deepest.reject_from_normalized(normal).length() < FLUSH;
        is_over.then(|| deepest - normal * self.radius)
    }

    /// For a long part. Blocks near its deepest point share that focus, and so a normal.
    #[inline(never)]
    fn focus_on(&self, block: &impl Block) -> DVec3 {
        let deepest = self.closest_core_point(DVec3::ZERO);
        if block.is_within_walls(deepest) {
            return deepest;
        }
        let (up, radius) = deepest.normalize_and_length();
        let lowest = |direction| {
            let point = block.curved_support(direction);
            Vertex { point, offset: self.lowest_core_point(direction) + up * LIFT - point }
        };
        let nearest = gjk::closest(lowest, up, 0.0).map(|vertex| vertex.point);
        let is_apart = |point: &DVec3| {
            point.reject_from_normalized(up).length() > reach_at(WINDOW_SAG, radius)
        };
        nearest.filter(is_apart).unwrap_or(deepest)
    }

    /// How much sooner it meets a curved ceiling than the plane that touches that over its middle.
    fn ceiling_drop(&self) -> f64 {
        let up = self.bounds.center().normalize_or(DVec3::Y);
        let highest = self.lowest_core_point(-up);
        let farthest = self.lowest_core_point(-highest.normalize_or(up));
        farthest.length() - highest.dot(up)
    }
}
