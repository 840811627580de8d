//! Heights and spacings come out in metres.

use crate::writer::*;
use tiff::tags::Tag;

const FOOT: f64 = 0.3048;
const US_FOOT: f64 = 1200.0 / 3937.0;

fn in_units(metres: f64) -> Image {
    Image::of_floats([WIDTH, HEIGHT], |x, y| slope(x, y) / metres)
}

#[test]
fn a_scale_and_an_offset_are_applied() {
    let stored = || Image::of_shorts(|x, y| (slope(x, y) - 50.0) * 10.0);
    assert_is_slope(
        &stored().with_band(&[("offset", "50"), ("scale", "0.10000000000000001")]).map(),
    );
    let along_z = stored()
        .with_reals(Tag::ModelPixelScaleTag, &[30.0, 30.0, 0.1])
        .with_reals(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, 5e5, 5e6, 50.0]);
    assert_is_slope(&along_z.clone().with_keys(&[PROJECTED, (4096, 5703)]).map());
    assert_eq!(along_z.with_keys(&[PROJECTED]).map().range(), (500.0, 2070.0));

    let feet = Image::of_floats([WIDTH, HEIGHT], |x, y| (slope(x, y) / FOOT - 9.0) / 2.0);
    assert_is_slope(&feet.with_band(&[("scale", "2"), ("offset", "9"), ("unittype", "ft")]).map());
    assert!(
        read(&stored().with_band(&[("scale", "big")]).bytes()).unwrap_err().contains("\"big\"")
    );
}

#[test]
fn the_unit_of_heights_is_found_by_its_name_its_code_or_its_system() {
    for (name, metres) in [
        ("m", 1.0),
        ("US survey foot", US_FOOT),
        ("Feet", FOOT),
        ("centimeters", 0.01),
        ("elevation", 1.0),
    ] {
        assert_is_slope(&in_units(metres).with_band(&[("unittype", name)]).map());
    }
    let (system, unit) = (4096, 4099);
    for (keys, metres) in [
        (&[(unit, 9002)][..], FOOT),
        (&[(system, 6360)], US_FOOT),
        (&[(system, 8228)], FOOT),
        (&[(system, 5703)], 1.0),
        (&[(system, 5703), (unit, 9003)], US_FOOT),
        (&[(system, 5715)], -1.0),
    ] {
        assert_is_slope(&in_units(metres).with_keys(keys).map());
    }
    assert!(read(&in_units(1.0).with_keys(&[(unit, 1234)]).bytes()).unwrap_err().contains("1234"));
}

#[test]
fn the_spacing_is_in_metres_on_the_ground() {
    let (system, unit) = (3072, 3076);
    let projected = |keys: &[(u16, u16)]| {
        in_units(1.0).placed([1e6, 2e5], 10.0).with_keys(&[&[PROJECTED], keys].concat())
    };
    // The middle of each map that is placed by degrees, or on Mercator, is at 60° north.
    let at_60 = |units: f64| in_units(1.0).placed([7.0 * units, 60.02 * units], 0.001 * units);
    let mercator = in_units(1.0).placed([0.0, 8_399_937.89], 10.0);
    for (image, expected) in [
        (projected(&[(system, 32_632)]), [10.0; 2]),
        (projected(&[(system, 2263)]), [10.0 * US_FOOT; 2]),
        (projected(&[(system, 2222)]), [10.0 * FOOT; 2]),
        (projected(&[(system, 32_767), (unit, 9036)]), [1e4; 2]),
        (projected(&[]).with_all_keys(&[PROJECTED, (unit, 32_767)], &[(3077, 0.25)]), [2.5; 2]),
        (mercator.with_keys(&[PROJECTED, (system, 3857)]), [5.0; 2]),
        (in_units(1.0).with_reals(Tag::ModelPixelScaleTag, &[30.0, 20.0, 0.0]), [30.0, 20.0]),
        (at_60(1.0), [55.5975, 111.195]),
        (at_60(1.0).with_keys(&[GEOGRAPHIC]), [55.5975, 111.195]),
        (at_60(3600.0).with_keys(&[GEOGRAPHIC, (2054, 9104)]), [55.5975, 111.195]),
        (at_60(1.0).with_all_keys(&[GEOGRAPHIC], &[(2057, 3_396_190.0)]), [29.6374, 59.2747]),
    ] {
        let spacing = image.map().spacing().unwrap();
        let is_close = |axis: usize| (spacing[axis] / expected[axis] - 1.0).abs() < 1e-5;
        assert!(is_close(0) && is_close(1), "{spacing:?}, not {expected:?}");
    }
    assert_eq!(in_units(1.0).map().spacing(), None);
    assert_eq!(in_units(1.0).placed([0.0, 0.0], 1.0).map().spacing(), None, "in no known unit");
}
