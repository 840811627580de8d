//! `above_ground` is how far a thing has to fall, whatever its shape and however it is turned.

use crate::program::*;
use nebula_scene::{Form, Scene};
use nebula_voxel::DVec3;

/// The ground's top is at height 0 on all three, and each has a place.
const WORLDS: [(&str, &str); 3] = [
    (
        "[[edit]]\nbox = { min = [-99, -4, -99], max = [99, 0, 99] }\nmaterial = 1",
        "[3.3, 70, -8.1]",
    ),
    ("[world]\nkind = 'planet'\nradius = 256", "{ latitude = 35.2644, longitude = 45 }"),
    ("[world]\npreset = 'earth'", "[-3e6, 4e6, 2e6]"),
];

/// Two voxels of a metre: one at each end of the diagonal of a box of 4 × 2 × 1.
fn vox() -> Vec<u8> {
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let size = [&b"SIZE"[..], &words(&[12, 0, 4, 1, 2])].concat();
    let voxels = [&b"XYZI"[..], &words(&[12, 0, 2]), &[0, 0, 0, 1, 3, 0, 1, 1]].concat();
    [&b"VOX "[..], &words(&[150]), b"MAIN", &words(&[0, 48]), &size, &voxels].concat()
}

fn load(text: &str) -> Scene {
    let program = Program::with_scene(text);
    program.write("model.vox", &vox());
    Scene::load(&program.0.path().join("scene.toml")).unwrap()
}

/// The point of a shape that is nearest to `point`, in the shape's own space. Over a smooth planet, that
/// nearest to its centre is the lowest.
fn nearest(form: &Form, point: DVec3) -> DVec3 {
    let on_ball = |center: DVec3, radius: f64| center + (point - center).normalize() * radius;
    let level = point.with_y(0.0);
    match *form {
        Form::Cuboid { half_extents } => point.clamp(-half_extents, half_extents),
        Form::Ball { radius } => on_ball(DVec3::ZERO, radius),
        Form::Capsule { half_height, radius } => {
            on_ball(DVec3::Y * point.y.clamp(-half_height, half_height), radius)
        }
        Form::Cylinder { half_height, radius } => {
            level.clamp_length_max(radius).with_y(point.y.clamp(-half_height, half_height))
        }
        Form::Cone { half_height, radius } => {
            let rim = level.clamp_length_max(radius).with_y(-half_height);
            let to_tip = DVec3::Y * half_height - rim;
            rim + to_tip * ((point - rim).dot(to_tip) / to_tip.length_squared()).clamp(0.0, 1.0)
        }
        Form::Model(_) => {
            let on_voxel = |center: DVec3| point.clamp(center - 0.5, center + 0.5);
            let [low, high] = [-1.0, 1.0].map(|side| on_voxel(DVec3::new(1.5, 0.5, 0.0) * side));
            if low.distance(point) < high.distance(point) { low } else { high }
        }
    }
}

#[track_caller]
fn assert_clearance(scene: &Scene, expected: f64) {
    assert!(!scene.bodies.is_empty());
    for body in &scene.bodies {
        let to_center = if scene.grid.is_planet() { -body.position.0 } else { DVec3::NEG_Y * 1e9 };
        let lowest = body.position
            + body.rotation * nearest(&body.form, body.rotation.inverse() * to_center);
        let clearance = scene.grid.height(lowest);
        assert!((clearance - expected).abs() < 0.002, "{clearance}: {body:?}");
    }
}

#[test]
fn every_shape_at_any_tilt_starts_that_far_above_the_ground() {
    for (world, place) in WORLDS {
        let mut scene = String::from(world);
        for form in [
            "cuboid = [2, 0.05, 2]",
            "cuboid = [0.02, 0.02, 10]",
            "ball = 0.7",
            "capsule = [3, 0.2]",
            "cylinder = [0.1, 2]",
            "cone = [1.5, 0.4]",
            "model = { file = 'model.vox' }",
        ] {
            for rotation in ["[0, 0, 0]", "[1.5707963, 0, 0]", "[0, 0, -0.3]", "[0.4, 2, 1.1]"] {
                scene += &format!(
                    "\n[[body]]\n{form}\nposition = {place}\nrotation = {rotation}\nabove_ground = 1"
                );
            }
        }
        assert_clearance(&load(&scene), 1.0);
    }
}

#[test]
fn scattered_bodies_and_characters_do_too() {
    for (world, place) in WORLDS {
        let scene = load(&format!(
            "{world}\n[[scatter]]\ncount = 40\nradius = 30\ncenter = {place}\nsize = 3\nabove_ground = 0.25
            [[character]]\ncapsule = [0.8, 0.3]\nposition = {place}\nabove_ground = 2"
        ));
        assert_clearance(&scene, 0.25);
        let feet = scene.grid.height(scene.characters[0].position) - 1.1;
        assert!((feet - 2.0).abs() < 0.002, "{feet}");
    }
}

#[test]
fn only_the_ground_under_a_shape_counts() {
    let tower = "[[edit]]\nbox = { min = [0, 0, 0], max = [1, 9, 1] }\nmaterial = 1";
    for (body, height) in [
        ("cuboid = [3, 0.1, 3]\nposition = [2.5, 0, 2.5]", 10.1),
        ("cuboid = [3, 0.1, 0.1]\nposition = [0.5, 0, 1.5]", 1.1),
        ("cuboid = [0.5, 0.5, 0.5]\nposition = [1.5, 0, 0.5]", 1.5),
        ("ball = 1\nposition = [1.8, 0, 1.8]", 2.0),
    ] {
        let scene = load(&format!("{}\n{tower}\n[[body]]\n{body}\nabove_ground = 1", WORLDS[0].0));
        let found = scene.bodies[0].position.0.y;
        assert!((found - height).abs() < 0.002, "{body}: {found}");
    }
}
