//! The hashes of some scenes with digging, natively or as WebAssembly. `.ci/wasm` checks that they agree.

use nebula_scene::Scene;

const WORLDS: [&str; 4] = [
    "kind = 'flat'",
    "preset = 'earth'",
    "kind = 'flat'\nsurface = 'smooth'",
    "preset = 'earth'\nsurface = 'smooth'",
];

/// One hash for each world, precision and strategy that loads as it goes.
#[cfg_attr(target_family = "wasm", wasm_bindgen::prelude::wasm_bindgen)]
pub fn hashes() -> String {
    let mut lines = String::new();
    for (world, precision, strategy) in WORLDS.iter().flat_map(|world| {
        [(world, "f32", "hybrid"), (world, "f64", "hybrid"), (world, "f32", "composite")]
    }) {
        let place =
            if world.contains("flat") { "[0, 30, 0]" } else { "{ latitude = 30, longitude = 20 }" };
        let text = format!(
            "steps = 240\n[world]\n{world}\n[world.source]\nseed = 7
            [physics]\nprecision = '{precision}'\nworld_collision_strategy = '{strategy}'
            [[scatter]]\ncount = 40\nradius = 8\ncenter = {place}
            [[character]]\nposition = {place}\nabove_ground = 3\nvelocity = [1, 0, 2]
            [[edit]]\nstep = 90\nsphere = {{ center = {place}, radius = 6 }}\nmaterial = 0"
        );
        let scene = Scene::parse(&text, "scene.toml".as_ref()).expect("the scene is valid");
        let report = scene.start().and_then(|mut run| run.finish()).expect("the scene runs");
        lines += &format!("{world:?} {precision} {strategy}: {}\n", report.hash);
    }
    lines
}

fn main() {
    print!("{}", hashes());
}
