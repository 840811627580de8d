//! Saves that are cut off. The test program starts itself again as the process that suffers.

use crate::samples::*;
use fastrand::Rng;
use nebula_io::{Fault, Save, WorldFile};
use nebula_voxel::*;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

/// Each generation of the world has its number in all of these cells.
fn marks() -> impl Iterator<Item = WorldPoint> {
    RegionBounds::new([0; 3], [8, 3, 8])
        .cells()
        .map(|index| (index.0.as_dvec3() * 37.0 + 0.5).into())
}

fn generation(terrain: &Terrain) -> u16 {
    let found =
        std::collections::BTreeSet::from_iter(marks().map(|mark| terrain.material_at(mark).0));
    assert_eq!((found.len(), terrain.check_reads(&mut 0)), (1, Ok(())), "{found:?}");
    found.into_iter().sum()
}

fn advance(terrain: &Terrain) -> u16 {
    let next = generation(terrain) + 1;
    marks().for_each(|mark| _ = terrain.apply(&Edit::sphere(mark, 1.1, MaterialId(next))).unwrap());
    next
}

/// Runs the test `name` in another process, after some commands of the shell.
fn helper(name: &str, path: &Path, first: &str) -> Command {
    let mut command = Command::new("sh");
    command
        .args(["-c", &format!("{first} exec \"$0\" --exact crashes::{name} --nocapture")])
        .arg(std::env::current_exe().unwrap());
    command.env("NEBULA_VICTIM", path).stdout(Stdio::piped());
    command
}

#[test]
#[cfg_attr(not(unix), ignore = "it needs a shell")]
fn a_killed_save_leaves_the_old_or_the_new_world() {
    if let Ok(path) = std::env::var("NEBULA_VICTIM") {
        let file = WorldFile::create(&path).unwrap();
        let terrain = file.terrain().unwrap_or(Terrain::new(Grid::flat(1.0).unwrap(), ()));
        loop {
            let next = advance(&terrain);
            println!("\nsaving {next}");
            file.write(&Save::new(&terrain.snapshot()).record("generation", next.to_le_bytes()))
                .unwrap();
        }
    }
    let ((_folder, path), mut rng, mut outcomes) = (scratch(), Rng::with_seed(5), [0; 2]);
    for round in 0..200 {
        let mut child =
            helper("a_killed_save_leaves_the_old_or_the_new_world", &path, "").spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut begun =
            lines.filter_map(|line| line.ok()?.strip_prefix("saving ")?.parse::<u16>().ok());
        let first = begun.next().unwrap();
        std::thread::sleep(Duration::from_secs_f64(rng.f64().powi(2) * 0.04));
        child.kill().and_then(|()| child.wait()).unwrap();
        let last = begun.last().unwrap_or(first);
        let found = if path.exists() {
            let file = WorldFile::open(&path).unwrap();
            let found = generation(&file.terrain().unwrap());
            assert_eq!(file.record("generation").unwrap().unwrap(), found.to_le_bytes());
            found
        } else {
            0
        };
        assert!(
            (last - 1..=last).contains(&found),
            "round {round}: {found} after {last} was begun"
        );
        outcomes[usize::from(last - found)] += 1;
        if round % 40 == 39 {
            _ = std::fs::remove_file(&path);
        }
    }
    assert!(outcomes[1] > 20, "too few saves were cut off: {outcomes:?}");
}

#[test]
#[cfg_attr(not(unix), ignore = "it needs a shell")]
fn a_full_disk_is_an_error_after_which_the_old_world_is_there_and_saving_works_again() {
    if let Ok(path) = std::env::var("NEBULA_VICTIM") {
        let (file, mut rng) = (WorldFile::open(&path).unwrap(), Rng::with_seed(6));
        let (small, large) = (file.terrain().unwrap(), file.terrain().unwrap());
        for _ in 0..20_000 {
            large
                .apply(&Edit::sphere([(); 3].map(|()| -9.0 - rng.f64() * 2000.0), 1.0, ROCK))
                .unwrap();
        }
        assert!(matches!(file.save(&large.snapshot()).unwrap_err().fault, Fault::Io(_)));
        assert_eq!((generation(&file.terrain().unwrap()), advance(&small)), (1, 2));
        return file.save(&small.snapshot()).unwrap();
    }
    let ((_folder, path), terrain) = (scratch(), Terrain::new(Grid::flat(1.0).unwrap(), ()));
    advance(&terrain);
    save(&path, &terrain);
    let name = "a_full_disk_is_an_error_after_which_the_old_world_is_there_and_saving_works_again";
    assert!(
        helper(name, &path, "trap '' XFSZ; ulimit -f 2048;").output().unwrap().status.success()
    );
    assert_eq!(generation(&WorldFile::open(&path).unwrap().terrain().unwrap()), 2);
}

#[test]
#[cfg_attr(not(unix), ignore = "it needs a shell")]
fn a_killed_upgrade_leaves_the_old_or_the_new_world() {
    let mark = Edit::sphere([0.0, 90.0, 0.0], 20.0, MaterialId(7));
    if let Ok(path) = std::env::var("NEBULA_VICTIM") {
        let file = WorldFile::open(&path).unwrap();
        let terrain = file.terrain().unwrap();
        terrain.apply(&mark).unwrap();
        println!("\nsaving");
        return file.write(&Save::new(&terrain.snapshot()).gravity(-1.0)).unwrap();
    }
    let (_folder, path) = scratch();
    let [.., (name, old, ground), _] = worlds();
    let new = old.snapshot().to_builder().build();
    new.apply(&mark).unwrap();

    // Each kill moves the next toward the moment of the commit, however fast the disk is.
    let mut rng = Rng::with_seed(8);
    let mut delay = 0.002;
    let mut outcomes = [0; 2];
    for _ in 0..100 {
        std::fs::write(&path, format_1(name)).unwrap();
        let mut child =
            helper("a_killed_upgrade_leaves_the_old_or_the_new_world", &path, "").spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        lines.find(|line| line.as_ref().unwrap() == "saving").unwrap().unwrap();
        std::thread::sleep(Duration::from_secs_f64(delay * (0.5 + rng.f64())));
        child.kill().and_then(|()| child.wait()).unwrap();

        let file = WorldFile::open(&path).unwrap();
        file.verify().unwrap();
        let is_new = file.gravity().unwrap() == -1.0;
        let found = file.terrain().unwrap();
        let expected = if is_new { &new } else { &old };
        assert_same(&found, expected, ground);
        assert_eq!(found.material_at([0.0, 90.0, 0.0]), expected.material_at([0.0, 90.0, 0.0]));
        outcomes[usize::from(is_new)] += 1;
        delay *= if is_new { 0.8 } else { 1.25 };
    }
    assert!(outcomes.iter().all(|&count| count >= 5), "{outcomes:?}");
}
