//! The world, and what a player can do in it. It knows nothing of windows or drawing.

use crate::camera::Camera;
use crate::saves::Saves;
use crate::tools::{self, Tool};
use anyhow::Result;
use nebula_scene::f64::Run;
use nebula_scene::{Scene, Simulation, TimedEdit, Vehicle};
use nebula_terrain::f64::rapier::prelude::*;
use nebula_terrain::f64::{Character, ColliderSettings, Stepper};
use nebula_terrain::{
    CharacterSettings, DVec3, Edit, PhysicsConfig, RayHit, Strategy, Terrain, WorldPoint,
};

/// In m/s.
const WALK: f64 = 5.0;
const JUMP: f64 = 5.5;
const THROW: f64 = 14.0;
const DRIVE: f64 = 10.0;

/// Where the eye is while it drives: this many metres behind the rover, as it looks, and this many above.
const CHASE: [f64; 2] = [8.0, 2.5];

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
    DriveOrFly,
    NextTool,
    /// Between smooth ground and blocks.
    SwitchSurface,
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
    pub tool: Tool,
    /// What came of the last action.
    pub notice: String,
    run: Run<'static>,
    config: PhysicsConfig,
    walker: Option<Walker>,
    /// The rover's chassis, while it drives.
    rover: Option<RigidBodyHandle>,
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
            tool: Tool::default(),
            rover: None,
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

    pub fn mode(&self) -> &'static str {
        match (&self.walker, self.rover) {
            (Some(_), _) => "walking",
            (_, Some(_)) => "driving",
            _ => "flying",
        }
    }

    /// Each shape to draw, with its pose in Rapier's space and a number to colour it by.
    pub fn shapes(&self) -> impl Iterator<Item = (Pose, SharedShape, usize)> {
        let colliders = self.world().colliders.iter();
        let shown = colliders.filter(|(_, collider)| {
            collider.parent().is_some() && collider.parent() != self.own_body()
        });
        let bodies = shown.map(|(handle, collider)| {
            (
                *collider.position(),
                collider.shared_shape().clone(),
                handle.into_raw_parts().0 as usize,
            )
        });
        bodies.chain(self.run.wheels().map(|(pose, wheel)| (pose, wheel, 0)))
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
            Action::Dig => self.edit(tools::dig),
            Action::Place => {
                let tool = self.tool;
                self.edit(|terrain, hit, radius| tool.edit(terrain, hit, radius))
            }
            Action::NextTool => return self.tool = self.tool.next(),
            Action::SwitchSurface => self.switch_surface(),
            Action::DriveOrFly => Ok(self.drive_or_fly()),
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
        let scene = self.saves.load()?;
        self.restart(scene)?;
        self.saves.note_load();
        Ok("loaded".into())
    }

    /// The edits stay, and the bodies go.
    fn switch_surface(&mut self) -> Result<String> {
        let now = self.terrain().snapshot();
        let mut scene = Scene::new(now.grid().clone(), now.source().clone());
        scene.materials = tools::with_other_surface(now.materials());
        scene.edits.push(TimedEdit { step: 0, edit: Edit::Patch(now.patch()) });
        self.restart(scene)?;
        self.saves.note_switch();
        Ok(if now.materials().has_smooth() { "blocks" } else { "smooth ground" }.into())
    }

    fn restart(&mut self, scene: Scene) -> Result<()> {
        self.run =
            Self::new(Scene { physics: self.config.clone(), ..scene }, Saves::default())?.run;
        self.walker = None;
        self.rover = None;
        self.is_new_terrain = true;
        Ok(())
    }

    /// `make` is given where the camera looks, and the brush's radius in metres.
    fn edit(&mut self, make: impl FnOnce(&Terrain, &RayHit, f64) -> Edit) -> Result<String> {
        let terrain = self.terrain().clone();
        let cell = terrain.grid().voxel_size();
        let Some(hit) = terrain.cast_ray(self.camera.eye, self.camera.forward(), REACH * cell)
        else {
            return Ok("no ground within reach".into());
        };
        let report = terrain.apply(&make(&terrain, &hit, self.brush * cell))?;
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
        Ok(if list.is_empty() { "edited".into() } else { format!("took away {list}") })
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

    fn drive_or_fly(&mut self) -> String {
        if let Some(chassis) = self.rover.take() {
            self.run.remove_vehicle(chassis);
            return "flying".into();
        }
        let Some(position) = self.terrain().spawn_point(self.camera.eye, 2.0) else {
            return "no ground below".into();
        };
        if let Some(walker) = self.walker.take() {
            self.run.parts_mut().0.remove_body(walker.character.body());
        }
        self.camera.level_off();
        self.camera.move_to(&self.terrain().grid().clone(), position);
        // It faces the way that it is to go, and then waits for a key.
        let chassis = self.run.add_vehicle(&Vehicle { position, velocity: self.camera.forward() });
        self.run.aim_vehicle(chassis, DVec3::ZERO);
        self.rover = Some(chassis);
        self.chase_rover(chassis);
        "driving".into()
    }

    /// The eye stays out of any hill that is behind the rover.
    fn chase_rover(&mut self, chassis: RigidBodyHandle) {
        let (terrain, [behind, above]) = (self.terrain().clone(), CHASE);
        let rover = self.stepper().to_world(self.world().bodies[chassis].translation());
        let (way, far) = (terrain.grid().up(rover) * above - self.camera.forward() * behind)
            .normalize_and_length();
        let room = terrain.cast_ray(rover, way, far).map_or(far, |hit| 0.9 * hit.distance);
        self.camera.move_to(terrain.grid(), rover + way * room);
    }

    fn walk_or_fly(&mut self) -> Result<String> {
        if let Some(chassis) = self.rover.take() {
            self.run.remove_vehicle(chassis);
        }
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
        if let Some(chassis) = self.rover {
            let level = way.with_y(0.0).normalize_or_zero() * way.length().min(2.0);
            self.run.aim_vehicle(chassis, self.camera.level_rotation() * level * DRIVE);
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
        if let Some(chassis) = self.rover {
            return self.chase_rover(chassis);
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
mod tests;
