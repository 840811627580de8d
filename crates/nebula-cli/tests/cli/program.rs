//! Starts the program in a folder of its own.

use serde_json::Value;
use std::process::Command;

pub struct Program(pub tempfile::TempDir);

impl Program {
    /// A folder with this text as `scene.toml`.
    pub fn with_scene(text: &str) -> Self {
        let program = Self(tempfile::tempdir().unwrap());
        program.write("scene.toml", text.as_bytes());
        program
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        std::fs::write(self.0.path().join(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    /// What it prints: on standard output if it succeeds, and on standard error if it refuses.
    pub fn call(&self, arguments: &[&str]) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nebula-terrain"));
        let output = command.args(arguments).current_dir(&self.0).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        match output.status.code() {
            Some(0) if err.is_empty() => Ok(out),
            Some(1 | 2) if out.is_empty() => Err(err),
            code => panic!("it ended with {code:?}: {err}"),
        }
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.call(&[arguments, &["--json"]].concat()).unwrap()).unwrap()
    }

    pub fn run(&self) -> Value {
        self.json(&["run", "scene.toml"])
    }
}

pub fn vector(value: &Value) -> nebula_voxel::DVec3 {
    serde_json::from_value::<[f64; 3]>(value.clone()).unwrap().into()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}
