//! Height maps as PNG, in grey or in the colours of web map tiles.

use super::MAX_SAMPLES;
use crate::Fault;
use crate::watched::Watched;
use nebula_voxel::HeightMap;
use png::{BitDepth, Decoder, OutputInfo, Transformations};
use serde::Deserialize;
use std::ops::RangeInclusive;

/// Deflate packs no tighter than this, so a header that promises more is lying.
const MAX_DEFLATE_RATIO: u64 = 1032;

/// Dithering and colour management leave the channels of a grey pixel this far apart, out of 255.
const GREY_TOLERANCE: u16 = 2;

/// Any colour decodes to some height, but a picture's lie beyond these, in metres. No colour is
/// within both.
const TERRAIN_RGB_HEIGHTS: RangeInclusive<f32> = -10_000.0..=30_000.0;
const TERRARIUM_HEIGHTS: RangeInclusive<f32> = -12_000.0..=9_000.0;

/// How the pixels of a PNG stand for heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Encoding {
    /// The grey value, of 8 or 16 bits.
    #[serde(alias = "gray")]
    Grey,
    /// Mapbox's: (65,536 R + 256 G + B) / 10 − 10,000 metres.
    #[serde(alias = "terrain_rgb", alias = "mapbox")]
    TerrainRgb,
    /// Mapzen's: 256 R + G + B / 256 − 32,768 metres.
    Terrarium,
}

impl std::str::FromStr for Encoding {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(name))
    }
}

impl Encoding {
    fn height(self, color: [u16; 3]) -> f32 {
        let [red, green, blue] = color.map(f64::from);
        match self {
            Self::Grey => red.clamp(green.min(blue), green.max(blue)) as f32,
            // Tile makers fill what they have no data for with black.
            _ if color == [0; 3] => f32::NAN,
            Self::TerrainRgb => ((65_536.0 * red + 256.0 * green + blue) * 0.1 - 10_000.0) as f32,
            Self::Terrarium => (256.0 * red + green + blue / 256.0 - 32_768.0) as f32,
        }
    }
}

pub(crate) fn read(
    bytes: &[u8],
    encoding: Option<Encoding>,
    progress: &mut dyn FnMut(f64),
) -> Result<HeightMap, Fault> {
    let image = Image::decode(bytes, progress)?;
    let encoding = encoding.map_or_else(|| image.detect_encoding(), Ok)?;
    if encoding != Encoding::Grey && image.is_16_bit() {
        let cause = "must be grey for a PNG of 16 bits".into();
        return Err(Fault::WrongOption { option: "encoding", cause });
    }
    let samples =
        image.pixels().map(|pixel| pixel.map_or(f32::NAN, |color| encoding.height(color)));
    let map =
        HeightMap::new(image.frame.width as usize, image.frame.height as usize, samples.collect())?;
    // Colours are for web map tiles, unless the map has the shape of a whole planet's.
    let is_two_to_one = map.width().abs_diff(2 * map.height()) <= 1;
    Ok(if encoding == Encoding::Grey || is_two_to_one { map } else { map.regional() })
}

/// With any palette and any transparent colour expanded.
struct Image {
    frame: OutputInfo,
    bytes: Vec<u8>,
}

impl Image {
    fn decode(file: &[u8], progress: &mut dyn FnMut(f64)) -> Result<Self, Fault> {
        let damaged = |cause| Fault::damaged("PNG", cause);
        let mut decoder = Decoder::new(Watched::reader(&[], file, progress));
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
            .filter(|_| packed_bytes <= file.len() as u64 * MAX_DEFLATE_RATIO);
        let too_short =
            || Fault::damaged("PNG", format!("it is too short for {width} × {height} pixels"));
        let mut bytes = vec![0; size.ok_or_else(too_short)?];
        let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
        bytes.truncate(frame.buffer_size());
        Ok(Self { frame, bytes })
    }

    fn is_16_bit(&self) -> bool {
        self.frame.bit_depth == BitDepth::Sixteen
    }

    /// Red, green and blue, or `None` where it is wholly transparent.
    fn pixels(&self) -> impl Iterator<Item = Option<[u16; 3]>> {
        let is_16_bit = self.is_16_bit();
        let channels = self.frame.color_type.samples();
        let stride = if is_16_bit { 2 * channels } else { channels };
        self.bytes.chunks_exact(stride).map(move |pixel| {
            let channel = |index: usize| match is_16_bit {
                true => u16::from_be_bytes([pixel[2 * index], pixel[2 * index + 1]]),
                false => pixel[index].into(),
            };
            let color = if channels < 3 { [channel(0); 3] } else { [0, 1, 2].map(channel) };
            let has_alpha = channels.is_multiple_of(2);
            (!has_alpha || channel(channels - 1) > 0).then_some(color)
        })
    }

    fn detect_encoding(&self) -> Result<Encoding, Fault> {
        let colors = || self.pixels().flatten();
        let tolerance = if self.is_16_bit() { GREY_TOLERANCE << 8 } else { GREY_TOLERANCE };
        let is_grey = |&[red, green, blue]: &[u16; 3]| {
            red.max(green).max(blue) - red.min(green).min(blue) <= tolerance
        };
        if colors().all(|color| is_grey(&color)) {
            return Ok(Encoding::Grey);
        }
        if self.is_16_bit() {
            return Err(Fault::UnknownEncoding("it has 16-bit colours"));
        }
        if 2 * colors().filter(is_grey).count() > colors().count() {
            return Err(Fault::UnknownEncoding("it is mostly grey but has some colours"));
        }
        for (encoding, likely) in
            [(Encoding::TerrainRgb, TERRAIN_RGB_HEIGHTS), (Encoding::Terrarium, TERRARIUM_HEIGHTS)]
        {
            let mut heights = colors().map(|color| encoding.height(color));
            if heights.all(|height| height.is_nan() || likely.contains(&height)) {
                return Ok(encoding);
            }
        }
        Err(Fault::UnknownEncoding(
            "its colours give no likely heights as Terrain-RGB or Terrarium",
        ))
    }
}
