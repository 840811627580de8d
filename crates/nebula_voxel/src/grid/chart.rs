//! A quick map from the world to the cells of one small region.

use super::planet::PlanetGrid;
use super::{Grid, Map};
use crate::{Cell, GridPoint, RegionBounds};
use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

/// Up to this tangent, three terms of the series give its angle to a ten-billionth of a radian.
const SMALL_TANGENT: f64 = 0.04;

/// Gives places in cells from a region's low corner. On a planet it goes on past the edges of the region's face.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Chart {
    Flat {
        corner: DVec3,
        edges: DMat3,
        inverse: DMat3,
    },
    Planet {
        /// For X and Z: the normal of the wall through the low corner, and the direction up that wall.
        walls: [[DVec3; 2]; 2],
        cells_per_radian: f64,
        /// Of the low corner.
        radius: f64,
        layers_per_metre: f64,
    },
}

impl Chart {
    /// `home` is a cell of the face that it is for.
    pub fn new(grid: &Grid, region: &RegionBounds, home: Cell) -> Self {
        let GridPoint(corner) = region.corner(0);
        match &grid.map {
            Map::Flat(flat) => Self::Flat {
                corner: flat.to_world(corner),
                edges: flat.edges,
                inverse: flat.inverse,
            },
            Map::Planet(planet) => {
                let face = PlanetGrid::face_at(home.0.x);
                let axes = planet.axes(face);
                let walls = [0, 2].map(|axis| {
                    let slope = planet.slope(face, axis, corner[axis]);
                    [planet.wall(face, axis, slope), axes.y_axis + axes.col(axis) * slope]
                });
                Self::Planet {
                    walls,
                    cells_per_radian: planet.half() / std::f64::consts::FRAC_PI_4,
                    radius: planet.radius_at(corner.y),
                    layers_per_metre: planet.thickness.recip(),
                }
            }
        }
    }

    /// A point's place, and a matrix whose columns are the gradients of its three coordinates.
    #[inline(always)]
    pub fn locate(&self, point: DVec3) -> (DVec3, DMat3) {
        match *self {
            Self::Flat { corner, ref inverse, .. } => {
                (*inverse * (point - corner), inverse.transpose())
            }
            Self::Planet { walls, cells_per_radian, radius, layers_per_metre } => {
                let along = |[normal, up]: [DVec3; 2]| {
                    let (beside, above) = (point.dot(normal), point.dot(up));
                    let gradient = (normal * above - up * beside)
                        * (cells_per_radian / (beside * beside + above * above));
                    (angle(beside / above) * cells_per_radian, gradient)
                };
                let ((x, along_x), (z, along_z)) = (along(walls[0]), along(walls[1]));
                let distance = point.length();
                let place = DVec3::new(x, (distance - radius) * layers_per_metre, z);
                (place, DMat3::from_cols(along_x, point * (layers_per_metre / distance), along_z))
            }
        }
    }

    /// The point that has a place.
    #[inline]
    pub fn point_at(&self, place: DVec3) -> DVec3 {
        match *self {
            Self::Flat { corner, ref edges, .. } => corner + *edges * place,
            Self::Planet { walls, cells_per_radian, radius, layers_per_metre } => {
                let wall = |[normal, up]: [DVec3; 2], cells: f64| {
                    normal - up * libm::tan(cells / cells_per_radian)
                };
                wall(walls[1], place.z).cross(wall(walls[0], place.x)).normalize()
                    * (radius + place.y / layers_per_metre)
            }
        }
    }

    /// A bound on how many cells a move of one metre can cross, near a point.
    pub fn cells_per_metre(&self, near: DVec3) -> f64 {
        let (_, gradients) = self.locate(near);
        // No eigenvalue of a matrix exceeds its greatest sum of a row.
        let sums = (gradients.transpose() * gradients).abs() * DVec3::ONE;
        sums.max_element().sqrt()
    }
}

#[inline(always)]
fn angle(tangent: f64) -> f64 {
    if tangent.abs() > SMALL_TANGENT {
        return libm::atan(tangent);
    }
    let square = tangent * tangent;
    tangent * (1.0 - square * (1.0 / 3.0 - square * 0.2))
}
