use crate::program::*;

const SCENE: &str = "steps = 120\n[world]\nsurface = 'smooth'\n\
    [[material]]\nid = 3\nshape = 'cube'\n\
    [[edit]]\nbox = { min = [-20, -4, -20], max = [20, 0.3, 20] }\nmaterial = 2\n\
    [[edit]]\nbox = { min = [5, 0, 5], max = [7, 1.6, 7] }\nmaterial = 3\n\
    [[edit]]\nbrush = { tool = 'flatten', center = [-10, 0.8, 0], radius = 6 }\n";

const RAYS: &str =
    "[[ray]]\norigin = [0, 9, 0]\n[[ray]]\norigin = [6.2, 9, 6.2]\n[[ray]]\norigin = [-10, 9, 0]\n";

fn check_heights(report: &serde_json::Value) {
    for (ray, (height, material)) in
        list(&report["rays"]).iter().zip([(0.3, 2), (2.0, 3), (0.8, 2)])
    {
        assert!((9.0 - ray["distance"].as_f64().unwrap() - height).abs() < 0.002, "{ray}");
        assert_eq!(ray["material"], material);
    }
}

#[test]
fn a_smooth_scene_has_exact_heights_on_every_strategy_and_after_a_save() {
    let program = Program::with_scene(&format!(
        "{SCENE}{RAYS}[[body]]\ncuboid = [0.5, 0.5, 0.5]\nposition = [0, 2, 0]"
    ));
    for strategy in ["hybrid", "composite", "chunked", "monolithic"] {
        let report = program.json(&["run", "scene.toml", "--strategy", strategy]);
        assert!((vector(&report["bodies"][0]["position"]).y - 0.8).abs() < 0.005, "{strategy}");
    }
    check_heights(&program.json(&["run", "scene.toml", "--save", "world.nebula"]));
    program.write(
        "scene.toml",
        format!("steps = 0\n[world.source]\nfile = 'world.nebula'\n{RAYS}").as_bytes(),
    );
    check_heights(&program.run());
}

#[test]
fn a_brush_that_cannot_work_is_refused_with_its_line() {
    for (world, brush, cause) in [
        ("blocks", "tool = 'remove' }", "one with a smooth material"),
        ("smooth", "tool = 'add' }", "takes a `material`"),
        ("smooth", "tool = 'remove', strength = 2 }", "strength must be from 0 to 1"),
    ] {
        let scene = format!(
            "[world]\nsurface = '{world}'\n[[edit]]\nbrush = {{ center = [0, 0, 0], radius = 2, {brush}"
        );
        let refusal = Program::with_scene(&scene).call(&["run", "scene.toml"]).unwrap_err();
        assert!(refusal.contains(cause) && refusal.contains('3'), "{refusal}");
    }
}
