//! From a GeoTIFF's units to metres and degrees.

use super::keys::{GeoKeys, Key};
use super::{Tags, damaged};
use crate::Fault;
use tiff::tags::Tag;

const UNITS: &str = include_str!("epsg_units.txt");
const SYSTEMS: &str = include_str!("epsg_systems.txt");
const MERIDIANS: &str = include_str!("epsg_meridians.txt");

/// GDAL's tag for a band's scale, offset and unit, as XML.
const GDAL_METADATA: u16 = 42_112;

const FOOT: f64 = 0.3048;
const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;

/// Metres are `sample * scale + offset`.
pub(super) struct HeightScale {
    scale: f64,
    offset: f64,
}

impl HeightScale {
    pub fn read(tags: &mut Tags, keys: &GeoKeys) -> Result<Self, Fault> {
        let band = Band::read(tags)?;
        let (scale, offset) = match (band.scale, band.offset) {
            (None, None) => vertical_transform(tags, keys)?,
            (scale, offset) => (scale.unwrap_or(1.0), offset.unwrap_or(0.0)),
        };
        let system =
            keys.code(Key::VerticalSystem).and_then(|code| look_up(SYSTEMS, code)).unwrap_or(1.0);
        let unit = match (band.unit, keys.code(Key::VerticalUnit)) {
            (Some(metres), _) => metres,
            (None, Some(code)) => unit_of_length(code)?,
            (None, None) => system.abs(),
        };
        // A system of depths counts downward, in whatever unit.
        let metres = unit.copysign(system);
        Ok(Self { scale: scale * metres, offset: offset * metres })
    }

    pub fn to_metres(&self, sample: f64) -> f64 {
        sample * self.scale + self.offset
    }
}

/// The scale and offset along Z, which count only in a file that has a vertical system.
fn vertical_transform(tags: &mut Tags, keys: &GeoKeys) -> Result<(f64, f64), Fault> {
    let scales = tags.reals(Tag::ModelPixelScaleTag)?;
    let tie_point = tags.reals(Tag::ModelTiepointTag)?;
    Ok(match (keys.code(Key::VerticalSystem), &scales[..], &tie_point[..]) {
        (Some(_), &[_, _, scale], &[_, _, sample, _, _, height]) if scale != 0.0 => {
            (scale, height - sample * scale)
        }
        _ => (1.0, 0.0),
    })
}

/// What GDAL says of the first band.
#[derive(Default)]
struct Band {
    scale: Option<f64>,
    offset: Option<f64>,
    /// In metres.
    unit: Option<f64>,
}

impl Band {
    fn read(tags: &mut Tags) -> Result<Self, Fault> {
        let mut band = Self::default();
        let Some(xml) = tags.text(Tag::from_u16_exhaustive(GDAL_METADATA))? else {
            return Ok(band);
        };
        let document = roxmltree::Document::parse(&xml)
            .map_err(|cause| damaged(format!("its GDAL metadata is garbled: {cause}")))?;
        for item in document.descendants().filter(|item| item.attribute("sample") == Some("0")) {
            let text = item.text().unwrap_or_default().trim();
            let number = || {
                let number = text.parse::<f64>().ok().filter(|number| number.is_finite());
                number.ok_or_else(|| damaged(format!("{text:?} is not a scale or an offset")))
            };
            match item.attribute("role") {
                Some("scale") => band.scale = Some(number()?),
                Some("offset") => band.offset = Some(number()?),
                Some("unittype") => band.unit = unit_by_name(text),
                _ => {}
            }
        }
        Ok(band)
    }
}

/// The name is free text, and may not be of a length at all.
fn unit_by_name(name: &str) -> Option<f64> {
    let letters =
        name.to_ascii_lowercase().replace(|letter: char| !letter.is_ascii_alphabetic(), "");
    let word = letters.replace("feet", "ft").replace("foot", "ft").replace("meter", "metre");
    Some(match word.as_str() {
        "m" | "metre" | "metres" => 1.0,
        "dm" | "decimetre" | "decimetres" => 0.1,
        "cm" | "centimetre" | "centimetres" => 0.01,
        "mm" | "millimetre" | "millimetres" => 0.001,
        "km" | "kilometre" | "kilometres" => 1000.0,
        "ft" | "internationalft" | "ftinternational" => FOOT,
        "usft" | "ftus" | "ussurveyft" | "surveyft" => US_SURVEY_FOOT,
        "fathom" | "fathoms" => 6.0 * FOOT,
        _ => return None,
    })
}

/// The metres in one unit of a map projection.
pub(super) fn linear_unit(keys: &GeoKeys) -> Result<f64, Fault> {
    match (keys.real(Key::LinearUnitSize), keys.code(Key::LinearUnit)) {
        (Some(metres), _) => Ok(metres),
        (None, Some(code)) => unit_of_length(code),
        (None, None) => Ok(keys
            .code(Key::ProjectedSystem)
            .and_then(|code| look_up(SYSTEMS, code))
            .unwrap_or(1.0)),
    }
}

/// The degrees in one unit of latitude and longitude.
pub(super) fn angular_unit(keys: &GeoKeys) -> Result<f64, Fault> {
    const RADIAN: u64 = 9101;
    const DEGREE: u64 = 9102;
    const ARC_MINUTE: u64 = 9103;
    const ARC_SECOND: u64 = 9104;
    const GRAD: u64 = 9105;
    const GON: u64 = 9106;
    const DEGREE_IN_ANY_NOTATION: u64 = 9122;
    Ok(match keys.code(Key::AngularUnit) {
        None | Some(DEGREE | DEGREE_IN_ANY_NOTATION) => 1.0,
        Some(RADIAN) => 1f64.to_degrees(),
        Some(ARC_MINUTE) => 1.0 / 60.0,
        Some(ARC_SECOND) => 1.0 / 3600.0,
        Some(GRAD | GON) => 0.9,
        Some(code) => return Err(unknown_unit(code)),
    })
}

/// Where the file's longitudes start, in degrees east of Greenwich.
pub(super) fn prime_meridian(keys: &GeoKeys) -> Result<f64, Fault> {
    match keys.real(Key::PrimeMeridian) {
        Some(angle) => Ok(angle * angular_unit(keys)?),
        None => Ok(keys
            .code(Key::GeographicSystem)
            .and_then(|code| look_up(MERIDIANS, code))
            .unwrap_or(0.0)),
    }
}

fn unit_of_length(code: u64) -> Result<f64, Fault> {
    look_up(UNITS, code).ok_or_else(|| unknown_unit(code))
}

fn unknown_unit(code: u64) -> Fault {
    Fault::Unsupported(format!(
        "its unit, number {code}, is unknown; convert it to metres or degrees"
    ))
}

/// The first number of the line that lists `code`.
fn look_up(table: &str, code: u64) -> Option<f64> {
    let holds_code = |range: &str| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let [first, last] = [first, last].map(|end| end.parse().expect("the table lists codes"));
        (first..=last).contains(&code)
    };
    let lines = table.lines().filter(|line| !line.starts_with('#'));
    let mut rows = lines.filter_map(|line| line.split_once(' '));
    let (metres, _) = rows.find(|(_, codes)| codes.split(' ').any(holds_code))?;
    metres.parse().ok()
}
