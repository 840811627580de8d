//! Height maps in each format.

use nebula_io::{Format, Import};
use nebula_voxel::{Grid, Terrain};
use png::{BitDepth, ColorType};

/// The four heights of a 2 × 2 map, row by row.
fn heights(format: Format, bytes: &[u8]) -> Result<[f64; 4], String> {
    let import = format.read(bytes).map_err(|fault| fault.to_string())?;
    assert!(matches!(&import, Import::Heights(map) if (map.width(), map.height()) == (2, 2)));
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), import.into_source());
    Ok([(0.5, 0.5), (1.5, 0.5), (0.5, 1.5), (1.5, 1.5)]
        .map(|(x, z)| terrain.surface_height([x, 0.0, z]).unwrap()))
}

fn png(color: ColorType, depth: BitDepth, pixels: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 2);
    encoder.set_color(color);
    encoder.set_depth(depth);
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
            "save it as grey",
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
    assert!(load("map.raw").unwrap_err().to_string().contains("map.raw: unknown kind of file"));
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
