//! The files that commands write.

use anyhow::{Context, Result, ensure};
use nebula_io::WorldFile;
use nebula_scene::{Scene, is_same_file};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

/// Parses the name of a file whose format has this extension.
pub fn named(extension: &'static str) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |name| {
        let fits =
            Path::new(name).extension().is_some_and(|given| given.eq_ignore_ascii_case(extension));
        fits.then(|| name.into()).ok_or_else(|| format!("the name must end in .{extension}"))
    }
}

/// What an output holds.
#[derive(Clone, Copy)]
pub enum Kind {
    Trace,
    Picture,
    Gltf,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Trace => "a trace",
            Self::Picture => "a PNG picture",
            Self::Gltf => "a binary glTF file",
        }
    }

    /// Whether a file starts as those of this kind do.
    fn matches(self, file: File) -> bool {
        #[derive(Deserialize)]
        #[expect(dead_code, reason = "the fields only have to be there")]
        struct TraceLine {
            step: u64,
            bodies: IgnoredAny,
        }
        let mut file = BufReader::new(file);
        match self {
            Self::Trace => {
                TraceLine::deserialize(&mut serde_json::Deserializer::from_reader(file)).is_ok()
            }
            Self::Picture => file.fill_buf().is_ok_and(|start| start.starts_with(b"\x89PNG")),
            Self::Gltf => file.fill_buf().is_ok_and(|start| start.starts_with(b"glTF")),
        }
    }

    /// Checks that nothing of value is lost if a file of this kind takes the path.
    fn check_may_replace(self, path: &Path) -> Result<()> {
        if !path.exists() {
            return Ok(());
        }
        let metadata = path.metadata()?;
        ensure!(!metadata.permissions().readonly(), "it is read-only");
        let is_replaceable = metadata.len() == 0 || self.matches(File::open(path)?);
        ensure!(is_replaceable, "it is not {}, and it would be overwritten", self.name());
        Ok(())
    }
}

/// A file that appears whole when it is committed, or else not at all. It names itself in errors.
pub struct Output {
    /// As the user gave it.
    name: String,
    kind: Kind,
    /// With links resolved. `None` for a pipe or a device, which is written to directly.
    target: Option<PathBuf>,
    /// It has no name until the commit, so that a run that is killed leaves nothing behind.
    file: BufWriter<File>,
}

impl Output {
    pub fn create(path: &Path, kind: Kind, scene: &Scene) -> Result<Self> {
        let name = path.display().to_string();
        let is_read = scene.files.iter().any(|file| is_same_file(file, path));
        ensure!(!is_read, "{name}: the scene is read from this file, and it would be overwritten");
        ensure!(
            !WorldFile::is_named(path),
            "{name}: this is a name for a saved world, which only `run --save` writes"
        );
        let (target, file) = open(path, kind).with_context(|| name.clone())?;
        Ok(Self { name, kind, target, file: BufWriter::new(file) })
    }

    pub fn shares_file_with(&self, other: &Self) -> bool {
        self.target.is_some() && self.target == other.target
    }

    pub fn write(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> Result<()>) -> Result<()> {
        write(&mut self.file).with_context(|| self.name.clone())
    }

    pub fn commit(mut self) -> Result<()> {
        self.publish().context(self.name)
    }

    fn publish(&mut self) -> Result<()> {
        self.file.flush()?;
        let Some(target) = &self.target else { return Ok(()) };
        let mut copy = tempfile::Builder::new()
            .suffix(".partial")
            .make_in(folder_of(target), |path| File::create_new(path))?;
        self.file.rewind()?;
        std::io::copy(self.file.get_mut(), copy.as_file_mut())?;
        copy.as_file().sync_all()?;
        // The run may have been long.
        self.kind.check_may_replace(target)?;
        if let Ok(old) = target.metadata() {
            copy.as_file().set_permissions(old.permissions())?;
        }
        copy.persist(target)?;
        Ok(())
    }
}

/// The path that the output will take, if any, and the file to write to until then.
fn open(path: &Path, kind: Kind) -> Result<(Option<PathBuf>, File)> {
    if path.exists() && !path.is_file() {
        return Ok((None, File::options().write(true).open(path)?));
    }
    kind.check_may_replace(path)?;
    let target = if path.exists() {
        path.canonicalize()?
    } else {
        let name = path.file_name().context("it is not the name of a file")?;
        folder_of(&std::path::absolute(path)?).canonicalize()?.join(name)
    };
    let file = tempfile::tempfile_in(folder_of(&target))?;
    Ok((Some(target), file))
}

/// `path` is absolute.
fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
