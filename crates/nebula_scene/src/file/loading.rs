//! Opens the files that a scene names.

use super::Cause;
use super::mistakes::BACKSLASHES;
use nebula_io::{Import, LoadOptions, WorldFile};
use std::path::{Path, PathBuf};

/// How to [load](crate::Scene::load_with) the files that a scene names.
#[derive(Default)]
pub struct Loading<'a> {
    /// Where the run will be saved. If the scene opens that world, it opens it for saving too.
    pub saves_to: Option<&'a Path>,
    /// Is told what share of each import is done, from 0 to 1.
    pub progress: Option<&'a dyn Fn(f64)>,
}

pub(super) struct Files<'a> {
    pub loading: &'a Loading<'a>,
    pub folder: &'a Path,
    pub opened: Vec<PathBuf>,
    pub skipped: Vec<String>,
}

impl Files<'_> {
    /// Scenes travel between systems, so Windows' backslashes part folders everywhere.
    fn find(&mut self, name: &str) -> Result<PathBuf, Cause> {
        if name.contains(char::is_control) {
            return Err(format!("{name:?} has a control character; {BACKSLASHES}").into());
        }
        let path = self.folder.join(name.replace('\\', "/"));
        self.opened.push(path.clone());
        Ok(path)
    }

    pub fn import(&mut self, name: &str, options: &LoadOptions) -> Result<Import, Cause> {
        let path = self.find(name)?;
        let loaded =
            nebula_io::load_with(&path, options, self.loading.progress.unwrap_or(&|_| {}))?;
        self.skipped
            .extend(loaded.skipped.iter().map(|fault| format!("{}: {fault}", path.display())));
        Ok(loaded.import)
    }

    pub fn world(&mut self, name: &str) -> Result<WorldFile, Cause> {
        Ok(match self.find(name)? {
            path if self.loading.saves_to.is_some_and(|target| is_same_file(target, &path)) => {
                WorldFile::open(path)
            }
            path => WorldFile::open_read_only(path),
        }?)
    }
}

/// Whether two paths lead to one file that exists.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
