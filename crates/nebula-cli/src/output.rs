//! The files that commands write.

use anyhow::{Context, Result, ensure};
use nebula_io::WorldFile;
use nebula_scene::{Scene, is_same_file};
use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

/// A file that names itself in errors.
pub struct Output<'a> {
    path: &'a Path,
    file: BufWriter<File>,
}

impl<'a> Output<'a> {
    pub fn create(path: &'a Path, scene: &Scene) -> Result<Self> {
        let (name, is_read) =
            (path.display(), scene.files.iter().any(|file| is_same_file(file, path)));
        ensure!(!is_read, "{name}: the scene is read from this file, and it would be overwritten");
        ensure!(!WorldFile::is_named(path), "{name}: this is a name for a saved world; use --save");
        let file = File::create(path).with_context(|| path.display().to_string())?;
        Ok(Self { path, file: BufWriter::new(file) })
    }

    pub fn write(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> Result<()>) -> Result<()> {
        write(&mut self.file).with_context(|| self.path.display().to_string())
    }
}
