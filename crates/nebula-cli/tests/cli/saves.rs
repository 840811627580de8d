//! `run --save`, and scenes that open a saved world.

use crate::program::*;
use serde_json::json;

const TUNNEL: &str =
    "steps = 2\n[world]\nkind = 'planet'\nradius = 300\n[[material]]\nid = 1\nfriction = 0.1
    [[edit]]\nstep = 1\nsphere = { center = [300, 0, 0], radius = 6 }\nmaterial = 0";

const AGAIN: &str = "steps = 200\n[world.source]\nfile = 'a.NEBULA'\n[[body]]\nball = 0.4\nposition = [301, 0.3, 0.3]
    [[ray]]\norigin = [310, 0.3, 0.3]\ndirection = [-1, 0, 0]";

fn saved() -> Program {
    let program = Program::with_scene(TUNNEL);
    program.call(&["run", "scene.toml", "--save", "a.NEBULA"]).unwrap();
    program.write("scene.toml", AGAIN.as_bytes());
    program
}

#[test]
fn a_saved_world_holds_bodies_and_takes_more_edits_in_place() {
    let program = saved();
    let (before, report) = (program.read("a.NEBULA"), program.run());
    assert!((vector(&report["bodies"][0]["position"]).x - 294.4).abs() < 0.01, "{report}");
    assert!(program.read("a.NEBULA") == before);

    program.write(
        "more.toml",
        format!("{AGAIN}\n[[edit]]\nsphere = {{ center = [294, 0, 0], radius = 3 }}\nmaterial = 0")
            .as_bytes(),
    );
    let deeper = program.json(&["run", "more.toml", "--save", "./a.NEBULA"]);
    assert_eq!(
        (&program.run()["hash"], &program.run()["rays"]),
        (&deeper["hash"], &deeper["rays"])
    );
    assert_ne!(deeper["rays"], report["rays"]);
    let info = program.json(&["info", "a.NEBULA"]);
    assert_eq!(
        (&info["kind"], &info["radius"], &info["source"]),
        (&json!("planet"), &json!(300.0), &json!("level ground"))
    );
}

#[test]
fn info_counts_the_voxels_of_a_small_world() {
    let program = Program::with_scene(
        "steps = 1\n[[edit]]\nbox = { min = [-3, 0, 0], max = [20, 2, 5] }\nmaterial = 1",
    );
    program.call(&["run", "scene.toml", "--save", "a.nebula"]).unwrap();
    let info = program.json(&["info", "a.nebula"]);
    assert_eq!((&info["voxels"], &info["size"]), (&json!(230), &json!([23, 2, 5])));
}

#[test]
fn nothing_but_a_save_writes_to_a_world_and_a_save_writes_to_nothing_else() {
    let program = saved();
    program.write("notes.nebula", b"mine");
    let before = program.read("a.NEBULA");
    for (option, name, cause) in [
        ("--save", "notes.nebula", "not a saved world"),
        ("--save", "scene.toml", "must end in .nebula"),
        ("--save", "nowhere/a.nebula", "nowhere/a.nebula"),
        ("--trace", "a.NEBULA", "would be overwritten"),
        ("--trace", "notes.nebula", "run --save"),
    ] {
        assert!(
            program.call(&["run", "scene.toml", option, name]).unwrap_err().contains(cause),
            "{name}"
        );
    }
    assert!(program.read("a.NEBULA") == before && program.read("notes.nebula") == b"mine");
}

#[test]
fn a_world_that_the_scene_did_not_open_is_replaced_only_by_force() {
    let program = saved();
    let before = program.read("a.NEBULA");
    program.write("flat.toml", b"steps = 1");
    program.write("empty.toml", b"");
    program.write("notes.nebula", b"mine");
    for (arguments, cause) in [
        (&["flat.toml", "--save", "a.NEBULA"][..], "--force"),
        (&["empty.toml", "--save", "a.NEBULA", "--force"], "the scene is empty"),
        (&["flat.toml", "--save", "notes.nebula", "--force"], "not a saved world"),
    ] {
        let error = program.call(&[&["run"], arguments].concat()).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert!(program.read("a.NEBULA") == before && program.read("notes.nebula") == b"mine");
    program.call(&["run", "flat.toml", "--save", "a.NEBULA", "--force"]).unwrap();
    assert_eq!(program.json(&["info", "a.NEBULA"])["kind"], "flat");
}

#[test]
fn keys_that_differ_from_the_saved_world_are_refused() {
    let program = saved();
    program
        .write("scene.toml", format!("{AGAIN}\n[world]\nkind = 'planet'\nradius = 300").as_bytes());
    assert_eq!(program.run()["bodies"][0]["sleeping"], true);
    program.write("scene.toml", format!("{AGAIN}\n[world]\nvoxel_size = 2").as_bytes());
    assert!(program.call(&["run", "scene.toml"]).unwrap_err().contains("`voxel_size` differs"));
}

#[test]
fn damage_stops_a_run_at_the_next_update_and_never_shows_a_panic() {
    // Enough bricks for many pages, of which the body reads a few as it falls.
    let dig =
        |x| format!("\n[[edit]]\nsphere = {{ center = [{x}, 0, 0], radius = 20 }}\nmaterial = 0");
    let program = Program::with_scene(&format!(
        "{TUNNEL}{}",
        String::from_iter((200..300).step_by(10).map(dig))
    ));
    program.call(&["run", "scene.toml", "--save", "a.NEBULA"]).unwrap();
    program.write("scene.toml", AGAIN.as_bytes());
    let (whole, hash, mut at_a_step) = (program.read("a.NEBULA"), program.run()["hash"].clone(), 0);
    for at in (0..whole.len()).step_by(2000) {
        program.write("a.NEBULA", &[&whole[..at], &[!whole[at]], &whole[at + 1..]].concat());
        match program.call(&["run", "scene.toml"]) {
            Ok(text) => assert!(text.contains(hash.as_str().unwrap()), "byte {at}"),
            Err(text) => {
                assert!(
                    text.starts_with("error") && text.contains("a.NEBULA"),
                    "byte {at}: {text}"
                );
                at_a_step +=
                    usize::from(text.contains("at step") && text.contains("counts as solid"));
            }
        }
    }
    assert!(at_a_step > 0);
}

#[test]
fn a_saved_world_keeps_its_gravity_unless_the_scene_sets_another() {
    let program = Program::with_scene("steps = 1\n[physics]\ngravity = -2");
    program.call(&["run", "scene.toml", "--save", "a.nebula"]).unwrap();
    assert_eq!(program.json(&["info", "a.nebula"])["gravity"], -2.0);
    let falling =
        "steps = 60\n[world.source]\nfile = 'a.nebula'\n[[body]]\nball = 1\nposition = [0, 0, 0]";
    for (physics, gravity) in [("", -2.0), ("[physics]\ngravity = -9.81", -9.81)] {
        program.write("scene.toml", format!("{falling}\n{physics}").as_bytes());
        assert!((vector(&program.run()["bodies"][0]["velocity"]).y - gravity).abs() < 0.01);
    }
}
