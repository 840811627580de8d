use crate::program::*;
use crate::resting::{check_bodies_rest, distance};
use nebula_voxel::{LatLon, Planet};

#[test]
fn bodies_rest_all_over_a_seeded_earth() {
    check_bodies_rest("[world]\npreset = 'earth'\n[world.source]\nseed = 3");
}

#[test]
fn a_preset_sets_the_size_and_the_pull_unless_the_scene_does() {
    for (preset, planet) in
        [("earth", Planet::EARTH), ("mars", Planet::MARS), ("moon", Planet::MOON)]
    {
        for (line, gravity) in [("", planet.gravity), ("gravity = -9.81", -9.81)] {
            let body = "ball = 1\nposition = { latitude = -30, longitude = 100, height = 50 }";
            let scene = format!(
                "steps = 60\n[world]\npreset = '{preset}'\n[physics]\n{line}\n[[body]]\n{body}"
            );
            let body = &Program::with_scene(&scene).run()["bodies"][0];
            let place = planet
                .grid(1.0)
                .unwrap()
                .at(LatLon::new(-30.0, 100.0), 50.0 + gravity / 2.0)
                .unwrap();
            assert!(vector(&body["position"]).distance(place.0) < 0.05, "{preset}: {body}");
            assert!(vector(&body["velocity"]).distance(place.0.normalize() * gravity) < 1e-3);
        }
    }
}

#[test]
fn an_srtm_tile_lies_where_its_name_says_and_must_fit_the_layers() {
    let tile = [100i16, 200, 300, 400].map(i16::to_be_bytes).concat();
    for (name, south, west) in [("N44W072.hgt", 44, -72), ("s03e010.SRTMGL3.HGT", -3, 10)] {
        let ray = |latitude, longitude| {
            format!(
                "[[ray]]\norigin = {{ latitude = {latitude}, longitude = {longitude}, height = 1000 }}\n"
            )
        };
        let rays = ray(south + 1, west) + &ray(south, west + 1) + &ray(-south, west + 90);
        let scene = |size| {
            format!(
                "steps = 0\n[world]\nkind = 'planet'\nradius = {size}\n[world.source]\nfile = '{name}'\n{rays}"
            )
        };
        let (earth, small) =
            (Program::with_scene(&scene(6371e3)), Program::with_scene(&scene(500.0)));
        [&earth, &small].iter().for_each(|program| program.write(name, &tile));
        let heights = Vec::from_iter(
            list(&earth.run()["rays"]).iter().map(|ray| (1000.0 - distance(ray)).round()),
        );
        assert_eq!(heights, [100.0, 400.0, 0.0]);
        let error = small.call(&["run", "scene.toml"]).unwrap_err();
        assert!(
            error.contains("from 100 to 400 m, but this world's layers end at ±250 m"),
            "{error}"
        );
    }
}

#[test]
fn a_body_in_low_orbit_keeps_its_speed_and_height() {
    let speed = Planet::EARTH.radius * (9.81f64 / 6771e3).sqrt();
    for precision in ["f32", "f64"] {
        let body = format!("ball = 1\nposition = [6771e3, 0, 0]\nvelocity = [0, {speed}, 0]");
        let scene = format!(
            "[world]\npreset = 'earth'\n[physics]\nprecision = '{precision}'\n[[body]]\n{body}"
        );
        let body = &Program::with_scene(&scene).run()["bodies"][0];
        assert!((vector(&body["position"]).length() - 6771e3).abs() < 1.0, "{body}");
        assert!((vector(&body["velocity"]).length() - speed).abs() < 1.0, "{body}");
    }
}

#[test]
fn a_picture_shows_a_body_under_the_sea() {
    let world = "steps = 1\n[world]\nkind = 'planet'\nradius = 500\n[world.source]\nsea_level = 30";
    let body =
        "[[body]]\nball = 2\nposition = { latitude = 0, longitude = 0 }\n[camera]\nsize = [9, 9]";
    let program = Program::with_scene(&format!("{world}\n{body}"));
    program.call(&["run", "scene.toml", "--picture", "a.png"]).unwrap();
    let mut picture =
        png::Decoder::new(std::io::Cursor::new(program.read("a.png"))).read_info().unwrap();
    let mut pixels = [0; 9 * 9 * 3];
    picture.next_frame(&mut pixels).unwrap();
    let [red, _, blue] = pixels.as_chunks().0[40];
    assert!(red > blue, "the first body is red: {red} {blue}");
}

#[test]
fn a_bad_planet_scene_names_the_cause() {
    let earth = |rest: &str| format!("[world]\npreset = 'earth'\n{rest}");
    let ball = |place: &str| format!("[[body]]\nball = 1\nposition = {{ {place} }}\n");
    let apart = ball("latitude = 0, longitude = 0") + &ball("latitude = 0, longitude = 1");
    for (scene, message) in [
        ("[world]\nkind = 'planet'".into(), "needs a `radius` or a `preset`"),
        ("[world]\nradius = 500".into(), "need kind = \"planet\""),
        ("[world]\nkind = 'planet'\nradius = -5".into(), "radius must be"),
        (earth("voxel_size = 0.01"), "6371000"),
        (earth(&ball("latitude = 91, longitude = 0")), "latitude"),
        (
            earth(&ball("latitude = 0, longitude = 0, height = 1, above_ground = 1")),
            "at most one of",
        ),
        (ball("latitude = 0, longitude = 0"), "only for planets"),
        (earth(&format!("[physics]\nprecision = 'f32'\n{apart}")), "set precision = \"f64\""),
    ] {
        let error = Program::with_scene(&scene).call(&["run", "scene.toml"]).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}
