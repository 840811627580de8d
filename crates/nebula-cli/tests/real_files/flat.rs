//! Real files as flat worlds.

use crate::data;
use crate::program::*;
use nebula_voxel::{Cell, DVec3, Grid, IVec3, RegionBounds, Terrain, WorldBox};
use serde_json::json;
use std::fmt::Write;

/// Tells bodies that fall off an edge from those that fall through the ground.
fn check_none_passes_through(terrain: &Terrain, trace: &[u8]) {
    let mut before = Vec::new();
    for line in serde_json::Deserializer::from_slice(trace).into_iter::<serde_json::Value>() {
        let line = line.unwrap();
        let after =
            Vec::from_iter(list(&line["bodies"]).iter().map(|body| vector(&body["position"])));
        for (&from, &to) in before.iter().zip(&after).filter(|(from, to)| from != to) {
            let hit = terrain.cast_ray(from, to - from, to.distance(from));
            assert!(hit.is_none(), "at step {}, from {from} to {to}", line["step"]);
        }
        before = after;
    }
}

/// Drops bodies on a lattice over the file's ground. Each must sleep on it, or fall off its edge.
fn check_bodies_rest(path: &str, scale: f64, area: WorldBox) {
    let source = match nebula_io::load(path).unwrap() {
        nebula_io::Import::Heights(map) => {
            nebula_io::Import::Heights(map.with_scale(scale, 0.0).unwrap())
        }
        model => model,
    };
    let terrain = Terrain::new(Grid::flat(1.0).unwrap(), source.into_source());
    let mut scene =
        format!("steps = 900\n[world.source]\nfile = '{path}'\nheight_scale = {scale}\n");
    for index in 0..144 {
        let share =
            DVec3::new(f64::from(index % 12) + 0.5, 0.0, f64::from(index / 12) + 0.5) / 12.0;
        let place = (area.min + area.size() * share).floor() + 0.5;
        if terrain.surface_height(place).is_some()
            && (area.size().x > 24.0 || index % 6 == 0 && index / 12 % 6 == 0)
        {
            let form = [
                "cuboid = [0.3, 0.3, 0.3]",
                "ball = 0.3",
                "capsule = [0.1, 0.25]",
                "cylinder = [0.2, 0.3]",
            ][index as usize % 4];
            let rest = "above_ground = 1\nrotation = [0.2, 0.4, 0.1]\nangular_damping = 3";
            writeln!(scene, "[[body]]\n{form}\nposition = {place}\n{rest}").unwrap();
        }
    }
    let program = Program::with_scene(&scene);
    let report = program.json(&["run", "scene.toml", "--trace", "trace.jsonl"]);
    check_none_passes_through(&terrain, &program.read("trace.jsonl"));
    let mut resting = 0;
    for body in list(&report["bodies"]) {
        let position = vector(&body["position"]);
        if position.y < area.min.y - 10.0 {
            continue;
        }
        let is_clear = |half| {
            terrain.push_out_box(&WorldBox::around(position, DVec3::splat(half)))
                == Some(DVec3::ZERO)
        };
        assert!(body["sleeping"] == true && is_clear(0.11) && !is_clear(0.53), "{path}: {body}");
        resting += 1;
    }
    assert!(resting > 0 && resting * 4 >= list(&report["bodies"]).len() * 3, "{path}: {resting}");
}

pub fn voxel_scenes_give_their_figures_and_hold_bodies() {
    for (name, voxels, size) in [
        ("study", 751_164, [325, 151, 274]),
        ("nested_hidden", 16_188, [50, 41, 128]),
        ("multiple_model_scene", 12_926, [106, 16, 106]),
        ("mirrored_transforms", 621_096, [256, 50, 256]),
        ("placeholder", 4, [2, 2, 2]),
        ("scene_church1", 181_774, [124, 24, 123]),
        ("scene_store8", 441_118, [117, 61, 124]),
    ] {
        let path = data(&format!("vox/{name}.vox"));
        let info = Program::with_scene("").json(&["info", &path]);
        assert_eq!((&info["voxels"], &info["size"]), (&json!(voxels), &json!(size)), "{name}");
        let low = vector(&info["low_corner"]);
        check_bodies_rest(&path, 1.0, WorldBox::new(low, low + vector(&info["size"])));
    }
}

pub fn height_maps_give_their_figures_and_hold_bodies() {
    for (name, side, min, max, scale) in [
        ("N44W072.hgt", 1201, 115.0, 1908.0, 1.0),
        ("alps_montblanc_16bit.png", 647, 0.0, 65535.0, 0.001),
        ("fuji_terrain_rgb.png", 512, 13.7, 3751.0, 0.03),
    ] {
        let path = data(&format!("height/{name}"));
        let info = Program::with_scene("").json(&["info", &path]);
        assert_eq!((&info["width"], &info["height"]), (&json!(side), &json!(side)), "{name}");
        let range = ["min", "max"].map(|key| info[key].as_f64().unwrap());
        assert!((range[0] - min).abs() < 0.05 && (range[1] - max).abs() < 0.5, "{name}: {range:?}");
        let [x, z] =
            [0, 1].map(|axis| f64::from(side) * info["spacing"][axis].as_f64().unwrap_or(1.0));
        check_bodies_rest(&path, scale, WorldBox::new([0.0; 3], [x, 0.0, z]));
    }
}

pub fn the_top_of_an_srtm_tile_is_at_its_true_distance() {
    let path = data("height/N44W072.hgt");
    // Column 836 and row 875, at 66.09 and 92.66 m apart.
    let scene = format!(
        "steps = 1\n[world.source]\nfile = '{path}'\n[[ray]]\norigin = [55285.5, 2000, 81126.5]\ndirection = [0, -1, 0]"
    );
    assert_eq!(Program::with_scene(&scene).run()["rays"][0]["distance"], 92.0);
}

pub fn a_model_is_a_body_that_rests_on_its_base() {
    let path = data("vox/scene_church1.vox");
    let scene = format!(
        "steps = 120\n[[edit]]\nbox = {{ min = [-9, -1, -9], max = [9, 0, 9] }}\nmaterial = 1
        [[body]]\nmodel = {{ file = '{path}', voxel_size = 0.05 }}\nposition = [0, 1, 0]"
    );
    let body = &Program::with_scene(&scene).run()["bodies"][0];
    assert!(
        body["sleeping"] == true && vector(&body["position"]).abs_diff_eq(DVec3::Y * 0.6, 0.002),
        "{body}"
    );
}

pub fn minecraft_regions_give_their_figures_and_bodies_rest_in_their_caves() {
    for (name, voxels, low, high) in [
        ("1.16/r.0.-1.mca", 5_082_508, [48, 0, -176], [415, 124, -1]),
        ("1.21.1/r.0.0.mca", 1_114_813, [0, -64, 0], [95, 82, 95]),
    ] {
        let path = data(&format!("minecraft/{name}"));
        let (info, cells) = (
            Program::with_scene("").json(&["info", &path]),
            RegionBounds::new(low, IVec3::from(high) + 1),
        );
        assert_eq!(
            [&info["voxels"], &info["low_corner"], &info["size"]],
            [&json!(voxels), &json!(low), &json!(cells.size())]
        );

        let terrain =
            Terrain::new(Grid::flat(1.0).unwrap(), nebula_io::load(&path).unwrap().into_source())
                .snapshot();
        let is_cave_floor = |&cell: &Cell| {
            let column = [-1, 0, 1].map(|up| terrain.is_solid(cell + IVec3::Y * up));
            column == [true, false, false]
                && terrain.surface_height(cell.center().0) > Some(f64::from(cell.0.y + 8))
        };
        let floors = Vec::from_iter(cells.cells().step_by(101).filter(is_cave_floor));
        let body = |cell: &Cell| {
            format!(
                "[[body]]\ncuboid = [0.3, 0.3, 0.3]\nposition = {}\n",
                cell.center().0 + DVec3::Y * 0.8
            )
        };
        let scene = format!(
            "steps = 200\n[world.source]\nfile = '{path}'\n{}",
            String::from_iter(floors.iter().map(body))
        );
        assert!(floors.len() > 20, "{name}");
        for (body, floor) in list(&Program::with_scene(&scene).run()["bodies"]).iter().zip(floors) {
            let is_on_floor =
                vector(&body["position"]).abs_diff_eq(floor.center().0 - DVec3::Y * 0.2, 0.005);
            assert!(body["sleeping"] == true && is_on_floor, "{name}: {floor:?} {body}");
        }
    }
}
