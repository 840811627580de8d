//! The files that commands write.

use anyhow::{Context, Result};
use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

/// A file that names itself in errors.
pub struct Output<'a> {
    path: &'a Path,
    file: BufWriter<File>,
}

impl<'a> Output<'a> {
    pub fn create(path: &'a Path, scene: &Path) -> Result<Self> {
        let is_scene = path
            .canonicalize()
            .is_ok_and(|path| scene.canonicalize().is_ok_and(|scene| scene == path));
        anyhow::ensure!(
            !is_scene,
            "{}: this is the scene file, and would be overwritten",
            path.display()
        );
        let file = File::create(path).with_context(|| path.display().to_string())?;
        Ok(Self { path, file: BufWriter::new(file) })
    }

    pub fn write(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> Result<()>) -> Result<()> {
        write(&mut self.file).with_context(|| self.path.display().to_string())
    }
}
