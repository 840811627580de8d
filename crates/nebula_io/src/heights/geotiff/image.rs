//! The samples of one image in a TIFF, as they are stored.
//!
//! The `tiff` crate reads pictures: it inverts those tagged WhiteIsZero, refuses masks, and needs a C
//! library for ZSTD. So it is shown the same strips or tiles under a new header, which calls them plain grey.

use super::{Tags, damaged};
use crate::Fault;
use crate::heights::MAX_SAMPLES;
use crate::watched::Watched;
use ruzstd::decoding::StreamingDecoder;
use std::collections::BTreeMap;
use std::io::Read;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

/// No compression that the `tiff` crate reads packs tighter than this, so a header that promises more is lying.
const MAX_RATIO: usize = 4096;

/// Tiles stick out past the edges of an image, but need not double it.
const MAX_PADDED_SAMPLES: u64 = 2 * MAX_SAMPLES;

/// Values of the Compression tag.
const UNCOMPRESSED: u64 = 1;
const ZSTD: u64 = 50_000;
const LZW_DEFLATE_AND_PACKBITS: [u64; 4] = [5, 8, 32_946, 32_773];

/// Values of the PhotometricInterpretation tag.
const WHITE_IS_ZERO: u64 = 0;
const BLACK_IS_ZERO: u64 = 1;

/// The values of the ExtraSamples tag that mean alpha.
const ALPHA: [u64; 2] = [1, 2];

/// The value of PlanarConfiguration for bands that are stored one after the other.
const PLANAR: u64 = 2;

/// The tags that say how samples are stored.
const LAYOUT: [Tag; 15] = [
    Tag::ImageWidth,
    Tag::ImageLength,
    Tag::BitsPerSample,
    Tag::Compression,
    Tag::SamplesPerPixel,
    Tag::RowsPerStrip,
    Tag::PlanarConfiguration,
    Tag::Predictor,
    Tag::SampleFormat,
    Tag::TileWidth,
    Tag::TileLength,
    Tag::StripOffsets,
    Tag::StripByteCounts,
    Tag::TileOffsets,
    Tag::TileByteCounts,
];

#[derive(Clone)]
pub(super) struct Image<'a> {
    /// Columns and rows.
    pub size: [usize; 2],
    file: &'a [u8],
    /// By tag number, which is their order in a header.
    layout: BTreeMap<u16, Vec<u64>>,
    is_grey: bool,
    has_alpha: bool,
}

impl<'a> Image<'a> {
    pub fn new(file: &'a [u8], tags: &mut Tags) -> Result<Self, Fault> {
        let mut layout = BTreeMap::new();
        for tag in LAYOUT {
            layout.insert(tag.to_u16(), tags.integers(tag)?);
        }
        layout.retain(|_, values| !values.is_empty());
        let width = tags.integer(Tag::ImageWidth)?.unwrap_or_default();
        let height = tags.integer(Tag::ImageLength)?.unwrap_or_default();
        Fault::check_limit(width.saturating_mul(height), MAX_SAMPLES, "samples")?;
        let photometric = tags.integer(Tag::PhotometricInterpretation)?;
        Ok(Self {
            size: [width as usize, height as usize],
            file,
            layout,
            is_grey: matches!(photometric, Some(WHITE_IS_ZERO | BLACK_IS_ZERO)),
            has_alpha: tags.integer(Tag::ExtraSamples)?.is_some_and(|kind| ALPHA.contains(&kind)),
        })
    }

    pub fn check_holds_heights(&self) -> Result<(), Fault> {
        if self.is_grey && self.bits() >= 8 && self.has_one_band() {
            return Ok(());
        }
        Err(Fault::damaged("height map", "it does not have a single band of 8 bits or more"))
    }

    /// Row by row, with NaN where alpha is 0.
    pub fn read(
        &self,
        progress: &mut dyn FnMut(f64),
        convert: impl Fn(f64) -> f32,
    ) -> Result<Vec<f32>, Fault> {
        if !self.has_one_band() || !matches!(self.bits(), 1 | 8 | 16 | 32 | 64) {
            return Err(Fault::Unsupported(
                "its samples are not of 8, 16, 32 or 64 bits, in one band".into(),
            ));
        }
        Ok(match self.decode(progress)? {
            DecodingResult::U8(bytes) if self.bits() == 1 => self.unpack_bits(&bytes, convert),
            DecodingResult::U8(values) => self.first_band(&values, f64::from, convert),
            DecodingResult::U16(values) => self.first_band(&values, f64::from, convert),
            DecodingResult::U32(values) => self.first_band(&values, f64::from, convert),
            DecodingResult::U64(values) => self.first_band(&values, |value| value as f64, convert),
            DecodingResult::I8(values) => self.first_band(&values, f64::from, convert),
            DecodingResult::I16(values) => self.first_band(&values, f64::from, convert),
            DecodingResult::I32(values) => self.first_band(&values, f64::from, convert),
            DecodingResult::I64(values) => self.first_band(&values, |value| value as f64, convert),
            DecodingResult::F16(values) => self.first_band(&values, f64::from, convert),
            DecodingResult::F32(values) => self.first_band(&values, f64::from, convert),
            DecodingResult::F64(values) => self.first_band(&values, f64::from, convert),
        })
    }

    fn values(&self, tag: Tag) -> &[u64] {
        self.layout.get(&tag.to_u16()).map_or(&[], Vec::as_slice)
    }

    fn value(&self, tag: Tag) -> Option<u64> {
        self.values(tag).first().copied()
    }

    fn set(&mut self, tag: Tag, values: Vec<u64>) {
        self.layout.insert(tag.to_u16(), values);
    }

    fn bits(&self) -> u64 {
        self.value(Tag::BitsPerSample).unwrap_or(1)
    }

    fn bands(&self) -> u64 {
        self.value(Tag::SamplesPerPixel).unwrap_or(1)
    }

    /// Not counting alpha.
    fn has_one_band(&self) -> bool {
        self.bands() == 1 + u64::from(self.has_alpha)
    }

    fn is_planar(&self) -> bool {
        self.value(Tag::PlanarConfiguration) == Some(PLANAR)
    }

    /// The tags for where its chunks, which are strips or tiles, start and for how long they are.
    fn chunk_tags(&self) -> (Tag, Tag) {
        match self.value(Tag::TileOffsets) {
            Some(_) => (Tag::TileOffsets, Tag::TileByteCounts),
            None => (Tag::StripOffsets, Tag::StripByteCounts),
        }
    }

    /// The columns of a chunk, and those of its rows that the image can need.
    fn chunk_size(&self) -> [u64; 2] {
        let [width, height] = self.size.map(|side| side as u64);
        match self.chunk_tags().0 {
            Tag::TileOffsets => [
                self.value(Tag::TileWidth).unwrap_or(width),
                self.value(Tag::TileLength).unwrap_or(height).min(height),
            ],
            _ => [width, self.value(Tag::RowsPerStrip).unwrap_or(height).min(height)],
        }
    }

    fn check_chunks(&self) -> Result<(), Fault> {
        let lengths = self.values(self.chunk_tags().1);
        if lengths.contains(&0) {
            return Err(Fault::SparseTiff);
        }
        let planes = if self.is_planar() { self.bands() } else { 1 };
        let [columns, rows] = self.chunk_size();
        let padded =
            columns.saturating_mul(rows).saturating_mul((lengths.len() as u64).div_ceil(planes));
        Fault::check_limit(padded, MAX_PADDED_SAMPLES, "samples in its tiles")
    }

    fn decode(&self, progress: &mut dyn FnMut(f64)) -> Result<DecodingResult, Fault> {
        self.check_chunks()?;
        match self.value(Tag::Compression).unwrap_or(UNCOMPRESSED) {
            ZSTD => {
                let (image, body) = self.unpack_zstd(progress)?;
                image.decode_from(&body, &mut |_| {})
            }
            known if known == UNCOMPRESSED || LZW_DEFLATE_AND_PACKBITS.contains(&known) => {
                self.decode_from(self.file, progress)
            }
            other => Err(Fault::Unsupported(format!(
                "its compression, number {other}, is not read; save it with Deflate, LZW or ZSTD"
            ))),
        }
    }

    /// The same image with no compression, and the bytes that its offsets point into.
    fn unpack_zstd(&self, progress: &mut dyn FnMut(f64)) -> Result<(Self, Vec<u8>), Fault> {
        let (offsets_tag, lengths_tag) = self.chunk_tags();
        let [columns, rows] = self.chunk_size();
        let bands = if self.is_planar() { 1 } else { self.bands() };
        let chunk_bytes =
            columns.saturating_mul(bands * self.bits()).div_ceil(8).saturating_mul(rows);
        let packed_offsets = self.values(offsets_tag);
        let mut body = Vec::new();
        let mut offsets = Vec::new();
        let mut lengths = Vec::new();
        for (&offset, &length) in packed_offsets.iter().zip(self.values(lengths_tag)) {
            progress(offsets.len() as f64 / packed_offsets.len() as f64);
            let packed = usize::try_from(offset).ok().and_then(|start| self.file.get(start..));
            let packed = packed.ok_or_else(|| damaged("it is cut short"))?.take(length);
            offsets.push(body.len() as u64);
            let decoder = StreamingDecoder::new(packed).map_err(damaged)?;
            let unpacked =
                decoder.take(chunk_bytes).read_to_end(&mut body).map_err(damaged)? as u64;
            // The decoder would read on into the next chunk. Only those at the foot may be short.
            if unpacked
                < self.least_chunk_rows(lengths.len()).saturating_mul(chunk_bytes / rows.max(1))
            {
                return Err(damaged("a strip or tile is cut short"));
            }
            lengths.push(unpacked);
        }
        let mut image = self.clone();
        image.set(Tag::Compression, vec![UNCOMPRESSED]);
        image.set(offsets_tag, offsets);
        image.set(lengths_tag, lengths);
        Ok((image, body))
    }

    /// How many rows of the image lie in the chunk with this index.
    fn least_chunk_rows(&self, index: usize) -> u64 {
        let [width, height] = self.size.map(|side| (side as u64).max(1));
        let [columns, rows] = self.chunk_size().map(|side| side.max(1));
        let first_row = index as u64 / width.div_ceil(columns) % height.div_ceil(rows) * rows;
        rows.min(height - first_row)
    }

    fn decode_from(
        &self,
        body: &[u8],
        progress: &mut dyn FnMut(f64),
    ) -> Result<DecodingResult, Fault> {
        let header = self.plain_header();
        let mut limits = Limits::default();
        limits.decoding_buffer_size = body.len().saturating_mul(MAX_RATIO);
        limits.intermediate_buffer_size = body.len();
        let decoder = Decoder::new(Watched::reader(&header, body, progress)).map_err(damaged)?;
        let mut values = DecodingResult::U8(Vec::new());
        let layout =
            decoder.with_limits(limits).read_image_to_buffer(&mut values).map_err(damaged)?;
        if values.as_buffer(0).byte_len() < layout.complete_len {
            return Err(damaged("it is cut short"));
        }
        Ok(values)
    }

    /// A BigTIFF header in the file's byte order, to go in front of the bytes that hold the chunks.
    fn plain_header(&self) -> Vec<u8> {
        let mut image = self.clone();
        image.set(Tag::PhotometricInterpretation, vec![BLACK_IS_ZERO]);
        let is_big_endian = self.file.starts_with(b"MM");
        super::header::write(&image.layout, self.chunk_tags().0, is_big_endian)
    }

    fn first_band<T: Copy>(
        &self,
        values: &[T],
        widen: impl Fn(T) -> f64,
        convert: impl Fn(f64) -> f32,
    ) -> Vec<f32> {
        if !self.has_alpha {
            return values.iter().map(|&value| convert(widen(value))).collect();
        }
        let count = values.len() / 2;
        let (stride, to_alpha) = if self.is_planar() { (1, count) } else { (2, 1) };
        let sample = |index: usize| match widen(values[index * stride + to_alpha]) {
            0.0 => f32::NAN,
            _ => convert(widen(values[index * stride])),
        };
        (0..count).map(sample).collect()
    }

    /// Each row starts on a new byte, and the highest bit comes first.
    fn unpack_bits(&self, bytes: &[u8], convert: impl Fn(f64) -> f32) -> Vec<f32> {
        let [width, height] = self.size;
        let mut samples = Vec::with_capacity(width * height);
        for row in bytes.chunks_exact(width.div_ceil(8)) {
            samples.extend((0..width).map(|x| convert(f64::from(row[x / 8] >> (7 - x % 8) & 1))));
        }
        samples
    }
}
