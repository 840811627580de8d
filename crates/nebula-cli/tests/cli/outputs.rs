//! Outputs are written whole or not at all, and never over a file of another kind.

use crate::program::*;

const SCENE: &str =
    "steps = 3\n[[body]]\nball = 1\nposition = [0, 0, 0]\n[camera]\nsize = [8, 8]\n";

/// In f32, this body leaves the first behind after some steps.
const RUNAWAY: &str =
    "steps = 600\n[physics]\nprecision = 'f32'\n[[body]]\nball = 1\nposition = [0, 0, 0]
    [[body]]\nball = 1\nposition = [9, 0, 0]\nvelocity = [1e4, 0, 0]";

const RUN: [&str; 6] = ["run", "scene.toml", "--trace", "a.jsonl", "--picture", "a.png"];
const EXPORT: [&str; 6] = ["export", "scene.toml", "--eye", "0,0,0", "--output", "a.glb"];

fn file_count(program: &Program) -> usize {
    program.0.path().read_dir().unwrap().count()
}

#[test]
fn a_run_that_fails_leaves_every_file_as_it_was() {
    let program = Program::with_scene(RUNAWAY);
    let run = [&RUN[..], &["--save", "a.nebula", "--force"]].concat();
    let error = program.call(&run).unwrap_err();
    assert!(error.contains("at step") && !error.contains("at step 0"), "{error}");
    assert_eq!(file_count(&program), 1);

    program.write("scene.toml", SCENE.as_bytes());
    program.call(&run).unwrap();
    let outputs = || ["a.jsonl", "a.png", "a.nebula"].map(|name| program.read(name));
    let before = outputs();
    program.write("scene.toml", RUNAWAY.as_bytes());
    assert!(program.call(&run).unwrap_err().contains("at step"));
    assert!(outputs() == before);
    assert_eq!(file_count(&program), 4);
}

#[test]
fn an_output_replaces_its_own_kind_and_an_empty_file() {
    let program = Program::with_scene(SCENE);
    program.write("a.jsonl", b"");
    let outputs = || {
        program.call(&RUN).unwrap();
        program.call(&EXPORT).unwrap();
        ["a.jsonl", "a.png", "a.glb"].map(|name| program.read(name))
    };
    let before = outputs();
    let changed = SCENE.replace("steps = 3", "steps = 2")
        + "[[edit]]\nbox = { min = [-9, -3, -9], max = [9, -2, 9] }\nmaterial = 1";
    program.write("scene.toml", changed.as_bytes());
    for (new, old) in outputs().iter().zip(&before) {
        assert!(new != old);
    }
}

#[test]
fn no_output_overwrites_a_file_of_another_kind() {
    let report = Program::with_scene(SCENE).run().to_string();
    for (command, name) in [(RUN, "a.jsonl"), (RUN, "a.png"), (EXPORT, "a.glb")] {
        for content in [SCENE, &report, "\0\0"] {
            let program = Program::with_scene(SCENE);
            program.write(name, content.as_bytes());
            let error = program.call(&command).unwrap_err();
            assert!(error.contains(name) && error.contains("would be overwritten"), "{error}");
            assert_eq!((program.read(name), file_count(&program)), (content.into(), 2));
        }
    }
    let both = ["run", "scene.toml", "--trace", "./a.png", "--picture", "a.png"];
    assert!(Program::with_scene(SCENE).call(&both).unwrap_err().contains("the same file"));
}

#[test]
#[cfg(unix)]
fn a_trace_goes_through_a_link_and_into_a_pipe() {
    let program = Program::with_scene(SCENE);
    program.write("real.jsonl", b"");
    std::os::unix::fs::symlink("real.jsonl", program.0.path().join("a.jsonl")).unwrap();
    program.call(&RUN).unwrap();
    let trace = String::from_utf8(program.read("real.jsonl")).unwrap();
    assert_eq!(trace.lines().count(), 3);
    assert!(
        program.call(&["run", "scene.toml", "--trace", "/dev/stdout"]).unwrap().starts_with(&trace)
    );
}
