use crate::program::*;
use nebula_voxel::DVec3;
use serde_json::Value;

fn car(report: &Value) -> [DVec3; 2] {
    ["position", "velocity"].map(|key| vector(&report["vehicles"][0][key]))
}

const FLOOR: &str = "[[edit]]\nbox = { min = [-20, -1, -20], max = [200, 0, 200] }\nmaterial = 1";

#[test]
fn a_vehicle_holds_its_speed_and_heading_on_every_strategy() {
    for strategy in ["hybrid", "composite", "chunked", "monolithic"] {
        for precision in ["f32", "f64"] {
            let scene = format!(
                "steps = 900\n[physics]\nworld_collision_strategy = '{strategy}'\nprecision = '{precision}'\n{FLOOR}\n\
                [[vehicle]]\nposition = [0, 0, 0]\nabove_ground = 0\nvelocity = [6, 0, 8]"
            );
            let [position, velocity] = car(&Program::with_scene(&scene).run());
            assert!(
                velocity.with_y(0.0).distance(DVec3::new(6.0, 0.0, 8.0)) < 0.05,
                "{strategy}: {velocity}"
            );
            // It starts at rest, and loses about a second.
            let (along, aside) = (position.dot(velocity) / 10.0, position.cross(velocity).y / 10.0);
            assert!((138.0..145.0).contains(&along) && aside.abs() < 0.2, "{strategy}: {position}");
            assert!((0.8..1.0).contains(&position.y), "{strategy}: {position}");
        }
    }
}

#[test]
fn a_vehicle_follows_a_great_circle_over_the_edges_of_a_planet() {
    let scene = "steps = 3000\n[world]\nkind = 'planet'\nradius = 256\n\
        [[vehicle]]\nposition = [257, 0, 0]\nvelocity = [0, 8, 6]";
    let [position, velocity] = car(&Program::with_scene(scene).run());
    assert!((position.length() - 256.9).abs() < 0.1 && position.x < 0.0, "{position}");
    assert!(position.dot(DVec3::new(0.0, 0.6, -0.8)).abs() < 0.5, "{position}");
    assert!((velocity.length() - 10.0).abs() < 0.1, "{velocity}");
}

#[test]
fn a_vehicle_drives_up_ramps_and_one_with_no_velocity_stays() {
    let scene = format!(
        "steps = 420\n[[material]]\nid = 2\nshape = 'ramp'\n[world]\nvoxel_size = 0.25\n{FLOOR}\n\
        [[edit]]\nbox = {{ min = [10, 0, -5], max = [10.25, 0.25, 5] }}\nmaterial = 2\n\
        [[edit]]\nbox = {{ min = [10.25, 0, -5], max = [60, 0.25, 5] }}\nmaterial = 1\n\
        [[vehicle]]\nposition = [0, 1, 0]\nvelocity = [4, 0, 0]\n\
        [[vehicle]]\nposition = [0, 1, 10]"
    );
    let report = Program::with_scene(&scene).run();
    let [position, _] = car(&report);
    assert!(position.x > 24.0 && (position.y - 1.15).abs() < 0.05, "{position}");
    let parked = vector(&report["vehicles"][1]["position"]);
    assert!(parked.distance(DVec3::new(0.0, 0.9, 10.0)) < 0.05, "{parked}");
}

#[test]
fn a_vehicle_keeps_its_wheels_down_on_the_moon() {
    let scene = format!(
        "steps = 900\n[physics]\ngravity = -1.62\n{FLOOR}\n[[vehicle]]\nposition = [0, 1, 0]\nvelocity = [10, 0, 0]"
    );
    let [position, velocity] = car(&Program::with_scene(&scene).run());
    assert!(position.y > 0.9 && (velocity.x - 10.0).abs() < 0.05, "{position} {velocity}");
}
