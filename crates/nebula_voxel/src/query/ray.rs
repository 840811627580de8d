//! Ray casts, which cross empty space in ever larger strides.

use super::Phase;
use crate::brick::{self, Mask};
use crate::grid::{Crossing, RayPath, Tracer};
use crate::terrain::Octant;
use crate::window::Voxels;
use crate::{Cell, Face, MaterialId, RegionBounds, Snapshot, WorldPoint};
use glam::DVec3;

/// The level of the longest stride.
const TOP_LEVEL: u8 = 24;

/// Where a ray met the terrain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// Metres from the ray's origin.
    pub distance: f64,
    /// The point that was hit.
    pub point: WorldPoint,
    /// The unit normal of `face`, or zero if there is none.
    pub normal: DVec3,
    /// The cell that was hit.
    pub cell: Cell,
    /// The side of `cell` that the ray came in by, or `None` if it started inside.
    pub face: Option<Face>,
    /// What `cell` holds.
    pub material: MaterialId,
    /// The cell in front of `face`: where a placed block would go.
    pub previous: Option<Cell>,
}

impl Snapshot {
    /// The first solid cell along a ray, within `max_distance` metres.
    ///
    /// `direction` may have any length. A ray that starts in solid hits at distance 0. One that
    /// runs in the plane between two cells hits whichever side is solid first, unless it starts
    /// on that side's surface.
    pub fn cast_ray(
        &self,
        origin: impl Into<WorldPoint>,
        direction: DVec3,
        max_distance: f64,
    ) -> Option<RayHit> {
        self.cast_ray_to(Phase::Solid, origin.into(), direction, max_distance)
    }

    /// As [`Self::cast_ray`], for the first cell of either phase.
    pub fn cast_ray_to(
        &self,
        phase: Phase,
        origin: WorldPoint,
        direction: DVec3,
        max_distance: f64,
    ) -> Option<RayHit> {
        let direction = (direction / direction.abs().max_element()).try_normalize()?;
        if !origin.0.is_finite() {
            return None;
        }
        let walk = Walk { terrain: self, phase, max_distance };
        let start = (phase == Phase::Solid && self.grid().is_core(origin))
            .then(|| self.grid().to_grid(origin).cell());
        let Crossing { distance, cell, face } = match start {
            Some(cell) => Crossing { distance: 0.0, cell, face: None },
            None => self.grid().trace(origin.0, direction, walk)?,
        };
        let point = origin + direction * distance;
        Some(RayHit {
            distance,
            point,
            normal: face.map_or(DVec3::ZERO, |face| self.grid().normal(cell, face, point)),
            cell,
            face,
            material: self.get(cell),
            previous: face.map(|face| self.cell_beyond(cell, face)),
        })
    }

    fn cell_beyond(&self, cell: Cell, face: Face) -> Cell {
        self.grid().neighbor(cell, face).map_or(cell + face.step(), |(next, _)| next)
    }
}

struct Walk<'a> {
    terrain: &'a Snapshot,
    phase: Phase,
    max_distance: f64,
}

impl Tracer for Walk<'_> {
    type Output = Option<Crossing>;

    fn follow(mut self, path: &impl RayPath) -> Option<Crossing> {
        let (mut first, mut inside, mut all_inside) = (None, None, true);
        for start in path.starts() {
            match self.lane(path, start) {
                Some(hit) if hit.cell == start.cell && !self.came_from_outside(&hit) => {
                    inside = Some(Crossing { face: None, ..hit });
                }
                hit => {
                    all_inside = false;
                    if let Some(hit) = hit {
                        (first, self.max_distance) = (Some(hit), hit.distance.next_down());
                    }
                }
            }
        }
        if all_inside { inside } else { first }
    }
}

impl Walk<'_> {
    fn wants(&self, solid: bool) -> bool {
        solid == (self.phase == Phase::Solid)
    }

    fn came_from_outside(&self, hit: &Crossing) -> bool {
        hit.face.is_some_and(|face| {
            !self.wants(self.terrain.is_solid(self.terrain.cell_beyond(hit.cell, face)))
        })
    }

    fn lane(&self, path: &impl RayPath, mut at: Crossing) -> Option<Crossing> {
        let mut level = brick::LEVEL;
        while at.distance <= self.max_distance {
            let octant = Octant::around(at.cell, level);
            let (cells, from) = (octant.cells(), at.cell);
            if level == brick::LEVEL {
                let crossed = |mask: &Mask| self.cross_brick(path, &cells, mask, at);
                match self.terrain.with_solid(&cells, crossed)? {
                    Crossed::Hit(hit) => return Some(hit),
                    Crossed::Empty(next) => at = next,
                    Crossed::Missed(next) => {
                        at = next;
                        continue;
                    }
                }
            } else if self.phase.is_absent_from(self.terrain.octant_content(octant)) {
                at = path.leave(&cells, &at)?;
            } else {
                level -= 1;
                continue;
            }
            if level < TOP_LEVEL
                && Octant::around(from, level + 1) != Octant::around(at.cell, level + 1)
            {
                level += 1;
            }
        }
        None
    }

    #[inline]
    fn cross_brick(
        &self,
        path: &impl RayPath,
        place: &RegionBounds,
        solid: &Mask,
        mut at: Crossing,
    ) -> Option<Crossed> {
        if solid == if self.wants(true) { Mask::EMPTY } else { Mask::FULL } {
            return path.leave(place, &at).map(Crossed::Empty);
        }
        while !self.wants(solid.get(at.cell)) {
            at = path.step(&at).filter(|next| next.distance <= self.max_distance)?;
            if !place.contains(at.cell) {
                return Some(Crossed::Missed(at));
            }
        }
        Some(Crossed::Hit(at))
    }
}

/// How a ray fared in one brick.
enum Crossed {
    Hit(Crossing),
    /// There was something to hit, so its neighbours are worth a close look too.
    Missed(Crossing),
    Empty(Crossing),
}
