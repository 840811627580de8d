//! Files from the `tiff` crate's own encoder, whole and damaged.

use crate::writer::read;
use nebula_voxel::{Georeference, LatLon};
use tiff::encoder::{Compression, TiffEncoder, colortype};
use tiff::tags::Tag;

/// A 2 × 2 image with a pixel scale, a tie point, a model and raster type, and a mark for voids.
macro_rules! tiff {
    ($kind:ident, $samples:expr, $compression:expr, $step:expr, $corner:expr, $keys:expr) => {{
        let mut bytes = std::io::Cursor::new(Vec::new());
        let mut encoder = TiffEncoder::new(&mut bytes).unwrap().with_compression($compression);
        let mut image = encoder.new_image::<colortype::$kind>(2, 2).unwrap();
        let (tags, [model, raster]) = (image.encoder(), $keys);
        tags.write_tag(Tag::ModelPixelScaleTag, &[$step, $step, 0.0][..]).unwrap();
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, $corner[0], $corner[1], 0.0][..])
            .unwrap();
        tags.write_tag(
            Tag::GeoKeyDirectoryTag,
            &[1u16, 1, 0, 2, 1024, 0, 1, model, 1025, 0, 1, raster][..],
        )
        .unwrap();
        tags.write_tag(Tag::GdalNodata, "-9999").unwrap();
        image.write_data(&$samples).unwrap();
        bytes.into_inner()
    }};
}

#[test]
fn samples_voids_and_position_are_read() {
    let degrees = |latitude, longitude| {
        Some(Georeference::Degrees { first: LatLon::new(latitude, longitude), step: [2.0; 2] })
    };
    let deflate = Compression::Deflate(Default::default());
    for (bytes, range, georeference) in [
        (
            tiff!(GrayI16, [-5, 9, -9999, 2], deflate, 2.0, [10.0, 50.0], [2, 1]),
            (-5.0, 9.0),
            degrees(49.0, 11.0),
        ),
        (
            tiff!(
                Gray32Float,
                [0.5, f32::NAN, -9999.0, 2.5],
                Compression::Lzw,
                2.0,
                [10.0, 50.0],
                [2, 2]
            ),
            (0.5, 2.5),
            degrees(50.0, 10.0),
        ),
        (
            tiff!(Gray16, [1, 2, 3, 65535], Compression::Packbits, 30.0, [6e5, 1e5], [1, 1]),
            (1.0, 65535.0),
            Some(Georeference::Projected { step: [30.0; 2] }),
        ),
    ] {
        let map = read(&bytes).unwrap();
        assert_eq!((map.range(), map.georeference()), (range, georeference));
    }
}

#[test]
fn a_broken_file_gets_a_message_and_never_a_panic() {
    let plain = Compression::Uncompressed;
    assert!(
        read(&tiff!(RGB8, [0; 12], plain, 1.0, [0.0; 2], [2, 1]))
            .unwrap_err()
            .contains("a single band")
    );
    assert!(
        read(&tiff!(Gray8, [0; 4], plain, 0.0, [0.0; 2], [2, 1]))
            .unwrap_err()
            .contains("the step between samples")
    );
    let (mut rng, whole) =
        (fastrand::Rng::with_seed(1), tiff!(GrayI16, [1, 2, 3, 4], plain, 1.0, [0.0; 2], [2, 1]));
    let refused = (0..20_000).filter(|_| {
        let mut bytes = whole.clone();
        (0..2).for_each(|_| bytes[rng.usize(..whole.len())] = rng.u8(..));
        read(&bytes).is_err()
    });
    assert!(refused.count() > 5000);
}

#[test]
fn a_rounded_mark_for_voids_is_found_and_a_sparse_file_is_refused() {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut image = encoder.new_image::<colortype::Gray32Float>(2, 2).unwrap();
    image.encoder().write_tag(Tag::GdalNodata, "-3.40282e+38").unwrap();
    image.write_data(&[1.0, f32::MIN, 2.0, 3.0]).unwrap();
    let mut bytes = bytes.into_inner();
    assert_eq!(read(&bytes).unwrap().range(), (1.0, 3.0));

    // The entry for the strip's length: tag 279, one 32-bit number, 16.
    let entry = [23, 1, 4, 0, 1, 0, 0, 0, 16];
    let at = bytes.windows(entry.len()).position(|found| found == entry).unwrap();
    bytes[at + 8] = 0;
    assert!(read(&bytes).unwrap_err().contains("sparse"));
}
