//! Why a scene was not loaded, or did not run to its end.

use std::path::PathBuf;

/// A scene file that was not loaded.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct Error {
    /// The scene file.
    pub path: PathBuf,
    /// The line at fault, from 1.
    pub line: Option<usize>,
    /// What is wrong.
    pub cause: String,
}

/// A step that could not be taken.
#[derive(Debug, thiserror::Error)]
#[error("at step {step}: {cause}")]
pub struct RunError {
    /// Which.
    pub step: usize,
    /// Why. Bodies are named by their places in the scene.
    pub cause: String,
}
