//! Standard error: bars, which show only on a terminal, and warnings.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use nebula_scene::{Loading, Scene};
use std::path::Path;

const PARTS: usize = 1000;

/// A ruined Minecraft world may have thousands of damaged chunks.
const MAX_WARNINGS: usize = 20;

pub fn bar(task: &'static str, steps: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{msg} {wide_bar} {percent}%").expect("the template is valid");
    ProgressBar::new(steps as u64)
        .with_style(style)
        .with_message(task)
        .with_finish(ProgressFinish::AndClear)
}

/// Shows a share from 0 to 1, until it is dropped.
pub fn share(task: &'static str) -> impl Fn(f64) {
    let bar = bar(task, PARTS);
    move |share| bar.set_position((share * PARTS as f64) as u64)
}

pub fn load_scene(path: &Path, saves_to: Option<&Path>) -> Result<Scene, nebula_scene::Error> {
    let scene = Scene::load_with(path, &Loading { saves_to, progress: Some(&share("reading")) })?;
    warn_of_skipped(&scene.skipped);
    Ok(scene)
}

pub fn warn_of_skipped(parts: &[String]) {
    for part in parts.iter().take(MAX_WARNINGS) {
        eprintln!("warning: skipped part of {part}");
    }
    if parts.len() > MAX_WARNINGS {
        eprintln!("warning: skipped {} parts in all, which `info --json` lists", parts.len());
    }
}
