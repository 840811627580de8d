//! Where the origin of an f32 engine should be, in a world too large for f32.

use crate::{DVec3, Grid, WorldBox, WorldPoint};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::hash::Hash;

/// Within this many metres on each axis, f32 places a body to a quarter of a millimetre.
pub const F32_REACH: f64 = 4096.0;

/// The origin moves when the middle of the awake bodies is this far from it, in metres. Within that,
/// f32 keeps a slide of 2 m/s true to 0.1%.
const MAX_DRIFT: f64 = 128.0;

/// The origin has moved. Subtract [`Self::shift`] from any position that is kept in the engine's
/// coordinates, such as a camera's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OriginMove {
    /// Where it was.
    pub from: WorldPoint,
    /// Where it is now.
    pub to: WorldPoint,
}

impl OriginMove {
    /// How far it went.
    pub fn shift(&self) -> DVec3 {
        self.to - self.from
    }

    /// The move that is due, if any: to the middle of the bodies that are `awake`, which are given from
    /// the origin, or if there are none, to a `viewer`.
    pub fn due(
        grid: &Grid,
        from: WorldPoint,
        awake: impl Iterator<Item = DVec3>,
        viewer: Option<WorldPoint>,
    ) -> Option<Self> {
        let mut awake = awake.filter(|place| place.is_finite()).peekable();
        if awake.peek().is_none() {
            // From high up, nothing is near enough for rounding to show.
            let viewer = viewer.filter(|viewer| viewer.0.is_finite())?;
            let has_strayed =
                (viewer - from).length() > 4.0 * MAX_DRIFT + grid.height(viewer).max(0.0) / 4.0;
            return has_strayed.then(|| Self { from, to: from + (viewer - from).round() });
        }
        let spread = WorldBox::enclosing(awake);
        let (middle, half) = (spread.center(), spread.size().max_element() / 2.0);
        let farthest = spread.min.abs().max(spread.max.abs()).max_element();
        let has_strayed =
            middle.abs().max_element() > MAX_DRIFT.max(half / 2.0) || farthest > F32_REACH;
        // A shift by whole metres rounds nothing that comes nearer to the origin.
        let shift = if half + 1.0 < F32_REACH { middle.round() } else { middle };
        // No origin suits bodies that are too far apart, and this one at least suits some.
        (has_strayed && half <= F32_REACH).then(|| Self { from, to: from + shift })
    }
}

/// The exact places of things that have not moved since the origin last did. Far from the origin f32 rounds
/// them, and this is how they come back to where they were.
#[derive(Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "K: Deserialize<'de> + Eq + Hash"))]
pub struct ExactPlaces<K>(HashMap<K, (DVec3, WorldPoint)>);

impl<K> Default for ExactPlaces<K> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Copy + Eq + Hash> ExactPlaces<K> {
    /// Where a thing is that an engine holds at `local` from `origin`.
    pub fn get(&self, key: K, local: DVec3, origin: WorldPoint) -> WorldPoint {
        let kept = self.0.get(&key).filter(|(written, _)| *written == local);
        kept.map_or(origin + local, |&(_, exact)| exact)
    }

    /// Gives each of `things` its place from the new origin, as `round` leaves it, and forgets all others.
    pub fn shift(
        &mut self,
        things: impl Iterator<Item = (K, DVec3)>,
        moved: OriginMove,
        round: impl Fn(DVec3) -> DVec3,
    ) -> Vec<(K, DVec3)> {
        let exact = things.map(|(key, local)| (key, self.get(key, local, moved.from)));
        let places =
            Vec::from_iter(exact.map(|(key, exact)| (key, (round(exact - moved.to), exact))));
        self.0 = places.iter().copied().collect();
        places.into_iter().map(|(key, (local, _))| (key, local)).collect()
    }
}
