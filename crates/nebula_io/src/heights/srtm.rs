//! SRTM tiles, plain or packed. A tile spans one degree, and only its name says where.

use super::{metres_per_degree, raw};
use crate::{Fault, Format};
use flate2::read::MultiGzDecoder;
use nebula_voxel::{Georeference, HeightMap, LatLon, Planet};
use std::io::{Cursor, Read};
use std::path::Path;
use zip::ZipArchive;

/// Room for a tile at a third of an arc second, which is nine times the largest that SRTM has.
pub(crate) const MAX_UNPACKED_BYTES: u64 = 1 << 28;

/// Of the tiles at three arc seconds and at one.
const USUAL_ROWS: [usize; 2] = [1201, 3601];

/// The first of `names` that holds a tile's name places it.
pub(crate) fn read(bytes: &[u8], names: &[&str], width: Option<usize>) -> Result<HeightMap, Fault> {
    let tile = raw::read_pairs(bytes, width, |pair| match i16::from_be_bytes(pair) {
        i16::MIN => f32::NAN,
        metres => metres.into(),
    })?;
    let tile = tile.regional();
    if tile.width() == 1 || tile.height() == 1 {
        return Ok(tile);
    }
    let step = [tile.width(), tile.height()].map(|samples| ((samples - 1) as f64).recip());
    let radius = Planet::EARTH.radius;
    match names.iter().find_map(|name| corner_in_name(name)) {
        Some(corner) => {
            let first = LatLon::new(corner.latitude + 1.0, corner.longitude);
            let [east, north] = metres_per_degree(radius, corner.latitude + 0.5);
            let tile = tile.with_spacing([step[0] * east, step[1] * north])?;
            Ok(tile.with_georeference(Georeference::Degrees { first, step })?)
        }
        // Rows are as far apart at any latitude.
        None if USUAL_ROWS.contains(&tile.height()) => {
            Ok(tile.with_sample_spacing(step[1].to_radians() * radius)?)
        }
        None => Ok(tile),
    }
}

pub(crate) fn read_gzip(
    bytes: &[u8],
    name: &str,
    width: Option<usize>,
) -> Result<HeightMap, Fault> {
    let decoder = MultiGzDecoder::new(bytes);
    let inner_name = decoder.header().and_then(|header| header.filename()).unwrap_or_default();
    let inner_name = String::from_utf8_lossy(inner_name).into_owned();
    read(&unpack("gzip", decoder)?, &[&inner_name, name], width)
}

pub(crate) fn read_zip(bytes: &[u8], name: &str, width: Option<usize>) -> Result<HeightMap, Fault> {
    let damaged = |cause| Fault::damaged("zip", cause);
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut tiles = Vec::new();
    for (index, path) in archive.file_names_raw().enumerate() {
        let path = String::from_utf8_lossy(path);
        let inner_name = path.rsplit(['/', '\\']).next().unwrap_or_default();
        // macOS adds a hidden companion for each file.
        if Format::of(Path::new(inner_name)) == Some(Format::Hgt) && !inner_name.starts_with('.') {
            tiles.push((index, inner_name.to_owned()));
        }
    }
    let [(index, inner_name)] = &tiles[..] else {
        let cause =
            format!("it holds {} .hgt tiles, not one; unpack it and name a file", tiles.len());
        return Err(Fault::Unsupported(cause));
    };
    let tile = unpack("zip", archive.by_index(*index).map_err(damaged)?)?;
    read(&tile, &[inner_name, name], width)
}

fn unpack(format: &'static str, packed: impl Read) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    let outcome = packed.take(MAX_UNPACKED_BYTES + 1).read_to_end(&mut bytes);
    outcome.map_err(|cause| Fault::damaged(format, cause))?;
    Fault::check_limit(bytes.len() as u64, MAX_UNPACKED_BYTES, "bytes when unpacked")?;
    Ok(bytes)
}

/// The south-west corner that a name such as `srtm_N44W072.hgt` gives. `None` if it gives two.
fn corner_in_name(name: &str) -> Option<LatLon> {
    let name = name.to_ascii_uppercase();
    let mut corners =
        name.match_indices(['N', 'S']).filter_map(|(at, _)| leading_corner(&name[at..]));
    let first = corners.next()?;
    corners.all(|other| other == first).then_some(first)
}

fn leading_corner(text: &str) -> Option<LatLon> {
    let (south, rest) = leading_angle(text, ['N', 'S'])?;
    let (west, _) = leading_angle(rest.trim_start_matches(['_', '-', ' ']), ['E', 'W'])?;
    let is_on_globe = (-90.0..90.0).contains(&south) && (-180.0..=180.0).contains(&west);
    is_on_globe.then_some(LatLon::new(south, west))
}

/// Splits off an angle such as `W072`.
fn leading_angle(text: &str, [plus, minus]: [char; 2]) -> Option<(f64, &str)> {
    let number = text.strip_prefix([plus, minus])?;
    let digits = number.bytes().take_while(u8::is_ascii_digit).count();
    let degrees = f64::from(number[..digits].parse::<u8>().ok()?);
    let angle = if text.starts_with(plus) { degrees } else { -degrees };
    (2..=3).contains(&digits).then_some((angle, &number[digits..]))
}
