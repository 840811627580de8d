//! Where a TIFF's samples lie: which way up, how far apart, and where on the globe.

use super::keys::{GeoKeys, Key};
use super::{Tags, damaged, units};
use crate::Fault;
use crate::heights::metres_per_degree;
use nebula_voxel::glam::{DAffine2, DVec2};
use nebula_voxel::{Georeference, HeightMap, LatLon, Planet};
use tiff::tags::Tag;

/// Values of the keys for the model type and the raster type.
const GEOGRAPHIC: u64 = 2;
const PIXEL_IS_POINT: u64 = 2;

/// The EPSG codes of Web Mercator, old and new, and of World Mercator.
const MERCATOR: [u64; 3] = [3785, 3857, 3395];
const MERCATOR_RADIUS: f64 = 6_378_137.0;

/// All of the Earth's ellipsoids are within this share of its mean radius.
const EARTH_TOLERANCE: f64 = 0.01;

/// Rounding may put a row on the pole this many degrees beyond it.
const POLE_TOLERANCE: f64 = 0.001;

/// Where the file names no system, a step under this is in degrees. A larger one may be in any unit.
const SURELY_DEGREES: f64 = 0.01;

enum System {
    /// The file says nothing of where it is.
    None,
    /// It is of some region, but has no transform: only control points, or a system.
    Unplaced,
    /// In degrees. The planet's radius is in metres, if it is known.
    Geographic { radius: Option<f64> },
    /// In metres on the ground.
    Projected,
}

pub(super) struct Placement {
    /// Columns and rows.
    size: [usize; 2],
    /// From a sample's column and row, to east and north in the system.
    transform: DAffine2,
    system: System,
}

impl Placement {
    pub fn read(tags: &mut Tags, keys: &GeoKeys, size: [usize; 2]) -> Result<Self, Fault> {
        let Some(stored) = stored_transform(tags)? else {
            return Self::without_transform(tags, keys, size);
        };
        if !stored.is_finite() || stored.matrix2.determinant() == 0.0 {
            return Err(damaged("the step between samples is zero or not finite"));
        }
        let inset = if keys.code(Key::RasterType) == Some(PIXEL_IS_POINT) { 0.0 } else { 0.5 };
        let transform = stored * DAffine2::from_translation(DVec2::splat(inset));
        let placement = Self { size, transform, system: System::None };
        let names_system = |key| keys.code(key).is_some();
        match keys.code(Key::ModelType) {
            Some(GEOGRAPHIC) => placement.geographic(keys),
            Some(_) => placement.projected(keys),
            None if names_system(Key::ProjectedSystem) || names_system(Key::LinearUnit) => {
                placement.projected(keys)
            }
            None if names_system(Key::GeographicSystem) => placement.geographic(keys),
            None if placement.fits_on_globe() => {
                let is_sure = stored.matrix2.x_axis.length() < SURELY_DEGREES;
                let radius = is_sure.then_some(Planet::EARTH.radius);
                Ok(Self { system: System::Geographic { radius }, ..placement })
            }
            None => placement.projected(keys),
        }
    }

    fn without_transform(tags: &mut Tags, keys: &GeoKeys, size: [usize; 2]) -> Result<Self, Fault> {
        let picture = Self { size, transform: picture_transform(tags)?, system: System::None };
        let model = keys.code(Key::ModelType);
        let is_tied = !tags.reals(Tag::ModelTiepointTag)?.is_empty();
        match tags.reals(Tag::ModelPixelScaleTag)?[..] {
            [across, down, ..]
                if model != Some(GEOGRAPHIC) && across.min(down) >= SURELY_DEGREES =>
            {
                let transform = DAffine2::from_scale(DVec2::new(across, -down));
                Self { transform, ..picture }.projected(keys)
            }
            [] if model.is_none() && !is_tied => Ok(picture),
            _ => Ok(Self { system: System::Unplaced, ..picture }),
        }
    }

    fn geographic(self, keys: &GeoKeys) -> Result<Self, Fault> {
        let meridian = DVec2::X * units::prime_meridian(keys)?;
        let to_degrees = DAffine2::from_scale(DVec2::splat(units::angular_unit(keys)?));
        let transform = DAffine2::from_translation(meridian) * to_degrees * self.transform;
        let earth = Planet::EARTH.radius;
        let other_planet = keys
            .real(Key::SemiMajorAxis)
            .filter(|axis| (axis / earth - 1.0).abs() > EARTH_TOLERANCE);
        let system = System::Geographic { radius: Some(other_planet.unwrap_or(earth)) };
        Ok(Self { transform, system, ..self })
    }

    fn projected(self, keys: &GeoKeys) -> Result<Self, Fault> {
        let mut metres = units::linear_unit(keys)?;
        // Mercator stretches the ground by the secant of the latitude. Local projections hardly do.
        if keys.code(Key::ProjectedSystem).is_some_and(|code| MERCATOR.contains(&code)) {
            metres /= libm::cosh(self.middle().y / MERCATOR_RADIUS);
        }
        let transform = DAffine2::from_scale(DVec2::splat(metres)) * self.transform;
        Ok(Self { transform, system: System::Projected, ..self })
    }

    /// The column and row of the last sample.
    fn last(&self) -> DVec2 {
        DVec2::from(self.size.map(|side| side as f64 - 1.0))
    }

    fn middle(&self) -> DVec2 {
        self.transform.transform_point2(self.last() / 2.0)
    }

    fn fits_on_globe(&self) -> bool {
        let [first, last] =
            [DVec2::ZERO, self.last()].map(|sample| self.transform.transform_point2(sample));
        let is_on_globe =
            |place: DVec2| place.x.abs() <= 360.0 && place.y.abs() <= 90.0 + POLE_TOLERANCE;
        is_on_globe(first) && is_on_globe(last) && (last.x - first.x).abs() <= 360.0
    }

    /// The map of these samples, which are in the file's order.
    pub fn map(mut self, mut samples: Vec<f32>) -> Result<HeightMap, Fault> {
        self.turn_north_up(&mut samples);
        let map = HeightMap::new(self.size[0], self.size[1], samples)?;
        let along = self.transform.matrix2.x_axis;
        let down = self.transform.matrix2.y_axis;
        let length = |step: DVec2| libm::hypot(step.x, step.y);
        match self.system {
            System::None => Ok(map),
            System::Unplaced => Ok(map.regional()),
            System::Projected => {
                let step = [length(along), length(down)];
                Ok(map.with_georeference(Georeference::Projected { step })?.with_spacing(step)?)
            }
            System::Geographic { radius } => {
                let place =
                    Georeference::Degrees { first: self.first_place(), step: [along.x, -down.y] };
                // Adding zero turns a negative zero into a plain one.
                let map =
                    map.with_georeference(place)?.with_skew([down.x + 0.0, -along.y + 0.0])?;
                let Some(radius) = radius else { return Ok(map) };
                let metres = DVec2::from(metres_per_degree(radius, self.middle().y));
                Ok(map.with_spacing([length(along * metres), length(down * metres)])?)
            }
        }
    }

    fn first_place(&self) -> LatLon {
        let [longitude, latitude] = self.transform.translation.to_array();
        let is_on_pole = (90.0..90.0 + POLE_TOLERANCE).contains(&latitude);
        LatLon::new(if is_on_pole { 90.0 } else { latitude }, longitude)
    }

    /// Reorders the samples so that rows run as nearly east as they can, and follow each other southward.
    fn turn_north_up(&mut self, samples: &mut Vec<f32>) {
        let axes = &mut self.transform.matrix2;
        if (axes.x_axis.x * axes.y_axis.y).abs() < (axes.x_axis.y * axes.y_axis.x).abs() {
            let [width, height] = self.size;
            let columns = (0..width).flat_map(|x| samples[x..].iter().step_by(width));
            *samples = columns.copied().collect();
            self.size = [height, width];
            std::mem::swap(&mut axes.x_axis, &mut axes.y_axis);
        }
        let last = self.last();
        if self.transform.matrix2.y_axis.y > 0.0 {
            // A half turn, which is undone along the rows below.
            samples.reverse();
            self.transform.translation = self.transform.transform_point2(last);
            self.transform.matrix2 = -self.transform.matrix2;
        }
        if self.transform.matrix2.x_axis.x < 0.0 {
            samples.chunks_exact_mut(self.size[0]).for_each(<[f32]>::reverse);
            self.transform.translation += self.transform.matrix2.x_axis * last.x;
            self.transform.matrix2.x_axis *= -1.0;
        }
    }
}

/// From a place in the raster to the file's own coordinates.
fn stored_transform(tags: &mut Tags) -> Result<Option<DAffine2>, Fault> {
    let scale = tags.reals(Tag::ModelPixelScaleTag)?;
    let tie_point = tags.reals(Tag::ModelTiepointTag)?;
    let matrix = tags.reals(Tag::ModelTransformationTag)?;
    Ok(match (&scale[..], &tie_point[..], &matrix[..]) {
        (&[across, down, ..], &[column, row, _, x, y, ..], _) => {
            let corner = [x - column * across, y + row * down];
            Some(DAffine2::from_cols_array_2d(&[[across, 0.0], [0.0, -down], corner]))
        }
        (_, _, &[along_x, down_x, _, x, along_y, down_y, _, y, ..]) => {
            Some(DAffine2::from_cols_array_2d(&[[along_x, along_y], [down_x, down_y], [x, y]]))
        }
        _ => None,
    })
}

/// For a plain picture, whose top is north. Its Orientation tag says how it is stored.
fn picture_transform(tags: &mut Tags) -> Result<DAffine2, Fault> {
    const EAST: DVec2 = DVec2::X;
    const NORTH: DVec2 = DVec2::Y;
    let (along, down) = match tags.integer(Tag::Orientation)? {
        Some(2) => (-EAST, -NORTH),
        Some(3) => (-EAST, NORTH),
        Some(4) => (EAST, NORTH),
        Some(5) => (-NORTH, EAST),
        Some(6) => (-NORTH, -EAST),
        Some(7) => (NORTH, -EAST),
        Some(8) => (NORTH, EAST),
        _ => (EAST, -NORTH),
    };
    Ok(DAffine2::from_cols(along, down, DVec2::ZERO))
}
