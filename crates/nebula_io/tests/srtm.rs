//! SRTM tiles, under the names and in the archives that they are published in.

use nebula_io::{Import, LoadOptions};
use nebula_voxel::{Georeference, HeightMap, LatLon, Planet};
use std::io::{Cursor, Write};

fn tile(samples: usize) -> Vec<u8> {
    (0..samples).flat_map(|index| ((index % 1000) as i16).to_be_bytes()).collect()
}

fn load_with(name: &str, bytes: &[u8], width: Option<usize>) -> Result<HeightMap, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    let loaded = nebula_io::load_with(path, &LoadOptions { width, ..Default::default() }, |_| {});
    match loaded.map_err(|error| error.to_string())?.import {
        Import::Heights(map) => Ok(map),
        other => panic!("{other:?}"),
    }
}

fn load(name: &str, bytes: &[u8]) -> Result<HeightMap, String> {
    load_with(name, bytes, None)
}

fn at(south: f64, west: f64) -> Option<Georeference> {
    Some(Georeference::Degrees { first: LatLon::new(south + 1.0, west), step: [0.5; 2] })
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn the_tiles_name_is_found_inside_the_files() {
    let earth = Planet::EARTH.grid(1.0).unwrap();
    for (name, place) in [
        ("srtm_N44W072.hgt", at(44.0, -72.0)),
        ("Copy of s03e010 (2).HGT", at(-3.0, 10.0)),
        ("n44_w072_1arc_v3.hgt", at(44.0, -72.0)),
        ("höhenN044W072.hgt", at(44.0, -72.0)),
        ("vermont.hgt", None),
        ("N94W072.hgt", None),
        ("N44W0721.hgt", None),
        ("N44W072_to_N45W071.hgt", None),
    ] {
        let map = load(name, &tile(9)).unwrap();
        assert_eq!(map.georeference(), place, "{name}");
        assert_eq!(map.check_fits(&earth).is_ok(), place.is_some(), "{name}");
    }
}

#[test]
fn a_tile_has_its_spacing_in_metres() {
    let spacing = |map: Result<HeightMap, String>| {
        map.unwrap().spacing().unwrap().map(|metres| (metres * 10.0).round() / 10.0)
    };
    assert_eq!(spacing(load("N44W072.hgt", &tile(1201 * 1201))), [66.1, 92.7]);
    assert_eq!(spacing(load("vermont.hgt", &tile(1201 * 1201))), [92.7, 92.7]);
    assert_eq!(spacing(load_with("N59E010.hgt", &tile(601 * 1201), Some(601))), [94.1, 92.7]);
}

#[test]
fn a_packed_tile_is_the_same_as_a_plain_one() {
    let tile = tile(9);
    let from_macos =
        [("tiles/N44W072.hgt", &tile[..]), ("__MACOSX/tiles/._N44W072.hgt", b"attributes")];
    for (name, bytes) in [
        ("N44W072.hgt.gz", gzip(&tile)),
        ("N44W072.SRTMGL3.hgt.zip", zip(&[("tile.hgt", &tile)])),
        ("download.HGT.ZIP", zip(&from_macos)),
        ("NASADEM_HGT_n44w072.zip", zip(&[("n44w072.num", b"1"), ("n44w072.hgt", &tile)])),
    ] {
        let map = load(name, &bytes).unwrap();
        assert_eq!(map.samples(), [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], "{name}");
        assert_eq!(map.georeference(), at(44.0, -72.0), "{name}");
    }
}

#[test]
fn a_bad_archive_gets_a_message_and_never_a_panic() {
    let tile = tile(9);
    for (name, bytes, cause) in [
        ("a.hgt.zip", zip(&[("a.txt", b"")]), "holds 0 .hgt tiles"),
        ("a.hgt.zip", zip(&[("a.hgt", &tile), ("b.hgt", &tile)]), "holds 2 .hgt tiles"),
        ("a.hgt.zip", b"<html>Log in</html>".into(), "not a valid zip"),
        ("a.hgt.gz", gzip(&tile)[..20].into(), "not a valid gzip"),
        ("a.hgt.gz", gzip(&vec![0; 1 << 20]).repeat(4096), "limit of 268435456 bytes"),
        ("a.tar.gz", gzip(&tile), "unknown kind of file"),
    ] {
        let message = load(name, &bytes).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
    let whole = zip(&[("a.hgt", &tile)]);
    let mut rng = fastrand::Rng::with_seed(1);
    let refused = (0..5000).filter(|_| {
        let mut bytes = whole.clone();
        bytes[rng.usize(..whole.len())] = rng.u8(..);
        nebula_io::Format::HgtZip.read(&bytes).is_err()
    });
    assert!(refused.count() > 1000);
}
