//! The `nebula-terrain` program.

mod bench;
mod export;
mod info;
mod output;
mod progress;
mod run;
mod statistics;

use clap::Parser;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

/// Runs, draws and times diggable voxel worlds.
#[derive(Parser)]
#[command(name = "nebula-terrain", version)]
enum Command {
    /// Runs a scene file.
    Run(run::Arguments),
    /// Describes a saved world, a voxel model or a height map.
    Info(info::Arguments),
    /// Writes what an eye sees, all round it, as glTF.
    Export(export::Arguments),
    /// Times this library against the stock Rapier set-ups.
    Bench(bench::Arguments),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Run(arguments) => run::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments),
    };
    let printed =
        result.and_then(|text| match writeln!(std::io::stdout(), "{}", text.trim_end()) {
            // The reader, such as `head`, has seen enough.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            written => Ok(written?),
        });
    match printed {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
