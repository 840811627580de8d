//! The world, and what a player can do in it. It knows nothing of windows or drawing.

use crate::camera::Camera;
use crate::saves::Saves;
use anyhow::Result;
use nebula_scene::f64::Run;
use nebula_scene::{Scene, Simulation};
use nebula_terrain::f64::rapier::prelude::*;
use nebula_terrain::f64::{Character, ColliderSettings, Stepper};
use nebula_terrain::{
    CharacterSettings, DVec3, Edit, MaterialId, PhysicsConfig, Strategy, Terrain, WorldPoint,
};

/// In m/s.
const WALK: f64 = 5.0;
const JUMP: f64 = 5.5;
const THROW: f64 = 14.0;

/// How far the eye is above the middle of the walker, in metres.
const EYE_HEIGHT: f64 = 0.7;

/// How far a dig reaches, in voxels.
const REACH: f64 = 300.0;

/// After a slow frame, physics takes no more steps than this, and falls behind instead.
const MAX_STEPS: f64 = 4.0;

/// What a player can do at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Dig,
    Place,
    ThrowBox,
    ThrowBall,
    WalkOrFly,
    Switch(Strategy),
    /// By this many notches.
    ResizeBrush(f64),
    ToggleLevels,
    ToggleContacts,
    Save,
    Load,
    Quit,
}

struct Walker {
    character: Character,
    /// Where it was before the last step.
    before: WorldPoint,
}

pub struct Game {
    pub camera: Camera,
    pub shows_levels: bool,
    pub shows_contacts: bool,
    /// The radius of a dig, in voxels.
    pub brush: f64,
    /// What came of the last action.
    pub notice: String,
    run: Run<'static>,
    config: PhysicsConfig,
    walker: Option<Walker>,
    /// Seconds that physics has yet to take.
    owed: f64,
    saves: Saves,
    /// An action that would lose digs, and that the player must repeat to go through with.
    unconfirmed: Option<Action>,
    pub has_quit: bool,
    /// Whether the terrain has been replaced since this was last cleared.
    pub is_new_terrain: bool,
}

impl Game {
    pub fn new(mut scene: Scene, saves: Saves) -> Result<Self> {
        let camera = crate::open::first_view(&scene, &scene.final_terrain());
        scene.steps = usize::MAX;
        let (config, mut run) = (scene.physics.clone(), Run::new(Box::leak(Box::new(scene)))?);
        // This makes the edits of step 0.
        run.step()?;
        Ok(Self {
            camera,
            shows_levels: false,
            shows_contacts: false,
            brush: 3.0,
            notice: String::new(),
            run,
            config,
            walker: None,
            owed: 0.0,
            saves,
            unconfirmed: None,
            has_quit: false,
            is_new_terrain: false,
        })
    }

    pub fn terrain(&self) -> &Terrain {
        self.stepper().ground().terrain()
    }

    pub fn world(&self) -> &PhysicsWorld {
        self.run.world()
    }

    pub fn stepper(&self) -> &Stepper {
        self.run.stepper()
    }

    /// The body that the camera is in, while it walks.
    pub fn own_body(&self) -> Option<RigidBodyHandle> {
        self.walker.as_ref().map(|walker| walker.character.body())
    }

    /// What the player must answer before an action drops unsaved digs.
    pub fn question(&self) -> Option<&'static str> {
        Some(match self.unconfirmed? {
            Action::Load => {
                "Your digs are not saved.\nF9 again drops them, F5 saves them, Esc goes back."
            }
            _ => {
                "Your digs are not saved.\nClose again to drop them, F5 saves them, Esc goes back."
            }
        })
    }

    pub fn dismiss_question(&mut self) {
        self.unconfirmed = None;
    }

    pub fn act(&mut self, action: Action) {
        let is_confirmed = self.unconfirmed.take() == Some(action);
        let drops_world = action == Action::Quit || action == Action::Load && self.saves.has_file();
        if drops_world && let Some(news) = self.saves.wait() {
            eprintln!("{news}");
            self.notice = news;
        }
        if drops_world && !is_confirmed && self.saves.has_unsaved_edits() {
            self.unconfirmed = Some(action);
            return;
        }
        let outcome = match action {
            Action::Dig => self.edit(MaterialId::AIR),
            Action::Place => self.edit(MaterialId::ROCK),
            Action::ThrowBox => {
                Ok(self.throw(ColliderBuilder::cuboid(0.5, 0.5, 0.5), "threw a box"))
            }
            Action::ThrowBall => Ok(self.throw(ColliderBuilder::ball(0.5), "threw a ball")),
            Action::WalkOrFly => self.walk_or_fly(),
            Action::Switch(strategy) => self.switch(strategy),
            Action::Save => self.saves.save(self.run.terrain(), self.config.gravity),
            Action::Load => self.load(),
            Action::Quit => return self.has_quit = true,
            Action::ResizeBrush(notches) => {
                return self.brush = (self.brush * 1.25f64.powf(notches)).clamp(0.5, 100.0);
            }
            Action::ToggleLevels => return self.shows_levels ^= true,
            Action::ToggleContacts => return self.shows_contacts ^= true,
        };
        self.notice = outcome.unwrap_or_else(|error| error.to_string());
    }

    /// Only the terrain is saved, so the bodies go and the camera stays.
    fn load(&mut self) -> Result<String> {
        let scene = Scene { physics: self.config.clone(), ..self.saves.load()? };
        let loaded = Self::new(scene, Saves::default())?;
        self.run = loaded.run;
        self.walker = None;
        self.is_new_terrain = true;
        self.saves.note_load();
        Ok("loaded".into())
    }

    fn edit(&mut self, material: MaterialId) -> Result<String> {
        let terrain = self.terrain().clone();
        let cell = terrain.grid().voxel_size();
        let Some(hit) = terrain.cast_ray(self.camera.eye, self.camera.forward(), REACH * cell)
        else {
            return Ok("no ground within reach".into());
        };
        let chosen =
            if material == MaterialId::AIR { hit.cell } else { hit.previous.unwrap_or(hit.cell) };
        let report = terrain.apply(&Edit::sphere(
            terrain.grid().to_world(chosen.center()),
            self.brush * cell,
            material,
        ))?;
        self.saves.note_edit();
        let name = |id| {
            Some(terrain.materials().get(id).name.as_str())
                .filter(|name| !name.is_empty())
                .unwrap_or("voxels")
        };
        let mut removed = std::collections::BTreeMap::<_, u64>::new();
        report
            .removed()?
            .into_iter()
            .for_each(|(id, count)| *removed.entry(name(id)).or_default() += count);
        let list = Vec::from_iter(removed.iter().map(|(name, count)| format!("{count} {name}")))
            .join(", ");
        Ok(if material == MaterialId::AIR { format!("dug {list}") } else { "placed rock".into() })
    }

    fn throw(&mut self, collider: ColliderBuilder, notice: &str) -> String {
        let ((world, stepper), way) = (self.run.parts_mut(), self.camera.forward());
        let body = RigidBodyBuilder::dynamic()
            .pose(stepper.upright(self.camera.eye + way * 2.0))
            .linvel(way * THROW);
        world.insert(
            body.angvel(self.camera.rotation() * DVec3::NEG_X * 3.0).angular_damping(1.0),
            collider.density(40.0),
        );
        notice.into()
    }

    fn walk_or_fly(&mut self) -> Result<String> {
        let (terrain, eye) = (self.terrain().clone(), self.camera.eye);
        let (world, stepper) = self.run.parts_mut();
        if let Some(walker) = self.walker.take() {
            world.remove_body(walker.character.body());
            return Ok("flying".into());
        }
        // Close over a floor, which may be a cave's, it drops. From higher up it lands at once.
        let is_low = terrain
            .cast_ray(eye, -terrain.grid().up(eye), 30.0)
            .is_some_and(|hit| hit.distance > 0.0);
        let Some(start) = is_low.then_some(eye).or_else(|| terrain.spawn_point(eye, 1.0)) else {
            return Ok("no ground below".into());
        };
        let character =
            Character::new(world, stepper.to_local(start), CharacterSettings::default())?;
        self.walker = Some(Walker { character, before: start });
        if !is_low {
            self.camera.level_off();
        }
        self.camera.move_to(terrain.grid(), start);
        Ok("walking".into())
    }

    fn switch(&mut self, strategy: Strategy) -> Result<String> {
        let ((world, stepper), config) = (
            self.run.parts_mut(),
            PhysicsConfig { world_collision_strategy: strategy, ..self.config.clone() },
        );
        stepper.switch(world, &config, ColliderSettings::default())?;
        Ok(format!("switched to {}", strategy.name()))
    }

    /// One step of physics. `way` is as for [`Camera::fly`].
    pub fn step(&mut self, way: DVec3) {
        if let Some(Walker { character, before }) = &mut self.walker {
            let (world, stepper) = self.run.parts_mut();
            *before = stepper.to_world(world.bodies[character.body()].translation());
            if way.y > 0.0 {
                character.jump(JUMP);
            }
            let level = way.with_y(0.0).normalize_or_zero() * way.length().min(2.0);
            character.walk(world, stepper, self.camera.level_rotation() * level * WALK);
        }
        if let Err(error) = self.run.step() {
            self.notice = error.to_string();
        }
    }

    /// Moves the camera and physics on by one frame.
    pub fn advance(&mut self, way: DVec3, seconds: f64) {
        self.saves.news().inspect(|news| self.notice.clone_from(news));
        let (terrain, step) = (self.terrain().clone(), self.config.timestep);
        self.owed = (self.owed + seconds).min(MAX_STEPS * step);
        while self.owed >= step {
            self.owed -= step;
            self.step(way);
        }
        let Some(Walker { character, before }) = &self.walker else {
            return self.camera.fly(&terrain, way, seconds);
        };
        let now = self.stepper().to_world(self.world().bodies[character.body()].translation());
        let up = terrain.grid().up(now);
        let eye = *before + (now - *before) * (self.owed / step) + up * EYE_HEIGHT;
        // The eye follows a stair more gently than the feet do.
        let lag = ((self.camera.eye - eye).dot(up) * (-14.0 * seconds).exp())
            .clamp(-1.2, 0.15 + f64::from(character.is_grounded()));
        self.camera.move_to(terrain.grid(), eye + up * lag);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use nebula_terrain::io::WorldFile;
    use nebula_terrain::{Grid, Level};
    use std::path::Path;
    use std::sync::Arc;

    /// It looks straight down at level ground, and saves into `folder`.
    fn game(folder: &Path) -> Game {
        let scene = Scene::new(Grid::flat(1.0).unwrap(), Arc::new(Level));
        let file = WorldFile::create(folder.join("world.nebula")).unwrap();
        let mut game = Game::new(scene, Saves::of(Some(file))).unwrap();
        let eye = WorldPoint(DVec3::new(0.5, 5.0, 0.5));
        game.camera = Camera::new(game.terrain().grid(), eye, 0.0, -1.57);
        game
    }

    fn depth(game: &Game) -> f64 {
        -game.terrain().surface_height(game.camera.eye).unwrap()
    }

    #[test]
    fn a_load_asks_before_it_drops_digs_and_only_then() {
        let folder = tempfile::tempdir().unwrap();
        let mut game = game(folder.path());
        [Action::Dig, Action::Save, Action::Load].into_iter().for_each(|action| game.act(action));
        assert_eq!((game.question(), game.notice.as_str()), (None, "loaded"));
        let saved = depth(&game);

        game.act(Action::Dig);
        let dug = depth(&game);
        assert!(dug > saved && saved > 0.0);
        for between in [Action::ThrowBox, Action::Quit] {
            [Action::Load, between].into_iter().for_each(|action| game.act(action));
        }
        game.act(Action::Load);
        game.dismiss_question();
        game.act(Action::Load);
        assert!(game.question().unwrap().contains("F9") && !game.has_quit);
        assert_eq!(depth(&game), dug);

        game.act(Action::Load);
        assert_eq!((game.question(), depth(&game)), (None, saved));
        game.act(Action::Quit);
        assert!(game.has_quit);
    }

    #[test]
    fn digs_that_a_save_failed_to_write_are_still_unsaved() {
        let folder = tempfile::tempdir().unwrap();
        let mut game = game(folder.path());
        game.act(Action::Dig);
        folder.close().unwrap();
        game.act(Action::Save);
        game.act(Action::Quit);
        assert!(game.question().is_some() && !game.has_quit);
        game.act(Action::Quit);
        assert!(game.has_quit);
    }
}
