//! `nebula-terrain bench`.

mod descent;
mod digging;
mod flight;
mod hills;
mod late_join;
mod memory;
mod meshing;
mod model;
mod patchwork;
mod peers;
mod pile;
mod planets;
mod queries;
mod race;
mod rollback;
mod saves;
mod scattered;
mod scenes;
mod smooth;
mod stock;
mod streaming;
mod suites;
mod table;
mod threads;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use race::Row;
use std::process::{Command, Stdio};
use suites::Suite;

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// Prints one JSON object.
    #[arg(long)]
    json: bool,
    /// Runs these scenes. If left out, all but `model`, and `pile` and `scattered`, which take minutes.
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    scene: Vec<Suite>,
    /// Runs only these set-ups, by the names in the table.
    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "scene")]
    only: Vec<String>,
    /// Runs the scenes of steps only with one friction, or only with twelve.
    #[arg(long, value_name = "WHICH")]
    frictions: Option<Frictions>,
    /// Picks other hills and bodies.
    #[arg(long, default_value_t = 0)]
    seed: u32,
    /// The world for `model`, or a .vox file for `pile` in place of its tower.
    #[arg(long, value_name = "FILE")]
    model: Option<std::path::PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Frictions {
    One,
    Mixed,
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Results {
    rows: Vec<Row>,
}

pub fn run(arguments: &Arguments) -> Result<String> {
    let rows = match arguments.scene[..] {
        [suite] => {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
            pool.install(|| suite.run(arguments))?
        }
        [] => {
            let quick = Suite::value_variants()
                .iter()
                .filter(|suite| !matches!(suite, Suite::Pile | Suite::Model | Suite::Scattered));
            in_own_processes(&Vec::from_iter(quick.copied()), arguments)?
        }
        ref suites => in_own_processes(suites, arguments)?,
    };
    Ok(if arguments.json {
        serde_json::to_string(&Results { rows })?
    } else {
        table::format(&rows)
    })
}

/// So that no scene finds the caches or the heap as another left them.
fn in_own_processes(suites: &[Suite], arguments: &Arguments) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for &suite in suites {
        rows.extend(in_own_process(suite, arguments)?);
    }
    Ok(rows)
}

fn in_own_process(suite: Suite, arguments: &Arguments) -> Result<Vec<Row>> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args([
        "bench",
        "--json",
        "--scene",
        &suite.name(),
        "--seed",
        &arguments.seed.to_string(),
    ]);
    command.args(arguments.only.iter().flat_map(|name| ["--only", name]));
    command.args(arguments.model.iter().flat_map(|file| ["--model".as_ref(), file.as_os_str()]));
    if let Some(frictions) = arguments.frictions.and_then(|which| which.to_possible_value()) {
        command.args(["--frictions", frictions.get_name()]);
    }
    let output =
        command.stderr(Stdio::inherit()).output().context("cannot start a scene's process")?;
    ensure!(output.status.success(), "the scene {} failed: {}", suite.name(), output.status);
    Ok(serde_json::from_slice::<Results>(&output.stdout)?.rows)
}

/// Refuses a name in `--only` that a scene does not have.
fn check_names(scene: &str, only: &[String], names: &[&str]) -> Result<()> {
    match only.iter().find(|name| !names.contains(&name.as_str())) {
        Some(name) => bail!("{scene} has no set-up named {name}, only {}", names.join(", ")),
        None => Ok(()),
    }
}
