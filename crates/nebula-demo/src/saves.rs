//! Saves the world while the game goes on, and loads it again.

use anyhow::{Context, Result};
use nebula_scene::Scene;
use nebula_terrain::Terrain;
use nebula_terrain::io::{Save, WorldFile};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

#[derive(Default)]
pub struct Saves {
    /// The world that was opened, or else the one that the first save made.
    file: Option<WorldFile>,
    saving: Option<Saving>,
    /// Whether the terrain has the other surface from the file's, which makes it another world.
    is_switched: bool,
    /// How many times the player has dug or built, and how many of those a finished save holds.
    edits: u64,
    saved_edits: u64,
}

struct Saving {
    /// Ends with what to tell the player.
    thread: JoinHandle<Result<String>>,
    edits: u64,
}

impl Saves {
    pub fn of(file: Option<WorldFile>) -> Self {
        Self { file, saving: None, is_switched: false, edits: 0, saved_edits: 0 }
    }

    pub fn note_edit(&mut self) {
        self.edits += 1;
    }

    pub fn note_switch(&mut self) {
        self.is_switched = !self.is_switched;
    }

    pub fn has_file(&self) -> bool {
        self.file.is_some()
    }

    /// Whether the player has dug or built since the last save that succeeded.
    pub fn has_unsaved_edits(&self) -> bool {
        self.edits != self.saved_edits
    }

    pub fn save(&mut self, terrain: &Terrain, gravity: f64) -> Result<String> {
        self.wait();
        let file = match &self.file {
            Some(file) if !self.is_switched => file.clone(),
            other => {
                WorldFile::create(free_name(other.as_ref().and_then(|file| file.path().parent())))?
            }
        };
        (self.file, self.is_switched) = (Some(file.clone()), false);
        let save = Save::new(&terrain.snapshot()).gravity(gravity);
        let thread = std::thread::spawn(move || {
            file.write(&save)?;
            Ok(format!("saved {}", file.path().display()))
        });
        self.saving = Some(Saving { thread, edits: self.edits });
        Ok("saving".into())
    }

    pub fn load(&mut self) -> Result<Scene> {
        self.wait();
        Ok(Scene::of_world(self.file.clone().context("nothing is saved yet")?)?)
    }

    /// The game has gone back to the saved world.
    pub fn note_load(&mut self) {
        (self.edits, self.is_switched) = (self.saved_edits, false);
    }

    /// What came of a save that has just ended.
    pub fn news(&mut self) -> Option<String> {
        self.saving.as_ref()?.thread.is_finished().then(|| self.wait())?
    }

    /// Lets a save that is under way end, and says what came of it.
    pub fn wait(&mut self) -> Option<String> {
        let saving = self.saving.take()?;
        let outcome = saving.thread.join().ok()?;
        if outcome.is_ok() {
            self.saved_edits = saving.edits;
        }
        Some(outcome.unwrap_or_else(|error| error.to_string()))
    }
}

impl Drop for Saves {
    fn drop(&mut self) {
        self.wait().inspect(|news| eprintln!("{news}"));
    }
}

/// In `folder`, or else the working folder. A world that was not opened is never saved over.
fn free_name(folder: Option<&Path>) -> PathBuf {
    let name = |number: u64| format!("world-{number}.{}", WorldFile::EXTENSION);
    let mut paths = (1..).map(|number| folder.unwrap_or(Path::new("")).join(name(number)));
    paths.find(|path| !path.exists()).unwrap_or_default()
}
