//! What a file says about itself, and the keys for what it does not say, reach `info` and scenes.

use crate::program::*;
use serde_json::json;
use std::process::Command;

/// The heights of a flat world at some places, with these lines under `[world.source]`.
fn heights(program: &Program, source: &str, places: &[[f64; 2]]) -> Vec<Option<f64>> {
    let ray = |[x, z]: &[f64; 2]| format!("[[ray]]\norigin = [{x}, 50000, {z}]\n");
    let rays = String::from_iter(places.iter().map(ray));
    program.write("scene.toml", format!("steps = 0\n[world.source]\n{source}\n{rays}").as_bytes());
    let height = |ray: &serde_json::Value| Some(50_000.0 - ray["distance"].as_f64()?);
    list(&program.run()["rays"]).iter().map(height).collect()
}

#[test]
fn a_headerless_map_takes_a_width() {
    let program = Program::with_scene("");
    let samples =
        (0..1024_u16).flat_map(|index| (100 + 2 * (index % 64) + index / 64).to_le_bytes());
    program.write("map.r16", &Vec::from_iter(samples));
    let info = program.json(&["info", "map.r16", "--width", "64"]);
    assert_eq!(
        json!(["width", "height", "min", "max"].map(|key| &info[key])),
        json!([64, 16, 100.0, 241.0])
    );
    let places = [[63.5, 0.5], [63.5, 15.5], [0.5, 16.5]];
    assert_eq!(
        heights(&program, "file = 'map.r16'\nwidth = 64", &places),
        [Some(226.0), Some(241.0), None]
    );
}

#[test]
fn an_ambiguous_png_takes_an_encoding() {
    let program = Program::with_scene("[world.source]\nfile = 'map.png'");
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&[200, 10, 0]).unwrap();
    program.write("map.png", &bytes);
    assert!(program.call(&["run", "scene.toml"]).unwrap_err().contains("set `encoding`"));
    assert_eq!(program.json(&["info", "map.png", "--encoding", "terrarium"])["max"], 18_442.0);
    for (encoding, height) in [("terrarium", 18_442.0), ("grey", 10.0)] {
        let source = format!("file = 'map.png'\nencoding = '{encoding}'");
        assert_eq!(heights(&program, &source, &[[0.5; 2]]), [Some(height)]);
    }
}

#[test]
fn a_flat_world_has_a_tiles_spacing_unless_the_scene_sets_one() {
    let program = Program::with_scene("");
    let sample = |index: usize| (index % 1201 + 2 * (index / 1201)) as i16;
    let tile = (0..1201 * 1201).flat_map(|index| sample(index).to_be_bytes());
    program.write("srtm_N44W072.hgt", &Vec::from_iter(tile));
    let info = program.json(&["info", "srtm_N44W072.hgt"]);
    let [along, down] = [0, 1].map(|axis| info["spacing"][axis].as_f64().unwrap());
    assert!((along - 66.09).abs() < 0.01 && (down - 92.66).abs() < 0.01, "{info}");

    let file = "file = 'srtm_N44W072.hgt'";
    assert_eq!(heights(&program, file, &[[1000.5 * along, 500.5 * down]]), [Some(2000.0)]);
    assert_eq!(
        heights(&program, &format!("{file}\nsample_spacing = 1"), &[[1000.5, 500.5]]),
        [Some(2000.0)]
    );
    program.write(
        "scene.toml",
        format!("[world]\nvoxel_size = 0.001\n[world.source]\n{file}").as_bytes(),
    );
    assert!(program.call(&["run", "scene.toml"]).unwrap_err().contains("smaller sample_spacing"));
}

#[test]
fn a_tile_whose_place_is_unknown_is_refused_on_a_planet() {
    let program =
        Program::with_scene("[world]\npreset = 'earth'\n[world.source]\nfile = 'vermont.hgt'");
    program.write("vermont.hgt", &[0, 9].repeat(4));
    let error = program.call(&["run", "scene.toml"]).unwrap_err();
    assert!(error.contains("vermont.hgt") && error.contains("place is unknown"), "{error}");
}

#[test]
fn skipped_chunks_are_reported() {
    let program = Program::with_scene("steps = 1\n[world.source]\nfile = 'r.0.0.mca'");
    // The first entry leads to a chunk with no sections, and the second past the end of the file.
    let chunk = b"\x0a\0\0\x03\0\x04xPos\0\0\0\0\x03\0\x04zPos\0\0\0\0\0";
    let mut region = vec![0, 0, 2, 1, 0, 9, 9, 1];
    region.resize(8192, 0);
    region.extend([0, 0, 0, chunk.len() as u8 + 1, 3]);
    region.extend(chunk);
    program.write("r.0.0.mca", &region);
    for arguments in [["run", "scene.toml", "--json"], ["info", "r.0.0.mca", "--json"]] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nebula-terrain"));
        let output = command.args(arguments).current_dir(&program.0).output().unwrap();
        let warning = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{warning}");
        assert!(
            warning.starts_with("warning: skipped part of r.0.0.mca: in chunk 1, 0"),
            "{warning}"
        );
        if arguments[0] == "info" {
            let info: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
            assert_eq!(list(&info["skipped"]).len(), 1);
        }
    }
}
