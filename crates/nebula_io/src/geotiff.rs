//! Heights as TIFF, with GeoTIFF's position and spacing and GDAL's mark for voids.

use crate::Fault;
use crate::heights::MAX_SAMPLES;
use crate::watched::Watched;
use nebula_voxel::{Georeference, HeightMap, LatLon};
use std::io::BufReader;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

/// No compression that is read packs tighter than this, so a header that promises more is lying.
const MAX_RATIO: usize = 4096;

/// GeoTIFF's keys, and the values of theirs that matter here.
const MODEL_TYPE: u16 = 1024;
const GEOGRAPHIC: u16 = 2;
const RASTER_TYPE: u16 = 1025;
const PIXEL_IS_POINT: u16 = 2;

type File<'a> = Decoder<BufReader<Watched<'a>>>;

fn damaged(cause: impl ToString) -> Fault {
    Fault::damaged("TIFF", cause)
}

pub(crate) fn read(bytes: &[u8], progress: &mut dyn FnMut(f64)) -> Result<HeightMap, Fault> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = bytes.len().saturating_mul(MAX_RATIO);
    limits.intermediate_buffer_size = bytes.len();
    let mut file =
        Decoder::new(Watched::reader(bytes, progress)).map_err(damaged)?.with_limits(limits);
    let (width, height) = file.dimensions().map_err(damaged)?;
    Fault::check_limit(u64::from(width) * u64::from(height), MAX_SAMPLES, "samples")?;
    if !matches!(file.colortype().map_err(damaged)?, ColorType::Gray(8..)) {
        return Err(Fault::damaged(
            "height map",
            "it does not have a single band of 8 bits or more",
        ));
    }
    for tag in [Tag::StripByteCounts, Tag::TileByteCounts] {
        if file
            .find_tag_unsigned_vec::<u64>(tag)
            .map_err(damaged)?
            .is_some_and(|counts| counts.contains(&0))
        {
            return Err(Fault::SparseTiff);
        }
    }
    let void = file
        .find_tag(Tag::GdalNodata)
        .and_then(|tag| tag.map(|text| text.into_string()).transpose())
        .map_err(damaged)?;
    let void = void
        .map(|text| {
            text.trim()
                .parse::<f64>()
                .map_err(|_| damaged(format!("{text:?} is not a no-data value")))
        })
        .transpose()?;
    let georeference = georeference(&mut file, [width, height]).map_err(damaged)?;
    let samples = samples(file.read_image().map_err(damaged)?, void);
    let map = HeightMap::new(width as usize, height as usize, samples)?;
    Ok(match georeference {
        Some(georeference) => map.with_georeference(georeference)?,
        None => map,
    })
}

fn samples(image: DecodingResult, void: Option<f64>) -> Vec<f32> {
    // Files often give six digits of a mark at the end of f32's range, and f64's end is infinite in f32.
    let mark = void.map_or(f32::NAN, |void| void as f32);
    let slack = if mark.abs() > 1e30 && mark.is_finite() { mark.abs() * 1e-5 } else { 0.0 };
    let sample =
        |value: f32| if value == mark || (value - mark).abs() <= slack { f32::NAN } else { value };
    macro_rules! convert {
        ($($kind:ident)*) => {
            match image {
                DecodingResult::F16(values) => values.into_iter().map(|value| sample(value.to_f32())).collect(),
                DecodingResult::F32(values) => values.into_iter().map(sample).collect(),
                $(DecodingResult::$kind(values) => values.into_iter().map(|value| sample(value as f32)).collect(),)*
            }
        };
    }
    convert!(U8 U16 U32 U64 I8 I16 I32 I64 F64)
}

fn georeference(file: &mut File, size: [u32; 2]) -> Result<Option<Georeference>, TiffError> {
    let mut numbers = |tag| {
        Ok::<_, TiffError>(
            file.find_tag(tag)?.map(|value| value.into_f64_vec()).transpose()?.unwrap_or_default(),
        )
    };
    let tags = [
        numbers(Tag::ModelPixelScaleTag)?,
        numbers(Tag::ModelTiepointTag)?,
        numbers(Tag::ModelTransformationTag)?,
    ];
    let (step, corner) = match tags.each_ref().map(Vec::as_slice) {
        [&[across, down, ..], &[column, row, _, x, y, ..], _] => {
            ([across, down], [x - column * across, y + row * down])
        }
        [_, _, &[across, 0.0, _, x, 0.0, up, _, y, ..]] => ([across, -up], [x, y]),
        _ => return Ok(None),
    };
    let keys = file.find_tag_unsigned_vec::<u16>(Tag::GeoKeyDirectoryTag)?.unwrap_or_default();
    let key = |id| {
        keys.as_chunks()
            .0
            .iter()
            .skip(1)
            .find_map(|&[key, _, _, value]| (key == id).then_some(value))
    };
    let inset = if key(RASTER_TYPE) == Some(PIXEL_IS_POINT) { 0.0 } else { 0.5 };
    let first = LatLon::new(corner[1] - inset * step[1], corner[0] + inset * step[0]);
    // Without the key, numbers that fit on a globe are degrees.
    let span = [0, 1].map(|axis| step[axis] * (f64::from(size[axis]) - 1.0));
    let fits = first.check().is_ok() && span[0] <= 360.0 && first.latitude - span[1] >= -90.0;
    let is_degrees = key(MODEL_TYPE).map_or(fits, |model| model == GEOGRAPHIC);
    // A first row on the pole may be a hair beyond it.
    let first = LatLon {
        latitude: if first.latitude < 90.001 { first.latitude.min(90.0) } else { first.latitude },
        ..first
    };
    Ok(Some(if is_degrees {
        Georeference::Degrees { first, step }
    } else {
        Georeference::Projected { step }
    }))
}
