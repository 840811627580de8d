//! The command line.

use crate::camera::Camera;
use crate::game::{Action, Game};
use anyhow::{Context, Result, ensure};
use nebula_terrain::{LatLon, WorldPoint};
use std::path::PathBuf;

/// Pixels on a side of a picture. Every adapter draws this many.
const MAX_SIDE: u32 = 8192;

/// Fly from orbit to the ground, and dig.
#[derive(clap::Parser)]
#[command(name = "nebula-demo", version, allow_negative_numbers = true)]
pub struct Arguments {
    /// A scene, a saved world, a voxel model, a Minecraft world or a height map [default: an Earth-sized planet]
    pub file: Option<PathBuf>,
    /// Draws one frame in full detail to this PNG file, with no window.
    #[arg(long, value_name = "FILE.png")]
    pub screenshot: Option<PathBuf>,
    /// Of the window or the screenshot, in pixels.
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: [u32; 2],
    /// Where the camera is, in world metres.
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = nebula_scene::parse_point)]
    eye: Option<WorldPoint>,
    /// What it looks at.
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = nebula_scene::parse_point, conflicts_with_all = ["heading", "pitch"])]
    target: Option<WorldPoint>,
    /// On a planet, where the camera is, in degrees north and east.
    #[arg(long, value_name = "LAT,LON", allow_hyphen_values = true, value_parser = place, conflicts_with = "eye")]
    place: Option<LatLon>,
    /// How many metres the camera is above the ground or the sea.
    #[arg(long, value_name = "METRES", conflicts_with = "eye")]
    height: Option<f64>,
    /// Where it looks, in degrees clockwise from north, which is −Z on a flat world.
    #[arg(long, value_name = "DEGREES")]
    heading: Option<f64>,
    /// How far up it looks; −90 is straight down.
    #[arg(long, value_name = "DEGREES")]
    pitch: Option<f64>,
    /// Shows smooth ground as blocks, or blocks as smooth ground.
    #[arg(long)]
    other_surface: bool,
    /// Starts in the rover, on the ground under the camera.
    #[arg(long)]
    rover: bool,
    /// Colours chunks by their level.
    #[arg(long)]
    levels: bool,
    /// Shows contacts and active regions.
    #[arg(long)]
    contacts: bool,
    /// Steps of physics to take before the screenshot.
    #[arg(long, value_name = "N", default_value_t = 0, requires = "screenshot")]
    pub steps: u32,
}

fn size(text: &str) -> Result<[u32; 2]> {
    let (width, height) =
        text.split_once(['x', 'X']).context("expected a size such as 1280x720")?;
    let size = [width.trim().parse()?, height.trim().parse()?];
    ensure!(
        size.iter().all(|side| (1..=MAX_SIDE).contains(side)),
        "each side must be from 1 to {MAX_SIDE}"
    );
    Ok(size)
}

fn place(text: &str) -> Result<LatLon> {
    let (north, east) = text.split_once(',').context("expected a place such as 46,7.5")?;
    let place = LatLon::new(north.trim().parse()?, east.trim().parse()?);
    place.check()?;
    Ok(place)
}

impl Arguments {
    /// What is not given stays as the world suggests.
    pub fn set_up(&self, game: &mut Game) -> Result<()> {
        let numbers =
            [("--height", self.height), ("--heading", self.heading), ("--pitch", self.pitch)];
        for (name, number) in numbers {
            ensure!(
                number.is_none_or(|number| number.abs() <= 1e12),
                "{name} must be finite and at most 1e12 in size"
            );
        }
        if self.other_surface {
            game.act(Action::SwitchSurface);
        }
        let (terrain, usual) = (game.terrain().clone(), game.camera);
        let (grid, mut eye) = (terrain.grid(), self.eye.unwrap_or(usual.eye));
        let height = self.height.unwrap_or_else(|| usual.altitude(&terrain));
        if let Some(place) = self.place {
            eye = grid.at(place, 0.0).context("--place is only for planets")?;
        }
        if self.place.is_some() || self.height.is_some() {
            let ground = terrain
                .surface_height(eye)
                .unwrap_or(0.0)
                .max(crate::camera::sea_level(&terrain).unwrap_or(f64::MIN));
            eye = eye + grid.up(eye) * (ground + height - grid.height(eye));
        }
        game.camera = match self.target {
            Some(target) => Camera::looking_at(grid, eye, target),
            None if eye == usual.eye && self.heading.is_none() && self.pitch.is_none() => usual,
            None => {
                let pitch =
                    self.pitch.map_or_else(|| Camera::usual_pitch(grid, eye), f64::to_radians);
                Camera::new(grid, eye, self.heading.unwrap_or(0.0).to_radians(), pitch)
            }
        };
        if self.rover {
            game.act(Action::DriveOrFly);
        }
        (game.shows_levels, game.shows_contacts) = (self.levels, self.contacts);
        Ok(())
    }
}
