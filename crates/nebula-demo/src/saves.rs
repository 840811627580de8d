//! Saves the world while the game goes on, and loads it again.

use anyhow::{Context, Result};
use nebula_scene::Scene;
use nebula_terrain::Terrain;
use nebula_terrain::io::WorldFile;
use std::path::PathBuf;
use std::thread::JoinHandle;

#[derive(Default)]
pub struct Saves {
    /// The world that was opened, or else the one that the first save made.
    file: Option<WorldFile>,
    /// Ends with what to tell the player.
    saving: Option<JoinHandle<String>>,
}

impl Saves {
    pub fn of(file: Option<WorldFile>) -> Self {
        Self { file, saving: None }
    }

    pub fn save(&mut self, terrain: &Terrain) -> Result<String> {
        self.wait();
        let file = self.file.take().map_or_else(|| WorldFile::create(free_name()), Ok)?;
        let (file, snapshot) = (self.file.insert(file).clone(), terrain.snapshot());
        self.saving = Some(std::thread::spawn(move || {
            file.save(&snapshot).map_or_else(
                |error| error.to_string(),
                |()| format!("saved {}", file.path().display()),
            )
        }));
        Ok("saving".into())
    }

    pub fn load(&mut self) -> Result<Scene> {
        self.wait();
        Ok(Scene::of_world(self.file.clone().context("nothing is saved yet")?)?)
    }

    /// What came of a save that has just ended.
    pub fn news(&mut self) -> Option<String> {
        self.saving.as_ref()?.is_finished().then(|| self.wait())?
    }

    fn wait(&mut self) -> Option<String> {
        self.saving.take()?.join().ok()
    }
}

impl Drop for Saves {
    fn drop(&mut self) {
        self.wait().inspect(|news| eprintln!("{news}"));
    }
}

/// In the working folder. A world that was not opened is never saved over.
fn free_name() -> PathBuf {
    let mut names =
        (1..).map(|number: u64| PathBuf::from(format!("world-{number}.{}", WorldFile::EXTENSION)));
    names.find(|name| !name.exists()).unwrap_or_default()
}
