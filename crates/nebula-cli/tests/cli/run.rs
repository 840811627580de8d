use crate::program::*;
use nebula_voxel::DVec3;
use serde_json::{Value, json};

const SCENE: &str = r##"
steps = 200

[world]
kind = "flat"
voxel_size = 0.5
origin = [-2, 1, -2]

[world.source]
file = "heights.r16"
height_scale = 0.25
height_offset = 1

[physics]
precision = "f64"

[[material]]
id = 2
color = "#ff0000"

[[edit]]
step = 100
sphere = { center = [0, 3, 0], radius = 1 }
material = 0

[[edit]]
box = { min = [4, 3, 4], max = [5, 4, 5] }
material = 2

[[body]]
ball = 0.2
position = [0, 4, 0]

[[body]]
cuboid = [0.5, 0.5, 0.5]
position = [3, 3.5, 0]
lock_rotations = true

[[push]]
step = 60
body = 1
velocity = [3, 0, 0]

[[ray]]
origin = [4.5, 9, 4.5]
direction = [0, -2, 0]

[[ray]]
origin = [4.5, 9, 4.5]
direction = [0, -1, 0]
max_distance = 4.9

[camera]
size = [160, 90]
"##;

/// The scene, on level ground whose top is at y = 3.
fn program(scene: &str) -> Program {
    let program = Program::with_scene(scene);
    program.write("heights.r16", &[4, 0].repeat(400));
    program
}

#[test]
fn every_key_has_its_effect_at_both_precisions() {
    for precision in ["f32", "f64"] {
        let report = program(&SCENE.replace("f64", precision)).run();
        let [ball, slider] = [0, 1].map(|index| vector(&report["bodies"][index]["position"]));
        assert!(ball.abs_diff_eq(DVec3::new(0.0, 2.2, 0.0), 0.002), "{ball}");
        assert!(slider.abs_diff_eq(DVec3::new(3.0 + 9.0 / 9.81, 3.5, 0.0), 0.03), "{slider}");
        assert_eq!(report["bodies"][1]["sleeping"], true);
        assert_eq!(
            report["rays"],
            json!([{ "distance": 5.0, "normal": [0.0, 1.0, 0.0], "material": 2 }, null])
        );
        assert_eq!((list(&report["step_us"]).len(), &report["characters"]), (200, &json!([])));
        assert_eq!(report["metrics"]["strategy_name"], "hybrid");
    }
}

#[test]
fn a_trace_has_a_line_for_each_step_and_events_come_before_theirs() {
    let program = program(SCENE);
    let report = program.json(&["run", "scene.toml", "--trace", "trace.jsonl"]);
    let trace = String::from_utf8(program.read("trace.jsonl")).unwrap();
    let lines =
        Vec::from_iter(trace.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert_eq!(
        (lines.len(), &lines[199]["step"], &lines[199]["bodies"]),
        (200, &json!(199), &report["bodies"])
    );
    let speed =
        |step: usize, body: usize| vector(&lines[step]["bodies"][body]["velocity"]).length();
    assert!(speed(59, 1) == 0.0 && speed(60, 1) > 2.8);
    assert!(speed(99, 0) == 0.0 && speed(100, 0) > 0.16);
}

#[test]
fn the_hash_follows_the_scene_and_not_how_it_is_saved_or_run() {
    let hash = |scene: &str, threads| {
        program(scene).json(&["run", "scene.toml", "--threads", threads])["hash"].clone()
    };
    assert_eq!(hash(SCENE, "1"), hash(&format!("\u{feff}{}", SCENE.replace('\n', "\r\n")), "3"));
    assert_ne!(hash(SCENE, "1"), hash(&SCENE.replace("[3, 0, 0]", "[3.001, 0, 0]"), "1"));
}

#[test]
fn every_whole_number_may_be_written_as_a_decimal() {
    let scene = "steps = 9#\n[world.source]\nfile = 'heights.r16'\nwidth = 40#
        [physics.chunked]\nunload_delay = 5#\ncache_bytes = 100000#\n[physics.composite]\nregion_depth = 2#
        [[material]]\nid = 2#\ncolor = [1#, 2#, 3#]
        [[edit]]\nstep = 1#\nbox = { min = [0, 0, 0], max = [9, 9, 9] }\nmaterial = 2#
        [[scatter]]\ncount = 3#\nradius = 4\ncenter = [20, 0, 5]\nseed = 7#
        [[push]]\nstep = 2#\nbody = 1#\nvelocity = [1, 0, 0]\n[camera]\nsize = [4#, 4#]";
    for scene in
        [scene, "steps = 9#\n[world.source]\nseed = -7#\n[[scatter]]\ncount = 1\nradius = 1"]
    {
        let [plain, decimal, exponent] =
            ["", ".0", "e0"].map(|ending| program(&scene.replace('#', ending)).run());
        assert_eq!(list(&decimal["step_us"]).len(), 9);
        assert_eq!((&decimal["hash"], &exponent["hash"]), (&plain["hash"], &plain["hash"]));
    }
}

#[test]
fn rays_see_the_ground_with_no_step_at_all() {
    assert_eq!(
        program(&SCENE.replace("steps = 200", "steps = 0")).run()["rays"][0]["distance"],
        5.0
    );
}

#[test]
fn a_picture_shows_ground_edits_and_bodies() {
    let program =
        program(&SCENE.replace("[camera]", "[camera]\neye = [2, 14, 12]\ntarget = [2, 3, 2]"));
    let summary = program.call(&["run", "scene.toml", "--picture", "final.png"]).unwrap();
    assert!(summary.contains("bodies    2, of which 2 asleep"), "{summary}");
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(program.read("final.png"))).read_info().unwrap();
    let mut bytes = vec![0; 160 * 90 * 3];
    assert_eq!(reader.next_frame(&mut bytes).unwrap().buffer_size(), bytes.len());
    let count =
        |test: fn(&[u8; 3]) -> bool| bytes.as_chunks().0.iter().filter(|pixel| test(pixel)).count();
    let (sky, grey) =
        (count(|&[r, _, b]| b > 220 && r > 190), count(|&[r, _, b]| r < 190 && r.abs_diff(b) < 30));
    let (red_cells, yellow_box) =
        (count(|&[r, g, _]| r > 150 && g < 60), count(|&[r, g, b]| r > 200 && g > 150 && b < 90));
    assert!(
        sky > 3000 && grey > 3000 && red_cells > 30 && yellow_box > 30,
        "{sky} {grey} {red_cells} {yellow_box}"
    );
}

#[test]
fn every_bundled_scene_runs_and_its_bodies_settle() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scenes");
    let entries = Vec::from_iter(std::fs::read_dir(folder).unwrap());
    assert!(!entries.is_empty());
    for entry in entries {
        let path = entry.unwrap().path();
        let report = Program::with_scene("").json(&["run", path.to_str().unwrap()]);
        let asleep = list(&report["bodies"]).iter().filter(|body| body["sleeping"] == true).count();
        assert!(
            asleep * 10 >= list(&report["bodies"]).len() * 9 && asleep > 0,
            "{path:?}: {asleep}"
        );
    }
}

#[test]
fn bench_reports_each_set_up_against_the_fastest_stock_one() {
    let results = Program::with_scene("").json(&[
        "bench",
        "--scene",
        "coarse",
        "--only",
        "hybrid,voxels",
        "--frictions",
        "one",
    ]);
    let [ours, stock] = list(&results["rows"]) else { panic!("{results}") };
    let median = |row: &Value| row["median_step_us"].as_f64().unwrap();
    assert_eq!((&ours["setup"], &stock["ratio"]), (&json!("hybrid"), &json!(1.0)));
    assert!((ours["ratio"].as_f64().unwrap() - median(stock) / median(ours)).abs() < 1e-9);
    assert!(ours["resolve_us"].is_f64() && stock["resolve_us"].is_null());
}

#[test]
fn the_scene_in_the_manual_runs() {
    let manual = include_str!("../../../../docs/scenes.md");
    let scene = manual.split("```toml").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    assert_eq!(list(&Program::with_scene(scene).run()["bodies"]).len(), 101);
}

#[test]
fn every_strategy_runs_bodies_characters_and_edits() {
    let scene = |controller: &str| {
        format!(
            "steps = 150\n[physics.chunked]\nchunk_size = 8\nload_radius = 3\nunload_delay = 5
            [[edit]]\nbox = {{ min = [0, -4, 0], max = [40, 0, 9] }}\nmaterial = 1
            [[edit]]\nstep = 60\ncapsule = {{ from = [30, 0, 2], to = [30, 0, 7], radius = 2 }}\nmaterial = 0
            [[body]]\nball = 0.5\nposition = [30, 0.5, 4.5]
            [[character]]\ncapsule = [0.5, 0.4]\nposition = [2, 0.91, 2]\nvelocity = [4, 0, 0]\ncontroller = \"{controller}\"
            [[ray]]\norigin = [29.5, 9, 3.5]"
        )
    };
    for (strategy, controller) in ["hybrid", "composite", "chunked", "monolithic"]
        .into_iter()
        .flat_map(|name| [(name, "nebula"), (name, "rapier")])
    {
        let report = Program::with_scene(&scene(controller)).json(&[
            "run",
            "scene.toml",
            "--strategy",
            strategy,
        ]);
        let number = |pointer: &str| report.pointer(pointer).and_then(Value::as_f64).unwrap();
        assert_eq!(
            (&report["metrics"]["strategy_name"], &report["characters"][0]["grounded"]),
            (&json!(strategy), &json!(true))
        );
        assert!(
            (number("/characters/0/position/0") - 12.0).abs()
                < if controller == "rapier" && strategy != "hybrid" { 0.5 } else { 0.01 },
            "{strategy}, {controller}: {}",
            report["characters"]
        );
        assert!(
            (number("/bodies/0/position/1") + 1.5).abs() < 0.002
                && (number("/rays/0/distance") - 11.0).abs() < 1e-6,
            "{strategy}"
        );
    }
}

#[test]
fn materials_have_shapes_that_face_a_side() {
    let height_at = |keys: &str| {
        let scene = format!(
            "steps = 0\n[[material]]\nid = 2\n{keys}\n\
            [[edit]]\nbox = {{ min = [0, 0, 0], max = [1, 1, 1] }}\nmaterial = 2\n\
            [[ray]]\norigin = [0.25, 1, 0.875]\ndirection = [0, -1, 0]"
        );
        let program = Program::with_scene(&scene);
        let report: Value =
            serde_json::from_str(&program.call(&["run", "scene.toml", "--json"])?).unwrap();
        Ok::<_, String>(
            ((1.0 - report["rays"][0]["distance"].as_f64().unwrap()) * 1e3).round() / 1e3,
        )
    };
    for (keys, height) in [
        ("shape = 'cube'", 1.0),
        ("shape = 'slab'", 0.5),
        ("shape = 'stairs'", 0.5),
        ("shape = 'stairs'\nfacing = '-x'", 1.0),
        ("shape = 'ramp'\nfacing = '+x'", 0.25),
        ("shape = 'ramp'\nfacing = '+z'", 0.875),
        ("shape = 'ramp'\nfacing = '-z'", 0.125),
    ] {
        assert_eq!(height_at(keys), Ok(height), "{keys}");
    }
    assert!(height_at("shape = 'ramp'\nfacing = '+y'").unwrap_err().contains("+x"));
    assert!(height_at("facing = '+x'").unwrap_err().contains("needs a shape"));
}
