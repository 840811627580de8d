//! Height maps as raw squares and as PNG.

use crate::Fault;
use crate::watched::Watched;
use nebula_voxel::{Georeference, HeightMap, LatLon};
use png::{BitDepth, Decoder, Transformations};
use std::path::Path;

/// A square of 32,768 on a side.
pub(crate) const MAX_SAMPLES: u64 = 1 << 30;

/// Deflate packs no tighter than this, so a header that promises more is lying.
const MAX_DEFLATE_RATIO: u64 = 1032;

pub(crate) fn read_r16(bytes: &[u8]) -> Result<HeightMap, Fault> {
    read_square(".r16", bytes, |pair| u16::from_le_bytes(pair).into())
}

pub(crate) fn read_hgt(bytes: &[u8], path: Option<&Path>) -> Result<HeightMap, Fault> {
    let tile = read_square(".hgt", bytes, |pair| match i16::from_be_bytes(pair) {
        i16::MIN => f32::NAN,
        metres => metres.into(),
    })?;
    place_tile(tile, path)
}

/// An SRTM tile spans one degree, and its name starts with its south-west corner, as in `N44W072`.
fn place_tile(tile: HeightMap, path: Option<&Path>) -> Result<HeightMap, Fault> {
    let corner = || {
        let name = path?.file_name()?.to_str()?.to_ascii_uppercase();
        let angle = |field: &str, [plus, minus]: [char; 2]| {
            let (digits, sign) = field
                .strip_prefix(plus)
                .zip(Some(1.0))
                .or(field.strip_prefix(minus).zip(Some(-1.0)))?;
            Some(sign * f64::from(digits.parse::<u8>().ok()?))
        };
        angle(name.get(..3)?, ['N', 'S']).zip(angle(name.get(3..7)?, ['E', 'W']))
    };
    let Some((south, west)) = corner().filter(|_| tile.width() > 1) else { return Ok(tile) };
    let (first, step) = (LatLon::new(south + 1.0, west), [((tile.width() - 1) as f64).recip(); 2]);
    Ok(tile.with_georeference(Georeference::Degrees { first, step })?)
}

fn read_square(
    format: &'static str,
    bytes: &[u8],
    sample: impl Fn([u8; 2]) -> f32,
) -> Result<HeightMap, Fault> {
    let side = (bytes.len() / 2).isqrt();
    if side == 0 || side * side * 2 != bytes.len() {
        let cause = format!("its {} bytes are not a square of 16-bit samples", bytes.len());
        return Err(Fault::damaged(format, cause));
    }
    Fault::check_limit((side * side) as u64, MAX_SAMPLES, "samples")?;
    Ok(HeightMap::new(side, side, bytes.as_chunks().0.iter().copied().map(sample).collect())?)
}

pub(crate) fn read_png(bytes: &[u8], progress: &mut dyn FnMut(f64)) -> Result<HeightMap, Fault> {
    let damaged = |cause| Fault::damaged("PNG", cause);
    let mut decoder = Decoder::new(Watched::reader(bytes, progress));
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(damaged)?;
    // The decoder would panic on such a palette.
    let is_garbled = |bytes: &[u8]| !bytes.len().is_multiple_of(3) || bytes.len() > 3 * 256;
    if reader.info().palette.as_deref().is_some_and(is_garbled) {
        return Err(Fault::damaged("PNG", "its palette is not up to 256 whole colours"));
    }
    let (width, height) = reader.info().size();
    let count = u64::from(width) * u64::from(height);
    Fault::check_limit(count, MAX_SAMPLES, "samples")?;
    let packed_bytes = count * reader.info().bits_per_pixel() as u64 / 8;
    let size = reader
        .output_buffer_size()
        .filter(|_| packed_bytes <= bytes.len() as u64 * MAX_DEFLATE_RATIO);
    let too_short =
        || Fault::damaged("PNG", format!("it is too short for {width} × {height} pixels"));
    let mut pixels = vec![0; size.ok_or_else(too_short)?];
    let frame = reader.next_frame(&mut pixels).map_err(damaged)?;

    let depth = if frame.bit_depth == BitDepth::Sixteen { 2 } else { 1 };
    let pixels = pixels[..frame.buffer_size()].chunks_exact(depth * frame.color_type.samples());
    let number = |bytes: &[u8]| bytes.iter().fold(0, |value, &byte| value << 8 | u32::from(byte));
    let is_grey = |pixel: &[u8]| pixel[..2 * depth] == pixel[depth..3 * depth];
    let samples = if frame.color_type.samples() < 3 || pixels.clone().all(is_grey) {
        pixels.map(|pixel| number(&pixel[..depth]) as f32).collect()
    } else if depth == 1 {
        let metres = pixels.map(|pixel| (f64::from(number(&pixel[..3])) * 0.1 - 10_000.0) as f32);
        let samples = Vec::from_iter(metres);
        // Any colour decodes to some height, but a picture's are far beyond any planet's.
        if samples.iter().any(|&height| height > 30_000.0) {
            return Err(Fault::damaged(
                "height map",
                "it has colours, and they are not Terrain-RGB; save it as grey",
            ));
        }
        samples
    } else {
        return Err(Fault::damaged("height map", "it has 16-bit colours; save it as grey"));
    };
    Ok(HeightMap::new(frame.width as usize, frame.height as usize, samples)?)
}
