//! The lines of a grid that run straight up.

use super::planet::PlanetGrid;
use super::{Grid, Map};
use crate::{GridPoint, WorldPoint};
use glam::{DVec2, DVec3};

/// The points of a grid that are above and below one. On every grid they lie on a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertical {
    /// The one at the bottom of layer 0.
    pub place: GridPoint,
    /// Where that is in the world.
    pub foot: WorldPoint,
    /// From one layer to the next, in metres.
    pub rise: DVec3,
}

impl Grid {
    /// The vertical through a point.
    pub fn vertical(&self, point: GridPoint) -> Vertical {
        self.verticals([point.0.x], [point.0.z]).next().expect("there is one place")
    }

    /// The verticals at each of `xs` for each of `zs`, which are on or beside one of its
    /// [regions](Self::regions). On a planet this is much quicker than taking them one by one.
    #[inline]
    pub fn verticals<const N: usize>(
        &self,
        xs: [f64; N],
        zs: [f64; N],
    ) -> impl Iterator<Item = Vertical> {
        let face = PlanetGrid::face_at(xs.first().map_or(0, |&x| x as i32));
        let slopes = [(0, xs), (2, zs)].map(|(axis, places)| match &self.map {
            Map::Flat(_) => places,
            Map::Planet(planet) => places.map(|place| planet.slope(face, axis, place)),
        });
        (0..N * N).map(move |index| {
            let (x, z) = (index % N, index / N);
            let place = GridPoint(DVec3::new(xs[x], 0.0, zs[z]));
            let (foot, rise) = match &self.map {
                Map::Flat(flat) => (flat.to_world(place.0), flat.edges.y_axis),
                Map::Planet(planet) => {
                    let up = planet.direction(face, DVec2::new(slopes[0][x], slopes[1][z]));
                    (up * planet.radius, up * planet.thickness)
                }
            };
            Vertical { place, foot: foot.into(), rise }
        })
    }
}
