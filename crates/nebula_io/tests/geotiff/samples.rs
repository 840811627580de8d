//! However the samples are stored, they are the same heights with the same voids.

use crate::writer::*;
use nebula_io::Import;
use nebula_voxel::HeightMap;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use tiff::tags::Tag;

const SIZE: [usize; 2] = [WIDTH, HEIGHT];

fn zstd(mut image: Image) -> Image {
    for chunk in &mut image.chunks {
        *chunk = compress_to_vec(&chunk[..], CompressionLevel::Fastest);
    }
    image.with(Tag::Compression, 50_000)
}

/// In tiles of 32 × 32, with each sample stored as its difference from the one before.
fn tiled(to_bytes: fn(u16) -> [u8; 2]) -> Image {
    let tile = |[left, top]: [usize; 2]| {
        let difference = |x, y| if x == 0 { slope(left, top + y) as u16 } else { 2 };
        raster([32, 32], |x, y| to_bytes(difference(x, y))).concat()
    };
    let tiles = [[0, 0], [32, 0], [0, 32], [32, 32]].map(tile);
    Image::new(SIZE, 16, tiles.into())
        .with(Tag::TileWidth, 32)
        .with(Tag::TileLength, 32)
        .with(Tag::Predictor, 2)
}

fn in_strips() -> Image {
    let mut image = Image::of_shorts(slope).with(Tag::RowsPerStrip, 7);
    image.chunks = image.chunks[0].chunks(7 * WIDTH * 2).map(Vec::from).collect();
    image
}

#[test]
fn white_is_zero_does_not_invert_heights() {
    let signed = Image::of_shorts(slope).with(Tag::SampleFormat, 2);
    for image in [Image::of_shorts(slope), signed, Image::of_floats(SIZE, slope)] {
        assert_is_slope(&image.with(Tag::PhotometricInterpretation, 0).map());
    }
}

#[test]
fn zstd_is_read_in_strips_and_tiles_of_either_byte_order() {
    for image in [Image::of_floats(SIZE, slope), in_strips(), tiled(u16::to_le_bytes)] {
        assert_is_slope(&image.map());
        assert_is_slope(&zstd(image).map());
    }
    for image in [tiled(u16::to_be_bytes), zstd(tiled(u16::to_be_bytes))] {
        assert_is_slope(&read(&file(&[image], true)).unwrap());
    }
}

#[test]
fn zstd_that_is_short_huge_or_garbled_is_refused() {
    let refusal = |image: Image| read(&image.bytes()).unwrap_err();
    let mut short = in_strips();
    short.chunks[1].truncate(100);
    short.chunks[5].resize(7 * WIDTH * 2, 0);
    assert!(refusal(zstd(short)).contains("cut short"));
    let huge =
        zstd(Image::of_shorts(slope)).with(Tag::TileWidth, 1 << 30).with(Tag::TileLength, 64);
    assert!(refusal(huge).contains("limit of 2147483648 samples"));
    assert!(
        refusal(Image::of_shorts(slope).with(Tag::Compression, 34_887))
            .contains("Deflate, LZW or ZSTD")
    );

    let mut rng = fastrand::Rng::with_seed(2);
    let whole = file(&[zstd(tiled(u16::to_le_bytes)), zstd(bit_mask())], false);
    let refused = (0..5000).filter(|_| {
        let mut bytes = whole.clone();
        bytes[rng.usize(..whole.len())] = rng.u8(..);
        read(&bytes).is_err()
    });
    assert!(refused.count() > 1000);
}

fn is_hole(x: usize, y: usize) -> bool {
    (25..34).contains(&x) && (15..24).contains(&y)
}

fn pitted(x: usize, y: usize) -> f64 {
    if is_hole(x, y) { 0.0 } else { slope(x, y) }
}

fn bit_mask() -> Image {
    let byte = |column: usize, y| {
        (0..8).map(|bit| u8::from(!is_hole(8 * column + bit, y)) << (7 - bit)).sum()
    };
    let bits = raster([WIDTH.div_ceil(8), HEIGHT], byte);
    Image::new(SIZE, 1, vec![bits])
        .with(Tag::NewSubfileType, 4)
        .with(Tag::PhotometricInterpretation, 4)
}

#[track_caller]
fn assert_is_filled(map: &HeightMap) {
    let holed = raster(SIZE, |x, y| if is_hole(x, y) { f32::NAN } else { slope(x, y) as f32 });
    assert_eq!(map.range(), (100.0, 257.0));
    assert!(map.samples() == HeightMap::new(WIDTH, HEIGHT, holed).unwrap().samples());
}

#[test]
fn holes_in_a_mask_are_filled() {
    let overview = Image::new([2, 2], 16, vec![vec![0; 8]]).with(Tag::NewSubfileType, 1);
    let its_mask = Image::new([2, 2], 1, vec![vec![0; 2]]).with(Tag::NewSubfileType, 5);
    let images = [Image::of_shorts(pitted), overview, its_mask, bit_mask()];
    assert_is_filled(&read(&file(&images, false)).unwrap());
    assert_is_filled(&read(&file(&[Image::of_shorts(pitted), zstd(bit_mask())], false)).unwrap());

    let folder = tempfile::tempdir().unwrap();
    let mask = Image::new(SIZE, 8, vec![raster(SIZE, |x, y| if is_hole(x, y) { 0 } else { 255 })]);
    std::fs::write(folder.path().join("map.tif"), Image::of_shorts(pitted).bytes()).unwrap();
    std::fs::write(folder.path().join("map.tif.msk"), mask.bytes()).unwrap();
    let Ok(Import::Heights(map)) = nebula_io::load(folder.path().join("map.tif")) else { panic!() };
    assert_is_filled(&map);
}

#[test]
fn holes_in_an_alpha_band_are_filled() {
    let height = |x, y| (pitted(x, y) as u16).to_le_bytes();
    let alpha = |x, y| if is_hole(x, y) { [0; 2] } else { [255; 2] };
    let interleaved = raster(SIZE, |x, y| [height(x, y), alpha(x, y)].concat()).concat();
    let planes = vec![raster(SIZE, height).concat(), raster(SIZE, alpha).concat()];
    for (chunks, configuration) in [(vec![interleaved], 1), (planes, 2)] {
        let image = Image::new(SIZE, 16, chunks)
            .with(Tag::SamplesPerPixel, 2)
            .with(Tag::PlanarConfiguration, configuration);
        assert!(read(&image.bytes()).unwrap_err().contains("a single band"));
        let image = image.with_short(Tag::ExtraSamples, 2);
        assert_is_filled(&image.map());
        assert_is_filled(&zstd(image).map());
    }
}

#[test]
fn the_no_data_value_is_that_before_the_scale() {
    let stored = |x, y| if is_hole(x, y) { 7.0 } else { 2.0 * slope(x, y) };
    assert_is_filled(
        &Image::of_shorts(stored)
            .with_text(Tag::GdalNodata, "7")
            .with_band(&[("scale", "0.5")])
            .map(),
    );
}
