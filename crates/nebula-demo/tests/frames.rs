//! Real frames. They need a graphics adapter, which `.ci/frames` installs before it runs them.

use std::process::Command;

const SIZE: [usize; 2] = [320, 180];

const FLAT: Option<&str> = Some("[world.source]\nseed = 1");

/// The frame that the program draws, or what it says when it refuses.
fn run(
    scene: Option<&str>,
    arguments: &str,
    backend: Option<&str>,
) -> Result<Vec<[u8; 3]>, String> {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_nebula-demo"));
    command
        .current_dir(&folder)
        .envs(backend.map(|name| ("WGPU_BACKEND", name)))
        .args(arguments.split_whitespace());
    if let Some(scene) = scene {
        std::fs::write(folder.path().join("scene.toml"), scene).unwrap();
        command.arg("scene.toml");
    }
    let output = command
        .args(["--screenshot", "frame.png", "--size", &format!("{}x{}", SIZE[0], SIZE[1])])
        .output()
        .unwrap();
    if !output.status.success() {
        assert!(matches!(output.status.code(), Some(1 | 2)), "{output:?}");
        return Err(String::from_utf8(output.stderr).unwrap());
    }
    let file = std::io::Cursor::new(std::fs::read(folder.path().join("frame.png")).unwrap());
    let mut pixels = vec![[0; 3]; SIZE[0] * SIZE[1]];
    png::Decoder::new(file).read_info().unwrap().next_frame(pixels.as_flattened_mut()).unwrap();
    Ok(pixels)
}

fn frame(scene: Option<&str>, arguments: &str) -> Vec<[u8; 3]> {
    run(scene, arguments, None).unwrap()
}

fn share(pixels: &[[u8; 3]], test: impl Fn([i32; 3]) -> bool) -> f64 {
    pixels.iter().filter(|pixel| test(pixel.map(i32::from))).count() as f64 / pixels.len() as f64
}

#[test]
fn with_no_adapter_it_names_the_fix() {
    // This backend is not built in.
    assert!(run(FLAT, "", Some("gl")).unwrap_err().contains("mesa-vulkan-drivers"));
}

#[test]
fn bad_arguments_are_refused_with_their_cause() {
    for (arguments, cause) in [
        ("--place 91,0", "latitude"),
        ("--place 1,1", "only for planets"),
        ("--height nan", "--height"),
        ("--eye 1,2", "expected 3 numbers"),
    ] {
        assert!(run(FLAT, arguments, None).unwrap_err().contains(cause), "{arguments}");
    }
    assert!(run(None, "missing.vox", None).unwrap_err().contains("missing.vox"));
}

#[test]
#[ignore = "needs a graphics adapter; .ci/frames runs it"]
fn from_orbit_there_are_continents_seas_and_space() {
    let pixels = frame(None, "");
    let shares = [
        share(&pixels, |[r, g, b]| g > r + 15 && g > b + 15),
        share(&pixels, |[r, g, b]| b > r + 40 && b > g),
        share(&pixels, |[r, g, b]| r + g + b < 30),
    ];
    assert!(shares[0] > 0.03 && shares[1] > 0.03 && shares[2] > 0.5, "{shares:?}");
}

#[test]
#[ignore = "needs a graphics adapter; .ci/frames runs it"]
fn no_sky_shows_through_the_ground_at_any_height_over_a_corner_of_the_cube() {
    let scene = "[world]\npreset = 'earth'\n[[material]]\nid = 1\ncolor = '#00ff00'\n[[material]]\nid = 256\nsolid = false";
    for (height, pitch) in [(1.7, -31.0), (1e3, -33.0), (5e4, -42.0), (1e6, -90.0)] {
        let pixels =
            frame(Some(scene), &format!("--place 35.2644,45 --height {height} --pitch {pitch}"));
        assert_eq!(share(&pixels, |[r, g, b]| g > r + 20 && g > b + 20), 1.0, "from {height} m");
    }
}

#[test]
#[ignore = "needs a graphics adapter; .ci/frames runs it"]
fn a_scene_looks_the_same_far_from_the_origin() {
    let scene = |x: f64| {
        format!(
            "[world]\norigin = [{x}, 0, 0]\n[world.source]\nseed = 1\n[[body]]\nball = 1\nposition = [{x}, 0, -5]\nabove_ground = 0"
        )
    };
    let [near, far] =
        [0.0, 6e6].map(|x| frame(Some(&scene(x)), &format!("--eye {x},90,0 --pitch -60")));
    let differing = near
        .iter()
        .zip(&far)
        .filter(|(a, b)| (0..3).any(|part| a[part].abs_diff(b[part]) > 3))
        .count();
    assert!(differing < 20, "{differing}");
}

#[test]
#[ignore = "needs a graphics adapter; .ci/frames runs it"]
fn the_overlays_show_levels_contacts_and_regions() {
    let scene = Some(
        "[physics]\nworld_collision_strategy = 'chunked'\n[[edit]]\nbox = { min = [-900, -2, -900], max = [900, 0, 900] }\nmaterial = 1\n[[body]]\nball = 0.5\nposition = [0, 0.5, 0]",
    );
    let [plain, levels, contacts] = ["", "--levels", "--contacts"]
        .map(|flag| frame(scene, &format!("--eye 0,2,3 --target 0,0,-3 --steps 9 {flag}")));
    let vivid = |pixels: &[[u8; 3]]| share(pixels, |[r, g, b]| r.max(g) > b + 60);
    assert!(vivid(&plain) < 0.04 && vivid(&levels) > 0.4);
    assert!(plain.iter().zip(&contacts).filter(|(a, b)| a != b).count() > 200);
}

#[test]
#[ignore = "needs a graphics adapter; .ci/frames runs it"]
fn a_screenshot_that_fails_leaves_the_old_file_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let picture = folder.path().join("frame.png");
    std::fs::write(folder.path().join("scene.toml"), FLAT.unwrap()).unwrap();
    let shoot = |steps: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nebula-demo"));
        command.current_dir(&folder).args(["scene.toml", "--screenshot", "frame.png"]);
        command.args(["--size", "32x32", "--steps", steps]).spawn().unwrap()
    };
    assert!(shoot("0").wait().unwrap().success());
    let before = std::fs::read(&picture).unwrap();
    let mut endless = shoot(&u32::MAX.to_string());
    std::thread::sleep(std::time::Duration::from_secs(3));
    endless.kill().unwrap();
    assert!(!endless.wait().unwrap().success());
    assert_eq!(std::fs::read(&picture).unwrap(), before);
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 2);
}
