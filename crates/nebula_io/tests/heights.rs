//! Height maps in each format.

use nebula_io::{Encoding, Format, Import, LoadOptions};
use nebula_voxel::{Grid, HeightMap, Planet, Terrain};
use png::{BitDepth, ColorType};

/// The four heights of a 2 × 2 map, row by row.
fn heights(format: Format, bytes: &[u8]) -> Result<[f64; 4], String> {
    let import = format.read(bytes).map_err(|fault| fault.to_string())?;
    assert!(matches!(&import, Import::Heights(map) if (map.width(), map.height()) == (2, 2)));
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), import.into_source());
    Ok([(0.5, 0.5), (1.5, 0.5), (0.5, 1.5), (1.5, 1.5)]
        .map(|(x, z)| terrain.surface_height([x, 0.0, z]).unwrap()))
}

fn map(format: Format, bytes: &[u8], options: LoadOptions) -> Result<HeightMap, String> {
    match format.read_with(bytes, &options).map_err(|fault| fault.to_string())?.import {
        Import::Heights(map) => Ok(map),
        other => panic!("{other:?}"),
    }
}

fn png(color: ColorType, depth: BitDepth, pixels: &[u8]) -> Vec<u8> {
    png_with(color, depth, pixels, |_| {})
}

fn png_with(
    color: ColorType,
    depth: BitDepth,
    pixels: &[u8],
    set_up: fn(&mut png::Encoder<&mut Vec<u8>>),
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 2);
    encoder.set_color(color);
    encoder.set_depth(depth);
    set_up(&mut encoder);
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    bytes
}

#[test]
fn raw_squares_keep_their_byte_order_and_sign() {
    assert_eq!(heights(Format::R16, &[1, 0, 0, 1, 3, 0, 255, 255]), Ok([1.0, 256.0, 3.0, 65535.0]));
    assert_eq!(
        heights(Format::Hgt, &[0, 1, 1, 0, 255, 254, 128, 0]),
        Ok([1.0, 256.0, -2.0, 127.0]),
        "the void is filled"
    );
}

#[test]
fn grey_gives_the_same_heights_however_it_is_saved() {
    for bytes in [
        png(ColorType::Grayscale, BitDepth::Eight, &[1, 2, 3, 255]),
        png(ColorType::GrayscaleAlpha, BitDepth::Eight, &[1, 255, 2, 255, 3, 255, 255, 255]),
        png(ColorType::Rgb, BitDepth::Eight, &[1, 1, 1, 2, 2, 2, 3, 3, 3, 255, 255, 255]),
        png(ColorType::Grayscale, BitDepth::Sixteen, &[0, 1, 0, 2, 0, 3, 0, 255]),
    ] {
        assert_eq!(heights(Format::Png, &bytes), Ok([1.0, 2.0, 3.0, 255.0]));
    }
    let deep = png(ColorType::Grayscale, BitDepth::Sixteen, &[1, 0, 0, 2, 0, 3, 255, 255]);
    assert_eq!(heights(Format::Png, &deep), Ok([256.0, 2.0, 3.0, 65535.0]));
}

#[test]
fn colours_are_terrain_rgb() {
    let tile =
        png(ColorType::Rgb, BitDepth::Eight, &[1, 134, 160, 1, 134, 170, 1, 173, 176, 1, 134, 60]);
    assert_eq!(heights(Format::Png, &tile), Ok([0.0, 1.0, 1000.0, -10.0]));
}

#[test]
fn terrarium_is_told_from_terrain_rgb() {
    let tile = png(
        ColorType::Rgb,
        BitDepth::Eight,
        &[128, 100, 0, 129, 1, 64, 127, 246, 0, 128, 128, 128],
    );
    let tile = map(Format::Png, &tile, LoadOptions::default()).unwrap();
    assert_eq!(tile.samples(), [100.0, 257.25, -10.0, 128.5]);
    assert!(tile.check_fits(&Planet::EARTH.grid(1.0).unwrap()).is_err(), "a tile has no place");
}

#[test]
fn transparent_pixels_and_the_black_of_tiles_are_voids() {
    use {BitDepth::*, ColorType::*};
    for bytes in [
        png(Rgba, Eight, &[1, 134, 170, 255, 1, 134, 180, 255, 1, 134, 200, 9, 250, 0, 0, 0]),
        png(Rgb, Eight, &[1, 134, 170, 1, 134, 180, 1, 134, 200, 0, 0, 0]),
        png(Rgb, Eight, &[128, 1, 0, 128, 2, 0, 128, 4, 0, 0, 0, 0]),
        png(Rgba, Eight, &[1, 1, 1, 255, 2, 2, 2, 255, 4, 4, 4, 255, 255, 0, 255, 0]),
        png(GrayscaleAlpha, Eight, &[1, 255, 2, 255, 4, 255, 99, 0]),
        png_with(Grayscale, Sixteen, &[0, 1, 0, 2, 0, 4, 255, 255], |file| {
            file.set_trns(&[255; 2])
        }),
        png_with(Indexed, Eight, &[1, 2, 3, 0], |file| {
            file.set_palette(&[99, 99, 99, 1, 1, 1, 2, 2, 2, 4, 4, 4]);
            file.set_trns(&[0]);
        }),
    ] {
        assert_eq!(heights(Format::Png, &bytes), Ok([1.0, 2.0, 4.0, 3.0]));
    }
}

#[test]
fn almost_grey_is_grey_and_grey_with_a_colour_needs_an_encoding() {
    let ending_in = |pixel: [u8; 3]| {
        png(ColorType::Rgb, BitDepth::Eight, [[1; 3], [2; 3], [3; 3], pixel].as_flattened())
    };
    assert_eq!(heights(Format::Png, &ending_in([1, 1, 2])), Ok([1.0, 2.0, 3.0, 1.0]));
    let marked = ending_in([1, 1, 200]);
    assert!(heights(Format::Png, &marked).unwrap_err().contains("ambiguous"));
    let range = |encoding| {
        map(Format::Png, &marked, LoadOptions { encoding: Some(encoding), width: None })
            .unwrap()
            .range()
    };
    assert_eq!(
        [range(Encoding::Grey), range(Encoding::TerrainRgb)],
        [(1.0, 3.0), (-3420.7, 9737.9)]
    );
}

#[test]
fn a_headerless_map_has_the_width_that_is_given_or_in_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let size = |name: &str, bytes: usize, width| {
        let path = folder.path().join(name);
        std::fs::write(&path, vec![1; bytes]).unwrap();
        match nebula_io::load_with(path, &LoadOptions { width, encoding: None }, |_| {}) {
            Ok(nebula_io::Loaded { import: Import::Heights(map), .. }) => {
                Ok((map.width(), map.height(), map.range().1))
            }
            other => Err(other.unwrap_err().to_string()),
        }
    };
    assert_eq!(size("unity.raw", 2 * 33 * 33, None), Ok((33, 33, 257.0)));
    assert_eq!(size("unity.RAW", 33 * 33, None), Ok((33, 33, 1.0)));
    assert_eq!(size("map.r16", 2048, Some(64)), Ok((64, 16, 257.0)));
    assert_eq!(size("box_64x16.r16", 2048, None), Ok((64, 16, 257.0)));
    assert_eq!(size("64x16.r16", 2048, Some(16)), Ok((16, 64, 257.0)));
    assert_eq!(size("tile_2x3.r16", 2048, None), Ok((32, 32, 257.0)));
    for (name, width, cause) in [
        ("map.r16", None, "give its `width`"),
        ("map.r16", Some(7), "does not divide its 512 samples"),
        ("map.r16", Some(0), "does not divide"),
        ("map.png", Some(32), "only for height maps that have no header"),
    ] {
        assert!(size(name, 1024, width).unwrap_err().contains(cause), "{cause}");
    }
}

#[test]
fn a_broken_file_gets_a_message_that_names_the_cause() {
    let whole = png(ColorType::Grayscale, BitDepth::Eight, &[1, 2, 3, 4]);
    let mut boastful = Vec::new();
    let mut writer = png::Encoder::new(&mut boastful, 30_000, 30_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0; 9]).unwrap();
    drop(writer);
    for (format, bytes, cause) in [
        (Format::R16, &[0; 6][..], "6 bytes are not a square"),
        (Format::Hgt, &[], "0 bytes are not a square"),
        (Format::Hgt, &[128, 0], "no valid sample"),
        (Format::Png, &whole[..45], "not a valid PNG"),
        (Format::Png, &boastful, "too short for 30000 × 30000"),
        (
            Format::Png,
            &png(ColorType::Rgb, BitDepth::Eight, &[200, 10, 10].repeat(4)),
            "set `encoding`",
        ),
    ] {
        let message = heights(format, bytes).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_extension_picks_the_format_in_either_case() {
    let folder = tempfile::tempdir().unwrap();
    let load = |name: &str| {
        std::fs::write(folder.path().join(name), [7, 0]).unwrap();
        nebula_io::load(folder.path().join(name))
    };
    assert!(matches!(load("MAP.R16"), Ok(Import::Heights(map)) if map.range() == (7.0, 7.0)));
    assert!(load("map.bin").unwrap_err().to_string().contains("map.bin: unknown kind of file"));
}

#[test]
fn a_palette_with_part_of_a_colour_is_refused() {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(&[9; 4]);
    encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
    assert!(nebula_io::Format::Png.read(&bytes).unwrap_err().to_string().contains("palette"));
}
