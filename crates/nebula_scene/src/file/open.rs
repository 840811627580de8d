//! A scene's own file, and the one that its run is saved to.

use super::{Loading, is_same_file};
use crate::{Error, Scene};
use nebula_io::{Fault, WorldFile};
use std::path::Path;

impl Scene {
    /// The file to save a run to: a new one, or the one that the scene opened.
    ///
    /// # Errors
    /// As [`WorldFile::create`], or [`Fault::OtherWorld`] if it holds a world that the scene did not open.
    pub fn file_to_save(&self, path: &Path) -> Result<WorldFile, nebula_io::Error> {
        match &self.saved {
            Some((file, _)) if is_same_file(file.path(), path) => Ok(file.clone()),
            _ => {
                let file = WorldFile::create(path)?;
                if path.exists() {
                    return Err(nebula_io::Error { path: path.into(), fault: Fault::OtherWorld });
                }
                Ok(file)
            }
        }
    }

    /// Reads a scene file and the files that it names.
    ///
    /// # Errors
    /// If a file cannot be read, the scene is empty, or a key or value is wrong.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::load_with(path, &Loading::default())
    }

    /// As [`Self::load`], with other settings.
    ///
    /// # Errors
    /// As [`Self::load`].
    pub fn load_with(path: &Path, loading: &Loading) -> Result<Self, Error> {
        let unreadable = |cause: std::io::Error| Error {
            path: path.into(),
            line: None,
            cause: match cause.kind() {
                std::io::ErrorKind::InvalidData => {
                    "it is not UTF-8 text. Save a scene as UTF-8, and name a world or a \
                    model in it with `file` under [world.source]"
                        .into()
                }
                _ => cause.to_string(),
            },
        };
        super::parse(&std::fs::read_to_string(path).map_err(unreadable)?, path, loading)
    }

    /// As [`Self::load`], for text that stands for the file at `path`.
    ///
    /// # Errors
    /// As [`Self::load`].
    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        super::parse(text, path, &Loading::default())
    }
}
