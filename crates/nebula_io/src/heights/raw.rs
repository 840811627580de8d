//! Height maps that have no header.

use super::MAX_SAMPLES;
use crate::Fault;
use nebula_voxel::HeightMap;

pub(crate) fn read(bytes: &[u8], name: &str, width: Option<usize>) -> Result<HeightMap, Fault> {
    // Unity can export 8 bits a sample. Its sides are odd, so no 16-bit map has such a length.
    let side = bytes.len().isqrt();
    let is_odd_square = side * side == bytes.len() && !side.is_multiple_of(2);
    if is_odd_square && width.is_none_or(|width| width == side) {
        Fault::check_limit(bytes.len() as u64, MAX_SAMPLES, "samples")?;
        return Ok(HeightMap::new(side, side, bytes.iter().copied().map(f32::from).collect())?);
    }
    let width = width.or_else(|| width_in_name(name, bytes.len() / 2));
    read_pairs(bytes, width, |pair| u16::from_le_bytes(pair).into())
}

/// Reads samples of two bytes. With no `width` they must make a square.
pub(super) fn read_pairs(
    bytes: &[u8],
    width: Option<usize>,
    sample: impl Fn([u8; 2]) -> f32,
) -> Result<HeightMap, Fault> {
    let (pairs, rest) = bytes.as_chunks();
    Fault::check_limit(pairs.len() as u64, MAX_SAMPLES, "samples")?;
    if pairs.is_empty() || !rest.is_empty() {
        let cause =
            format!("its {} bytes are not a square or a rectangle of 16-bit samples", bytes.len());
        return Err(Fault::damaged("height map", cause));
    }
    let side = pairs.len().isqrt();
    let width = match width {
        Some(width) if pairs.len().is_multiple_of(width) => width,
        Some(width) => {
            let cause = format!("is {width}, which does not divide its {} samples", pairs.len());
            return Err(Fault::WrongOption { option: "width", cause });
        }
        None if side * side == pairs.len() => side,
        None => return Err(Fault::UnknownWidth { bytes: bytes.len() }),
    };
    let samples = pairs.iter().copied().map(sample).collect();
    Ok(HeightMap::new(width, pairs.len() / width, samples)?)
}

/// The width in a name such as `valley_64x16.r16`, if that size accounts for every sample.
fn width_in_name(name: &str, samples: usize) -> Option<usize> {
    let is_other = |letter: char| !letter.is_ascii_digit();
    name.match_indices(['x', 'X']).find_map(|(at, _)| {
        let width: usize = name[..at].rsplit(is_other).next()?.parse().ok()?;
        let height: usize = name[at + 1..].split(is_other).next()?.parse().ok()?;
        (width.checked_mul(height)? == samples).then_some(width)
    })
}
