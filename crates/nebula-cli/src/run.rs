//! `nebula-terrain run`.

use crate::output::{Kind, Output, named};
use crate::progress;
use crate::statistics::percentile;
use anyhow::{Context, Result, bail, ensure};
use nebula_io::{Fault, Save, WorldFile};
use nebula_physics::Strategy;
use nebula_scene::{Picture, Report, Scene};
use serde_json::json;
use std::fmt::Write as _;
use std::io::Write;
use std::path::{Path, PathBuf};

/// The summary for people lists this many bodies, and as many rays.
const LISTED: usize = 8;

#[derive(clap::Args)]
pub struct Arguments {
    /// A scene file.
    scene: PathBuf,
    /// Prints one JSON object.
    #[arg(long)]
    json: bool,
    /// Writes the bodies after each step, as a line of JSON.
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Draws the final state.
    #[arg(long, value_name = "FILE.png", value_parser = named("png"))]
    picture: Option<PathBuf>,
    /// Saves the terrain as the run leaves it. It may name the world that the scene opened.
    #[arg(long, value_name = "WORLD.nebula", value_parser = named(WorldFile::EXTENSION))]
    save: Option<PathBuf>,
    /// Lets --save replace a world that the scene did not open.
    #[arg(long)]
    force: bool,
    /// Replaces the scene's collision strategy.
    #[arg(long, value_name = "NAME")]
    strategy: Option<Strategy>,
    /// Threads for pictures, and for Rapier in a build with the `parallel` feature [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

pub fn run(arguments: &Arguments) -> Result<String> {
    if let Some(threads) = arguments.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    let mut scene = progress::load_scene(&arguments.scene, arguments.save.as_deref())?;
    if let Some(strategy) = arguments.strategy {
        scene.physics.world_collision_strategy = strategy;
    }
    // All are opened first, so that a bad path does not cost a whole run.
    let world = arguments
        .save
        .as_deref()
        .map(|path| file_to_save(&scene, path, arguments.force))
        .transpose()?;
    let output = |path: &Option<PathBuf>, kind| {
        path.as_deref().map(|path| Output::create(path, kind, &scene)).transpose()
    };
    let mut trace = output(&arguments.trace, Kind::Trace)?;
    let mut picture = output(&arguments.picture, Kind::Picture)?;
    if let (Some(trace), Some(picture)) = (&trace, &picture) {
        ensure!(!trace.shares_file_with(picture), "--trace and --picture name the same file");
    }

    let name = || arguments.scene.display().to_string();
    let (mut simulation, bar) =
        (scene.start().with_context(name)?, progress::bar("stepping", scene.steps));
    while let Some(step) = simulation.step().with_context(name)? {
        if let Some(trace) = &mut trace {
            let line = json!({ "step": step, "bodies": simulation.bodies(), "characters": simulation.characters(), "vehicles": simulation.vehicles() });
            trace.write(|file| Ok(writeln!(file, "{line}")?))?;
        }
        bar.inc(1);
    }
    drop(bar);
    let report = simulation.finish().with_context(name)?;
    if let Some(output) = &mut picture {
        output.write(|file| write_png(file, &simulation.picture()))?;
    }
    simulation.terrain().check_reads(&mut 0)?;
    let mut notes = String::new();
    let late = scene.edits.iter().filter(|edit| edit.step > scene.steps).count();
    if late > 0 {
        writeln!(notes, "edits     {late} not made, since they come after the last step")?;
    }
    if let Some(world) = world {
        let how = if world.path().exists() { "over the world in" } else { "to" };
        let save = Save::new(&simulation.terrain().snapshot()).gravity(scene.physics.gravity);
        world.write_with_progress(&save, progress::share("saving"))?;
        writeln!(notes, "saved     {how} {}", world.path().display())?;
    }
    for output in [trace, picture].into_iter().flatten() {
        output.commit()?;
    }
    Ok(if arguments.json { serde_json::to_string(&report)? } else { summary(&report)? + &notes })
}

fn file_to_save(scene: &Scene, path: &Path, force: bool) -> Result<WorldFile> {
    match scene.file_to_save(path) {
        Err(nebula_io::Error { fault: Fault::OtherWorld, .. }) if force => {
            Ok(WorldFile::replace(path)?)
        }
        Err(nebula_io::Error { fault: Fault::OtherWorld, .. }) => bail!(
            "{}: it holds a world that the scene did not open; pass --force to replace it",
            path.display()
        ),
        other => Ok(other?),
    }
}

fn write_png(file: impl Write, picture: &Picture) -> Result<()> {
    let mut encoder = png::Encoder::new(file, picture.width, picture.height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(picture.pixels.as_flattened())?;
    Ok(writer.finish()?)
}

fn summary(report: &Report) -> Result<String, std::fmt::Error> {
    let Report { bodies, characters, vehicles, rays, step_us, metrics, hash } = report;
    let (mut text, asleep) = (String::new(), bodies.iter().filter(|body| body.sleeping).count());
    let (median, worst) = (percentile(step_us, 50), percentile(step_us, 99));
    writeln!(
        text,
        "steps     {}: median {median:.0} µs, 99th percentile {worst:.0} µs",
        step_us.len()
    )?;
    let (name, megabytes) = (metrics.strategy_name, metrics.memory_bytes as f64 / 1e6);
    writeln!(
        text,
        "terrain   {name}: attached in {:.3} ms, holds {megabytes:.1} MB",
        metrics.init_time_ms
    )?;
    writeln!(text, "bodies    {}, of which {asleep} asleep", bodies.len())?;
    for (index, body) in bodies.iter().enumerate().take(LISTED) {
        let motion =
            if body.sleeping { "asleep".into() } else { format!("moving {:.3?}", body.velocity) };
        writeln!(text, "  {index:<7} at {:.3?}, {motion}", body.position)?;
    }
    if !characters.is_empty() {
        writeln!(text, "characters {}", characters.len())?;
    }
    for (index, character) in characters.iter().enumerate().take(LISTED) {
        let footing = if character.grounded { "grounded" } else { "in the air" };
        writeln!(text, "  {index:<7} at {:.3?}, {footing}", character.position)?;
    }
    if !vehicles.is_empty() {
        writeln!(text, "vehicles  {}", vehicles.len())?;
    }
    for (index, vehicle) in vehicles.iter().enumerate().take(LISTED) {
        writeln!(
            text,
            "  {index:<7} at {:.3?}, moving {:.3?}",
            vehicle.position, vehicle.velocity
        )?;
    }
    if !rays.is_empty() {
        writeln!(text, "rays      {}, of which {} hit", rays.len(), rays.iter().flatten().count())?;
    }
    for (index, ray) in rays.iter().enumerate().take(LISTED) {
        match ray {
            Some(hit) => writeln!(
                text,
                "  {index:<7} material {} at {:.3} m, normal {:.3?}",
                hit.material, hit.distance, hit.normal
            )?,
            None => writeln!(text, "  {index:<7} missed")?,
        }
    }
    if bodies.len().max(characters.len()).max(vehicles.len()).max(rays.len()) > LISTED {
        writeln!(text, "          (--json lists them all)")?;
    }
    writeln!(text, "hash      {hash}")?;
    Ok(text)
}
