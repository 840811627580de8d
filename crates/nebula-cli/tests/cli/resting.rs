//! Checks that bodies come to rest on a planet.

use crate::program::*;
use serde_json::Value;
use std::fmt::Write;

pub fn distance(ray: &Value) -> f64 {
    ray["distance"].as_f64().unwrap()
}

/// Scatters 100 bodies over a whole planet. Each must sleep, with the ground just under it.
pub fn check_bodies_rest(world: &str) {
    let scatter =
        "count = 100\ncenter = { latitude = 0, longitude = 0 }\nradius = 3e7\nangular_damping = 5";
    let scene =
        format!("steps = 9000\n{world}\n[physics]\nprecision = 'f64'\n[[scatter]]\n{scatter}");
    let (report, mut rays) = (Program::with_scene(&scene).run(), format!("steps = 0\n{world}\n"));
    let bodies = list(&report["bodies"]);
    for body in bodies {
        assert_eq!(body["sleeping"], true, "{body}");
        writeln!(rays, "[[ray]]\norigin = {}", body["position"]).unwrap();
    }
    // A body may lean on a step, with lower ground under its middle.
    let report = Program::with_scene(&rays).run();
    let heights = Vec::from_iter(list(&report["rays"]).iter().map(distance));
    assert!(heights.len() == 100 && heights.iter().all(|&height| height > 0.2), "{heights:?}");
    assert!(heights.iter().filter(|&&height| height < 1.2).count() >= 90, "{heights:?}");
}
