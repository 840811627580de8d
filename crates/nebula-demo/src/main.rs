//! The `nebula-demo` program: fly from orbit to the ground, and dig.

mod arguments;
mod camera;
mod controls;
mod game;
mod hud;
mod open;
mod overlay;
mod render;
mod saves;
mod screen;
mod screenshot;
mod tools;
mod window;

use clap::Parser;
use std::process::ExitCode;

fn run(arguments: &arguments::Arguments) -> anyhow::Result<()> {
    let (scene, own_file) = open::world(arguments.file.as_deref(), arguments.screenshot.is_none())?;
    let mut game = game::Game::new(scene, saves::Saves::of(own_file))?;
    arguments.set_up(&mut game)?;
    match &arguments.screenshot {
        Some(path) => screenshot::take(game, arguments, path),
        None => window::run(game, arguments.size),
    }
}

fn main() -> ExitCode {
    match run(&arguments::Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
