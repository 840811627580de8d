//! Writes TIFFs tag by tag, as GDAL lays them out.

use nebula_io::{Format, Import};
use nebula_voxel::HeightMap;
use std::collections::BTreeMap;
use tiff::tags::Tag;

pub const WIDTH: usize = 60;
pub const HEIGHT: usize = 40;

/// GeoTIFF keys, with their values.
pub const PROJECTED: (u16, u16) = (1024, 1);
pub const GEOGRAPHIC: (u16, u16) = (1024, 2);

/// The height in metres, with `y` counted from the north.
pub fn slope(x: usize, y: usize) -> f64 {
    (100 + 2 * x + y) as f64
}

pub fn read(bytes: &[u8]) -> Result<HeightMap, String> {
    match Format::Tiff.read(bytes).map_err(|fault| fault.to_string())? {
        Import::Heights(map) => Ok(map),
        other => panic!("{other:?}"),
    }
}

#[track_caller]
pub fn assert_is_slope(map: &HeightMap) {
    assert_eq!((map.width(), map.height()), (WIDTH, HEIGHT));
    for (index, &sample) in map.samples().iter().enumerate() {
        let expected = slope(index % WIDTH, index / WIDTH);
        assert!(
            (f64::from(sample) - expected).abs() < 1e-4,
            "sample {index}: {sample}, not {expected}"
        );
    }
}

pub fn raster<T>([width, height]: [usize; 2], sample: impl Fn(usize, usize) -> T) -> Vec<T> {
    (0..width * height).map(|index| sample(index % width, index / width)).collect()
}

#[derive(Clone)]
enum Value {
    Integers(Vec<u32>),
    Shorts(Vec<u16>),
    Reals(Vec<f64>),
    Text(String),
}

#[derive(Clone)]
pub struct Image {
    tags: BTreeMap<u16, Value>,
    /// Its strips or tiles.
    pub chunks: Vec<Vec<u8>>,
}

impl Image {
    pub fn new([width, height]: [usize; 2], bits: u32, chunks: Vec<Vec<u8>>) -> Self {
        Self { tags: BTreeMap::new(), chunks }
            .with(Tag::ImageWidth, width as u32)
            .with(Tag::ImageLength, height as u32)
            .with(Tag::BitsPerSample, bits)
            .with(Tag::PhotometricInterpretation, 1)
    }

    pub fn of_floats(size: [usize; 2], sample: impl Fn(usize, usize) -> f64) -> Self {
        let bytes = raster(size, |x, y| (sample(x, y) as f32).to_le_bytes()).concat();
        Self::new(size, 32, vec![bytes]).with(Tag::SampleFormat, 3)
    }

    pub fn of_shorts(sample: impl Fn(usize, usize) -> f64) -> Self {
        let bytes = raster([WIDTH, HEIGHT], |x, y| (sample(x, y).round() as u16).to_le_bytes());
        Self::new([WIDTH, HEIGHT], 16, vec![bytes.concat()])
    }

    fn set(mut self, tag: Tag, value: Value) -> Self {
        self.tags.insert(tag.to_u16(), value);
        self
    }

    pub fn with(self, tag: Tag, value: u32) -> Self {
        self.set(tag, Value::Integers(vec![value]))
    }

    pub fn with_short(self, tag: Tag, value: u16) -> Self {
        self.set(tag, Value::Shorts(vec![value]))
    }

    pub fn with_reals(self, tag: Tag, values: &[f64]) -> Self {
        self.set(tag, Value::Reals(values.into()))
    }

    pub fn with_text(self, tag: Tag, text: &str) -> Self {
        self.set(tag, Value::Text(text.into()))
    }

    /// GDAL's metadata for the band, by role.
    pub fn with_band(self, items: &[(&str, &str)]) -> Self {
        let item = |(role, text): &(&str, &str)| {
            format!("  <Item name=\"{role}\" sample=\"0\" role=\"{role}\">{text}</Item>\n")
        };
        let xml = format!(
            "<GDALMetadata>\n{}</GDALMetadata>\n",
            String::from_iter(items.iter().map(item))
        );
        self.with_text(Tag::Unknown(42_112), &xml)
    }

    pub fn with_keys(self, codes: &[(u16, u16)]) -> Self {
        self.with_all_keys(codes, &[])
    }

    pub fn with_all_keys(self, codes: &[(u16, u16)], reals: &[(u16, f64)]) -> Self {
        let mut directory = vec![1, 1, 0, (codes.len() + reals.len()) as u16];
        directory.extend(codes.iter().flat_map(|&(key, code)| [key, 0, 1, code]));
        directory
            .extend(reals.iter().zip(0..).flat_map(|(&(key, _), index)| [key, 34_736, 1, index]));
        let values = Vec::from_iter(reals.iter().map(|&(_, value)| value).chain([0.0]));
        self.set(Tag::GeoKeyDirectoryTag, Value::Shorts(directory))
            .with_reals(Tag::GeoDoubleParamsTag, &values)
    }

    /// North up, from its north-west corner.
    pub fn placed(self, [x, y]: [f64; 2], step: f64) -> Self {
        self.with_reals(Tag::ModelPixelScaleTag, &[step, step, 0.0])
            .with_reals(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0])
    }

    /// By the corner of its first sample, and the steps along a row and from row to row.
    pub fn transformed(self, corner: [f64; 2], along: [f64; 2], down: [f64; 2]) -> Self {
        let row = |axis: usize| [along[axis], down[axis], 0.0, corner[axis]];
        let matrix = [row(0), row(1), [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
        self.with_reals(Tag::ModelTransformationTag, matrix.as_flattened())
    }

    pub fn bytes(&self) -> Vec<u8> {
        file(std::slice::from_ref(self), false)
    }

    pub fn map(&self) -> HeightMap {
        read(&self.bytes()).unwrap()
    }
}

pub fn file(images: &[Image], is_big_endian: bool) -> Vec<u8> {
    let short = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
    let long = if is_big_endian { u32::to_be_bytes } else { u32::to_le_bytes };
    let real = if is_big_endian { f64::to_be_bytes } else { f64::to_le_bytes };
    let mut bytes =
        [if is_big_endian { *b"MM" } else { *b"II" }, short(42), [0; 2], [0; 2]].concat();
    let mut link = 4;
    for image in images {
        let mut offsets = Vec::new();
        for chunk in &image.chunks {
            offsets.push(bytes.len() as u32);
            bytes.extend(chunk);
        }
        let lengths = image.chunks.iter().map(|chunk| chunk.len() as u32).collect();
        let (offsets_tag, lengths_tag) = match image.tags.contains_key(&Tag::TileWidth.to_u16()) {
            true => (Tag::TileOffsets, Tag::TileByteCounts),
            false => (Tag::StripOffsets, Tag::StripByteCounts),
        };
        let image = image
            .clone()
            .set(offsets_tag, Value::Integers(offsets))
            .set(lengths_tag, Value::Integers(lengths));

        let mut directory = Vec::from(short(image.tags.len() as u16));
        for (&tag, value) in &image.tags {
            let (kind, count, mut content): (u16, usize, Vec<u8>) = match value {
                Value::Text(text) => (2, text.len() + 1, format!("{text}\0").into()),
                Value::Shorts(values) => {
                    (3, values.len(), values.iter().copied().flat_map(short).collect())
                }
                Value::Integers(values) => {
                    (4, values.len(), values.iter().copied().flat_map(long).collect())
                }
                Value::Reals(values) => {
                    (12, values.len(), values.iter().copied().flat_map(real).collect())
                }
            };
            if content.len() > 4 {
                let offset = long(bytes.len() as u32);
                bytes.append(&mut content);
                content.extend(offset);
            }
            content.resize(4, 0);
            directory
                .extend([&short(tag)[..], &short(kind), &long(count as u32), &content].concat());
        }
        let start = long(bytes.len() as u32);
        bytes[link..link + 4].copy_from_slice(&start);
        bytes.extend(directory);
        link = bytes.len();
        bytes.extend([0; 4]);
    }
    bytes
}
