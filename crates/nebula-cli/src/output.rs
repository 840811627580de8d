//! The files that commands write.

use anyhow::{Context, Result, ensure};
use nebula_io::WorldFile;
use nebula_scene::{Scene, is_same_file};
use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

/// Parses the name of a file whose format has this extension.
pub fn named(extension: &'static str) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |name| {
        let fits =
            Path::new(name).extension().is_some_and(|given| given.eq_ignore_ascii_case(extension));
        fits.then(|| name.into()).ok_or_else(|| format!("the name must end in .{extension}"))
    }
}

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
        ensure!(
            !WorldFile::is_named(path),
            "{name}: this is a name for a saved world, which only `run --save` writes"
        );
        let file = File::create(path).with_context(|| path.display().to_string())?;
        Ok(Self { path, file: BufWriter::new(file) })
    }

    pub fn write(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> Result<()>) -> Result<()> {
        write(&mut self.file).with_context(|| self.path.display().to_string())
    }
}
