use crate::program::Program;

#[test]
fn a_bad_scene_gets_the_file_the_place_and_the_cause() {
    for (scene, message) in [
        ("stepz = 3", "scene.toml:1: unknown field `stepz`"),
        ("", "the scene is empty"),
        ("\u{feff}\n# to do\n", "the scene is empty"),
        ("steps = 600.5", "`600.5`, expected a whole number"),
        (
            "steps = 6e9\n[[edit]]\nmaterial = 7e4",
            ":3: invalid value: integer `70000`, expected a whole number from 0 to 65535, in `material = 7e4`",
        ),
        ("[world.source]\nseed = 1\nwidth = 4", "only for height maps"),
        ("steps = -3", "scene.toml:1: invalid value: integer `-3`"),
        ("steps = 99999999999", "scene.toml:1: steps must be at most"),
        ("\n[world\n", "scene.toml:2: "),
        (
            "[world]\nvoxel_size = -1",
            "in [world]: voxel_size must be from 0.001 to 1000 metres, not -1",
        ),
        ("[world]\nvoxel_size = nan", "scene.toml:2: the number must be finite"),
        ("[world]\norigin = [0, 0, 0, 0]", "scene.toml:2: expected 3 numbers, found 4"),
        ("[world.source]\nfile = 'gone.vox'", "gone.vox: No such file"),
        ("[world.source]\nfile = 'scene.toml'", "unknown kind of file"),
        ("[world.source]\nseed = 1\nfile = 'a.vox'", "give exactly one of `file` and `seed`"),
        ("[world.source]\nseed = 1\nheight_scale = 2", "only for height maps"),
        ("[physics]\ngravity = nan", "in [physics]: gravity must be"),
        ("[physics]\ntimestep = 0", "in [physics]: timestep must be"),
        ("[physics]\nprecision = 'f16'", "scene.toml:2: unknown variant `f16`"),
        (
            "[[material]]\nid = 0",
            "scene.toml:1: in [[material]]: a material's id must be 1 or more",
        ),
        ("[[material]]\nid = 1\nfriction = -1", "scene.toml:3: the number must not be negative"),
        ("[[material]]\nid = 1\ncolor = 'red'", "color \"red\" is not \"#rrggbb\""),
        ("[[edit]]\nmaterial = 1", "give exactly one of `box`, `sphere`, `capsule` and `brush`"),
        ("[[edit]]\nmaterial = 70000", "scene.toml:2: invalid value"),
        (
            "\n\n[[edit]]\nmaterial = 1\nsphere = { center = [0, 0, 0], radius = -2 }",
            ":3: in [[edit]]: a sphere's radius",
        ),
        ("[[edit]]\nmaterial = 1\nsphere = { center = [0, 0, 0], radius = 1e9 }", "the limit is"),
        ("[[edit]]\nmaterial = 1\nbox = { min = [1, 0, 0], max = [0, 1, 1] }", "must be 0 or more"),
        ("[[body]]\nball = 1", "missing field `position`"),
        (
            "[[body]]\nball = -1\nposition = [0, 0, 0]",
            "in [[body]]: a body's sizes must be positive",
        ),
        ("[[body]]\nball = 1e9\nposition = [0, 0, 0]", "at most 1024 voxels"),
        ("[[body]]\nball = 1\ncone = [1, 1]\nposition = [0, 0, 0]", "give exactly one of `cuboid`"),
        (
            "[[body]]\nball = 1\nposition = [0, nan, 0]",
            ":3: the number must be finite and at most 1e12 in size, not NaN, in `position",
        ),
        ("[[body]]\nball = 1\nposition = [0, 0, 0]\nabove_ground = 1", "there is no ground"),
        ("[[push]]\nbody = 0", "there is no body 0"),
        ("[[ray]]\norigin = [0, 0, 0]\ndirection = [0, 0, 0]", "direction must not be zero"),
        (
            "[[ray]]\norigin = [0, 0, 0]\ndirection = [1, 0, 0]\nmax_distance = nan",
            "max_distance must be",
        ),
        ("[world]\nkind = “flat”", "use straight quotes"),
        ("[physics]\ngravity = −9.81", "use a plain hyphen"),
        ("[physics]\ngravity =\u{a0}1", "no-break space"),
        ("[world]\nvoxel_size = 0,5", "write decimals with a point"),
        ("[body]\nball = 1", "double brackets"),
        ("[world.source]\nfile = \"C:\\Users\\a.vox\"", "single quotes"),
        ("[world.source]\nfile = \"models\\new.vox\"", "single quotes"),
        ("s\0t\0", "save the file as UTF-8"),
        ("[camera]\nsize = [0, 5]", "in [camera]: each side of size"),
    ] {
        let error = Program::with_scene(scene).call(&["run", "scene.toml"]).unwrap_err();
        assert!(error.starts_with("error: scene.toml") && error.contains(message), "{error}");
    }
}

#[test]
fn a_bad_command_names_what_is_wrong_and_loses_nothing() {
    let program = Program::with_scene("steps = 1");
    program.write("cut.vox", b"VOX \x96\0\0\0MAIN");
    for (arguments, message) in [
        (&["run", "missing.toml"][..], "missing.toml: No such file"),
        (&["run", "scene.toml", "--strategy", "magic"], "unknown variant `magic`"),
        (&["run", "scene.toml", "--threads", "0"], "--threads"),
        (&["run", "scene.toml", "--picture", "nowhere/a.png"], "nowhere/a.png"),
        (&["run", "scene.toml", "--trace", "./scene.toml"], "would be overwritten"),
        (&["info", "cut.vox"], "cut.vox: not a valid MagicaVoxel file: it is cut short"),
        (&["bench", "--scene", "coarse", "--only", "magic"], "magic"),
        (&["bench", "--scene", "rays", "--only", "magic"], "magic"),
    ] {
        let error = program.call(arguments).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(program.read("scene.toml"), b"steps = 1");
}
