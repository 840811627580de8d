//! Real maps as planets.

use crate::data;
use crate::program::*;
use crate::resting::{check_bodies_rest, distance};
use serde_json::json;
use std::fmt::Write;

pub fn bodies_rest_on_the_real_earth_and_mars() {
    for (preset, name) in [("earth", "earth_etopo1_1deg"), ("mars", "mars_mola")] {
        let path = data(&format!("height/{name}.tif"));
        check_bodies_rest(&format!(
            "[world]\npreset = '{preset}'\n[world.source]\nfile = '{path}'\nsea_level = 0"
        ));
    }
}

pub fn geotiffs_give_their_figures() {
    for (name, figures) in [
        ("N00E010_utm", json!([1205, 1197, 1.0, 1005.0])),
        ("earth_etopo1_1deg", json!([361, 181, -9200.0, 5855.0])),
        ("mars_mola", json!([1440, 720, -8068.0, 21134.0])),
    ] {
        let path = data(&format!("height/{name}.tif"));
        let info = Program::with_scene("").json(&["info", &path]);
        assert_eq!(json!(["width", "height", "min", "max"].map(|key| &info[key])), figures);
    }
}

pub fn olympus_mons_is_where_it_belongs() {
    let path = data("height/mars_mola.tif");
    let mut scene =
        format!("steps = 0\n[world]\npreset = 'mars'\n[world.source]\nfile = '{path}'\n");
    for (latitude, longitude) in
        [(17.375, -133.125), (-17.375, -133.125), (17.375, 133.125), (-42.4, 70.5)]
    {
        writeln!(
            scene,
            "[[ray]]\norigin = {{ latitude = {latitude}, longitude = {longitude}, height = 1e6 }}"
        )
        .unwrap();
    }
    let report = Program::with_scene(&scene).run();
    let [top, south, east, hellas] = [0, 1, 2, 3].map(|ray| 1e6 - distance(&report["rays"][ray]));
    assert!((top - 21_134.0).abs() <= 1.0, "{top}");
    assert!(south < 5000.0 && east < 0.0 && hellas < -5000.0, "{south} {east} {hellas}");
}
