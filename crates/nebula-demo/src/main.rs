//! The `nebula-demo` program: fly from orbit to the ground, and dig.

mod arguments;
mod camera;
mod controls;
mod game;
mod hud;
mod open;
mod overlay;
mod render;
mod screenshot;
mod window;

use clap::Parser;
use std::process::ExitCode;

fn run(arguments: &arguments::Arguments) -> anyhow::Result<()> {
    let mut game = game::Game::new(open::scene(arguments.file.as_deref())?)?;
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
